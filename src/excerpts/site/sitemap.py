"""A sitemap: only addresses, so a page's title is made from the end of its own."""

import html
import re
from urllib.parse import unquote

from odysseus_web_mcp.excerpts.site.spec import Entry, File, IndexKind, inflate

_NAMED = re.compile(r"""href=["']?([^"'\s<>]{0,300}\bsitemap[\w-]{0,30}\.xml(?:\.gz)?)""")
_LOCATION = re.compile(r"<loc>\s*+(?:<!\[CDATA\[)?\s*+([^<\s\]]++)")
_ENDING = re.compile(r"(?:/index)?(?:\.\w{2,4})?/?$")


def _locations(file: File, root_tag: str) -> list[str]:
    if file.body.startswith(b"\x1f\x8b"):
        file = file._replace(body=inflate(file.body))
    text = file.text
    if f"<{root_tag}" not in text[:2000]:
        return []
    return [html.unescape(url) for url in _LOCATION.findall(text)]


def parts(file: File) -> list[str]:
    """The sitemaps that a sitemap index lists."""
    return _locations(file, "sitemapindex")


def _read(file: File) -> list[Entry]:
    return [Entry(url, _title(url)) for url in _locations(file, "urlset")]


def _title(url: str) -> str:
    name = _ENDING.sub("", url.partition("?")[0], count=1).rpartition("/")[2]
    return re.sub("[-_]", " ", unquote(name))


KIND = IndexKind(
    "sitemap", _read, lambda page_html: _NAMED.findall(page_html)[:1], mixes_versions=True
)
