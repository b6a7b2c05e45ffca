"""Finds what a converter lost, by comparing its output with a second, simple reading of the file.

A passage is a paragraph, a cell or a line, in plain words. The caller leaves out what no reader
sees, or it would come back.

Only letters and digits are compared, so marks, case and spacing don't count. In a script with no
spaces, each character is a word. A word is found if the output has it beside the same neighbour. A
passage is missing if half of its words are not found, or five in a row. Where both readings
should agree word for word, `is_exact` makes one word enough. Time is linear.
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise

from odysseus_web_mcp.text.scripts import UNSPACED

_WORD = re.compile(rf"[^\W\d_{UNSPACED}]+|\d+|[^\W_]")
_NOT_WORDS = re.compile(r"<br>|\]\([^()\s]*+\)")  # a cell's line break, and a link's address
_WITHIN_WORDS = re.compile("[\xad\u200b-\u200f\u2060\ufeff]")  # such as a soft hyphen
_LONGEST_GAP = 5
_MAX_SEARCHES = 200  # each may pass over the whole output
_TAIL_CHARS = 60


def words(text: str) -> list[str]:
    text = _NOT_WORDS.sub(" ", text if text.isascii() else _WITHIN_WORDS.sub("", text))
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


class _Output:
    def __init__(self, text: str, is_exact: bool) -> None:
        self._is_exact = is_exact
        self._words = words(text)
        self._letters = "".join(self._words)
        self._position = 0  # in the letters, after the last passage that came in order
        self._searches = 0

    @cached_property
    def _known(self) -> set[int]:
        """Each word and each pair of neighbours. Hashes take less memory."""
        return {*map(hash, self._words), *map(hash, pairwise(self._words))}

    def has(self, passage: str) -> bool:
        wanted = words(passage)
        letters = "".join(wanted)
        if self._letters.startswith(letters, self._position):
            self._position += len(letters)
            return True
        if self._has_most(wanted):
            return True
        # The two readings may part words differently, as at a hyphen that ends a line.
        self._searches += 1
        return len(letters) > 3 and self._searches <= _MAX_SEARCHES and letters in self._letters

    def _has_most(self, wanted: list[str]) -> bool:
        if len(wanted) == 1:
            return hash(wanted[0]) in self._known
        pairs = [False, *(hash(pair) in self._known for pair in pairwise(wanted)), False]
        found = bytes(before or after for before, after in pairwise(pairs))
        gap = 1 if self._is_exact and self._searches < _MAX_SEARCHES else _LONGEST_GAP
        return 2 * sum(found) > len(found) and bytes(gap) not in found


def missing(passages: Iterable[str], output: str, is_exact: bool = False) -> list[str]:
    """The passages that the output lacks, in their order, each once."""
    return [passage for _, passage in _gaps(passages, output, is_exact)]


def _gaps(passages: Iterable[str], output: str, is_exact: bool) -> Iterator[tuple[str, str]]:
    """Each missing passage, after the last one before it that is there."""
    known, before, seen = _Output(output, is_exact), "", set()
    for passage in passages:
        if known.has(passage):
            before = passage if _WORD.search(passage) else before
        elif passage not in seen:
            seen.add(passage)
            yield before, passage


def places(
    passages: Iterable[str], blocks: Sequence[str], is_exact: bool = False
) -> dict[int, list[str]]:
    """The missing passages, by the number of blocks that come before them.

    One follows the block that has the passage before it, or else comes last.
    """
    gaps: dict[str, list[str]] = {}
    for before, passage in _gaps(passages, "\n".join(blocks), is_exact):
        gaps.setdefault(before, []).append(passage)
    if not gaps:
        return {}
    parts = ["".join(words(block)) for block in blocks]
    letters, starts = "".join(parts), [0, *accumulate(map(len, parts))]
    placed: dict[int, list[str]] = {}
    position = 0
    for number, (before, lost) in enumerate(gaps.items()):
        tail = "".join(words(before))[-_TAIL_CHARS:]
        start = letters.find(tail, position) if number < _MAX_SEARCHES else -1
        if not tail:
            place = 0
        elif start < 0:
            place = len(blocks)
        else:
            position = start + len(tail)
            place = bisect_right(starts, position - 1)
        placed.setdefault(place, []).extend(lost)
    return placed
