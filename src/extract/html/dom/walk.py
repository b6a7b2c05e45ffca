"""One pass over the tree, without recursion, that cuts the visible page into blocks.

Each kind of element has an opener. It returns what to do when the element ends, or None if its
children are not to be visited.
"""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from odysseus_web_mcp.extract.html.dom.blocks import Layout
from odysseus_web_mcp.extract.html.dom.builder import Builder, Closer, Opener
from odysseus_web_mcp.extract.html.dom.parsing import parse_noscript
from odysseus_web_mcp.extract.html.dom.visibility import (
    BLOCK,
    FORMULA,
    LISTING,
    MATHJAX,
    NOT_CONTENT,
    SCREEN_READER,
    Attributes,
    Visibility,
    is_icon_label,
)
from odysseus_web_mcp.extract.html.markdown.code import is_listing
from odysseus_web_mcp.extract.html.markdown.phrasing import STYLERS, Phrasing
from odysseus_web_mcp.extract.html.markdown.structure import MAX_NAMES, NAMING_ATTRIBUTES, Structure

_SKIPPED_TAGS = """-comment -doctype head title meta link style map iframe object embed video audio
    canvas source track noembed datalist rt rp noframes colgroup"""
_SKIPPED = frozenset(_SKIPPED_TAGS.split())
_BLOCK_TAGS = """address article aside body caption center details div dt fieldset figcaption figure
    footer form header hgroup legend main nav p search section summary tbody tfoot thead"""
_WRAPPERS = frozenset({"div", "p", "section"})
_BLOCK_CHILDREN = frozenset({*_BLOCK_TAGS.split(), "ul", "ol", "h1", "h2", "h3", "h4"})
_SPECIAL_ATTRIBUTES = frozenset({"style", "hidden", "role", "data-cfemail"})
_READ_ATTRIBUTES = _SPECIAL_ATTRIBUTES | NAMING_ATTRIBUTES
_SPACERS = frozenset({"div", "span", "i", "p"})
_BLOCK_STYLE = re.compile(r"display\s*:\s*(?:block|flex|grid|list-item)")


def cut_into_blocks(tree: LexborHTMLParser, visibility: Visibility) -> Layout:
    out = Builder()
    if (body := tree.body) is not None:
        _Walk(out, visibility).run(body)
    return out.finish()


class _Walk:
    """Visits each visible node, and calls the opener for its tag."""

    def __init__(self, out: Builder, visibility: Visibility) -> None:
        self._out = out
        self._visibility = visibility
        self._structure = Structure(out)
        self._phrasing = Phrasing(out)
        self._inside: LexborNode | None = None  # set by an opener: where its children really are
        self._open_noscripts = 0

    def _openers(self) -> dict[str, Opener]:
        structure, phrasing = self._structure, self._phrasing
        by_tags: dict[str, Opener] = {
            _BLOCK_TAGS: structure.block,
            "dialog": structure.dialog,
            "h1 h2 h3 h4 h5 h6": structure.heading,
            "ul ol menu dir dl": structure.list,
            "li dd blockquote": structure.framed,
            "table": structure.table,
            "tr": structure.row,
            "td th": structure.cell,
            "pre xmp listing plaintext": structure.listing,
            "select": structure.select,
            "textarea": structure.text_box,
            "a": phrasing.link,
            "span b i em strong small time": phrasing.plain,
            " ".join(STYLERS): phrasing.styled,
            "button label": phrasing.control,
            "input": phrasing.field,
            "br hr": phrasing.line_break,
            "math mjx-container script": phrasing.formula,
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
        other, close_element = self._other, out.close_element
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
            if node.is_text_node:
                if not node.is_empty_text_node:
                    out.add_text(node.text_content or "")
                elif not out.line.gap:
                    out.line.gap = " "
                phrasing.after_element = False
            elif (tag := node.tag or "-comment") not in _SKIPPED and (
                (child := node.first_child) is not None or self._matters_when_empty(node, tag)
            ):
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
                    pending.append((node.next, close))
                    node, self._inside = self._inside or child, None
                    continue
            node = node.next

    def _matters_when_empty(self, node: LexborNode, tag: str) -> bool:
        """Avoids reading all attributes, because an image's are long."""
        out = self._out
        if tag == "img":
            out.layout.pictures.append(len(out.layout.blocks))
            return bool(node.attrs.get("alt"))
        if tag not in _SPACERS or out.line.parts or node.id:
            return tag != "script"
        if out.is_at_start_of_cell() and not self._is_hidden(node):
            self._phrasing.icon(node, tag, node.attributes)
        return tag == "div" and "role" in node.attrs  # it may be a cell

    def _open_special(
        self, node: LexborNode, tag: str, attributes: Attributes, opener: Opener
    ) -> Closer | None:
        """An element whose class, style or role may hide it, or change what it is."""
        traits = self._visibility.traits_of[attributes.get("class") or ""]
        style = attributes.get("style") or ""
        if traits & NOT_CONTENT and not self._is_needed(node, tag, traits):
            if tag in ("td", "th"):
                self._structure.hidden_cell()
            return None
        if self._visibility.hides(node, attributes, traits):
            return None
        if traits & MATHJAX and tag == "span":
            return None  # drawn from the <script> that follows
        if traits & FORMULA:
            opener = self._phrasing.formula
        elif traits & LISTING:
            opener = self._structure.listing
        elif "data-cfemail" in attributes:
            opener = self._phrasing.masked_address
        elif tag in ("div", "span") and (part := self._structure.table_part(attributes)):
            tag, opener = part
        elif tag == "span" and (traits & BLOCK or _BLOCK_STYLE.search(style)):
            opener = self._structure.block
        return opener(node, tag, attributes)

    def _is_needed(self, node: LexborNode, tag: str, traits: int) -> bool:
        """Whether to keep an element although its class says NOT_CONTENT."""
        if tag in ("pre", "code"):
            return True  # there, the class asks for line numbers or a copy button
        if not traits & SCREEN_READER or self._out.line.parts:
            return False
        return self._out.layout.elements[self._out.element].tag == "td" and is_icon_label(node)

    def _is_hidden(self, node: LexborNode) -> bool:
        attributes = node.attributes
        traits = self._visibility.traits_of[attributes.get("class") or ""]
        return self._visibility.hides(node, attributes, traits)

    def _other(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer:
        """A custom element around blocks is a wrapper, named by its tag: <cart-drawer>."""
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
