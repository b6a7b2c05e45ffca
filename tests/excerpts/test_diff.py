import json
import random
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from odysseus_web_mcp.excerpts import diff as diff_module
from odysseus_web_mcp.excerpts.diff import diff
from tests.excerpts.texts import pages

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
