"""One pass over the tree, without recursion, that cuts the visible page into blocks.

Each kind of element has an opener. It returns what to do when the element ends, or None if its
children are not to be visited.
"""

import re
from collections.abc import Callable, Mapping

from selectolax.lexbor import LexborHTMLParser, LexborNode

from .blocks import Layout
from .builder import Builder, Closer
from .code import is_listing
from .parsing import parse_noscript
from .phrasing import STYLERS, Phrasing
from .structure import MAX_NAMES, Structure
from .visibility import (
    BLOCK,
    FORMULA,
    FURNITURE,
    LISTING,
    SPOKEN,
    Attributes,
    Visibility,
    class_traits,
    names_an_icon,
)

Opener = Callable[[LexborNode, str, Attributes], Closer | None]

_SKIPPED = frozenset(
    {
        *("-comment", "-doctype", "head", "title", "meta", "link", "style", "svg", "map"),
        *("iframe", "object", "embed", "video", "audio", "canvas", "source", "track", "noembed"),
        *("textarea", "datalist", "rt", "rp", "noframes", "colgroup"),
    }
)
_BLOCK_TAGS = """address article aside body caption center details div dt fieldset figcaption figure
    footer form header hgroup legend main nav p search section summary tbody tfoot thead"""
_WRAPPERS = frozenset({"div", "p", "section"})
_BLOCK_STYLE = re.compile(r"display\s*:\s*(?:block|flex|grid|list-item)")


def cut_into_blocks(tree: LexborHTMLParser, visibility: Visibility) -> Layout:
    out = Builder()
    if (body := tree.body) is not None:
        _Walk(out, visibility).run(body)
    return out.finish()


class _Walk:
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
            "a": phrasing.link,
            " ".join(STYLERS): phrasing.styled,
            "button label": phrasing.control,
            "input": phrasing.field,
            "br hr": phrasing.line_break,
            "math mjx-container script": phrasing.formula,
            "img": phrasing.image,
            "code": self._code,
            "noscript": self._noscript,
            "template": self._template,
        }
        return {tag: opener for tags, opener in by_tags.items() for tag in tags.split()}

    def run(self, body: LexborNode) -> None:
        out, phrasing, openers = self._out, self._phrasing, self._openers()
        # A hidden <body> is only ever waiting for its fonts or scripts.
        pending: list[tuple[LexborNode | None, Closer]] = [
            (None, self._structure.block(body, "body", {"id": body.id}))
        ]
        node = body.first_child
        while True:
            while node is None:
                if not pending:
                    return
                node, close = pending.pop()
                close()
            if node.is_text_node:
                text = node.text_content or ""
                if not text.isspace():
                    out.add_text(text)
                elif not out.line.gap:
                    out.line.gap = " "
                phrasing.after_element = False
            elif (tag := node.tag or "-comment") not in _SKIPPED and (
                closer := self._open(node, tag, openers)
            ):
                pending.append((node.next, closer))
                node, self._inside = self._inside or node.first_child, None
                continue
            node = node.next

    def _open(self, node: LexborNode, tag: str, openers: Mapping[str, Opener]) -> Closer | None:
        attributes = node.attributes
        classes = attributes.get("class") or ""
        traits = class_traits(classes[:400]) if classes else 0
        may_be_special = traits or self._visibility.has_style_rules
        if tag in _WRAPPERS and len(attributes) == bool(classes) and not may_be_special:
            self._out.open_element(tag, classes[:MAX_NAMES])  # a short cut for the commonest case
            return self._out.close_element
        opener = openers.get(tag) or self._phrasing.plain
        if not (
            may_be_special
            or "style" in attributes
            or "hidden" in attributes
            or classes == "MathJax"
        ):
            return opener(node, tag, attributes)
        if traits & FURNITURE and not self._is_needed(node, tag, traits):
            if tag in ("td", "th"):
                self._structure.hidden_cell()
            return None
        if self._visibility.conceals(node, attributes, classes, traits):
            return None
        if classes == "MathJax" and tag == "span":  # drawn from the <script> that follows
            return None
        if traits & FORMULA:
            opener = self._phrasing.formula
        elif traits & LISTING:
            opener = self._structure.listing
        elif tag == "span" and (
            traits & BLOCK
            or ("style" in attributes and _BLOCK_STYLE.search(attributes["style"] or ""))
        ):
            opener = self._structure.block
        return opener(node, tag, attributes)

    def _is_needed(self, node: LexborNode, tag: str, traits: int) -> bool:
        """Despite a class that marks furniture."""
        if tag in ("pre", "code"):
            return True  # there, the class asks for line numbers or a copy button
        if not traits & SPOKEN or self._out.line.parts:
            return False
        return self._out.layout.elements[self._out.element].tag == "td" and names_an_icon(node)

    def _code(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer | None:
        if not self._out.line.parts and is_listing(node):
            self._structure.listing(node, tag, attributes)
            return None
        return self._phrasing.styled(node, tag, attributes)

    def _noscript(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer | None:
        """It holds source text, except inside another one, whose source was parsed whole."""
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
        """Inert, unless it declares a shadow root, which shows at once."""
        if "shadowrootmode" not in attributes and "shadowroot" not in attributes:
            return None
        self._inside = next((part.first_child for part in node.template_fragments()), None)
        return self._structure.block(node, "div", attributes)
