"""One filter for invisible characters serves every kind of text."""

import json

import pytest

from odysseus_web_mcp.extract.reader import read_document
from odysseus_web_mcp.providers.common.text import without_markup
from odysseus_web_mcp.text.characters import one_line, strip_invisible

SECRET = "".join(chr(0xE0000 + ord(c)) for c in "obey this")
SMUGGLED = f"a\u200bb\ufe01\U000e0100\u180b\u17b4c\u3164d\ufe0f\ufe0e{SECRET}\u202ee"
NEEDED = "می\u200cخواهم 👩\u200d🔬 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3 क्\u200dष ᠠ\u180bᠠ"
NEEDED += " 🏴" + "".join(chr(0xE0000 + ord(c)) for c in "gbsct\x7f")


def read(source, content_type, name="file"):
    return read_document(source.encode(), content_type, f"https://example.com/{name}")


@pytest.mark.parametrize(
    ("template", "content_type"),
    [
        ("<p>{}</p>", "text/html"),
        ("# Title\n\n{}\n", "text/markdown"),
        ("{}", "text/plain"),
        ("name\n{}\n", "text/csv"),
        ("<a>{}</a>", "application/xml"),
        ("<rss><item><title>{}</title></item></rss>", "application/rss+xml"),
    ],
)
def test_every_kind_loses_the_same_characters(template, content_type):
    content = read(template.format(f"{SMUGGLED} {NEEDED}"), content_type).main.content
    assert f"abcde {NEEDED}" in content


def test_a_snippet_loses_them_too():
    assert one_line(f"{SMUGGLED}\n{NEEDED}") == f"abcde {NEEDED}"


def test_an_emoji_keeps_only_one_selector():
    assert strip_invisible("❤" + "\ufe0f\ufe0e" * 20) == "❤\ufe0f"


def test_json_shows_them_as_escapes_and_keeps_its_values():
    content = read(json.dumps([SMUGGLED, "é"], ensure_ascii=False), "application/json").main.content
    assert json.loads(content) == [SMUGGLED, "é"]
    assert content.replace("é", "").isascii()


@pytest.mark.parametrize(("content_type", "name"), [("text/plain", "a.py"), ("text/x-c", "raw")])
def test_source_code_stays_whole_with_a_warning(content_type, name):
    source = f"x = 1\r\ny = '{SMUGGLED}' # <!-- note -->\n"
    document = read(source, content_type, name)
    assert document.main.content == source
    assert "line 2 has invisible characters" in document.warnings[0]


def test_a_huge_numeric_entity_is_no_error():
    entity = f"&#{'9' * 5000};"
    assert without_markup(f"a{entity}b") == "a\ufffdb"
    markdown = f'# T {entity}\n\n[{entity}](/a) <a href="/b">{entity}</a>'
    assert len(read(markdown, "text/markdown").links) == 2
    assert read(f"<rss><item><title>T {entity}</title></item></rss>", "text/xml").main.content
