"""Many sites export a workbook as an HTML table, whose header is a row of plain cells."""

import re

from odysseus_web_mcp.extract.sniff import Sample

_FIRST_ROW = re.compile(r"<tr\b.*?(?=</tr|<tr\b|\Z)", re.IGNORECASE | re.DOTALL)
_CELL_TAG = re.compile(r"(</?)td\b", re.IGNORECASE)


def with_header_row(sample: Sample) -> str:
    """A web page's two columns are names and values, but a sheet's start with their titles."""
    source = sample.text
    is_named = sample.url.partition("?")[0].lower().endswith(".xls")
    is_sheet = is_named or sample.media_type == "application/vnd.ms-excel"
    row = _FIRST_ROW.search(source) if is_sheet else None
    if (
        row is None
        or row[0].lower().count("<td") != 2
        or "<th" in source.lower().replace("<thead", "")
    ):
        return source
    return source[: row.start()] + _CELL_TAG.sub(r"\1th", row[0]) + source[row.end() :]
