"""One document and one deck, as LibreOffice saves them in each format, and what else files hold."""

import io
import struct
import zipfile

import anydoc
import olefile
import pytest

from odysseus_web_mcp.extract.office.numerals import numeral
from odysseus_web_mcp.extract.office.slide_order import ShapeBox, in_reading_order
from odysseus_web_mcp.messages.documents import Kind
from tests.extract.office.test_documents import blocks, grid, line, read, run, saved, shape
from tests.support.cases import FOLDER
from tests.support.office import (
    ODF,
    RELATIONS,
    WORD,
    make_docx,
    make_epub,
    make_odf,
    make_pptx,
    relations,
    zipped,
)

WHITE = '<w:color w:val="FFFFFF"/>'


def parts_of(body):
    with zipfile.ZipFile(io.BytesIO(body)) as file:
        return {name: file.read(name) for name in file.namelist()}


@pytest.mark.parametrize("extension", ["docx", "doc", "odt", "rtf"])
def test_a_document_means_the_same_in_every_format(extension):
    document = read(saved(f"form.{extension}"))
    content = document.main.content
    for text in (
        "Take 20 μg of H₂O at 10^−6, not ~~30~~.[^1]\n",
        "[^1]: Per m^2 of deck.",
        "See [the rules](https://example.com/a) first. (Comment by Bob: Which rules?)",
        "| Berth | Deposit | Length |",  # white on blue
        "| A2 | £300 ↑ | 10 m |",
        "\nForms are due in April\n",
        "\nShape says hello\n",
        "Quay: South",
        "台風の日は休み",
        "- 第二条 费用",
        "Page header: Harbour board draft",
    ):
        assert content.count(text) == 1, text
    assert "secret" not in content
    assert [warning.split(" (")[0] for warning in document.warnings] == ["Text that no reader sees"]
    if extension != "rtf":  # in which LibreOffice saves no ticks
        assert "Power: ☐Yes ☒No" in content


@pytest.mark.parametrize("extension", ["pptx", "ppt", "odp"])
def test_a_deck_means_the_same_in_every_format(extension):
    document = read(saved(f"deck.{extension}"))
    assert document.main.content.split("\n\n")[:11] == [
        *("## Slide 1: Options", "Repair", "Costs 20", "Replace", "Costs 90", "> Say hello"),
        "## Slide 3: Rates",
        "| Berth | Fee |\n| --- | --- |\n| A1 | 300 |\n| A2 | 300 ↑ |",
        *("White on blue", "In a group", "## Slide 4: Chart"),
    ]
    assert "## Slide 2 (hidden): Backup" in document.full.content
    assert "Spare figures" in document.full.content and "secret" not in document.full.content
    assert 'Hidden slides are left out: 2. View "full" has them.' in document.warnings
    is_named = any("embedded object" in warning for warning in document.warnings)
    assert is_named or "| South | 4 |" in document.main.content


def test_what_the_converter_skips_is_put_back_in_its_place():
    unknown = '<x:box xmlns:x="urn:x">{}</x:box>'.format
    hidden = f"<w:p>{run('secret', '<w:vanish/>')}<w:moveFrom>{run('secret')}</w:moveFrom></w:p>"
    body = line("First") + unknown(line("Lost words") + hidden) + line("Last")
    assert blocks(make_docx(body)) == ["First", "Lost words", "Last"]
    one_word = f"<w:p>{run('Boats may ')}{unknown(run('not '))}{run('stay all night')}</w:p>"
    assert "Boats may not stay all night" in blocks(make_docx(one_word))


def test_nothing_is_put_back_twice():
    words = "<p>Har\xadbour dues are pay\xadable</p>" * 300
    assert blocks(make_epub(words))[1:] == ["Harbour dues are payable"] * 300
    slides = (shape(f"<a:r><a:t>{text}</a:t></a:r>") for text in ("Slide 2", "Two"))
    assert blocks(make_pptx(*slides)) == ["## Slide 1", "Slide 2", "## Slide 2", "Two"]


@pytest.mark.parametrize("name", ["form.docx", "form.doc", "form.odt", "form.rtf", "deck.pptx"])
def test_a_file_that_the_converter_refuses_still_gives_its_text(name, monkeypatch):
    def refuse(*arguments):
        raise anydoc.MalformedError

    monkeypatch.setattr(anydoc, "to_document", refuse)
    document = read(saved(name))
    wanted = ("Costs 90", "Berth") if name == "deck.pptx" else ("20 μg", "due in April", "£300")
    assert all(text in document.main.content for text in wanted)
    assert "secret" not in document.main.content and "Spare" not in document.main.content
    assert "without its layout" in document.warnings[-1]


