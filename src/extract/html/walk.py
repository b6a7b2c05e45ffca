"""One pass over the tree, without recursion, that cuts the visible page into blocks.

Each kind of element has an opener. It returns what to do when the element ends, or None if its
children are not to be visited.
"""

import re
from collections.abc import Callable
from functools import partial

from selectolax.lexbor import LexborHTMLParser, LexborNode

from . import code, images, inline, tables
from .blocks import CODE, IMAGE, PARAGRAPH, Element, Layout
from .builder import Builder
from .characters import one_line
from .maths import formula
from .parsing import parse_noscript
from .visibility import BLOCK, FORMULA, FURNITURE, LISTING, Attributes, Visibility, class_traits

Closer = Callable[[], None]
Opener = Callable[["_Walk", LexborNode, str, Attributes], Closer | None]

_SKIPPED = frozenset(
    """-comment -doctype head title meta link style svg iframe object embed video audio canvas map
    textarea datalist rt rp source track noembed noframes colgroup""".split()
)
_STYLERS: dict[str, inline.Styler] = {
    **dict.fromkeys(("code", "kbd", "samp", "tt"), inline.code_span),
    **dict.fromkeys(("del", "s", "strike"), inline.struck),
    "sup": inline.superscript,
    "sub": inline.subscript,
    "q": inline.quoted,
}
_COPY_LABEL = re.compile(r"\s*(?:copy(?: code| to clipboard)?|copied!?)\s*", re.IGNORECASE)
_BLOCK_STYLE = re.compile(r"display\s*:\s*(?:block|flex|grid|list-item)")
_MAX_STYLE_DEPTH = 4
_MAX_OPTIONS = 40


def cut_into_blocks(tree: LexborHTMLParser, visibility: Visibility) -> Layout:
    walk = _Walk(visibility)
    if (body := tree.body) is not None:
        element = walk.out.open_element("body", _names(body.attributes))
        if body.id:
            walk.out.name(body.id, element)
        walk.run(body.first_child)
        walk.out.close_element()
    return walk.out.finish()


def _names(attributes: Attributes) -> str:
    names = attributes.get("class") or ""
    if len(attributes) > (1 if names else 0):
        for key in ("id", "role", "itemprop", "data-testid"):
            if value := attributes.get(key):
                names = f"{value} {names}"
    return names[:200]


def _both(first: Closer, second: Closer) -> None:
    first()
    second()


