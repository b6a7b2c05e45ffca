import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from odysseus_web_mcp.excerpts.find.phrases import NO_MATCH, find_phrase
from odysseus_web_mcp.excerpts.find.quotes import Occurrences
from odysseus_web_mcp.messages.excerpts import Budget, Form, Places
from tests.excerpts.texts import budgets, filler, pages, within

ROOMY = Budget(2000)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(pages.filter(bool), budgets, st.data())
def test_any_phrase_cut_from_a_page_is_found_or_nearly_within_the_budget(text, budget, data):
    start = data.draw(st.integers(0, len(text) - 1))
    phrase = text[start : start + data.draw(st.integers(1, 120))]
    resume = ""
    for _ in range(5):
        excerpt = find_phrase(text, phrase, budget, resume)
        assert excerpt.matches or Occurrences(text, phrase).near_miss()
        assert excerpt.content or not excerpt.matches
        assert within(excerpt.content, budget)
        assert all(text[start:end] in excerpt.content for start, end in excerpt.spans)
        if not excerpt.resume:
            break
        assert int(excerpt.resume) > int(resume or 0)
        resume = excerpt.resume


@pytest.mark.parametrize(
    ("phrase", "written"),
    [
        ("hello WORLD", "Hello\n   world"),
        ("strasse", "Straße"),
        ("istanbul", "İSTANBUL"),
        ("café", "cafe\u0301"),
        ("한국", "\u1112\u1161\u11ab\u1100\u116e\u11a8"),
        ("GPU file", "ＧＰＵ\xa0ﬁle"),
        ("cooperate", "co\xadoper\u200bate"),
        ('it\'s "fine"', "it’s “fine”"),
        ("yes - or no...", "yes—or no…"),
        ("yes—no", "yes--no"),
        ("a very bold move", "a *very* **bold** ~~move~~"),
        ("a **very** bold move", "a very _bold_ move"),
        ("**bold**", "bold"),
        ("call fail_after(5) now", "call `fail_after(5)` now"),
        ("fail_after", r"fail\_after"),
        ("the __init__ method", "the `__init__` method"),
        ("see the docs, then", 'see [the docs](https://a.example/x_(y) "T"), then'),
        ("one two three", "- one\n- two\n  * three"),
        ("one two", "1. one\n2. two"),
        ("Title first words", "## Title\n\n> first\n> words"),
        ("Name Age Ann 31", "| Name | Age |\n|---|--:|\n| Ann | 31 |"),
        ("run: make all", "run:\n\n```sh\nmake all\n```"),
        ("over the page", "over the\n\n[Page 2]\npage"),
        ("这是重点内容", "这是**重点**\n内容"),
        ("a.example/x", "[docs](https://a.example/x)"),
    ],
)
def test_style_is_ignored(phrase, written):
    excerpt = find_phrase(f"{filler(9)}\n\n{written}\n\n{filler(9)}", phrase, ROOMY)
    assert excerpt.matches == 1
    assert written in excerpt.content


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("3.5", "35"),
        ("3.5", "3,5"),
        ("in 3.5 ways", "in 3. 5 ways"),
        ("now here", "nowhere"),
        ("it is 3*5", "it is 35"),
        ("a 5 * 3 grid", "a 5 3 grid"),
        ("10²", "102"),
        ("at -5 degrees", "at 5 degrees"),
        ("snake_case", "snakecase"),
        ("re-sign", "resign"),
        ("sí or no", "si or no"),
        ("12", "| 1 | 2 |"),
        ("2. Install it", "3. Install it"),
    ],
)
def test_different_words_and_numbers_do_not_match(one, other):
    assert find_phrase(other, one, ROOMY).matches == 0
    assert find_phrase(one, other, ROOMY).matches == 0


@pytest.mark.parametrize(
    ("phrase", "count"),
    [("C++", 1), ("C#", 1), ("__init__", 1), ("*args", 1), ("*", 2), ("--all", 1), ("`", 2)],
)
def test_symbols_are_taken_at_their_word(phrase, count):
    text = "C, C++, C# and music\n# Init\n\n`__init__` takes *args; args * 2; --all, not for-all"
    assert find_phrase(text, phrase, ROOMY).matches == count


