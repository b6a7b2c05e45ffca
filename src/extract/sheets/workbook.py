"""Makes a document of a workbook's sheets: a heading for each, then its tables and notes.

What nobody sees is only in view "full", and a warning names it: hidden sheets, rows and columns,
and white or tiny text. Rows that a filter or a group folds away are data, and stay.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import groupby

from odysseus_web_mcp.extract.sheets import layout
from odysseus_web_mcp.extract.sheets.sheet import Area, Sheet, column_name
from odysseus_web_mcp.markdown.escapes import unescape
from odysseus_web_mcp.markdown.marks import escape_url, link
from odysseus_web_mcp.markdown.writer import Writer
from odysseus_web_mcp.messages.documents import (
    HIDDEN_ROWS_WARNING,
    HIDDEN_SHEETS_WARNING,
    Document,
    Kind,
    Link,
    Quality,
    Text,
)
from odysseus_web_mcp.text.characters import one_line
from odysseus_web_mcp.text.clipping import abridge

_HIDDEN_COLUMNS = 'Hidden columns are only in view "full":'
_UNSEEN_TEXT = 'White, tiny or masked text is only in view "full":'
_UNKNOWN_SIGNS = "Some characters, such as a symbol font's, can't be named and show as \ufffd."
_WEB_ADDRESS = re.compile(r"https?://[^\s/]", re.IGNORECASE)
_LINK_END = re.compile(r"\]\(((?:[^()\s]++|\([^()\s]*+\))++)\)")
_MAX_LINKED_CELLS = 100
_MAX_URL_CHARS = 2100  # Excel's own limit


def read_workbook(sheets: Iterable[Sheet]) -> Document:
    main: list[tuple[str, str]] = []
    full: list[tuple[str, str]] = []
    links: dict[str, Link] = {}
    warnings: list[str] = []
    left_out: dict[str, list[str]] = {}  # by the start of its warning
    hidden: list[tuple[str, str]] = []
    room = layout.MAX_CHARS
    for sheet in sheets:
        _write_links(sheet, links)
        for (row, column), tick in sheet.ticks:  # a box means little away from its row
            cells = sheet.rows.setdefault(row, {})
            cells[column] = f"{cells.get(column, '')} {tick}".lstrip()
        _keep_only_unseen(sheet)
        whole = layout.laid_out(sheet, room)
        warnings += sheet.warnings
        if sheet.is_hidden:
            if whole:
                hidden.append((sheet.name, whole))
        else:
            unseen = _name_unseen(sheet)
            for warning, places in unseen.items():
                left_out.setdefault(warning, []).append(f"{places} in {one_line(sheet.name)}")
            main.append((sheet.name, layout.laid_out(_as_seen(sheet), room) if unseen else whole))
            full.append((sheet.name, whole))
        room -= len(whole)
    warnings += [f"{start} {abridge('; '.join(left_out[start]), 160)}." for start in left_out]
    if hidden:
        names = abridge(", ".join(name for name, _ in hidden), 120)
        full += [(f"{name} (hidden)", text) for name, text in hidden]
        warnings.append(f'{HIDDEN_SHEETS_WARNING} {names}. View "full" has them.')
    if any("\ufffd" in text for _, text in full):
        warnings.append(_UNKNOWN_SIGNS)
    has_cells = any(text for _, text in main)
    if not any(text for _, text in full):
        warnings.append("The workbook has no values.")
    return Document(
        Kind.SPREADSHEET,
        Quality.GOOD if has_cells else Quality.EMPTY,
        _joined(main, links),
        _joined(full, links) if hidden or left_out else None,
        links=tuple(links.values()),
        warnings=tuple(dict.fromkeys(warnings)),
    )


def _write_links(sheet: Sheet, links: dict[str, Link]) -> None:
    """Only addresses that lead somewhere for a reader: none within the file or on a disk."""
    done = set()
    for area, target in sheet.links:
        url = one_line(target)
        is_web = bool(_WEB_ADDRESS.match(url))
        is_mail = url.startswith("mailto:")
        if len(url) > _MAX_URL_CHARS or not (is_web or is_mail) or area.right < area.left:
            continue
        if (area.bottom - area.top + 1) * (area.right - area.left + 1) > _MAX_LINKED_CELLS:
            area = Area(area.top, area.left, area.top, area.left)
        for row in range(area.top, area.bottom + 1):
            for column in range(area.left, area.right + 1):
                text = sheet.rows.get(row, {}).get(column)
                if not text or (row, column) in done:
                    continue
                done.add((row, column))
                label = one_line(unescape(text))
                if is_web:
                    links.setdefault(escape_url(url), Link(escape_url(url), abridge(label)))
                if label.rstrip("/") not in (url.rstrip("/"), url.removeprefix("mailto:")):
                    is_struck = text.startswith("~~") and text.endswith("~~")
                    linked = link(label.replace("~~", "") if is_struck else label, url)
                    sheet.rows[row][column] = f"~~{linked}~~" if is_struck else linked


def _keep_only_unseen(sheet: Sheet) -> None:
    """Filtered rows are data. White text may stand on a fill that a rule or a table gives it."""
    if sheet.filtered:
        rows = sorted(sheet.hidden_rows)
        for area in sheet.filtered:
            del rows[bisect_right(rows, area.top) : bisect_right(rows, area.bottom)]
        sheet.hidden_rows = set(rows)
    places = sorted(sheet.as_seen)
    if places:
        for area in set(sheet.restyled):
            start = bisect_left(places, (area.top, 0))
            end = bisect_left(places, (area.bottom + 1, 0))
            places[start:end] = [place for place in places[start:end] if not area.has(*place)]
    sheet.as_seen = {place: sheet.as_seen[place] for place in places}


def _name_unseen(sheet: Sheet) -> dict[str, str]:
    """The places that have text which nobody sees, by the start of their warning."""
    columns = sheet.hidden_columns and sheet.hidden_columns & set().union(*sheet.rows.values())
    cells = (f"{column_name(column)}{row + 1}" for row, column in list(sheet.as_seen)[:40])
    named = {
        HIDDEN_ROWS_WARNING: _spans(sheet.hidden_rows & sheet.rows.keys(), lambda n: str(n + 1)),
        _HIDDEN_COLUMNS: _spans(columns, column_name),
        _UNSEEN_TEXT: ", ".join(cells),
    }
    return {warning: abridge(places, 60) for warning, places in named.items() if places}


def _spans(numbers: set[int], name: Callable[[int], str]) -> str:
    """Such as "3, 7-9"."""
    spans = []
    for _, pairs in groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0]):
        first, *others = (number for _, number in pairs)
        spans.append(f"{name(first)}-{name(others[-1])}" if others else name(first))
    return ", ".join(spans)


def _as_seen(sheet: Sheet) -> Sheet:
    rows = {number: dict(cells) for number, cells in sheet.rows.items()}
    for (row, column), text in sheet.as_seen.items():
        rows.get(row, {})[column] = text
    merged = []
    for area in sheet.merged:  # one still shows, though its first row or column is hidden
        top = _first_shown(area.top, area.bottom, sheet.hidden_rows)
        left = _first_shown(area.left, area.right, sheet.hidden_columns)
        if area.left in rows.get(area.top, ()):
            rows.setdefault(top, {})[left] = rows[area.top][area.left]
            merged.append(area._replace(top=top, left=left))
    shown = {
        number: {at: text for at, text in cells.items() if text and at not in sheet.hidden_columns}
        for number, cells in rows.items()
        if number not in sheet.hidden_rows
    }
    return replace(sheet, rows={n: cells for n, cells in shown.items() if cells}, merged=merged)


def _first_shown(first: int, last: int, hidden: set[int]) -> int:
    return next((number for number in range(first, last + 1) if number not in hidden), first)


def _joined(sheets: list[tuple[str, str]], links: dict[str, Link]) -> Text:
    numbers = {url: number for number, url in enumerate(links)}
    writer = Writer()
    for name, text in sheets:
        writer.heading(2, abridge(name) or "Sheet")
        if links:
            for end in _LINK_END.finditer(text):
                if end[1] in numbers:
                    writer.link(numbers[end[1]], max(0, text.rfind("[", 0, end.start())), end.end())
        writer.add(Text(text))
    return writer.finish()
