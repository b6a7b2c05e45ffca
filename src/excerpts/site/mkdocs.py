"""MkDocs' search_index.json: the text of each page and section."""

import html
import json
import re

from odysseus_web_mcp.excerpts.site.spec import Entry, File, IndexKind

# The built-in themes set `base_url`, and Material "base". Others load the search plugin's script.
_ROOT = re.compile(
    r"""(?:\bbase_url ?= ?|"base": ?)["']([./]{0,100})["']"""
    r"""|src=["']?([^"'\s<>]{0,300}?)/?(?:search/main\.js|assets/javascripts/(?:bundle|application))"""
)
_TAG = re.compile("</?[a-z][^<>]*>")


def _named_by(page_html: str) -> list[str]:
    root = _ROOT.search(page_html)
    if root is None:
        return []
    return [(root[1] or root[2] or ".").rstrip("/") + "/search/search_index.json"]


def _read(file: File) -> list[Entry]:
    if not file.text.lstrip().startswith("{"):
        return []
    return [
        Entry(
            part["location"],
            html.unescape(_TAG.sub("", part["title"])),
            _TAG.sub(" ", part.get("text", "")),
        )
        for part in json.loads(file.text).get("docs", [])
    ]


KIND = IndexKind("mkdocs", _read, _named_by, root="..")
