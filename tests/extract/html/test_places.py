"""Links, headings and anchors."""

import pytest
from ada_url import join_url

from odysseus_web_mcp.extract.html.page import read_html
from odysseus_web_mcp.messages.documents import Link
from tests.extract.html.pages import FOOTER, NAV, PROSE, URL, read, whole


def test_links_are_absolute_unique_and_lead_to_other_pages():
    document = read(
        '<a href="../a b"><img alt="First of all"></a> <a href="/a%20b">again</a>'
        '<a href="#top">top</a> <a href="page#x">self</a> <a href="mailto:a@b.c">mail</a>'
        '<a href="javascript:go()">js</a> <a href="http://[bad">bad</a> <a hidden href="/h">h</a>'
        '<a href="//Other.example:443/x#y">un<b>usual</b> one</a>'
    )
    assert document.links == (
        Link("https://example.com/a%20b", "First of all"),
        Link("https://other.example/x#y", "unusual one"),
    )


def test_embedded_documents_are_links_but_trackers_are_not():
    document = read(
        f"""{PROSE}<iframe src="/paper.pdf" title="The paper"></iframe><object data="plan.svg">
        </object><iframe src="/t" width=1></iframe><iframe src="/u" style="display:none"></iframe>
        <iframe src="about:blank"></iframe>"""
    )
    assert document.links == (
        Link("https://example.com/paper.pdf", "The paper (embedded)"),
        Link("https://example.com/docs/plan.svg", "(embedded)"),
    )
    assert document.warnings == ()


@pytest.mark.parametrize(
    "source",
    ['<frameset><frame src="/text"></frameset>', '<h1>Viewer</h1><iframe src="/text"></iframe>'],
)
def test_a_page_that_only_frames_another_says_where_to_go(source):
    document = read_html(source, URL)
    assert [link.url for link in document.links] == ["https://example.com/text"]
    assert "view: links" in document.warnings[0]


def test_links_honour_base():
    document = read('<a href="x">x</a>', '<base href="https://cdn.example/v2/">')
    assert document.links == (Link("https://cdn.example/v2/x", "x"),)


def test_links_in_a_listing_count():
    assert read('<pre><a href="a.txt">a.txt</a>  4 KB</pre>').links == (
        Link("https://example.com/docs/a.txt", "a.txt"),
    )


def test_a_link_spot_is_where_its_text_starts():
    document = read(
        '<h2>On <a href="/1">one</a></h2><ul><li>see <a href="/2">two</a></ul>'
        '<table><tr><th>A<th>B<tr><td>x<td>y <a href="/3">three</a></table>'
    )
    text = whole(document)
    assert [index for _, index in text.link_spots] == [0, 1, 2]
    for offset, index in text.link_spots:
        assert text.content.startswith(document.links[index].text, offset)


def test_a_heading_takes_the_pages_own_fragment_or_a_unique_slug():
    text = whole(
        read(
            '<div id="root"><h1>Top level</h1><h2 id="own">A</h2>'
            '<section id="wrap"><span id="old"></span><h2>B</h2></section>'
            '<h2><a name="inner"></a>C</h2><a id="before"></a><h2>D</h2>'
            '<h2>Same</h2><h2>Same</h2><h2 id="own">Own</h2><h2>น้ำ ขึ้น?</h2></div>'
        )
    )
    assert [heading.fragment for heading in text.headings] == [
        *("top-level", "own", "wrap", "inner", "before", "same", "same-1", "own-1", "น้ำ-ขึ้น")
    ]
    assert all(text.anchors[heading.fragment] == heading.offset for heading in text.headings)


def test_an_anchor_is_in_main_only_if_it_leads_to_main_content():
    document = read(
        f'<div id="all"><div id="menu">{NAV}</div><a name="mark"></a><h1>Title</h1>{PROSE}'
        f'<p>Last <b id="word">word</b></p><div id="foot">{FOOTER}</div></div>'
    )
    last = document.main.content.index("Last word")
    assert document.main.anchors == {"all": 0, "mark": 0, "word": last}
    assert document.full.content.startswith("© Harbour", document.full.anchors["foot"])


def test_an_anchor_inside_a_table_leads_to_the_table():
    text = whole(read('<p>a</p><table><tr><th>A<th>B<tr><td>1<td id="gap"></table><p>b</p>'))
    assert text.anchors == {"gap": text.content.index("|")}


@pytest.mark.parametrize(
    ("content", "target"),
    [
        ("0; url=/new", "https://example.com/new"),
        ("5;URL='next?a=1'", "https://example.com/docs/next?a=1"),
        ("0.5, https://other.example", "https://other.example/"),
        ("0; url=file:///etc/passwd", "file:///etc/passwd"),
        ("30; url=/later", ""),
        ("2", ""),
        ("0; url=", ""),
        ("0; url=page#top", ""),
        ("soon", ""),
    ],
)
def test_meta_refresh(content, target):
    assert read("", f'<meta http-equiv="Refresh" content="{content}">').refresh_url == target


def test_a_refresh_for_browsers_without_scripts_is_not_followed():
    head = '<noscript><img src="p"><meta http-equiv="refresh" content="0; url=/no-js"></noscript>'
    assert read(PROSE, head).refresh_url == ""


@pytest.mark.parametrize(
    "href",
    [
        *("/", "/a/b-c_d.html", "/a//b", "//other.example/a", "/a/../b", "/é", "/a b", "/a\n"),
        *("https://example.com/a", "https://example.com.evil.example/a", "https://example.com//a"),
        *(
            "/a/.html",
            "/a.pdf?x=1&y=%20",
            "/a?",
            "/a?'",
            "http://a.b.example/",
            "https://a.0x1f.io/",
        ),
        *("https://xn--bcher-kva.example/a", "https://Example.com/a", "http://-a--b.example/"),
    ],
)
def test_links_resolve_as_the_url_parser_would(href):
    assert read(f'<a href="{href}">there</a>').links[0].url == join_url(URL, href)
