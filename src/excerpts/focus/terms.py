"""Turns a question into the strings to look for, in any language.

A word is looked for whole and by its runs of four letters, which find its other forms and the
compounds that hold it. Scripts without spaces are looked for by short runs of characters.

Neighbouring words are also looked for as a pair, and an identifier, such as `fail_after`,
`--no-cache` or `C++`, exactly as typed.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from odysseus_web_mcp.excerpts.folding import fold_words
from odysseus_web_mcp.text.scripts import HANGUL, IDEOGRAPHS, KANA, SOUTHEAST_ASIAN
from odysseus_web_mcp.text.stop_words import STOP_WORDS

LONGEST_QUESTION = 1000
_MOST_TERMS = 200  # each costs a scan of the text
_RUN = 4
_LETTERS_IN_FULL = 50
_LONGEST_COMPOUND = 12
_FUNCTION_WORD_WEIGHT = 0.25  # where a word, or a pair of ideographs, weighs 1
_WORD_PAIR_WEIGHT = 0.5
_CHARACTER_WEIGHT = 0.5

# Question words are rare in answers, so rarity alone would take them for the subject. They and
# the commonest particles weigh less, and never make a match by themselves.
FUNCTION_WORDS = frozenset(fold_words(STOP_WORDS).split())
_SYLLABIC = re.compile(f"[{IDEOGRAPHS}{KANA}{HANGUL}]")
_IDEOGRAPH = re.compile(f"[{IDEOGRAPHS}]")
_SOUTHEAST_ASIAN = re.compile(f"[{SOUTHEAST_ASIAN}]")
_TAKES_PREFIXES = re.compile("[\u05d0-\u06ff]")  # Hebrew and Arabic
_ENGLISH_ENDING = re.compile("(?<=[a-z]{3})(?:ing|ed|e?s)$")
_TOKEN = re.compile(r"[A-Za-z0-9_.:/+#@$*=<>!&|%-]+")
_SYMBOLIC = re.compile(r"[_+#@$=<>&|]|^--?[a-z]|\w(?:[./-]|::)\w|^\.[a-z]")


@dataclass(frozen=True, slots=True)
class Terms:
    """What to look for, for one question."""

    weights: dict[str, float]  # to look for in folded text
    identifiers: tuple[str, ...]  # to look for with their punctuation, in lower case
    evidence: tuple[str, ...]  # word stems; a passage needs one of them to count as a match


def terms_of(question: str, light_words: frozenset[str] = FUNCTION_WORDS) -> Terms:
    question = unicodedata.normalize("NFKC", question[:LONGEST_QUESTION])
    words = fold_words(question).split()
    subjects = [word for word in words if word not in light_words] or words
    # For a long question every other run is enough, and takes half the time.
    stride = 2 if sum(map(len, subjects)) > _LETTERS_IN_FULL else 1
    weights: dict[str, float] = {}
    for word in dict.fromkeys(words):
        parts = _parts(word, stride) if word in subjects else [(f" {word} ", _FUNCTION_WORD_WEIGHT)]
        for term, weight in parts:
            weights[term] = max(weight, weights.get(term, 0.0))
    for first, second in pairwise(words):
        is_spaced = not is_unspaced(first) and not is_unspaced(second)
        if is_spaced and (first in subjects or second in subjects):
            weights[f" {first} {second} "] = _WORD_PAIR_WEIGHT
    heaviest = sorted(weights, key=weights.__getitem__, reverse=True)[:_MOST_TERMS]
    tokens = (token.rstrip(".:!") for token in _TOKEN.findall(question.lower()))
    identifiers = tuple(dict.fromkeys(filter(_SYMBOLIC.search, tokens)))[:8]
    stems = dict.fromkeys(
        stem for word in subjects for stem in stems_of(word) + _as_two_words(word)
    )
    return Terms({term: weights[term] for term in heaviest}, identifiers, tuple(stems))


def is_unspaced(word: str) -> bool:
    return bool(_SYLLABIC.match(word) or _SOUTHEAST_ASIAN.match(word))


def _runs(word: str, length: int) -> list[str]:
    """Each run of `length` characters, decomposed as folded text is; a short word whole."""
    whole = unicodedata.normalize("NFC", word)
    starts = range(max(1, len(whole) - length + 1))
    return [unicodedata.normalize("NFD", whole[start : start + length]) for start in starts]


def _parts(word: str, stride: int) -> Iterator[tuple[str, float]]:
    if _SYLLABIC.match(word):
        yield from ((char, _CHARACTER_WEIGHT) for char in _IDEOGRAPH.findall(word))
        yield from ((run, 1.0) for run in _runs(word, 2))
        if not _IDEOGRAPH.match(word):  # a Korean noun of one syllable, before its particle
            yield " " + _runs(word, 1)[0], _CHARACTER_WEIGHT
    elif _SOUTHEAST_ASIAN.match(word):
        yield from ((run, 0.5) for run in _runs(word, 3))
        yield from ((run, 0.5) for run in _runs(word, 5))
    elif word.isdigit():
        yield f" {word} ", 2.0  # as much as a short word with its runs
    else:
        runs = _runs(f" {word} ", _RUN)[::stride]
        # A long word has more runs, but should not outweigh several short ones.
        yield from ((run, (stride / len(runs)) ** 0.5) for run in runs)
        yield f" {word} ", 1.0


def _as_two_words(word: str) -> list[str]:
    """A page may write "data set" for "dataset", and "log in" for "login"."""
    if len(word) > _LONGEST_COMPOUND or not (word.isascii() and word.isalpha()):
        return []
    return [f" {word[:cut]} {word[cut:]} " for cut in range(3, len(word) - 1)]


def stems_of(word: str) -> list[str]:
    """Strings of which any form of the word is likely to hold one."""
    if _SYLLABIC.match(word):
        return _runs(word, 2)
    if _SOUTHEAST_ASIAN.match(word):
        return _runs(word, 4)
    if word.isdigit() or len(word) < 3:
        return [f" {word} "]
    if _TAKES_PREFIXES.match(word):
        return _runs(word, max(3, len(word) - 3))
    if len(word) <= 4:
        return [f" {word}", f" {word[:3]} " if word.isascii() else f" {word[:3]}"]
    # Its start, whatever the ending; and, for compounds, the word or its last part anywhere.
    start = word[: min(len(word) // 2 + 2, len(_ENGLISH_ENDING.sub("", word)))]
    return [f" {start}", word if len(word) < 10 else word[-6:]]
