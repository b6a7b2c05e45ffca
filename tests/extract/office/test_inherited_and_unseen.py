"""Formats that text inherits, and text that something covers or that is switched off."""

import pytest

from tests.extract.office.test_documents import blocks, line, read, run, saved
from tests.support.office import make_docx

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


def test_an_rtf_cell_under_a_merged_one_stays_out():
    row = rb"\trowd%b\cellx100\cellx200\pard\intbl %b\cell %b\cell\row "
    rows = row % (rb"\clvmgf", b"A", b"B") + row % (rb"\clvmrg", b"secret", b"C")
    content = read(rb"{\rtf1 Top\par %b\pard End\par}" % rows).main.content
    assert content.startswith("Top") and content.endswith("| A | C |\n\nEnd")
