import gzip
import random
from pathlib import Path

import pytest

from odysseus_web_mcp.extract.office import package
from odysseus_web_mcp.extract.office.number_formats import formatter
from odysseus_web_mcp.extract.reader import read_document
from odysseus_web_mcp.extract.sheets import layout
from odysseus_web_mcp.messages.documents import Kind, Quality
from odysseus_web_mcp.messages.failures import Failure
from tests.support.office import SHEET, make_odf, make_xlsx, relations
from tests.support.world import Response

ROWS = [["Bird", "Pairs"], ["Tern", 212], ["Plover", 37]]
TABLE = "| Bird | Pairs |\n| --- | --- |\n| Tern | 212 |\n| Plover | 37 |"


def read(body):
    return read_document(body, "application/octet-stream", "https://example.com/file")


def blocks(rows, **options):
    return read(make_xlsx({"Birds": rows}, **options)).main.content.split("\n\n")[1:]


def test_each_sheet_has_a_heading_and_a_hidden_one_is_only_in_full():
    document = read(make_xlsx({"Birds": ROWS, "Old": [["gone"]], "Año 2": ROWS}, hidden=["Old"]))
    assert document.kind is Kind.SPREADSHEET
    assert document.main.content == f"## Birds\n\n{TABLE}\n\n## Año 2\n\n{TABLE}"
    assert document.main.content[document.main.anchors["año-2"] :].startswith("## Año 2")
    assert document.full.content.endswith("## Old (hidden)\n\ngone")
    assert "Old" in document.warnings[0]


@pytest.mark.parametrize(
    "rows",
    [
        [[], [], *ROWS, []],
        [ROWS[0], [], ROWS[1], [], [], ROWS[2]],
        [[None, bird, None, pairs] for bird, pairs in ROWS],
    ],
)
def test_empty_rows_and_columns_change_nothing(rows):
    assert blocks(rows) == [TABLE]


def test_a_title_is_no_header_and_a_second_table_has_its_own():
    rows = [["# Survey"], ["Spring"], *ROWS, [], ["Autumn"], *ROWS, [], *ROWS]
    assert blocks(rows) == ["\\# Survey", "Spring", TABLE, "Autumn", TABLE, TABLE]


def test_a_cell_merged_down_is_in_each_of_its_rows():
    rows = [
        [],
        [None, "Bay", "Bird"],
        [None, "North", "Tern"],
        [None, None, "Gull"],
        [None, None, "Auk"],
    ]
    merged = '<mergeCells><mergeCell ref="B3:B4"/></mergeCells>'
    assert blocks(rows, after=merged)[0].endswith("| North | Gull |\n|  | Auk |")


def test_a_cell_forges_no_row_and_hides_nothing():
    rows = [["a", "b"], ["x\\|y\n| 1 | 2 |", "<!-- c -->\u200b"]]
    assert blocks(rows)[0].splitlines()[2] == r"| x\\\|y<br>\| 1 \| 2 \| | <!-- c --> |"


def test_comments_follow_their_sheet():
    parts = {
        "xl/worksheets/_rels/0.xml.rels": relations(("comments", "../c.xml")),
        "xl/c.xml": f'<comments {SHEET}><comment ref="B2">'
        "<text><t>Estimate</t></text></comment></comments>",
    }
    assert blocks(ROWS, parts=parts) == [TABLE, "Comment on B2: Estimate"]


def test_xls_values():
    body = gzip.decompress(
        (Path(__file__).parents[1] / "office" / "data" / "birds.xls.gz").read_bytes()
    )
    content = read(body).main.content
    assert "| [Tern](https://example.com/t) | 15% | 2024-01-02 | TRUE |" in content
    assert "| 0.3 | 2024-01-02 03:04:00 | #DIV/0! |" in content
    assert "| sum | 0.45 | 30:00:00 |" in content


def test_ods():
    cells = (
        '<table:table-cell office:value-type="string"><text:p>Plover</text:p></table:table-cell>'
        '<table:table-cell office:value-type="float" office:value="37"/>'
    )
    sheet = (
        f'<table:table table:name="Birds"><table:table-row>{cells}</table:table-row></table:table>'
    )
    assert read(make_odf("spreadsheet", sheet)).main.content.startswith(
        "## Birds\n\n| Plover | 37 |"
    )


def test_an_empty_workbook_and_one_past_the_limit(monkeypatch):
    assert read(make_xlsx({"Birds": []})).quality is Quality.EMPTY
    monkeypatch.setattr(layout, "MAX_CHARS", 20)
    with pytest.raises(Failure, match="limit of 20 characters"):
        blocks(ROWS)


def test_a_label_inside_a_table_starts_no_new_one_and_a_note_follows_it():
    rows = [*ROWS, [], ["Rare"], ["Auk", 1], [], ["Source: our count"]]
    assert blocks(rows) == [f"{TABLE}\n| Rare |  |\n| Auk | 1 |", "Source: our count"]


def test_a_header_of_two_rows_becomes_one():
    rows = [["Details", None, "Values"], ["Bird", "Bay", "Pairs"], ["Tern", "North", 2]]
    assert blocks(rows)[0].startswith("| Details<br>Bird | Bay | Values<br>Pairs |\n| ---")


