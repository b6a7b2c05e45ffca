"""Each provider's dialect."""

from urllib.parse import urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from odysseus_web_mcp.messages.search import Freshness, Vertical
from odysseus_web_mcp.providers.registry import PROVIDERS, default_chain
from tests.providers.calls import AGENT, KEY, NOW, build, fields

NEWS = {"vertical": Vertical.NEWS}
WEEK = {"freshness": Freshness.WEEK}
DOMAINS = {"include_domains": ("a.org", "b.org"), "exclude_domains": ("c.org",)}
WITH_SITES = "trio nursery (site:a.org OR site:b.org) -site:c.org"


def test_default_chain():
    keyless = "searxng brave serper duckduckgo keenable parallel exa you tavily wikipedia bing"
    assert " ".join(default_chain()).startswith(keyless)
    keyed = "searxng brave tavily serper exa duckduckgo keenable parallel you wikipedia bing"
    assert " ".join(default_chain({"tavily", "exa"})).startswith(keyed)


@pytest.mark.parametrize(
    ("name", "options", "target"),
    [
        ("searxng", {}, "GET http://searx.example/search"),
        ("brave", {}, "GET https://api.search.brave.com/res/v1/web/search"),
        ("brave", NEWS, "GET https://api.search.brave.com/res/v1/news/search"),
        ("tavily", {}, "POST https://api.tavily.com/search"),
        ("serper", {}, "POST https://google.serper.dev/search"),
        ("serper", NEWS, "POST https://google.serper.dev/news"),
        ("duckduckgo", {}, "POST https://html.duckduckgo.com/html/"),
        ("duckduckgo", {"variant": "once:lite"}, "POST https://lite.duckduckgo.com/lite/"),
        ("wikipedia", {}, "GET https://en.wikipedia.org/w/api.php"),
        ("wikipedia", {"language": "nb-NO"}, "GET https://no.wikipedia.org/w/api.php"),
        ("wikipedia", {"text": "東京の天気"}, "GET https://ja.wikipedia.org/w/api.php"),
        ("wikipedia", {"text": "广州房价"}, "GET https://zh.wikipedia.org/w/api.php"),
        ("wikipedia", {"text": "α-helix"}, "GET https://en.wikipedia.org/w/api.php"),
        ("bing", {}, "GET https://www.bing.com/search"),
        ("bing_news", {}, "GET https://www.bing.com/news/search"),
        ("arxiv", {}, "GET https://export.arxiv.org/api/query"),
        ("crossref", {}, "GET https://api.crossref.org/works"),
        ("stackexchange", {}, "GET https://api.stackexchange.com/2.3/search/advanced"),
        ("github", {}, "GET https://api.github.com/search/repositories"),
    ],
)
def test_endpoints_and_their_replacement(name, options, target):
    request = build(name, **options)
    assert f"{request.method} {request.url.partition('?')[0]}" == target
    moved = build(name, base_url="http://own.example:81/under", **options)
    path = urlsplit(request.url).path
    assert moved.url.partition("?")[0] == f"http://own.example:81/under{path}"


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("searxng", NEWS | WEEK, {"format": "json", "categories": "news", "time_range": "week"}),
        ("searxng", {"vertical": Vertical.CODE}, {"categories": "it", "language": None}),
        (
            "searxng",
            {"language": "zh-Hans-CN", "variant": "html"},
            {"language": "zh-CN", "format": None},
        ),
        ("searxng", {"text": "!!g a :hover <3 x!"}, {"q": '"!!g" a ":hover" "<3" x!'}),
        ("brave", WEEK | DOMAINS, {"q": WITH_SITES, "freshness": "pw", "count": "13"}),
        ("brave", {"language": "ja"}, {"search_lang": "jp", "country": "JP"}),
        ("brave", {"language": "zh-TW"}, {"search_lang": "zh-hant", "country": "TW"}),
        ("brave", {"language": "pt-AO"}, {"search_lang": "pt-pt", "country": None}),
        ("brave", {"language": "ja", "variant": "once:plain"}, {"search_lang": None}),
        ("brave", {"text": "ab " * 60} | DOMAINS, {"q": " ".join(["ab"] * 50)}),
        ("tavily", NEWS | WEEK, {"topic": "news", "time_range": "week", "max_results": 8}),
        (
            "tavily",
            DOMAINS | {"count": 20},
            {"include_domains": ["a.org", "b.org"], "max_results": 20},
        ),
        ("tavily", {"language": "pt-BR"}, {"language": "pt", "filter_by_language": True}),
        ("tavily", {}, {"language": None, "filter_by_language": None}),
        ("tavily", DOMAINS | {"variant": "once:plain"}, {"exclude_domains": None}),
        (
            "serper",
            WEEK | {"count": 20, "language": "pt-BR"},
            {"tbs": "qdr:w", "num": 10, "hl": "pt", "gl": "br"},
        ),
        ("serper", DOMAINS | {"variant": "once:plain"}, {"q": "trio nursery"}),
        ("duckduckgo", WEEK | DOMAINS, {"q": WITH_SITES, "df": "w", "kl": "us-en"}),
        (
            "duckduckgo",
            {"text": "css !important", "language": "en-GB"},
            {"q": 'css "!important"', "kl": "uk-en"},
        ),
        ("duckduckgo", {"language": "zh-Hant"}, {"kl": "tw-tzh"}),
        ("duckduckgo", {"language": "de-LU"}, {"kl": "de-de"}),
        ("wikipedia", {"text": "x" * 400}, {"srsearch": "x" * 300, "srwhat": "text"}),
        ("wikipedia", DOMAINS | {"text": "trio site:wikipedia.org"}, {"srsearch": "trio"}),
        ("bing", WEEK | {"language": "de"}, {"filters": 'ex1:"ez2"', "mkt": None, "cc": "de"}),
        ("bing", {"language": "en-US"}, {"setlang": "en", "cc": None, "mkt": None}),
        ("bing", {"language": "zh"}, {"setlang": "zh-hans", "cc": None}),
        ("bing_news", {"language": "de"}, {"mkt": "de-DE"}),
        ("bing", {"freshness": Freshness.YEAR}, {"filters": 'ex1:"ez5_20254_20619"', "mkt": None}),
        ("bing_news", WEEK, {"format": "rss", "qft": 'interval="8"'}),
        ("arxiv", {"text": "what is (self-attention)?"}, {"search_query": 'all:"self-attention"'}),
        (
            "arxiv",
            WEEK,
            {
                "search_query": "all:trio AND all:nursery AND "
                "submittedDate:[202606081200 TO 202606151200]"
            },
        ),
        ("arxiv", {"text": "arXiv:1706.03762"}, {"id_list": "1706.03762", "search_query": None}),
        ("crossref", WEEK, {"query": "trio nursery", "filter": "from-pub-date:2026-06-08"}),
        (
            "stackexchange",
            WEEK | {"language": "ja"},
            {"fromdate": f"{NOW - 7 * 86400:.0f}", "site": "ja.stackoverflow"},
        ),
        (
            "github",
            WEEK | {"text": "a parser OR lexer language:c++"},
            {"q": "parser lexer language:c++ pushed:>=2026-06-08"},
        ),
    ],
)
def test_parameters(name, options, expected):
    sent = fields(build(name, **options))
    assert {field: sent.get(field) for field in expected} == expected


