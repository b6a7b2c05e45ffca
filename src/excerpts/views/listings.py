"""Writes the text of the views `links` and `outline`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from urllib.parse import unquote

from odysseus_web_mcp.excerpts.openapi import operations_outline, read_spec
from odysseus_web_mcp.excerpts.tables.outline import table_outline
from odysseus_web_mcp.excerpts.views.inline_links import as_fragment, escape_outline_label
from odysseus_web_mcp.excerpts.views.json_outline import json_outline
from odysseus_web_mcp.excerpts.views.link_search import rank_links
from odysseus_web_mcp.excerpts.views.pages import page_number
from odysseus_web_mcp.excerpts.yaml_values import yaml_root
from odysseus_web_mcp.markdown import marks
from odysseus_web_mcp.markdown.fences import fenced, lines_outside_code
from odysseus_web_mcp.messages.documents import Document, Heading, Kind, Text
from odysseus_web_mcp.messages.excerpts import Form, Shown, Stored

_BEST_LINKS = 10
_OPERATIONS = "\n\nOperations:\n"
_NO_HEADINGS = "This document has no headings. Use `focus` or `find`."
_HEADING = re.compile(r"(#{1,6}) (.*)")


def show_links(stored: Stored, shown: Shown) -> None:
    """With `focus`, the first reply has the best few links, and its cursor gives the rest."""
    document, reading, links = stored.document, shown.reading, stored.document.links
    if not links:
        _show(shown, "", "This document has no links.")
        return
    is_first = bool(reading.focus and not reading.resume)
    question = reading.focus if is_first else reading.links_by
    around = Text() if document.kind is Kind.PDF else document.whole
    ranked = rank_links(links, around, question) if question else []
    order = dict.fromkeys([*ranked, *range(len(links))])
    lines = [f"- {marks.link(links[number].text, links[number].url)}" for number in order]
    _show(shown, "\n".join(lines))
    if is_first:
        best_end = sum(len(line) + 1 for line in lines[: min(_BEST_LINKS, len(ranked))])
        shown.reading = replace(reading, focus="", links_by=question, stop=best_end)
    if question and not ranked:
        shown.warnings.append("No link matched `focus`, so they are in page order.")


def show_outline(stored: Stored, shown: Shown) -> None:
    document = stored.document
    if stored.bookmarks:
        last_page = page_number(document.main.headings[-1])
        document = replace(document, main=Text("", stored.bookmarks), total_pages=last_page)
    _OUTLINES.get(document.kind, _outline_headings)(document, shown)
    # An API's lists of parameters would make hundreds of tables that nobody asks about.
    is_api = document.kind in (Kind.JSON, Kind.TEXT) and _OPERATIONS in shown.text.content
    tables = "" if is_api else table_outline(stored, shown.reading.pointer)
    if tables:
        shown.text = Text(f"{shown.text.content}\n\n{tables}".lstrip("\n"))
        shown.warnings = [text for text in shown.warnings if text != _NO_HEADINGS]


def _outline_headings(document: Document, shown: Shown) -> None:
    main = document.main
    _show(shown, _list_headings(main.headings, len(main.content), "chars"), _NO_HEADINGS)


def _outline_pdf(document: Document, shown: Shown) -> None:
    """The headings in the pages that were loaded, or with none loaded its bookmarks."""
    headings, last_page = document.main.headings, document.total_pages
    if document.main.content:
        headings, last_page = tuple(_headings_in(document.main)), page_number(headings[-1])
    _show(shown, _list_headings(headings, last_page + 1, "pages"), _NO_HEADINGS)


def _outline_json(document: Document, shown: Shown) -> None:
    """The keys of the whole, or of the value that the fragment points to."""
    root = yaml_root(document.main.content) if document.kind is Kind.TEXT else None
    if document.kind is Kind.TEXT and not root:
        _outline_headings(document, shown)
        return
    pointer = unquote(shown.reading.fragment)
    if pointer.startswith("/"):
        shown.reading = replace(shown.reading, pointer=pointer)
    spec = None if shown.reading.pointer else read_spec(document, root=root)
    if spec:
        keys = json_outline(document.main.content, root=root, levels=1)
        outline = keys + _OPERATIONS + operations_outline(spec)
    else:
        outline = json_outline(document.main.content, shown.reading.pointer, root)
    _show(shown, outline, "There are no keys or items here. Use `focus` or `find`.")


def _outline_archive(document: Document, shown: Shown) -> None:
    """The members, or those in one folder. They are the last fenced block of the main text."""
    listing = document.main.content[document.main.headings[-1].offset :].split("\n")[5:-1]
    lines = [line for line in listing if line.startswith(shown.reading.pointer)]
    _show(shown, fenced("\n".join(lines)) if lines else "", "This archive has no members.")


_OUTLINES = {
    Kind.ARCHIVE: _outline_archive,
    Kind.PDF: _outline_pdf,
    Kind.JSON: _outline_json,
    Kind.TEXT: _outline_json,
}


def _show(shown: Shown, listing: str, if_empty: str = "") -> None:
    shown.text, shown.links, shown.form = Text(listing), (), Form.MARKDOWN
    if not listing:
        shown.warnings.append(if_empty)


def _list_headings(headings: Sequence[Heading], end: int, unit: str) -> str:
    top = min((heading.level for heading in headings), default=1)
    return "\n".join(
        f"{'  ' * (heading.level - top)}- {escape_outline_label(heading.text)} "
        f"({as_fragment(heading.fragment)}, {size} {unit})"
        for heading, size in zip(headings, _section_sizes(headings, end), strict=True)
    )


def _headings_in(pages: Text) -> Iterator[Heading]:
    ends = [page.offset for page in pages.headings[1:]] + [len(pages.content)]
    for page, end in zip(pages.headings, ends, strict=True):
        for _, line in lines_outside_code(pages.content[page.offset : end]):
            found = _HEADING.match(line)
            if found:
                yield Heading(len(found[1]), found[2], page.fragment, page_number(page))


def _section_sizes(headings: Sequence[Heading], end: int) -> list[int]:
    """A section runs to the next heading of its own level or above."""
    sizes = []
    later: list[Heading] = []
    for heading in reversed(headings):
        while later and later[-1].level > heading.level:
            later.pop()
        sizes.append(max(1, (later[-1].offset if later else end) - heading.offset))
        later.append(heading)
    return sizes[::-1]
