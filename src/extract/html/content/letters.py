"""The characters of a page's blocks, counted and compared alike in every script.

Characters are sorted by their Unicode names and categories, so no language is listed. Texts are
compared by runs of five characters, or of two in scripts that put no space between words.
"""

import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

OTHER, LETTER, CAPITAL, SYLLABLE, IDEOGRAPH, DIGIT, COMMA, STOP, DIVIDER, CLOSER, COLON = range(11)
_KINDS = COLON + 1
# A translation into English has about three letters for an ideograph, and two for a syllable.
_WIDTHS = np.array([2 if k == SYLLABLE else 3 if k == IDEOGRAPH else 1 for k in range(_KINDS)])
_MARKS = {
    COMMA: ("COMMA", "SEMICOLON"),
    STOP: ("FULL STOP", "QUESTION MARK", "EXCLAMATION MARK", "DANDA"),
    COLON: ("COLON",),
    DIVIDER: ("VERTICAL LINE", "SOLIDUS", "BULLET", "MIDDLE DOT", "GREATER-THAN", "SQUARE BRACKET"),
    CLOSER: ("QUOTATION MARK", "RIGHT PARENTHESIS", "CORNER BRACKET"),
}
_WIDE_SCRIPTS = (
    (0x3041, 0x30FB, SYLLABLE),  # kana
    (0x3400, 0xA000, IDEOGRAPH),
    (0xAC00, 0xD7A4, SYLLABLE),  # Hangul
)
_NAMED_RANGES = (range(0x1800), range(0x1E00, 0x2070), range(0x3000, 0x3020), range(0xFF00, 0xFF66))
_LAST_CODE = 0xFFFF
_SAMPLE_CHARS = 240  # of each block
_MOST_SAMPLED = 2_000_000  # of a page. Each costs 40 bytes, so a huge page has shorter samples
_RUN = 5
_HASH_BITS = 16
_MIXER = np.uint32(0x9E3779B1)


def _kind_of(character: str) -> int:
    category = unicodedata.category(character)
    if category[0] in "LM":
        return CAPITAL if category == "Lu" else LETTER
    if category == "Nd":
        return DIGIT
    name = unicodedata.name(character, "")
    return next((kind for kind, marks in _MARKS.items() if any(m in name for m in marks)), OTHER)


@cache
def _tables() -> tuple[NDArray[np.uint8], NDArray[np.uint32]]:
    """For each character: its kind, and its code in lower case, or 0 if it is part of no word."""
    kinds, folded = np.zeros(_LAST_CODE + 1, np.uint8), np.arange(_LAST_CODE + 1, dtype=np.uint32)
    for codes in _NAMED_RANGES:
        kinds[codes.start : codes.stop] = [_kind_of(chr(code)) for code in codes]
    for start, end, kind in _WIDE_SCRIPTS:
        kinds[start:end] = kind
    capitals = np.flatnonzero(kinds == CAPITAL)
    folded[capitals] = [ord(chr(code).lower()[0]) for code in capitals.tolist()]
    folded[(kinds == OTHER) | (kinds > DIGIT)] = 0
    return kinds, folded


def _codes(text: str) -> NDArray[np.uint32]:
    whole = np.frombuffer(text.encode("utf-32-le", "replace"), "<u4")
    codes: NDArray[np.uint32] = np.minimum(whole, _LAST_CODE)
    return codes


def _runs(codes: NDArray[np.uint32]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Where each run of characters within a word starts, and its hash."""
    folded = _tables()[1]
    letters = np.concatenate((folded.take(codes), np.zeros(_RUN, np.uint32)))
    first, second, *rest = (letters[at : at + len(codes)] for at in range(_RUN))
    pair = whole = (first * _MIXER + second) * _MIXER
    for following in rest:
        whole = (whole + following) * _MIXER
    is_wide = first >= _WIDE_SCRIPTS[0][0]
    starts = np.flatnonzero((first > 0) & (second > 0) & (is_wide | (rest[0] > 0)))
    hashes = np.where(is_wide, pair, whole).take(starts) >> (32 - _HASH_BITS)
    return starts, hashes.astype(np.intp)


class Letters:
    """Measures of some texts, none of them empty. Of a long one, only the start is read."""

    def __init__(self, texts: Sequence[str]) -> None:
        kinds, count = _tables()[0], len(texts)
        self.chars = np.fromiter(map(len, texts), np.intp, count)
        most = _SAMPLE_CHARS
        if np.minimum(self.chars, most).sum() > _MOST_SAMPLED:
            most = _MOST_SAMPLED // count + 1
        sampled = np.minimum(self.chars, most)
        # Three blanks keep a run from reaching into the next text.
        codes = _codes("".join([f"{text[:most]}   " for text in texts]))
        owner = np.repeat(np.arange(count), sampled + 3)
        counts = np.bincount(owner * _KINDS + kinds.take(codes), minlength=count * _KINDS)
        self.counts = counts.reshape(count, _KINDS).T  # [kind, text]
        self.counts[OTHER] -= 3
        self.sample_length = _WIDTHS @ self.counts
        self.length: NDArray[np.float64] = self.chars * self.sample_length / sampled
        self.last = kinds.take(_codes("".join([text[-1] for text in texts])))
        starts, self._hashes = _runs(codes)
        self._owner = owner.take(starts)
        self._runs = self._sum(None)

    def _sum(self, of_runs: NDArray[np.generic] | None) -> NDArray[np.float64]:
        return np.bincount(self._owner, of_runs, len(self.chars)).astype(np.float64)

    def overlap(self, other: str) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """For each text: the share of it that `other` has too, and the share of `other` it has."""
        hashes = _runs(_codes(other))[1]
        is_known = np.zeros(1 << _HASH_BITS, np.bool_)
        is_known[hashes] = True
        shared = self._sum(is_known.take(self._hashes))
        return shared / (self._runs + 1), np.minimum(shared / (len(hashes) + 1), 1)
