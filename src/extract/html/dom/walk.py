"""One pass over the tree, without recursion, that cuts the visible page into blocks.

Each kind of element has an opener. It returns what to do when the element ends, or None if its
children are not to be visited.
"""

import sys
from functools import partial

from selectolax.lexbor import LexborHTMLParser, LexborNode

from odysseus_web_mcp.extract.html.dom import styles
from odysseus_web_mcp.extract.html.dom.blocks import Element, Layout
from odysseus_web_mcp.extract.html.dom.builder import Builder, Closer, Opener
from odysseus_web_mcp.extract.html.dom.parsing import parse, parse_noscript
from odysseus_web_mcp.extract.html.dom.parts import mark_notes, mark_tabs
from odysseus_web_mcp.extract.html.dom.posts import mark_posts
from odysseus_web_mcp.extract.html.dom.prices import is_former_price
from odysseus_web_mcp.extract.html.dom.tabs import Tabs, declare_anchor_tabs
from odysseus_web_mcp.extract.html.dom.visibility import (
    BLOCK,
    CODE_BOX,
    DROP_CAP,
    FOOTNOTE,
    FORMULA,
    INVISIBLE,
    LISTING,
    LOWERED,
    MATHJAX,
    NOT_CONTENT,
    PRICE,
    RAISED,
    SCREEN_READER,
    STRUCK,
    TAB_PANEL,
    TAB_STRIP,
    Attributes,
    Visibility,
    is_icon_label,
)
from odysseus_web_mcp.extract.html.markdown import embeds, inline, tables
from odysseus_web_mcp.extract.html.markdown.code import holds_lines, is_listing
from odysseus_web_mcp.extract.html.markdown.maths import (
    SOURCE_ATTRIBUTES,
    has_source,
    is_formula_address,
)
from odysseus_web_mcp.extract.html.markdown.notes import NOTE_ATTRIBUTES, inline_note
from odysseus_web_mcp.extract.html.markdown.phrasing import STYLERS, Phrasing, both
from odysseus_web_mcp.extract.html.markdown.structure import MAX_NAMES, NAMING_ATTRIBUTES, Structure
from odysseus_web_mcp.text.characters import one_line

_SKIPPED_TAGS = """-comment -doctype head title meta link style map canvas source track noembed
    datalist rt rp rtc noframes colgroup"""
_SKIPPED = frozenset(_SKIPPED_TAGS.split())
_BLOCK_TAGS = """address article aside body caption center details div dt fieldset figcaption figure
    footer form header hgroup legend main nav p search section summary tbody tfoot thead"""
_WRAPPERS = frozenset({"div", "p", "section"})
_BLOCK_CHILDREN = frozenset({*_BLOCK_TAGS.split(), "ul", "ol", "h1", "h2", "h3", "h4"})
_SPECIAL_ATTRIBUTES = frozenset(
    {"style", "hidden", "role", "data-cfemail", "data-toggle", "data-bs-toggle", *SOURCE_ATTRIBUTES}
    | {"data-a-strike", "data-tab", "popover", *NOTE_ATTRIBUTES}
)
_SPECIAL_BUT_STYLE = _SPECIAL_ATTRIBUTES - {"style"}
_TEX_ATTRIBUTES = frozenset(SOURCE_ATTRIBUTES)
_NOTE_ATTRIBUTES = frozenset(NOTE_ATTRIBUTES)
_SHIFTED_TAGS = frozenset({"span", "small", "font", "i", "em", "b"})
_NOTE_TAGS = frozenset({"span", "small", "cite"})
_TAB_TOGGLES = frozenset({"tab", "pill"})
_HEADINGS = frozenset({"h2", "h3", "h4", "h5", "h6"})
_READ_ATTRIBUTES = _SPECIAL_ATTRIBUTES | NAMING_ATTRIBUTES
_CELL_ATTRIBUTES = _READ_ATTRIBUTES | {"colspan", "rowspan"}
_SPACERS = frozenset({"div", "span", "i", "p"})
_UNLOADED = " [Empty until a script loads it]"  # or the text after it would pass for its own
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
    walk = _Walk(out, visibility)
    if (body := tree.body) is not None:
        walk.run(body)
    layout = out.finish()
    if declare_anchor_tabs(tree, layout, visibility):  # only once, and on few pages
        return cut_into_blocks(tree, visibility)
    mark_tabs(layout, walk.panels)
    mark_notes(layout, visibility.cited)
    mark_posts(layout, walk.times)
    for element in layout.elements:
        element.node = None
    return layout


