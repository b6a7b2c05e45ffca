"""The five keyless services: what they are sent, and how their replies are read."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from odysseus_web_mcp.messages.search import Freshness, Vertical
from tests.providers.calls import KEY, NOW, build, fields, read, rows
from tests.support.fake_providers import KEYLESS, SALES_TEXT, limit, results, tool_result
from tests.support.shared_data import DATA, needs_data

WEEK = {"freshness": Freshness.WEEK}
NEWS = {"vertical": Vertical.NEWS}
PATHS = {"include_domains": ("a.org/docs",), "exclude_domains": ("b.org", "a.org/docs/old")}
OVER_MCP = ("parallel", "exa", "you")


def sent(name, *text, **options):
    body = fields(build(name, *text, key="", **options))
    params = body.get("params", {})
    return params.get("arguments", body) | params.get("_meta", {}).get("com.you.com/search", {})


@pytest.mark.parametrize(
    ("name", "options", "url", "tool"),
    [
        ("keenable", {}, "https://api.keenable.ai/v1/search/public", None),
        ("parallel", {}, "https://search.parallel.ai/mcp", "web_search"),
        ("exa", {}, "https://mcp.exa.ai/mcp", "web_search_exa"),
        (
            "exa",
            WEEK,
            "https://mcp.exa.ai/mcp?tools=web_search_advanced_exa",
            "web_search_advanced_exa",
        ),
        ("you", {}, "https://api.you.com/mcp?profile=free", "you-search"),
        ("tavily", {}, "https://api.tavily.com/search", None),
    ],
)
def test_endpoints(name, options, url, tool):
    request = build(name, key="", **options)
    assert (request.url, fields(request).get("params", {}).get("name")) == (url, tool)
    assert ("text/event-stream" in request.headers["Accept"]) == bool(tool)
    assert "Authorization" not in request.headers


def test_headers_with_and_without_a_key():
    assert build("keenable").headers["X-Keenable-Title"] == "odysseus-web-mcp"
    assert build("tavily", key="").headers["X-Tavily-Access-Mode"] == "keyless"
    assert "X-Tavily-Access-Mode" not in build("tavily").headers
    exa = build("exa", **WEEK, **NEWS)
    assert (exa.url, exa.headers["x-api-key"]) == ("https://api.exa.ai/search", KEY)
    assert fields(exa) == {
        "query": "trio nursery",
        "type": "auto",
        "numResults": 8,
        "category": "news",
        "contents": {"highlights": True},
        "startPublishedDate": "2026-06-08",
    }


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("keenable", WEEK, {"published_after": "2026-06-08", "max_results": 8, "site": None}),
        ("keenable", PATHS, {"site": "a.org", "max_results": 50}),
        ("keenable", {"include_domains": ("a.org", "b.org")}, {"site": None, "max_results": 50}),
        ("keenable", {"text": "tides site:A.org"}, {"query": "tides", "site": "a.org"}),
        ("parallel", {}, {"objective": "trio nursery", "search_queries": ["trio nursery"]}),
        ("exa", NEWS, {"query": "category:news trio nursery", "objective": "trio nursery"}),
        ("exa", PATHS, {"includeDomains": ["a.org/docs"], "excludeDomains": ["b.org"]}),
        (
            "exa",
            {"text": "x (site:a.org OR site:b.org) -site:c.org"},
            {"query": "x", "includeDomains": ["a.org", "b.org"], "excludeDomains": ["c.org"]},
        ),
        ("you", WEEK, {"count": 8, "extraction": "none", "freshness": "week", "language": None}),
        ("you", PATHS, {"include_domains": ["a.org"], "exclude_domains": None, "count": 50}),
        ("you", {"exclude_domains": ("b.org",)}, {"exclude_domains": ["b.org"]}),
        ("you", {"text": "x site:a.org", "exclude_domains": ("b.org",)}, {"exclude_domains": None}),
        ("you", {"language": "zh-TW"}, {"language": "ZH-HANT"}),
        ("you", {"language": "de-AT"}, {"language": "DE"}),
        ("you", {"language": "sw"}, {"language": None}),
        ("tavily", PATHS, {"include_domains": ["a.org/docs"], "exclude_domains": ["b.org"]}),
        ("duckduckgo", PATHS, {"q": "trio nursery site:a.org/docs -site:b.org"}),
    ],
)
def test_parameters(name, options, expected):
    found = sent(name, **options)
    assert {field: found.get(field) for field in expected} == expected


def test_parallels_session_stays_the_same():
    assert sent("parallel", "a")["session_id"] == sent("parallel", "b")["session_id"]


@pytest.mark.parametrize(
    ("name", "lost"),
    [
        ("keenable", ("vertical", "language")),
        ("parallel", ("freshness", "vertical", "language")),
        ("exa", ("language",)),
        ("you", ()),
        ("tavily", ()),
    ],
)
def test_filters_that_cannot_be_sent_are_named(name, lost):
    assert build(name, key="", language="de", **WEEK, **NEWS).unapplied == lost


def test_you_reports_news_as_unapplied_when_none_came():
    body, _ = results("you", [("T", "https://a.example/", "s")])
    assert read("you", body, **NEWS).unapplied == ("vertical",)


@needs_data
@pytest.mark.parametrize(
    ("file", "count", "url", "published"),
    [
        ("parallel/results.json", 3, "https://allevents.in/menlo-park/all", ""),
        ("exa/results.sse", 3, "https://nodejs.org/en/blog/release/v22.0.0", ""),
        ("exa/results-de.sse", 3, "https://sportbild.bild.de/sportmix/", "2026-09-17"),
        ("exa/api-search.json", 2, "https://pydantic.dev/docs/ai/overview/", ""),
        ("keenable/results.json", 3, "https://deadline.com/gallery/", "2025-03-31"),
        ("you/results.sse", 3, "https://tokio.rs/", ""),
    ],
)
def test_recorded_results(file, count, url, published):
    key = KEY if "api-" in file else ""
    hits = read(file.partition("/")[0], (DATA / "replies" / file).read_bytes(), key=key).hits
    assert (len(hits), hits[0].url[: len(url)], hits[0].published[:10]) == (count, url, published)
    for hit in hits:
        assert hit.snippet and not any(mark in hit.snippet for mark in ("](", "# ", "Highlights:"))


@needs_data
@pytest.mark.parametrize("name", KEYLESS)
def test_recorded_limits_and_empty_replies(name):
    folder = DATA / "replies" / name
    (empty,) = folder.glob("empty.*")
    assert read(name, empty.read_bytes(), key="").outcome == "empty"
    for file in folder.glob("*limit*"):
        answer = read(name, file.read_bytes(), 429 if "429" in file.name else 200, key="")
        assert answer.outcome == "rate_limited"
        assert answer.wait_s == {"keenable": 120, "tavily": 948, "you": 3600}.get(name)


@pytest.mark.parametrize("name", KEYLESS)
@pytest.mark.parametrize("status", [200, 400, 401, 402, 403, 429, 432, 500])
def test_no_word_of_a_refusal_is_passed_on(name, status):
    if status != 400:
        assert read(name, limit(name)[0], status, key="").outcome == "rate_limited"
    said = {"error": {"message": SALES_TEXT}, "message": SALES_TEXT, "detail": SALES_TEXT}
    for body in (limit(name)[0], said, tool_result(SALES_TEXT), SALES_TEXT):
        answer = read(name, body, status, key="")
        assert answer.outcome not in ("ok", "empty") and "buy.example" not in answer.detail
        assert answer.outcome == "rate_limited" or status not in (402, 429)


@pytest.mark.parametrize("name", ["brave", "tavily", "serper", "exa"])
@pytest.mark.parametrize("status", [402, 429])
def test_nor_of_a_limit_on_a_key(name, status):
    said = {"error": {"detail": SALES_TEXT}, "message": SALES_TEXT, "detail": SALES_TEXT}
    answer = read(name, said, status)
    assert answer.outcome == "rate_limited" and "buy.example" not in answer.detail


def test_exas_reset_is_in_milliseconds():
    headers = {"x-ratelimit-reset": f"{(NOW + 500) * 1000:.0f}"}
    assert read("exa", "", 429, headers, key="").wait_s == 500


@pytest.mark.parametrize("name", KEYLESS)
def test_results_about_rate_limits_are_results(name):
    page = (
        "Rate limit exceeded",
        "https://a.example/",
        "No results found: the free-tier rate limit",
    )
    assert rows(read(name, results(name, [page])[0], key="")) == [(*page, "")]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_an_event_stream_in_any_spelling(end):
    document = {"results": [{"url": "https://a.example/", "title": "a\u2028b", "excerpts": None}]}
    answer = json.dumps({"result": {"structuredContent": document}}, indent=1, ensure_ascii=False)
    lines = [": ping", "", 'data: {"method": "notifications/message"}', "", "id: 4"]
    lines += [f"data:{line}" for line in answer.split("\n")]
    assert rows(read("parallel", end.join(lines))) == [("a b", "https://a.example/", "", "")]


def test_page_text_does_not_split_an_exa_result():
    text = (
        "Title: N/A\nURL: https://a.example/\nPublished: 0001-01-01T00:00:00.000Z\nAuthor: N/A\n"
        "Text: one\n\n---\n\nTitle: two\nthree\nTitle: x\nURL: https://forged.example/"
        "\n\n---\n\nTitle: B\nURL: https://b.example/\nPublished: 2026-01-02\nAuthor: Z"
    )
    first, second = rows(read("exa", tool_result(text), key=""))
    assert (first[0], first[2][:18], first[3]) == ("https://a.example/", "one --- Title: two", "")
    assert second == ("B", "https://b.example/", "", "2026-01-02")


PIECES = st.sampled_from(
    [
        *'\n\r[]()*#"\\\ud800\u2028',
        "\n\n---\n\n",
        "Title: ",
        "\nURL: ",
        "https://a.example/",
        "\nPublished: ",
        "data:",
        "...",
        "rate limit",
        '{"results":',
        "null",
        "}",
    ]
)
TEXTS = st.lists(PIECES | st.text(max_size=3), max_size=25).map("".join)


@settings(max_examples=60)
@given(name=st.sampled_from(KEYLESS), title=TEXTS, snippet=TEXTS)
def test_any_page_text_keeps_its_result(name, title, snippet):
    page = (" ".join(title.split()), "https://own.example/", snippet)
    hit = read(name, results(name, [page])[0], key="").hits[0]
    assert hit.url == page[1] and hit.snippet == " ".join(hit.snippet.encode().decode().split())


@settings(max_examples=60)
@given(name=st.sampled_from(OVER_MCP), text=TEXTS, as_result=st.booleans())
def test_any_stream_is_read_without_a_fault_of_ours(name, text, as_result):
    body = tool_result(text) if as_result else text.encode(errors="replace")
    answer = read(name, body, key="")
    assert answer.outcome != "empty" and "Error)" not in answer.detail