def test_a_deleted_clause_takes_its_number():
    def clause(runs, mark=""):
        numbered = '<w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr>'
        return f"<w:p><w:pPr>{numbered}<w:rPr>{mark}</w:rPr></w:pPr>{runs}</w:p>"

    parts = parts_of((FOLDER / "word-numbering-zh.docx").read_bytes())
    body = clause(run("Pay")) + clause(f"<w:del>{run('Wait')}</w:del>", "<w:del/>")
    document = parts_of(make_docx(body + clause(run("Moor"))))["word/document.xml"]
    assert blocks(zipped(parts | {"word/document.xml": document})) == [
        "- 第一条 Pay\n- 第二条 Moor"
    ]
    assert "\n2. Moor well" in read(saved("form.doc")).main.content


def test_white_text_is_left_out_only_where_nothing_is_behind_it():
    white = f"<w:p>{run('Pale', WHITE)}</w:p>"
    shaded = '<w:tcPr><w:shd w:val="clear" w:fill="003366"/></w:tcPr>'
    assert blocks(make_docx(line("Seen") + white)) == ["Seen"]
    assert blocks(make_docx(grid([shaded + white]))) == ["Pale"]
    rtf = rb"{\rtf1{\colortbl;\red255\green255\blue255;\red0\green0\blue99;}%b Seen {\cf1 Pale}}"
    assert blocks(rtf % b"") == ["Seen"]
    assert blocks(rtf % rb"\cbpat2") == ["Seen Pale"]


def test_a_books_classes_raise_strike_and_hide():
    css = ".up{vertical-align:super} p.off, .no{display:none} .old{text-decoration:line-through}"
    chapter = (
        '<html xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops">'
        '<head><title/><link rel="stylesheet" href="a.css"/></head><body><h2 epub:type="title">Dose'
        '</h2><p>10<span class="up">−6</span>, not <b class="old">5</b><br/>a&#160;day</p>'
        '<p class="off">secret</p></body></html>'
    )
    book = zipped(parts_of(make_epub("")) | {"a.xhtml": chapter, "a.css": css})
    assert blocks(book)[1:] == ["## Dose", "10^−6, not ~~5~~\na day"]


def test_an_rtf_form_shows_its_ticks_and_choices():
    def field(name, data):
        return rb"{\field{\*\fldinst FORM%b {\*\formfield{%b}}}{\fldrslt}}" % (name, data)

    body = field(b"CHECKBOX", rb"\fftype1\ffres25\ffdefres0") + b" Yes "
    body += field(b"CHECKBOX", rb"\fftype1\ffres1") + b" No "
    body += field(b"DROPDOWN", rb"\fftype2\ffres1{\*\ffl North}{\*\ffl South}")
    assert blocks(rb"{\rtf1 %b\par}" % body) == ["☐ Yes ☒ No South"]


@pytest.mark.parametrize(
    "chunk", [rb"{\rtf1 Loose cleats\par}", b"Loose cleats", make_docx(line("Loose cleats"))]
)
def test_an_imported_part_stands_in_its_place(chunk):
    parts = {"word/_rels/document.xml.rels": relations(("aFChunk", "part")), "word/part": chunk}
    body = line("Start") + '<w:altChunk xmlns:r="urn:r" r:id="r0"/>' + line("End")
    assert blocks(make_docx(body, parts)) == ["Start", "Loose cleats", "End"]


@pytest.mark.parametrize("name", ["form.docx", "deck.pptx", "form.odt"])
def test_parts_named_with_backslashes_are_found(name):
    parts = {path.replace("/", "\\"): data for path, data in parts_of(saved(name)).items()}
    assert read(zipped(parts)).main == read(saved(name)).main


@pytest.mark.parametrize("name", ["form.docx", "deck.pptx"])
def test_strict_files_read_as_the_others_do(name):
    def strict(data):
        for kind in (b"wordprocessingml", b"presentationml", b"drawingml", b"officeDocument"):
            old = b"http://schemas.openxmlformats.org/%b/2006/" % kind
            data = data.replace(old, b"http://purl.oclc.org/ooxml/%b/" % kind)
        return data

    parts = {path: strict(data) for path, data in parts_of(saved(name)).items()}
    assert read(zipped(parts)).main == read(saved(name)).main


