"""One pass over the tree, without recursion, that cuts the visible page into blocks.

Each kind of element has an opener. It returns what to do when the element ends, or None if its
children are not to be visited.
"""

import sys
from functools import partial

from selectolax.lexbor import LexborHTMLParser, LexborNode

from odysseus_web_mcp.extract.html.elements import embeds
from odysseus_web_mcp.extract.html.elements.code import is_listing
from odysseus_web_mcp.extract.html.elements.figures import Figures, is_drawing
from odysseus_web_mcp.extract.html.elements.maths import is_formula_address
from odysseus_web_mcp.extract.html.elements.phrasing import STYLERS, Phrasing, both
from odysseus_web_mcp.extract.html.elements.ratings import rating_of
from odysseus_web_mcp.extract.html.elements.rows import Rows
from odysseus_web_mcp.extract.html.elements.special import (
    READ_ATTRIBUTES,
    SPECIAL_ATTRIBUTES,
    Special,
)
from odysseus_web_mcp.extract.html.elements.structure import MAX_NAMES, Structure
from odysseus_web_mcp.extract.html.walk.blocks import Layout
from odysseus_web_mcp.extract.html.walk.builder import Builder, Closer, Opener
from odysseus_web_mcp.extract.html.walk.parsing import parse, parse_noscript
from odysseus_web_mcp.extract.html.walk.parts import mark_notes, mark_tabs
from odysseus_web_mcp.extract.html.walk.posts import mark_posts
from odysseus_web_mcp.extract.html.walk.shadows import compose
from odysseus_web_mcp.extract.html.walk.sheets import apply_sheets
from odysseus_web_mcp.extract.html.walk.tabs import declare_anchor_tabs
from odysseus_web_mcp.extract.html.walk.traits import RATING
from odysseus_web_mcp.extract.html.walk.visibility import Attributes, Visibility

_SKIPPED_TAGS = """-comment -doctype head title meta link style map source track noembed
    datalist rt rp rtc noframes colgroup"""
_SKIPPED = frozenset(_SKIPPED_TAGS.split())
_BLOCK_TAGS = """address article aside body caption center details div dt fieldset figcaption figure
    footer form header hgroup legend main nav p search section summary tbody tfoot thead"""
_WRAPPERS = frozenset({"div", "p", "section"})
_BLOCK_CHILDREN = frozenset({*_BLOCK_TAGS.split(), "ul", "ol", "h1", "h2", "h3", "h4"})
_SPACERS = frozenset({"div", "span", "i", "p"})
_MAX_FRAME_DEPTH = 2
_STANDARD_TAG_IDS = 256  # a custom element's id is an address, which only holds for its own page
_TAGS_BY_ID: dict[int, str] = {}  # since `node.tag` makes a new string each time


def _tag_of(node: LexborNode) -> str:
    tag = sys.intern(node.tag or "-comment")
    if node.tag_id < _STANDARD_TAG_IDS:
        _TAGS_BY_ID[node.tag_id] = tag
    return tag


def cut_into_blocks(tree: LexborHTMLParser, visibility: Visibility) -> Layout:
    out = Builder()
    visibility.cited.clear()
    visibility.withheld = []
    walk = _Walk(out, visibility)
    if tree.body is not None:
        walk.run(tree.body)
    layout = out.finish()
    if declare_anchor_tabs(tree, layout, visibility):  # only once, and on few pages
        return cut_into_blocks(tree, visibility)
    mark_tabs(layout, walk.special.panels)
    mark_notes(layout, visibility.cited, walk.described)
    mark_posts(layout, walk.times)
    walk.figures.mark_captions()
    for element in layout.elements:
        element.node = None
    return layout


def cut_snippet(source: str) -> Layout:
    """For a piece of HTML that is no whole page. Raises Failure if it is nested too deeply."""
    tree = parse(f"<!doctype html><body>{source}")
    apply_sheets(tree.root)
    return cut_into_blocks(tree, Visibility(tree))