@pytest.mark.parametrize(
    ("name", "options", "lost"),
    [
        ("searxng", NEWS | WEEK | {"language": "sw"}, ()),
        ("brave", {"language": "sw", "vertical": Vertical.CODE}, ("vertical", "language")),
        ("tavily", NEWS | {"language": "de", "variant": "once:plain"}, ("language",)),
        ("duckduckgo", NEWS | WEEK | {"language": "th"}, ("vertical", "language")),
        ("wikipedia", WEEK | {"language": "de"}, ("freshness",)),
        ("wikipedia", {"language": "de", "base_url": "http://own.example"}, ("language",)),
        ("bing_news", NEWS | {"freshness": Freshness.YEAR}, ()),
        ("arxiv", {"vertical": Vertical.ACADEMIC, "language": "fr"}, ("language",)),
    ],
)
def test_filters_that_cannot_be_sent_are_named(name, options, lost):
    assert build(name, **options).unapplied == lost


def test_wanted_sites_that_do_not_all_fit_are_left_out_together():
    many = tuple(f"site{number}.example" for number in range(40))
    assert fields(build("brave", include_domains=many))["q"] == "trio nursery"


@pytest.mark.parametrize(
    ("name", "header", "value"),
    [
        ("brave", "X-Subscription-Token", KEY),
        ("tavily", "Authorization", f"Bearer {KEY}"),
        ("serper", "X-API-KEY", KEY),
    ],
)
def test_a_key_travels_in_its_header_only(name, header, value):
    request = build(name)
    assert request.headers[header] == value
    assert KEY not in repr(request)


@pytest.mark.parametrize("name", PROVIDERS)
def test_the_agent_names_the_product_and_the_operators_is_sent_as_it_is(name):
    assert "product/1.0" in build(name).headers["User-Agent"]
    assert build(name, custom_agent=True).headers["User-Agent"] == AGENT


@pytest.mark.parametrize("name", PROVIDERS)
@settings(derandomize=True, deadline=None, max_examples=30)
@given(
    text=st.text(st.characters(), min_size=1, max_size=60) | st.just("a\ud800\r\nb"),
    language=st.sampled_from(["", "ja", "zh-Hant-HK", "es-419", "x-own", "é", "a.b/c"]),
    freshness=st.none() | st.sampled_from(Freshness),
    vertical=st.sampled_from(Vertical),
)
def test_any_query_makes_a_request_that_can_be_sent(name, text, language, freshness, vertical):
    request = build(name, text, language=language, freshness=freshness, vertical=vertical)
    for line in (request.url, *request.headers.values()):
        assert line.isascii() and line.isprintable()
    assert " " not in request.url and "#" not in request.url
    assert "cookie" not in map(str.lower, request.headers)
