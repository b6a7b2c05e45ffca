"""Where a site's index may be, and what it answers. A new kind is a file and a row of `_KINDS`."""

import re
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

from odysseus_web_mcp.excerpts.site import (
    inventory,
    links,
    llms_txt,
    mdbook,
    mkdocs,
    sitemap,
    sphinx,
)
from odysseus_web_mcp.excerpts.site.editions import edition_root, same_language, same_version
from odysseus_web_mcp.excerpts.site.ranking import best_pages
from odysseus_web_mcp.excerpts.site.spec import Entry, File, IndexKind
from odysseus_web_mcp.messages.documents import Link
from odysseus_web_mcp.messages.site_indexes import SearchIndex, SiteAnswer, SitePage
from odysseus_web_mcp.text.characters import one_line
from odysseus_web_mcp.text.clipping import clip
from odysseus_web_mcp.text.urls import host_of, web_url

_KINDS = (
    sphinx.KIND,
    mdbook.KIND,
    mkdocs.KIND,
    inventory.KIND,
    llms_txt.KIND,
    sitemap.KIND,
)
_LESS_USUAL = ("sitemap.xml", "searchindex.js", "search/search_index.json", "objects.inv")
_RELATIVE = re.compile(r"""(?:src|href)=["']?((?:\.\./){0,20})[\w.-]{1,100}+(?!:)""")
_TITLE_CHARS = 160
_MOST_PARTS = 5
# What a file raises that is damaged, or only looks like an index.
_MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, RecursionError, zlib.error)


def locate(page: SitePage) -> list[str]:
    """First what the page names, then the usual places above it."""
    page_html = _html(page)
    named = [place for kind in _KINDS for place in kind.named_by(page_html)]
    root = _likely_root(page.url, page_html)
    usual = [root + "llms.txt", "/llms.txt", "/sitemap.xml"]
    # Early enough to leave a request for the fuller list that it may lead to.
    lists = _of_this_site(links.list_pages(page), page)[:1]
    unnamed = [root + name for name in _LESS_USUAL]
    urls = [web_url(place, page.url) for place in named + usual + lists + unnamed]
    return [url for url in dict.fromkeys(urls) if _site_of(url) == _site_of(page.url)]


def _likely_root(url: str, page_html: str) -> str:
    """The edition's folder, or the highest that relative links reach, or else the top folder."""
    climbs = _RELATIVE.findall(page_html)
    highest = "./" + max(climbs, key=len, default="")
    top = "/".join(urlsplit(url).path.split("/")[:-1][:2]) + "/"
    return edition_root(url) or (highest if climbs else top)


def search_index(job: SearchIndex) -> SiteAnswer:
    page, page_html = job.page, _html(job.page)
    files = [File(url, body, page_html) for url, body in job.files]
    for kind in _KINDS:
        with suppress(*_MISSHAPEN):
            pages = _pages(kind, files, page)
            if pages:
                answer = _answer(kind, pages, job.question)
                root = urlsplit(web_url(_likely_root(page.url, page_html), page.url)).path
                is_near = any(urlsplit(url).path.startswith(root) for url in pages)
                # An llms.txt often lists only a few pages.
                is_short = kind is llms_txt.KIND and not answer.best
                return replace(answer, is_stopgap=is_short or not is_near)
    if not files or files[0].url.rstrip("/") in [url.rstrip("/") for url in links.list_pages(page)]:
        own = File(page.url, page_html.encode(errors="replace"), page_html)
        pages = _pages(links.KIND, [own, *files], page)
        if not pages:  # it is not HTML
            pages = _by_page(links.KIND, [(page.url, [Entry(*link) for link in page.links])], page)
        fuller = _of_this_site(links.fuller_lists(files[0]), page) if len(files) == 1 else []
        unread = [url for url in fuller if url not in (page.url, files[0].url)]
        pages = {url: links.title_first(entries) for url, entries in pages.items()}
        answer = _answer(links.KIND, pages, job.question)
        return replace(answer, parts=tuple(unread[:1]), is_stopgap=True)
    with suppress(*_MISSHAPEN):
        parts = [web_url(url, files[0].url) for url in sitemap.parts(files[0])]
        return SiteAnswer(parts=_likeliest(parts, page))
    return SiteAnswer()


def _likeliest(sitemaps: list[str], page: SitePage) -> tuple[str, ...]:
    """Those first whose addresses share most words with the page's."""
    words = set(re.findall("[a-z0-9]+", page.url.lower()))
    own = [url for url in dict.fromkeys(sitemaps) if _site_of(url) == _site_of(page.url)]
    own.sort(key=lambda url: -len(words.intersection(re.findall("[a-z0-9]+", url.lower()))))
    return tuple(own[:_MOST_PARTS])


def _html(page: SitePage) -> str:
    return page.source.decode(page.encoding or "utf-8", errors="replace")


def _site_of(url: str) -> tuple[str, int | None]:
    host = host_of(url).removeprefix("www.")
    return host, urlsplit(url).port if host else None


def _of_this_site(urls: Iterable[str], page: SitePage, mixes_versions: bool = True) -> list[str]:
    site = _site_of(page.url)
    own = [url for url in urls if _site_of(url) == site]
    kept = same_language(own, page.url)
    if mixes_versions:
        kept = same_version(kept, page.url)
    return [url for url in own if url in kept]


def _pages(kind: IndexKind, files: list[File], page: SitePage) -> dict[str, list[Entry]]:
    lists = [(web_url(kind.root, file.url) or file.url, kind.read(file)) for file in files]
    return _by_page(kind, lists, page)


def _by_page(
    kind: IndexKind, lists: list[tuple[str, list[Entry]]], page: SitePage
) -> dict[str, list[Entry]]:
    pages: dict[str, list[Entry]] = {}
    for root, entries in lists:
        urls = {"": root.partition("#")[0]}
        for entry in entries:
            path = entry.url.partition("#")[0]
            if path not in urls:
                urls[path] = web_url(path, root)
            pages.setdefault(urls[path], []).append(entry)
    return {url: pages[url] for url in _of_this_site(pages, page, kind.mixes_versions)}


def _answer(kind: IndexKind, pages: dict[str, list[Entry]], question: str) -> SiteAnswer:
    found = best_pages(pages, question) if pages else []
    best = [Link(web_url(url), clip(one_line(title), _TITLE_CHARS)) for url, title in found]
    return SiteAnswer(kind.name, tuple(link for link in best if link.url))
