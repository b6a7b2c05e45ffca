"""Sphinx's searchindex.js: each page's word stems, its headings and the objects that it defines."""

import html
import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from odysseus_web_mcp.excerpts.site.spec import Entry, File, IndexKind

_STATIC = re.compile(r"""(?:src|href)=["']?([^"'\s<>]{0,300}?)(?<![\w-])_static/""")
_STRING_OR_BARE_KEY = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|(?<=[{,])(\w++)(?=:)')
_FOLDER_LINK = re.compile(r"""href=["'][^"'\s:]{0,300}\b(?:search|genindex)/["']""")
_TAG = re.compile("<[^<>]*>")


def roots(page_html: str) -> list[str]:
    return list(dict.fromkeys(_STATIC.findall(page_html)))[:1]


def _named_by(page_html: str) -> list[str]:
    return [root + "searchindex.js" for root in roots(page_html)]


def _read(file: File) -> list[Entry]:
    if b"Search.setIndex(" not in file.body[:200]:
        return []
    index = _parse(file.text.partition("(")[2].rpartition(")")[0])
    in_folders = bool(_FOLDER_LINK.search(file.page_html))
    urls = [_url(name, in_folders) for name in index.get("docnames") or index["filenames"]]
    words: list[list[str]] = [[] for _ in urls]
    for field in ("terms", "titleterms"):
        for term, pages in index.get(field, {}).items():
            for page in pages if isinstance(pages, list) else [pages]:
                words[page].append(term)
    entries = [
        Entry(url, html.unescape(_TAG.sub("", title)), " ".join(terms))
        for url, title, terms in zip(urls, index["titles"], words, strict=True)
    ]
    for title, places in index.get("alltitles", {}).items():
        entries += [Entry(f"{urls[page]}#{anchor}", title) for page, anchor in places if anchor]
    if "alltitles" not in index:  # an older index has only the headings' words
        for term, pages in index.get("titleterms", {}).items():
            for page in pages if isinstance(pages, list) else [pages]:
                entries.append(Entry(urls[page], term))
    for page, anchor, name in _objects(index):
        entries.append(Entry(f"{urls[page]}#{anchor}", name, is_name=True))
    return entries


def _parse(source: str) -> Any:
    try:
        return json.loads(source)
    except ValueError:  # before Sphinx 5, keys have no quotes
        return json.loads(_STRING_OR_BARE_KEY.sub(lambda key: key[1] or f'"{key[2]}"', source))


def _url(name: str, in_folders: bool) -> str:
    if in_folders:
        return "./" + quote(f"/{name}".removesuffix("/index") + "/")[1:]
    return quote(name) + ".html"


def _objects(index: Any) -> Iterator[tuple[int, str, str]]:
    for prefix, members in index.get("objects", {}).items():
        if isinstance(members, dict):  # before Sphinx 4.3
            members = [[*place[:4], name] for name, place in members.items()]
        for page, kind, _, anchor, name in members:
            full_name = html.unescape(f"{prefix}.{name}" if prefix else name)
            if anchor == "-":
                anchor = f"{index['objnames'][str(kind)][1]}-{full_name}"
            yield page, anchor or full_name, full_name


KIND = IndexKind("sphinx", _read, _named_by)
