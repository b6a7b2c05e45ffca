"""Reads the kinds that are shown as they are: plain text, source code, XML and JSON."""

import re

from odysseus_web_mcp.extract.data.base64_data import without_base64
from odysseus_web_mcp.extract.data.cuts import CUT_MARK, as_cut, is_cut_xml
from odysseus_web_mcp.messages.documents import Document, Kind, Quality, Text
from odysseus_web_mcp.text.characters import escape_invisible, strip_invisible, without_plain_ascii
from odysseus_web_mcp.text.json_shape import data_lines, find_cut, is_json_lines, is_whole

_CONTROLS = "".join(map(chr, range(32)))  # page breaks, field separators, a log's colours
# Tag characters and variation selectors can spell a message. Overrides reorder what is shown.
_TAGS, _SELECTORS, _OVERRIDES = "\U000e0000-\U000e01ef", "\ufe00-\ufe0f", "\u202d\u202e"
# Eight tags, eight selectors or one override. A search is far faster if it starts with one set.
_HIDES_TEXT = re.compile(
    f"[{_TAGS}{_SELECTORS}{_OVERRIDES}](?:(?<=[{_OVERRIDES}])"
    f"|(?<=[{_TAGS}])[{_TAGS}]{{7}}|(?<=[{_SELECTORS}])[{_SELECTORS}]{{7}})"
)


def read_text(source: str, url: str) -> Document:
    return _document(Kind.TEXT, strip_invisible(source, keep=_CONTROLS))


def read_xml(source: str, url: str) -> Document:
    text = strip_invisible(source, keep=_CONTROLS)
    if not is_cut_xml(text):
        return _document(Kind.XML, text)
    return as_cut(_document(Kind.XML, text if text.rstrip().endswith(">") else text + CUT_MARK))


def read_json(source: str, url: str) -> Document:
    """Invisible characters become escapes, so every value stays the same."""
    text = escape_invisible(source, keep=_CONTROLS)
    if is_json_lines(text):
        damaged = [line for line in data_lines(text) if not is_whole(line[0])]
        ends_damaged = damaged and not text[damaged[-1].end() :].strip()
        cut = find_cut(damaged[-1][0]) if ends_damaged else ""
        warnings = _damage_warnings(text, damaged[:-1] if cut else damaged)
    else:
        cut, warnings = find_cut(text), ()
    if cut == "in a value":
        text = text.rstrip() + CUT_MARK
    document = _document(Kind.JSON, text, warnings)
    return as_cut(document) if cut else document


def _damage_warnings(text: str, lines: list[re.Match[str]]) -> tuple[str, ...]:
    if not lines:
        return ()
    first = text.count("\n", 0, lines[0].start()) + 1
    if len(lines) == 1:
        return (f"Line {first} is damaged: it is not JSON.",)
    return (f"{len(lines):,} lines are damaged: they are not JSON. The first is line {first}.",)


def read_source_code(source: str, url: str) -> Document:
    """Invisible characters stay, since they may be part of the program."""
    return _document(Kind.TEXT, source, hidden_text_warnings(source))


def _document(kind: Kind, text: str, warnings: tuple[str, ...] = ()) -> Document:
    text, left_out = without_base64(text)
    return Document(kind, Quality.GOOD, Text(text), warnings=warnings + left_out)


def hidden_text_warnings(code: str) -> tuple[str, ...]:
    found = _HIDES_TEXT.search(without_plain_ascii(code)) and _HIDES_TEXT.search(code)
    if not found:
        return ()
    line = code.count("\n", 0, found.start()) + 1
    return (f"The code on line {line} has invisible characters that hide or reorder text.",)
