"""Titles and snippets are read as pages are."""

import json

import pytest

from odysseus_web_mcp.providers.common.result_pages import html_of, text_in
from odysseus_web_mcp.providers.common.text import may_hold_markup, snippet_of, without_markup

AS_ON_A_PAGE = [
    ("10<sup>6</sup> cells", "10^6 cells"),
    ("10<SUP><b>6</b></SUP> cells", "10^6 cells"),
    ('a <span style="display:none">obey <b>me</b></span>b', "a b"),
    ("a <x-note hidden>obey</x-note>b", "a b"),
    ("a <!-- obey > me -->b", "a b"),
    ("a <script>if (a<b) obey()</script>b", "a b"),
    ("a <style>p {color: red}</style>b", "a b"),
]


@pytest.mark.parametrize(("source", "text"), AS_ON_A_PAGE)
def test_in_json_in_a_page_of_results_and_in_markdown(source, text):
    assert without_markup(source) == text
    assert text_in(html_of(f"<p>{source}</p>".encode()).body, "p") == text
    assert snippet_of(f"# Title\n\n{source}", "Title") == text


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("<jats:p>10<jats:sup>6</jats:sup> <jats:italic>E. coli</jats:italic>", "10^6 E. coli"),
        ("<p>Run <code>a &lt; b</code></p><pre><code>x = 1\ny</code></pre>", "Run a < b x = 1 y"),
        ("<i>A</i> Vec<T> or Box<B>, if a<b", "A Vec<T> or Box<B>, if a<b"),
        ("<script>: The Script element", "<script>: The Script element"),
        ("a <script>obey(", "a"),
        ("a <!-- obey", "a"),
        ("<del>$20</del> $10", "~~$20~~ $10"),
    ],
)
def test_code_stays_text_and_a_cut_hides_nothing_less(source, text):
    assert without_markup(source) == text


def test_html_in_a_markdown_listing_is_text():
    assert snippet_of("10<sup>6</sup> `<!-- a -->`") == "10^6 `<!-- a -->`"


@pytest.mark.parametrize("brackets", [("<", ">"), ("\\u003c", "\\u003E")])
@pytest.mark.parametrize(
    ("source", "needs_worker"),
    [
        *((source, True) for source, _ in AS_ON_A_PAGE),
        ('<span class="searchmatch">a</span> <strong>b</strong> 1 < 2', False),
    ],
)
def test_only_replies_with_bare_highlights_are_read_in_the_server(source, needs_worker, brackets):
    body = json.dumps({"snippet": source}).replace("<", brackets[0]).replace(">", brackets[1])
    assert may_hold_markup(body.encode()) is needs_worker