async def test_a_match_comes_with_its_header_and_raw_is_no_zip(sim):
    rows = [ROWS[0], *([f"Tern {n}", n] for n in range(200)), ROWS[2]]
    sim.hosts["site.example"] = Response(make_xlsx({"Birds": rows}))
    async with sim.running():
        found = await sim.fetch("http://site.example/", find="Plover")
        raw = await sim.fetch(evidence_id=found["evidence_id"], view="raw")
    assert "| Bird | Pairs |" in found["content"] and "Tern 5 " not in found["content"]
    assert raw["content"].startswith("## Birds") and "raw" in raw["warnings"][0]


@pytest.mark.parametrize(
    ("code", "value", "shown"),
    [
        ("0.0%", 0.15678, "15.678%"),
        ("0%", 0.07, "7%"),
        ("%0", 0.07, "%7"),
        ('0"%"', 15, "15%"),
        ("#,##0.00 [$€-407];[Red]-#,##0.00 [$€-407]", -12.5, "-12.5 €"),
        ('_($* #,##0.00_);_($* (#,##0.00);_($* "-"??_);_(@_)', -5, "-$5"),
        ('General" kg"', 3, "3 kg"),
        ("00000", 501, "00501"),
        ("00000\\-0000", 5011234, "00501-1234"),
        ('#,##0,"k"', 1234567, "1234.567k"),
        ("▲0%;▼0%", -0.05, "-5%"),
        ('0%;"n/a"', 0.05, "5%"),
        ("[<0]0%;0%", 0.05, "5%"),
        ('[>999]0,"k";0', 5000, None),
        ('0 "Dr";0 "Cr"', -5, None),
        ('[>999]0"k";0', 5, None),
        ("0.00E+00", 5, None),
        ("[$-409]mmm yy", 45000, None),
        ("#,##0.00", 5, None),
    ],
)
def test_a_format_adds_its_meaning_and_rounds_nothing(code, value, shown):
    show = formatter(code)
    assert (show and show(value)) == shown


def test_any_format_keeps_the_digits():
    rng = random.Random(1)
    for _ in range(3000):
        show = formatter("".join(rng.choices('0#?.,%"\\[]$-_*; kE', k=rng.randrange(9))))
        assert not show or {"3", "7"} <= set(show(-37.0))


def styled(row):
    parts = {
        "xl/_rels/workbook.xml.rels": relations(("worksheet", "s.xml"), ("styles", "styles.xml")),
        "xl/styles.xml": f'<styleSheet {SHEET}><cellXfs><xf numFmtId="0"/><xf numFmtId="9"/>'
        "</cellXfs></styleSheet>",
        "xl/s.xml": f"<worksheet {SHEET}><sheetData><row>{row}</row></sheetData></worksheet>",
    }
    return read(make_xlsx({"Birds": []}, parts=parts))


def test_formats_errors_and_formulas_without_a_result():
    document = styled(
        '<c s="1"><v>0.15</v></c><c s="1" t="n"><f>A1*2</f><v>0.3</v></c>'
        '<c t="e"><f>1/0</f><v>#DIV/0!</v></c><c t="str"><f>""</f><v></v></c>'
        '<c><f>A1&amp;B1</f><v/></c><c s="1" t="b"><v>1</v></c>'
    )
    assert "| 15% | 30% | #DIV/0! | =A1&B1 | TRUE |" in document.main.content
    assert "no saved result" in document.warnings[0]


def test_a_cell_is_formatted_wherever_the_sheet_is_cut_into_pieces(monkeypatch):
    monkeypatch.setattr(package, "MB", 37)
    assert "| 15% " * 9 in styled('<c s="1"><v>0.15</v></c>' * 9).main.content


def test_a_header_merged_across_names_each_column():
    rows = [["Bay", 2023, None, 2024], [None, "Q1", "Q2", "Q1", "Q2"], ["North", 1, 2, 3, 4]]
    merged = "".join(f'<mergeCell ref="{ref}"/>' for ref in ("A1:A2", "B1:C1", "D1:E1"))
    assert blocks(rows, after=f"<mergeCells>{merged}</mergeCells>")[0].startswith(
        "| Bay | 2023<br>Q1 | 2023<br>Q2 | 2024<br>Q1 | 2024<br>Q2 |"
    )


def test_an_amount_merged_over_rows_is_marked_in_the_later_ones():
    rows = [["Bay", "Fee"], ["North", 300], ["South", None]]
    merged = '<mergeCells><mergeCell ref="B2:B3"/></mergeCells>'
    assert blocks(rows, after=merged)[0].endswith("| North | 300 |\n| South | 300 ↑ |")


def test_an_ods_with_no_styles_shows_percentages_and_units():
    row = "".join(
        f'<table:table-cell office:value-type="{kind}" office:value="{value}">'
        f"<text:p>{text}</text:p></table:table-cell>"
        for kind, value, text in [
            ("percentage", 0.15, "15%"),
            ("float", 3, "3 kg"),
            ("float", 3.14159, "3,14"),
            ("currency", -5, "$5"),
        ]
    )
    sheet = f'<table:table table:name="A"><table:table-row>{row}</table:table-row></table:table>'
    assert "| 15% | 3 kg | 3.14159 | -$5 |" in read(make_odf("spreadsheet", sheet)).main.content
