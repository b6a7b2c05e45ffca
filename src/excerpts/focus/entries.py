"""Makes each defined term a heading of its own.

A term is a line above a `: ` definition, with its other spellings. Its entry runs as far as the
text is indented. A reference with no such lists has a term wherever a short line carries an anchor
that spells it, as `PRAGMA foreign_keys;` does `#pragma_foreign_keys`.
"""

import re
from collections.abc import Mapping, Sequence

from odysseus_web_mcp.excerpts.blocks import BlockKind, Span, TextBlock

_TERM_LINES = re.compile(r"(?: *(?:: )?[^\s:].{0,500}\n){1,8}?(?= *: )")
_OPENING = re.compile(r" *(: )?")
_LONGEST_TERM = 500
_MOST_SPELLINGS = 4
_DEEPEST = 6  # terms within terms
_FLAT = -1  # the depth of a term whose entry is not indented


def with_terms(text: str, blocks: list[TextBlock], anchors: Mapping[str, int]) -> list[TextBlock]:
    """The blocks, with each term made a title of what its entry holds."""
    names = {offset: name for name, offset in anchors.items() if "_" in name or "." in name}
    if 2 * text.count("\n: ") > len(names):  # the page has real definition lists
        names = {}
    elif not names:
        return blocks
    result: list[TextBlock] = []
    above: list[tuple[int, Span]] = []  # the terms whose entries are open, each with its depth

    def add(start: int, end: int, kind: BlockKind, block: TextBlock) -> None:
        titles = block.titles + tuple(span for _, span in above) if above else block.titles
        result.append(TextBlock(start, end, kind, titles, block.wrapper))

    for number, block in enumerate(blocks):
        start, end = block.start, block.end
        if block.kind is BlockKind.TITLE:
            above.clear()
        elif block.kind is BlockKind.PROSE:
            depth = _depth(text, start)
            while above and above[-1][0] >= depth:
                above.pop()
            term_end = _term_end(text, block, blocks[number + 1 : number + 2])
            # An empty anchor just above a line may have been counted to the block before.
            near = (names[at] for at in (start, blocks[number - 1].start) if at in names)
            if not term_end and any(_spells(text, block, anchor) for anchor in near):
                term_end, depth = end, _FLAT
                above.clear()
            if term_end and len(above) < _DEEPEST:
                start = _take_spellings(text, result, start, depth)
                add(start, term_end, BlockKind.TITLE, block)
                above.append((depth, (start, term_end)))
                start = term_end + 1
        if start < end:
            add(start, end, block.kind, block)
    return result


def _depth(text: str, start: int) -> int:
    """A definition's `: ` counts as indentation."""
    opening = _OPENING.match(text, start)
    return len(opening[0]) if opening else 0


def _term_end(text: str, block: TextBlock, following: Sequence[TextBlock]) -> int:
    """Where the term that opens this block ends, or 0 if there is none."""
    depth = _depth(text, block.start)
    lines = _TERM_LINES.match(text, block.start, block.end)
    if lines and _depth(text, lines.end()) > depth:
        return lines.end() - 1
    for after in following:
        is_defined = text.startswith(" " * depth + ": ", after.start)
        if is_defined and block.end - block.start <= _LONGEST_TERM:
            return block.end
    return 0


def _spells(text: str, block: TextBlock, anchor: str) -> bool:
    line = text[block.start : min(block.end, block.start + _LONGEST_TERM)].lower()
    words = re.split("[-_.:]", anchor.lower())[-2:]
    is_short = block.end - block.start < _LONGEST_TERM // 2 and not line.endswith(".")
    return is_short and all(word.isalpha() and word in line for word in words)


def _take_spellings(text: str, before: list[TextBlock], start: int, depth: int) -> int:
    """Takes back the lone lines above a term, as `-n` above `--dry-run`. Gives their start."""
    for _ in range(_MOST_SPELLINGS):
        if not before or before[-1].kind is not BlockKind.PROSE:
            break
        line = text[before[-1].start : before[-1].end]
        is_alike = line[depth : depth + 1] == text[start + depth : start + depth + 1]
        if not is_alike or "\n" in line or line.endswith((".", ":")) or len(line) > _LONGEST_TERM:
            break
        start = before.pop().start
    return start
