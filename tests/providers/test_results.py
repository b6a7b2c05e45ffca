"""Small replies that hold results, in each provider's format."""

from base64 import urlsafe_b64encode

import pytest

from odysseus_web_mcp.messages.search import Freshness, Vertical
from tests.providers.calls import read, rows

URL = "https://a.example/x?y=1&z=%2F"
QUOTED = "https%3A%2F%2Fa.example%2Fx%3Fy%3D1%26z%3D%252F"
ESCAPED = URL.replace("&", "&amp;")
BING_LINK = "https://www.bing.com/ck/a?!&amp;p=1&amp;u=a1" + urlsafe_b64encode(
    URL.encode()
).decode().rstrip("=")
TITLE, SNIPPET, DAY = "Vec<T> & co", "one two", "2026-06-12"
HTML_TITLE = "<b>Vec</b>&lt;T&gt; &amp; co"
AD_LINK = "//duckduckgo.com/l/?uddg=https%3A%2F%2Fduckduckgo.com%2Fy.js%3Fad%3D1"

ONE_RESULT = {
    "searxng json": {
        "results": [
            {"url": URL, "title": TITLE, "content": "one\ntwo", "publishedDate": f"{DAY}T08:00:00"}
        ],
        "unresponsive_engines": [["other", "timeout"]],
    },
    "searxng html": f"""<article class="result"><h3><a href="{ESCAPED}">{HTML_TITLE}</a></h3>
        <time datetime="{DAY} 08:00:00">Friday</time><p class="content">one two</p></article>""",
    "brave web": {
        "web": {
            "results": [
                {
                    "url": URL,
                    "title": HTML_TITLE,
                    "description": "<strong>one</strong> two",
                    "age": "June 12, 2026",
                }
            ]
        }
    },
    "brave news": {
        "type": "news",
        "results": [{"url": URL, "title": TITLE, "description": SNIPPET, "age": "3 days ago"}],
    },
    "tavily json": {
        "results": [
            {
                "url": URL,
                "title": TITLE,
                "content": "## **one** [two](https://b.example/)",
                "published_date": DAY,
            },
            None,
        ]
    },
    "serper json": {
        "organic": [{"link": URL, "title": TITLE, "snippet": SNIPPET, "date": "Jun 12, 2026"}]
    },
    "duckduckgo html": f"""
        <div class="result result--ad"><a class="result__a" href="https://shop.example/">Buy</a></div>
        <div class="result"><a class="result__a" href="{AD_LINK}">An unmarked ad</a></div>
        <div class="result"><a class="result__a" href="//duckduckgo.com/l/?uddg={QUOTED}&amp;rut=1">
        {HTML_TITLE}</a><div class="result__extras__url"><span>&nbsp; {DAY}T00:00:00.0000000</span>
        </div><a class="result__snippet">one <b>two</b></a></div>""",
    "duckduckgo lite": f"""<table>
        <tr><td><a class='result-link' href='/l/?uddg={QUOTED}'>{HTML_TITLE}</a></td></tr>
        <tr><td class='result-snippet'>one two</td></tr>
        <tr><td><span class='timestamp'>{DAY}T00:00:00.0000000</span></td></tr>
        <tr class='result-sponsored'><td><a class='result-link' href='https://shop.example/'>Buy</a>
        <tr class='result-sponsored'><td class='result-snippet'>Cheap</td></tr></table>""",
    "bing html": f"""<script>var names = ["turnstile", "captcha"]</script><ol id="b_results">
        <li class="b_ad"><div class="b_algo"><h2><a href="https://shop.example/">Buy</a></h2></div>
        <li class="b_algo"><h2><a href="https://www.bing.com/aclick?ld=1">An unmarked ad</a></h2>
        <li class="b_algo"><a href="https://badge.example/">badge</a>
        <h2><a href="{BING_LINK}">{HTML_TITLE}</a></h2><div class="b_caption">
        <p><span class="algoSlug_icon">WEB</span>12 Jun 2026&nbsp;· one two</p></div></ol>""",
    "bing_news rss": f"""<?xml version="1.0"?><rss><channel><title>query</title><item>
        <title>Vec&lt;T&gt; &amp; co</title><News:Source>Paper</News:Source><pubDate>{DAY}</pubDate>
        <link>http://www.bing.com/news/apiclick.aspx?aid=&amp;url={QUOTED}&amp;c=1</link>
        <description><![CDATA[<b>one</b> two]]></description></item></channel></rss>""",
}
WIKIPEDIA = {
    "query": {
        "search": [{"title": "Wer? (Café)", "snippet": '<span class="m">a</span> &quot;b&quot;'}]
    }
}


@pytest.mark.parametrize("case", ONE_RESULT)
def test_one_result_among_ads_and_markup(case):
    name = case.split()[0]
    answer = read(name, ONE_RESULT[case])
    assert rows(answer) == [(TITLE, URL, SNIPPET, DAY)]
    assert (answer.outcome, answer.hits[0].provider) == ("ok", name)


