"""Corrects a page's lines by where their words stand, before they are put in order.

A case is one in tests/cases/data, a unit test, or a file of the shared data: "pdf-dev 79" is the
page whose name ends in 79. `benchmarks.rules` shows all that each repair changes.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

from odysseus_web_mcp.extract.pdf.geometry import (
    Box,
    TextLine,
    Word,
    group_columns,
    split_where,
    union,
)
from odysseus_web_mcp.text.characters import weight

_LEADER = re.compile(r"(?:[.·…] ?){6,}")
_PROSE_WEIGHT = 25  # a shorter line is more likely a cell or a label


def find_line_numbers(lines: Sequence[TextLine]) -> list[list[TextLine]]:
    """Columns of numbers in a margin that count the lines of running text. Case: line-numbers."""
    numbers = [
        line for line in lines if line.text.isascii() and line.text.isdigit() and len(line.text) < 6
    ]
    columns = group_columns(numbers)
    text = list(set(lines).difference(numbers))
    counting = (_counting(sorted(column, key=lambda line: line.baseline)) for column in columns)
    return [column for column in counting if column and _is_beside_prose(column, text)]


def _counting(column: list[TextLine]) -> list[TextLine]:
    """Its longest stretch that counts in ones or in fives, if that is long enough to tell."""
    for step, least in ((1, 5), (5, 3)):
        longest = max(split_where(column, partial(_breaks_count, step)), key=len)
        if len(longest) >= least:
            return longest
    return []


def _breaks_count(step: int, above: list[TextLine], below: TextLine) -> bool:
    return int(below.text) - int(above[-1].text) != step


def _is_beside_prose(column: list[TextLine], text: list[TextLine]) -> bool:
    """The numbers of a list or of a table's rows stand beside short lines or new sentences."""
    box = union(line.box for line in column)
    beside = [line for line in text if box.top <= line.box.y <= box.bottom]
    if not beside or union(line.box for line in beside).overlap(box) > 0:
        return False
    if sum(line.box.overlap(box) > 0 for line in text) > 2:  # a margin holds little else
        return False
    long = [line for line in beside if weight(line.text) >= _PROSE_WEIGHT]
    if len(long) < 0.6 * len(beside):
        return False
    if sum(line.text[0].islower() for line in long) >= 0.3 * len(long):
        return True
    # In a script with no capitals, running text shows by its full lines.
    widest = max(line.box.width for line in long)
    full = [line for line in long if line.box.width > 0.95 * widest and not line.text[0].isupper()]
    return len(full) >= 0.6 * len(beside)


def join_drop_caps(lines: list[TextLine]) -> list[TextLine]:
    """A large first letter joins the top one of the lines beside it. Case: pdf-drop-cap."""
    replaced: dict[TextLine, list[TextLine]] = {}
    initials = [line for line in lines if len(line.text) <= 2 and line.text[-1].isupper()]
    for initial in sorted(initials, key=lambda line: -line.size)[:10]:
        beside = [
            line
            for line in lines
            if initial.size > 1.8 * line.size
            and -line.size < line.box.left - initial.box.right < 1.5 * line.size
            and -0.4 * line.size < initial.baseline - line.baseline < 0.75 * initial.size
        ]
        first = min(beside, key=lambda line: line.baseline, default=None)
        if first and first not in replaced and first.text[0].isalpha():
            word, letter = first.words[0], initial.words[0]
            is_word = letter.space_after and letter.text[-1] in "AIOEYÀÉ"
            joined = replace(word, text=letter.text + (" " if is_word else "") + word.text)
            replaced |= {initial: [], first: [TextLine([joined, *first.words[1:]])]}
    return [kept for line in lines for kept in replaced.get(line, [line])]


def shorten_leaders(line: TextLine) -> TextLine:
    """A row of dots before a page number or a price becomes three. Case: icdar us-034."""
    if not _LEADER.search(line.text):
        return line
    words = []
    for is_dots, group in groupby(line.words, lambda word: not word.text.strip(".·…")):
        stretch = list(group)
        if is_dots and sum(len(word.text) for word in stretch) > 4:
            box = union(word.box for word in stretch)
            stretch = [replace(stretch[0], text="...", box=box, space_before=True)]
        words += [replace(word, text=_LEADER.sub(" ... ", word.text).strip()) for word in stretch]
    return TextLine(words)


def name_unmapped_glyphs(words: Sequence[Word], known: Sequence[tuple[str, Box]]) -> None:
    """Takes liteparse's spelling, which also uses the font's glyph names. Case: ligatures."""
    known = sorted(known, key=lambda pair: pair[1].y)
    heights = [box.y for _, box in known]
    for word in words:
        if word.unmapped:
            row = known[bisect_left(heights, word.box.top) : bisect_left(heights, word.box.bottom)]
            inside = sorted((b.x, text) for text, b in row if word.box.left < b.x < word.box.right)
            text = " ".join(text for _, text in inside)
            printable = "".join(filter(str.isprintable, word.text))
            if len(text) >= len(word.text) and text.replace(" ", "") != printable:
                word.text, word.unmapped = text, 0


def mark_struck_words(lines: Sequence[TextLine], rules: Sequence[Box]) -> None:
    """A rule strikes words out if it runs through them, and starts and ends where they do.

    Case: the old prices in test_what_glyphs_mean_by_their_place.
    """
    rules = sorted((rule for rule in rules if rule.width > rule.height), key=lambda rule: rule.y)
    heights = [rule.y for rule in rules]
    for line in lines:
        top, bottom = line.baseline - 0.45 * line.size, line.baseline - 0.15 * line.size
        for rule in rules[bisect_left(heights, top) : bisect_left(heights, bottom)][:50]:
            crossed = [word for word in line.words if rule.left < word.box.x < rule.right]
            # The bar of a fraction runs between words, and through none.
            if not any(0 < word.baseline - rule.y < 0.6 * word.size for word in crossed):
                continue
            # The rule may leave out a currency sign before the words, or a comma after them.
            marks = (not crossed[0].text[0].isalnum()) + (not crossed[-1].text[-1].isalnum())
            uncrossed = union(word.box for word in crossed).width - rule.width
            if -0.7 < uncrossed / line.size < 0.7 + 0.4 * marks:
                for word in crossed:
                    word.struck = True
