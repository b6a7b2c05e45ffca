"""The check of a converter's output against a second reading of the file."""

import pytest

from odysseus_web_mcp.extract.word_check import missing, places


@pytest.mark.parametrize(
    ("passage", "output"),
    [
        ("Take 106 of H2O", "- Take 10^6 of H₂O"),
        ("See the terms now", "See [the terms](https://example.com/a/b) now"),
        ("one two", "| one<br>two |"),
        ("inter national", "Intro\n\nInternational"),
        ("ﬁnal OFFER", "## Final offer"),
        ("每日两次，饭后服用", "说明\n\n每日 两次, 饭后服用"),
        ("The rent is due on the first day", "The rent[1] is due on the first day"),
        ("* * *", ""),
    ],
)
def test_marks_case_and_spacing_are_no_loss(passage, output):
    assert missing([passage], output) == []


@pytest.mark.parametrize(
    ("passage", "output"),
    [
        ("Not for sale", "This sale is not open for long"),
        ("42", "Total 420"),
        ("每日两次", "每次两片，三日"),
        ("ห้ามจอดรถ", "ยินดีต้อนรับ"),
        ("a b c d e f g unless you pay before May h i j", "a b c d e f g h i j"),
    ],
)
def test_a_lost_passage_is_found_in_any_script(passage, output):
    assert missing([passage, passage], output) == [passage]


def test_a_passage_goes_back_after_the_one_before_it():
    passages = ["Lost first", "Intro", "cell one", "# Lost box", "The end", "Lost last"]
    blocks = ["# Intro", "| cell one |\n| --- |", "The end"]
    assert places(passages, blocks) == {0: ["Lost first"], 2: ["# Lost box"], 3: ["Lost last"]}
