"""A page's own links, and those of the A to Z index or list of contents that it links to."""

import re
from collections.abc import Sequence
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from odysseus_web_mcp.excerpts.site.spec import Entry, File, IndexKind
from odysseus_web_mcp.messages.documents import Link
from odysseus_web_mcp.messages.site_indexes import SitePage
from odysseus_web_mcp.text.urls import web_url

_FULL_LISTS = ("(?:(?:\\w+ )?(?:general|keyword|alphabetical|subject|site) )?index", "site ?map")
_LISTS = (*_FULL_LISTS, "(?:table of )?contents", "documentation|docs", "home")
_LINE_CHARS = 300
_MOST_NEIGHBOURS = 12


def list_pages(page: SitePage) -> list[str]:
    """The links that are likely to list the site's pages, the fullest list first."""
    return _named(page.links, _LISTS)


def fuller_lists(file: File) -> list[str]:
    """A home page may lead on to an index that the other pages don't link to."""
    links = [Link(entry.url, entry.title) for entry in _read(file)]
    return [web_url(url, file.url) for url in _named(links, _FULL_LISTS)]


def _named(links: Sequence[Link], names: Sequence[str]) -> list[str]:
    return [
        link.url.partition("#")[0]
        for name in names
        for link in links
        if re.fullmatch(name, link.text.strip(), re.IGNORECASE)
    ]


def links_of(page_html: str) -> list[Entry]:
    """Each link has the words of its line, since an index puts the subject beside the link."""
    entries = []
    lines: dict[int, str] = {}
    for node in LexborHTMLParser(page_html).css("a[href]"):
        parent = node.parent
        if parent is None:
            continue
        if parent.mem_id not in lines:
            lines[parent.mem_id] = _line(parent)
        url, line = node.attributes.get("href") or "", lines[parent.mem_id]
        entries.append(Entry(url, node.text()[:_LINE_CHARS], line))
        term = line.partition(",")[0].strip()
        name, _, its_kind = term.partition(" ")  # such as "work_mem configuration parameter"
        if "," in line and name and (not its_kind or "_" in name):
            entries.append(Entry(url, name, is_name=True))
    return entries


def title_first(entries: list[Entry]) -> list[Entry]:
    """A link to a place in a page does not give the page's title."""
    if any("#" not in entry.url for entry in entries):
        return sorted(entries, key=lambda entry: "#" in entry.url)
    return [Entry("", ""), *entries]


def _line(holder: LexborNode) -> str:
    """The words beside a link, and the description that follows a term."""
    parts = islice(holder.iter(include_text=True), _MOST_NEIGHBOURS)
    words = "".join(part.text() for part in parts if part.tag in ("-text", "code", "em"))
    following = holder.next
    if following and following.tag == "-text":
        following = following.next
    if holder.tag == "dt" and following and following.tag == "dd" and not following.css_first("dl"):
        words += " " + following.text()
    return words[:_LINE_CHARS]


def _read(file: File) -> list[Entry]:
    return links_of(file.text)


KIND = IndexKind("links", _read, lambda page_html: [], root="", mixes_versions=True)
