"""Puts right-to-left lines into reading order.

pypdf puts the letters of each Arabic or Hebrew run in order, but leaves a line's runs as they
were drawn. That is usually from the left, so a number in the middle swaps the line's halves.
"""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

RIGHT_TO_LEFT = re.compile("[\u05d0-\u05ea\u0620-\u064a\u066e-\u06d3\ufb1d-\ufdff\ufe70-\ufefc]")
# From one of these to the next Latin letter or digit, pypdf reverses all that it reads.
_REVERSED = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff]")
# pypdf reverses these digits like letters, though numbers read from the left.
_ARABIC_NUMBER = re.compile("[٠-٩۰-۹]+(?:[.,:/٫٬][٠-٩۰-۹]+)*")
_BRACKET = re.compile(r"[()\[\]]")
_BRACKET_ON_WRONG_SIDE = re.compile(r"(?<!\S)[)\]](?=\w)|(?<=\S)[(\[](?![^\s.,:;،])")
_MIRRORED = str.maketrans("()[]", ")(][")
_CORE = re.compile(r"[$€£]?\w(?:.*\w)?%?")


class _Run(NamedTuple):
    text: str
    x: float
    is_reversed_marks: bool  # only spaces and punctuation, and not in the order drawn


def in_reading_order(runs: Iterable[tuple[str, float]]) -> str:
    """Joins runs of text, each given with how far from the left it was drawn."""
    lines: list[list[_Run]] = [[]]
    is_reversing = False
    for text, x in runs:
        has_words = any(map(str.isalnum, text))
        is_reversing = bool(_REVERSED.search(text)) or (is_reversing and not has_words)
        parts = _ARABIC_NUMBER.sub(lambda number: number[0][::-1], text).split("\n")
        first, *others = (_Run(part, x, is_reversing and not has_words) for part in parts)
        lines[-1].append(first)
        lines += [[other] for other in others]
    return "\n".join(map(_line, lines))


def _is_mostly_right_to_left(text: str) -> bool:
    return 2 * len(RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))


def _line(runs: list[_Run]) -> str:
    drawn = "".join(run.text for run in runs)
    if not _is_mostly_right_to_left(drawn):
        return drawn
    positions = [run.x for run in runs if run.text.strip()]
    if positions[0] > positions[-1]:  # drawn from the right, as it is read
        return drawn
    parts: list[str] = []
    texts = (run.text[::-1] if run.is_reversed_marks else run.text for run in runs)
    for is_reversed, group in groupby(texts, lambda text: bool(RIGHT_TO_LEFT.search(text))):
        same_direction = list(group)
        parts += same_direction if is_reversed else [_swap_edges("".join(same_direction))]
    return unmirror_brackets("".join(reversed(parts)).strip())


def from_the_left(glyphs: list[str]) -> str:
    """A line in reading order, from its glyphs as they stand."""
    drawn = "".join(glyphs)
    is_right_to_left = _is_mostly_right_to_left(drawn)
    parts = []
    for is_reversed, group in groupby(glyphs, lambda glyph: bool(RIGHT_TO_LEFT.search(glyph))):
        run = list(group)
        text = "".join(run[::-1] if is_reversed else run)
        parts.append(_swap_edges(text) if is_right_to_left and not is_reversed else text)
    if not is_right_to_left:
        return "".join(parts)
    # PDFium mirrors some brackets and not others, so each is known by its side of a word.
    return _BRACKET_ON_WRONG_SIDE.sub(lambda b: b[0].translate(_MIRRORED), "".join(parts[::-1]))


def unmirror_brackets(line: str) -> str:
    """Some files name a bracket by its shape, which is the opposite of its meaning here."""
    brackets = _BRACKET.findall(line)
    is_mirrored = brackets and brackets[0] in ")]" and brackets[-1] in "(["
    return line.translate(_MIRRORED) if is_mirrored else line


def _swap_edges(text: str) -> str:
    """A number or Latin word reads as drawn, but the spaces and marks around it change sides."""
    core = _CORE.search(text)
    if not core:
        return text[::-1]
    return text[core.end() :][::-1] + core[0] + text[: core.start()][::-1]
