"""Places in data: JSON pointers, line ranges and a CSV's header."""

import json
import re
from urllib.parse import unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from odysseus_web_mcp.excerpts.csv_header import csv_header
from odysseus_web_mcp.excerpts.json_places import pointers_at, value_span
from odysseus_web_mcp.excerpts.line_ranges import line_span
from odysseus_web_mcp.excerpts.views.json_outline import json_outline

DATA = '{"a/b": [1, {"m~n": "x", "": null}], "two words": {"k": true}, "d": 1, "d": 2}'


def cut(text, span):
    return span and text[span[0] : span[1]]


@pytest.mark.parametrize(
    ("pointer", "value"),
    [
        ("", DATA),
        ("/a~1b/0", "1"),
        ("/a~1b/1/m~0n", '"x"'),
        ("/a~1b/1/", "null"),
        ("/two words", '{"k": true}'),
        ("/d", "2"),
        *[(missing, None) for missing in ("/a~1b/2", "/a~1b/01", "/a~1b/-", "/d/0/0", "d")],
    ],
)
def test_a_pointer_gives_its_value(pointer, value):
    assert cut(DATA, value_span(DATA, pointer)) == value


def test_an_offset_is_named_by_the_innermost_value():
    offsets = [DATA.index("true"), DATA.index('"x"'), DATA.index("words")]
    assert pointers_at(DATA, offsets) == ["/two words/k", "/a~1b/1/m~0n", "/two words"]


def test_json_lines_are_an_array_and_a_cut_file_is_read_up_to_the_cut():
    lines = '{"a": 1}\n{"a": 2}\n'
    assert cut(lines, value_span(lines, "/1/a")) == "2"
    assert pointers_at('{"a": [1, {"b": "cut her', [20]) == ["/a/1/b"]


@pytest.mark.parametrize("before", ["// note\n", ")]}'\n", "```json\n"])
def test_comments_and_trailing_commas_move_no_place(before):
    text = before + '{"a": [1, /* ] */ "}",], // {\n "b": undefined, "c": 2}'
    assert cut(text, value_span(text, "/c")) == "2"
    assert pointers_at(text, [text.index("2")]) == ["/c"]


def test_the_outline_shows_one_item_of_an_array():
    text = json.dumps({"rows": [{"id": 7, "long note": "x" * 50}] * 3, "ok": True})
    assert json_outline(text).splitlines() == [
        "object, 2 keys, 256 chars",
        "- rows: array, 3 items, 234 chars (#/rows)",
        "  - 0: object, 2 keys, 76 chars (#/rows/0)",
        "    - id: 7 (#/rows/0/id)",
        "    - long note: string, 52 chars (#/rows/0/long%20note)",
        "  - … 2 more",
        "- ok: true (#/ok)",
    ]
    assert "(#/rows/2/id)" in json_outline(text, "/rows/2")


def test_deep_nesting_is_no_error():
    text = "[" * 2000 + "]" * 2000
    assert len(json_outline(text).splitlines()) < 12
    assert pointers_at(text, [1500]) == ["/0" * 64]


KEYS = st.text('ab/~ %#)"\\\né\u200b', max_size=3)
VALUES = st.recursive(
    st.none() | st.integers() | KEYS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=12,
)


def resolve(value, pointer):
    for token in pointer.split("/")[1:]:
        key = token.replace("~1", "/").replace("~0", "~")
        value = value[int(key)] if isinstance(value, list) else value[key]
    return value


@settings(derandomize=True, deadline=None, max_examples=100)
@given(VALUES, st.sampled_from([None, 1]), st.integers(0, 60))
def test_every_pointer_that_we_give_leads_to_its_value(value, indent, offset):
    text = json.dumps(value, indent=indent)
    outline = json_outline(text)
    assert outline.replace("\n", "").isprintable()
    listed = [unquote(fragment) for fragment in re.findall(r"\(#(/[^\s()]*)\)$", outline, re.M)]
    for pointer in [*listed, *pointers_at(text, [offset])]:
        assert json.loads(cut(text, value_span(text, pointer))) == resolve(value, pointer)
    damaged = text[:offset] + text[offset + 2 :]
    json_outline(damaged)
    assert len(pointers_at(damaged, [0, offset])) == 2


@pytest.mark.parametrize(
    ("fragment", "lines"),
    [
        ("L2", "b\r\n"),
        ("L2-L3", "b\r\n\n"),
        ("L3-2", "b\r\n\n"),
        ("L1C2-L1C4", "a\n"),
        ("L4-L99", "d"),
        *[(nowhere, None) for nowhere in ("L5", "L0", "License")],
    ],
)
def test_line_ranges(fragment, lines):
    text = "a\nb\r\n\nd"
    assert cut(text, line_span(text, fragment)) == lines


@pytest.mark.parametrize(
    ("above", "header", "row"),
    [
        ("", "bird,count", "Plover,37\n"),
        ("", "bird;weight, g", "Plover;3,7\r\n"),
        ("Survey, spring\n\n", "bird\tcount\tplace", "Plover\t37\tBay\n"),
        ("Survey,,\n,,\n", ",2023,2024", "Plover,37,38\n"),
        ("", "Details,,Values\nbird,place,count", "Plover,Bay,37\n"),
        ("sep=;\n", '"bird\nname";count', '"Plover; grey";37\n'),
        ("# made today, by us\n", "bird,count", "Plover,37\n"),
    ],
)
def test_a_csv_header_is_found(above, header, row):
    text = f"{above}{header}\n{row * 5}"
    assert cut(text, csv_header(text)) == header


@pytest.mark.parametrize(
    "text",
    [
        "Plover,37\nTern,12\nGull,3\n",
        "2026-01-01 10:00:00,123 INFO started\n" * 5,
        "Well, this is prose.\nIt has lines.\nSome, like this, have commas.\nMost do not.\n",
        "int a;\nint b;\nint c;\n",
        "",
    ],
)
def test_other_text_has_no_header(text):
    assert csv_header(text) is None
