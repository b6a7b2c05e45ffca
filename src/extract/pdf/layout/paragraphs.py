"""Turns the regions of a page that are not tables into headings, paragraphs, items and code.

A heading's level comes from its number (2.1.3 is level 3), or else from its size. Bold and italics
are not marked.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from odysseus_web_mcp.extract.pdf.geometry import (
    TextLine,
    group_columns,
    join_rows,
    split_where,
    usual_size,
)
from odysseus_web_mcp.extract.pdf.inline import is_contents_entry, write_line, write_wrapped
from odysseus_web_mcp.extract.pdf.layout.liteparse_layout import Region
from odysseus_web_mcp.markdown.escapes import escape_lines, unescape
from odysseus_web_mcp.markdown.fences import fenced
from odysseus_web_mcp.markdown.marks import figure
from odysseus_web_mcp.text.characters import weight

BULLET = re.compile(r"[•◦▪▫●○■□‣⁃∙·⮚➢►▶\uf000-\uf0ff] ?")
_NUMBERED = re.compile(r"(\d{1,2}(?:\.\d{1,2})+)\.? ")
CAPTION = re.compile(
    r"(?i:tab(?:le|leau|elle|la|ella|el|\.)|fig(?:ure|ura|\.)?|exhibit|chart|abb(?:ildung|\.))"
    r" ?(?:[A-Z]{0,3}[-.–]? ?\d|:|[IVX]+\b|[A-Z][.:])"
)
# Not "Figure 3 shows": a caption's number is followed by a stop, a capital, or nothing.
_FIGURE_CAPTION = re.compile(
    r"(?i:fig(?:ure|ura|uur|\.)?|abb(?:ildung|\.)|chart|рис(?:унок|\.)|[图圖図]) ?"
    r"(?:[A-Z]{1,2}[-.]?)?\d++(?:[-.–]\d+)*+[a-zA-Z]?(?:[.:]|$| (?![a-zа-я(]))"
)
_SENTENCE_END = tuple('.!?:;。”"')
_LONGEST_HEADING = 200
_TOP_MARGIN = 60


@dataclass(eq=False)
class PageBlock:
    """A piece of the page's Markdown. A table has only `text`; the others are written last."""

    kind: str
    lines: list[TextLine]
    depth: int = 0
    text: str = ""


def _split_columns(lines: list[TextLine]) -> list[list[TextLine]]:
    """Parts columns of running text that liteparse read as one block. Case: multicolumn.pdf."""
    long = [line for line in lines if weight(line.text) >= 20]
    columns = group_columns(lines)
    is_prose = len(long) >= max(3, 0.6 * len(lines))
    return columns if is_prose and all(set(column) & set(long) for column in columns) else [lines]


def _split_asides(lines: list[TextLine]) -> tuple[list[TextLine], list[TextLine], list[TextLine]]:
    """Takes out a title or a caption beside the text, in another size. Case: pdf-dev 79."""
    size = usual_size(word for line in lines for word in line.words)
    usual = [line for line in lines if abs(line.size - size) <= 0.12 * size]
    other = [
        line
        for line in lines
        if abs(line.size - size) > 0.12 * size
        and sum(map(str.isalpha, line.text)) > 5
        and any(abs(line.baseline - beside.baseline) < 0.7 * size for beside in usual)
    ]
    if len(usual) < 3 or not other:
        return [], lines, []
    larger = [line for line in other if line.size > 1.4 * size]
    smaller = [line for line in other if line.size < size]
    return larger, [line for line in lines if line not in larger + smaller], smaller


