"""mdBook's searchindex.js or .json: the text of each section."""

import html
import json
import re

from odysseus_web_mcp.excerpts.site.spec import Entry, File, IndexKind

_ROOT = re.compile(r"""\bpath_to_root ?= ?["']([\w./-]{0,200})["']""")
_HASHED_NAME = re.compile(r"searchindex-[0-9a-f]{4,64}\.js")
_ESCAPE = re.compile(r"\\([\\'])")


def _named_by(page_html: str) -> list[str]:
    root, hashed = _ROOT.search(page_html), _HASHED_NAME.search(page_html)
    if root is None:
        return []
    names = [hashed[0]] if hashed else ["searchindex.js", "searchindex.json"]
    return [root[1] + name for name in names]


def _read(file: File) -> list[Entry]:
    if b'"doc_urls"' not in file.body:
        return []
    text = file.text
    start = text.index("{")
    source = text[start:]
    if text[:start].endswith("'"):  # newer releases wrap it in JSON.parse('...')
        source = _ESCAPE.sub(r"\1", source)
    index = json.JSONDecoder().raw_decode(source)[0]
    sections = index["index"]["documentStore"]["docs"]
    return [
        Entry(url, html.unescape(sections[str(number)]["title"]), sections[str(number)]["body"])
        for number, url in enumerate(index["doc_urls"])
    ]


KIND = IndexKind("mdbook", _read, _named_by)
