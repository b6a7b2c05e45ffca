"""One table under each way of ruling it, and the things that only look like tables."""

import pytest

from tests.extract.pdf.test_hard_tables import read_last, table
from tests.extract.pdf.test_markdown import PROSE, at, page, prose, row, rows_of

XS = (68, 178, 288, 398)
YS = (612, 596, 568, 552, 536)
WRAPPED = row(600, "Port", "Boats", "Fee") + row(584, "Berths for very long", "12", "140")
WRAPPED += row(573, "working boats") + row(556, "Moorings", "", "80") + row(540, "Slips", "7", "25")
ROWS = [
    ("Port", "Boats", "Fee"),
    ("Berths for very long working boats", "12", "140"),
    ("Moorings", "", "80"),
    ("Slips", "7", "25"),
]


def across(*ys, left=XS[0], right=XS[-1]):
    return "".join(f"{left} {y} m {right} {y} l S " for y in ys)


def down(*xs, top=YS[0], bottom=YS[-1]):
    return "".join(f"{x} {top} m {x} {bottom} l S " for x in xs)


RULINGS = {
    "none": "",
    "grid": across(*YS) + down(*XS),
    "rows": across(*YS),
    "columns": across(612, 596, 536) + down(*XS),
    "three rules": across(612, 596, 536),
    "only the figures framed": across(*YS, left=XS[1]) + down(*XS[1:]),
    "only the titles framed": across(612, 596) + down(*XS, bottom=596),
    "shaded": "q .9 g 68 596 330 16 re f 68 552 330 16 re f Q ",
    "bars in one shape": "".join(f"68 {y} 330 .5 re " for y in YS) + "f ",
}


@pytest.mark.parametrize("rules", RULINGS.values(), ids=RULINGS)
def test_a_table_reads_the_same_however_it_is_ruled(rules):
    around = at(72, 620, "Table A-1. Fees") + at(72, 522, "Source: the harbour board.")
    text = page(rules + prose() + around + WRAPPED + prose(y=480)).text
    assert rows_of(text) == ROWS
    assert text.index("Table A-1") < text.index("| Port") < text.index("Source:")


def test_prose_beside_a_table_stays_out_of_it():
    beside = "".join(at(405, 600 - 16 * n, line, 6) for n, line in enumerate(PROSE))
    text = page(across(612, 596, 536) + WRAPPED + beside).text
    assert rows_of(text) == ROWS and " ".join(PROSE) in " ".join(text.split())


def test_neighbouring_tables_are_parted():
    text = page(table(1, ("Item", "In", "Out"), 700, 5) + table(6, ("Item", "A", "B"), 610, 5)).text
    assert text.count("| --- | --- | --- |") == 2


def test_a_frame_may_hold_the_caption_and_the_notes():
    frame = across(630, *YS, 518) + down(68, 398, top=630, bottom=518) + down(*XS[1:3])
    inside = at(72, 618, "Exhibit 9: Fees") + at(72, 523, "Source: the harbour board.")
    assert rows_of(page(frame + inside + WRAPPED).text) == ROWS


def test_figures_that_stand_close_together_get_their_own_columns():
    rows = [("Year", "100", "200", "300"), *((f"Lot{n}", "111", "222", "333") for n in range(4))]
    stream = "".join(
        at(72 + 23 * column + 3 * bool(column), 600 - 12 * number, cell)
        for number, cells in enumerate(rows)
        for column, cell in enumerate(cells)
    )
    assert rows_of(page(prose() + stream).text) == rows


def test_a_chart_is_no_table():
    axis = "".join(at(50, 533 + 19 * n, str(20 * n)) for n in range(5))
    labels = "".join(row(y, "12", "34", "56") for y in (602, 583, 545))
    text = page(across(*range(536, 613, 19)) + down(*XS) + axis + labels).text
    assert "|" not in text and "56" in text


def test_labels_that_are_centred_on_grid_lines_are_no_table():
    labels = "".join(at(x - 8, y, f"p{x}") for x in XS[1:3] for y in (600, 578, 556, 540))
    text = page(RULINGS["grid"] + labels + at(80, 600, "sin") + at(350, 540, "cos")).text
    assert "|" not in text and "p178" in text


def test_formulas_with_fractions_are_no_table():
    rows = [("f(x) = a", "p + q", "r + s"), ("", "u", "v")] * 2 + [("g(x) = b", "p", "r")]
    assert "|" not in page("".join(row(600 - 14 * n, *r) for n, r in enumerate(rows))).text


def test_a_column_that_counts_down_is_no_axis():
    rows = [
        ("Boat", "Points"),
        *((f"Boat {name}", str(40 - 10 * n)) for n, name in enumerate("ABCDE")),
    ]
    assert rows_of(page("".join(row(600 - 14 * n, *r) for n, r in enumerate(rows))).text) == rows


def test_columns_of_prose_between_two_rules_are_no_table():
    text = page(across(712, 645, left=15, right=590) + prose(20) + prose(310)).text
    assert text.split() == " ".join(PROSE * 2).split()


def test_a_continued_table_gets_every_row_of_its_titles():
    titles = row(264, "Item") + at(232, 264, "Paid") + across(260, left=180, right=330)
    last = read_last(prose() + titles + table(1, ("", "in", "out"), top=250), table(20))
    assert rows_of(last.text)[:3] == [
        ("Item", "Paid", "Paid"),
        ("Item", "in", "out"),
        ("Lot 20", "20.50", "20.75"),
    ]


def test_a_first_row_with_few_figures_is_no_title():
    rows = [("Port", "A", "B", "C"), ("Hull", "n/a", "–", "4"), *[("Leith", "1", "2", "3")] * 2]
    assert rows_of(page("".join(row(600 - 12 * n, *r) for n, r in enumerate(rows))).text) == rows


def test_a_blank_cell_may_follow_an_open_one():
    rows = [("Port", "Note", "Fee"), ("Hull", "by the day or -", "4"), ("Leith", "", "5")]
    assert rows_of(page("".join(row(600 - 20 * n, *r) for n, r in enumerate(rows))).text) == rows
