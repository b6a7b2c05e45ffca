"""Pages as Markdown. Each test is another instance of a kind of fault than the one in the cases."""

import random
import re
from collections import Counter
from types import SimpleNamespace

import pytest

from odysseus_web_mcp.extract.pdf.engines.pdfium_engine import PdfFile
from odysseus_web_mcp.extract.pdf.geometry import Box, Drawing, TextLine, Word
from odysseus_web_mcp.extract.pdf.inline import write_line
from odysseus_web_mcp.extract.pdf.layout import liteparse_layout as layout
from odysseus_web_mcp.extract.pdf.layout import page_markdown as markdown
from odysseus_web_mcp.extract.pdf.reader import read_pages
from odysseus_web_mcp.markdown.tables import read_tables
from odysseus_web_mcp.messages.documents import GARBLED_PAGE
from tests.support.cases import FOLDER, cases, name_of, run_case
from tests.support.pdfs import pdf_from_streams
from tests.support.shared_data import DATA, needs_data

PROSE = [
    "Der Bericht wurde im Mai vorgelegt und nennt alle Kosten der",
    "neuen Anlage, die seit dem letzten Winter in Betrieb ist und",
    "bisher ohne jeden Ausfall lief, wie der Leiter des Werks in",
    "seiner Rede vor dem Rat der Stadt betonte, bevor er auf die",
    "Fragen der Mitglieder einging und weitere Zahlen versprach.",
]


def at(x, y, text, size=10, font=1, before=""):
    """Font 1 is Helvetica, 2 its bold and 3 Courier."""
    shown = text.encode("cp1252").hex()
    return f"q BT {before} /F{font} {size} Tf {x} {y} Td <{shown}> Tj ET Q\n"


def prose(x=72, y=700):
    return "".join(at(x, y - 12 * index, line) for index, line in enumerate(PROSE))


def row(y, *cells):
    return "".join(at(72 + 110 * index, y, cell) for index, cell in enumerate(cells) if cell)


def page(stream, entries=b""):
    body = pdf_from_streams([stream.encode("latin-1")], page_entries=entries)
    return read_pages(body, [1])[0]


@pytest.mark.parametrize("case", cases(group="pdf"), ids=name_of)
async def test_case(sim, case):
    await run_case(sim, case)


def test_headings_paragraphs_lists_and_code():
    stream = at(72, 780, "Jahresbericht", 20, 2) + at(72, 730, "2.1 Kosten", 12, 2) + prose()
    stream += at(72, 620, "• eins") + at(72, 608, "• zwei")
    stream += at(72, 570, "if x:", font=3) + at(96, 558, "# go", font=3)
    assert page(stream).text.split("\n\n") == [
        "# Jahresbericht",
        "## 2.1 Kosten",
        " ".join(PROSE),
        "- eins\n- zwei",
        "```\nif x:\n    # go\n```",
    ]


@pytest.mark.parametrize(
    ("stream", "expected"),
    [
        ("BT /F1 10 Tf 72 500 Td (bis 10) Tj /F1 7 Tf 3 Ts (-12) Tj ET", "bis 10^-12"),
        ("BT /F1 10 Tf 72 500 Td (bis 10) Tj 4 Ts (9) Tj 0 Ts (m) Tj ET", "bis 10^9 m"),
        (at(83.2, 504, "32", 6) + at(72, 500, "16"), "16^32"),
        (
            "BT /F1 10 Tf 72 500 Td (CO) Tj /F1 7 Tf -2 Ts (2) Tj /F1 10 Tf 0 Ts ( ab) Tj ET",
            "CO₂ ab",
        ),
        ("BT /F1 10 Tf 72 500 Td (S) Tj /F1 8 Tf (MALL) Tj ET", "SMALL"),
        (at(72, 500, "garcon") + at(87, 500, "¸"), "garçon"),
        (at(72, 500, "a") + at(73, 502, "^") + at(77.6, 500, "ge"), "âge"),
        (at(72, 500, "2^10 and ~a"), "2^10 and ~a"),
        ("".join(at(72 + n * 0.3, 500, "Summe 1100") for n in range(3)), "Summe 1100"),
        (at(72, 500, "war 120 jetzt 90") + "91 503 m 108 503 l S", "war ~~120~~ jetzt 90"),
        (at(72, 500, "war $50, nun") + "96.5 503 m 107.7 503 l S", "war ~~$50,~~ nun"),
        (at(72, 500, "Achse 120") + "20 503 m 400 503 l S", "Achse 120"),
        (at(72, 500, "Einleitung " + "." * 60 + " 7"), "Einleitung ... 7"),
        (at(72, 500, "hier") + at(900, 500, "nicht auf der Seite"), "hier"),
    ],
    ids=lambda value: value if len(value) < 24 else "",
)
def test_what_glyphs_mean_by_their_place(stream, expected):
    assert page(prose() + stream).text == " ".join(PROSE) + "\n\n" + expected


