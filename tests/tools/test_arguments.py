import pytest
from hypothesis import given
from hypothesis import strategies as st

from odysseus_web_mcp.mcp_edge.schemas import FETCH, SEARCH
from odysseus_web_mcp.messages.excerpts import Reading, View
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.net.urls import parse_typed_url
from odysseus_web_mcp.tools.fetch.arguments import parse_fetch
from odysseus_web_mcp.tools.fetch.cursors import decode_cursor, encode_cursor
from odysseus_web_mcp.tools.search.arguments import parse_search

URL = "https://site.example/"
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.just(URL),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=4,
)
READINGS = st.builds(
    Reading,
    view=st.sampled_from(View),
    pages=st.sampled_from(["", "2,7-9"]),
    focus=st.text(),
    find=st.text(),
    resume=st.text("0123456789abz_-"),
)


@pytest.mark.parametrize(
    "loose",
    [
        {"query": " a  b ", "count": "3", "mode": "Grounding", "exclude_domains": "X.example"},
        {
            "queries": '["a b"]',
            "count": 3.0,
            "mode": "GROUNDING",
            "exclude_domains": '["x.example"]',
        },
        {
            "queries": ["a b", "", "a b"],
            "count": 3,
            "mode": "grounding",
            "exclude_domains": ["https://x.example/", "*.x.example"],
            "freshness": None,
            "vertical": "",
            "include_domains": [],
        },
    ],
)
def test_loose_search_arguments_mean_the_strict_ones(loose):
    strict = {"queries": ["a b"], "count": 3, "mode": "grounding", "exclude_domains": ["x.example"]}
    assert parse_search(loose) == parse_search(strict)


def test_a_query_that_looks_like_a_list_is_still_a_query():
    assert parse_search({"queries": "[SOLVED] boot loop"}).queries[0].text == "[SOLVED] boot loop"
    assert parse_search({"queries": "a", "language": "PT_br"}).queries[0].language == "pt-BR"


def test_loose_fetch_arguments():
    call = parse_fetch(
        {"urls": URL, "url": "", "fresh": "True", "max_chars": "5", "pages": [3, 1, 2]}
    )
    assert (call.urls, call.is_batch, call.fresh) == ((URL,), True, True)
    assert (call.max_chars, call.reading.pages) == (200, "1-3")
    assert parse_fetch({"url": URL, "max_chars": 10**9}).max_chars == 80_000
    assert parse_fetch({"url": f'["{URL}"]', "pages": "All"}) == parse_fetch({"url": URL})


@pytest.mark.parametrize("between", [", ", "\n", " ", ";\r\n  "])
def test_urls_in_one_string_are_told_apart(between):
    urls = (f"{URL}a b", f"{URL}?via=x,{URL}")
    assert parse_fetch({"urls": between.join(urls)}).urls == urls
    with pytest.raises(Failure, match="several in `urls`"):
        parse_fetch({"url": between.join(urls)})


def test_urls_may_come_in_a_code_fence():
    assert parse_fetch({"url": f"```text\n{URL}\n```\n"}).urls == (URL,)
    assert parse_fetch({"urls": f"```\n{URL}a\n{URL}b\n```"}).urls == (f"{URL}a", f"{URL}b")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (" <https://Site.example/a b> ", "https://site.example/a%20b"),
        ("site.example:8443/a?b#c", "https://site.example:8443/a?b#c"),
        ("//site.example", "https://site.example/"),
        ("(https://site.example/a_(b))", "https://site.example/a_(b)"),
        ("[https://site.example/a.]", "https://site.example/a."),
        ("**«site.example/a»**!", "https://site.example/a"),
        ("`https://site.example/a?`:", "https://site.example/a?"),
        ("[A](https://site.example/a 'Title')", "https://site.example/a"),
        ("[2001:db8::1]", "https://[2001:db8::1]/"),
        ("HTTP://bücher.example:80/../x", "http://xn--bcher-kva.example/x"),
    ],
)
def test_loose_urls(typed, meant):
    assert str(parse_typed_url(typed)) == meant