class _Walk:
    """Visits each visible node, and calls the opener for its tag."""

    def __init__(self, out: Builder, visibility: Visibility) -> None:
        self._out = out
        self._visibility = visibility
        self._structure = Structure(out)
        self._phrasing = Phrasing(out, visibility.cited, visibility.has_anchor)
        self.described = self._phrasing.described
        self.special = Special(out, visibility, self._structure, self._phrasing)
        self.figures = Figures(out, visibility)
        self._inside: LexborNode | None = None  # set by an opener: where its children really are
        self._open_noscripts = 0
        self._open_frames = 0
        self.times: list[int] = []  # the element around each <time>

    def _openers(self) -> dict[str, Opener]:
        structure, phrasing = self._structure, self._phrasing
        by_tags: dict[str, Opener] = {
            _BLOCK_TAGS: structure.block,
            "dialog": structure.dialog,
            "h1 h2 h3 h4 h5 h6": structure.heading,
            "ul ol menu dir dl": structure.list,
            "li dd blockquote": structure.framed,
            "table": structure.table,
            "tr": Rows(self._out, self.special.traits_of, structure).open,
            "td th": structure.cell,
            "pre xmp listing plaintext": structure.listing,
            "select": structure.select,
            "textarea": structure.text_box,
            "a": phrasing.link,
            "span b i em strong small": phrasing.plain,
            "time relative-time": self._time,
            " ".join(STYLERS): phrasing.styled,
            "button label": self.special.control,
            "input": phrasing.field,
            "meter progress": phrasing.gauge,
            "br hr": phrasing.line_break,
            "canvas": self.figures.canvas,
            "math mjx-container": phrasing.formula,
            "script": self._script,
            "d-footnote": self.special.note,
            embeds.TAGS: self._embed,
            "img": self._image,
            "svg": self._svg,
            "code": self._code,
            "noscript": self._noscript,
            "template": self._template,
        }
        return {tag: opener for tags, opener in by_tags.items() for tag in tags.split()}

    def run(self, body: LexborNode) -> None:
        """Most of a page's time is spent in this loop, so it has short cuts for common cases."""
        out, phrasing, openers = self._out, self._phrasing, self._openers()
        traits_of = self.special.traits_of
        other, close_element, tags = self._other, out.close_element, _TAGS_BY_ID
        # A hidden <body> is read anyway: pages hide it until fonts or scripts load.
        pending: list[tuple[LexborNode | None, Closer]] = [
            (None, self._structure.block(body, "body", {"id": body.id}))
        ]
        node = body.first_child
        close: Closer | None
        while True:
            while node is None:
                if not pending:
                    return
                node, close = pending.pop()
                close()
            tag = tags.get(node.tag_id) or _tag_of(node)
            if tag == "-text":
                if not node.is_empty_text_node:
                    add = out.line.add if out.link < 0 else out.add_text
                    add(node.text_content or "")
                elif not out.line.gap:
                    out.line.gap = " "
                phrasing.after_element = False
            elif tag not in _SKIPPED:
                child = node.first_child
                if (child is None or tag == "svg") and not self._matters_when_empty(node, tag):
                    node = node.next
                    continue
                out.node = node
                attributes = node.attributes
                classes = attributes.get("class") or ""
                traits = traits_of[classes]
                if not traits and tag in _WRAPPERS and READ_ATTRIBUTES.isdisjoint(attributes):
                    out.open_element(tag, classes[:MAX_NAMES])
                    close = close_element
                elif traits or not SPECIAL_ATTRIBUTES.isdisjoint(attributes):
                    close = self.special.open(node, tag, attributes, openers.get(tag, other))
                    child = node.first_child  # a grid's cells are in rows now
                else:
                    close = openers.get(tag, other)(node, tag, attributes)
                if close is not None:
                    if self._inside is not None:
                        child, self._inside = self._inside, None
                    pending.append((node.next, close))
                    node = child
                    continue
            node = node.next

    def _matters_when_empty(self, node: LexborNode, tag: str) -> bool:
        """Also asked of an <svg>. Avoids reading all attributes, because an image's are long."""
        out = self._out
        if tag == "img":
            out.layout.pictures.append(len(out.layout.blocks))
            attrs = node.attrs
            if attrs.get("alt") or self.figures.may_start():
                return True
            in_text = out.line.parts or out.layout.elements[out.element].tag == "p"
            return bool(in_text) and is_formula_address(attrs.get("src") or "")
        if tag == "svg":
            if self._may_be_mark(in_items=True) or "aria-label" in node.attrs:
                return True
            return self.figures.may_start() and is_drawing(node)
        if tag == "script":
            return embeds.is_embedding_script(node.attrs.get("src") or "")
        if tag not in _SPACERS or out.line.parts or node.id:
            return True
        attrs = node.attrs
        has_label = "aria-label" in attrs or "title" in attrs or "data-rating" in attrs
        if (has_label or self.special.traits_of[attrs.get("class") or ""] & RATING) and rating_of(
            node, node.attributes
        ):
            return True
        if self._may_be_mark(in_items=tag == "i") and not self._visibility.hides(
            node, node.attributes
        ):
            self._phrasing.icon(node, tag, node.attributes)
        # In a table, it may be a cell.
        return bool(self._structure.tables) and "role" in attrs

    def _may_be_mark(self, in_items: bool) -> bool:
        """Whether an icon here would start a cell or a list item, outside a link."""
        out = self._out
        if out.link >= 0 or out.line.parts:
            return False
        if self._structure.tables and out.is_at_start_of_cell():
            return True
        return in_items and bool(out.frames) and out.is_at_start_of_cell("li")

    def _image(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        first_block = len(self._out.layout.blocks)
        self._phrasing.image(node, tag, attributes)
        self.figures.image(node, attributes, first_block)

    def _svg(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        if self._may_be_mark(in_items=True):
            self._phrasing.icon(node, tag, attributes)
        if is_drawing(node):
            self.figures.drawing(node, attributes)

    def _time(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer:
        self.times.append(self._out.element)
        return self._phrasing.plain(node, tag, attributes)

    def _script(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        if embeds.is_embedding_script(attributes.get("src") or ""):
            self._structure.embed(node, tag, attributes)
        else:
            self._phrasing.formula(node, tag, attributes)

    def _embed(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer | None:
        """A frame that is written into the page has no address, so it is read in place."""
        source = attributes.get("srcdoc")
        if not source or attributes.get("src") or embeds.is_pixel(attributes):
            self._structure.embed(node, tag, attributes)
            return None
        body = parse(source).body if self._open_frames < _MAX_FRAME_DEPTH else None
        if body is None or body.first_child is None:
            return None
        apply_sheets(body.parent)
        self._inside = body.first_child
        self._open_frames += 1
        return partial(both, self._structure.block(node, "div", attributes), self._leave_frame)

    def _leave_frame(self) -> None:
        self._open_frames -= 1

    def _other(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer:
        """A custom element around blocks is a wrapper, named by its tag: <cart-drawer>."""
        if "-tab" in tag:
            self.special.tabs.read_component(node)
        if "-" in tag and not self._out.line.parts:
            first = next(node.iter(), None)
            if first is not None and first.tag in _BLOCK_CHILDREN:
                names = f"{tag} {attributes.get('class') or ''}"
                return self._structure.block(node, "div", {**attributes, "class": names})
        return self._phrasing.plain(node, tag, attributes)

    def _code(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer | None:
        if not self._out.line.parts and is_listing(node):
            self._structure.listing(node, tag, attributes)
            return None
        return self._phrasing.styled(node, tag, attributes)

    def _noscript(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer | None:
        """Its content is unparsed text, unless an outer <noscript> was already parsed."""
        if not self._open_noscripts:
            self._inside = parse_noscript(node.text(deep=False))
            if self._inside is None:
                return None
        self._open_noscripts += 1
        close_block = self._structure.block(node, tag, attributes)

        def close() -> None:
            self._open_noscripts -= 1
            close_block()

        return close

    def _template(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer | None:
        """A <template> shows only if it declares a shadow root."""
        if "shadowrootmode" not in attributes and "shadowroot" not in attributes:
            return None
        self._inside = compose(node)
        return self._phrasing.plain(node, tag, attributes)
