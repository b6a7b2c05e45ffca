import json
import re
from itertools import cycle, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.focus import load, score
from odysseus_web_mcp.excerpts.focus.passages import focus, top_passages
from odysseus_web_mcp.excerpts.focus.question import read_question
from odysseus_web_mcp.excerpts.focus.ranking import rank
from odysseus_web_mcp.messages.documents import Heading
from odysseus_web_mcp.messages.excerpts import Budget, Form, Places
from tests.excerpts.texts import budgets, filler, pages, within
from tests.support.shared_data import DATA, needs_data

ROOMY = Budget(2000)
questions = st.sampled_from(["apple", "apple pie words", "日本語", "fail_after 3.5"]) | st.text()


def amid_filler(text):
    return f"{filler(20)}\n\n{text}\n\n{filler(20, 20)}"


def replies(text, question, sizes):
    resume = ""
    for budget in cycle(sizes):
        excerpt = focus(text, question, budget, resume)
        if excerpt is None:
            return
        yield excerpt, budget
        if not (resume := excerpt.resume):
            return


@settings(derandomize=True, deadline=None, max_examples=150)
@given(pages, questions, st.lists(budgets, min_size=1, max_size=3))
def test_replies_keep_to_their_budgets_make_progress_and_never_repeat(text, question, sizes):
    spans = []
    for excerpt, budget in replies(text, question, sizes):
        assert within(excerpt.content, budget)
        assert re.fullmatch(r"[0-9a-z_-]{0,20}", excerpt.resume)
        assert excerpt.spans
        for start, end in excerpt.spans:
            assert start < end
            assert text[start:end] in excerpt.content
        spans += excerpt.spans
        assert all(left[1] <= right[0] for left, right in pairwise(sorted(spans)))


