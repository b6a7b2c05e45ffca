"""Documents, slides and books. The files in `data` were saved by LibreOffice."""

import gzip
import html
import random
from pathlib import Path

import pytest

from odysseus_web_mcp.extract.office import package
from odysseus_web_mcp.extract.office.charts import format_charts
from odysseus_web_mcp.extract.reader import read_document
from odysseus_web_mcp.markdown.escapes import escape, escape_lines
from odysseus_web_mcp.messages.documents import Kind, Quality
from odysseus_web_mcp.messages.failures import Code, Failure
from tests.support.office import (
    ODF,
    WORD,
    make_docx,
    make_epub,
    make_odf,
    make_pptx,
    make_xlsx,
    relations,
    zipped,
)


def read(body):
    return read_document(body, "text/html", "https://example.com/file")


def blocks(body):
    return read(body).main.content.split("\n\n")


def saved(name):
    return gzip.decompress((Path(__file__).parent / "data" / f"{name}.gz").read_bytes())


def run(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def line(text):
    return f"<w:p>{run(text)}</w:p>"


def grid(*rows):
    cells = ("".join(f"<w:tc>{cell}</w:tc>" for cell in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def shape(runs, placeholder=""):
    about = f"<p:nvSpPr><p:nvPr>{placeholder}</p:nvPr></p:nvSpPr>"
    return f"<p:sp>{about}<p:txBody><a:p>{runs}</a:p></p:txBody></p:sp>"


def test_a_docx_keeps_superscripts_comments_and_headers_but_no_hidden_text():
    runs = (
        run("Dose 10")
        + run("6", '<w:vertAlign w:val="superscript"/>')
        + run(" secret", "<w:vanish/>")
    )
    runs += '<w:r><w:commentReference w:id="1"/></w:r>' + run(" a day", '<w:vanish w:val="0"/>')
    parts = {
        "word/_rels/document.xml.rels": relations(("comments", "c.xml"), ("header", "/word/h.xml")),
        "word/c.xml": f'<w:comments {WORD}><w:comment w:id="1" w:author="Bob">'
        f"{line('Enough?')}</w:comment></w:comments>",
        "word/h.xml": f"<w:hdr {WORD}>{line('Draft')}</w:hdr>",
    }
    assert blocks(make_docx(f"<w:p>{runs}</w:p>", parts)) == [
        "Dose 10^6 a day (Comment by Bob: Enough?)",
        "Page header: Draft",
    ]


def test_a_nested_table_follows_with_rows_of_its_own():
    inner = grid([line("Day"), line("Price")], [line("Monday"), line("40")])
    outer = grid([line("Room"), line("Rates")], [line("Hall"), inner])
    assert blocks(make_docx(outer))[-1].endswith("\n| Monday | 40 |")
    assert read(make_docx(grid([inner]))).main.content.count("Monday") == 1


def test_a_documents_text_forges_no_mark():
    table = (
        run("| a | b |")
        + "<w:r><w:br/></w:r>"
        + run("| --- | --- |")
        + "<w:r><w:br/></w:r>"
        + run("| 1 | 2 |")
    )
    body = (
        "".join(map(line, ["# One", "```", "[Page 3]", "&lt;!-- shown --&gt;"]))
        + f"<w:p>{table}</w:p>"
    )
    document = read(make_docx(body))
    assert not document.main.headings
    assert "shown" in document.main.content
    assert not [
        text
        for text in document.main.content.splitlines()
        if text.startswith(("```", "[Page", "| ---"))
    ]


def test_an_entity_opens_no_file(tmp_path):
    (path := tmp_path / "own.txt").write_text("secret")
    prologue = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{path.as_uri()}">]>'
    content = read(make_docx(line("Before &e;"), prologue=prologue)).main.content
    assert "Before" in content and "secret" not in content


def test_every_slide_gets_a_numbered_heading():
    title = shape("<a:r><a:t>Birds</a:t></a:r>", '<p:ph type="title"/>')
    power = shape('<a:r><a:t>10</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>6</a:t></a:r>')
    deck = make_pptx(power + title, "", power)
    assert blocks(deck) == ["## Slide 1: Birds", "10^6", "## Slide 2", "## Slide 3", "10^6"]
    assert (read(deck).kind, read(deck).title) == (Kind.SLIDES, "Birds")
    assert read(deck).main.anchors["slide-1"] == 0
    assert read(make_pptx("", "")).quality is Quality.EMPTY


def test_a_damaged_slide_gets_a_warning():
    deck = read(make_pptx("<p:sp>", shape("<a:r><a:t>Tides</a:t></a:r>")))
    assert deck.main.content == "## Slide 2\n\nTides"
    assert "damaged" in deck.warnings[0]
    assert not read(make_docx(line("Tides"))).warnings


def test_a_ppt_keeps_its_slides_notes_and_tables():
    assert blocks(saved("birds.ppt")) == [
        *("## Slide 1: Birds", "Terns nest", "Gulls don’t", "> Say hello"),
        *("## Slide 2", "No title: 10^6", "## Slide 3", "## Slide 4: Counts"),
        "| Bird | Pairs |\n| --- | --- |\n| Tern |  |\n| Plover | 37 |",
    ]


def test_a_doc_keeps_its_table_and_raised_text():
    document = read(saved("terms.doc"))
    assert (document.kind, document.title) == (Kind.WORD, "Terms")
    assert "| Room | Rates |" in document.main.content
    assert "10^6" in document.main.content


CHART_DATA = "".join(
    "<table:table-row>"
    + "".join(f"<table:table-cell><text:p>{text}</text:p></table:table-cell>" for text in row)
    + "</table:table-row>"
    for row in (("Year", "Ducks"), ("2020", "130"))
)
CHART = {
    "Object 1/content.xml": f"<office:chart {ODF}><chart:chart><chart:title><text:p>Ducks by year"
    f"</text:p></chart:title><table:table>{CHART_DATA}</table:table></chart:chart></office:chart>"
}
FRAME = '<draw:frame><draw:object xlink:href="./Object 1"/></draw:frame>'


@pytest.mark.parametrize(
    ("kind", "body"),
    [("text", f"<text:p>{FRAME}</text:p>"), ("presentation", f"<draw:page>{FRAME}</draw:page>")],
)
def test_an_opendocument_chart_shows_its_data(kind, body):
    *_, title, table = blocks(make_odf(kind, body, parts=CHART))
    assert (title, table.splitlines()[-1]) == ("Ducks by year", "| 2020 | 130 |")


def test_an_odt_keeps_superscripts_and_comments_but_no_hidden_text():
    styles = (
        '<style:style style:name="up"><style:text-properties style:text-position="super 58%"/>'
        "</style:style>"
        '<style:style style:name="off"><style:text-properties text:display="none"/></style:style>'
    )
    body = (
        "<text:p><office:annotation><dc:creator>Bob</dc:creator><text:p>Why?</text:p></office:annotation>"
        '10<text:span text:style-name="up">-6</text:span>'
        '<text:span text:style-name="off">secret</text:span> m</text:p>'
    )
    assert blocks(make_odf("text", body, styles)) == ["10^-6 m (Comment by Bob: Why?)"]


def test_rtf_and_epub_keep_superscripts_but_no_hidden_text():
    assert blocks(rb"{\rtf1\ansi 10{\super\insrsid1 6} m{\v secret}\par}") == ["10^6 m"]
    book = read(
        make_epub('<p><span hidden=""/>10<sup>6</sup> m<i style="display:none">secret</i></p>')
    )
    assert (book.kind, book.title, book.author) == (Kind.EBOOK, "Tides", "Ann")
    assert book.main.content.endswith("\n\n10^6 m")


@pytest.mark.parametrize(
    ("text", "lift", "shown"), [("-6", 8, "10^-6"), ("6", 1, "106"), ("2024", 8, "102024")]
)
def test_a_short_number_that_is_lifted_by_a_distance_is_an_exponent(text, lift, shown):
    runs = run("10") + run(text, f'<w:position w:val="{lift}"/>')
    assert blocks(make_docx(f"<w:p>{runs}</w:p>")) == [shown]
    assert blocks(rb"{\rtf1\ansi 10{\up%d\loch %b}\par}" % (lift, text.encode())) == [shown]


DOCX = make_docx(line("Hello"))
LOCKED_STREAM = "EncryptedPackage\0".encode("utf-16le")


def locked_ole():
    """An OLE file in which one stream has the name of a locked Office file's."""
    body = bytearray(saved("birds.xls"))
    entry = body.index("Workbook".encode("utf-16le"))
    body[entry : entry + 66] = LOCKED_STREAM.ljust(64, b"\0") + bytes([len(LOCKED_STREAM), 0])
    return bytes(body)


@pytest.mark.parametrize(
    ("body", "code", "words"),
    [
        (DOCX[:-40], Code.UNREADABLE_DOCUMENT, "damaged"),
        (saved("terms.doc")[:3000], Code.UNREADABLE_DOCUMENT, "damaged"),
        (locked_ole(), Code.UNREADABLE_DOCUMENT, "password"),
        (
            make_odf("text", "", parts={"META-INF/manifest.xml": "<encryption-data/>"}),
            Code.UNREADABLE_DOCUMENT,
            "password",
        ),
        (
            zipped({"mimetype": "", "META-INF/encryption.xml": '<a URI="1.xhtml"/>'}),
            Code.UNREADABLE_DOCUMENT,
            "DRM",
        ),
        (zipped({"notes.txt": "Hello"})[:-30], Code.UNREADABLE_DOCUMENT, "archive is damaged"),
        (make_docx(line("a" * 200_000)), Code.TOO_LARGE, "unpacks to more than"),
    ],
    ids=["cut", "cut doc", "locked", "locked odt", "drm", "archive", "bomb"],
)
def test_a_refusal_names_its_cause(body, code, words, monkeypatch):
    monkeypatch.setattr(package, "MAX_UNPACKED_BYTES", 100_000)
    with pytest.raises(Failure, match=words) as caught:
        read(body)
    assert caught.value.code is code


@pytest.mark.parametrize(
    "body",
    [DOCX, make_xlsx({"A": [["a", 1]]}), *map(saved, ("birds.ppt", "terms.doc", "birds.xls"))],
    ids=["docx", "xlsx", "ppt", "doc", "xls"],
)
def test_a_damaged_file_is_read_or_refused(body):
    chance = random.Random(1)
    for _ in range(25):
        damaged = bytearray(body)
        for _ in range(chance.choice([1, 20])):  # a ppt's records follow its large preview
            damaged[-chance.randrange(1, min(len(body) - 8, 150_000))] = chance.randrange(256)
        try:
            read(bytes(damaged)).main.content.encode()
        except Failure as failure:
            assert failure.code in (
                Code.UNREADABLE_DOCUMENT,
                Code.UNSUPPORTED_CONTENT,
                Code.TOO_LARGE,
            )


def test_symbol_fonts_hyphens_and_exponents_keep_their_meaning():
    raised = '<w:vertAlign w:val="superscript"/>'
    runs = [
        run("5 ") + run("m", '<w:rFonts w:ascii="Symbol"/>') + run("g"),
        '<w:r><w:sym w:font="Symbol" w:char="F0B3"/><w:t>10</w:t>'
        "<w:noBreakHyphen/><w:t>20</w:t></w:r>",
        run("2")
        + run("n", raised)
        + run(" 10")
        + run("1.5", raised)
        + run(" 1")
        + run("st", raised),
        run("5 \uf06dg"),
    ]
    document = read(make_docx("".join(f"<w:p>{each}</w:p>" for each in runs)))
    assert document.main.content == "5 μg\n\n≥10-20\n\n2^n 10^(1.5) 1st\n\n5 \ufffdg"
    assert "symbol font" in document.warnings[0]


def test_text_hidden_by_a_style_or_in_a_deleted_row_is_left_out():
    parts = {
        "word/_rels/document.xml.rels": relations(("styles", "styles.xml")),
        "word/styles.xml": f'<w:styles {WORD}><w:style w:styleId="A"><w:rPr><w:vanish/></w:rPr>'
        '</w:style><w:style w:styleId="B"><w:basedOn w:val="A"/></w:style></w:styles>',
    }
    body = "<w:p>" + run("Seen") + run("secret", '<w:rStyle w:val="B"/>') + "</w:p>"
    body += f'<w:p><w:pPr><w:pStyle w:val="A"/></w:pPr>{run("secret")}</w:p>'
    body += grid([line("a"), line("b")]).replace(
        "</w:tbl>", f"<w:tr><w:trPr><w:del/></w:trPr><w:tc>{line('secret')}</w:tc></w:tr></w:tbl>"
    )
    content = read(make_docx(body, parts)).main.content
    assert content.startswith("Seen") and "secret" not in content


def test_a_paragraph_is_no_table_row():
    assert blocks(make_docx(line("| a | b |") + line("| 1 |"))) == ["\\| a | b |", "\\| 1 |"]


def test_a_tracked_deletion_is_left_out_of_rtf_and_doc():
    rtf = rb"{\rtf1 Fee is {\deleted\revauthdel1 1{\b 0}\'30}\v x\v0 {\revised 200} euros.}"
    for body in (rtf, saved("tracked.doc")):
        assert read(body).main.content == "Fee is 200 euros."


def test_a_hidden_shape_is_left_out():
    hidden = shape("<a:r><a:t>secret</a:t></a:r>").replace(
        "<p:nvPr>", '<p:cNvPr hidden="1"/><p:nvPr>'
    )
    content = read(make_pptx(hidden + shape("<a:r><a:t>Seen</a:t></a:r>"))).main.content
    assert content == "## Slide 1\n\nSeen"


def test_a_chart_shows_dates_and_percentages():
    def numbers(code, value):
        return f"<numCache><formatCode>{code}</formatCode><pt><v>{value}</v></pt></numCache>"

    chart = f'<chart xmlns="c">{numbers("m/d/yy", 45292)}{numbers("0%", 0.15)}</chart>'
    parts = {"_rels/slide.xml.rels": relations(("chart", "chart.xml")), "chart.xml": chart}
    file = package.Package(zipped(parts))
    for _ in range(2):  # two slides may share a chart
        format_charts(file, "slide.xml")
    assert [value.text for value in file.xml("chart.xml").iter("{*}v")] == ["2024-01-01", "15%"]


def test_a_book_keeps_subscripts_and_cdata():
    assert blocks(make_epub("<p>H<sub>2</sub>O <![CDATA[and ice]]></p>"))[-1] == "H₂O and ice"


def test_symbol_fonts_in_doc_and_ppt():
    assert blocks(saved("symbols.doc")) == ["Take 5 μg (m) if ≥ 10 kΩ ✓"]
    assert blocks(saved("symbols.ppt"))[1] == "Take 5 μg (m) if ≥ 10 kΩ in H₂O"


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (r"5 {\f1 m}g, \f1 \'b3\plain  m", "5 μg, ≥ m"),
        (r"{\f1\u-3987\'6d\uc2\u61527??a}b {\f2 \'fc}", "μΩαb ✓"),
        (r"10{\f1\super -}{\super 6}{\f1\v m}", "10^−6"),
        (r'5 {\field{\*\fldinst SYMBOL 109 \\f "Symbol" \\s 12}{\fldrslt\f1\fs24}}g', "5 μg"),
        (r"a{\f1{\*\bkmkstart x}}{\f3 b}", "a�"),
    ],
)
def test_symbol_fonts_in_rtf(source, shown):
    fonts = r"{\f0 Arial;}{\f1\fbidi \froman\fcharset2{\*\panose 0505}Symbol;}"
    fonts += r"{\f2 Wingdings;}{\f3 Webdings;}"
    document = read((r"{\rtf1\ansi\deff0{\fonttbl" + fonts + "}" + source + "}").encode())
    assert document.main.content == shown
    assert ("symbol font" in "".join(document.warnings)) == ("�" in shown)


def test_typed_links_and_strikes_are_escaped():
    typed = "[pay](http://b.example/) ~~5~~"
    assert blocks(make_docx(f"<w:p>{run(typed)}</w:p>")) == [r"[pay]\(http://b.example/) \~\~5\~\~"]
    sheet = read(make_xlsx({"A": [["a", "b"], [typed, "~~5~~"]]})).main.content
    assert sheet.endswith(r"| [pay]\(http://b.example/) \~\~5\~\~ | \~\~5\~\~ |")


@pytest.mark.parametrize(
    "typed",
    [
        *("a [1] x_(i+1) _y_ 2*3*4 <b> &amp; `c` C:\\dir\\ ![x] ~5", "[t](http://b.example/)"),
        *("~~12~~", "# no", "- no", "1. no", "> no", "| a | b |", "[Page 3]", "[x]: y", "``` x"),
    ],
)
def test_typed_marks_get_the_escapes_of_every_other_format(typed):
    assert blocks(make_docx(line(html.escape(typed)))) == [escape_lines(escape(typed))]


def test_places_stay_right_after_escapes_are_dropped():
    text = read(
        make_epub(
            "<p>[1] _a_ [2]</p><h2>2*3*4</h2><p>&lt;b> <a href='http://a.example/'>[x]</a></p>"
        )
    ).main
    heading, (spot, _) = text.headings[-1], text.link_spots[0]
    assert heading.text == "2*3*4" and text.content[heading.offset :].startswith("## 2*3*4")
    assert text.content[spot:] == "[[x]](http://a.example/)"


@pytest.mark.parametrize(
    ("runs", "shown"),
    [
        (["10", "-", "6", "m"], "10^-6 m"),
        (["$9", "9", "9", " a day"], "$9.99 a day"),
        (["2", "n", "d", " place"], "2nd place"),
        (["e", "x+", "1 ", "is"], "e^(x+1) is"),
    ],
)
def test_raised_runs_in_a_row_are_one_mark(runs, shown):
    up = '<w:vertAlign w:val="superscript"/>'
    body = "".join(map(run, runs, ["", up, up, ""]))
    assert blocks(make_docx(f"<w:p>{body}</w:p>")) == [shown]


def test_bold_and_italics_leave_no_mark_and_forge_none():
    bold, slanted = "<w:b/>", "<w:i/>"
    paragraphs = [
        run("Pay 2*3 ") + run("é now", bold) + run(" or ", bold + slanted) + run("never", slanted),
        run("# Not a heading", bold),
        run("[pay]") + run("(http://b.example/)", bold),
    ]
    document = read(make_docx("".join(f"<w:p>{runs}</w:p>" for runs in paragraphs)))
    assert document.main.content.split("\n\n") == [
        *("Pay 2*3 é now or never", r"\# Not a heading", r"[pay]\(http://b.example/)")
    ]
    assert not document.main.headings


def test_a_docx_cell_merged_over_rows_stands_in_each():
    start = '<w:tcPr><w:vMerge w:val="restart"/></w:tcPr>'
    more = "<w:tcPr><w:vMerge/></w:tcPr><w:p/>"
    first = [start + line("North"), line("Tern"), start + line("300")]
    table = grid(map(line, "ABC"), first, [more, line("Auk"), more])
    assert blocks(make_docx(table))[0].endswith("| North | Tern | 300 |\n| North | Auk | 300 ↑ |")
