"""Chooses, by their plain text, the pages of a long PDF that are worth laying out for a search."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from odysseus_web_mcp.excerpts.find.quotes import Occurrences
from odysseus_web_mcp.excerpts.focus.question import read_question
from odysseus_web_mcp.excerpts.focus.ranking import rank
from odysseus_web_mcp.excerpts.folding import fold_each, fold_words
from odysseus_web_mcp.excerpts.views.pages import page_at, paged_document
from odysseus_web_mcp.messages.documents import UNMAPPED_GLYPHS, PdfPage
from odysseus_web_mcp.messages.excerpt_jobs import ChoosePages
from odysseus_web_mcp.messages.excerpts import Form
from odysseus_web_mcp.text.scripts import UNSPACED

_WORD = re.compile(f"[{UNSPACED}]|[^\\s{UNSPACED}]+")
_LOOSE_MARKS = re.compile("[ \u02b0-\u02ff]+")  # spaces, and accents that are drawn apart
# What a glyph with no character most often stands for: a ligature, or a letter beyond ASCII.
_MAY_BE_UNMAPPED = re.compile("f[fil]*|[^\0-\x7f]+")
_SCRIPT_MARK = re.compile(r"(?<=\w)(?:\^[({]?|_[({]?(?=\w\b))")  # a skim has 10^6 as 106
_LIGATURE = re.compile("f[filt]+|t[ti]+|Th")  # a skim lacks one that its font doesn't name
# A skim may lack accents, and it lacks the "Figure" with which layout marks a picture.
_ORDINARY_WORD = re.compile("(?![Ff]igu|igur|gure)[A-Za-z][a-z]{3,}")
_PROSE_LINE = re.compile(r"^(?=.{40}|.*[.:?!]$).*", re.MULTILINE)
_ROW_OF_FIGURES = re.compile(r"\d[%)]? [-($]?\d")
_NUMBER_OR_SPACE = "0123456789 "
_OUTER_LINES = 3  # margins are drawn first or last
_MOST_WORDS = 50
_PAGES_IN_DOUBT = 8


class _Holders(NamedTuple):
    """The numbers of the pages that may hold a phrase, once they are laid out."""

    likely: list[int]  # the plain text has it, or its words side by side or at the ends of lines
    unlikely: list[int]  # it has its words somewhere


def choose_pages(job: ChoosePages) -> list[int]:
    """It also looks for the words as only a skim would spell them."""
    pages, question, phrase = job.pages, job.reading.focus, job.reading.find
    unmapped = [page for page in pages if page.problem == UNMAPPED_GLYPHS]
    if phrase:
        chosen, unlikely = _pages_with_phrase(pages, phrase, job.trusts_skims)
        if _LIGATURE.search(phrase):
            chosen += _pages_with_phrase(unmapped, _LIGATURE.sub("", phrase)).likely
        return list(dict.fromkeys(sorted(chosen) + unlikely))
    bodies, heads = _part_running_lines(pages)
    chosen = _best_pages(bodies, question, job.count, job.chars)
    if heads and len(chosen) < job.count:  # layout may keep them, as it does a slide's title
        chosen += _best_pages(heads, question, job.count - len(chosen), 0)
    for among, lost in ((pages, _SCRIPT_MARK), (unmapped, _LIGATURE)):
        words = [word for word in question.split() if lost.search(word)]
        misspelled = " ".join(lost.sub("", word) for word in words).strip()
        holders = _pages_with_gap(among, words, lost) if misspelled else []
        if holders:
            chosen += _best_pages(holders, misspelled, _PAGES_IN_DOUBT, 0)
    return list(dict.fromkeys(chosen))


def _part_running_lines(pages: Sequence[PdfPage]) -> tuple[list[PdfPage], list[PdfPage]]:
    """A glance still has its running heads, which would win it the place of a page that answers.

    Gives the pages without them, and those lines alone. The first page to have one keeps it, as
    in layout, and a number at its end always stays.
    """
    bodies, heads = [], []
    last: set[str] = set()
    before_last: set[str] = set()  # facing pages have different heads
    for page in pages:
        lines = page.text.split("\n")
        has_body = len(lines) > 2 * _OUTER_LINES
        outer = range(-_OUTER_LINES, _OUTER_LINES) if has_body else range(0)
        words = {at: lines[at].strip(_NUMBER_OR_SPACE) for at in outer}
        seen = last | before_last
        running = {at: own for at, own in words.items() if own and own in seen}
        if running and page.is_rough:
            for at, own in running.items():
                lines[at] = lines[at].replace(own, "", 1)
            heads.append(replace(page, text="\n".join(running.values())))
            page = replace(page, text="\n".join(lines))
        bodies.append(page)
        before_last, last = last, set(words.values())
    return bodies, heads


def _pages_with_gap(
    pages: Sequence[PdfPage], words: Sequence[str], lost: re.Pattern[str]
) -> list[PdfPage]:
    """Those where the letters on both sides of what is lost meet. Others have the word whole."""
    joints = set()
    for word in words:
        for before, after in pairwise(lost.split(word)):
            joints.add(_letters(fold_words(before[-3:] + after[:2])))
    folded = fold_each([page.text.replace("\ufffd", "") for page in pages])
    pairs = zip(pages, map(_letters, folded), strict=True)
    return [page for page, letters in pairs if any(joint in letters for joint in joints)]


def _best_pages(pages: Sequence[PdfPage], question: str, count: int, chars: int) -> list[int]:
    """At least `count` pages and `chars` characters, best first, or all that have a passage."""
    text = paged_document(pages, goes_on=True).main
    chosen: dict[int, None] = {}
    for passage in rank(text.content, read_question(question), Form.PAGED):
        page = pages[page_at(text, passage.start)]
        if page.number not in chosen:
            chosen[page.number] = None
            chars -= len(page.text)
        if len(chosen) >= count and chars < 0:
            break
    return list(chosen)


def _pages_with_phrase(
    pages: Sequence[PdfPage], phrase: str, trusts_skims: bool = False
) -> _Holders:
    """Layout reorders lines and marks raised figures, so it can make a match or undo one."""
    words = list(filter(None, map(_letters, _WORD.findall(fold_words(phrase)))))[:_MOST_WORDS]
    found = _Holders([], [])
    for page, folded in zip(pages, fold_each([page.text for page in pages]), strict=True):
        letters, is_unmapped = _letters(folded), page.problem == UNMAPPED_GLYPHS
        if not all(word in letters for word in words):
            parts = (part for word in words for part in _MAY_BE_UNMAPPED.split(word))
            if is_unmapped and all(part in letters for part in parts):
                found.likely.append(page.number)
        elif trusts_skims and _is_settled(page, folded, phrase, words):
            continue
        elif "".join(words) in letters and Occurrences(page.text, phrase).count:
            found.likely.append(page.number)
        elif words:
            holders = found.likely if _may_follow(words, letters, page.text) else found.unlikely
            holders.append(page.number)
        elif is_unmapped:
            found.unlikely.append(page.number)
    return found


def _is_settled(page: PdfPage, folded: str, phrase: str, words: Sequence[str]) -> bool:
    """Whether the skim has as many matches as the page will have, once it is laid out.

    So it is for one ordinary word that stands whole wherever its letters do. Layout may part or
    join several words, and short ones or those with figures may be formulas. It also repeats
    a heading that spans a table's columns, so the word must stand in running text.
    """
    if page.problem or page.is_rough:
        return False
    if len(words) != 1 or not _ORDINARY_WORD.fullmatch(phrase.strip()):
        return False
    if _letters(folded).count(words[0]) != folded.count(words[0]):
        return False
    in_prose = "\n".join(_PROSE_LINE.findall(page.text))
    is_all_in_prose = fold_words(in_prose).count(words[0]) == folded.count(words[0])
    return is_all_in_prose and not _ROW_OF_FIGURES.search(page.text)


def _letters(folded: str) -> str:
    return folded.replace(" ", "") if folded.isascii() else _LOOSE_MARKS.sub("", folded)


def _may_follow(words: Sequence[str], letters: str, text: str) -> bool:
    """Whether each word follows the one before, or could if the lines stood in another order."""
    apart = [(first, second) for first, second in pairwise(words) if first + second not in letters]
    lines = _letters("\n".join(["", *fold_each(text.split("\n")), ""])) if apart else ""
    return all(f"{first}\n" in lines and f"\n{second}" in lines for first, second in apart)
