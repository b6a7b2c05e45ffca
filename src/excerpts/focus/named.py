"""Finds the entries that a question names: a heading's section, or a defined term's text.

An identifier, such as `work_mem`, `--force` or `join()`, names its entry in any question. So do
plain words that are all that its first clause asks for. Elsewhere they may be there by chance, so
the entry must have the best chunk, and either open a list of keywords or be a term with every word.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from odysseus_web_mcp.excerpts.blocks import PAGE_LINE, Span
from odysseus_web_mcp.excerpts.focus.chunks import Chunk
from odysseus_web_mcp.excerpts.focus.index import ChunkIndex
from odysseus_web_mcp.excerpts.focus.question import Question, subject_words
from odysseus_web_mcp.excerpts.folding import fold_words

_LONGEST_ENTRY = 16_000  # a longer one is a chapter, to be searched
_LONGEST_CHANCE_ENTRY = 6000
_MOST_OF_TEXT = 0.8  # such a heading is the page's title
_MOST_TITLES = 200
_MOST_ENTRIES = 8
_WORDS_IN_SIGNATURE = 3

_NUMBERING = re.compile(r"^[#: ]*(?:[\dA-Z]{1,3}(?:\.\d+)*\.? (?<![A-Z] ))?")
_ARGUMENTS = re.compile(r"\(.*| ?=.*|<[^>]*>| [—–→] .*")
_ASIDE = re.compile(r"\s\([^()]*\)")
_CLAUSE_END = re.compile("[?？,，、;:]")
_ABOUT_A_NAME = subject_words(
    "default value setting parameter option function method section mean meaning work explain"
)
_NEGATION = "[no-]"
_TOKEN = re.compile(r"(-{0,2}\w(?:[\w.:-]*\w)?)(\(?)")
_SYMBOLIC = re.compile(r"_|^--?[A-Za-z]|[A-Za-z]{2}(?:\.|::)[A-Za-z]|[a-z][A-Z]")


class Entries(NamedTuple):
    numbers: list[int]  # of their chunks
    is_whole_question: bool


def named_entries(
    text: str, question: Question, index: ChunkIndex, order: Sequence[int]
) -> Entries:
    """`order` has the numbers of the chunks, best first."""
    typed = _ASIDE.sub("", question.text)
    identifiers = {
        token for token, call in _TOKEN.findall(typed) if call or _SYMBOLIC.search(token)
    }
    clause = subject_words(_CLAUSE_END.split(typed)[0])
    asked = (subject_words(typed), clause, clause - _ABOUT_A_NAME)
    by_identifier, by_ending, by_words, by_chance = [], [], [], []
    for title, under in index.matching_titles(_MOST_TITLES):
        numbers = _entry(text, index.chunks, title, under)
        size = index.chunks[numbers[-1]].end - title[0]
        if size > min(_LONGEST_ENTRY, len(text) * _MOST_OF_TEXT):
            continue
        if index.chunks[numbers[0]].is_outside:
            continue
        line = text[title[0] : title[1]]
        names = set(_names(line))
        # "Show ignored files" does not name `--ignored`.
        plain = [name for name in names if not name.startswith("-") and subject_words(name)]
        if any(_is_same(name, token) for name in names for token in identifiers):
            by_identifier.append(numbers)
        elif any(_is_ending(line, token) for token in identifiers):
            by_ending.append(numbers)
        elif any(subject_words(name) in asked for name in plain):
            by_words.append(numbers)
        elif order and order[0] in numbers and size <= _LONGEST_CHANCE_ENTRY:
            is_term = "`" in line or not line.startswith("#")
            is_asked = is_term and any(subject_words(name) < asked[0] for name in plain)
            opens = any(_opens_keywords(name, typed) for name in plain)
            if opens or (is_asked and _has_every_word(question, index, numbers)):
                by_chance.append(numbers)
    entries = by_identifier or by_ending or by_words or sorted(by_chance, key=len)[-1:]
    chosen = dict.fromkeys(number for each in entries[:_MOST_ENTRIES] for number in each)
    return Entries(list(chosen), len(question.text.split()) == 1)


def _names(title: str) -> Iterator[str]:
    """What a title may be called: `-n, --dry-run` by either, and `os.path.join(a)` by `join`."""
    for line in re.sub(r"[`*\\]", "", title).split("\n"):
        line = _ARGUMENTS.sub("", _NUMBERING.sub("", line)).strip()
        yield line
        for spelling in line.split(","):
            if _NEGATION in spelling:
                spelling = f"{spelling.replace(_NEGATION, '')} {spelling.replace(_NEGATION, 'no-')}"
            tokens = [token for token, _ in _TOKEN.findall(spelling)]
            if len(tokens) > _WORDS_IN_SIGNATURE:
                continue
            for token in filter(_SYMBOLIC.search, tokens):
                parts = token.replace("::", ".").split(".")
                yield token
                yield from (".".join(parts[first:]) for first in range(1, len(parts)))


def _is_same(name: str, token: str) -> bool:
    """Case counts only in an option."""
    if token.startswith("-"):
        return name == token
    return name.lower() == token.lower()


def _is_ending(title: str, token: str) -> bool:
    """`QuerySet.filter` may be listed as `filter()`, and `shelve.Shelf.dict` as `Shelf.dict`."""
    name = next(_names(title))
    return token.endswith(f".{name}") and ("." in name or f"{name}(" in title)


def _opens_keywords(name: str, question: str) -> bool:
    """As in "fsync default on off". In "edit the file", a sentence goes on."""
    own, words = fold_words(name).split(), fold_words(question).split()
    following = words[len(own) : len(own) + 1]
    return words[: len(own)] == own and all(map(subject_words, following))


def _has_every_word(question: Question, index: ChunkIndex, numbers: Sequence[int]) -> bool:
    """Of those that the text has at all: added words are guesses."""
    inside = question.words_in("".join(map(index.words_of, numbers)))
    return len(inside) > 1 and inside >= question.words_in("".join(index.bodies))


def _entry(text: str, chunks: Sequence[Chunk], title: Span, under: list[int]) -> list[int]:
    """The chunks under a title. A PDF's page line ends every title, so there it reads on."""
    titles = chunks[under[0]].block.titles
    if not PAGE_LINE.match(text, titles[0][0]) or text[title[0]] != "#":
        return under
    level = len(text[title[0] : title[1]].split()[0])
    last = chunks[under[-1]].end
    following = re.compile(f"\n#{{1,{level}}} ").search(text, last, last + _LONGEST_ENTRY)
    end = following.start() if following else last + _LONGEST_ENTRY
    return list(range(under[0], bisect_left(chunks, end, key=lambda chunk: chunk.start)))
