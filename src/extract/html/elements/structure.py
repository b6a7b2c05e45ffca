"""Openers for the elements that make blocks: headings, lists, quotes, tables and listings."""

import re
from dataclasses import dataclass
from functools import partial

from selectolax.lexbor import LexborNode

from odysseus_web_mcp.extract.html.elements import code, embeds, icons, lists, tables
from odysseus_web_mcp.extract.html.walk.blocks import CODE, EMBED, IMAGE, PARAGRAPH, Element, Frame
from odysseus_web_mcp.extract.html.walk.builder import Builder, Closer, Opener
from odysseus_web_mcp.extract.html.walk.visibility import Attributes
from odysseus_web_mcp.markdown.fences import fenced
from odysseus_web_mcp.text.characters import one_line

_MAX_FRAMES = 8  # deeper lists and quotes are indented no further
_MAX_NUMBERED_COLUMNS = 30
_MAX_OPTIONS = 40
MAX_NAMES = 200
_TITLE_TAGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "dt"})
_ROLE_ATTRIBUTES = frozenset(
    {"role", "itemprop", "data-testid", "data-test", "data-test-id", "data-qa", "data-component"}
    | {"data-role"}
)
NAMING_ATTRIBUTES = _ROLE_ATTRIBUTES | {"id"}
_POST_ID = re.compile(r"post[-_]?\d")  # older forums lay each post out as a table
CELL_ROLES = {"columnheader": "th", "rowheader": "th", "cell": "td", "gridcell": "td"}
_ROLE_IDS = frozenset({"comments", "footer", "sidebar", "related", "reviews", "newsletter"})


@dataclass(slots=True)
class _List:
    """An open list."""

    element: int
    number: int  # of the next item
    step: int
    numbering: str


def _integer(value: str | None, default: int) -> int:
    return int(value) if value and len(value) < 10 and value.strip().isdecimal() else default


def _is_slug(anchor: str, tag: str, classes: str) -> bool:
    """Whether an id was made from a heading. Then id="cookies" is a topic, not a banner."""
    if tag in _TITLE_TAGS or classes == "section":
        return True
    return tag == "section" and not classes and anchor not in _ROLE_IDS


