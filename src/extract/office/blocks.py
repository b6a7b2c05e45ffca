"""Writes the converter's blocks as our Markdown, the same way for every format."""

from collections.abc import Iterator, Sequence
from typing import Any

from odysseus_web_mcp.extract.html.elements.lists import marker
from odysseus_web_mcp.extract.office.numerals import write_carried_starts
from odysseus_web_mcp.extract.office.pieces import SecondReading, TextPiece, written
from odysseus_web_mcp.extract.office.writing import (
    CARRIED_COMMENT,
    CARRIED_INSERT,
    END,
    in_later_row,
    tick,
)
from odysseus_web_mcp.markdown import marks
from odysseus_web_mcp.markdown.escapes import escape, escape_lines
from odysseus_web_mcp.markdown.fences import fenced
from odysseus_web_mcp.markdown.merged import mark_repeats
from odysseus_web_mcp.markdown.tables import table
from odysseus_web_mcp.messages.documents import Link
from odysseus_web_mcp.text.characters import one_line, single_spaced

Node = Any  # a part of anydoc's document, whose fields depend on its kind

_NUMBERING = {"lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}
_LONGEST_LIST = 10_000_000  # a higher number carries a style
_PLAIN, _STRUCK, _CODE, _FINISHED = range(4)


def write_blocks(document: Node, reading: SecondReading) -> list[TextPiece]:
    writer = _BlockWriter(reading)
    pieces = writer.blocks(document.blocks)
    notes = {note.id: writer.blocks(note.blocks) for note in document.notes}
    for name, number in writer.note_numbers.items():
        if notes.get(name):
            pieces.append(_joined(notes[name], f"[^{number}]: ", "    "))
    return pieces


def _joined(
    pieces: Sequence[TextPiece], first: str = "", indent: str = "", gap: str = "\n\n"
) -> TextPiece:
    text = gap.join([piece.markdown for piece in pieces if piece.markdown])
    if indent and "\n" in text:
        top, *lines = text.split("\n")
        text = "\n".join([top, *((indent + line).rstrip() for line in lines)])
    passages = [passage for piece in pieces for passage in piece.passages]
    links = [link for piece in pieces for link in piece.links]
    return TextPiece(first + text if text else "", passages, links)


class _Line:
    """The parts of one paragraph, while it is written."""

    __slots__ = ("comments", "inserts", "links", "passage")

    def __init__(self) -> None:
        self.passage: list[str] = []
        self.links: list[tuple[str, Link]] = []
        self.comments: list[str] = []
        self.inserts: list[int] = []


class _BlockWriter:
    def __init__(self, reading: SecondReading) -> None:
        self._reading = reading
        self._fill = reading.fill
        self.note_numbers: dict[str, int] = {}

    def blocks(self, blocks: Sequence[Node], in_cell: bool = False) -> list[TextPiece]:
        pieces: list[TextPiece] = []
        for block in blocks:
            kind = block.kind
            if kind in ("paragraph", "heading"):
                level = block.level if kind == "heading" and not in_cell else 0
                pieces += self._paragraph(block.content, min(level, 6), in_cell)
            elif kind == "list":
                pieces.append(self._list(block.list, in_cell))
            elif kind == "table":
                pieces += self._table(block.table, in_cell)
            elif kind == "block_quote":
                quote = "" if in_cell else "> "
                pieces.append(_joined(self.blocks(block.blocks, in_cell), quote, quote))
            elif kind == "code_block":
                pieces += self._code(block, in_cell)
            elif kind == "math":
                pieces.append(TextPiece(f"$${escape(one_line(block.text))}$$"))
            elif not in_cell:
                pieces.append(TextPiece("---"))
        return pieces

    def _code(self, block: Node, in_cell: bool) -> list[TextPiece]:
        line = _Line()
        text = self._carried(self._fill(block.text) if self._fill else block.text, line)
        code = (
            marks.code_span(text) if in_cell else fenced(text, "".join((block.lang or "").split()))
        )
        shown = "".join(char for char in code if not "\ufdd0" <= char <= "\ufdef")
        return [
            TextPiece(shown, text.split("\n")),
            *(TextPiece(written(said)) for said in line.comments),
        ]

    def _paragraph(self, inlines: Sequence[Node], level: int, in_cell: bool) -> list[TextPiece]:
        line = _Line()
        text = self._inlines(inlines, line)
        comments = " ".join(map(written, line.comments)) if line.comments else ""
        if level or "\n" not in text:
            text = single_spaced(text)
        else:
            text = "\n".join(filter(None, map(single_spaced, text.split("\n"))))
        if level and self._fill:  # a doc's heading starts with its number
            label, space, rest = text.partition(" ")
            text = write_carried_starts(label) + space + rest
        if comments and not level:
            text = f"{text} {comments}".strip()
        text = text if level or in_cell else escape_lines(text)
        pieces = [TextPiece(text, ("".join(line.passage),), line.links, level)]
        if comments and level:
            pieces.append(TextPiece(comments))
        for number in line.inserts:
            if number < len(self._reading.inserts):
                pieces += self._reading.inserts[number]
                self._reading.inserts[number] = []
        return pieces

    def _inlines(self, inlines: Sequence[Node], line: _Line) -> str:
        """Neighbours of one style are escaped together, or two runs could spell a mark."""
        runs: list[tuple[int, list[str]]] = []
        for style, text in self._runs(inlines, line):
            if runs and runs[-1][0] == style:
                runs[-1][1].append(text)
            else:
                runs.append((style, [text]))
        parts: list[str] = []
        for style, texts in runs:
            text, before = "".join(texts), parts[-1][-1:] if parts else ""
            if style == _CODE and text.strip():
                text = marks.code_span(written(self._carried(text, line)))
            elif style != _FINISHED:
                text = written(self._carried(text, line))
                text = "\\" + text if before == "]" and text.startswith("(") else text
                text = marks.struck(text, before) if style == _STRUCK else text
            if text:
                parts.append(text)
        return "".join(parts)

    def _carried(self, text: str, line: _Line) -> str:
        if END not in text:
            return text
        line.comments += CARRIED_COMMENT.findall(text)
        line.inserts += map(int, CARRIED_INSERT.findall(text))
        return CARRIED_INSERT.sub("", CARRIED_COMMENT.sub("", text))

    def _runs(self, inlines: Sequence[Node], line: _Line) -> Iterator[tuple[int, str]]:
        for inline in inlines:
            kind = inline.kind
            if kind == "text":
                text, style = self._fill(inline.text) if self._fill else inline.text, inline.style
                line.passage.append(text)
                yield _STRUCK if style.strike else _CODE if style.code else _PLAIN, text
            elif kind == "link" and inline.target.kind == "anchor":
                yield from self._runs(inline.content, line)  # it would only cost tokens
            elif kind == "link":
                label, url = self._inlines(inline.content, line), one_line(inline.target.value)
                words = single_spaced(label)
                if words:
                    line.links.append((marks.link(words, url), Link(url, words)))
                    yield _FINISHED, label.replace(label.strip(), line.links[-1][0])
            elif kind == "line_break":
                line.passage.append(" ")
                yield _PLAIN, "\n"
            elif kind == "note_ref":
                number = self.note_numbers.setdefault(inline.note_id, len(self.note_numbers) + 1)
                yield _FINISHED, f"[^{number}]"
            elif kind == "image" and inline.alt:
                yield _PLAIN, f" {one_line(inline.alt)} "
            elif kind == "math":
                yield _FINISHED, f"${escape(one_line(inline.text))}$"
            elif kind == "checkbox":
                yield _PLAIN, f"{tick(inline.checked)} "

    def _list(self, listing: Node, in_cell: bool) -> TextPiece:
        items = []
        for number, item in enumerate(listing.items, listing.start):
            own = item.marker_label or (f"{number}." if number > _LONGEST_LIST else "")
            label = written(write_carried_starts(own)).strip()
            if label:
                mark, indent = f"- {label} ", "  "
            elif listing.marker == "bullet":
                mark, indent = "• " if in_cell else "- ", "  "  # "- 5" could pass for -5
            else:
                mark = marker(_NUMBERING.get(listing.marker, "1"), number)
                indent = " " * len(mark)
            if in_cell:
                mark, indent = f"{label} " if label else mark, ""
            items.append(_joined(self.blocks(item.blocks, in_cell), mark, indent, "\n"))
        return _joined(items, gap="\n")

    def _table(self, source: Node, in_cell: bool) -> list[TextPiece]:
        """Markdown can't nest tables, so an inner one is flattened, and follows the outer too."""
        grid = source.grid
        if len(grid) == 1 and len(grid[0]) == 1 and grid[0][0].cell:  # only a frame
            return self.blocks(grid[0][0].cell.blocks, in_cell)
        rows: list[list[str]] = []
        inner: list[TextPiece] = []
        has_text = []
        for slots in grid:
            rows.append([])
            has_text.append(False)
            for slot in slots:
                cell = slot.cell
                if cell is None:
                    rows[-1].append(_covered(rows, slot.origin_row, slot.origin_col))
                    continue
                pieces = self.blocks(cell.blocks, True)
                inner += pieces
                texts = [piece.markdown if piece.flat is None else piece.flat for piece in pieces]
                rows[-1].append("\n".join(filter(None, texts)))
                has_text[-1] |= any(texts)
        has_header = source.header_rows and has_text[0]
        rows = [row for row, is_kept in zip(rows, has_text, strict=True) if is_kept]
        if not rows:
            return []
        mark_repeats(rows)
        flat = "\n".join(" / ".join(filter(None, row)) for row in rows)
        width = max(map(len, rows))
        header = rows.pop(0) if has_header else []
        whole = TextPiece(
            table(row + [""] * (width - len(row)) for row in (header, *rows)),
            [passage for piece in inner for passage in piece.passages],
            [link for piece in inner for link in piece.links],
            flat=flat,
        )
        nested = [each for each in inner if each.flat is not None and each.markdown.count("\n") > 1]
        return [whole, *(TextPiece(each.markdown, flat="") for each in nested)]


def _covered(rows: list[list[str]], row: int, column: int) -> str:
    if row >= len(rows) - 1 or column != len(rows[-1]):
        return ""
    return in_later_row(rows[row][column])
