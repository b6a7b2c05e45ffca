import pytest

from odysseus_web_mcp.messages.search import Hit
from odysseus_web_mcp.ranking.fusion import fuse


def fused(*rankings):
    return fuse(
        [[Hit(page, f"https://{page}.example/", "", "p") for page in pages] for pages in rankings]
    )


@pytest.mark.parametrize(
    ("rankings", "order"),
    [
        ([], ""),
        (["", ""], ""),
        (["cab"], "cab"),
        (["ab", "cd"], "acbd"),
        (["abx", "cdx"], "xacbd"),
        (["abc", "bca", "cab"], "abc"),
        (["abbb"], "ab"),
    ],
)
def test_order(rankings, order):
    assert "".join(hit.title for hit, _ in fused(*rankings)) == order


def test_scores_are_reciprocal_ranks_over_the_best():
    assert [score for _, score in fused("ab", "a")] == [1.0, pytest.approx((1 / 62) / (2 / 61))]


def test_twins_pool_what_they_know():
    first = Hit("First", "http://www.a.example/x/", "short", "one")
    second = Hit("Second", "https://a.example/x", "a longer snippet", "two", "2026-01-02")
    merged = Hit("First", second.url, second.snippet, "one", second.published)
    assert fuse([[first], [second]]) == [(merged, 1.0)]


def test_the_untracked_spelling_wins_and_a_primary_key_is_no_tracker():
    urls = ["https://a.example/?pk_id=1&utm_source=x", "https://a.example/?pk_id=1"]
    fused = fuse([[Hit("t", url, "", "p")] for url in [*urls, "https://a.example/?pk_id=2"]])
    assert [hit.url for hit, _ in fused] == [urls[1], "https://a.example/?pk_id=2"]
