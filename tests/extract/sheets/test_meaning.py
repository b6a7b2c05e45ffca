"""`meanings.xlsx` was written by XlsxWriter. LibreOffice saved it as xls and ods."""

import gzip
import struct
from pathlib import Path

import pytest

from odysseus_web_mcp.extract.office.number_formats import cell_formatter
from odysseus_web_mcp.extract.reader import read_document
from odysseus_web_mcp.messages.documents import HIDDEN_ROWS_WARNING
from tests.support.cases import cases, name_of, run_case
from tests.support.office import SHEET, make_odf, make_xlsx, relations, zipped

CASES = """excel-95-numbers sheet-links sheet-text-box sheet-struck-row sheet-thousands
    xls-far-cell xls-write-protected xml-spreadsheet xlsx-backslashes"""


def read(body):
    return read_document(body, "application/octet-stream", "https://example.com/file")


def saved(extension):
    path = Path(__file__).parent / "data" / f"meanings.{extension}.gz"
    return read(gzip.decompress(path.read_bytes()))


@pytest.mark.parametrize("case", cases(*CASES.split()), ids=name_of)
async def test_case(sim, case):
    await run_case(sim, case)


@pytest.mark.parametrize("extension", ["xlsx", "xls", "ods"])
def test_every_format_means_the_same(extension):
    document = saved(extension)
    main, full = document.main.content, document.full.content
    for cell in (
        *("15.678%", "384.215", "1.234567M", "-5.5", "-$7.25", "00:00:09.58", "30:00:00", "00501"),
        *("2024-01-01 12:00:00", "3 kg", "#DIV/0!", "TRUE", "10^-6 H₂O", "20 μg/kg", "Ω", "✓"),
        *("~~12~~", "was ~~old~~ new", "300 ↑", "on blue", "West", "r16"),
        *("[Report [1]](https://a.example/x?a=1&b=2#frag)", "[Go](https://b.example/)"),
    ):
        assert f"| {cell} |" in main
    for note in ("Text box: Box words é 漢", "Comment on B2: A note", "Draft & secret\n", "Tonnes"):
        assert note in main
    for unseen in ("| white |", "| tiny |", "| hush |", "| r15 |", "gone"):
        assert unseen in full and unseen not in main
    assert full.index("| r14 |") < full.index("| r15 |") < full.index("| r16 |")
    assert f"{HIDDEN_ROWS_WARNING} 15 in Text." in document.warnings
    assert len(document.links) == len(document.main.link_spots) == 2


def test_a_placeholder_is_no_result_and_a_stray_cell_costs_nothing():
    content = saved("xlsx").main.content
    assert "| sum | =SUM(B2:B3) |\n| err |" in content and "\n\nstray" in content


@pytest.mark.parametrize(
    ("code", "value", "shown"),
    [
        ("[ss].00", 9.58 / 86400, "0:00:09.58"),
        ("h:mm", 0.3333333, "08:00:00"),
        ("[h]:mm", -1.5, "-36:00:00"),
        ("d/m/yy", 1, "1900-01-01"),
        ("d/m/yy", 1e9, "1000000000"),
        ("0", 1.23456789012346e17, "123456789012346000"),
        ("Standard", 37, "37"),
        ('0 "days"', 37, "37 days"),
    ],
)
def test_times(code, value, shown):
    assert cell_formatter(code)(value) == shown


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_cells_as_other_writers_spell_them(encoding):
    sheet = (
        f"<x:worksheet {SHEET.replace('xmlns=', 'xmlns:x=')}>{' ' * 300}<x:sheetData>\n<x:row>\n"
        "<x:c t='inlineStr' r='B1'> <x:is><x:t><![CDATA[ü&]]></x:t></x:is> </x:c><x:c/>"
        "<x:c xmlns='http://a/b'><x:v>12345678901234567890</x:v></x:c>"
        "</x:row ></x:sheetData></x:worksheet>"
    )
    parts = {
        "xl/_rels/workbook.xml.rels": relations(("worksheet", "S.xml")),
        "xl/s.xml": sheet.encode(encoding),
    }
    assert "| ü& | 12345678901234567890 |" in read(make_xlsx({"A": []}, parts=parts)).main.content


