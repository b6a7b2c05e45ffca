"""llms.txt: a Markdown list of links, each with a note."""

import re

from odysseus_web_mcp.excerpts.site.spec import Entry, File, IndexKind

_NAMED = re.compile(r"""href=["']?([^"'\s<>]{0,300}\bllms\.txt)""")
_ITEM = re.compile(
    r"^[ \t]{0,20}(?:[-*+]|\d{1,5}\.)?[ *]{0,5}\[(.{1,300}?)\]"
    r"\(<?([^\s<>]{1,2000}?)>?(?: \"[^\"\n]*\")?\)(.*)",
    re.MULTILINE,
)


def _read(file: File) -> list[Entry]:
    if not file.url.partition("?")[0].endswith(".txt") or file.text.lstrip().startswith("<"):
        return []
    return [Entry(url, title, note) for title, url, note in _ITEM.findall(file.text)]


KIND = IndexKind(
    "llms.txt", _read, lambda page_html: _NAMED.findall(page_html)[:1], mixes_versions=True
)
