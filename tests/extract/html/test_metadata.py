import json

import pytest

from odysseus_web_mcp.text.dates import iso_date
from tests.extract.html.pages import PROSE, read


def facts(body, head=""):
    document = read(body, head)
    return document.title, document.author, document.published


def test_meta_tags():
    head = (
        '<title> Tides &amp;\n walls </title><meta name="Author" content="By Ann Lee">'
        '<meta property="article:published_time" content="2030-03-14T09:30:00Z">'
    )
    assert facts(PROSE, head) == ("Tides & walls", "Ann Lee", "2030-03-14T09:30:00+00:00")


def test_a_json_ld_graph():
    authors = [{"@id": "#ann"}, "Bo Chen"]
    graph = [
        {"@type": "Person", "@id": "#ann", "name": "Ann Lee"},
        {
            "@type": ["Article"],
            "headline": "Tides",
            "author": authors,
            "datePublished": "2030-03-14",
        },
    ]
    head = f'<script type="application/ld+json">{json.dumps({"@graph": graph})}</script>'
    assert facts(PROSE, head) == ("Tides", "Ann Lee, Bo Chen", "2030-03-14")


def test_markup_in_the_body():
    body = (
        "<svg><title>icon</title></svg><article>"
        '<h1>Tides</h1><a rel="author" href="/ann">Ann Lee</a>'
        f'<time datetime="2030-03-14">Thursday</time>{PROSE}</article>'
    )
    assert facts(body) == ("Tides", "Ann Lee", "2030-03-14")


@pytest.mark.parametrize(
    ("line", "author", "published"),
    [
        ("<p>By Ann Lee | March 14, 2030</p>", "Ann Lee", "2030-03-14"),
        (
            '<p class="author">Ann Lee</p><p class="post-date">14 Mar 2030</p>',
            "Ann Lee",
            "2030-03-14",
        ),
        ("<p>Posted 14 March 2030, updated 2 April 2031</p>", "", "2030-03-14"),
        ("<p>By the way, doors open at six.</p>", "", ""),
        ('<p class="when">14 March 2030</p>', "", ""),
    ],
)
def test_a_byline_under_the_title(line, author, published):
    assert facts(f"<h1>Tides</h1>{line}{PROSE}") == ("Tides", author, published)


@pytest.mark.parametrize(
    "script",
    [
        "{",
        "null",
        "[" * 100_000,
        '{"@type": {"a": 1}, "author": 3}',
        '{"@type": "Article", "author": [[]], "offers": 1}',
    ],
    ids=["cut", "null", "deep", "odd_type", "odd_values"],
)
def test_broken_json_ld_states_nothing(script):
    assert facts("text", f'<script type="application/ld+json">{script}</script>') == ("", "", "")


@pytest.mark.parametrize(
    ("written", "iso"),
    [
        ("2030-03-14 09:30:00.120+0100", "2030-03-14T09:30:00+01:00"),
        ("2030/3/4", "2030-03-04"),
        ("2030年3月4日", "2030-03-04"),
        ("March 4th, 2030", "2030-03-04"),
        ("Mon, 04 Mar 2030 09:30:00 GMT", "2030-03-04T09:30:00+00:00"),
        ("Mon, 01 Jan 0001 00:00:00 +0000", ""),
        ("01/02/2030", ""),
        ("2030-02-30", ""),
        ("0001-01-01T00:00:00Z", ""),
        ("yesterday", ""),
    ],
)
def test_dates(written, iso):
    assert iso_date(written) == iso


def test_the_date_of_an_entry_is_not_the_date_of_its_index():
    entry = '<li>2030-01-02 <a href="/a">The sea wall has settled by four centimetres</a>'
    assert read(f'<h1>Blog</h1><ul class="post-list">{entry}</ul>').published == ""