@pytest.mark.parametrize(
    "typed",
    [
        "ftp://a.example/",
        "file:///etc/hosts",
        "javascript:go()",
        "/etc/hosts",
        "a b",
        "(https://site.example/",
        "→https://site.example/",
        URL + "x" * 8192,
    ],
)
def test_bad_urls(typed):
    with pytest.raises(Failure, match="`url`"):
        parse_typed_url(typed)


@pytest.mark.parametrize(
    ("parse", "arguments", "named"),
    [
        (parse_search, {}, "`queries`"),
        (parse_search, {"queries": list("abcd")}, "1 to 3"),
        (parse_search, {"queries": "x" * 401}, "400"),
        (parse_search, {"queries": "a", "count": 21}, "`count`"),
        (parse_search, {"queries": "a", "count": True}, "`count`"),
        (parse_search, {"queries": "a", "freshness": "hour"}, "day, week, month, year"),
        (parse_search, {"queries": "a", "language": "Klingon!"}, "`language`"),
        (parse_search, {"queries": "a", "include_domains": ["a|b"]}, "`include_domains`"),
        (parse_search, {"queries": "a", "verticle": "news"}, "Did you mean `vertical`"),
        (parse_fetch, {}, "exactly one"),
        (parse_fetch, {"url": URL, "evidence_id": "a"}, "exactly one"),
        (parse_fetch, {"urls": [URL] * 9}, "1 to 8"),
        (parse_fetch, {"url": {"href": URL}}, "`url` takes a string"),
        (parse_fetch, {"url": URL, "pages": "5-2"}, "`pages`"),
        (parse_fetch, {"url": URL, "pages": 0}, "`pages`"),
        (parse_fetch, {"url": URL, "max_chars": "lots"}, "`max_chars`"),
        (parse_fetch, {"url": URL, "fresh": "maybe"}, "true or false"),
        (parse_fetch, {"cursor": "abc"}, "`cursor` is damaged"),
    ],
)
def test_a_refusal_names_the_argument_and_what_it_takes(parse, arguments, named):
    with pytest.raises(Failure, match=named) as caught:
        parse(arguments)
    assert caught.value.code is Code.INVALID_ARGUMENT


@pytest.mark.parametrize(
    ("parse", "tool", "valid"),
    [(parse_search, SEARCH, {"queries": "a"}), (parse_fetch, FETCH, {"url": URL})],
)
@given(data=st.data())
def test_any_json_is_read_or_refused(parse, tool, valid, data):
    names = st.sampled_from(list(tool["inputSchema"]["properties"]))
    try:
        assert parse(valid | data.draw(st.dictionaries(names, JSON, max_size=2)))
    except Failure as failure:
        assert failure.code is Code.INVALID_ARGUMENT


@given(READINGS)
def test_a_cursor_holds_its_reading(reading):
    assert decode_cursor(encode_cursor("0" * 20, reading)) == ("0" * 20, reading)


@given(READINGS, st.data())
def test_any_slip_in_a_cursor_is_noticed(reading, data):
    cursor = encode_cursor("0" * 20, reading)
    at = data.draw(st.integers(0, len(cursor) - 1))
    slip = data.draw(st.text(max_size=1).filter(lambda text: text != cursor[at]))
    with pytest.raises(Failure, match="damaged"):
        decode_cursor(cursor[:at] + slip + cursor[at + 1 :])


@pytest.mark.parametrize(
    "huge",
    [{"url": "a" * 300_000}, {"urls": ["a"] * 5000}, {"url": "a", "view": [{"a": [0] * 5000}]}],
)
def test_a_huge_argument_is_refused_before_it_is_read(huge):
    with pytest.raises(Failure, match=r"is far too long.*8,192"):
        parse_fetch(huge)