@settings(derandomize=True, deadline=None)
@given(pages, questions, budgets, st.sampled_from(["section", "line", "pointer"]))
def test_places_count_against_the_budget(text, question, budget, by):
    places = Places(by, (Heading(1, "", "a-long-name", len(text) // 2),), main=text[:200])
    excerpt = focus(text, question, budget, places=places)
    assert excerpt is None or within(excerpt.content, budget)
    assert within("".join(top_passages(text, question, budget, 3, places=places)), budget)


@settings(derandomize=True, deadline=None)
@given(pages, questions, budgets, st.integers(1, 4))
def test_top_passages_keep_to_their_budget_together(text, question, budget, limit):
    passages = top_passages(text, question, budget, limit)
    assert len(passages) <= limit
    assert within("".join(passages), budget)
    assert all(passages)


def test_passages_come_in_page_order_under_their_headings():
    text = (
        f"# Guide\n\n## Birds\n\n{filler(5)}\n\nA kiwi lays one egg.\n\n## Cars\n\n{filler(5)}\n\n"
        f"## Fruit\n\nA kiwi is no egg, though a kiwi has the size of an egg.\n\n{filler(5)}"
    )
    content = focus(text, "kiwi egg", Budget(650)).content
    marks = ["# Guide", "## Birds", "A kiwi lays one egg.", "[…]", "## Fruit", "A kiwi is no egg"]
    assert re.search(".*".join(map(re.escape, marks)), content, re.DOTALL)
    assert "## Cars" not in content


def test_a_row_comes_with_its_header():
    rows = "\n".join(f"| city{n} | {n} |" for n in range(100))
    text = f"| Name | People |\n|---|---|\n{rows}\n| Oslo | 700,000 |\n{rows}"
    assert focus(text, "people in Oslo", ROOMY).content == (
        "| Name | People |\n|---|---|\n[…]\n| Oslo | 700,000 |\n[…]"
    )


def test_code_comes_in_its_fence_with_its_indentation():
    lines = "\n".join(f"    step_{n}()" for n in range(300))
    text = (
        f"## API\n\n```python\n# not a heading\n{lines}\n    launch(rocket)\n{lines}\n```\n\nEnd."
    )
    content = focus(text, "launch rocket", Budget(300)).content
    assert content.startswith("## API\n\n```python\n[…]\n    ")
    assert "\n    launch(rocket)\n" in content
    assert content.endswith("\n```\n\n[…]")


def test_a_pdf_passage_comes_under_its_page():
    text = "\n\n".join(f"[Page {n}]\n# of items\n{filler(3)}" for n in range(1, 9))
    text += f"\n\n[Page 9]\n{filler(3)}\n\nThe torque is 40 Nm."
    shown = f"[…]\n\n[Page 9]\n{filler(3)}\n\nThe torque is 40 Nm."
    assert focus(text, "torque", ROOMY, form=Form.PAGED).content == shown
    assert focus(text, "page", ROOMY, form=Form.PAGED) is None


def test_heading_words_count_for_what_is_under_them():
    text = f"## About\n\n{filler(9)}\n\n## Refunds\n\nWithin thirty days.\n\n## Jobs\n\n{filler(9)}"
    assert "## Refunds\n\nWithin thirty days." in focus(text, "refund policy", ROOMY).content


def test_a_heading_with_nothing_under_it_is_found():
    assert "## Zebras" in focus(f"{filler(9)}\n\n## Zebras\n\n## Next\n\nx", "zebra", ROOMY).content


def test_a_lead_in_brings_what_it_introduces():
    text = amid_filler("To uninstall, run:\n\n```sh\nrm -r ~/.thing\n```")
    assert "```sh\nrm -r ~/.thing\n```" in focus(text, "how do I uninstall", ROOMY).content


@pytest.mark.parametrize(
    ("identifier", "decoy"),
    [
        ("fail_after", "They fail after a while, and fail after that too."),
        ("--no-cache", "There is no cache, no cache at all."),
        ("C++", "Vitamin C is not plan C."),
        ("__init__", "Run init, then init again."),
        ("3.11", "Of 3 cats, 11 were 3 11 times."),
        ("&&", "Nothing of the kind."),
    ],
)
def test_an_identifier_beats_its_words(identifier, decoy):
    wanted = f"Here one may use `{identifier}` to get the job done."
    text = amid_filler(f"{decoy}\n\n{filler(9)}\n\n{wanted}")
    (best,) = top_passages(text, identifier, Budget(300), 1)
    assert wanted in best and decoy not in best


@pytest.mark.parametrize(
    ("question", "passage"),
    [
        ("istanbul ırmağı", "İSTANBUL IRMAĞI uzundur."),
        ("STRASSE", "Die Hauptstraße ist lang."),
        ("cafe", "Le cafe\u0301 est fermé."),
        ("ΟΔΟΣ", "Η οδός είναι κλειστή."),
        ("Где живут ежики?", "Ёжиков видели в лесу."),
        ("مكتبة", "ذهبت إلى المَكْتَبَةِ أمس."),
        ("1999", "ولد عام ١٩٩٩ هناك."),
        ("เมืองหลวงของไทยคืออะไร", "กรุงเทพมหานครเป็นเมืองหลวงของประเทศไทย"),
        ("gpu", "新しいＧＰＵを買った。"),
        ("ガイド", "ｶﾞｲﾄﾞを読む。"),
        ("首都在哪里", "北京是中国的首都。"),
        ("猫", "我有一只猫。"),
        ("수도는 어디", "서울은 한국의 수도이다."),
        ("Ha Noi", "Hà Nội là thủ đô."),
        ("timeouts", "Set a timeout first."),
        ("opening", "We open at nine."),
        ("cats", "The cat sleeps."),
    ],
)
def test_spelling_and_script_do_not_hide_a_match(question, passage):
    assert passage in focus(amid_filler(passage), question, Budget(250)).content


@pytest.mark.parametrize("question", ["zebra", "What is the zebra?", "", "?!", "量子", "gambles"])
def test_nothing_matches(question):
    text = amid_filler("What is the point of it?")
    assert focus(text, question, ROOMY) is None
    assert top_passages(text, question, ROOMY, 3) == []


def test_weak_passages_wait_for_the_next_reply():
    text = amid_filler("The zeppelin burned, padding and all.")
    shown = [excerpt.content for excerpt, _ in replies(text, "zeppelin padding", [Budget(80_000)])]
    assert "zeppelin" in shown[0] and shown[0].count("Paragraph") < 10
    assert "".join(shown).count("Paragraph") == 40


def test_a_how_to_question_gets_the_code_of_its_section():
    steps = "Backups can be restored at any time.\n\nStop the service first.\n\n```sh\ntool -r\n```"
    text = f"## Intro\n\n{filler(30)}\n\n## Recovery\n\n{steps}\n\n## More\n\n{filler(30)}"
    assert "```sh\ntool -r\n```" in focus(text, "How do I restore a backup?", Budget(200)).content


def test_a_question_about_the_subject_gets_the_introduction():
    later = "\n\n".join(f"{filler(9)}\n\nA gannet dived, and a gannet rose." for _ in range(40))
    text = f"# Gannet\n\nThe gannet is a large white seabird.\n\n{filler(40)}\n\n{later}"
    assert "large white seabird" in focus(text, "What is a gannet?", Budget(200)).content


@pytest.mark.parametrize("question", ["When was the tower built?", "Wann: tower built?"])
def test_a_question_that_wants_a_number_prefers_one(question):
    text = "## A\n\nThe tower was built.[4]\n\n## B\n\nThe tower was built in 1872.\n\n## C"
    content = focus(f"## Top\n\n{filler(20)}\n\n{text}", question, Budget(55)).content
    assert "1872" in content and "[4]" not in content


def test_a_small_budget_shows_the_match_not_the_start_of_its_sentence():
    text = amid_filler("word " * 50 + "the zeppelin burned " + "word " * 5)
    assert "zeppelin" in focus(text, "zeppelin", Budget(80)).content


def test_one_long_line_of_json():
    text = json.dumps([{"id": n, "name": f"user{n}", "role": "guest"} for n in range(5000)])
    assert '"name": "user4321"' in focus(text, "user4321", Budget(500)).content


def test_top_passages_are_best_first_and_stand_alone():
    text = f"## A\n\nA kiwi is brown.\n\n{filler(9)}\n\n## B\n\nA kiwi egg is brown.\n\n{filler(9)}"
    best, second = top_passages(text, "brown kiwi egg", Budget(1200, 1200), 3)
    assert best.startswith("## B\n\nA kiwi egg is brown.")
    assert second.startswith("## A\n\nA kiwi is brown.")


@pytest.mark.parametrize("resume", ["x", "-1", "1-", "1-2-3", "١", "1\n", "9" * 30])
def test_refuses_a_malformed_resume(resume):
    with pytest.raises(ValueError, match="not a place"):
        focus("apple", "apple", ROOMY, resume)


@needs_data
@pytest.mark.parametrize("language", ["de", "el", "en", "hi", "ja", "zh"])
def test_real_questions_are_answered(language):
    page, asked = load(DATA / "focus" / f"{language}.json.gz")
    share, _ = score(page, asked[::30], ROOMY)
    assert share >= 0.85


@pytest.mark.parametrize(("question", "words"), [("dataset", "data set"), ("login", "log in")])
def test_a_word_matches_its_two_parts(question, words):
    assert words in focus(amid_filler(f"About the {words} here."), question, ROOMY).content


def test_a_paragraph_whose_cut_parts_the_words_comes_first():
    between = " Nothing else is said in this sentence." * 16
    apart = f"The zebra came.{between} The horse left.\n\n{filler(10, 50)}"
    together = f"The zebra stayed.{between} The walrus left."
    text = amid_filler(
        f"{apart}\n\nThe walrus came.{between} The seal left.\n\n{filler(10, 60)}\n\n{together}"
    )
    best = next(rank(text, read_question("zebra walrus"), Form.MARKDOWN))
    assert best.start >= text.index(together)
