"""The chosen entries of a workbook's drop-downs and list boxes, which point to cells."""

from collections.abc import Iterable, Iterator, Mapping

from odysseus_web_mcp.extract.sheets.sheet import Sheet, areas

_MAX_CHARS = 255


def with_choices(sheets: Iterable[Sheet], names: Mapping[str, str]) -> Iterator[Sheet]:
    """`names` has the range that each defined name means, by its lower case.

    The entries may be on any sheet, so all are held in memory at once.
    """
    book = list(sheets)
    by_name = {sheet.name.lower(): sheet for sheet in book}
    for sheet in book:
        for corner, source, number in sheet.choices:
            name, _, cells = names.get(source.lower(), source).rpartition("!")
            name = name.strip("'").replace("''", "'").lower()
            rows = by_name.get(name, Sheet("")).rows if name else sheet.rows
            found = (rows.get(x.top + number - 1, {}).get(x.left, "") for x in areas(cells))
            entry = next(found, "")
            if entry and len(entry) <= _MAX_CHARS:
                sheet.ticks.append((corner, entry))
            else:
                sheet.add_note("Drop-down", f"entry {number} of {source}")
    return iter(book)