def test_flat_files_and_drawings_open():
    flat = (
        f'<?xml version="1.0"?><office:document {ODF} office:mimetype="application/vnd.oasis.'
        'opendocument.text"><office:body><office:text><text:h>Tides</text:h></office:text>'
        "</office:body></office:document>"
    )
    assert (read(flat.encode()).kind, blocks(flat.encode())) == (Kind.WORD, ["# Tides"])
    page = "<draw:page><draw:rect><text:p>Pump</text:p></draw:rect></draw:page>"
    assert blocks(make_odf("drawing", page)) == ["## Slide 1", "Pump"]


def test_word_6_follows_its_language_and_fields():
    file = olefile.OleFileIO(io.BytesIO((FOLDER / "word-6.doc").read_bytes()))
    stream = bytearray(file.openstream("WordDocument").read())
    struct.pack_into("<H", stream, 6, 0x419)
    stream[0x300:0x30F] = "Порт \x13PAGE\x14 7 \x15".encode("cp1251")
    file.write_stream("WordDocument", bytes(stream))
    assert blocks(file.fp.getvalue())[0] == "Порт 7"


def test_word_2_gives_its_text():
    text = b"Fuel quay\rPage \x13PAGE\x141\x15\r"
    head = b"\xdb\xa5\x2d\0".ljust(0x18, b"\0") + struct.pack("<II", 0x20, 0x20 + len(text))
    assert blocks(head + text) == ["Fuel quay", "Page 1"]


def test_rows_of_labels_are_read_across_and_columns_down():
    def placed(across, down):
        corners = {"d": (across, down), "b": (across, 0), "c": (0, down), "a": (0, 0)}
        return [(ShapeBox(x, y, x + 10, y + 10), name) for name, (x, y) in corners.items()]

    assert in_reading_order(placed(11, 20)) == list("abcd")
    assert in_reading_order(placed(20, 11)) == list("acbd")


def test_counting_in_chinese_and_japanese():
    numbers = (10, 12, 20, 101, 110)
    assert [numeral("chineseCounting", n) for n in numbers] == [
        "十",
        "十二",
        "二十",
        "一百零一",
        "一百一十",
    ]
    assert [numeral("japaneseCounting", n) for n in numbers] == [
        "十",
        "十二",
        "二十",
        "百一",
        "百十",
    ]


@pytest.mark.parametrize(
    ("system", "typed"),
    [(rb"\mac", rb"\'8e"), (rb"\pc", rb"\'82"), (rb"\ansi\ansicpg65001", rb"\'c3\'a9")],
)
def test_rtf_from_other_systems_keeps_its_accents(system, typed):
    assert blocks(rb"{\rtf1%b\pard The caf%b opens\par}" % (system, typed)) == ["The café opens"]


def field(instruction, result=""):
    mark = '<w:r><w:fldChar w:fldCharType="{}"/></w:r>'.format
    typed = f"<w:r><w:instrText>{instruction}</w:instrText></w:r>"
    return mark("begin") + typed + (result and mark("separate") + run(result)) + mark("end")


@pytest.mark.parametrize(
    ("middle", "shown"),
    [
        (field('SYMBOL 177 \\f "Symbol"'), "5±2"),
        (field("symbol 0xB3 \\f Symbol"), "5≥2"),
        (field('SYMBOL 177 \\f "Symbol"', "±"), "5±2"),
        ('<w:fldSimple w:instr="SYMBOL 180 \\f Symbol"/>', "5×2"),
        (field("EQ \\o\\ad(\\s\\up 9(たい),台)"), "5台2"),
        (field("EQ \\f(3,4)"), "5(3/4)2"),
        (field("eq \\f(\\r(a+1),b(c))"), "5((√(a+1))/(b(c)))2"),
        (run("a", '<w:rFonts w:ascii="Marlett"/>'), "5✓2"),
        (run("a³", '<w:rFonts w:hAnsi="Symbol"/>'), "5a≥2"),
        (run("secret", '<w:color w:val="FEFEFE"/>'), "5 2"),
        (run("secret", WHITE + '<w:highlight w:val="white"/>'), "5 2"),
        (run("secret", '<w:color w:val="000000"/><w:highlight w:val="black"/>'), "5 2"),
        (run("secret", '<w:color w:val="123456"/><w:shd w:val="clear" w:fill="123456"/>'), "5 2"),
        (run("+", WHITE + '<w:highlight w:val="black"/>'), "5+2"),
    ],
)
def test_a_docx_reads_as_it_is_drawn(middle, shown):
    assert blocks(make_docx(f"<w:p>{run('5')}{middle}{run('2')}</w:p>")) == [shown]


