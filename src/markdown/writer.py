"""Builds a document block by block, and records where its headings and links are."""

from collections.abc import Iterable, Sequence

from odysseus_web_mcp.markdown.escapes import escape, escape_lines
from odysseus_web_mcp.markdown.fences import fenced
from odysseus_web_mcp.markdown.tables import table
from odysseus_web_mcp.messages.documents import Heading, Text
from odysseus_web_mcp.text.slugs import slug


class Writer:
    """Puts a blank line between blocks, and keeps their fragments apart.

    `heading`, `paragraph` and `table` take a source's own words, and escape them. `add` takes
    what is Markdown already, such as words that have been through `escape` and `marks`.
    """

    def __init__(self, reserved: Sequence[str] = ()) -> None:
        self._reserved = set(reserved)  # fragments that an added text's own headings may not take
        self._parts: list[str] = []
        self._offset = 0
        self._headings: list[Heading] = []
        self._anchors: dict[str, int] = {}
        self._spots: list[tuple[int, int]] = []
        self._ends: list[int] = []

    def heading(self, level: int, text: str, fragments: Sequence[str] = ()) -> None:
        """The first of `fragments` is the one that an outline shows."""
        first, *others = fragments or [slug(text) or "section"]
        self._note_heading(Heading(level, escape(text), first, 0), first in self._anchors)
        for fragment in others:
            self._anchors.setdefault(fragment, self._offset)
        self._append(f"{'#' * level} {escape(text)}")

    def paragraph(self, text: str) -> None:
        self._append(escape_lines(escape(text)))

    def code(self, text: str, language: str = "") -> None:
        self._append(fenced(text, language))

    def table(self, rows: Iterable[Sequence[str]]) -> None:
        self._append(table(list(map(escape, row)) for row in rows))

    def link(self, number: int, start: int = 0, end: int = 0) -> None:
        """Notes that the next block has the document's link `number` between these offsets."""
        self._spots.append((self._offset + start, number))
        self._ends.append(self._offset + max(start, end))

    def add(self, text: Text) -> None:
        if not text.content.strip():
            return
        for heading in text.headings:
            self._note_heading(heading, self._is_taken(heading.fragment))
        for name, offset in text.anchors.items():
            if not self._is_taken(name):
                self._anchors[name] = self._offset + offset
        for start, end, number in text.link_spans():
            self.link(number, start, end)
        self.block(text.content)

    def block(self, markdown: str) -> None:
        """Like `add`, for Markdown that has no heading or link to record."""
        self._append(markdown.rstrip())

    def finish(self) -> Text:
        content, headings = "\n\n".join(self._parts), tuple(self._headings)
        return Text(content, headings, self._anchors, tuple(self._spots), tuple(self._ends))

    def _is_taken(self, fragment: str) -> bool:
        return fragment in self._anchors or fragment in self._reserved

    def _note_heading(self, heading: Heading, is_taken: bool) -> None:
        fragment, offset = heading.fragment, self._offset + heading.offset
        while is_taken:
            fragment += f"-{len(self._headings)}"
            is_taken = self._is_taken(fragment)
        self._anchors[fragment] = offset
        self._headings.append(heading._replace(fragment=fragment, offset=offset))

    def _append(self, part: str) -> None:
        if part:
            self._parts.append(part)
            self._offset += len(part) + 2
