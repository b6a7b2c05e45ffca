"""What a model types means the same at each source."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from odysseus_web_mcp.messages.search import Freshness, Hit
from odysseus_web_mcp.providers import arxiv_query
from odysseus_web_mcp.providers.common import domains, query_text
from odysseus_web_mcp.ranking.relevance import is_relevant
from tests.providers.calls import build, fields, read


def sent(name, text, **options):
    body = fields(build(name, text, key="", **options))
    body = body.get("params", {}).get("arguments", body)
    keys = ("q", "srsearch", "search_query", "objective", "query")
    return next(body[key] for key in keys if key in body)


@pytest.mark.parametrize(
    ("names", "flag", "exclusion"),
    [
        ("searxng brave serper duckduckgo bing you", 'rm "-rf"', "jaguar -car"),
        ("wikipedia stackexchange", 'rm "-rf"', "jaguar -car"),
        ("github crossref", "rm rf", "jaguar"),
        ("arxiv", "all:rm AND all:rf", "all:jaguar"),
        ("parallel exa keenable tavily", "rm -rf", "jaguar -car"),
    ],
)
def test_a_flag_and_an_exclusion(names, flag, exclusion):
    for name in names.split():
        assert (sent(name, "rm -rf"), sent(name, "jaguar -car")) == (flag, exclusion)


@pytest.mark.parametrize(
    ("typed", "quoted"),
    [
        ("git push --force-with-lease", 'git push "--force-with-lease"'),
        ("what does ls -la do?", 'what does ls "-la" do?'),
        ("why kill -9?", 'why kill "-9"?'),
        ("tar -xzvf", 'tar "-xzvf"'),
        ("ps -aux", 'ps "-aux"'),
        ("find . -name -newer", 'find . "-name" "-newer"'),
        ("java -Xmx512m -Dfile.encoding=UTF-8", 'java "-Xmx512m" "-Dfile.encoding=UTF-8"'),
        ("ffmpeg -c:v", 'ffmpeg "-c:v"'),
        ("make -j4 -O2", 'make "-j4" "-O2"'),
        ("rm -rf -windows", 'rm "-rf" -windows'),
        ("Get-Item a -ErrorAction", 'Get-Item a "-ErrorAction"'),
        ("world cup -2022 -YouTube", None),
        ('"rm -rf" danger', None),
        ('java -island -"west java"', None),
        ("curl -site:a.org", None),
        ("find jobs -remote", None),
        ("ягуар -он 猫 -犬 e-mail a - b", None),
    ],
)
def test_which_words_are_flags(typed, quoted):
    assert sent("brave", typed) == (quoted or typed)


def test_a_source_that_was_not_sent_an_exclusion_has_it_applied_to_its_results():
    items = [
        {"full_name": f"a/{name}", "html_url": f"https://hub.example/{name}"}
        for name in ("jaguar-car", "jaguar-carnivore")
    ]
    (hit,) = read("github", {"items": items}, text="jaguar -car -rf").hits
    assert hit.title == "a/jaguar-carnivore"


@pytest.mark.parametrize(
    "text",
    [
        "parser created:>2024-01-01 is:public",
        'parser -language:"Jupyter Notebook" stars:10..* archived:false',
        "good-first-issues:>2 pushed:>=2025-01-01 -is:fork",
    ],
)
def test_githubs_qualifiers_pass_whole(text):
    assert sent("github", text) == text


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("au:Hinton dropout", "au:Hinton AND all:dropout"),
        ('ti:"deep nets" ANDNOT cat:cs.CV', 'ti:"deep nets" ANDNOT cat:cs.CV'),
        ("the (au:Li OR au:Wu) -cat:math.GT", "(au:Li OR au:Wu) ANDNOT cat:math.GT"),
        ("OR cats OR (dogs", "all:cats OR (all:dogs)"),
    ],
)
def test_arxivs_fields_and_operators(typed, expected):
    assert sent("arxiv", typed) == expected


def test_freshness_binds_all_of_an_arxiv_query():
    assert sent("arxiv", "au:A OR au:B", freshness=Freshness.DAY).startswith("(au:A OR au:B) AND ")


@pytest.mark.parametrize(
    ("typed", "ids"),
    [
        ("explain arXiv:1706.03762v5, please", "1706.03762v5"),
        ("https://arxiv.org/pdf/2005.14165.pdf vs 1810.04805.", "2005.14165,1810.04805"),
        ("arxiv.org/abs/hep-th/9901001", "hep-th/9901001"),
        ("math.GT/0309136", "math/0309136"),
        ("10.1145/3212.33307 1234.5678 issues/1201234", None),
    ],
)
def test_arxiv_ids(typed, ids):
    assert fields(build("arxiv", typed)).get("id_list") == ids


@pytest.mark.parametrize(
    "query",
    [
        "au:Vaswani cat:cs.CL",
        "attention created:>2024-01-01 license:apache-2.0 archived:false",
        "please give a short summary and critique of the methods used in 1706.03762v5",
    ],
)
def test_qualifiers_and_ids_do_not_make_results_irrelevant(query):
    hit = Hit("Attention is all you need", "https://arxiv.org/abs/1706.03762", "", "arxiv")
    assert is_relevant(query, [hit])


@pytest.mark.parametrize(
    ("url", "covered"),
    [
        ("https://github.com/python", True),
        ("https://www.github.com/Python/cpython?tab=1", True),
        ("https://github.com/%70ython/", True),
        ("https://github.com/python-trio", False),
        ("https://github.com/a/python", False),
        ("https://github.com/python/../other", False),
        ("https://github.com.example/python", False),
    ],
)
def test_a_path_matches_whole_segments(url, covered):
    assert domains.covers(["github.com/python"], url) == covered


@pytest.mark.parametrize(
    ("site", "url"),
    [
        ("a.org/library/asyncio", "https://a.org/library/asyncio-task.html"),
        ("Bücher.example.", "https://xn--bcher-kva.example/"),
        ("*.edu", "https://a.edu/"),
    ],
)
def test_a_typed_site_keeps_what_a_web_engine_would(site, url):
    hits = [Hit("", link, "", "") for link in (url, "https://a.org/")]
    assert query_text.obeying_site_operators(f"x site:{site}", hits) == hits[:1]


@settings(max_examples=100)
@given(
    st.lists(
        st.sampled_from([*'() -"\0', "OR", "ANDNOT", "au:", "x", "site:", "a.org", "-rf", " "]),
        max_size=14,
    ).map("".join)
)
def test_any_query_gives_arxiv_whole_clauses(text):
    words = arxiv_query.search_query(text).replace("(", "").replace(")", "").split()
    assert not {"AND", "OR", "ANDNOT"} & {*words[:1], *words[-1:]}
    assert query_text.obeying_exclusions(text, []) == []
    assert bool(query_text.site_operators(text).text) == bool(text)
