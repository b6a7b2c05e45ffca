"""Changes a text, and keeps its headings, anchors and links in their places."""

from bisect import bisect_left
from collections.abc import Iterable

from odysseus_web_mcp.messages.documents import Text

Edit = tuple[int, int, str]  # a start, an end, and what replaces the text between them


def edited(text: Text, edits: Iterable[Edit]) -> Text:
    """`edits` are in order. One that overlaps an earlier one is skipped."""
    parts, starts, shifts, position = [], [], [0], 0
    for start, end, replacement in edits:
        if start >= position:
            parts += [text.content[position:start], replacement]
            starts.append(start)
            shifts.append(shifts[-1] + len(replacement) - (end - start))
            position = end

    def moved(offset: int) -> int:
        return offset + shifts[bisect_left(starts, offset)]

    return Text(
        "".join(parts) + text.content[position:],
        tuple(heading._replace(offset=moved(heading.offset)) for heading in text.headings),
        {name: moved(offset) for name, offset in text.anchors.items()},
        tuple((moved(offset), link) for offset, link in text.link_spots),
        tuple(map(moved, text.link_ends)),
    )