class _Walk:
    def __init__(self, visibility: Visibility) -> None:
        self.out = Builder()
        self._visibility = visibility
        self._after_element = False  # the last thing seen was the end of an inline element
        self._styles: list[inline.Styler] = []
        self._tables: list[tables.Table] = []
        self._lists: list[list[int]] = []  # [element, next number, step]; bullets have step 0
        self._inside: LexborNode | None = None  # set by an opener: where its children really are

    def run(self, node: LexborNode | None) -> None:
        out = self.out
        pending: list[tuple[LexborNode | None, Closer]] = []
        while True:
            while node is None:
                if not pending:
                    return
                node, close = pending.pop()
                close()
            tag = node.tag or "-comment"
            if tag == "-text":
                text = node.text_content or ""
                if not text.isspace():
                    out.add_text(text)
                elif not out.line.gap:
                    out.line.gap = " "
                self._after_element = False
            elif tag not in _SKIPPED and (closer := self._open(node, tag)):
                pending.append((node.next, closer))
                node, self._inside = self._inside or node.first_child, None
                continue
            node = node.next

    def _open(self, node: LexborNode, tag: str) -> Closer | None:
        attributes = node.attributes
        opener = _OPENERS.get(tag, _Walk._inline)
        if attributes:
            classes = attributes.get("class") or ""
            traits = class_traits(classes) if classes else 0
            if traits & FURNITURE and tag not in ("pre", "code"):
                return None
            if self._visibility.conceals(node, attributes, classes, traits):
                return None
            if traits & FORMULA:
                opener = _Walk._formula
            elif traits & LISTING:
                opener = _Walk._listing
            elif tag == "span" and (
                traits & BLOCK or _BLOCK_STYLE.search(attributes.get("style") or "")
            ):
                opener = _Walk._block
        return opener(self, node, tag, attributes)

    def _begin(self, tag: str, attributes: Attributes) -> Element:
        element = self.out.open_element(tag, _names(attributes) if attributes else "")
        if anchor := attributes.get("id"):
            self.out.name(anchor, element)
        return element

    def _block(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer | None:
        if tag == "dialog" and "open" not in attributes:
            return None
        if "aria-level" in attributes and attributes.get("role") == "heading":
            return self._heading(
                node, f"h{min(tables.span(attributes['aria-level']), 6)}", attributes
            )
        self._begin(tag, attributes)
        return self.out.close_element

    def _heading(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer:
        out = self.out
        wrapper = out.layout.elements[out.element]
        element = self._begin(tag, attributes)
        fragment = attributes.get("id") or ""
        if not fragment and wrapper.start == element.start and (parent := node.parent):
            is_section = wrapper.tag == "section" or "section" in wrapper.names.split()
            fragment = (parent.id or "") if is_section else ""
        if out.layout.anchors.get(fragment) not in (element, wrapper):
            fragment = ""
        return partial(out.close_heading, int(tag[1]), fragment)

    def _list(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer:
        self._begin(tag, attributes)
        number, step = _integer(attributes.get("start"), 1), int(tag == "ol")
        if step and "reversed" in attributes:
            count = sum(child.tag == "li" for child in node.iter())
            number, step = _integer(attributes.get("start"), count), -1
        self._lists.append([self.out.element, number, step])
        return self._close_list

    def _close_list(self) -> None:
        self._lists.pop()
        self.out.close_element()

    def _framed(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer:
        out = self.out
        self._begin(tag, attributes)
        marker = {"li": "- ", "dd": ": "}.get(tag, "> ")
        group = self._lists[0][0] if self._lists else 0
        if tag == "li" and self._lists and (state := self._lists[-1])[2]:
            number = _integer(attributes.get("value"), state[1])
            marker, state[1] = f"{number}. ", number + state[2]
        outer = out.frames
        out.push_frame(marker, group)

        def close() -> None:
            out.close_element()
            out.frames = outer

        return close

    def _table(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer:
        out = self.out
        self._begin(tag, attributes)
        table = tables.Table(out.element, attributes.get("role") in ("presentation", "none"))
        self._tables.append(table)
        outer, out.frames = out.frames, ()

        def close() -> None:
            out.end_line()
            if block := tables.as_block(self._tables.pop(), out.layout):
                out.layout.fuse(table.element, block)
            out.close_element()
            out.frames = outer

        return close

    def _row(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer:
        self._begin(tag, attributes)
        if self._tables:
            self._tables[-1].rows.append([])
        return self.out.close_element

    def _cell(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer:
        elements = self.out.layout.elements
        in_head = elements[elements[self.out.element].parent].tag == "thead"
        element = self._begin(tag, attributes)
        if self._tables and self._tables[-1].rows:
            columns = tables.span(attributes.get("colspan"))
            rows = tables.span(attributes.get("rowspan"), if_zero=1000)
            cell = tables.Cell(element, tag == "th" or in_head, columns, rows)
            self._tables[-1].rows[-1].append(cell)
        return self.out.close_element

    def _listing(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        element = self._begin("pre", attributes)
        text, anchors = code.read_listing(node)
        for anchor in anchors:
            self.out.name(anchor, element)
        if text and not (code.is_gutter(node, text)):
            self.out.add_block(CODE, code.fenced(text, code.language_of(node)))
        self.out.close_element()

    def _formula(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        if tag != "script" or (attributes.get("type") or "").startswith("math/tex"):
            self.out.add_text(formula(node))

    def _break(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        if tag == "hr" or self.out.line.gap == "\n":
            self.out.end_line()
        else:
            self.out.line.gap = "\n"

    def _image(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        out = self.out
        if not attributes.get("alt"):
            return
        if images.is_formula(attributes.get("class") or ""):
            out.add_text(formula(node))
        elif not (alt := images.alt_text(attributes)):
            return
        elif images.is_symbol(alt):
            out.add_text(alt)
        elif out.link >= 0 and out.layout.elements[out.element].tag not in ("h1", "td"):
            self._link_label = alt
        elif out.layout.elements[out.element].tag in ("td", "th"):
            out.add_text(f" ![{alt}] ")
        elif out.line.parts:
            if images.is_description(alt):
                out.add_text(f" ![{alt}] ")
        elif images.is_description(alt) or out.layout.elements[out.element].tag == "h1":
            out.add_block(IMAGE, f"![{alt}]")

    def _select(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        options = node.css("option")
        labels = [one_line(option.text()) for option in options[:_MAX_OPTIONS]]
        if text := ", ".join(filter(None, labels)):
            self._begin(tag, attributes)
            self.out.add_block(PARAGRAPH, text + (", …" if len(options) > _MAX_OPTIONS else ""))
            self.out.close_element()

    def _input(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        out = self.out
        if attributes.get("type") == "checkbox" and "disabled" in attributes and out.frames:
            out.add_text("[x] " if "checked" in attributes else "[ ] ")
        out.line.gap = out.line.gap or " "

    def _noscript(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer | None:
        if (
            node.first_child is not None
            and node.first_child.tag == "-text"
            and not self._in_noscript
        ):
            self._inside = parse_noscript(node.text())
            if self._inside is None:
                return None
        self._begin(tag, attributes)
        self._in_noscript += 1
        return self._close_noscript

    def _close_noscript(self) -> None:
        self._in_noscript -= 1
        self.out.close_element()

    def _template(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer | None:
        """Inert, unless it declares a shadow root, which shows at once."""
        if "shadowrootmode" not in attributes and "shadowroot" not in attributes:
            return None
        self._inside = next((part.first_child for part in node.template_fragments()), None)
        return self._block(node, "div", attributes)

    def _link(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer | None:
        out = self.out
        href = attributes.get("href")
        if href is None:
            return self._inline(node, tag, attributes)
        if self._after_element and out.line.parts and out.layout.hrefs[-1:] != [href]:
            ends_in_link = out.line.spots and out.line.parts[-1][-1].isalnum()
            out.line.gap = out.line.gap or (" " if ends_in_link and not self._styles else "")
        close = self._inline(node, tag, attributes)
        if href.startswith("#"):
            close = partial(_both, self._style(inline.unless_permalink), close)
            if self._styles[:1] == [inline.superscript]:
                self._styles[0] = inline.footnote_mark
        out.open_link(href)
        self._link_label = attributes.get("aria-label") or attributes.get("title")

        def close_link() -> None:
            out.close_link(self._link_label)
            close()

        return close_link

    def _button(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer | None:
        label = node.text(deep=False) or attributes.get("aria-label") or ""
        if _COPY_LABEL.fullmatch(label[:40]) or "copy" in (attributes.get("class") or "").lower():
            return None
        self.out.line.gap = self.out.line.gap or " "
        return partial(_both, self._inline(node, tag, attributes), partial(self.out.add_text, " "))

    def _styled(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer | None:
        if tag == "code" and not self.out.line.parts and not self._styles and code.is_listing(node):
            return self._listing(node, tag, attributes)
        if tag in ("sup", "sub"):
            self._after_element = False
        close = self._inline(node, tag, attributes)
        if inline.code_span in self._styles or _STYLERS[tag] in self._styles[1:]:
            return close
        return partial(_both, self._style(_STYLERS[tag]), close)

    def _style(self, styler: inline.Styler) -> Closer:
        if len(self._styles) >= _MAX_STYLE_DEPTH:
            return self._close_inline
        line, first_part = self.out.line, len(self.out.line.parts)
        self._styles.append(styler)

        def close() -> None:
            chosen = self._styles.pop()
            if self.out.line is line:
                line.restyle(first_part, chosen)

        return close

    def _inline(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer:
        out = self.out
        line = out.line
        if self._after_element and not self._styles:
            line.seam = True
        if len(line.names) < 100 and line.length < 40:
            line.names += f" {tag} {(attributes.get('class') or '')[:100]}"
        anchor = attributes.get("id")
        name = attributes.get("name") if tag == "a" else None
        if not anchor and not name:
            return self._close_inline
        marker, length = out.open_marker(tag), line.length
        for each in filter(None, (name, anchor)):
            out.name(each, marker)

        def close() -> None:
            if out.line is not line or line.length > length:
                marker.end = len(out.layout.blocks) + bool(out.line.parts)
            self._after_element = True

        return close

    def _close_inline(self) -> None:
        self._after_element = True

    _in_noscript = 0
    _link_label: str | None = None


def _integer(value: str | None, default: int) -> int:
    digits = (value or "").strip()
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 10 else default


_OPENERS: dict[str, Opener] = {
    tag: opener
    for opener, tags in {
        _Walk._block: """address article aside caption center details dialog div dt fieldset
            figcaption figure footer form header hgroup legend main nav p search section summary
            tbody tfoot thead""",
        _Walk._heading: "h1 h2 h3 h4 h5 h6",
        _Walk._list: "ul ol menu dir dl",
        _Walk._framed: "li dd blockquote",
        _Walk._table: "table",
        _Walk._row: "tr",
        _Walk._cell: "td th",
        _Walk._listing: "pre xmp listing plaintext",
        _Walk._formula: "math mjx-container script",
        _Walk._break: "br hr",
        _Walk._image: "img",
        _Walk._select: "select",
        _Walk._input: "input",
        _Walk._noscript: "noscript",
        _Walk._template: "template",
        _Walk._link: "a",
        _Walk._button: "button label",
        _Walk._styled: " ".join(_STYLERS),
    }.items()
    for tag in tags.split()
}
