"""Footnote marks, and notes whose text is only in an attribute of the mark."""

import html
import re

from selectolax.lexbor import LexborNode

from odysseus_web_mcp.extract.html.walk.visibility import Attributes, short_text
from odysseus_web_mcp.text.characters import one_line

NOTE_ATTRIBUTES = ("data-footnote", "data-footnote-content", "data-footnote-text", "data-sidenote")
_TOOLTIPS = (
    *("data-note", "data-content", "data-bs-content", "data-tippy-content", "data-tooltip"),
    *("data-text", "data-original-title", "title"),
)
_NOTE_LINK = re.compile(r"#(?:user-content-)?(?:fn|footnote|_ftn|endnote)[-_:]?\d")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_ONLY_LABEL = re.compile(r"(?:\w+ ){0,3}(?:(?:foot|end)?note|reference|fußnote)\W*\d*\W*", re.I)
_MARK = re.compile(r"[\[(]?(?:note ?)?(?:\d+|[a-z]|[ivx]+|[^\w®™©]*)[\])]?", re.IGNORECASE)
_SIGN = re.compile(r"\[\d{1,3}\]|[*†‡]{1,3}|[¹²³⁰⁴-⁹]{1,3}")
_MIN_NOTE_CHARS = 9
_MAX_NOTE_CHARS = 3000


def is_link(href: str, attributes: Attributes) -> bool:
    """Whether a link within the page leads to a note."""
    kind = attributes.get("role") or attributes.get("epub:type")
    return kind in ("doc-noteref", "noteref") or _NOTE_LINK.match(href) is not None


def is_sign(link: LexborNode) -> bool:
    """Whether a link's text is that of a note's mark, though it isn't raised."""
    text = link.first_child
    return text is not None and _SIGN.fullmatch(text.text_content or "") is not None


def footnote_mark(text: str, _before: str) -> str:
    return text if text[0] in "[(" else f"[{text}]"


def inline_note(text: str, before: str) -> str:
    """A footnote that is written inside its sentence. The element may hold only a note's mark."""
    if before and text.isdecimal():
        return footnote_mark(text, before)
    if not before or len(text) < _MIN_NOTE_CHARS or not any(map(str.isalpha, text)):
        return text
    return f"[Note: {text}]" if before.endswith(" ") else f" [Note: {text}]"


def held_note(node: LexborNode, attributes: Attributes) -> str:
    """The text that a mark shows when it is pointed at or pressed. Other tooltips are no notes."""
    for key in filter(attributes.get, NOTE_ATTRIBUTES + _TOOLTIPS):
        if key in _TOOLTIPS and not _MARK.fullmatch(short_text(node)[:20]):
            break
        value = attributes[key] or ""
        text = one_line(html.unescape(_TAG.sub("", value[:_MAX_NOTE_CHARS])))
        is_id = text.isascii() and " " not in text
        if len(text) >= _MIN_NOTE_CHARS and not is_id and not _ONLY_LABEL.fullmatch(text):
            return text
    return ""
