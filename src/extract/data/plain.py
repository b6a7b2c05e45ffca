"""Reads the kinds that are shown as they are: plain text, source code, XML and JSON."""

import re

from odysseus_web_mcp.extract.data.base64_data import without_base64
from odysseus_web_mcp.messages.documents import Document, Kind, Quality, Text
from odysseus_web_mcp.text.characters import escape_invisible, strip_invisible

_CONTROLS = "".join(map(chr, range(32)))  # page breaks, field separators, a log's colours
# Tag characters and variation selectors can spell a message. Overrides reorder what is shown.
_HIDES_TEXT = re.compile("[\U000e0000-\U000e01ef]{8}|[\ufe00-\ufe0f]{8}|[\u202d\u202e]")


def read_text(source: str, url: str) -> Document:
    return _document(Kind.TEXT, strip_invisible(source, keep=_CONTROLS))


def read_xml(source: str, url: str) -> Document:
    return _document(Kind.XML, strip_invisible(source, keep=_CONTROLS))


def read_json(source: str, url: str) -> Document:
    """Invisible characters become escapes, so every value stays the same."""
    return _document(Kind.JSON, escape_invisible(source, keep=_CONTROLS))


def read_source_code(source: str, url: str) -> Document:
    """Invisible characters stay, since they may be part of the program."""
    return _document(Kind.TEXT, source, hidden_text_warnings(source))


def _document(kind: Kind, text: str, warnings: tuple[str, ...] = ()) -> Document:
    text, left_out = without_base64(text)
    return Document(kind, Quality.GOOD, Text(text), warnings=warnings + left_out)


def hidden_text_warnings(code: str) -> tuple[str, ...]:
    if code.isascii() or not (found := _HIDES_TEXT.search(code)):
        return ()
    line = code.count("\n", 0, found.start()) + 1
    return (f"The code on line {line} has invisible characters that hide or reorder text.",)