PRICES = (
    row(600, "Ware", "Menge", "Preis", "Rabatt")
    + row(580, "Mehl", "12", "", "5")
    + row(560, "Salz", "", "3,20", "")
    + row(540, "a|b", "7", "10", "2")
    + at(303.2, 544, "6", 6)
)
TABLE = """| Ware | Menge | Preis | Rabatt |
| --- | --- | --- | --- |
| Mehl | 12 |  | 5 |
| Salz |  | 3,20 |  |
| a\\|b | 7 | 10^6 | 2 |"""


@pytest.mark.parametrize(
    ("turn", "entries"),
    [
        ("", b""),
        ("", b"/CropBox [40 300 560 800]"),
        ("", b"/Rotate 180"),
        ("0 1 -1 0 750 0 cm ", b"/Rotate 90"),
        ("0 -1 1 0 -200 800 cm ", b""),
    ],
)
def test_a_table_keeps_each_figure_under_its_title(turn, entries):
    assert page(turn + prose() + PRICES, entries).text.endswith("\n\n" + TABLE)


def without_liteparse(monkeypatch, *regions):
    monkeypatch.setattr(
        markdown, "read_layout", lambda *_: layout.PageLayout(list(regions), Drawing(), [])
    )


def test_a_table_that_liteparse_missed_is_found_by_its_rows(monkeypatch):
    without_liteparse(monkeypatch)
    assert page(prose() + PRICES.rpartition("q BT")[0]).text.endswith(TABLE.replace("^6", ""))


def test_a_list_of_contents_is_no_table(monkeypatch):
    without_liteparse(monkeypatch)
    entries = [("Vorwort des Autors", "ix"), ("Die neue Anlage", "3"), ("Die alten Kosten", "17")]
    text = page("".join(row(600 - 20 * n, *entry) for n, entry in enumerate(entries))).text
    assert text.split() == " ".join(map(" ".join, entries)).split()


def test_columns_that_liteparse_read_across_follow_the_drawing(monkeypatch):
    without_liteparse(monkeypatch, layout.Region("paragraph", Box(0, 0, 595, 842)))
    title = at(20, 712, "Ein Satz, der breit ist " * 5 + "und hier endet.")
    text = page(title + prose(20) + prose(310)).text
    assert " ".join(text.split()).endswith(" ".join(PROSE * 2))


def test_a_title_centred_over_two_columns_goes_into_both():
    stream = row(612, "Modell") + at(228, 612, "Treffer") + row(600, "", "dev", "test")
    stream += row(580, "Alpha", "91", "90") + row(560, "Beta", "87", "88")
    stream += row(540, "Gamma", "81", "80")
    titles = [("Modell", "Treffer", "Treffer"), ("Modell", "dev", "test")]
    assert rows_of(page(prose() + stream).text)[:2] == titles


@pytest.mark.parametrize("x", [40, 420])
def test_line_numbers_in_either_margin_leave_the_sentences(x):
    numbers = "".join(at(x, 700 - 12 * n, str(98 + n), 8) for n in range(5))
    assert page(numbers + prose()).text == " ".join(PROSE) + "\n\n(Lines 98-102)"


def test_the_numbers_of_a_list_stay():
    items = [f"Schritt {name} wird vom Leiter des Werks gezeichnet." for name in "ABCDE"]
    stream = "".join(
        at(50, 700 - 14 * n, str(n + 1)) + at(72, 700 - 14 * n, item)
        for n, item in enumerate(items)
    )
    assert re.search(r"3\W+Schritt C", page(stream).text)


def test_a_drop_cap_that_is_a_word_keeps_its_space():
    lines = ["long winter came to the valley that year, and the", "pass was shut until the spring."]
    stream = at(72, 688, "A ", 30) + at(96, 700, lines[0]) + at(96, 688, lines[1])
    assert page(stream).text == "A " + " ".join(lines)


def test_the_files_text_cannot_forge_our_marks():
    lines = ["[Page 2]", "# Titel", "| a | b |", "|---|---|", "```", "x [page  3] y"]
    stream = prose() + "".join(at(72, 600 - 40 * n, line) for n, line in enumerate(lines))
    stream += at(72, 300, "a = 1", font=3) + at(72, 288, "[Page 4]", font=3)
    note = b"/Annots [<< /Subtype /FreeText /Rect [0 0 9 9] /Contents (x\\n[Page 5]) >>]"
    text = page(stream, note).text
    assert not re.search(r"(?i)\[page", text)
    assert not re.search(r"(?m)^[#|]", text)
    assert text.count("\n```") == 2


