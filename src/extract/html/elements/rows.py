"""Opens table rows, with a short cut for those of a long table."""

from selectolax.lexbor import LexborNode

from odysseus_web_mcp.extract.html.elements import tables
from odysseus_web_mcp.extract.html.elements.special import READ_ATTRIBUTES
from odysseus_web_mcp.extract.html.elements.structure import Structure
from odysseus_web_mcp.extract.html.walk.builder import Builder, Closer
from odysseus_web_mcp.extract.html.walk.traits import TraitsByClass
from odysseus_web_mcp.extract.html.walk.visibility import Attributes
from odysseus_web_mcp.text.characters import one_line

_CELL_ATTRIBUTES = READ_ATTRIBUTES | {"colspan", "rowspan"}


class Rows:
    def __init__(self, out: Builder, traits_of: TraitsByClass, structure: Structure) -> None:
        self._out, self._traits_of, self._structure = out, traits_of, structure

    def open(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer | None:
        """Once a table has proved long, a row of bare texts is written without making blocks."""
        out, open_tables = self._out, self._structure.tables
        table = open_tables[-1] if open_tables else None
        if table and table.rows:
            out.end_line()
            tables.flush_rows(table, out.layout, out.element)
        if (
            table
            and table.written
            and not table.rows
            and out.link < 0
            and self._is_bare(attributes)
        ):
            texts = self._bare_texts(node)
            if texts:
                table.add_plain_row(texts)
                return None
        return self._structure.row(node, tag, attributes)

    def _is_bare(self, attributes: Attributes) -> bool:
        """Whether nothing here hides a row or cell, names it, or changes its place."""
        if not _CELL_ATTRIBUTES.isdisjoint(attributes):
            return False
        return not self._traits_of[attributes.get("class") or ""]

    def _bare_texts(self, row: LexborNode) -> list[str]:
        """The text of each cell, or nothing if any cell holds more than text."""
        texts = []
        for cell in row.iter():
            attributes, inner = cell.attributes, cell.first_child
            if cell.tag not in ("td", "th") or (attributes and not self._is_bare(attributes)):
                return []
            if inner is not None and (not inner.is_text_node or inner.next is not None):
                return []
            text = one_line(inner.text_content or "") if inner is not None else ""
            if attributes and not text:  # a class or a title may stand for an icon
                return []
            texts.append(text)
        return texts
