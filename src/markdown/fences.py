"""Writes code as a fenced block, and finds such blocks in a text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_LONG_RUN = re.compile("`{3,}")
_BEFORE = r"(?:(?:[-*+]|\d{1,9}[.)]) +|> ?){0,4}"  # a fence may open after list and quote marks
OPENING_MARKS = _BEFORE + "(?:```|~~~)"
_OPENING = re.compile(rf"^([ \t]*+{_BEFORE})(`{{3,}}+(?!.*`)|~{{3,}}).*", re.MULTILINE)
_CLOSING = re.compile(r"^[ \t>]*+(`{3,}+|~{3,}+)(?=[ \t\r]*+$)", re.MULTILINE)


class Fence(NamedTuple):
    """A fenced block's offsets. One that is never closed runs to the end of the text."""

    start: int  # of the opening line
    code_start: int  # of the line after it
    code_end: int  # where the closing line starts
    end: int  # after the closing marks; the same as `code_end` if there are none
    indent: str  # what stands before the opening marks
    marks: str


def fenced(text: str, language: str = "") -> str:
    """The fence is longer than any in `text`, so that nothing there can close it."""
    fence = "`" * max((len(run) + 1 for run in _LONG_RUN.findall(text)), default=3)
    return f"{fence}{language}\n{text}\n{fence}"


def fence_at(text: str, line_start: int) -> Fence | None:
    opening = _OPENING.match(text, line_start)
    return _fence(text, opening) if opening else None


def find_fences(text: str) -> Iterator[Fence]:
    if "```" not in text and "~~~" not in text:
        return
    opening = _OPENING.search(text)
    while opening:
        fence = _fence(text, opening)
        yield fence
        opening = _OPENING.search(text, fence.end)


def lines_outside_code(text: str) -> Iterator[tuple[int, str]]:
    """Each line that is no part of a fenced block, with its offset and without its newline."""
    position = 0
    for start, end in [*((at.start, at.end) for at in find_fences(text)), (len(text), 0)]:
        for line in text[position:start].split("\n"):
            yield position, line
            position += len(line) + 1
        position = end


def _fence(text: str, opening: re.Match[str]) -> Fence:
    code_start = min(opening.end() + 1, len(text))
    code_end = end = len(text)
    for closing in _CLOSING.finditer(text, code_start):
        if closing[1].startswith(opening[2]):
            code_end, end = closing.span()
            break
    return Fence(opening.start(), code_start, code_end, end, opening[1], opening[2])