@pytest.mark.parametrize("phrase", ["zebra", ""])
def test_no_match_is_a_count_of_zero(phrase):
    excerpt = find_phrase(filler(3), phrase, ROOMY)
    assert (excerpt.matches, excerpt.content, excerpt.resume) == (0, "", "")


@pytest.mark.parametrize(
    "title", ["## Deep", "[Page 4]", "Deep\n----", "Tief\r\n====", "===\nA\n==="]
)
def test_a_match_comes_under_its_nearest_title_with_close_ones_merged(title):
    text = f"# Top\n\n{filler(9)}\n\n{title}\n\n{filler(9)}\n\nA needle, a needle.\n\n{filler(9)}"
    form = Form.PAGED if title == "[Page 4]" else Form.MARKDOWN
    excerpt = find_phrase(text, "needle", ROOMY, form=form)
    assert excerpt.matches == 2
    assert excerpt.content.startswith(f"[…]\n\n{title}\n\n[…]\n\nParagraph")
    assert excerpt.content.count("A needle, a needle.") == 1


def test_a_row_comes_with_its_header():
    rows = "| x | y |\n" * 99
    content = find_phrase(
        f"| A | B |\n|---|---|\n{rows}| needle | 7 |\n{rows}", "needle", ROOMY
    ).content
    assert content.startswith("| A | B |\n|---|---|\n[…]\n| x | y |")


@pytest.mark.parametrize("chars", [60, 200, 1000])
def test_resume_reaches_every_match(chars):
    text = "\n\n".join(f"ß ﬁ {filler(n % 5)} needle{n:02}." for n in range(40))
    seen, resume = set(), ""
    while True:
        excerpt = find_phrase(text, "needle", Budget(chars), resume)
        assert excerpt.matches == 40
        seen |= set(re.findall(r"needle\d\d", excerpt.content))
        if not (resume := excerpt.resume):
            break
    assert len(seen) == 40


@pytest.mark.parametrize("resume", ["x", "-1", "1-2", "9" * 30])
def test_refuses_a_malformed_resume(resume):
    with pytest.raises(ValueError, match="not a place"):
        find_phrase("apple", "apple", ROOMY, resume)


@pytest.mark.parametrize(
    ("phrase", "text", "count"),
    [
        ('"the sea wall"', "Then the sea wall fell.", 1),
        ("「防波堤」", "古い防波堤が沈んだ。", 1),
        ("“the sea wall”", 'They call "the sea wall" what is not the sea wall.', 1),
        ('"name"', "let name = 1", 0),
        ('"the sea fell"', "Then the sea wall fell.", 0),
    ],
)
def test_quote_marks_around_a_quote_are_not_required_of_the_page(phrase, text, count):
    assert find_phrase(text, phrase, ROOMY).matches == count


def test_a_match_in_a_pdf_has_its_page_heading_and_table_header():
    rows = "".join(f"| row {n} | {n * 7} |\n" for n in range(99))
    text = f"[Page 1]\nFirst.\n\n[Page 2]\n# Tides\n\nSee.\n\n| name | height |\n|---|---|\n{rows}"
    lines = find_phrase(text, "row 80", Budget(2000), form=Form.PAGED).content.splitlines()
    assert {"[Page 2]", "# Tides", "| name | height |", "| row 80 | 560 |"} <= set(lines)


