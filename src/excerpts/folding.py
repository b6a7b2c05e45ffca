"""Makes different spellings of the same text equal, one character at a time."""

import re
import unicodedata
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from odysseus_web_mcp.text.scripts import HANGUL, UNSPACED

_MAX_CACHED = 50_000
_LONG_TEXT = 20_000
_SLICE = 250_000  # bounds the size of the arrays


class CharacterMap(dict[int, str]):
    """A table for `str.translate` that works out each entry on first use."""

    def __init__(self, rule: Callable[[str], str]) -> None:
        self._rule = rule

    def __missing__(self, code: int) -> str:
        if len(self) > _MAX_CACHED:
            self.clear()
        folded = self[code] = self._rule(chr(code))
        return folded

    def apply(self, text: str) -> str:
        """Like `translate`, but several times faster on a long text."""
        if len(text) < _LONG_TEXT:
            return text.translate(self)
        slices = (text[start : start + _SLICE] for start in range(0, len(text), _SLICE))
        return "".join(map(self._apply_as_arrays, slices))

    def _apply_as_arrays(self, text: str) -> str:
        codes = _codes(text)
        lengths = np.zeros(int(codes.max()) + 1, np.int32)
        lengths[codes] = 1
        seen = np.flatnonzero(lengths)
        results = list(map(self.__getitem__, seen.tolist()))
        lengths[seen] = list(map(len, results))
        ends = np.zeros_like(lengths)  # of each character's result, once those are joined
        ends[seen] = lengths[seen].cumsum()
        counts = lengths.take(codes)
        shifts = np.repeat(ends.take(codes) - counts.cumsum(), counts)
        folded = _codes("".join(results)).take(shifts + np.arange(len(shifts)))
        return str(folded.tobytes(), "utf-32-le", "surrogatepass")


def _codes(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def caseless(char: str) -> str:
    """The character decomposed and without case. Turkish İ and ı both become i."""
    if char in "İı":
        return "i"
    return unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", char).casefold())


# Marks that writers add or omit at will: accents, Hebrew and Arabic vowels, the tatweel, the
# nukta and variation selectors. Indic and Thai vowel signs change the word, so they stay.
_OPTIONAL_MARK = re.compile(
    "[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c2\u05c4-\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670"
    "\u093c\u09bc\u0a3c\ufe00-\ufe0f]"
)
_SAME_LETTER = dict(zip("øłđðħةىیکँ", "olddhهييكं", strict=True)) | {"æ": "ae", "œ": "oe"}


def _for_search(char: str) -> str:
    if unicodedata.category(char)[0] in "PSZ" and not "Ⓐ" <= char <= "ⓩ":
        return " "
    letters = []
    for part in caseless(char):
        category = unicodedata.category(part)
        if category == "Nd":
            letters.append(str(unicodedata.decimal(part)))
        elif category != "Cf" and not _OPTIONAL_MARK.match(part):
            letters.append(_SAME_LETTER.get(part, part) if category[0] in "LMN" else " ")
    return "".join(letters)


_SEPARATOR = "\0"
_FOR_SEARCH = CharacterMap(lambda char: char if char == _SEPARATOR else _for_search(char))
_ASCII_FOR_SEARCH = bytes(ord(_FOR_SEARCH[code]) if code < 128 else code for code in range(256))
NOT_ASCII = re.compile(r"([^\x00-\x7f][^\x00-\x7f]*)")  # faster in `re` than [...]+
_UNSPACED_RUN = re.compile(f"([{UNSPACED}{HANGUL}][{UNSPACED}{HANGUL}]*)")


def fold_words(text: str) -> str:
    """Only the words of `text`, without case or accents, each with a space on both sides."""
    return fold_each([text])[0]


def fold_each(texts: Sequence[str]) -> list[str]:
    """`fold_words` of each text, in one pass over them all."""
    joined = f" {_SEPARATOR} ".join([text.replace(_SEPARATOR, " ") for text in texts])
    encoded = joined.encode("utf-8", "replace")
    if len(encoded) > len(joined) * 1.1:
        folded = _fold_any(joined)
    else:  # nearly all ASCII, which bytes translate many times faster
        parts = NOT_ASCII.split(encoded.translate(_ASCII_FOR_SEARCH).decode())
        parts[1::2] = _fold_any(_SEPARATOR.join(parts[1::2])).split(_SEPARATOR)[: len(parts) // 2]
        folded = "".join(parts)
    return f" {folded} ".split(_SEPARATOR) if texts else []


def _fold_any(text: str) -> str:
    """Folds any script, and puts spaces around each run of a script that has none."""
    return " ".join(_UNSPACED_RUN.split(_FOR_SEARCH.apply(text)))