class Structure:
    """Opens block elements, and tracks the lists and tables that are open."""

    def __init__(self, out: Builder) -> None:
        self._out = out
        self.tables: list[tables.HtmlTable] = []  # those that are open
        self._lists: list[_List] = []

    def _begin(self, tag: str, attributes: Attributes) -> Element:
        names = attributes.get("class") or ""
        if NAMING_ATTRIBUTES.isdisjoint(attributes):
            return self._out.open_element(tag, names[:MAX_NAMES])
        anchor = attributes.get("id")
        if anchor and not _is_slug(anchor, tag, names):
            names = f"{anchor} {names}"
        for key in attributes:
            if key in _ROLE_ATTRIBUTES:
                names = f"{attributes[key] or ''} {names}"
        element = self._out.open_element(tag, names[:MAX_NAMES])
        if anchor:
            self._out.name(anchor, element)
        return element

    def block(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer:
        if "aria-level" in attributes and attributes.get("role") == "heading":
            level = min(max(_integer(attributes["aria-level"], 2), 1), 6)
            return self.heading(node, f"h{level}", attributes)
        self._begin(tag, attributes)
        return self._out.close_element

    def dialog(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer | None:
        return self.block(node, tag, attributes) if "open" in attributes else None

    def heading(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer:
        out = self._out
        wrapper = out.layout.elements[out.element]
        element = self._begin(tag, attributes)
        fragment = attributes.get("id") or ""
        if not fragment and node.parent and out.layout.leads_in(wrapper.start, element.start):
            is_section = wrapper.tag == "section" or "section" in wrapper.names.split()
            fragment = (node.parent.id or "") if is_section else ""
        if out.layout.anchors.get(fragment) not in (element, wrapper):
            fragment = ""  # an earlier element has the same id
        return partial(out.close_heading, int(tag[1]), fragment)

    def list(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer:
        self._begin(tag, attributes)
        number, step = _integer(attributes.get("start"), 1), 1
        numbering = "1" if tag == "ol" else lists.BULLET
        if tag == "ol" or "style" in attributes:
            numbering = lists.numbering(attributes, numbering)
        if numbering and "reversed" in attributes:
            count = sum(child.tag == "li" for child in node.iter())
            number, step = _integer(attributes.get("start"), count), -1
        self._lists.append(_List(self._out.element, number, step, numbering))
        return self._close_list

    def _close_list(self) -> None:
        self._lists.pop()
        self._out.close_element()

    def framed(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer:
        """An item, a definition or a quote."""
        out = self._out
        self._begin(tag, attributes)
        marker = "- " if tag == "li" else ": " if tag == "dd" else "> "
        if tag == "li" and self._lists and self._lists[-1].numbering:
            numbered = self._lists[-1]
            number = _integer(attributes.get("value"), numbered.number)
            marker = lists.marker(lists.numbering(attributes, numbered.numbering), number)
            numbered.number = number + numbered.step
        close = partial(self._close_frame, out.frames)
        frame = Frame(marker, self._lists[0].element if self._lists else 0, out.element)
        out.frames = (*out.frames[: _MAX_FRAMES - 1], frame) if out.frames else (frame,)
        return close

    def _close_frame(self, outer: tuple[Frame, ...]) -> None:
        self._out.close_element()
        self._out.frames = outer

    def table_part(self, role: str) -> tuple[str, Opener] | None:
        """The tag and opener that a role stands for, in a table that is built of <div>s."""
        if role in ("table", "grid", "treegrid"):
            return "table", self.table
        if not self.tables or not self.tables[-1].is_by_role:
            return None
        if role == "row":
            return "tr", self.row
        return (CELL_ROLES[role], self.cell) if role in CELL_ROLES else None

    def table(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer:
        out = self._out
        is_post = _POST_ID.match(self._begin(tag, attributes).names) is not None
        for_layout = is_post or attributes.get("role") in ("presentation", "none")
        table = tables.HtmlTable(out.element, for_layout)
        table.is_by_role = node.tag != "table"
        self.tables.append(table)
        outer, out.frames = out.frames, ()

        def close() -> None:
            out.end_line()
            block = tables.as_block(self.tables.pop(), out.layout)
            if block:
                block.frames = outer
                out.layout.merge_blocks(table.element, block)
            out.close_element()
            out.frames = outer

        return close

    def row(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer:
        if self.tables:
            self._out.end_line()
            tables.flush_rows(self.tables[-1], self._out.layout, self._out.element)
            self.tables[-1].rows.append([])
        self._begin(tag, attributes)
        return self._out.close_element

    def cell(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer:
        elements = self._out.layout.elements
        is_header = tag == "th" or elements[elements[self._out.element].parent].tag == "thead"
        element = self._begin(tag, attributes)
        if self.tables and self.tables[-1].rows:
            if "aria-colindex" in attributes and not self.tables[-1].spanned_rows:
                self._skip_to_column(_integer(attributes["aria-colindex"], 1))
            columns = _integer(attributes.get("colspan") or attributes.get("aria-colspan"), 1) or 1
            rows = (
                _integer(attributes.get("rowspan") or attributes.get("aria-rowspan"), 1)
                or tables.TO_THE_END
            )
            self.tables[-1].add_cell(tables.Cell(element, is_header, columns, rows))
        return partial(self._close_cell, node, element)

    def _skip_to_column(self, number: int) -> None:
        """A grid may leave out its empty cells, and number the rest."""
        row = self.tables[-1].rows[-1]
        if len(row) < number <= _MAX_NUMBERED_COLUMNS:
            for _ in range(number - 1 - sum(cell.columns for cell in row)):
                self.hidden_cell()

    def _close_cell(self, node: LexborNode, element: Element) -> None:
        out = self._out
        is_empty = not out.line.parts and element.start == len(out.layout.blocks)
        if is_empty:
            out.add_text(icons.cell_icon(node))
        out.close_element()

    def hidden_cell(self, colspan: str | None = None) -> None:
        """Keeps the place of a cell whose text doesn't show, or its column would shift."""
        if self.tables and self.tables[-1].rows:
            cell = tables.blank_cell(_integer(colspan, 1) or 1)
            self.tables[-1].add_cell(cell)

    def embed(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        address = embeds.address_of(node, tag, attributes)
        if address:
            layout, title = self._out.layout, embeds.title_of(attributes)
            self._out.add_block(IMAGE, embeds.pointer(title, address))
            layout.blocks[-1].part, layout.blocks[-1].spots = EMBED, [(0, len(layout.hrefs))]
            layout.hrefs.append(address)
            layout.link_texts.append(f"{title} (embedded)".lstrip())

    def listing(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        element = self._begin("pre", attributes)
        listing = code.CodeListing(node)
        for anchor in listing.ids:
            self._out.name(anchor, element)
        if listing.text and not code.is_gutter(node, listing.text):
            self._out.add_block(CODE, fenced(listing.text, code.language_of(node)))
            self._out.place_links(listing.links)
        self._out.close_element()

    def text_box(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        """Only a read-only <textarea> is content: it holds text to copy."""
        text = code.CodeListing(node).text if "readonly" in attributes else ""
        if text:
            self._out.add_block(CODE, fenced(text, ""))

    def select(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        labels = [one_line(option.text()) for option in node.css("option")]
        labels = [label for label in labels if label]
        if labels:
            self._begin(tag, attributes)
            is_long = len(labels) > _MAX_OPTIONS
            shown = [*labels[:_MAX_OPTIONS], "…"] if is_long else labels
            self._out.add_block(PARAGRAPH, ", ".join(shown))
            if is_long:
                self._out.layout.blocks[-1].whole_text = ", ".join(labels)
            self._out.close_element()