@pytest.mark.parametrize(
    ("phrase", "written"),
    [
        ("5 million", "35 million"),
        ("5 million", "12.5 million"),
        ("5 million", "12,5 million"),
        ("5 million", "up .5 million"),
        ("legal to park", "**il**legal to park"),
        ("legal to park", "illegal to park"),
        ("legal to park", "legal to parking"),
        ("you can", "you can’t"),
        ("toxic paint", "a non-toxic paint"),
        ("Hodgkin lymphoma", "Non‑Hodgkin lymphoma"),
        ("the fine is $12", "the fine is $120"),
        ("the fine is $12.", "the fine is $12.50"),
        ("the fine is $1", "the fine is $1,200"),
        ("200", "1,200"),
        ("1,200", "1,200,000"),
        ("200 euros", "1 200 euros"),
        ("1.2", "1.25"),
        ("25", "1.25"),
        ("55", "at -55"),
        ("5 degrees", "at −5 degrees"),
        ("$5", "a gain of -$5"),
        ("-5 degrees", "3-5 degrees"),
        ("5mg", "25mg"),
        ("2 cups", "1/2 cups"),
        ("6 cells", "10^6 cells"),
        ("5万人", "约35万人"),
        ("5度", "气温为-5度"),
        ("법 주차", "불법 주차"),
        ("законно парковаться", "незаконно парковаться"),
    ],
)
def test_part_of_a_number_or_of_a_phrases_word_is_a_near_miss(phrase, written):
    excerpt = find_phrase(f"{filler(9)}\n\nSo: {written}\n\nThe end.", phrase, ROOMY)
    assert excerpt.matches == 0
    assert excerpt.content.startswith(NO_MATCH) and written in excerpt.content


@pytest.mark.parametrize(
    ("phrase", "written"),
    [
        ("legal", "illegal"),
        ("sha2", "sha256"),
        ("legal to park", r'{"sign": "Note\nlegal to park"}'),
        ("5 million", "35 million, or 5 million."),
        ("5 million", "It ended. 5 million left"),
        ("5 million", "3-5 million"),
        ("5 million", "the cost - 5 million"),
        ("5 million", "the cost—5 million"),
        ("5 million", "- 5 million"),
        ("5 million", "In 2020, 5 million"),
        ("60%", "50%-60%"),
        ("12", "$12, or 12.5"),
        ("-5", "at −5."),
        ("1,200", "(1,200)"),
        ("2", "[1,2,3]"),
        ("120", "Ann,31,120"),
        ("200", "| 1 | 200 |"),
        ("2020", "1/22/2020"),
        ("5", "5km"),
        ("the wall", "the wall's top"),
        ("the wall", "the wall¹"),
        ("New York", "在New York市"),
        ("東京 大学", "元東京大学生"),
        ("5月", "3月-5月"),
        ("서울 시청", "서울 시청에서"),
        ("مرحبا بكم", "مرحبا بكم، جميعا"),
    ],
)
def test_whole_words_and_numbers_match(phrase, written):
    assert find_phrase(written, phrase, ROOMY).matches == 1


@pytest.mark.parametrize(
    ("text", "by"),
    [('id,cost\n7,200\n8,"1,200"\n9,35\n', "line"), ('[[7,200,\n1],"\\" 1,200"]', "pointer")],
)
def test_a_comma_between_fields_joins_no_numbers(text, by):
    assert find_phrase(text, "200", ROOMY, places=Places(by)).matches == 1


@pytest.mark.parametrize(
    ("between", "row", "header"),
    [
        ("\nport,ships\n", "Hull,{}\n", "port,ships"),
        (",\r\nPorts,\r\nport,ships\r\n", "Hull,{}\r\n", "port,ships"),
        ("\nport,land,sea,ships\n", "Hull,UK,North,{}\n", "port,land,sea,ships"),
        ("\nport,land\n", "Hull,x{}\n", "port,land"),
        ("port,land,ships\n", "Hull,UK,{}\n", "port,land,ships"),
        ("\n", "Gull,{}\n", "bird,count"),
        ("\nGulls\n", "Gull,{}\n", "bird,count"),
        ("\nAuk,n/a\n", "Gull,{}\n", "bird,count"),
    ],
)
@pytest.mark.parametrize("separator", ",;\t")
def test_a_match_in_a_csv_comes_under_its_own_tables_header(between, row, header, separator):
    text = "bird,count\n" + "Tern,12\n" * 70 + between + "".join(map(row.format, range(100, 200)))
    excerpt = find_phrase(
        text.replace(",", separator), "170", ROOMY, places=Places("line"), form=Form.PLAIN
    )
    lines = excerpt.content.replace(separator, ",").splitlines()
    assert [line for line in lines if line.startswith(("bird", "port"))] == [header]