def test_an_xml_spreadsheet_keeps_its_marks():
    text = """<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet" xmlns:ss="s">
    <Styles><Style ss:ID="p"><NumberFormat ss:Format="Percent"/></Style></Styles>
    <Worksheet ss:Name="A"><Table><Row><Cell><Data>R&D m<Sup>2</Sup></Data></Cell>
    <Cell ss:StyleID="p"><Data ss:Type="Number">0.15</Data></Cell>
    <Cell><Data ss:Type="DateTime">2024-01-02T00:00:00.000</Data></Cell></Row>
    <Row ss:Hidden="1"><Cell><Data>old</Data></Cell></Row></Table></Worksheet></Workbook>"""
    document = read(text.encode())
    assert "| R&D m^2 | 15% | 2024-01-02 |" in document.main.content
    assert "old" in document.full.content and "old" not in document.main.content


@pytest.mark.parametrize(
    "after",
    [
        "<WorksheetOptions><FilterOn/></WorksheetOptions>",
        "<AutoFilter><AutoFilterColumn/></AutoFilter>",
    ],
)
def test_an_xml_spreadsheet_keeps_its_filtered_rows(after):
    text = f"""<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet" xmlns:ss="s">
    <Worksheet ss:Name="A"><Table><Row><Cell><Data>Port</Data></Cell></Row>
    <Row ss:Hidden="1"><Cell><Data>Brest</Data></Cell></Row></Table>
    {after}</Worksheet></Workbook>"""
    document = read(text.encode())
    assert "| Brest |" in document.main.content and not document.warnings


def test_excel_2_has_no_container():
    records = [(9, b"\2\0\x10\0"), (4, bytes(7) + b"\4Tern"), (2, b"\0\0\1\0\0\0\0%\0"), (10, b"")]
    body = b"".join(struct.pack("<HH", kind, len(data)) + data for kind, data in records)
    assert "| Tern | 37 |" in read(body).main.content


def test_an_xls_with_no_end_keeps_its_cells_and_notes_and_says_so():
    records = [(9, b"\2\0\x10\0"), (4, bytes(7) + b"\4Tern"), (0x1C, bytes(4) + b"\4\0Rare")]
    document = read(b"".join(struct.pack("<HH", kind, len(data)) + data for kind, data in records))
    assert document.main.content.endswith("Tern\n\nComment on A1: Rare")
    assert "stops before its end" in document.warnings[0]


def test_white_text_stays_where_a_rule_may_fill_its_cell():
    styles = (
        f'<styleSheet {SHEET}><fonts><font><color theme="0"/></font></fonts>'
        '<cellXfs><xf fontId="0"/></cellXfs></styleSheet>'
    )
    rule = '<conditionalFormatting sqref="A1"/>'
    document = read(
        make_xlsx({"A": [["kept", "white"]]}, after=rule, parts={"xl/styles.xml": styles})
    )
    assert document.main.content == "## A\n\nkept" and "white" in document.full.content


def test_a_tick_box_stands_in_its_row():
    parts = {
        "xl/worksheets/_rels/0.xml.rels": relations(("vmlDrawing", "../d.vml")),
        "xl/d.vml": '<xml><shape><textbox>Yes<br></textbox><ClientData ObjectType="Checkbox">'
        "<Anchor>1, 0, 0, 0</Anchor><Checked>1</Checked></ClientData></shape></xml>",
    }
    assert "| Paid | ☑ Yes |" in read(make_xlsx({"A": [["Paid"]]}, parts=parts)).main.content


def binary(*records):
    def number(n):
        return bytes([n]) if n < 128 else bytes([n & 127 | 128, n >> 7])

    return b"".join(number(kind) + number(len(data)) + data for kind, data in records)