class _Walk:
    """Visits each visible node, and calls the opener for its tag."""

    def __init__(self, out: Builder, visibility: Visibility) -> None:
        self._out = out
        self._visibility = visibility
        self._structure = Structure(out)
        self._phrasing = Phrasing(out, visibility.cited, visibility.has_anchor)
        self._tabs = Tabs()
        self.panels: list[tuple[Element, int]] = []  # each with the number of its set of tabs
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
            "tr": self._row,
            "td th": structure.cell,
            "pre xmp listing plaintext": structure.listing,
            "select": structure.select,
            "textarea": structure.text_box,
            "a": phrasing.link,
            "span b i em strong small": phrasing.plain,
            "time relative-time": self._time,
            " ".join(STYLERS): phrasing.styled,
            "button label": self._control,
            "input": phrasing.field,
            "br hr": phrasing.line_break,
            "math mjx-container": phrasing.formula,
            "script": self._script,
            "d-footnote": self._note,
            embeds.TAGS: self._embed,
            "img": phrasing.image,
            "svg": phrasing.icon,
            "code": self._code,
            "noscript": self._noscript,
            "template": self._template,
        }
        return {tag: opener for tags, opener in by_tags.items() for tag in tags.split()}

    def run(self, body: LexborNode) -> None:
        """Most of a page's time is spent in this loop, so it has short cuts for common cases."""
        out, phrasing, openers = self._out, self._phrasing, self._openers()
        traits_of, hidden_ids = self._visibility.traits_of, self._visibility.hidden_ids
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
            elif tag not in _SKIPPED and (
                ((child := node.first_child) is not None and tag != "svg")
                or self._matters_when_empty(node, tag)
            ):
                out.node = node
                attributes = node.attributes
                classes = attributes.get("class") or ""
                traits = traits_of[classes]
                if not traits and tag in _WRAPPERS and _READ_ATTRIBUTES.isdisjoint(attributes):
                    out.open_element(tag, classes[:MAX_NAMES])
                    close = close_element
                elif (
                    traits
                    or not _SPECIAL_ATTRIBUTES.isdisjoint(attributes)
                    or (hidden_ids and node.id in hidden_ids)
                ):
                    close = self._open_special(node, tag, attributes, openers.get(tag, other))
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
            if attrs.get("alt"):
                return True
            in_text = out.line.parts or out.layout.elements[out.element].tag == "p"
            return bool(in_text) and is_formula_address(attrs.get("src") or "")
        if tag == "svg":
            return self._may_be_mark(in_items=True)
        if tag == "script":
            return embeds.is_embedding_script(node.attrs.get("src") or "")
        if tag not in _SPACERS or out.line.parts or node.id:
            return True
        if self._may_be_mark(in_items=tag == "i") and not self._is_hidden(node):
            self._phrasing.icon(node, tag, node.attributes)
        return (
            tag == "div" and bool(self._structure.tables) and "role" in node.attrs
        )  # it may be a cell

    def _may_be_mark(self, in_items: bool) -> bool:
        """Whether an icon here would start a cell or a list item, outside a link."""
        out = self._out
        if out.link >= 0 or out.line.parts:
            return False
        if self._structure.tables and out.is_at_start_of_cell():
            return True
        return in_items and bool(out.frames) and out.is_at_start_of_cell("li")

    def _open_special(
        self, node: LexborNode, tag: str, attributes: Attributes, opener: Opener
    ) -> Closer | None:
        """An element whose class, style or role may hide it, or change what it is."""
        traits = self._visibility.traits_of[attributes.get("class") or ""]
        effects = styles.effects_of(style) if (style := attributes.get("style")) else 0
        is_plain = not (traits or effects) and _SPECIAL_BUT_STYLE.isdisjoint(attributes)
        if is_plain and attributes.get("id") not in self._visibility.hidden_ids:
            return opener(node, tag, attributes)
        may_hide = traits or effects or "hidden" in attributes or self._visibility.hidden_ids
        if may_hide and self._is_left_out(node, tag, attributes, traits, effects):
            return None
        role = attributes.get("role")
        if role == "tablist" or traits & TAB_STRIP:
            self._tabs.read(node, is_declared=True)
        elif (
            role == "tab"
            or ("data-tab" in attributes and tag in ("li", "a", "button"))
            or (attributes.get("data-toggle") or attributes.get("data-bs-toggle")) in _TAB_TOGGLES
        ):
            self._tabs.read_around(node, is_declared=True)
            if node.mem_id in self._tabs.labels:
                return None
        elif (role == "tabpanel" or traits & TAB_PANEL) and self._tabs.is_panel(node, attributes):
            return self._panel(node, tag, attributes, opener)
        if role and tag in ("div", "span") and (part := self._structure.table_part(attributes)):
            tag, opener = part
        else:
            opener = self._special_opener(node, tag, attributes, traits, effects) or opener
        close = opener(node, tag, attributes)
        if close and (traits & FOOTNOTE or not _NOTE_ATTRIBUTES.isdisjoint(attributes)):
            close = self._phrasing.with_note(attributes, close)
        is_struck = traits & STRUCK or effects & styles.STRUCK
        is_struck = is_struck or attributes.get("data-a-strike") == "true"
        if close and (is_struck or (traits & PRICE and is_former_price(node, attributes))):
            return self._phrasing.within(inline.struck, close)
        return close

    def _is_left_out(
        self, node: LexborNode, tag: str, attributes: Attributes, traits: int, effects: int
    ) -> bool:
        is_cell = tag in ("td", "th") or attributes.get("role") in ("cell", "gridcell")
        if (traits & NOT_CONTENT and not self._is_needed(node, tag, traits)) or (
            is_cell and traits & INVISIBLE
        ):
            keeps_place = True
        elif self._visibility.hides(node, attributes, traits):
            keeps_place = effects > 0 and not effects & styles.REMOVED
        else:
            return bool(traits & MATHJAX) and tag == "span"  # its source is in the next <script>
        if is_cell and keeps_place:
            self._structure.hidden_cell(attributes.get("colspan"))
        return True

    def _special_opener(
        self, node: LexborNode, tag: str, attributes: Attributes, traits: int, effects: int
    ) -> Opener | None:
        if traits & FORMULA or (
            not _TEX_ATTRIBUTES.isdisjoint(attributes) and has_source(node, attributes)
        ):
            return self._phrasing.formula
        if traits & LISTING or (tag == "div" and effects & styles.PREFORMATTED):
            return self._structure.listing
        if traits & CODE_BOX and tag in ("div", "table") and holds_lines(node):
            return self._structure.listing
        if "data-cfemail" in attributes:
            return self._phrasing.masked_address
        if traits & DROP_CAP and tag in ("div", "span"):
            return self._drop_cap
        if tag in _SHIFTED_TAGS and (traits & RAISED or effects & styles.RAISED):
            return self._phrasing.raised
        if tag in _SHIFTED_TAGS and (traits & LOWERED or effects & styles.LOWERED):
            return self._phrasing.lowered
        is_note = traits & FOOTNOTE or "popover" in attributes
        if (is_note or attributes.get("role") == "doc-footnote") and tag in _NOTE_TAGS:
            return self._note
        if tag == "span" and (traits & BLOCK or effects & styles.OWN_LINE):
            return self._structure.block
        return None

    def _panel(
        self, node: LexborNode, tag: str, attributes: Attributes, opener: Opener
    ) -> Closer | None:
        out = self._out
        label, number = self._tabs.panels[node.mem_id]
        self.panels.append((out.open_element("div", ""), number))
        first = next(node.iter(), None)
        if first is None or first.tag not in _HEADINGS or first.text().strip() != label:
            is_unloaded = node.first_child is None and "hidden" in attributes
            out.add_text(f"**{label}**" + _UNLOADED * is_unloaded)
            out.end_line()
        if (close := opener(node, tag, attributes)) is None:
            out.close_element()
            return None
        return partial(both, close, out.close_element)

    def _control(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer | None:
        """Several buttons in a row may be tabs, though nothing names them so."""
        after = node.next
        if after is not None and after.is_text_node:
            after = after.next
        if after is not None and after.tag == tag and not self._out.line.parts:
            self._tabs.read_around(node, is_declared=False)
        elif tag == "label" and after is not None and after.tag == "div":
            self._tabs.read_radio(node, after)
        if node.mem_id in self._tabs.labels:
            return None
        return self._phrasing.control(node, tag, attributes)

    def _row(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer | None:
        """Once a table has proved long, a row of bare texts is written without making blocks."""
        out, open_tables = self._out, self._structure.tables
        if open_tables and (table := open_tables[-1]).rows:
            out.end_line()
            tables.flush_rows(table, out.layout, out.element)
        is_next = open_tables and table.written and not table.rows and out.link < 0
        if is_next and self._is_bare(attributes) and (texts := self._bare_texts(node)):
            table.add_plain_row(texts)
            return None
        return self._structure.row(node, tag, attributes)

    def _is_bare(self, attributes: Attributes) -> bool:
        """Whether nothing here hides a row or cell, names it, or changes its place."""
        if not _CELL_ATTRIBUTES.isdisjoint(attributes):
            return False
        return not self._visibility.traits_of[attributes.get("class") or ""]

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

    def _time(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer:
        self.times.append(self._out.element)
        return self._phrasing.plain(node, tag, attributes)

    def _note(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer:
        return self._phrasing.within(inline_note, self._phrasing.plain(node, tag, attributes))

    def _drop_cap(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer | None:
        """The first letter belongs to its word, even if it is in a block before the paragraph."""
        letter, after = node.first_child, node.next
        if tag == "div" and (
            letter is None or not 0 < len((letter.text_content or "").strip()) < 3
        ):
            return self._structure.block(node, tag, attributes)
        if after is not None and after.is_empty_text_node:
            after = after.next
        if letter and after and after.tag == "p" and (first := after.first_child) and tag == "div":
            first.insert_before((letter.text_content or "").strip())
            letter.decompose()
            return None
        return self._phrasing.plain(node, "span", attributes)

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
        self._inside = body.first_child
        self._open_frames += 1
        return partial(both, self._structure.block(node, "div", attributes), self._leave_frame)

    def _leave_frame(self) -> None:
        self._open_frames -= 1

    def _is_needed(self, node: LexborNode, tag: str, traits: int) -> bool:
        """Whether to keep an element although its class says NOT_CONTENT."""
        if tag in ("pre", "code"):
            return True  # there, the class asks for line numbers or a copy button
        if traits & SCREEN_READER and node.text(deep=False) in ("/", "+"):
            return True  # part of a stacked fraction
        if not traits & SCREEN_READER or self._out.line.parts:
            return False
        return self._out.layout.elements[self._out.element].tag == "td" and is_icon_label(node)

    def _is_hidden(self, node: LexborNode) -> bool:
        attributes = node.attributes
        traits = self._visibility.traits_of[attributes.get("class") or ""]
        return self._visibility.hides(node, attributes, traits)

    def _other(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer:
        """A custom element around blocks is a wrapper, named by its tag: <cart-drawer>."""
        if "-tab" in tag and "-table" not in tag:
            self._tabs.read_component(node)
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
        self._inside = next((part.first_child for part in node.template_fragments()), None)
        return self._structure.block(node, "div", attributes)
