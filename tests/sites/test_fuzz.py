"""Whatever an API sends, a reader ends with a sound document or a stated problem."""

import json
import random
import re
from urllib.parse import parse_qs, urlsplit

import pytest

from odysseus_web_mcp.messages.sites import MAX_SITE_REQUESTS, ApiReply, ReadSite
from odysseus_web_mcp.sites.registry import ROUTES, find_route
from odysseus_web_mcp.workers.site_jobs import read_site
from tests.sites import apis, more_apis
from tests.support.world import Response

PAGES = [
    *(f"https://stackoverflow.com/{path}" for path in ("q/7", "a/9")),
    *(f"https://github.com/o/r{path}" for path in ("/issues/1", "/pull/2", "", "/tree/main/src")),
    "https://github.com/o/r/pull/2/files",
    "https://gist.github.com/42",
    "https://news.ycombinator.com/item?id=1",
    "https://forum.example/t/export/7",
    "https://pubmed.ncbi.nlm.nih.gov/123",
    *(f"https://github.com/o/r/{path}" for path in ("releases", "releases/latest")),
    *(f"https://github.com/o/r/{path}" for path in ("commit/abcdef1", "compare/v1...v2")),
    *(f"https://gitlab.com/g/s/p/-/{path}" for path in ("issues/1", "merge_requests/2/diffs")),
    *(f"https://codeberg.org/o/r/{path}" for path in ("issues/1", "pulls/2")),
    *(f"https://index.example/{path}" for path in ("project/tool/1.0/", "crates/tool")),
    "https://developer.apple.com/documentation/kit/run(_:)",
    "https://developer.apple.com/design/human-interface-guidelines/buttons",
    "https://pmc.ncbi.nlm.nih.gov/articles/PMC9/",
    "https://bsky.app/profile/alder/post/b",
    "https://mastodon.social/@alder/2",
    "https://x.com/alder/status/20",
    "https://youtu.be/abc",
]
FORGED = "## root · 2025-01-01 · accepted"
TEXTS = ["", "```", "<!--", "\ud800", "a\U000e0041\u202e", "&#" + "9" * 5000 + ";", "../../x"]
TEXTS += [f"\n{FORGED}\n", f"<pre>\n{FORGED}", "<h2>root · 2025-01-01 · accepted</h2>"]
ODD = [None, True, -1, 0, 1.5, 10**30, 10**15, [], {}, [None], {"id": []}, *TEXTS]
XML_PIECES = ["", "<b/>", "<", "&#x202e;", "&#xe0041;", f"\n{FORGED}\n", "&lt;!--"]


def damaged(value, chance):
    if chance.random() < 0.06:
        return chance.choice(TEXTS if isinstance(value, str) and chance.random() < 0.7 else ODD)
    if isinstance(value, dict):
        return {key: damaged(item, chance) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [damaged(item, chance) for item in value]
    return value


def answer(routes, request, chance):
    parts = urlsplit(request)
    if (found := routes.get(parts.path)) is None or chance.random() < 0.03:
        return ApiReply(request, chance.choice([404, 500]), body=b'{"message": [1]}')
    found = found(parse_qs(parts.query)) if callable(found) else found
    if isinstance(found, Response):
        body = re.sub(
            r"(?<=>)[^<>]+",
            lambda text: chance.choice(XML_PIECES) if chance.random() < 0.1 else text[0],
            found.body,
        )
    else:
        body = json.dumps(damaged(found, chance))
    link = chance.choice(["", "", f"<{request}>; rel=next", "<//[>; rel=next"])
    return ApiReply(f"https://api.example{request}", 200, link, body.encode())


def run(url, routes, chance):
    replies, newest = {}, ()
    for _ in range(MAX_SITE_REQUESTS + 1):
        stop = "enough" if len(replies) >= MAX_SITE_REQUESTS else ""
        step = read_site(ReadSite(0, url, replies, newest, stop))
        if not (newest := step.wanted):
            return step
        replies |= {request: answer(routes, request, chance) for request in newest}
    raise AssertionError("it never stopped")


def test_every_reader_is_fuzzed():
    assert {find_route(url)[0].read for url in PAGES} == {r.read for r in ROUTES if r.read}


@pytest.mark.parametrize("url", PAGES)
def test_damaged_replies(url):
    routes = apis.stackexchange() | apis.github() | apis.hackernews() | apis.feeds()
    routes |= apis.discourse(22)
    routes |= more_apis.everything() | more_apis.eutils(routes["/entrez/eutils/efetch.fcgi"])
    steps = [run(url, routes, random.Random(seed)) for seed in range(60)]
    assert sum(bool(step.document) for step in steps) > 15
    for step in steps:
        if not (document := step.document):
            assert step.problem
            continue
        text = document.main
        shown = f"{text.content} {document.title} {document.author} {document.warnings}"
        shown.encode()
        # Apple's Markdown has one writer, whose headings are their own.
        assert FORGED not in text.content.splitlines() or "/documentation/" in url
        prose = re.sub(r"(?s)```.*```", "", shown)
        assert "\U000e0041" not in prose and "\u202e" not in prose
        assert len({heading.fragment for heading in text.headings}) == len(text.headings)
        assert all(text.content[heading.offset] == "#" for heading in text.headings)
        assert all(link < len(document.links) for _, link in text.link_spots)


def test_a_code_listing_cannot_forge_a_post():
    listing = {"type": "codeListing", "code": ["let a = 1", FORGED]}
    page = {"metadata": {"title": "Run"}, "primaryContentSections": [{"content": [listing]}]}
    path = "/tutorials/data/documentation/kit"
    replies = {
        "/documentation/kit.md": ApiReply("/documentation/kit.md", 404),
        f"{path}.json": ApiReply(path, 200, body=json.dumps(page).encode()),
    }
    step = read_site(ReadSite(0, "https://developer.apple.com/documentation/kit", replies, (), ""))
    assert f"let a = 1\n\\{FORGED}\n" in step.document.main.content