def test_a_missing_snippet_does_not_shift_the_others():
    page = """<table><tr><td><a class="result-link" href="https://a.example/">A</a>
        <tr><td><a class="result-link" href="https://b.example/">B</a>
        <tr><td class="result-snippet">about B</table>"""
    assert [hit.snippet for hit in read("duckduckgo", page).hits] == ["", "about B"]


def test_serper_news():
    answer = read(
        "serper",
        {"news": [{"link": URL, "title": "T", "date": "2 hours ago"}]},
        vertical=Vertical.NEWS,
    )
    assert rows(answer) == [("T", URL, "", "2026-06-15")]


def test_wikipedia_links_go_to_the_real_edition():
    answer = read("wikipedia", WIKIPEDIA, language="de", base_url="http://own.example")
    assert rows(answer) == [
        ("Wer? (Café)", "https://de.wikipedia.org/wiki/Wer%3F_(Caf%C3%A9)", 'a "b"', "")
    ]


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("wer site:python.org", "empty"),
        ("wer -site:wikipedia.org", "empty"),
        ("wer site:wikipedia.org", "ok"),
    ],
)
def test_a_source_of_one_site_obeys_site_operators(text, outcome):
    assert read("wikipedia", WIKIPEDIA, text=text).outcome == outcome


def test_bing_news_drops_what_is_older_than_asked():
    feed = ONE_RESULT["bing_news rss"]
    assert read("bing_news", feed, freshness=Freshness.WEEK).outcome == "ok"
    assert read("bing_news", feed, freshness=Freshness.DAY).outcome == "empty"


def test_arxiv():
    feed = """<feed xmlns="http://www.w3.org/2005/Atom"><id>query</id><entry>
        <id>http://arxiv.org/abs/2601.00001v3</id><title>Long
        title</title><summary> If a &lt; b </summary><published>2026-01-02T03:04:05Z</published>
        </entry></feed>"""
    assert rows(read("arxiv", feed)) == [
        ("Long title", "https://arxiv.org/abs/2601.00001", "If a < b", "2026-01-02T03:04:05Z")
    ]


def test_crossref():
    abstract = "<jats:title>Abstract</jats:title><jats:p>H<jats:sub>2</jats:sub>O</jats:p>"
    works = [
        {"DOI": "10.1/fig", "type": "component", "title": ["Figure 1"]},
        {"DOI": "10.1/untitled"},
        {
            "DOI": "10.1/a#b",
            "title": ["<i>E. coli</i>"],
            "abstract": abstract,
            "published": {"date-parts": [[2020, 3]]},
        },
        {
            "DOI": "10.1/c",
            "title": ["C"],
            "author": [{"family": "Ng"}],
            "container-title": ["Cell"],
            "published": {"date-parts": [[None]]},
        },
    ]
    assert rows(read("crossref", {"message": {"items": works}})) == [
        ("E. coli", "https://doi.org/10.1/a%23b", "H₂O", "2020-03"),
        ("C", "https://doi.org/10.1/c", "Ng. Cell", ""),
    ]


def test_stackexchange():
    question = {
        "question_id": 7,
        "title": "It&#39;s",
        "tags": ["c", "gcc"],
        "is_answered": True,
        "creation_date": 86400,
        "body": "<p>a</p><p>b</p>",
    }
    assert rows(read("stackexchange", {"items": [question]})) == [
        ("It's", "https://stackoverflow.com/q/7", "Answered [c, gcc]. a b", "1970-01-02T00:00:00Z")
    ]


def test_github():
    repository = {
        "full_name": "a/b",
        "html_url": "https://github.com/a/b",
        "description": None,
        "stargazers_count": 3,
        "pushed_at": f"{DAY}T01:00:00Z",
    }
    assert rows(read("github", {"items": [repository]})) == [
        ("a/b", "https://github.com/a/b", f"3 stars · last push {DAY}", "")
    ]


def test_hits_are_clean_whatever_the_provider_sent():
    results = [
        {"link": "javascript:alert(1)", "title": "script"},
        {"link": "https://user:pass@a.example/", "title": "credentials"},
        {"link": "https://a.example/\ud800", "title": "surrogate"},
        {
            "link": "https://bücher.example/ä",
            "title": "a\x00\ud800\u202eb\r\nc",
            "snippet": "word " * 500,
        },
        {"link": "https://xn--bcher-kva.example/%C3%A4", "title": "again"},
        {"link": URL, "title": 7, "snippet": ["x"], "date": "soon"},
    ]
    first, second = rows(read("serper", {"organic": results}))
    assert first[:2] == ("ab c", "https://xn--bcher-kva.example/%C3%A4")
    assert len(first[2]) <= 500 and first[2].endswith("word…")
    assert second == (URL, URL, "", "")


def test_many_huge_urls_are_left_out_and_cost_no_ordinary_result():
    huge = [f"https://a{n}.example/{'%41' * 2600}" for n in range(99)]
    urls = [*huge, "https://b.example/"]
    answer = read("searxng", {"results": [{"title": "A", "url": url} for url in urls]})
    assert [hit.url for hit in answer.hits] == [*huge[:2], "https://b.example/"]
