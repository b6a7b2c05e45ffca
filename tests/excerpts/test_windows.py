import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from odysseus_web_mcp.excerpts.views.windows import json_size, take_window
from odysseus_web_mcp.messages.excerpts import Budget
from tests.excerpts.texts import budgets, pages, within


def windows(text, budget):
    start = "0"
    while start:
        excerpt = take_window(text, int(start), budget)
        yield excerpt
        start = excerpt.resume


def first(text, chars):
    return take_window(text, 0, Budget(chars)).content


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_json_size_is_what_json_takes(text):
    assert json_size(text) == len(json.dumps(text, ensure_ascii=False).encode()) - 2


@settings(derandomize=True, deadline=None, max_examples=200)
@given(pages, budgets)
def test_windows_join_exactly_and_keep_to_the_budget(text, budget):
    parts = list(windows(text, budget))
    assert "".join(part.content for part in parts) == text
    for part in parts:
        ((start, end),) = part.spans
        assert part.content == text[start:end]
        assert within(part.content, budget)
        assert part.content or not text


@pytest.mark.parametrize(
    ("stop", "after"),
    [
        ("\n\n", "a\nb. c d"),
        ("\n", "b. c d"),
        (". ", "c d"),
        ("。", "次の文"),
        ("},", '{"a":1,"b"'),
        (" ", "c,d"),
    ],
)
def test_ends_at_the_best_boundary(stop, after):
    assert first("x" * 80 + stop + after + "y" * 100, 100) == "x" * 80 + stop


def test_does_not_waste_the_budget_on_an_early_paragraph_end():
    assert len(first("Short.\n\n" + "word " * 100, 100)) > 90


@pytest.mark.parametrize("title", ["## Next\n\n", "[Page 2]\n", "# One\n\n## Two\n\n"])
def test_a_title_stays_with_its_text(title):
    assert first("x" * 75 + "\n\n" + title + "y" * 200, 100) == "x" * 75 + "\n\n"


@pytest.mark.parametrize("cluster", ["e\u0301\u0323", "👩\u200d💻", "🇯🇵", "क्षि", "👍🏽", "ที่"])
@pytest.mark.parametrize("chars", [25, 26, 27])
def test_keeps_combining_sequences_whole(cluster, chars):
    for part in windows(cluster * 60, Budget(chars)):
        assert part.content == cluster * (len(part.content) // len(cluster))


def test_bytes_bind_before_characters():
    assert take_window("語" * 500, 0, Budget(400, 300)).content == "語" * 100
    assert take_window('"' * 500, 0, Budget(400, 300)).content == '"' * 150


@pytest.mark.parametrize("start", [-1, 4])
def test_refuses_a_start_outside_the_text(start):
    with pytest.raises(ValueError, match="cannot start"):
        take_window("abc", start, Budget(100))
