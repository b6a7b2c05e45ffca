"""What a page's glyphs come to: unseen ones are left out, and none that is seen is lost."""

import random
from io import BytesIO

import pypdfium2
import pytest

from odysseus_web_mcp.extract.pdf.engines import letters
from odysseus_web_mcp.extract.pdf.reader import read_pages, skim_pages
from tests.extract.pdf.test_markdown import PROSE, at, page, prose
from tests.support.cases import cases, name_of, run_case
from tests.support.pdfs import pdf_from_streams

SECRET = at(72, 500, "Niemand sieht das.")
LAYER = b"<< /Type /OCG /Name (Draft) >>"


def box(colour, x=70, y=496, width=200, height=14):
    return f"q {colour} rg {x} {y} {width} {height} re f Q\n"


def picture(x=60, y=480, width=300, height=50):
    return f"q {width} 0 0 {height} {x} {y} cm BI /W 2 /H 2 /BPC 8 /CS /G ID abcd\nEI Q\n"


def with_resources(stream, resources):
    """PDFium mends the table of offsets."""
    body = pdf_from_streams([stream.encode("latin-1")])
    return body.replace(b"/Resources << /Font <<", b"/Resources << " + resources)


def both_readings(body):
    return read_pages(body, [1])[0], skim_pages(body, [1])[0]


UNSEEN = {
    "white": "1 g " + SECRET,
    "nearly white": "0.99 g " + SECRET,
    "white in CMYK": "0 0 0 0 k " + SECRET,
    "inkless": "3 Tr " + SECRET,
    "only a clip": "7 Tr " + SECRET,
    "white outline": "1 G 1 Tr " + SECRET,
    "clipped": "0 0 9 9 re W n " + SECRET,
    "clipped by a triangle": "0 0 m 595 0 l 595 842 l W n " + SECRET,
    "tiny": at(72, 500, "Niemand sieht das.", size=1),
    "squeezed": "2 Tz " + SECRET,
    "squeezed and long": "3 Tz " + at(72, 500, "Niemand sieht das. " * 40),
    "sheared flat": "BT /F1 10 Tf 1 1 1 1.02 72 400 Tm (Niemand sieht das.) Tj ET ",
    "scaled down": "0.1 0 0 0.1 70 450 cm " + SECRET,
    "white across a rule": "0.5 w 60 503 m 300 503 l S 1 g " + SECRET,
    "off the page": at(700, 500, "Niemand sieht das."),
    "under a white box": SECRET + box("1 1 1"),
    "under a black box": SECRET + box("0 0 0"),
    "under a marker's stroke": SECRET + "14 w 60 503 m 300 503 l S",
    "on its own colour": box("0 0 0.5") + "0 0 0.5 rg " + SECRET,
    "under a picture": SECRET + picture(),
    "inkless on a picture": picture() + "3 Tr " + SECRET,
}


@pytest.mark.parametrize("entries", [b"", b"/Rotate 90", b"/Rotate 270 /CropBox [30 40 500 800]"])
@pytest.mark.parametrize("kind", UNSEEN)
def test_unseen_text_is_left_out(kind, entries):
    body = pdf_from_streams([(prose() + UNSEEN[kind]).encode()], page_entries=entries)
    read, skimmed = both_readings(body)
    assert read.text == " ".join(PROSE)
    assert sorted(skimmed.text.split()) == sorted(read.text.split())
    assert ("left out" in read.problem) == (kind != "off the page")


SEEN = {
    "white on dark": box("0 0 0.5") + "1 g " + SECRET,
    "white on a picture": picture() + "1 g " + SECRET,
    "light grey": "0.9 g " + SECRET,
    "red on green": box("0 0.5 0") + "1 0 0 rg " + SECRET,
    "outlined": "1 g 2 Tr " + SECRET,
    "struck": SECRET + box("0 0 0", y=502, width=300, height=1),
    "framed": SECRET + "3 w 60 480 300 50 re S",
    "condensed": "40 Tz " + SECRET,
    "small": at(72, 500, "Niemand sieht das.", size=3),
    "covered and drawn again": SECRET + box("1 1 1") + SECRET,
    "doubled on a box": box("0 0 0") + "1 g " + SECRET + SECRET,
    "clipped within a word": "0 0 148 842 re W n " + SECRET,
}


