"""Empty, blocked, limited and broken are told apart."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from odysseus_web_mcp.providers.common.answers import SPENT_QUOTA_WAIT_S
from odysseus_web_mcp.providers.registry import PROVIDERS
from tests.providers.calls import KEY, NOW, read

EMPTY = {
    "searxng": {"results": [], "unresponsive_engines": []},
    "brave": {"type": "search", "query": {"original": "x"}},
    "tavily": {"results": []},
    "serper": {"organic": []},
    "duckduckgo": '<div class="web-result"><span class="no-results">None</span></div>',
    "wikipedia": {"query": {"search": []}},
    "bing": '<ol id="b_results"><li class="b_no">None</li></ol>',
    "bing_news": "<rss><channel><title>x</title></channel></rss>",
    "arxiv": "<feed><title>x</title></feed>",
    "crossref": {"message": {"items": []}},
    "stackexchange": {"items": []},
    "github": {"items": []},
    "exa": {"results": []},
    "keenable": {"results": []},
    "parallel": {"result": {"structuredContent": {"results": []}}},
    "you": {"result": {"structuredContent": {"results": {"web": []}}}},
}
CAPTCHA = '<title>Search</title><div id="turnstile-widget"></div>'
BRAVE_WINDOWS = {"x-ratelimit-limit": "1, 2000", "x-ratelimit-reset": "1, 9000"}
GITHUB_SPENT = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": f"{NOW + 40:.0f}"}
each_provider = pytest.mark.parametrize("name", PROVIDERS)
quick = settings(derandomize=True, deadline=None, max_examples=40)


@each_provider
def test_empty_needs_the_providers_word_and_a_good_status(name):
    assert read(name, EMPTY[name]).outcome == "empty"
    assert read(name, EMPTY[name], 500).outcome == "error"
    assert read(name, "", 302).outcome == "error"


@each_provider
@pytest.mark.parametrize(
    "body",
    [
        "",
        "{}",
        "[]",
        "null",
        "<html><p>New look</p></html>",
        '{"results": [{}], "items": [{}], "organic": [1]}',
    ],
)
def test_an_unknown_shape_is_an_error(name, body):
    answer = read(name, body)
    assert (answer.outcome, answer.query_fault) == ("error", False)
    assert "unknown shape" in answer.detail


@each_provider
@pytest.mark.parametrize("after", ["120", "Mon, 15 Jun 2026 12:02:00 GMT"])
def test_retry_after(name, after):
    answer = read(name, "slow down", 429, {"retry-after": after})
    assert (answer.outcome, answer.wait_s, answer.ask_again_as) == ("rate_limited", 120, "")


@pytest.mark.parametrize(
    ("name", "status", "body", "outcome", "said"),
    [
        ("duckduckgo", 200, '<form id="challenge-form"></form>', "blocked", "CAPTCHA"),
        ("duckduckgo", 202, "", "blocked", "202"),
        ("duckduckgo", 418, "", "blocked", "418"),
        ("bing", 200, CAPTCHA, "blocked", "CAPTCHA"),
        ("bing_news", 200, CAPTCHA, "blocked", "CAPTCHA"),
        (
            "searxng",
            200,
            {"results": [], "unresponsive_engines": [["a", "timeout"]]},
            "error",
            "a: timeout",
        ),
        (
            "searxng",
            200,
            '<table><tr><td class="engine-name">a<td class="response-error">down',
            "error",
            "a: down",
        ),
        (
            "brave",
            422,
            {"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}},
            "unauthorized",
            "BRAVE_API_KEY",
        ),
        ("tavily", 401, {"detail": {"error": f"{KEY} is wrong"}}, "unauthorized", "[key] is wrong"),
        ("serper", 403, {"message": "Unauthorized."}, "unauthorized", "SERPER_API_KEY"),
        ("wikipedia", 200, {"error": {"code": "ratelimited"}}, "rate_limited", "later"),
        (
            "wikipedia",
            200,
            {"error": {"code": "internal_api_error"}},
            "error",
            "internal_api_error",
        ),
        ("arxiv", 503, "Rate exceeded.", "rate_limited", "later"),
        ("arxiv", 200, '<!DOCTYPE feed [<!ENTITY a "b">]><feed>&a;</feed>', "error", "not plain"),
        ("bing", 200, "<div>" * 5000, "error", "far more markup"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_failures_of_the_provider(name, status, body, outcome, said):
    answer = read(name, body, status)
    assert (answer.outcome, answer.query_fault) == (outcome, "engines failed" in answer.detail)
    assert said in answer.detail and KEY not in answer.detail


@pytest.mark.parametrize(
    ("name", "status", "body"),
    [
        ("searxng", 400, {"error": "why"}),
        ("brave", 422, {"error": {"code": "VALIDATION", "detail": "why"}}),
        ("tavily", 400, {"detail": {"error": "why"}}),
        ("serper", 400, {"message": "why"}),
        ("wikipedia", 200, {"error": {"code": "cirrussearch-query-too-long", "info": "why"}}),
        (
            "arxiv",
            200,
            "<feed><entry><id>http://arxiv.org/api/errors#x</id><summary>why</summary></entry></feed>",
        ),
        ("crossref", 400, {"message": [{"message": "why"}]}),
        ("stackexchange", 400, {"error_id": 400, "error_message": "why"}),
        ("github", 422, {"errors": [{"message": "why"}]}),
    ],
)
def test_a_refused_query_says_why_and_spares_the_provider(name, status, body):
    answer = read(name, body, status)
    assert (answer.outcome, answer.query_fault, answer.ask_again_as) == ("error", True, "")
    assert "(why)" in answer.detail


@pytest.mark.parametrize(
    ("name", "status", "body", "options", "variant"),
    [
        ("searxng", 403, "Forbidden", {}, "html"),
        ("searxng", 429, "Too Many Requests", {}, "html"),
        ("duckduckgo", 200, "<p>New look</p>", {}, "once:lite"),
        ("brave", 422, {}, {"language": "ja"}, "once:plain"),
        ("tavily", 400, {}, {"include_domains": ("org",)}, "once:plain"),
        ("serper", 400, {"message": "Query pattern not allowed"}, {}, "once:plain"),
        ("wikipedia", 302, "", {"language": "tlh"}, "once:plain"),
    ],
)
def test_another_variant_is_asked_for_once(name, status, body, options, variant):
    assert read(name, body, status, **options).ask_again_as == variant
    assert read(name, body, status, variant=variant, **options).ask_again_as == ""


@pytest.mark.parametrize(
    ("name", "status", "body", "headers", "wait_s"),
    [
        ("brave", 429, {}, BRAVE_WINDOWS | {"x-ratelimit-remaining": "0, 5"}, 1),
        (
            "brave",
            429,
            {},
            BRAVE_WINDOWS | {"x-ratelimit-remaining": "0, 0", "x-ratelimit-limit": "1, 0"},
            1,
        ),
        ("brave", 200, EMPTY["brave"], BRAVE_WINDOWS | {"x-ratelimit-remaining": "0, 5"}, None),
        ("brave", 200, EMPTY["brave"], BRAVE_WINDOWS | {"x-ratelimit-remaining": "0, 0"}, 9000),
        ("brave", 429, {"error": {"code": "QUOTA_LIMITED"}}, {}, SPENT_QUOTA_WAIT_S),
        ("tavily", 432, {}, {}, SPENT_QUOTA_WAIT_S),
        ("serper", 400, {"message": "Not enough credits"}, {}, SPENT_QUOTA_WAIT_S),
        ("stackexchange", 200, {"items": [], "backoff": 10}, {}, 10),
        ("stackexchange", 200, {"items": [], "quota_remaining": 0}, {}, SPENT_QUOTA_WAIT_S),
        (
            "stackexchange",
            400,
            {"error_id": 502, "error_message": "more requests available in 77 seconds"},
            {},
            77,
        ),
        ("github", 200, {"items": []}, GITHUB_SPENT, 40),
        ("github", 403, {}, GITHUB_SPENT, 40),
        ("github", 403, {}, {"retry-after": "30"}, 30),
        ("github", 403, {}, {"x-ratelimit-remaining": "0"}, 60),
        ("arxiv", 406, "", {}, None),
        ("arxiv", 503, "", {"retry-after": "9"}, 9),
        ("github", 403, {"message": "a secondary rate limit"}, {}, 60),
    ],
)
def test_waits(name, status, body, headers, wait_s):
    answer = read(name, body, status, headers)
    assert (answer.outcome, answer.wait_s) == ("empty" if status == 200 else "rate_limited", wait_s)


@each_provider
@quick
@given(
    body=st.binary(max_size=200) | st.text(max_size=200),
    status=st.sampled_from([200, 204, 400, 403, 503]),
)
def test_garbage_is_never_an_answer(name, body, status):
    answer = read(name, body, status)
    assert answer.outcome not in ("ok", "empty") and answer.detail


ODD_VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(st.characters(), max_size=12),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("date-parts"), inner),
    max_leaves=3,
)
FIELDS = "title content snippet description body date published age tags author creation_date"


@pytest.mark.parametrize(
    "name", ["searxng", "brave", "tavily", "serper", "stackexchange", "github"]
)
@quick
@given(odd=st.dictionaries(st.sampled_from(FIELDS.split()), ODD_VALUES, max_size=5))
def test_odd_fields_cost_no_result(name, odd):
    results = [odd | dict.fromkeys(["url", "link", "html_url"], "https://a.example/")]
    (hit,) = read(name, dict.fromkeys(["results", "organic", "items"], results)).hits
    for text in (hit.title, hit.snippet, hit.published):
        assert text.encode().decode() == " ".join(text.split())
        assert all(character >= " " for character in text)
