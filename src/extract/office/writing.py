"""Writes a file's text into Markdown so that it can't pass for a heading, a row or a tag."""

import re
from collections.abc import Iterable

from odysseus_web_mcp.extract.inline_marks import escape_inline, has_inline_marks
from odysseus_web_mcp.text.characters import is_clean, one_line

_BLOCK_MARK = re.compile(r"(?=[#>|]|```|~~~|\[Page |\[[^\]]*\]:|[-=_*]{2,}$)")
_TAG_START = re.compile(r"<(?=[a-zA-Z!/])")
_PIPE = re.compile(r"(\\*)\|")
_RAISABLE = re.compile(r"[-+−–()0-9\s]+")
_RAISED = str.maketrans("0123456789+-−–()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾")
_LOWERED = str.maketrans("0123456789+-−–()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₍₎")
# One letter, or something short with a digit or an operator in it.
_EXPONENT = re.compile(r"\s?([^\W_]|(?=\S{0,11}[-+−–/0-9])[-+−–/.,()\w]{1,12})\s?")
_ENDINGS = frozenset("eèoºªо")  # of ordinals: 2e, 1o


def inline(text: str) -> str:
    return escape_inline(_TAG_START.sub(r"\\<", one_line(text)))


def as_paragraph(line: str) -> str:
    """For a line that has been through `inline` or `cell`."""
    return f"\\{line}" if _BLOCK_MARK.match(line) else line


def is_plain(text: str) -> bool:
    """Whether it can go into a table as it is."""
    return is_clean(text) and "|" not in text and "<" not in text and not has_inline_marks(text)


def cell(text: str) -> str:
    return _PIPE.sub(r"\1\1\\|", "<br>".join(filter(None, map(inline, text.splitlines()))))


def table(rows: Iterable[list[str]]) -> str:
    """Rows of one length, whose cells have been through `cell`. The first is the header."""
    rows = iter(rows)
    header = next(rows)
    lines = [f"| {' | '.join(header)} |", "|" + " --- |" * len(header)]
    lines += (f"| {' | '.join(row)} |" for row in rows)
    return "\n".join(lines)


def superscript(text: str) -> str:
    """Keeps 10⁶ from reading as 106, and 2^n as 2n. Endings, as in "1st", and signs stay."""
    if _RAISABLE.fullmatch(text):
        return text.translate(_RAISED)
    if not (found := _EXPONENT.fullmatch(text)) or found[1] in _ENDINGS:
        return text
    return text.replace(found[1], f"^{found[1]}" if len(found[1]) == 1 else f"^({found[1]})")


def subscript(text: str) -> str:
    return text.translate(_LOWERED) if _RAISABLE.fullmatch(text) else text


def comment(author: str, text: str) -> str:
    return f" (Comment{f' by {author}' if author else ''}: {text})"


def slide_heading(number: int, title: str, is_hidden: bool = False) -> str:
    return f"Slide {number}{' (hidden)' * is_hidden}{f': {title}' if title else ''}"
