"""Opens the elements whose class, style or role hides them, or changes what they are."""

from functools import partial

from selectolax.lexbor import LexborNode

from odysseus_web_mcp.extract.html.elements import ratings
from odysseus_web_mcp.extract.html.elements.code import holds_lines
from odysseus_web_mcp.extract.html.elements.maths import (
    SOURCE_ATTRIBUTES,
    has_better_copy,
    has_source,
)
from odysseus_web_mcp.extract.html.elements.notes import NOTE_ATTRIBUTES, inline_note
from odysseus_web_mcp.extract.html.elements.phrasing import Phrasing, both
from odysseus_web_mcp.extract.html.elements.structure import (
    CELL_ROLES,
    NAMING_ATTRIBUTES,
    Structure,
)
from odysseus_web_mcp.extract.html.walk import grids, prices, styles, tabs, traits
from odysseus_web_mcp.extract.html.walk.blocks import Element
from odysseus_web_mcp.extract.html.walk.builder import Builder, Closer, Opener
from odysseus_web_mcp.extract.html.walk.visibility import (
    INVISIBLE,
    NOT_CONTENT,
    SCREEN_READER,
    Attributes,
    Visibility,
    element_beside,
    is_icon_label,
    short_text,
)
from odysseus_web_mcp.markdown.marks import struck

SPECIAL_ATTRIBUTES = frozenset(
    {"style", "hidden", "role", "data-cfemail", "data-toggle", "data-bs-toggle", *SOURCE_ATTRIBUTES}
    | {"data-a-strike", "data-testid", "data-tab", "popover", *NOTE_ATTRIBUTES}
    | tabs.CLICK_ATTRIBUTES
)
# Styles and test ids are common, and few of them say anything.
_ALWAYS_SPECIAL = SPECIAL_ATTRIBUTES - {"style", "data-testid"}
_TEX_ATTRIBUTES = frozenset(SOURCE_ATTRIBUTES)
_NOTE_ATTRIBUTES = frozenset(NOTE_ATTRIBUTES)
_SHIFTED_TAGS = frozenset({"span", "small", "font", "i", "em", "b"})
_NOTE_TAGS = frozenset({"span", "small", "cite"})
_TABLE_TAGS = frozenset({"table", "tr", "td", "th", "a", "button", "svg", "img", "input"})
_HEADINGS = frozenset({"h2", "h3", "h4", "h5", "h6"})
READ_ATTRIBUTES = SPECIAL_ATTRIBUTES | NAMING_ATTRIBUTES
_UNLOADED = " [Empty until a script loads it]"  # or the text after it would pass for its own


def _move_after_heading(label: LexborNode) -> bool:
    """Or rustdoc's "since 1.2" would end the section of the method before."""
    heading = label.parent.last_child if label.parent else None
    if (
        heading is None
        or heading.tag not in _HEADINGS
        or label.tag in _HEADINGS
        or not short_text(label)
    ):
        return False
    del label.attrs["class"]
    heading.insert_after(label)  # a copy
    label.attrs["hidden"] = ""
    return True


