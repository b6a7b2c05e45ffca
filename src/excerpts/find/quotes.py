"""Finds a phrase in a text, ignoring case, spacing, quote style and Markdown marks.

Text and phrase are folded in the same way, and then it is a plain string search. So the time is
linear in the text, whatever either holds. A power or a lowered figure may be in either spelling.

A match must keep to the edges of words and numbers (see `edges`); any other is a near miss.
Three readings are tried, and the first that finds a match or a near miss counts:
1. as a reader sees it, with the Markdown marks gone;
2. with the marks, for `__init__`, `*args` and a phrase cut from the middle of some syntax;
3. character for character, for a phrase that the others reduce to nothing.
A phrase of several words that comes wrapped in quote marks is then tried without them.

Ignored: Unicode's normal forms, full-width forms, ligatures, Arabic and Hebrew vowel points, and
white space around punctuation. Kept: accents, the space between words ("now here" is not
"nowhere"), other punctuation ("3.5" is not "35"), and marks that mean something (`3*5`).
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import islice

from odysseus_web_mcp.excerpts.blocks import Span
from odysseus_web_mcp.excerpts.find.edges import SPACED_LETTER, NumberEdges, whole_pattern
from odysseus_web_mcp.excerpts.find.powers import has_power, typed_length, with_typed_powers
from odysseus_web_mcp.excerpts.find.remembered import remembered
from odysseus_web_mcp.excerpts.folding import NOT_ASCII, CharacterMap, caseless
from odysseus_web_mcp.text.scripts import UNSPACED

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
_ASCII = bytes(range(128))
_ASCII_FOLD = bytes(ord(_FOLD[code]) if 0 < code < 128 else code for code in range(256))

_ESCAPE = re.compile(r"\\(?=[!-/:-@\[-`{-~])")
# Each starts with a newline, which the engine finds much faster than "^".
_LINE_MARKS = re.compile(
    r"""\n(?:
        \[Page\ \d+\](?=[ \t\r]*(?:\n|\Z))
      | \(printed\ [^\n]{1,30}\)(?=\n)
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

_IS_WORD = re.compile(SPACED_LETTER)
_IS_UNSPACED = re.compile(f"[{UNSPACED}]")
# The first of the spaces that keep two words apart, or two numbers as in "3. 5".
_NEEDED_SPACE = re.compile(
    rf" (?:(?<={SPACED_LETTER} )(?= *{SPACED_LETTER})|(?:(?<=\d[.,:] )|(?<=\d [.,:] ))(?= *\d))"
)
_SHORT_DASHES = re.compile(r"--(?<!---)-?(?!-)")  # "--" and "---" are ways to type one dash
_LIST_NUMBER = re.compile(r"\n *\d{1,3}[.)](?= )")
_MOST_MARKS = 30  # on one letter; Unicode's own limit for stream-safe text

_Stage = tuple[str, Callable[[str], int]]  # a text, and how long a part of it is once folded


class Occurrences:
    """The places where a phrase occurs in a text. One that `has_fields` is JSON or CSV."""

    def __init__(self, text: str, phrase: str, has_fields: bool = False) -> None:
        searches = _searches(text, phrase, has_fields)
        self._search = next((each for each in searches if each.has_the_characters), None)
        self.count = self._search.count if self._search else 0

    def spans(self, skip: int = 0) -> Iterator[Span]:
        """Their offsets in the text, in order."""
        return self._search.spans(skip) if self._search else iter(())

    def near_miss(self) -> Span | None:
        """With no match: the first place where the phrase is part of longer words or numbers."""
        return self._search.first_span() if self._search else None


class _Search:
    """One folded phrase in one folded text. `stages` lead from its offsets back to the source."""

    def __init__(
        self, text: str, phrase: str, is_several_words: bool, has_fields: bool, *stages: _Stage
    ) -> None:
        self._text = text
        self._phrase = phrase
        self._stages = stages
        self._pattern = whole_pattern(phrase, is_several_words)
        source = stages[-1][0] if stages else text
        self._numbers = NumberEdges(source, phrase, is_several_words, has_fields)
        self.has_the_characters = phrase in text
        self.count = sum(1 for _ in self._starts()) if self.has_the_characters else 0

    def spans(self, skip: int) -> Iterator[Span]:
        return map(self._to_source(), islice(self._starts(), skip, None))

    def first_span(self) -> Span:
        return self._to_source()(self._text.find(self._phrase))

    def _starts(self) -> Iterator[int]:
        starts = map(re.Match.start, self._pattern.finditer(self._text))
        if not self._numbers.are_at_stake:
            return starts
        # Only the source still has the spaces that tell "at -5" from "3 - 5".
        to_source = self._to_source()
        return (start for start in starts if self._numbers.are_kept(*to_source(start)))

    def _to_source(self) -> Callable[[int], Span]:
        """Gives the span in the source for each of some rising starts."""
        maps = [_SourceOffsets(*stage) for stage in self._stages if not _keeps_offsets(stage[0])]

        def span(start: int) -> Span:
            first, last = start, start + len(self._phrase) - 1
            for offsets in maps:
                first, last = offsets.of(first), offsets.of(last)
            return first, last + 1

        return span


def _keeps_offsets(text: str) -> bool:
    return text.isascii() and _BLANKED not in text


class _SourceOffsets:
    """Maps rising offsets in a folded text back to the characters that they came from."""

    def __init__(self, source: str, folded_length: Callable[[str], int]) -> None:
        self._source = source
        self._folded_length = folded_length
        self._position = 0
        self._folded = 0

    def of(self, offset: int) -> int:
        step = max(1, offset - self._folded)
        while step:
            stretch = self._source[self._position : self._position + step]
            length = self._folded_length(stretch)
            if stretch and self._folded + length <= offset:
                self._position += len(stretch)
                self._folded += length
                step = max(1, offset - self._folded) if length else step * 2
            else:
                step //= 2
        return self._position


def _searches(text: str, phrase: str, has_fields: bool) -> Iterator[_Search]:
    """A search for each reading, made only when the ones before it found nothing."""
    bare = phrase.strip().strip("`")
    is_symbol = (
        len(bare.split()) == 1
        and (bare[0] in "*_" or bare[-1] in "*_")
        and not _EMPHASISED.fullmatch(bare)
    )
    tried = None
    for mask in (_without_escapes,) if is_symbol else (_without_marks, _without_escapes):
        masked_phrase = mask(bare if is_symbol else phrase)
        if not _folded(masked_phrase).strip():
            continue
        reading = mask(text), masked_phrase
        if reading != tried:
            yield _folded_search(*reading, has_fields)
            tried = reading
    if phrase:
        yield _Search(text, phrase, len(phrase.split()) > 1, has_fields)
    if bare and bare[0] in _QUOTE_MARKS and bare[-1] in _QUOTE_MARKS:
        quoted = bare.strip(_QUOTE_MARKS + " `")
        if " " in quoted or _IS_UNSPACED.search(quoted):  # around one word, they may be code
            yield from _searches(text, quoted, has_fields)


def _folded_search(masked: str, phrase: str, has_fields: bool) -> _Search:
    stages: list[_Stage] = []
    if has_power(phrase):  # only then, since a raised figure is more often a footnote's mark
        stages.append((masked, typed_length))
        masked, phrase = with_typed_powers(masked), with_typed_powers(phrase)
    wanted = _folded(phrase).strip()
    is_several_words = len(wanted.split()) > 1
    any_spacing = is_several_words or bool(_IS_UNSPACED.search(wanted))
    any_dash = "-" in wanted and not wanted.startswith("--") and wanted != "-"

    def search(unnumbered: bool) -> _Search:
        blanked = _searchable(masked, unnumbered, any_dash, any_spacing)
        return _Search(
            blanked.replace(_BLANKED, ""),
            _blank_style(wanted, any_dash, any_spacing).replace(_BLANKED, ""),
            is_several_words,
            has_fields,
            (blanked, lambda part: len(part) - part.count(_BLANKED)),
            (masked, _folded_length),
            *stages,
        )

    if " " not in wanted.replace("\n", " ") or not _has_list_numbers(masked):
        return search(unnumbered=False)
    # A quote may run through a numbered list, with or without its numbers.
    unnumbered = search(unnumbered=True)
    if not re.search(r"[\d.)]", wanted):
        return unnumbered
    numbered = search(unnumbered=False)
    return max(numbered, unnumbered, key=lambda each: (each.count, each.has_the_characters))


@remembered
def _searchable(masked: str, unnumbered: bool, any_dash: bool, any_spacing: bool) -> str:
    folded = _folded(masked)
    if unnumbered:
        folded = _LIST_NUMBER.sub(lambda number: " " * len(number[0]), folded)
    return _blank_style(folded, any_dash, any_spacing)


def _blank_style(folded: str, any_dash: bool, any_spacing: bool) -> str:
    if any_dash:
        folded = _SHORT_DASHES.sub(lambda run: "-".ljust(len(run[0]), _BLANKED), folded)
    if any_spacing:
        folded = _NEEDED_SPACE.sub("\n", folded.replace("\n", " ")).replace(" ", _BLANKED)
    return folded


@remembered
def _has_list_numbers(masked: str) -> bool:
    return bool(_LIST_NUMBER.search(_folded(masked)))


def _fold_characters(text: str) -> str:
    encoded = text.encode("utf-8", "replace")
    if len(encoded) > len(text) * 1.1:
        return _FOLD.apply(text)
    # Nearly all ASCII, which bytes translate many times faster.
    folded = encoded.translate(_ASCII_FOLD, _BLANKED.encode()).decode()
    return NOT_ASCII.sub(lambda run: run[0].translate(_FOLD), folded)


def _folded_length(text: str) -> int:
    """Without folding its ASCII, where each character but a blank gives one."""
    others = text.encode("utf-8", "replace").translate(None, _ASCII).decode()
    return len(text) - text.count(_BLANKED) - len(others) + len(_FOLD.apply(others))


def _folded(text: str) -> str:
    folded = _fold_characters(text)
    if unicodedata.is_normalized("NFD", folded):
        return folded
    # Combining marks are out of order. Sorting them is quadratic, so take a few at a time.
    marks = "".join(sorted(filter(unicodedata.combining, set(folded))))
    runs = f"[{marks}]{{2,{_MOST_MARKS}}}"
    return re.sub(runs, lambda run: unicodedata.normalize("NFD", run[0]), folded)


@remembered
def _without_escapes(text: str) -> str:
    return _ESCAPE.sub(_BLANKED, text)


@remembered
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
        or (marks == "_" and before == ")" and after.isdigit())  # Ca(OH)_2
        or marks == "~"  # about
    )
    return marks if is_literal else _BLANKED * len(marks)
