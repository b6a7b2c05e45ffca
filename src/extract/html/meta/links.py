"""A page's links and its meta refresh, as absolute URLs."""

import re
from itertools import islice

from ada_url import join_url
from selectolax.lexbor import LexborHTMLParser

from odysseus_web_mcp.extract.html.elements.embeds import is_pixel
from odysseus_web_mcp.extract.html.walk.blocks import Layout
from odysseus_web_mcp.extract.html.walk.visibility import hides_itself
from odysseus_web_mcp.markdown.escapes import unescape
from odysseus_web_mcp.messages.documents import Link
from odysseus_web_mcp.messages.limits import MAX_URL_CHARS
from odysseus_web_mcp.text.characters import one_line
from odysseus_web_mcp.text.urls import web_url

_MAX_REFRESH_DELAY_S = 5
_EMBEDDED = "frame, iframe, embed, object"
_MAX_EMBEDDED = 50
_NO_DOCUMENT = re.compile("(?:about|javascript|data|blob):", re.IGNORECASE)
# Most links have such a path and host, in which the URL parser has nothing to change.
_PLAIN_LINK = re.compile(
    r"(https?://(?:(?!xn--)[a-z0-9-]{1,63}\.){1,5}[a-z]{2,20})?"
    r"/(?!/)[\w/-]{0,500}(?:(?<!/)\.[a-z]{3,4})?(?:\?[\w=&%+.-]{0,500})?",
    re.ASCII,
)
_REFRESH = re.compile(r"\s*(\d{1,9}|(?=\.))[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?(.+)", re.I | re.S)


def _resolve(base: str, reference: str) -> str:
    try:
        return join_url(base, reference) if len(reference) <= MAX_URL_CHARS else ""
    except ValueError:
        return ""


def base_url(tree: LexborHTMLParser, url: str) -> str:
    href = next(filter(None, (node.attributes.get("href") for node in tree.tags("base"))), "")
    return web_url(href, url) or url


def add_embedded(tree: LexborHTMLParser, layout: Layout) -> bool:
    """Adds framed documents to the page's links, and tells whether there were any."""
    before = len(layout.hrefs)
    for node in islice(tree.css(_EMBEDDED), _MAX_EMBEDDED):
        attributes = node.attributes
        href = (attributes.get("src") or attributes.get("data") or "").strip()
        is_hidden = is_pixel(attributes) or hides_itself(attributes)
        if href and not is_hidden and not _NO_DOCUMENT.match(href):
            name = attributes.get("title") or attributes.get("name") or ""
            layout.hrefs.append(href)
            layout.link_texts.append(one_line(f"{name[:200]} (embedded)"))
    return len(layout.hrefs) > before


def resolve_links(layout: Layout, base: str, url: str) -> tuple[tuple[Link, ...], list[int]]:
    """The unique links to other pages, and for each href its index among them, or -1."""
    this_page = _resolve(url, "")
    origin = _resolve(base, "/")[:-1]
    links: list[Link] = []
    by_url: dict[str, int] = {}
    by_href: dict[str, int] = {}
    link_of = []
    # With a long <base>, each short href would become kilobytes, so their total is limited.
    budget = 1_000_000 + sum(map(len, layout.hrefs)) + 200 * len(layout.hrefs)
    for href, text in zip(layout.hrefs, layout.link_texts, strict=True):
        index = by_href.get(href)
        if index is None:
            plain = _PLAIN_LINK.fullmatch(href)
            if budget <= 0:
                target = ""
            elif origin and plain:
                target = href if plain[1] else origin + href
            else:
                target = _resolve(base, href)
            budget -= len(target)
            index = -1
            if target.startswith(("http://", "https://")) and target.partition("#")[0] != this_page:
                index = by_url.setdefault(target, len(links))
                if index == len(links):
                    links.append(Link(target, unescape(text)))
            by_href[href] = index
        if index >= 0 and text and not links[index].text:
            links[index] = Link(links[index].url, unescape(text))
        link_of.append(index)
    return tuple(links), link_of


def refresh_target(content: str, base: str, url: str) -> str:
    """Where a Refresh header or its <meta> leads, if it does so promptly and to another page."""
    match = _REFRESH.match(" ".join(content[: MAX_URL_CHARS + 100].split()))
    if match is None or int(match[1] or 0) > _MAX_REFRESH_DELAY_S:
        return ""
    reference = match[2]
    if reference[0] in "'\"":
        reference = reference[1:].partition(reference[0])[0]
    if reference.lower() in ("", "url="):
        return ""
    target = _resolve(base, reference)
    return "" if target.partition("#")[0] == _resolve(url, "") else target