class Special:
    """The walk's slow path, which few of a page's elements take."""

    def __init__(
        self, out: Builder, visibility: Visibility, structure: Structure, phrasing: Phrasing
    ) -> None:
        self._out, self._visibility = out, visibility
        self._structure, self._phrasing = structure, phrasing
        self.traits_of = traits.TraitsByClass()
        self.tabs = tabs.Tabs()
        self.panels: list[tuple[Element, int]] = []  # each with the number of its set of tabs

    def open(
        self, node: LexborNode, tag: str, attributes: Attributes, opener: Opener
    ) -> Closer | None:
        """An element whose class, style or role may hide it, or change what it is."""
        style = attributes.get("style")
        effects = styles.effects_of(style) if style else 0
        bits = self.traits_of[attributes.get("class") or ""] | effects
        if "data-testid" in attributes and prices.may_be_former(attributes["data-testid"] or ""):
            bits |= traits.PRICE
        may_hide = bits or "hidden" in attributes
        if not may_hide and _ALWAYS_SPECIAL.isdisjoint(attributes):
            return opener(node, tag, attributes)
        if may_hide and self._is_left_out(node, tag, attributes, bits, effects):
            return None
        if bits & traits.SIDE_LABEL and _move_after_heading(node):
            return None
        role, is_tab = attributes.get("role"), tabs.is_declared_tab(tag, attributes)
        if role == "tablist" or bits & traits.TAB_STRIP:
            self.tabs.read(node, is_declared=True)
        elif is_tab or (tag in ("a", "li") and tabs.only_runs_script(attributes)):
            if self.tabs.is_label(node, is_declared=is_tab):
                return None
        elif (role == "tabpanel" or bits & traits.TAB_PANEL) and self.tabs.is_panel(
            node, attributes
        ):
            return self._panel(node, tag, attributes, opener)
        if (bits & traits.RATING or role == "img") and tag in ratings.TAGS:
            rating = ratings.rating_of(node, attributes)
            if rating and role != "cell":
                self._rating(node, tag, attributes, rating)
                return None
        may_be_table = bits & styles.GRID and not role and tag in grids.TAGS
        if may_be_table and grids.declare_table(node, attributes):
            role = "table"
        part = self._structure.table_part(role) if role and tag not in _TABLE_TAGS else None
        tag, opener = part or (tag, self._special_opener(node, tag, attributes, bits) or opener)
        close = opener(node, tag, attributes)
        if close and (bits & traits.FOOTNOTE or not _NOTE_ATTRIBUTES.isdisjoint(attributes)):
            close = self._phrasing.with_note(node, attributes, close)
        is_struck = bits & styles.STRUCK or attributes.get("data-a-strike") == "true"
        if close and (
            is_struck or (bits & traits.PRICE and prices.is_former_price(node, attributes))
        ):
            return self._phrasing.within(struck, close)
        return close

    def _rating(self, node: LexborNode, tag: str, attributes: Attributes, rating: str) -> None:
        is_block = tag in ("div", "p", "ul")
        close = self._structure.block(node, "div", attributes) if is_block else None
        self._out.add_text(f" {rating}")
        self._phrasing.after_element = True
        if close:
            close()

    def _is_left_out(
        self, node: LexborNode, tag: str, attributes: Attributes, bits: int, effects: int
    ) -> bool:
        is_cell = tag in ("td", "th") or attributes.get("role") in CELL_ROLES
        is_clutter = bits & NOT_CONTENT and not self._is_needed(node, tag, bits)
        if is_clutter or (is_cell and bits & INVISIBLE):
            keeps_place = True
        elif self._visibility.hides(node, attributes):
            keeps_place = effects > 0 and not effects & styles.REMOVED
        else:
            return bool(bits & traits.MATHJAX) and has_better_copy(node)
        if is_cell and keeps_place:
            self._structure.hidden_cell(attributes.get("colspan"))
        elif is_cell and self._structure.tables and self._structure.tables[-1].rows == [[]]:
            self._structure.tables[-1].lost_corner = True
        return True

    def _special_opener(
        self, node: LexborNode, tag: str, attributes: Attributes, bits: int
    ) -> Opener | None:
        has_tex = not _TEX_ATTRIBUTES.isdisjoint(attributes) and has_source(node, attributes)
        is_rendering = tag == "span" or "isplay" in (attributes.get("class") or "")
        if bits & traits.FORMULA or has_tex or (bits & traits.MATHJAX and is_rendering):
            return self._phrasing.formula
        if bits & traits.LISTING or (tag == "div" and bits & styles.PREFORMATTED):
            return self._structure.listing
        if bits & traits.CODE_BOX and tag in ("div", "table") and holds_lines(node):
            return self._structure.listing
        if "data-cfemail" in attributes:
            return self._phrasing.masked_address
        if bits & traits.DROP_CAP and tag in ("div", "span"):
            return self._drop_cap
        if tag in _SHIFTED_TAGS and bits & styles.RAISED:
            return self._phrasing.raised
        if tag in _SHIFTED_TAGS and bits & styles.LOWERED:
            return self._phrasing.lowered
        is_note = bits & traits.FOOTNOTE or "popover" in attributes
        if (is_note or attributes.get("role") == "doc-footnote") and tag in _NOTE_TAGS:
            return self.note
        if tag == "span" and bits & styles.OWN_LINE:
            return self._structure.block
        return None

    def _panel(
        self, node: LexborNode, tag: str, attributes: Attributes, opener: Opener
    ) -> Closer | None:
        out = self._out
        label, number = self.tabs.panels[node.mem_id]
        self.panels.append((out.open_element("div", ""), number))
        first = next(node.iter(), None)
        if first is None or first.tag not in _HEADINGS or first.text().strip() != label:
            is_unloaded = node.first_child is None and "hidden" in attributes
            out.add_text(f"**{label}**{_UNLOADED}" if is_unloaded else f"**{label}**")
            out.end_line()
            out.layout.blocks[-1].is_tab_label = True
        close = opener(node, tag, attributes)
        if close is None:
            out.close_element()
            return None
        return partial(both, close, out.close_element)

    def control(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer | None:
        """Several buttons in a row may be tabs, though nothing names them so."""
        after = element_beside(node, "next")
        if after is not None and after.tag == tag and not self._out.line.parts:
            self.tabs.is_label(node, is_declared=False)
        elif tag == "label" and after is not None and after.tag == "div":
            self.tabs.read_radio(node, after)
        if node.mem_id in self.tabs.labels:
            return None
        return self._phrasing.control(node, tag, attributes)

    def note(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer:
        return self._phrasing.within(inline_note, self._phrasing.plain(node, tag, attributes))

    def _drop_cap(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer | None:
        """The first letter belongs to its word, even if it is in a block before the paragraph."""
        if tag == "div":
            letter, after = short_text(node), element_beside(node, "next")
            if not 0 < len(letter) < 3:
                return self._structure.block(node, tag, attributes)
            if after is not None and after.tag == "p" and after.first_child is not None:
                after.first_child.insert_before(letter)
                node.attrs["hidden"] = ""  # so that a second walk doesn't repeat it
                return None
        return self._phrasing.plain(node, "span", attributes)

    def _is_needed(self, node: LexborNode, tag: str, bits: int) -> bool:
        """Whether to keep an element although its class says NOT_CONTENT."""
        if tag in ("pre", "code"):
            return True  # there, the class asks for line numbers or a copy button
        if bits & SCREEN_READER and node.text(deep=False) in ("/", "+"):
            return True  # part of a stacked fraction
        if not bits & SCREEN_READER or self._out.line.parts:
            return False
        return self._out.layout.elements[self._out.element].tag == "td" and is_icon_label(node)