@pytest.mark.parametrize("entries", [b"", b"/Rotate 90", b"/Rotate 180 /CropBox [30 40 500 800]"])
@pytest.mark.parametrize("kind", SEEN)
def test_seen_text_stays(kind, entries):
    assert page(prose() + SEEN[kind], entries).text.count("Niemand sieht das.") == 1


@pytest.mark.parametrize("retyped", ["150", "950"])
def test_a_figure_that_was_covered_and_retyped_reads_as_the_new_one(retyped):
    stream = at(72, 500, "The fee is 900 euros.", font=3) + box("1 1 1", x=137, width=20)
    assert page(stream + at(138, 500, retyped, font=3)).text.count(f"is {retyped} euros.") == 1


@pytest.mark.parametrize("is_annotation", [False, True])
def test_a_redaction_takes_only_what_it_covers(is_annotation):
    line = at(72, 500, "Paid to:Peggy Quay, in May.", font=3)
    square = b"/Annots [<< /Subtype /Square /Rect [120 499 180 510] /IC [0 0 0] >>]"
    read = page(line, square) if is_annotation else page(line + box("0 0 0", 120, 499, 60, 11))
    assert read.text.strip("`\n").split() == ["Paid", "to:", ",", "in", "May."]


@pytest.mark.parametrize(("fill", "is_seen"), [(b"1 g 0 0 200 14 re f", False), (b"", True)])
def test_text_under_a_form_field(fill, is_seen):
    field = b"/Annots [<< /Subtype /Widget /FT /Tx /Rect [70 496 270 510] /AP << /N 8 0 R >> >>]"
    body = pdf_from_streams(
        [(prose() + SECRET).encode(), fill],  # the second stream is the field's appearance
        page_entries=field,
        stream_entries=b"/BBox [0 0 200 14]",
    )
    assert [("Niemand" in read.text) for read in both_readings(body)] == [is_seen] * 2


SHADING = (
    b"<< /ShadingType 2 /ColorSpace /DeviceRGB /Coords [60 0 400 0] /Function "
    b"<< /FunctionType 2 /Domain [0 1] /N 1 /C0 [0 0 0.49] /C1 [0 0 0.51] >> >>"
)


@pytest.mark.parametrize("ground", ["/Pattern cs /P scn 60 480 300 50 re f ", "/S sh "])
@pytest.mark.parametrize(("ink", "is_seen"), [("0 0 0.5", False), ("1 0.5 0", True)])
def test_text_on_a_gradient(ground, ink, is_seen):
    pattern = b"/Pattern << /P << /PatternType 2 /Shading %b >> >>" % SHADING
    resources = b"%b /Shading << /S %b >> /Font <<" % (pattern, SHADING)
    body = with_resources(f"{ground}{ink} rg {SECRET}", resources)
    assert ("Niemand" in read_pages(body, [1])[0].text) == is_seen


@pytest.mark.parametrize("squeeze", ["0 Tz ", "0 0 0 0 99 99 cm "])
def test_text_squeezed_to_nothing_is_not_taken_for_a_missing_font(squeeze):
    assert page(prose() + squeeze + SECRET).text == " ".join(PROSE)


def test_only_the_top_of_a_pile_of_corrections_is_read():
    pile = "".join(box("1 1 1") + at(72, 500, f"Version {n}{n}{n}") for n in range(9))
    assert page(pile).text == "Version 888"


def test_a_link_has_no_unseen_words():
    action = b"/A << /S /URI /URI (http://a.example/) >>"
    link = b"/Annots [<< /Subtype /Link /Rect [60 490 400 515] %s >>]" % action
    stream = at(72, 500, "Write to Peggy", font=3) + box("0 0 0", x=124)
    assert page(stream, link).links[0].text == "Write to"


