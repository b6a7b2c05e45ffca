"""Tables that go on over pages, read from the right, or are set with spaces.

The files in `data` were saved by LibreOffice. Their first page is blank.
"""

import random
from pathlib import Path

import pytest

from odysseus_web_mcp.extract.pdf.engines import pdfium_engine
from odysseus_web_mcp.extract.pdf.reader import read_pages
from odysseus_web_mcp.extract.pdf.tables.right_to_left import put_tables
from odysseus_web_mcp.markdown.tables import read_tables
from tests.extract.pdf.test_markdown import PROSE, at, page, prose, row
from tests.support.pdfs import pdf_from_streams

TITLES = ("Item", "Paid in", "Paid out")
HEADER = "| Item | Paid in | Paid out |\n| --- | --- | --- |\n"


def table(first, titles=None, top=780, rows=12, columns=3):
    cells = [(f"Lot {n}", f"{n}.50", f"{n}.75")[:columns] for n in range(first, first + rows)]
    cells = [titles, *cells] if titles else cells
    return "".join(row(top - 14 * n, *each) for n, each in enumerate(cells))


def full_page(first):
    return table(first, rows=46)


def read_last(*streams):
    body = pdf_from_streams([stream.encode() for stream in streams])
    return read_pages(body, [len(streams)])[0]


START = prose() + table(1, TITLES, top=250) + at(280, 40, "Page one")


def test_a_continued_table_gets_its_titles_whichever_page_is_read_first():
    last = read_last(START, full_page(100), at(72, 815, "Annual report") + table(200))
    assert f"(Table continued from page 1)\n\n{HEADER}| Lot 200 | 200.50 | 200.75 |" in last.text
    assert not last.problem


@pytest.mark.parametrize(
    "streams",
    [
        (START, table(20, TITLES)),
        (START, table(20, ("Place", "Size", "Cost"))),
        (START, at(72, 805, "Table 2: Other lots") + table(20)),
        (START, prose(y=800) + table(20, top=700)),
        (table(1, TITLES) + prose(y=500), table(20)),
    ],
    ids=["titles again", "other titles", "a caption", "text above", "text below the first"],
)
def test_a_new_table_gets_no_titles_from_another(streams):
    last = read_last(*streams)
    assert "continued" not in last.text and last.text.count("| --- | --- | --- |") == 1
    assert not last.problem


def test_titles_that_cannot_be_had_get_a_warning():
    too_far = read_last(START, *map(full_page, range(100, 1000, 100)))
    fewer_columns = read_last(START, table(20, columns=2))
    assert "top row may be data" in too_far.problem and fewer_columns.problem == too_far.problem


def test_a_ruled_table_keeps_a_row_with_only_a_label_under_its_titles():
    rows = [TITLES, ("Lot 0",), *((f"Lot {n}", f"{n}" * (n % 2), f"{n}7") for n in range(1, 9))]
    stream = "".join(row(700 - 31 * n, *cells) for n, cells in enumerate(rows))
    stream += "".join(f"70 {712 - 31 * n} m 400 {712 - 31 * n} l S " for n in range(11))
    stream += "".join(f"{x} 712 m {x} 402 l S " for x in (70, 180, 290, 400))
    assert page(stream).text.startswith(f"{HEADER}| Lot 0 |  |  |\n| Lot 1 | 1 | 17 |")


def saved(name):
    body = (Path(__file__).parent / "data" / name).read_bytes()
    return read_pages(body, [2])[0]


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        (
            "hebrew-unruled.pdf",
            [
                ("פריט", "הכנסה", "הוצאה"),
                ("מענק שנתי", "500.00", ""),
                ("צבע לקיר 3 חדרים", "", "120.00"),
                ("שכר דירה (חודשי)", "", "1,300"),
                ("מכירת PDF ספרים", "75", ""),
            ],
        ),
        (
            "arabic-ruled.pdf",
            [
                ("البند", "الإيرادات", "المصروفات"),
                ("منحة سنوية", "500.00", ""),
                ("طلاء 3 غرف", "", "120.00"),
                ("إيجار السلام", "", "١٣٠٠"),
                ("بيع الكتب", "75", ""),
            ],
        ),
    ],
)
def test_a_right_to_left_table(name, rows):
    read = saved(name)
    written, after = read.text.split("\n\n")
    header, _, *body = written.split("\n")
    assert [header, *body] == [f"| {' | '.join(cells)} |" for cells in rows]
    assert "2024" in after and not read.problem


def test_a_right_to_left_table_that_two_readers_differ_on_stays_lines_with_a_warning(monkeypatch):
    text = "שם גיל\nדן 37"
    assert put_tables(text, [[["שם", "גיל"], ["דן", "38"]]]) == (text, False)
    monkeypatch.setattr(pdfium_engine, "put_tables", lambda text, _: (text, False))
    assert "right-to-left table" in saved("hebrew-unruled.pdf").problem


@pytest.mark.parametrize("font", [1, 3], ids=["in a report", "typewritten"])
def test_a_table_set_with_single_spaces_keeps_its_columns(font):
    lines = [
        "ITEM   IN     OUT    BAL",
        "Grant  500.00        500.00",
        "Paint         120.00 380.00",
        "Rent          300.00  80.00",
        "Sale    75.00        155.00",
    ]
    stream = "".join(at(72, 700 - 12 * n, line, font=font) for n, line in enumerate(PROSE))
    stream += "".join(at(72, 600 - 12 * n, line, font=3) for n, line in enumerate(lines))
    text = page(stream).text
    assert "\n".join(lines) + "\n```" in text or "| Paint |  | 120.00 | 380.00 |" in text


@pytest.mark.parametrize("seed", range(20))
def test_a_fixed_width_ledger_is_an_exact_table_or_a_listing(seed):
    chance = random.Random(seed)
    rows = [["ITEM", *(f"COL{n}" for n in range(4))]]
    for _ in range(chance.randint(4, 12)):
        amounts = [f"{chance.randint(1, 999)}.00" for _ in range(4)]
        amounts[chance.randrange(3)] = ""
        rows.append([chance.choice(["Grant", "Paint", "Rent"]), *amounts])
    lines = [label.ljust(6) + "".join(cell.rjust(7) for cell in cells) for label, *cells in rows]
    stream = "".join(at(72, 700 - 12 * n, line) for n, line in enumerate(PROSE))
    stream += "".join(at(72, 600 - 12 * n, line, font=3) for n, line in enumerate(lines))
    text = page(stream).text
    assert "\n".join(lines) in text or [table.rows for table in read_tables(text)] == [rows]