def read_region(region: Region, body_size: float) -> Iterator[PageBlock]:
    if region.kind == "code":
        rows = join_rows(region.lines)
        # liteparse also takes in a sentence below that only starts with a word of code.
        end = max((n for n, row in enumerate(rows, 1) if row.monospaced), default=len(rows))
        yield PageBlock("code", rows[:end])
        if rows[end:]:
            yield PageBlock("paragraph", rows[end:])
        return
    larger, usual, smaller = _split_asides(region.lines)
    for column in filter(None, [larger, *_split_columns(usual), smaller]):
        kind = "heading" if column is larger else region.kind
        rows = join_rows(column)
        steps = sorted(below.baseline - above.baseline for above, below in pairwise(rows)) or [0]
        for group in split_where(rows, partial(_starts_block, kind, steps[len(steps) // 3])):
            own = kind if kind != "list_item" or group[0] is rows[0] else "paragraph"
            depth = region.depth if region.kind == "list_item" else 0
            yield PageBlock(_kind_of(group, own, body_size), group, depth)


def _kind_of(lines: list[TextLine], suggested: str, body_size: float) -> str:
    first = lines[0]
    if BULLET.match(first.text) and len(first.text) > 2:
        return "list_item"
    if first.monospaced and first.size < 1.15 * body_size:
        return "code"
    if suggested == "heading" or _looks_like_heading(lines, body_size):
        return "heading" if _can_be_heading(lines, body_size) else "paragraph"
    return suggested


def _looks_like_heading(lines: list[TextLine], body_size: float) -> bool:
    """One that liteparse missed. Case: "Abstract" in multicolumn.pdf."""
    first = lines[0]
    if len(lines) > 2 or lines[-1].text.endswith((*_SENTENCE_END, ",")) or weight(first.text) < 4:
        return False
    is_large, is_bold = first.size > 1.15 * body_size, all(line.bold for line in lines)
    return is_large + is_bold + bool(_NUMBERED.match(first.text)) >= 2


def _starts_block(kind: str, usual_step: float, block: list[TextLine], row: TextLine) -> bool:
    above = block[-1]
    size = max(above.size, row.size)
    if above.monospaced or row.monospaced:
        return above.monospaced != row.monospaced
    is_apart = row.baseline - above.baseline > min(2.6 * size, 1.35 * max(size, usual_step))
    if is_apart or abs(above.size - row.size) > 0.12 * size:
        return True
    return bool(BULLET.match(row.text)) or (kind == "heading" and above.bold != row.bold)


def _can_be_heading(lines: list[TextLine], body_size: float) -> bool:
    text = " ".join(line.text for line in lines)
    if len(text) > _LONGEST_HEADING or CAPTION.match(text) or not any(map(str.isalpha, text)):
        return False
    if text[0].islower() and len(text.split()) > 5:  # the rest of a sentence
        return False
    if text.endswith((",", "、", "，", "。")):
        return False
    if text.endswith(".") and len(text.split()) > 12 and lines[0].size <= 1.15 * body_size:
        return False  # a sentence
    is_running_head = lines[0].box.bottom < _TOP_MARGIN and lines[0].size <= body_size
    if is_running_head or is_contents_entry(lines[-1]):
        return False
    # Bold words that open a paragraph are no heading.
    words = [word for line in lines for word in line.words if word.text.isalpha()]
    is_run_in = len(words) > 4 and words[0].bold and not (words[-1].bold or words[-2].bold)
    return not is_run_in or lines[0].size > 1.15 * body_size


def join_broken_blocks(blocks: Sequence[PageBlock], body_size: float) -> list[PageBlock]:
    """liteparse also ends a block at a bold word, an indent or a line. Case: pdf-dev 58."""
    joined: list[PageBlock] = []
    for block in blocks:
        last = joined[-1] if joined else None
        is_more_code = last and last.kind == block.kind == "code"
        if last and (is_more_code or _is_rest_of_heading(last, block, body_size)):
            last.lines += block.lines
        elif last and _runs_on(last, block):
            last.kind = "paragraph" if last.kind == "heading" else last.kind
            last.lines += block.lines
        else:
            joined.append(block)
    return joined


def _is_next_line(above: TextLine, below: TextLine, spacing: float = 1.5) -> bool:
    is_close = 0 < below.baseline - above.baseline < spacing * above.size
    return is_close and abs(above.size - below.size) < 0.05 * above.size


def _is_rest_of_heading(first: PageBlock, second: PageBlock, body_size: float) -> bool:
    if first.kind != "heading" or second.kind not in ("paragraph", "heading"):
        return False
    end, start = first.lines[-1], second.lines[0]
    return (
        _is_next_line(end, start)
        and len(first.lines) + len(second.lines) <= 3
        and all(line.bold == end.bold for line in second.lines)
        and (end.size > 1.15 * body_size or (end.bold and second.kind == "paragraph"))
        and not start.text[0].isdigit()
        and not end.text.endswith(_SENTENCE_END)
    )


def _runs_on(first: PageBlock, second: PageBlock) -> bool:
    """Whether the second starts in the middle of the first one's last sentence."""
    if first.kind in ("table", "code") or second.kind not in ("paragraph", "heading"):
        return False
    end, start = first.lines[-1], second.lines[0]
    if end.text.endswith(_SENTENCE_END) or weight(end.text) < 20:
        return False
    if first.kind == "heading" and not _is_next_line(end, start, 1.9):
        return False
    if start.text[0].islower():
        return abs(end.size - start.size) < 0.05 * end.size
    if start.text[0].isalpha() and not start.text[0].isupper():  # a script with no capitals
        return _is_next_line(end, start, 1.9) and end.bold == start.bold
    is_full = weight(end.text) > 40 and end.box.width > 0.9 * start.box.width
    is_prose = first.kind == second.kind == "paragraph" or (
        first.kind == "heading" and end.bold == start.bold and second.lines[-1].text.endswith(".")
    )
    return is_prose and is_full and _is_next_line(end, start)


def write_block(
    block: PageBlock, page: Sequence[TextLine], body_size: float, vocabulary: set[str]
) -> str:
    if block.kind == "table":
        return block.text
    if block.kind == "code" and len(block.lines) > 1:
        return _write_code(block.lines)
    if block.kind == "heading":
        text = write_wrapped(block.lines, vocabulary)
        return text and f"{'#' * _heading_level(text, block.lines[0].size / body_size)} {text}"
    first = block.lines[0]
    # A line or two don't show how wide their column is: other lines that start there do.
    column = block.lines
    if len(column) < 3 or weight(first.text) < 20:
        column = [*column, *(ln for ln in page if abs(ln.box.left - first.box.left) < first.size)]
    is_list = all(weight(line.text) < 20 for line in block.lines)  # too short to have wrapped
    right_edge = math.inf if is_list else max(line.box.right for line in column)
    text = write_wrapped(block.lines, vocabulary, right_edge)
    if _FIGURE_CAPTION.match(first.text) and not any(map(is_contents_entry, block.lines)):
        return figure(unescape(write_wrapped(block.lines, vocabulary)))
    if block.kind != "list_item":
        return escape_lines(text)
    bullet = BULLET.match(first.text)
    text = escape_lines(text.removeprefix(bullet[0].strip()).lstrip() if bullet else text)
    indent = "  " * min(block.depth, 4)
    return text and (f"{indent}- {text}" if bullet else indent + text)


def _heading_level(text: str, relative_size: float) -> int:
    """By rules that give the same level on every page, since pages are read one at a time."""
    numbered = _NUMBERED.match(text)
    if numbered:
        return min(6, numbered[1].count(".") + 1)
    if relative_size >= 1.5:
        return 1
    return 2 if relative_size >= 1.15 else 3


def _write_code(lines: list[TextLine]) -> str:
    left = min(line.box.left for line in lines)
    first = lines[0].words[0]
    advance = max(1.0, first.box.width / len(first.text))
    steps = [below.baseline - above.baseline for above, below in pairwise(lines)]
    pitch = max(lines[0].size, min(steps))
    written = []
    for line, step in zip(lines, [0, *steps], strict=True):
        if step > 1.7 * pitch:
            written.append("")
        written.append(_with_spacing(line, left, advance))
    return fenced("\n".join(written))


def _with_spacing(line: TextLine, left: float, advance: float) -> str:
    """Keeps the indentation and wide gaps, which may be all that shows a figure's column."""
    stretches = split_where(
        line.words, lambda words, word: word.box.left - words[-1].box.right > 1.6 * advance
    )
    text = ""
    for stretch in map(TextLine, stretches):
        column = min(200, round((stretch.box.left - left) / advance))
        text = (text and text + " ").ljust(column) + write_line(stretch)
    return text