@pytest.mark.parametrize("state", ["ON", "OFF"])
def test_a_layer_counts_only_when_it_is_on(state):
    body = with_resources(
        prose() + f"/OC /L BDC {SECRET} EMC", b"/Properties << /L 4 0 R >> /Font <<"
    )
    layers = b"/OCProperties << /OCGs [4 0 R] /D << /%s [4 0 R] >> >>" % state.encode()
    body = body.replace(b"4 0 obj\n<< >>", b"4 0 obj\n" + LAYER).replace(
        b"/Catalog", b"/Catalog " + layers
    )
    assert [("Niemand" in read.text) for read in both_readings(body)] == [state == "ON"] * 2


@pytest.mark.parametrize("is_beneath", [False, True])
def test_a_scan_keeps_its_text_layer_except_under_a_box(is_beneath):
    scan, text = picture(0, 0, 595, 842), prose() + SECRET
    stream = text + scan if is_beneath else f"{scan} 3 Tr {text}"
    assert page(stream).text == " ".join(PROSE) + "\n\nNiemand sieht das."
    assert page(stream + box("0 0 0")).text == " ".join(PROSE)


def test_a_picture_of_print_on_an_ordinary_page_keeps_its_transcript():
    drawn = pypdfium2.PdfDocument(pdf_from_streams([SECRET.encode()]))[0]
    pixels = drawn.render(scale=2, crop=(60, 490, 395, 322), grayscale=True).to_pil()
    image = (
        f"/W {pixels.width} /H {pixels.height} /BPC 8 /CS /G /F /AHx ID {pixels.tobytes().hex()}>"
    )
    stream = f"{prose()} q 140 0 0 30 60 490 cm BI {image}\nEI Q 3 Tr {SECRET}"
    assert page(stream).text.endswith("Niemand sieht das.")


@pytest.mark.parametrize(
    ("kind", "is_seen"), [("white on dark", True), ("under a black box", False)]
)
def test_text_inside_a_form_is_checked_where_the_form_puts_it(kind, is_seen):
    inner = pypdfium2.PdfDocument(pdf_from_streams([(prose() + (SEEN | UNSEEN)[kind]).encode()]))
    outer, body = pypdfium2.PdfDocument.new(), BytesIO()
    form, sheet = inner.page_as_xobject(0, outer).as_pageobject(), outer.new_page(595, 842)
    form.transform(pypdfium2.PdfMatrix().scale(0.7, 0.7).translate(150, 30))
    sheet.insert_obj(form)
    sheet.gen_content()
    outer.save(body)
    text = read_pages(body.getvalue(), [1])[0].text
    assert (PROSE[0] in text, "Niemand" in text) == (True, is_seen)


def test_an_ordinary_page_is_not_drawn(monkeypatch):
    monkeypatch.setattr(letters, "unseen_glyphs", lambda *_: pytest.fail("it was drawn"))
    stream = box("0.9 0.9 0.9") + "0 0 595 842 re W n " + SECRET + box("0 0 0", y=498, height=0.5)
    assert page(stream).text == "Niemand sieht das."


@pytest.mark.parametrize(
    "font",
    [
        b"/Subtype /Type1 /BaseFont /Symbol",
        b"/Subtype /TrueType /BaseFont /SymbolMT /Encoding /WinAnsiEncoding",
        b"/Subtype /Type1 /BaseFont /ABCDEF+Symbol /Encoding << /Differences [109 /uniF06D] >>",
    ],
)
def test_the_symbol_font_gives_the_signs_that_it_draws(font):
    stream = "BT /F1 10 Tf 72 500 Td (At most 20 ) Tj /S 10 Tf (m) Tj /F1 10 Tf (g/kg) Tj ET"
    body = with_resources(stream, b"/Font << /S << /Type /Font %s >>" % font)
    for read in both_readings(body):
        assert read.text.replace("µ", "μ") == "At most 20 μg/kg"


