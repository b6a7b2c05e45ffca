"""Real replies, each with the outcome that its data set gives."""

import re

import pytest

from tests.providers.recordings import OFF_TOPIC, WITH_RESULTS, recorded
from tests.support.shared_data import needs_data

pytestmark = needs_data


@pytest.mark.parametrize("file", WITH_RESULTS)
def test_results(file):
    _, count, first_url = WITH_RESULTS[file]
    answer = recorded(file)
    assert (answer.outcome, len(answer.hits), answer.hits[0].url) == ("ok", count, first_url)
    for hit in answer.hits:
        assert hit.title and hit.snippet
        assert not re.search(
            r"</?(b|strong|span)\b|&(amp|quot|#\w+);|\*\*\w", hit.title + hit.snippet
        )
        assert not re.search(r"duckduckgo\.com|bing\.com", hit.url)


@pytest.mark.parametrize(
    ("file", "status", "outcome"),
    [
        ("duckduckgo/html-no-results.html", 200, "empty"),
        ("duckduckgo/lite-no-results.html", 200, "empty"),
        ("duckduckgo/html-captcha.html", 200, "blocked"),
        ("duckduckgo/lite-captcha.html", 200, "blocked"),
        ("duckduckgo/html-captcha.html", 202, "blocked"),
        ("bing/captcha.html", 200, "blocked"),
        ("wikipedia/no-results.json", 200, "empty"),
        ("searxng/local-empty.json", 200, "empty"),
        ("searxng/local-empty.html", 200, "empty"),
        ("searxng/local-engines-down.json", 200, "error"),
        ("searxng/local-engines-down.html", 200, "error"),
    ],
)
def test_replies_without_results(file, status, outcome):
    answer = recorded(file, status)
    assert (answer.outcome, answer.hits) == (outcome, ())
    assert "unknown shape" not in answer.detail


def test_searxng_with_json_off_is_asked_for_html():
    assert recorded("searxng/local-json-off-403.html", 403).ask_again_as == "html"


def test_searxng_gives_the_same_hits_in_both_formats():
    hits = recorded("searxng/local-results.json").hits
    assert hits == recorded("searxng/local-results.html").hits
    assert hits[0].title == "Trio nursery guide, part 1 <T> & more"


@pytest.mark.parametrize(
    ("file", "place", "published"),
    [
        ("duckduckgo/html-with-ad.html", 0, "2026-03-02"),
        (OFF_TOPIC, 1, "2025-12-31"),
        ("brave/web.json", 2, "2017-11-19"),
        ("wikipedia/search.json", 0, ""),
    ],
)
def test_dates(file, place, published):
    assert recorded(file).hits[place].published == published
