"""Right-to-left pages lose only what is unseen or runs, and a syllable in pieces stays whole."""

import pytest

from odysseus_web_mcp.extract.pdf.layout.direction import from_the_left
from odysseus_web_mcp.extract.pdf.reader import read_pages, skim_pages
from tests.support.pdfs import pdf_from_streams

HEBREW = "אבגדהוזחטיךכלםמןנסעףפץצקרשת"


def in_script(alphabet, *streams):
    """The codes from "A" on draw Helvetica's letters, and mean those of the alphabet."""
    pairs = " ".join(f"<{65 + n:02X}> <{ord(letter):04X}>" for n, letter in enumerate(alphabet))
    cmap = f"begincmap {len(alphabet)} beginbfchar\n{pairs}\nendbfchar endcmap"
    mapping = f"4 0 obj\n<< /Length {len(cmap)} >>\nstream\n{cmap}\nendstream"
    body = pdf_from_streams([stream.encode() for stream in streams])
    body = body.replace(b"/BaseFont /Helvetica /E", b"/ToUnicode 4 0 R /BaseFont /Helvetica /E")
    return body.replace(b"4 0 obj\n<< >>", mapping.encode()).replace(b"/Info 4 0 R", b"")


def hebrew(x, y, text):
    words = (word if word.isdigit() else word[::-1] for word in text.split()[::-1])
    codes = "".join(chr(65 + HEBREW.index(c)) if c in HEBREW else c for c in " ".join(words))
    return f"BT /F1 10 Tf {x} {y} Td <{codes.encode().hex()}> Tj ET\n"


@pytest.mark.parametrize("read", [read_pages, skim_pages])
@pytest.mark.parametrize(("colour", "x"), [("1 g", 300), ("0 g", 700)], ids=["white", "off"])
def test_unseen_words_go_and_their_seen_likes_stay(read, colour, x):
    seen = "המחיר של הדירה הוא 150 שקלים"
    stream = hebrew(300, 700, seen) + f"{colour} " + hebrew(x, 650, "המחיר הוא 900")
    assert read(in_script(HEBREW, stream), [1])[0].text == seen


def test_a_page_number_does_not_take_the_same_figure_from_the_text():
    def sheet(number):
        lines = [hebrew(300, 600 - 12 * n, "בדירה יש 2 חדרים") for n in range(5)]
        return "".join(lines) + hebrew(300, 30, str(number))

    text = read_pages(in_script(HEBREW, *map(sheet, (1, 2, 3))), [2])[0].text
    assert [line.count("2") for line in text.split("\n")] == [1] * 5


def test_numbers_and_latin_words_keep_their_own_direction():
    assert from_the_left(list(".םויה WHO 10.5% ,םולש")) == "שלום, WHO 10.5% היום."
    assert from_the_left(list(")WHO יפל) םולש")) == "שלום (לפי WHO)"


def span(text, *pieces):
    drawn = " ".join(f"1 0 0 1 {x} {y} Tm ({code}) Tj" for x, y, code in pieces)
    return f"/Span << /ActualText <FEFF{text.encode('utf-16be').hex()}> >> BDC {drawn} EMC "


@pytest.mark.parametrize("read", [read_pages, skim_pages])
def test_a_syllable_in_two_pieces_leaves_no_space(read):
    stream = span("நா", (72, 500, "B"), (78.7, 500, "B")) + "1 0 0 1 85.4 500 Tm (A) Tj"
    assert read(in_script("ட", f"BT /F1 10 Tf {stream} ET"), [1])[0].text == "நாட"


def test_a_thai_phrase_goes_on_over_a_line_end():
    line = "ABC" * 20
    body = in_script("กาน", f"BT /F1 10 Tf 12 TL 72 500 Td ({line}) Tj T* ({line}) Tj ET")
    assert read_pages(body, [1])[0].text == "กาน" * 40
