"""Twins: different spellings of a URL that name the same page."""

import re

import ada_url

from odysseus_web_mcp.text.tracking import TRACKING_PARAMETER

_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_SAME_UNESCAPED = re.compile(r"[A-Za-z0-9._~!*'(),:@-]")
_APP_ROUTES = ("#/", "#!")  # in a single-page app, such a fragment picks the page


def twin_key(url: str) -> str:
    """A key that twins share. It is no URL; text that doesn't parse is its own key."""
    try:
        parts = ada_url.URL(url)
    except ValueError:
        return url
    host = parts.hostname.removesuffix(".")
    if host.count(".") > 1:
        host = host.removeprefix("www.")
    pairs = [pair for pair in parts.search[1:].split("&") if pair]
    kept = sorted(
        (pair for pair in pairs if not TRACKING_PARAMETER.fullmatch(_name(pair))), key=_name
    )
    route = parts.hash.rstrip("/!") if parts.hash.startswith(_APP_ROUTES) else "#"
    rest = f"{parts.pathname.rstrip('/')}?{'&'.join(kept)}{route}"
    return f"{host}:{parts.port}{_ESCAPE.sub(_one_spelling, rest)}"


def _name(pair: str) -> str:
    return pair.partition("=")[0]


def _one_spelling(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if _SAME_UNESCAPED.match(character) else escape[0].upper()