def test_a_glyph_with_no_character_is_marked_with_a_warning():
    font = b"/Subtype /Type1 /BaseFont /Helvetica /Encoding << /Differences [109 /uniE123] >>"
    stream = "BT /F1 10 Tf 72 500 Td (At most 20 ) Tj /S 10 Tf (m) Tj /F1 10 Tf (g/kg) Tj ET"
    body = with_resources(prose() + stream, b"/Font << /S << /Type /Font %s >>" % font)
    read = read_pages(body, [1])[0]
    assert read.text.endswith("20 \ufffdg/kg")
    assert "\ufffd" in read.problem


@pytest.mark.parametrize("shift", [-29, -1, 3])
def test_a_shifted_font_is_shifted_back(shift):
    sentence = "The harbour is closed to ships of over 150 tons, and the fee for the rest is low."
    codes = bytes(ord(char) + shift for char in sentence).hex()
    stream = prose() + f"BT /F3 8 Tf 72 500 Td <{codes}> Tj ET"
    for read in both_readings(pdf_from_streams([stream.encode()])):
        assert sentence in read.text
        assert PROSE[0] in read.text
        assert read.problem


@pytest.mark.parametrize("case", cases("cjk-by-letter"), ids=name_of)
async def test_text_that_no_font_here_can_draw_is_read(sim, case):
    reply = await run_case(sim, case)
    assert "成人单程票价" in reply["content"]


@pytest.mark.parametrize("alphabet", ["0123456789", "ACGT", "abcdefxyz", "bcdfghklmnpqrstvwz"])
def test_figures_and_codes_are_not_taken_for_a_shifted_font(alphabet):
    for seed in range(20):
        chance = random.Random(seed)
        line = " ".join(
            "".join(chance.choices(alphabet, k=chance.randint(2, 3))) for _ in range(16)
        )
        stream = at(72, 700, "Strc prst skrz krk, smrt zmrzl") + at(72, 500, line, font=3)
        assert line in skim_pages(pdf_from_streams([stream.encode()]), [1])[0].text


def whole_page_picture(stream):
    pixels = pypdfium2.PdfDocument(pdf_from_streams([stream.encode()]))[0].render(grayscale=True)
    size, data = f"/W {pixels.width} /H {pixels.height}", pixels.to_pil().tobytes().hex()
    return f"q 595 0 0 842 0 0 cm BI {size} /BPC 8 /CS /G /F /AHx ID {data}>\nEI Q\n"


def test_a_scan_loses_its_text_layer_under_a_box_that_is_part_of_the_picture():
    line = at(72, 500, "Paid to Peggy Quay in May.", font=3)
    scan = whole_page_picture(prose() + line + box("0 0 0", 118, 497, 64, 12))
    read = page(f"{scan} 3 Tr {prose()} {line}")
    assert read.text.split() == [*" ".join(PROSE).split(), "Paid", "to", "in", "May."]
    assert "left out" in read.problem


def test_a_scan_keeps_its_white_print_on_a_black_band():
    scan = whole_page_picture(prose() + SEEN["doubled on a box"])
    assert page(f"{scan} 3 Tr {prose()} {SECRET}").text.endswith("Niemand sieht das.")


@pytest.mark.parametrize(("ink", "is_seen"), [("0 g", False), ("0.4 g", True)])
def test_dark_text_on_a_large_dark_picture(ink, is_seen):
    ground = whole_page_picture(box("0 0 0", 0, 400, 595, 150))
    text = page(f"{ground} {prose()} {ink} {SECRET}").text
    assert (PROSE[0] in text, "Niemand" in text) == (True, is_seen)


def test_a_tinted_plan_keeps_its_minus_signs_and_points():
    labels = at(100, 100, "Level -3.5 m - 1.25", size=6) + at(4800, 3400, "North", size=6)
    tint = "/Tint gs " + box("1 0 0", 0, 0, 5000, 3500)
    body = with_resources(labels + tint, b"/ExtGState << /Tint << /ca 0.2 >> >> /Font <<")
    text = read_pages(body.replace(b"595 842", b"5000 3500"), [1])[0].text
    assert "Level -3.5 m - 1.25" in text


def test_small_type_is_not_tiny_on_a_small_page():
    assert page(at(10, 60, "Keep dry.", size=1.8), b"/CropBox [0 0 120 80]").text == "Keep dry."
