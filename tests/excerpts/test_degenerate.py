"""Repetitive input, on which a backtracking or quadratic search would not end."""

import json
import random
import time
from contextlib import contextmanager

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from odysseus_web_mcp.excerpts.find.phrases import find_phrase
from odysseus_web_mcp.excerpts.find.quotes import Occurrences
from odysseus_web_mcp.excerpts.focus.passages import focus
from odysseus_web_mcp.excerpts.json_places import pointers_at, value_span
from odysseus_web_mcp.excerpts.views.diff import diff
from odysseus_web_mcp.excerpts.views.inline_links import inline_links
from odysseus_web_mcp.excerpts.views.json_outline import json_outline
from odysseus_web_mcp.markdown import marks
from odysseus_web_mcp.messages.documents import Heading, Link, Text
from odysseus_web_mcp.messages.excerpts import Budget, Form, Places
from tests.excerpts.texts import budgets, pages, within

ATOMS = [*"-0 \n[](`*_|#>=.\\e", "\u0301", "\u0316", "語", "1. ", "](", "ﷺ", "a b"]
units = st.lists(st.sampled_from(ATOMS), min_size=1, max_size=4).map("".join)


@contextmanager
def quickly():
    """In CPU time, and far above what linear work takes."""
    started = time.process_time()
    yield
    assert time.process_time() - started < 3


@pytest.mark.parametrize(
    ("text", "phrase", "matches"),
    [
        ("-" * 72, "- " * 20 + "cut here", 0),
        ("-" * 72 + " cut here", "- " * 20 + "cut here", 1),
        ("0 " * 180_000, "0 " * 100 + "1", 0),
        ("a" + "\u0301\u0316" * 60_000 + " needle", "needle", 1),
        ("é" * 100_000, "é" * 400 + "e", 0),
    ],
    ids=range(5),
)
def test_phrases_that_once_stalled(text, phrase, matches):
    with quickly():
        assert find_phrase(text, phrase, Budget(8000)).matches == matches


@settings(max_examples=25)
@given(units, units, st.integers(1, 200))
def test_find_focus_and_diff_on_one_unit_repeated(unit, other, repeats):
    text = unit * (20_000 // len(unit))
    phrase, budget = (unit * repeats + other)[-1000:], Budget(500, 600)
    with quickly():
        found = find_phrase(text + other, phrase, budget, places=Places("line"), form=Form.PLAIN)
        assert found.matches or Occurrences(text + other, phrase).near_miss()
        assert within(found.content, budget)
        assert within(find_phrase(text, phrase + "q", budget).content, budget)
        passages = focus(text, phrase, budget)
        assert not passages or within(passages.content, budget)
        assert "q" in diff(text, text[:999] + "q" + text[999:])


@pytest.mark.parametrize("item", ['{"a": 1,},\n', "word,\n", "/*,"])
def test_json_with_a_fault_in_every_item(item):
    text = f"[{' ' * 2_000_000}0,{item * 20_000}"
    with quickly():
        assert json_outline(text).startswith("array, ")


@pytest.mark.parametrize("last", ["1.25e10", "false", r'"\ud83d\ude00 and more words after it"'])
def test_a_json_value_is_found_whole_wherever_a_slice_ends(last):
    for padding in range(990, 1030):
        text = f'{{"a": ["{"x" * padding}", {last}], "b": {"1" * padding}.5e3}}'
        for key, value in json.loads(text).items():
            assert json.loads(text[slice(*value_span(text, f"/{key}"))]) == value


def test_any_json_soup_has_an_outline_of_whole_lines():
    pieces = [*'{}[]":,1\\\n e-', '"a"', "//", "/*", "*/", "\\ud800", "null", ")]}'", "```"]
    chance = random.Random(1)
    for _ in range(2000):
        text = chance.choice("[{") + "".join(chance.choices(pieces, k=chance.randint(0, 14)))
        assert all(line.lstrip().startswith("- ") for line in json_outline(text).splitlines()[1:])
        assert len(pointers_at(text, range(len(text)))) == len(text)


@given(pages, budgets, st.sampled_from(["line", "page", "section", "pointer"]))
def test_places_keep_to_the_budget_and_the_cursor_ends(text, budget, by):
    resume, places = "", Places(by, (Heading(1, "", "a ]b", 3),))
    while True:
        excerpt = find_phrase(text, "apple pie", budget, resume, places)
        assert within(excerpt.content, budget)
        if not excerpt.resume:
            break
        assert int(excerpt.resume) > int(resume or 0)
        resume = excerpt.resume


def test_a_text_cannot_forge_a_place():
    text = "[at #L99]\nneedle"
    content = find_phrase(
        text, "needle", Budget(500), places=Places("line"), form=Form.PLAIN
    ).content
    assert content == "[at #L2]\n\\[at #L99]\nneedle"


@given(st.text("[]()\\`<>!x: ", max_size=12), st.text("[]()\\x", max_size=8))
@example("<me@b.example>", "")
@example("<git+ssh://b.example>", "")
@example("<a href=//b.example>", "")
def test_a_link_has_one_target_whatever_its_text_and_address(label, path):
    pyromark = pytest.importorskip("pyromark")
    html = pyromark.html(marks.link(f"a{label}", f"http://a.example/{path}"))
    assert html.count("<a ") == 1
    assert html.startswith('<p><a href="http://a.example/') and html.endswith("</a></p>\n")


def test_links_go_around_their_words_or_at_the_end_of_their_page():
    links = [Link("http://a.example/", "tide table"), Link("http://b.example/", "")]
    content = "[Page 1]\nSee the tide\ntable, or [x](http://evil.example/).\n\n[Page 2]\nEnd."
    text = Text(content, anchors={"2": content.index("[Page 2]")}, link_spots=((0, 0), (0, 1)))
    linked = inline_links(text, links, is_paged=True)
    assert linked.content == (
        "[Page 1]\nSee the [tide table](http://a.example/), or [x]\\(http://evil.example/). "
        "[link](http://b.example/)\n\n[Page 2]\nEnd."
    )
    assert linked.content[linked.anchors["2"] :].startswith("[Page 2]")


def test_a_link_that_is_written_with_escapes_is_not_added_again():
    link = Link("http://a.example/a)b", "Tides")
    text = Text(marks.link(link.text, link.url), link_spots=((0, 0),))
    assert inline_links(text, [link]).content == text.content
