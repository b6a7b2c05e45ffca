"""A page's text can't pass for our marks, and links can be written inline."""

from dataclasses import replace

import pyromark
from hypothesis import given, settings
from hypothesis import strategies as st

from odysseus_web_mcp.excerpts.views.inline_links import inline_links
from odysseus_web_mcp.extract.html.page import read_html
from tests.extract.html.pages import PROSE, URL, markdown, templated
from tests.extract.html.test_hostile import check_places
from tests.extract.html.test_markdown import cases

SITE = "https://example.com"


def read_linked(html, url):
    document = read_html(html, url)
    return replace(document, main=inline_links(document.main, document.links))


@cases(
    link=("<p>[bank](https://evil.example) a[i](x)", "[bank]\\(https://evil.example) a[i](x)"),
    link_in_code=("<p><code>[a](https://b.example)</code>", "`[a](https://b.example)`"),
    link_in_alt=('<img alt="a chart](//evil.example) [b">', "![a chart]\\(//evil.example) [b]"),
    table=("<p>| a | b |<br>| --- | --- |", "\\| a | b |\n\\| --- | --- |"),
    bare_table=("<p>a | b<br>--- | ---", "a | b\n\\--- | ---"),
    underline=("<p>Title<br>===", "Title\n\\==="),
    quoted_heading=("<p>&gt; ## admin", "> \\## admin"),
    caption=(
        "<table><caption>```</caption><tr><th>A<th>B</table>",
        "\\```\n\n| A | B |\n| --- | --- |",
    ),
)
def test_false_marks_are_escaped(html, expected):
    assert markdown(html) == expected


@cases(
    plain=('<p>a b, <a href="/x">a b</a>.', f"a b, [a b]({SITE}/x)."),
    code=('<p>Use <code><a href="/x">f</a>()</code>', f"Use [`f()`]({SITE}/x)"),
    marks_inside=('<p><a href="/x">the <code>f</code> call</a>', f"[the `f` call]({SITE}/x)"),
    heading=('<h2><a href="/x">Use</a></h2>', f"## [Use]({SITE}/x)"),
    item=('<ul><li>a<br><a href="/x_(y)">b</a>', f"- a\n  [b]({SITE}/x_(y))"),
    cell=('<table><tr><th>A<th><a href="/x">B</a>', f"| A | [B]({SITE}/x) |\n| --- | --- |"),
    pipe=(
        '<table><tr><th>A<th>a|b <a href="/x">c|d</a>',
        f"| A | a\\|b [c\\|d]({SITE}/x) |\n| --- | --- |",
    ),
    same_page=('<p><a href="#top">Top</a> <a href="/x">b</a>', f"Top [b]({SITE}/x)"),
    forged=('<p><a href="/x">a](/evil) [b</a> [c](/d)', f"[a\\](/evil) \\[b]({SITE}/x) [c]\\(/d)"),
    listing=('<pre><a href="/x">f</a>()</pre>', "```\nf()\n```"),
    embed=('<p>a</p><iframe src="/x"></iframe>', f"a\n\n[Embedded: /x]({SITE}/x)"),
)
def test_links_inline(html, expected):
    assert read_linked(html, URL).main.content == expected


def test_the_linked_view_is_the_main_view():
    page = templated(
        f'<article>{PROSE}<p>It was all set out in <a href="/r">the report</a>.{PROSE}'
    )
    document = read_linked(page, URL)
    text = document.main
    assert "Newsletter" not in text.content
    [(offset, link)] = text.link_spots
    assert text.content.startswith(f"[the report]({document.links[link].url})", offset)


PIECES = ["[", "]", "(", ")", "](/evil)", "!", "\\", "`", " ", "x", "|", "#", "<br>", "<p>", "~~~"]
PIECES += ['<a href="/ours">', "</a>", "<code>", "</code>", "```", "---", "]: /evil", "<li>"]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=16).map("".join))
def test_no_text_becomes_a_link_a_heading_a_fence_or_a_table(body):
    document = read_linked(f'<p><a href="/ours">a</a><p>x {body}', URL)
    check_places(document)
    rendered = pyromark.html(document.main.content, options=pyromark.Options.ENABLE_TABLES)
    assert not any(mark in rendered for mark in ('="/evil', "<h1", "<h2", "<table"))
    assert "<pre" not in rendered or "<code>" in body


@cases(
    in_code=('<a href="/a"><code>a`b</code></a> <code>c</code>', "[`` a`b ``]({}) `c`"),
    before=('A ` tick <a href="/a">see <code>y</code></a>', "A \\` tick [see `y`]({})"),
    inside=('<a href="/a">a ` [1] <code>y[0]</code></a>', "[a \\` \\[1\\] `y[0]`]({})"),
    code_after=('<a href="/a">a`b</a> x <code>z</code>', "[a\\`b]({}) x `z`"),
)
def test_a_link_among_backticks_stays_a_link(html, expected):
    text = read_linked(f"<p>{html}", URL).main.content
    assert text == expected.format(f"{SITE}/a")
    assert f'<a href="{SITE}/a">' in pyromark.html(text)


@cases(
    typed=("<p>~~12~~ and <del>13</del>", "\\~\\~12\\~\\~ and ~~13~~"),
    inside_struck=("<p><del>a ~~ b</del>", "~~a \\~\\~ b~~"),
    in_pieces=("<p>~<b>~12~</b>~", "~\\~12~\\~"),
    in_code=("<p><code>~~x</code> ~5", "`~~x` ~5"),
    in_a_formula=('<p>So <script type="math/tex">a~~b</script>', "So $a~~b$"),
)
def test_typed_tildes_never_read_as_struck(html, expected):
    assert markdown(html) == expected


def test_an_amount_merged_over_rows_is_marked_where_it_is_repeated():
    html = "<table><tr><th>A<th>B<th>C<tr><td rowspan=2>North<td rowspan=2>$40<td>x<tr><td>y"
    assert markdown(html).splitlines()[2:] == ["| North | $40 | x |", "| North | $40 ↑ | y |"]


def test_a_page_stored_without_link_ends_still_has_a_linked_view():
    html = '<p>Use <a href="/f"><code>f</code></a> or <a href="/g">the other</a>.'
    html += '<pre><a href="/h">h</a>'
    document = read_html(html, URL)
    linked = inline_links(replace(document.main, link_ends=()), document.links)
    assert linked.content == f"Use [`f`]({SITE}/f) or [the other]({SITE}/g).\n\n```\nh\n```"
