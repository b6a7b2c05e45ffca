"""Picks the reader for a workbook that is a ZIP."""

import struct
from collections.abc import Iterable

from odysseus_web_mcp.extract.office.elements import Element
from odysseus_web_mcp.extract.office.package import Package
from odysseus_web_mcp.extract.sheets.bare_values import bare_sheets
from odysseus_web_mcp.extract.sheets.choices import with_choices
from odysseus_web_mcp.extract.sheets.ods import ods_sheets
from odysseus_web_mcp.extract.sheets.sheet import Sheet
from odysseus_web_mcp.extract.sheets.workbook import read_workbook
from odysseus_web_mcp.extract.sheets.xlsb import xlsb_sheets
from odysseus_web_mcp.extract.sheets.xlsx import xlsx_sheets
from odysseus_web_mcp.messages.documents import Document


def read_packed_workbook(package: Package) -> Document:
    if "content.xml" in package.names:
        return read_workbook(ods_sheets(package.read("content.xml"), package))
    main = package.main_part
    if main not in package.names:
        main = package.workbook_part
    if not main.endswith(".bin"):
        return _read(xlsx_sheets(package, main), package, package.xml(main).iter("{*}definedName"))
    try:
        return _read(xlsb_sheets(package, main), package, ())
    except (struct.error, LookupError, ValueError):
        return read_workbook(bare_sheets(package.repacked()))


def _read(sheets: Iterable[Sheet], package: Package, defined: Iterable[Element]) -> Document:
    if any(b"FmlaRange" in package.read(name) for name in package.names if name.endswith(".vml")):
        names = {each.get("name", "").lower(): each.text or "" for each in defined}
        sheets = with_choices(sheets, names)
    return read_workbook(sheets)
