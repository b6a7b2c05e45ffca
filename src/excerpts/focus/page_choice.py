"""Chooses, by their plain text, the pages of a long PDF that are worth laying out for a search."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise

from odysseus_web_mcp.excerpts.find.quotes import Occurrences
from odysseus_web_mcp.excerpts.focus.question import read_question
from odysseus_web_mcp.excerpts.focus.ranking import rank
from odysseus_web_mcp.excerpts.folding import fold_each, fold_words
from odysseus_web_mcp.messages.documents import UNMAPPED_GLYPHS, PdfPage
from odysseus_web_mcp.messages.excerpt_jobs import PagesWithPhrase
from odysseus_web_mcp.text.scripts import UNSPACED

_WORD = re.compile(f"[{UNSPACED}]|[^\\s{UNSPACED}]+")
_LOOSE_MARKS = re.compile("[ \u02b0-\u02ff]+")  # spaces, and accents that are drawn apart
# What a glyph with no character most often stands for: a ligature, or a letter beyond ASCII.
_MAY_BE_UNMAPPED = re.compile("f[fil]*|[^\0-\x7f]+")
_MOST_WORDS = 50


def best_pages(pages: Sequence[PdfPage], question: str, count: int, chars: int) -> list[int]:
    """At least `count` pages and `chars` characters, best first, or all that have a passage."""
    parts = [f"[Page {page.number}]\n{page.text}\n\n" for page in pages]
    ends = list(accumulate(map(len, parts)))
    chosen: dict[int, None] = {}
    for passage in rank("".join(parts), read_question(question)):
        page = pages[bisect_right(ends, passage.start)]
        if page.number not in chosen:
            chosen[page.number] = None
            chars -= len(page.text)
        if len(chosen) >= count and chars < 0:
            break
    return list(chosen)


def pages_with_phrase(pages: Sequence[PdfPage], phrase: str) -> PagesWithPhrase:
    """Layout reorders lines and marks raised figures, so it can make a match or undo one."""
    words = [word for part in _WORD.findall(fold_words(phrase)) if (word := _letters(part))]
    words = words[:_MOST_WORDS]
    found = PagesWithPhrase([], [], [])
    unmapped = []
    for page, folded in zip(pages, fold_each([page.text for page in pages]), strict=True):
        letters, is_unmapped = _letters(folded), page.problem == UNMAPPED_GLYPHS
        if not all(word in letters for word in words):
            parts = (part for word in words for part in _MAY_BE_UNMAPPED.split(word))
            if is_unmapped and all(part in letters for part in parts):
                unmapped.append(page.number)
        elif "".join(words) in letters and Occurrences(page.text, phrase).count:
            found.plain.append(page.number)
        elif words and _may_follow(words, letters, page.text):
            found.likely.append(page.number)
        elif words or is_unmapped:
            found.unlikely.append(page.number)
    found.likely.extend(unmapped)
    return found


def _letters(folded: str) -> str:
    return folded.replace(" ", "") if folded.isascii() else _LOOSE_MARKS.sub("", folded)


def _may_follow(words: Sequence[str], letters: str, text: str) -> bool:
    """Whether each word follows the one before, or could if the lines stood in another order."""
    apart = [(first, second) for first, second in pairwise(words) if first + second not in letters]
    lines = _letters("\n".join(["", *fold_each(text.split("\n")), ""])) if apart else ""
    return all(f"{first}\n" in lines and f"\n{second}" in lines for first, second in apart)
