"""Opens the elements whose class, style or role hides them, or changes what they are."""

from functools import partial

from selectolax.lexbor import LexborNode

from odysseus_web_mcp.extract.html.elements.code import holds_lines
from odysseus_web_mcp.extract.html.elements.maths import SOURCE_ATTRIBUTES, has_source
from odysseus_web_mcp.extract.html.elements.notes import NOTE_ATTRIBUTES, inline_note
from odysseus_web_mcp.extract.html.elements.phrasing import Phrasing, both
from odysseus_web_mcp.extract.html.elements.structure import NAMING_ATTRIBUTES, Structure
from odysseus_web_mcp.extract.html.walk import styles
from odysseus_web_mcp.extract.html.walk.blocks import Element
from odysseus_web_mcp.extract.html.walk.builder import Builder, Closer, Opener
from odysseus_web_mcp.extract.html.walk.prices import is_former_price
from odysseus_web_mcp.extract.html.walk.tabs import CLICK_ATTRIBUTES, Tabs, only_runs_script
from odysseus_web_mcp.extract.html.walk.visibility import (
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
from odysseus_web_mcp.markdown.marks import struck

SPECIAL_ATTRIBUTES = frozenset(
    {"style", "hidden", "role", "data-cfemail", "data-toggle", "data-bs-toggle", *SOURCE_ATTRIBUTES}
    | {"data-a-strike", "data-testid", "data-tab", "popover", *NOTE_ATTRIBUTES, *CLICK_ATTRIBUTES}
)
# Styles and test ids are common, and few of them say anything.
_ALWAYS_SPECIAL = SPECIAL_ATTRIBUTES - {"style", "data-testid"}
_TEX_ATTRIBUTES = frozenset(SOURCE_ATTRIBUTES)
_NOTE_ATTRIBUTES = frozenset(NOTE_ATTRIBUTES)
_SHIFTED_TAGS = frozenset({"span", "small", "font", "i", "em", "b"})
_NOTE_TAGS = frozenset({"span", "small", "cite"})
_TAB_TOGGLES = frozenset({"tab", "pill"})
_HEADINGS = frozenset({"h2", "h3", "h4", "h5", "h6"})
READ_ATTRIBUTES = SPECIAL_ATTRIBUTES | NAMING_ATTRIBUTES
_UNLOADED = " [Empty until a script loads it]"  # or the text after it would pass for its own


class Special:
    """The walk's slow path, which few of a page's elements take."""

    def __init__(
        self, out: Builder, visibility: Visibility, structure: Structure, phrasing: Phrasing
    ) -> None:
        self._out, self._visibility = out, visibility
        self._structure, self._phrasing = structure, phrasing
        self.tabs = Tabs()
        self.panels: list[tuple[Element, int]] = []  # each with the number of its set of tabs

    def open(
        self, node: LexborNode, tag: str, attributes: Attributes, opener: Opener
    ) -> Closer | None:
        """An element whose class, style or role may hide it, or change what it is."""
        traits = self._visibility.traits_of[attributes.get("class") or ""]
        effects = styles.effects_of(style) if (style := attributes.get("style")) else 0
        if "rice" in (attributes.get("data-testid") or ""):
            traits |= PRICE
        is_plain = not (traits or effects) and _ALWAYS_SPECIAL.isdisjoint(attributes)
        if is_plain and attributes.get("id") not in self._visibility.hidden_ids:
            return opener(node, tag, attributes)
        may_hide = traits or effects or "hidden" in attributes or self._visibility.hidden_ids
        if may_hide and self._is_left_out(node, tag, attributes, traits, effects):
            return None
        role = attributes.get("role")
        if role == "tablist" or traits & TAB_STRIP:
            self.tabs.read(node, is_declared=True)
        elif (
            role == "tab"
            or ("data-tab" in attributes and tag in ("li", "a", "button"))
            or (attributes.get("data-toggle") or attributes.get("data-bs-toggle")) in _TAB_TOGGLES
        ):
            self.tabs.read_around(node, is_declared=True)
            if node.mem_id in self.tabs.labels:
                return None
        elif tag in ("a", "li") and only_runs_script(attributes):
            self.tabs.read_around(node, is_declared=False)
            if node.mem_id in self.tabs.labels:
                return None
        elif (role == "tabpanel" or traits & TAB_PANEL) and self.tabs.is_panel(node, attributes):
            return self._panel(node, tag, attributes, opener)
        if role and tag in ("div", "span") and (part := self._structure.table_part(attributes)):
            tag, opener = part
        else:
            opener = self._special_opener(node, tag, attributes, traits, effects) or opener
        close = opener(node, tag, attributes)
        if close and (traits & FOOTNOTE or not _NOTE_ATTRIBUTES.isdisjoint(attributes)):
            close = self._phrasing.with_note(node, attributes, close)
        is_struck = traits & STRUCK or effects & styles.STRUCK
        is_struck = is_struck or attributes.get("data-a-strike") == "true"
        if close and (is_struck or (traits & PRICE and is_former_price(node, attributes))):
            return self._phrasing.within(struck, close)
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
            return self.note
        if tag == "span" and (traits & BLOCK or effects & styles.OWN_LINE):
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
            out.add_text(f"**{label}**" + _UNLOADED * is_unloaded)
            out.end_line()
        if (close := opener(node, tag, attributes)) is None:
            out.close_element()
            return None
        return partial(both, close, out.close_element)

    def control(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer | None:
        """Several buttons in a row may be tabs, though nothing names them so."""
        after = node.next
        if after is not None and after.is_text_node:
            after = after.next
        if after is not None and after.tag == tag and not self._out.line.parts:
            self.tabs.read_around(node, is_declared=False)
        elif tag == "label" and after is not None and after.tag == "div":
            self.tabs.read_radio(node, after)
        if node.mem_id in self.tabs.labels:
            return None
        return self._phrasing.control(node, tag, attributes)

    def note(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer:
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

    def _is_needed(self, node: LexborNode, tag: str, traits: int) -> bool:
        """Whether to keep an element although its class says NOT_CONTENT."""
        if tag in ("pre", "code"):
            return True  # there, the class asks for line numbers or a copy button
        if traits & SCREEN_READER and node.text(deep=False) in ("/", "+"):
            return True  # part of a stacked fraction
        if not traits & SCREEN_READER or self._out.line.parts:
            return False
        return self._out.layout.elements[self._out.element].tag == "td" and is_icon_label(node)
