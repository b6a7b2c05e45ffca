"""Finds a phrase in a text, ignoring case, spacing, quote style and Markdown marks.

Three readings are tried, and the first that finds anything counts:
1. as a reader sees it, with the Markdown marks gone;
2. with the marks, for `__init__`, `*args` and a phrase cut from the middle of some syntax;
3. character for character, for a phrase that the others reduce to nothing.
A phrase of several words that comes wrapped in quote marks is then tried without them.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice, pairwise

from odysseus_web_mcp.excerpts.blocks import Span
from odysseus_web_mcp.excerpts.folding import UNSPACED, CharacterMap, caseless

_BLANKED = "\0"  # replaces a Markdown mark, so that offsets don't move
_QUOTE_MARKS = "\"'‘’‚‛“”„‟«»‹›′″ʼ´「」『』＂＇"
_SAME_MARK = (
    dict.fromkeys(_QUOTE_MARKS, "'")
    | dict.fromkeys("‐‑‒–—―−﹘﹣－", "-")
    | {_BLANKED: "", "\n": "\n", "\ufe0e": "", "\ufe0f": ""}
)
# Arabic and Hebrew are the same text with or without these.
_VOWEL_POINTS = re.compile("[\u0591-\u05bd\u0640\u064b-\u065f\u0670]")


def _fold(char: str) -> str:
    if char in _SAME_MARK:
        return _SAME_MARK[char]
    if char.isspace():
        return " "
    category = unicodedata.category(char)
    if category == "Cf":
        return ""
    if category == "No":  # 10² is not 102
        return char
    return _VOWEL_POINTS.sub("", caseless(char))


_FOLD = CharacterMap(_fold)

_ESCAPE = re.compile(r"\\(?=[!-/:-@\[-`{-~])")
# Each starts with a newline, which the engine finds much faster than "^".
_LINE_MARKS = re.compile(
    r"""\n(?:
        \[Page\ \d+\](?=[ \t\r]*(?:\n|\Z))
      | [ \t]*(?:```|~~~)[`~]*[\w+#.-]*(?=[ \t\r]*(?:\n|\Z))
      | [ \t]*[|:=-][ \t|:=-]{2,}(?=\r?\n|\Z)
      | (?:[ \t]*(?:>|(?:[-*+•:]|\#{1,6})[ \t](?:\[[ xX]\][ ])?)){1,8}
    )""",
    re.VERBOSE,
)
_LINK = re.compile(
    r"\[((?:[^\[\]]|\[[^\[\]]{0,200}\]){0,500})\]"
    r"(?:\((?:[^()\s]|\([^()\s]{0,200}\)){0,2000}(?: \"[^\"\n]{0,200}\")?\))"
)
# The look-behind passes over snake_case, which is too common in code to stop at each time.
_INLINE_MARKS = re.compile(r"[*_`~|](?<![^\W_]_(?=[^\W_]))[*_`~]*")
_EMPHASISED = re.compile(r"(\*{1,3}|_)[^*_](?:.*[^*_])?\1\W?")

_NUMBER = r"\d+(?:[.,:]\d+)+"
_SPACED_LETTER = rf"(?:[^\W{UNSPACED}]|[\u0300-\u036f\u0590-\u0963\u0966-\u0dff])"
_TOKEN = re.compile(rf"{_NUMBER}|{_SPACED_LETTER}+|-+|\S")
_IS_WORD = re.compile(_SPACED_LETTER)
_IS_UNSPACED = re.compile(f"[{UNSPACED}]")
_LIST_NUMBER = r"(?:[ ]*\n\s*\d{1,3}[.)](?=[ ]))?"
_NOT_MID_LETTER = "(?![\u0300-\u036f\u3099\u309a\u1160-\u11ff])"


class Occurrences:
    """The places where a phrase occurs in a text."""

    def __init__(self, text: str, phrase: str) -> None:
        self.count = 0
        for self._masked, self._searched, self._pattern in _readings(text, phrase):
            self.count = sum(1 for _ in self._pattern.finditer(self._searched))
            if self.count:
                break

    def spans(self, skip: int = 0) -> Iterator[Span]:
        """Their offsets in the text, in order."""
        if not self.count:
            return
        matches = islice(self._pattern.finditer(self._searched), skip, None)
        if self._masked is None:
            yield from (match.span() for match in matches)
            return
        source = _SourceOffsets(self._masked)
        for match in matches:
            yield source.of(match.start()), source.of(match.end() - 1) + 1


class _SourceOffsets:
    """Maps rising offsets in a folded text back to the characters that they came from."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._position = 0
        self._folded = 0

    def of(self, offset: int) -> int:
        step = max(1, offset - self._folded)
        while step:
            stretch = self._source[self._position : self._position + step]
            length = len(stretch.translate(_FOLD))
            if stretch and self._folded + length <= offset:
                self._position += len(stretch)
                self._folded += length
                step = max(1, offset - self._folded) if length else step * 2
            else:
                step //= 2
        return self._position


def _readings(text: str, phrase: str) -> Iterator[tuple[str | None, str, re.Pattern[str]]]:
    """For each reading: the text before folding (None if not folded), after it, and the pattern."""
    bare = phrase.strip().strip("`")
    is_symbol = (
        len(bare.split()) == 1
        and (bare[0] in "*_" or bare[-1] in "*_")
        and not _EMPHASISED.fullmatch(bare)
    )
    for mask in (_without_escapes,) if is_symbol else (_without_marks, _without_escapes):
        wanted = _folded(mask(bare if is_symbol else phrase)).strip()
        if wanted:
            masked = mask(text)
            yield masked, _folded(masked), _pattern(wanted)
    if phrase:
        yield None, text, re.compile(re.escape(phrase))
    if bare and bare[0] in _QUOTE_MARKS and bare[-1] in _QUOTE_MARKS:
        quoted = bare.strip(_QUOTE_MARKS + " `")
        if " " in quoted or _IS_UNSPACED.search(quoted):  # around one word, they may be code
            yield from _readings(text, quoted)


def _folded(text: str) -> str:
    # Everything is decomposed by now, so normalising only puts combining marks in order.
    # In slices, since `translate` is many times faster on a string that is all ASCII.
    slices = (text[start : start + 512].translate(_FOLD) for start in range(0, len(text), 512))
    return unicodedata.normalize("NFD", "".join(slices))


def _without_escapes(text: str) -> str:
    return _ESCAPE.sub(_BLANKED, text)


def _without_marks(text: str) -> str:
    """The text at the same length, with Markdown's syntax blanked out."""
    text = _LINE_MARKS.sub(lambda marks: "\n".ljust(len(marks[0])), "\n" + text)[1:]
    if "](" in text:
        text = text.replace("![", _BLANKED + "[")
        for _ in range(2):  # an image may be the text of a link
            text = _LINK.sub(lambda link: (_BLANKED + link[1]).ljust(len(link[0]), _BLANKED), text)
    return _INLINE_MARKS.sub(_blank_inline_mark, _without_escapes(text))


def _blank_inline_mark(found: re.Match[str]) -> str:
    marks, text, (start, end) = found[0], found.string, found.span()
    if marks[0] == "|":
        return " ".ljust(len(marks), _BLANKED)
    before = text[max(0, start - 2) : start].rstrip(_BLANKED)[-1:]
    after = text[end : end + 1]
    is_literal = "`" not in marks and (
        (before.isdigit() and after.isdigit())  # 3*5
        or (before == after == " ")  # a * b
        or (marks[0] == "_" and _IS_WORD.match(before) and _IS_WORD.match(after))  # snake_case
        or marks == "~"  # about
    )
    return marks if is_literal else _BLANKED * len(marks)


def _pattern(wanted: str) -> re.Pattern[str]:
    """Matches the folded phrase with any spacing that keeps its words and numbers apart."""
    tokens = list(_TOKEN.finditer(wanted))
    is_one_word = len(wanted.split()) == 1
    parts = [re.escape(tokens[0][0])]
    for left, right in pairwise(tokens):
        last, first = left[0][-1], right[0][0]
        if left.end() < right.start():
            keeps_apart = (_IS_WORD.match(last) and _IS_WORD.match(first)) or (
                last in ".,:" and first.isdigit()
            )
            parts.append(_LIST_NUMBER + (r"\s+" if keeps_apart else r"\s*"))
        elif not is_one_word or _IS_UNSPACED.match(last) or _IS_UNSPACED.match(first):
            parts.append(r"\s*")
        parts.append("-{1,3}" if first == "-" and len(right[0]) < 4 else re.escape(right[0]))
    return re.compile("".join(parts) + _NOT_MID_LETTER)
