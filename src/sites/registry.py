"""The table of site readers. A new reader is one file and one row here."""

import re
from urllib.parse import parse_qsl

from odysseus_web_mcp.sites import (
    apple,
    bluesky,
    discourse,
    forgejo,
    github_code,
    github_history,
    github_threads,
    gitlab,
    hackernews,
    mastodon,
    pubmed,
    pubmed_central,
    python_package,
    rewrites,
    rust_crate,
    shares,
    stackexchange,
    x,
    youtube,
)
from odysseus_web_mcp.sites.spec import Address, Route
from odysseus_web_mcp.text.urls import parse_web_url

# The first that matches is used, so those for any host come last.
ROUTES: tuple[Route, ...] = (
    *stackexchange.ROUTES,
    *github_threads.ROUTES,
    *github_code.ROUTES,
    *hackernews.ROUTES,
    *pubmed.ROUTES,
    *github_history.ROUTES,
    *pubmed_central.ROUTES,
    *apple.ROUTES,
    *bluesky.ROUTES,
    *x.ROUTES,
    *youtube.ROUTES,
    *shares.ROUTES,
    *rewrites.ROUTES,
    *gitlab.ROUTES,
    *forgejo.ROUTES,
    *mastodon.ROUTES,
    *python_package.ROUTES,
    *rust_crate.ROUTES,
    *discourse.ROUTES,
)
APIS = {route.api.name: route.api for route in ROUTES if route.api.has_setting}


def find_route(url: str) -> tuple[Route, Address] | None:
    parsed = parse_web_url(url)
    if parsed is None:
        return None
    place = parsed.host.removeprefix("www.").rstrip(".") + parsed.pathname.rstrip("/")
    for route in ROUTES:
        found = re.fullmatch(route.pattern, place, re.ASCII)
        if found:
            query = dict(parse_qsl(parsed.search[1:]))
            address = Address(url, parsed.origin, found.groupdict(""), query, parsed.hash[1:])
            if route.applies(address):
                return route, address
    return None
