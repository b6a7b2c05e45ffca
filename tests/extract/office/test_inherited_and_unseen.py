"""Formats that text inherits, and text that something covers or that is switched off."""

import io

import olefile
import pytest

from tests.extract.office.test_documents import blocks, grid, line, read, run, saved
from tests.support.office import ODF, RELATIONS, make_docx, make_odf, make_pptx, relations

FONTS = rb"{\rtf1\deff0{\fonttbl{\f0 Arial;}{\f1 Symbol;}}"
COLOURS = rb"{\rtf1{\colortbl;\red255\green255\blue255;\red0\green0\blue0;}"


@pytest.mark.parametrize(
    "text",
    [
        rb"20 {\cs2 m}g/kg",
        rb"20 {\cs3 m}g/kg",
        rb"\pard\s1\plain 20 m{\f0 g/kg}",
        rb"\s1 20 m\pard g/kg",
    ],
)
def test_an_rtf_style_sets_the_symbol_font(text):
    styles = rb"{\stylesheet{\f0 Normal;}{\s1\f1 A;}{\*\cs2\f1 B;}{\*\cs3\sbasedon2 C;}}"
    assert blocks(FONTS + styles + text + rb"\par}") == ["20 μg/kg"]


def test_a_ppt_keeps_its_masters_font_and_its_links_but_no_member_off_the_slide():
    document = read(saved("master.ppt"))
    assert document.main.content.split("\n\n")[1:] == [
        "- 20 μg/kg",
        "See [the rules](https://example.com/a) first",
        "On the slide",
    ]
    assert [link.url for link in document.links] == ["https://example.com/a"]


def test_a_backdrop_serves_only_its_own_page():
    def white(text):
        return "<w:p>{}</w:p>".format(run(text, '<w:color w:val="FFFFFF"/>'))

    backdrop = '<w:p><w:r><w:drawing><anchor behindDoc="1"/></w:drawing></w:r></w:p>'
    end = '<w:p><w:r><w:br w:type="page"/></w:r></w:p>'
    body = white("secret") + end + white("Over") + backdrop + white("Under") + end
    assert blocks(make_docx(body + white("secret") + line("End"))) == ["Over", "Under", "End"]
    shape, pages = rb"{\shp{\*\shpinst}}", rb"{\cf1 One}\par\page {\cf1 Two}\par End}"
    assert blocks(COLOURS + shape + pages) == ["One", "End"]
    assert blocks(COLOURS + rb"{\header %b}" % shape + pages) == ["One", "Two", "End"]


@pytest.mark.parametrize(
    ("format", "shown"),
    [(rb"\cf2\highlight2", "A B"), (rb"\cf2\chcbpat2", "A B"), (rb"\cf1\highlight2", "AxB")],
)
def test_blacked_out_rtf_stays_out(format, shown):
    assert blocks(COLOURS + b"A{%b x}B}" % format) == [shown]


HIDDEN = rb"{\sp{\sn fHidden}{\sv 1}}"
BOX = rb"{\shptxt \pard\plain Secret\par}"
OLD_BOX = rb"{\*\do\dptxbx{\dptxbxtext\pard\plain Secret\par}}"


@pytest.mark.parametrize(
    "shape",
    [
        rb"{\shp{\*\shpinst%b%b}{\shprslt%b}}" % (HIDDEN, BOX, OLD_BOX),
        rb"{\v{\shp{\*\shpinst%b}}}" % BOX,
        rb"{\v%b}" % OLD_BOX,
        rb"{\shpgrp{\*\shpinst%b{\shp{\*\shpinst%b}}}}" % (HIDDEN, BOX),
        rb"{\shp{\*\shpinst{\sp{\sn gtextUNICODE}{\sv Secret}}%b}}" % HIDDEN,
    ],
)
def test_a_hidden_rtf_text_box_stays_out(shape):
    shown = rb"{\shp{\*\shpinst{\sp{\sn fHidden}{\sv 0}}{\shptxt Open\par}}}"
    document = read(rb"{\rtf1 Top%b%b End\par}" % (shown, shape))
    assert document.main.content == "Top End\n\nOpen"
    assert "no reader sees" in document.warnings[0]


def test_an_rtf_cell_under_a_merged_one_stays_out():
    row = rb"\trowd%b\cellx100\cellx200\pard\intbl %b\cell %b\cell\row "
    rows = row % (rb"\clvmgf", b"A", b"B") + row % (rb"\clvmrg", b"secret", b"C")
    content = read(rb"{\rtf1 Top\par %b\pard End\par}" % rows).main.content
    assert content.startswith("Top") and content.endswith("| A | C |\n\nEnd")


def test_a_doc_leaves_out_hidden_boxes_and_white_or_blacked_out_text():
    shown = ["On blue", "Name:", "Plain", "Shown box"]
    found = blocks(saved("unseen.doc"))
    assert found[:4] == shown and found[5] == "End"