def wide(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def test_xlsb():
    def row(number, flags=0):
        return 0, struct.pack("<IIHBB5x", number, 0, 300, 0, flags)

    links = ("worksheet", "s.bin"), ("styles", "styles.bin")
    styles = [(47, struct.pack("<HH12x", 0, code)) for code in (0, 9)]
    parts = {
        "xl/workbook.bin": binary((156, bytes(8) + wide("r0") + wide("Birds"))),
        "xl/_rels/workbook.bin.rels": relations(*links),
        "xl/styles.bin": binary((617, bytes(4)), *styles),
        "xl/sharedStrings.bin": binary((19, b"\0" + wide("Tern"))),
        "xl/s.bin": binary(
            row(0),
            (7, bytes(12)),
            (5, struct.pack("<IId", 1, 1, 0.15)),
            (2, struct.pack("<IIi", 2, 0, -1234 << 2 | 3)),
            (3, struct.pack("<IIB", 3, 0, 7)),
            row(1, 0x10),
            (6, bytes(8) + wide("old")),
        ),
    }
    document = read(zipped(parts))
    assert "| Tern | 15% | -12.34 | #DIV/0! |" in document.main.content
    assert "old" in document.full.content and "old" not in document.main.content


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("'My list'!$A$1:$A$2", "| Quay | South |"),
        ("Quays", "| Quay | South |"),
        ("Gone!$A$1:$A$2", "Drop-down: entry 2 of Gone!$A$1:$A$2"),
    ],
)
def test_a_drop_down_shows_its_chosen_entry_and_an_object_is_named(source, shown):
    sheets = '<sheet name="Form" r:id="r0"/><sheet name="My list" r:id="r1" state="hidden"/>'
    parts = {
        "xl/workbook.xml": f"<workbook {SHEET}><sheets>{sheets}</sheets>"
        "<definedName name='Quays'>'My list'!$A$1:$A$2</definedName></workbook>",
        "xl/worksheets/_rels/0.xml.rels": relations(("vmlDrawing", "../d.vml"), ("oleObject", "o")),
        "xl/d.vml": '<xml><shape><ClientData ObjectType="Drop"><Anchor>1, 0, 0, 0</Anchor>'
        f"<FmlaRange>{source}</FmlaRange><Sel>2</Sel></ClientData></shape></xml>",
    }
    document = read(make_xlsx({"Form": [["Quay"]], "My list": [["North"], ["South"]]}, parts=parts))
    assert shown in document.main.content and "embedded object" in document.warnings[0]


def test_no_cell_of_an_uncalculated_array_is_zero():
    parts = {
        "xl/workbook.xml": f'<workbook {SHEET}><sheets><sheet name="A" r:id="r0"/></sheets>'
        '<calcPr fullCalcOnLoad="1"/></workbook>',
        "xl/_rels/workbook.xml.rels": relations(("worksheet", "s.xml")),
        "xl/s.xml": f'<worksheet {SHEET}><sheetData><row><c><f t="array" ref="A1:B1">A2:B2*2</f>'
        "<v>0</v></c><c><v>0</v></c><c><v>0</v></c></row></sheetData></worksheet>",
    }
    assert "| =A2:B2*2 | =… | 0 |" in read(make_xlsx({}, parts=parts)).main.content


def test_an_ods_keeps_its_local_currency_and_makes_no_phone_number_negative():
    styles = (
        '<currency-style name="N1"><currency-symbol/><number/></currency-style>'
        '<number-style name="N2"><number><embedded-text position="4">-</embedded-text></number>'
        '</number-style><style name="a" data-style-name="N1"/>'
        '<style name="b" data-style-name="N2"/>'
    )
    cell = (
        '<table:table-cell table:style-name="{}" office:value-type="{}" office:value="{}">'
        "<text:p>{}</text:p></table:table-cell>"
    ).format
    cells = cell("a", "currency", -3.125, "$(3.13)") + cell("b", "float", 5551234, "555-1234")
    table = f"<table:table><table:table-row>{cells}</table:table-row></table:table>"
    assert "| -$3.125 | 5551234 |" in read(make_odf("spreadsheet", table, styles)).main.content


def test_a_drop_down_of_an_xls_or_an_ods_shows_its_chosen_entry():
    body = gzip.decompress((Path(__file__).parent / "data" / "drop-down.xls.gz").read_bytes())
    assert "| Quay |  |" in read(body).main.content  # LibreOffice saved it with nothing chosen
    entries = bytes.fromhex("3b 0000 0000 0200 0000 0000 00 0100")
    assert "| Quay | South |" in read(body.replace(entries + b"\0", entries + b"\2")).main.content
    table = (
        '<table:table><office:forms><form><listbox id="a"><option label="North"/>'
        '<option label="South" current-selected="true"/></listbox></form></office:forms>'
        "<table:table-row><table:table-cell><text:p>Quay</text:p></table:table-cell>"
        '<table:table-cell><draw:control draw:control="a"/></table:table-cell>'
        "</table:table-row></table:table>"
    )
    assert "| Quay | South |" in read(make_odf("spreadsheet", table)).main.content


def test_an_html_table_saved_as_xls_may_start_like_xml():
    body = b'<?xml version="1.0"?><table><tr><th>A</th><th>B</th></tr><tr><td>1</td><td>2</td></tr>'
    document = read_document(body, "application/vnd.ms-excel", "https://example.com/a.xls")
    assert "| 1 | 2 |" in document.main.content
