import json
import random
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from odysseus_web_mcp.excerpts.find.phrases import find_phrase
from odysseus_web_mcp.excerpts.focus.passages import focus
from odysseus_web_mcp.excerpts.focus.stitching import Diff
from odysseus_web_mcp.excerpts.json_escapes import unescape
from odysseus_web_mcp.excerpts.views import diff as diff_module
from odysseus_web_mcp.excerpts.views.diff import diff
from odysseus_web_mcp.messages.excerpts import Budget
from tests.excerpts.texts import pages, within

lines = st.lists(
    st.sampled_from(["a", "b", "c", "- a", "+ b", "## A", "### B", "|a|", "|-|", "```"])
)


def signed(shown, sign):
    return [line[2:] for line in shown.split("\n") if line.startswith(f"{sign} ")]


def check_balance(old, new):
    shown = diff("\n".join(old), "\n".join(new))
    assert bool(shown) == (old != new)
    assert Counter(old + signed(shown, "+")) == Counter(new + signed(shown, "-"))
    return shown


@given(lines, lines)
def test_the_old_lines_with_the_changes_are_the_new_lines(old, new):
    check_balance(old, new)


@given(pages, pages)
def test_any_two_texts(old, new):
    assert diff(old, old + "\n\n") == ""
    assert len(diff(old, new)) <= 1000 + 20 * len(old + new)


def test_texts_of_many_windows_still_line_up(monkeypatch):
    monkeypatch.setattr(diff_module, "_WINDOW", 20)
    chance = random.Random(1)
    for _ in range(100):
        sides = [
            chance.choices("ab" * chance.randint(1, 2) + "c", k=chance.randrange(99)) for _ in "ab"
        ]
        check_balance(*sides)
    old = [f"entry {n}" for n in range(500)]
    new = [*(f"fresh {n}" for n in range(99)), *old[:200], *old[250:]]
    shown = check_balance(old, new)
    assert (signed(shown, "+"), signed(shown, "-")) == (new[:99], old[200:250])


def test_a_new_release_in_a_changelog():
    old = "# Log\n\n## 1.0\n\n### Fixed\n\n- Bugs\n\n## 0.9\n\n- First\n\nUpdated in May."
    new = old.replace("## 1.0", "## 1.1\n\n### Fixed\n\n- Bugs\n\n## 1.0").replace("May", "June")
    assert diff(old, new) == (
        "# Log\n+ ## 1.1\n+ ### Fixed\n+ - Bugs\n\n## 0.9\n- Updated in May.\n+ Updated in June."
    )


def test_a_row_comes_with_its_header_and_a_bare_value_with_its_label():
    table = "| Service | State |\n|---|---|\n| Mail | up |\n| API | {} |"
    assert diff(table.format("up"), table.format("down")) == (
        "  | Service | State |\n- | API | up |\n+ | API | down |"
    )
    cards = "Mail\n\nWorking\n\nAPI\n\n{}\n\nWeb\n\nWorking"
    assert diff(cards.format("Working"), cards.format("Down")) == "  API\n- Working\n+ Down"


def test_only_the_changed_part_of_a_long_line_is_shown():
    records = json.dumps([{"id": n, "state": "up"} for n in range(5000)])
    shown = diff(records, records.replace('4321, "state": "up', '4321, "state": "down'))
    assert len(shown) < 100 and '4321, "state": "down' in shown


def test_a_changed_row_of_a_csv_file_comes_under_its_header():
    old = "Report\r\n\r\nid;town\r\n" + "".join(f"{n};town {n}\r\n" for n in range(50))
    new = old.replace("town 40", "city 40").replace("Report", "Census")
    assert diff(old, new, is_file=True) == (
        "- Report\n+ Census\n\n  id;town\n- 40;town 40\n+ 40;city 40"
    )


@pytest.mark.parametrize("separator", "\v\f\x1c\x85\u2028\u2029")
def test_no_line_break_lets_a_page_write_a_mark(separator):
    assert diff("Open today.", f"Open today.{separator}- Closed today.") == "+ - Closed today."


def test_nor_does_a_line_break_that_json_escapes():
    assert unescape(r'+ "caf\u00e9\u2028- x"') == r'+ "café\u2028- x"'


def test_a_text_file_has_no_page_lines():
    assert diff("[Page 1]\nText", "[Page 2]\nText", is_file=True)


@pytest.mark.parametrize("seed", range(30))
def test_every_part_of_a_line_keeps_its_mark(seed):
    chance = random.Random(seed)

    def version(word):
        parts = [word, word, f"{word} needle.", f"{word} […]", f"- {word}", f"| {word} |"]
        lines = (" ".join(chance.choices(parts, k=chance.choice([1, 5, 90]))) for _ in range(9))
        return "needle " + word + "".join(f"\n## Part {n}\n{line}" for n, line in enumerate(lines))

    changes, budget = Diff(diff(version("old"), version("new"))), Budget(chance.choice([200, 900]))
    for search in (find_phrase, focus):
        resume = ""
        for _ in range(12):
            excerpt = search(changes, "needle", budget, resume)
            assert within(excerpt.content, budget)
            for line in filter(None, excerpt.content.split("\n")):
                assert re.fullmatch(r"- (?!.*new).*|\+ (?!.*old).*|## Part \d|\[…\]", line)
            if not (resume := excerpt.resume):
                break
