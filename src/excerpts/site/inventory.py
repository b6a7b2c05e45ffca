"""Sphinx's objects.inv: the names of pages, labels and objects, without their text."""

import re

from odysseus_web_mcp.excerpts.site import sphinx
from odysseus_web_mcp.excerpts.site.spec import Entry, File, IndexKind, inflate

_LINE = re.compile(r"^(.{1,300}?) (\w+:\S+) -?\d+ (\S*) (.*)$", re.MULTILINE)


def _named_by(page_html: str) -> list[str]:
    return [root + "objects.inv" for root in sphinx.roots(page_html)]


def _read(file: File) -> list[Entry]:
    if not file.body.startswith(b"# Sphinx inventory version 2"):
        return []
    lines = inflate(file.body.split(b"\n", 4)[4]).decode(errors="replace")
    pages, places = [], []
    for name, role, url, title in _LINE.findall(lines):
        if url.endswith("$"):
            url = url[:-1] + name
        title = name if title == "-" else title
        if role == "std:doc":
            pages.append(Entry(url, title))
        elif role == "std:label":
            places.append(Entry(url, title))
        else:
            places.append(Entry(url, name, is_name=True))
    return pages + places


KIND = IndexKind("objects.inv", _read, _named_by)
