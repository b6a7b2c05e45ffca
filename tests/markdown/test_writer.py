"""What the writer escapes reads as typed, and what it writes parses back."""

import pyromark
import pytest
from hypothesis import given
from hypothesis import strategies as st

from odysseus_web_mcp.markdown.escapes import escape, unescape
from odysseus_web_mcp.markdown.fences import fenced, find_fences
from odysseus_web_mcp.markdown.marks import figure, link, lowered, raised, struck
from odysseus_web_mcp.markdown.merged import repeated
from odysseus_web_mcp.markdown.tables import read_tables, table
from odysseus_web_mcp.markdown.writer import Writer
from odysseus_web_mcp.messages.documents import Text

OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH
PIECES = [*"\\|[]()`-:# \nx", "~~", "<br>", "```", "---", "](/a)"]
typed = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)
cells = typed.map(lambda text: text.strip(" "))
grids = st.integers(1, 3).flatmap(
    lambda width: st.lists(st.lists(cells, min_size=width, max_size=width), min_size=1, max_size=3)
)


@given(typed)
def test_escaped_words_come_back_as_typed(text):
    assert unescape(escape(text)) == text


@given(typed)
def test_a_paragraph_is_never_a_heading_a_link_or_struck(text):
    out = Writer()
    out.paragraph(text)
    html = pyromark.html(out.finish().content, options=OPTIONS)
    assert not any(tag in html for tag in ("<h1", "<h2", "<a ", "<del"))


@given(grids, grids)
def test_tables_parse_back_to_their_cells(first, second):
    text = f"a | b\n\n{table(first)}\n\n{fenced(table(first))}\n\n{table(second)}"
    found = list(read_tables(text))
    assert [each.rows for each in found] == [first, second]
    assert [text[each.start : each.end] for each in found] == [table(first), table(second)]


def test_a_table_that_another_program_wrote():
    [found] = read_tables("Prices\r\nName | Cost\r\n:--|--:\r\nTea \\| milk | 3 | spare\r\nEnd")
    assert found.rows == [["Name", "Cost"], ["Tea | milk", "3"]]


@given(typed)
def test_nothing_in_code_closes_its_fence(code):
    text = f"a\n\n{fenced(code, 'py')}\n\nb"
    [fence] = find_fences(text)
    assert text[fence.code_start : fence.code_end] == code + "\n"
    assert text[fence.end :] == "\n\nb"


@pytest.mark.parametrize("amount", ["12", "1,200.50", "1 200,50 €", "$2020", "15%", "3 kg", "−4"])
def test_a_repeated_amount_is_marked(amount):
    assert repeated(amount) == f"{amount} ↑"


@pytest.mark.parametrize("label", ["North", "2020", "2020-01-02", "00501", "1.2.3", "Q1", ""])
def test_a_repeated_label_is_not(label):
    assert repeated(label) == label


def test_each_mark_has_one_spelling():
    assert [raised("6", "10"), raised("−3 "), raised("n+1"), raised("st", "1"), raised("®")] == [
        *("^6", "^−3 ", "^(n+1)", "st", "®")
    ]
    assert [lowered("2"), lowered("i"), struck("~5 km ")] == ["₂", "_i", "~~\\~5 km~~ "]


def test_a_label_is_never_struck():
    assert link("~~12~~", "http://a.example/") == r"[\~\~12\~\~](http://a.example/)"


def test_the_places_of_headings_and_links_are_recorded():
    out = Writer()
    out.heading(1, "Tides")
    out.link(0, 4, 13)
    out.paragraph("See the table.")
    out.heading(2, "Tides")
    text = out.finish()
    assert [text.content[start:end] for start, end, _ in text.link_spans()] == ["the table"]
    assert [text.content[offset:][:3] for offset in text.anchors.values()] == ["# T", "## "]


def test_code_is_left_as_typed_and_a_table_or_a_caption_is_escaped():
    out = Writer()
    out.code("~~a~~", "sh")
    out.table([["~~b", "c|d"]])
    out.add(Text(figure("e](f)")))
    assert out.finish().content.split("\n\n") == [
        "```sh\n~~a~~\n```",
        "| \\~\\~b | c\\|d |\n| --- | --- |",
        "[Figure: e]\\(f)]",
    ]