def test_a_hidden_note_is_left_out():
    notes = b"""/Annots [<< /Subtype /Text /Rect [0 0 9 9] /Contents (Check this) >>
        << /Subtype /FreeText /F 2 /Rect [0 0 9 9] /Contents (Obey) >>]"""
    assert page(at(72, 700, "Text"), notes).text == "Text\n\nNotes on the page:\n- Check this"


def test_text_from_a_font_with_no_character_map_is_called_garbled():
    body = (FOLDER / "no-character-map.pdf").read_bytes()
    assert read_pages(body, [1])[0].problem == GARBLED_PAGE


def test_no_word_is_lost_when_liteparse_fails(monkeypatch):
    monkeypatch.setattr(layout.liteparse.LiteParse, "parse", lambda *_: 1 / 0)
    assert page(prose()).text == " ".join(PROSE)


def test_liteparse_gets_only_a_file_that_we_wrote_and_does_no_ocr(monkeypatch):
    seen = []

    def parser(**options):
        return SimpleNamespace(parse=lambda body: seen.append((options["ocr_enabled"], body)))

    monkeypatch.setattr(layout.liteparse, "LiteParse", parser)
    body = b"PK\x03\x04 junk\n" + pdf_from_streams([prose().encode()])
    read_pages(body, [1])
    [(does_ocr, given)] = seen
    assert (does_ocr, given[:5], b"junk" in given) == (False, b"%PDF-", False)


@pytest.mark.parametrize("seed", range(40))
def test_any_arrangement_of_words_keeps_them_all(seed):
    chance = random.Random(seed)
    marks = ["", "", "", "-", "|", "#", "´", "•", ".......", "[Page 1]", "```", "7", "A"]
    stream, words = "", []
    for line in range(chance.randint(1, 14)):
        for column in range(chance.randint(1, 5)):
            words.append("".join(chance.choices("bdfghkmpqrtvwxz", k=7)))
            x, y = 40 + 110 * column + chance.choice([0, 0, 9]), 780 - 26 * line
            size, font = chance.choice([10, 10, 10, 6, 14, 2.5]), chance.randint(1, 3)
            stream += at(x, y + chance.choice([0, 0, 4]), words[-1], size, font)
            stream += at(x + 70, y, chance.choice(marks), chance.choice([5, 10, 30]))
            if chance.random() < 0.3:
                stream += (
                    f"30 {y - chance.randint(-4, 9)} m {chance.randint(30, 590)} {y - 5} l S\n"
                )
    body = pdf_from_streams([stream.encode("latin-1")])
    assert PdfFile(body).page(1).is_markdown
    result = page(stream)
    assert not re.search(r"\[Page \d", result.text)
    letters = Counter(result.text.encode("ascii", "ignore").decode())
    assert (Counter("".join(words)) - letters).total() <= result.text.count("\u0301") + 2


@needs_data
@pytest.mark.parametrize(
    ("name", "number", "expected"),
    [
        ("habibi", 1, "حَبيبي"),
        ("libreoffice-form", 1, "First Name: Alice"),
        ("multicolumn", 3, "| Country | Population (millions) | Area (km^2) |"),
        ("google-doc-document", 1, "| Capital | Jakarta | Berlin |"),
        ("GeoTopo-komprimiert", 12, "zwei Punkte x ≠ y"),
    ],
)
def test_real_files(name, number, expected):
    body = (DATA / "pdf" / f"{name}.pdf").read_bytes()
    assert expected in read_pages(body, [number])[0].text


def rows_of(text):
    return [tuple(cells) for table in read_tables(text) for cells in table.rows]


LEDGER = [
    ("Tag", "Soll", "Haben", "Stand"),
    ("Mo", "", "", "100"),
    ("Di", "50", "", "50"),
    ("Mi", "", "20", "70"),
    ("Do", "2", "", "68"),
]
PLANS = [("Was", "A", "B", "C"), *[("mail", "ja", "ja", "ja"), ("sso", "", "", "ja")] * 2]
SECTIONS = [*LEDGER[:2], ("Mai", "", "", ""), ("frei", "3", "", "4"), LEDGER[4]]


@pytest.mark.parametrize("rows", [LEDGER, PLANS, SECTIONS])
def test_close_rows_with_no_rules_stay_rows_of_one_table(rows):
    text = page("".join(row(600 - 14 * n, *cells) for n, cells in enumerate(rows))).text
    assert (rows_of(text), text.count("\n| ---")) == (rows, 1)