def test_a_slide_reads_as_it_is_drawn():
    def words(text, style="<a:rPr/>"):
        return f"<a:r>{style}<a:t>{text}</a:t></a:r>"

    def at(x, text):
        frame = f'<a:xfrm><a:off x="{x}" y="0"/><a:ext cx="1" cy="1"/></a:xfrm>'
        return shape(words(text)).replace("<p:txBody>", f"<p:spPr>{frame}</p:spPr><p:txBody>")

    title = shape(
        words("Was ") + words("12", '<a:rPr strike="sngStrike"/>'), '<p:ph type="title"/>'
    )
    group = (
        '<p:grpSp><p:grpSpPr><a:xfrm><a:off x="0" y="0"/><a:ext cx="200" cy="10"/>'
        '<a:chOff x="500" y="0"/><a:chExt cx="20" cy="1"/></a:xfrm></p:grpSpPr>'
        f"{at(501, 'Inside')}{at(519, 'secret')}</p:grpSp>"
    )
    inkless = shape(words("secret", "<a:rPr><a:noFill/></a:rPr>"))
    parts = parts_of(make_pptx(title + group + inkless))
    layout = at(1, "Unaudited") + at(900, "secret") + shape(words("Click to add"), "<p:ph/>")
    parts["ppt/layout.xml"] = parts_of(make_pptx(layout))["ppt/slides/0.xml"]
    parts["ppt/slides/_rels/0.xml.rels"] = relations(("slideLayout", "../layout.xml"))
    parts["ppt/presentation.xml"] = parts["ppt/presentation.xml"].replace(
        b"</p:sldIdLst>", b'</p:sldIdLst><p:sldSz cx="100" cy="100"/>'
    )
    shown = ["## Slide 1: Was ~~12~~", "Inside", "Page header or footer: Unaudited"]
    assert blocks(zipped(parts)) == shown


def test_a_passage_that_was_partly_lost_is_given_once():
    middle = f'<x:box xmlns:x="urn:x">{run("not ")}</x:box>'
    body = line("Rules") + f"<w:p>{run('You may ')}{middle}{run('park here.')}</w:p>" + line("End")
    assert blocks(make_docx(body)) == ["Rules", "You may not park here.", "End"]


def test_text_under_a_merged_cell_or_in_a_header_that_is_off_stays_out():
    merge = '<w:tcPr><w:vMerge w:val="{}"/></w:tcPr>'.format
    rows = (
        [merge("restart") + line("A"), line("B")],
        [merge("continue") + line("secret"), line("C")],
    )
    link = f'<w:headerReference w:type="{{}}" xmlns:r="{RELATIONS}" r:id="r{{}}"/>'.format
    section = f"<w:sectPr>{link('default', 0)}{link('first', 1)}</w:sectPr>"
    parts = {
        "word/_rels/document.xml.rels": relations(("header", "0.xml"), ("header", "1.xml")),
        "word/0.xml": f"<w:hdr {WORD}>{line('Final')}</w:hdr>",
        "word/1.xml": f"<w:hdr {WORD}>{line('Draft')}</w:hdr>",
    }
    document = read(make_docx(grid(*rows) + section, parts))
    assert document.main.content.endswith("| A | C |\n\nPage header: Final")
    assert "secret" not in document.main.content and "no reader sees" in document.warnings[0]
    switched_on = section.replace("</w:sectPr>", "<w:titlePg/></w:sectPr>")
    assert blocks(make_docx(line("A") + switched_on, parts))[-1] == "Page header: Draft"


def test_a_form_within_a_form_keeps_its_values():
    body = (
        '<office:forms xmlns:f="f"><f:form><f:form><f:text f:id="a" f:current-value="Ann"/>'
        '</f:form></f:form></office:forms><text:p>Name: <draw:control draw:control="a"/></text:p>'
    )
    assert blocks(make_odf("text", body)) == ["Name: Ann"]


def test_an_equation_field_keeps_its_exponents():
    raised = (
        '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:instrText>2</w:instrText></w:r>'
    )
    middle = f"</w:instrText></w:r>{raised}<w:r><w:instrText>"
    docx = make_docx("<w:p>{}</w:p>".format(field(f"EQ \\f(x{middle},4)")))
    rtf = rb"{\rtf1 {\field{\*\fldinst EQ \\f(x{\super 2},4)}{\fldrslt}}\par}"
    assert blocks(docx) == blocks(rtf) == ["((x^2)/4)"]