def test_a_doc_cell_under_a_merged_one_stays_out():
    file = olefile.OleFileIO(io.BytesIO(saved("unseen.doc")))
    stream = file.openstream("WordDocument").read()
    old, new = (text.encode("utf-16le") for text in ("A2\a\a", "A\aZ\a"))
    assert old in stream
    file.write_stream("WordDocument", stream.replace(old, new))
    content = read(file.fp.getvalue()).main.content
    assert "| A | 300 ↑ |" in content and "Z" not in content


def test_an_odt_leaves_out_hidden_boxes_blacked_out_text_and_unused_headers():
    styles = (
        '<style:style style:name="off"><style:graphic-properties display="none"/></style:style>'
        '<style:style style:name="black">'
        '<style:text-properties color="#000000" background-color="#000000"/></style:style>'
    )
    body = (
        '<text:p>Seen<text:span text:style-name="black">secret</text:span>'
        '<draw:frame draw:style-name="off"><draw:text-box><text:p>secret</text:p>'
        "</draw:text-box></draw:frame></text:p>"
    )
    masters = "".join(
        f'<style:master-page style:name="{name}"><style:header><text:p>{name}</text:p>'
        "</style:header></style:master-page>"
        for name in ("Standard", "Unused")
    )
    parts = {"styles.xml": f"<office:document-styles {ODF}>{masters}</office:document-styles>"}
    assert blocks(make_odf("text", body, styles, parts)) == ["Seen", "Page header: Standard"]


def test_an_odp_shape_gives_its_font_and_no_member_off_the_slide():
    frame = (
        '<draw:frame draw:style-name="{}" draw:x="{}cm" draw:y="1cm"'
        ' draw:width="1cm" draw:height="1cm">'
        "<draw:text-box><text:p>{}</text:p></draw:text-box></draw:frame>"
    ).format
    styles = '<style:style style:name="s"><style:text-properties font-name="Symbol"/></style:style>'
    group = (
        f"<draw:page><draw:g>{frame('s', 1, '20 m')}{frame('', -9, 'secret')}</draw:g></draw:page>"
    )
    assert blocks(make_odf("presentation", group, styles)) == ["## Slide 1", "20 μ"]


@pytest.mark.parametrize(("is_stacked", "shown"), [("false", "15%"), ("true", "0.15")])
def test_an_odf_chart_keeps_its_percent_format(is_stacked, shown):
    cells = (
        "<table:table-row><table:table-cell><text:p>North</text:p></table:table-cell>"
        '<table:table-cell office:value-type="float" office:value="0.15"><text:p>0.15</text:p>'
        "</table:table-cell></table:table-row>"
    )
    chart = (
        f"<office:document-content {ODF}><office:automatic-styles>"
        '<percentage-style style:name="N"><number/><text>%</text></percentage-style>'
        '<style:style style:name="y" style:data-style-name="N"/>'
        f'<style:style style:name="p" chart:percentage="{is_stacked}"/></office:automatic-styles>'
        '<chart:chart><chart:plot-area chart:style-name="p">'
        '<chart:axis chart:name="primary-y" chart:style-name="y"/>'
        '<chart:series chart:values-cell-range-address="local-table.$B$1:.$B$1"/></chart:plot-area>'
        f"<table:table>{cells}</table:table></chart:chart></office:document-content>"
    )
    body = '<text:p><draw:frame><draw:object xlink:href="./c"/></draw:frame></text:p>'
    content = read(make_odf("text", body, parts={"c/content.xml": chart})).main.content
    assert f"| North | {shown} |" in content


def test_a_heading_cell_or_linked_paragraph_that_was_partly_lost_is_given_once():
    def partly_lost(start, end, style=""):
        return f'<w:p>{style}{run(start)}<x:box xmlns:x="urn:x">{run("not ")}</x:box>{end}</w:p>'

    link = f'<w:hyperlink xmlns:r="{RELATIONS}" r:id="r0">{run("the quay")}</w:hyperlink>'
    links = relations(("hyperlink", 'https://example.com/a" TargetMode="External'))
    level = '<w:pPr><w:outlineLvl w:val="0"/></w:pPr>'
    body = partly_lost("What is ", run("allowed"), level) + partly_lost("Moor ", link)
    body += grid([line("Dogs"), partly_lost("are ", run("welcome"))], [line("Cats"), line("yes")])
    shown = blocks(make_docx(body + line("End"), {"word/_rels/document.xml.rels": links}))
    assert shown[:2] == ["# What is not allowed", "Moor not [the quay](https://example.com/a)"]
    assert "| Dogs | are not welcome |" in shown[2] and shown[3:] == ["End"]


def test_a_pptx_with_no_slides_is_empty_and_not_damaged():
    assert "has no text" in read(make_pptx()).warnings[0]
