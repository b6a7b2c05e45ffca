"""The last resort for a binary workbook that its reader can't follow: values with no formats."""

import io
from collections.abc import Iterator, Sequence
from datetime import timedelta

import python_calamine as calamine

from odysseus_web_mcp.extract.office.failures import broken, locked, too_large
from odysseus_web_mcp.extract.office.number_formats import cell_formatter
from odysseus_web_mcp.extract.sheets.sheet import Area, CellStyle, Font, Sheet

_STORED_VALUES = (
    "This file's formats can't be read. Numbers show as stored, so 15% reads 0.15. Errors are "
    "empty, and struck or hidden cells show like any other."
)


def bare_sheets(body: bytes, known: Sequence[Sheet] = ()) -> Iterator[Sheet]:
    """`known` has sheets that lack only their cells."""
    by_name, plain = {sheet.name: sheet for sheet in known}, CellStyle(Font())
    try:
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(body)) as workbook:
            for number, about in enumerate(workbook.sheets_metadata):
                is_hidden = about.visible != calamine.SheetVisibleEnum.Visible
                sheet = by_name.pop(about.name, None) or Sheet(about.name, is_hidden)
                sheet.warnings.append(_STORED_VALUES)
                if about.typ == calamine.SheetTypeEnum.WorkSheet:
                    source = workbook.get_sheet_by_index(number)
                    for row, values in enumerate(source.to_python(skip_empty_area=False)):
                        for column, value in enumerate(values):
                            if value != "":
                                sheet.put(row, column, _shown(value), plain)
                    sheet.merged = [Area(*a, *b) for a, b in source.merged_cell_ranges or ()]
                yield sheet
    except calamine.PasswordError:
        raise locked() from None
    except calamine.CalamineError as error:
        if "limit exceeded" in str(error):
            raise too_large("has a sheet that spans more than 100 million cells") from None
        raise broken() from None


def _shown(value: object) -> float | str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return value
    if isinstance(value, timedelta):
        return cell_formatter("[h]")(value / timedelta(days=1))
    return str(value).removesuffix(" 00:00:00")