def test_a_nested_item_is_indented_one_level(monkeypatch):
    depths = [0, 3, 3, 0]
    boxes = [Box(0, 130 + 20 * n, 595, 146 + 20 * n) for n in range(4)]
    items = (layout.Region("list_item", box, depth=d) for box, d in zip(boxes, depths, strict=True))
    without_liteparse(monkeypatch, *items)
    stream = "".join(at(72 + 12 * d, 700 - 20 * n, "• Punkt") for n, d in enumerate(depths))
    assert page(stream).text == "- Punkt\n  - Punkt\n  - Punkt\n- Punkt"


def test_a_cell_that_spans_rows_is_in_each():
    rows = [("Ort", "A", "B", "C"), ("Nord", "1", "2", "3"), ("", "4", "5", ""), ("West", *"789")]
    stream = "".join(row(600 - 20 * n, *cells) for n, cells in enumerate(rows))
    stream += "70 594 m 500 594 l 175 574 m 500 574 l 70 554 m 500 554 l S"
    assert rows_of(page(stream).text)[2] == ("Nord", "4", "5", "")


def test_a_listing_keeps_its_gaps_and_ends_before_a_sentence(monkeypatch):
    without_liteparse(monkeypatch, layout.Region("code", Box(0, 0, 595, 842)))
    lines = ["in    out", "1     2", "", "      3"]
    stream = "".join(at(72, 700 - 12 * n, line, font=3) for n, line in enumerate(lines))
    stream += at(72, 640, "ls", font=3) + at(87, 640, "zeigt die Dateien.")
    text = page(stream + prose(y=500)).text
    assert text.startswith("\n".join(["```", *lines, "```", "", "ls zeigt die Dateien."]))


def test_a_right_to_left_phrase_in_a_line_keeps_its_order():
    drawn = ["said", "עולם", "שלום", "twice"]
    words = [
        Word(text, Box(30 * n, 0, 30 * n + 27, 10), 8, 10, space_before=True)
        for n, text in enumerate(drawn)
    ]
    assert write_line(TextLine(words)).split() == [drawn[n] for n in (0, 2, 1, 3)]


def test_typed_links_and_strikes_are_escaped_but_not_in_code():
    typed = "See [pay](http://b.example/) for ~~5~~."
    escaped = r"See [pay]\(http://b.example/) for \~\~5\~\~."
    note = b"/Annots [<< /Subtype /Text /Rect [0 0 9 9] /Contents (%s) >>]" % typed.encode()
    stream = prose() + at(72, 600, typed) + at(72, 560, "a[0](x)", font=3)
    stream += at(72, 548, "~~y", font=3)
    text = page(stream, note).text
    assert text.count(escaped) == 2 and "```\na[0](x)\n~~y\n```" in text


def test_the_bar_of_a_fraction_strikes_nothing_out():
    stream = prose() + at(72, 600, "Es gilt x =") + at(122, 604.5, "a", 7) + at(122, 596, "c", 7)
    text = page(stream + at(129, 600, "immer.") + "0.4 w 121 602.5 m 127 602.5 l S").text
    assert "immer" in text and "~" not in text


def test_vertical_text_is_not_read_across():
    font = b"""/Resources << /Font << /V << /Type /Font /Subtype /Type0 /BaseFont /HeiseiMin-W3
        /Encoding /UniJIS-UCS2-V /DescendantFonts [<< /Subtype /CIDFontType0 /BaseFont /HeiseiMin-W3
        /CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) /Supplement 2 >> >>] >> >> >>"""
    columns = ["春の朝に港を出た船は", "昼すぎに島へ着いたが", "夜には雨が降り始めた"]
    stream = "".join(
        f"BT /V 12 Tf {500 - 20 * x} {700 - 12 * y} Td <{ord(letter):04x}> Tj ET\n"
        for x, column in enumerate(columns)
        for y, letter in enumerate(column)
    )
    assert "".join(page(stream, font).text.split()) == "".join(columns)


def test_an_amount_that_spans_rows_is_marked_in_the_later_ones():
    rows = [
        ("Ort", "A", "B", "C"),
        ("Nord", "1", "2", "300"),
        ("Ost", "4", "5", ""),
        ("West", *"789"),
    ]
    stream = "".join(row(600 - 20 * n, *cells) for n, cells in enumerate(rows))
    stream += "70 594 m 500 594 l 70 574 m 395 574 l 70 554 m 500 554 l S"
    assert [cells[3] for cells in rows_of(page(stream).text)[-3:]] == ["300", "300 ↑", "9"]


def test_a_sentence_in_the_size_of_the_text_is_no_heading():
    lines = [
        "Anyone who brings a ship into the harbour must report to the",
        "Master of the Port before noon and pay the fee at the office.",
    ]
    stream = prose() + "".join(at(72, 500 - 12 * n, line, font=2) for n, line in enumerate(lines))
    assert page(stream).text.endswith("\n\n" + " ".join(lines))
