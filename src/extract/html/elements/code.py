"""Code listings as fenced blocks: exact white space, no line numbers or copy buttons."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

from odysseus_web_mcp.extract.html.walk import styles
from odysseus_web_mcp.extract.html.walk.visibility import (
    HIDDEN,
    NOT_CONTENT,
    class_traits,
    style_hides,
)
from odysseus_web_mcp.text.characters import strip_invisible

_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|brush:\s*|sourceCode\s+|hljs\s+(?!lang))"
    r"([A-Za-z][\w+#-]{0,19})(?![\w+#-])"
)
_LANGUAGE_NAME = re.compile(r"[A-Za-z][\w+#-]{0,19}")
_NO_LANGUAGE = frozenset({"", "none", "default", "plaintext", "plain", "undefined", "wrapper"})
_LINE_TAGS = frozenset({"div", "p", "li", "tr"})
_TABLE_TAGS = frozenset({"table", "tbody", "tr"})  # their own white space is not the code's
_LINE_CLASSES = frozenset({"line", "code-line", "token-line", "ec-line", "giallo-l", "block"})
_HOVER_CARD = re.compile(r"popup|popover|tooltip(?:-?(?:text|content|body)|$)|hover-(?:info|card)")
_ADDED = re.compile(r"(?:^|[ _-])(?:add|added|addition|ins|insert|inserted)(?:$|[ _-])")
_REMOVED = re.compile(r"(?:^|[ _-])(?:remove|removed|deletion|del|delete|deleted)(?:$|[ _-])")
_SKIPPED_TAGS = frozenset({"button", "script", "style", "svg", "noscript", "template", "-comment"})


class CodeListing:
    """The text of a listing, and the ids and links inside it."""

    def __init__(self, root: LexborNode) -> None:
        self.ids: list[str] = []
        self.links: list[tuple[str, str]] = []  # (href, text)
        self._parts: list[str] = []
        self._line_ended = False  # an element that shows as a line ended, with no newline as yet
        self._numbers = 0  # elements that end a line, and hold only the next number
        self._signs: dict[int, str] = {}  # "+" or "-", by the part at which a changed line starts
        self._lines = _unnamed_lines(root)
        self._read(root)
        text = self._with_signs() if self._signs else "".join(self._parts)
        self.text = _trim(strip_invisible(text.replace("\xa0", " ")))
        if self._numbers > 1:
            self.text = _without_numbers(self.text)

    def _read(self, root: LexborNode) -> None:
        pending = [(root, False)]
        node = root.first_child
        while pending:
            if node is None:
                parent, was_line = pending.pop()
                self._line_ended |= was_line
                node = parent.next
                continue
            if node.tag == "br":
                self._add("\n")
            elif node.tag == "-text":
                if pending[-1][0].tag not in _TABLE_TAGS:
                    text = node.text_content or ""
                    self._add(text)
                    if text == str(self._numbers + 1):
                        holder, is_own_line = pending[-1]
                        self._numbers += is_own_line or _precedes_div(holder)
            elif node.tag not in _SKIPPED_TAGS:
                is_line = self._open(node)
                if is_line is not None:
                    pending.append((node, is_line))
                    node = node.first_child
                    continue
            node = node.next

    def _add(self, text: str) -> None:
        if self._line_ended and not text.startswith("\n"):
            self._end_line()
        self._parts.append(text)
        self._line_ended = False

    def _with_signs(self) -> str:
        """The text as a diff. A page that colours changed lines often has no signs in its text."""
        signs, line = {}, 0
        for index, part in enumerate(self._parts):
            if index in self._signs:
                signs[line] = self._signs[index]
            line += part.count("\n")
        lines = "".join(self._parts).split("\n")
        if all(lines[n].lstrip().startswith(sign) for n, sign in signs.items()):
            return "\n".join(lines)
        return "\n".join(signs.get(n, " " if text else "") + text for n, text in enumerate(lines))

    def _end_line(self) -> None:
        if self._parts and not self._parts[-1].endswith("\n"):
            self._parts.append("\n")

    def _open(self, node: LexborNode) -> bool | None:
        """Whether the element shows as a line; None if it doesn't show."""
        attributes = node.attributes
        tag = node.tag
        is_left_out, is_line, sign = _read_classes((attributes.get("class") or "")[:400])
        anchor, style, href = attributes.get("id"), attributes.get("style"), attributes.get("href")
        if anchor:
            self.ids.append(anchor)
        if is_left_out or "hidden" in attributes or "popover" in attributes:
            return None
        if attributes.get("role") == "tooltip":
            return None
        is_block = tag in _LINE_TAGS
        effects = styles.effects_of(style) if style else 0
        if effects:
            is_number = effects & styles.UNSELECTABLE and node.text(deep=False).strip().isdigit()
            if is_number or style_hides(node, attributes, effects):
                return None
            is_block = is_block or bool(effects & styles.OWN_LINE)
        if tag == "a" and href:
            if self._is_line_number(href, node.text(deep=False).strip()):
                return None
            self.links.append((href, node.text(deep=False)))
        is_line = is_line or is_block or "data-line" in attributes
        is_line = is_line or (bool(self._lines) and node.mem_id in self._lines)
        if is_line and (self._line_ended or is_block):
            self._end_line()
            if self._line_ended and node.first_child is None:
                self._parts.append("\n")
        if tag in ("ins", "del") and self._is_whole_line(node):
            self._signs[len(self._parts)] = "+" if tag == "ins" else "-"
        elif sign and (is_line or self._is_whole_line(node)):
            self._signs[len(self._parts)] = sign
        return is_line

    def _is_line_number(self, href: str, text: str) -> bool:
        """It starts a line, and links to it."""
        is_first = not self._parts or self._parts[-1].endswith("\n")
        return is_first and text.isdigit() and href[0] == "#" and href.endswith(text)

    def _is_whole_line(self, node: LexborNode) -> bool:
        if self._parts and not self._parts[-1].endswith("\n"):
            return False
        after = node.next
        return after is None or (after.text_content or "").startswith("\n")


@lru_cache(maxsize=1024)
def _read_classes(classes: str) -> tuple[bool, bool, str]:
    """Whether the element is left out, whether it is a line, and its sign in a diff."""
    names = classes.split()
    is_card = "ttc" in names or any(
        _HOVER_CARD.search(name) and not name.startswith("has-") for name in names
    )
    # A lone "tooltip" wraps the word together with its card.
    is_left_out = bool(class_traits(classes) & (NOT_CONTENT | HIDDEN)) or (
        is_card and "tooltip" not in names
    )
    sign = "+" if _ADDED.search(classes) else "-" if _REMOVED.search(classes) else ""
    return is_left_out, not _LINE_CLASSES.isdisjoint(names), sign


def _unnamed_lines(root: LexborNode) -> set[int]:
    """Spans that a style sheet makes lines: all alike, with no newline in or between them."""
    first = root.first_child
    holder = first if first is not None and first.tag == "code" else root
    spans: list[LexborNode] = []
    for child in holder.iter(include_text=True):
        if child.tag != "span" or (
            spans and child.attrs.get("class") != spans[0].attrs.get("class")
        ):
            return set()
        spans.append(child)
    is_grid = "grid" in (holder.attrs.get("style") or "")
    if len(spans) < 2 or "\n" in holder.text() or holder.css_first("br") is not None:
        return set()
    is_alike = spans[0].attrs.get("class") and len({x.attrs.get("style") for x in spans}) == 1
    return {span.mem_id for span in spans} if is_grid or is_alike else set()


def _precedes_div(node: LexborNode) -> bool:
    following = node.next
    while following is not None and following.tag in _SKIPPED_TAGS:  # such as an inlined <style>
        following = following.next
    return following is not None and following.tag == "div"


def _trim(text: str) -> str:
    """Without blank lines at either end, but with the first line's indentation."""
    first_visible = len(text) - len(text.lstrip())
    return text[text.rfind("\n", 0, first_visible) + 1 :].rstrip()


def _without_numbers(text: str) -> str:
    """Remove line numbers that had no known class, and so fill every other line."""
    code: list[str] = []
    for line in text.split("\n"):
        if line == str(len(code) + 1):
            code.append("")
        elif code and not code[-1]:
            code[-1] = line
        else:
            return text
    return _trim("\n".join(code)) or text


def is_gutter(listing: LexborNode, text: str) -> bool:
    """Whether a listing only numbers the lines of the one in the next cell."""
    if not text.lstrip().startswith("1"):
        return False
    numbers = text.split()
    if numbers != [str(n) for n in range(1, len(numbers) + 1)]:
        return False
    cell = listing.parent
    if cell is not None and cell.tag == "div":
        cell = cell.parent
    if cell is None or cell.tag != "td":
        return False
    return len(numbers) > 1 or "gutter" in (cell.attributes.get("class") or "")


def is_listing(code: LexborNode) -> bool:
    """Whether a <code> that stands alone holds lines, though no <pre> is around it."""
    following = code.next
    if following is not None and (following.text_content or "").strip():
        return False
    return "\n" in code.text(deep=False).strip() or any(
        part.tag in ("br", "div") for part in code.iter()
    )


def holds_lines(box: LexborNode) -> bool:
    """Whether a box that is named for code has the lines itself, with no <pre> in it."""
    if box.tag == "table":
        return box.css_first(".blob-code") is not None
    first = next(box.iter(), None)
    if first is None or box.css_first("pre") is not None:
        return False
    return first.tag == "br" or _read_classes((first.attributes.get("class") or "")[:400])[1]


def language_of(listing: LexborNode) -> str:
    """Highlighters name it on the listing, on its <code>, or on a wrapper or two around it."""
    inner = next((child for child in listing.iter() if child.tag == "code"), None)
    parent = listing.parent
    for node in (inner, listing, parent, parent.parent if parent else None):
        if node is None or node.tag in ("body", "html"):
            continue
        attributes = node.attributes
        name = attributes.get("data-language") or attributes.get("data-lang") or ""
        lang = attributes.get("lang") or ""
        if not name and node is listing and len(lang) > 2 and "-" not in lang:
            name = lang
        if not name:
            match = _LANGUAGE.search((attributes.get("class") or "")[:300])
            name = match[1] if match else ""
        if name.lower() not in _NO_LANGUAGE and _LANGUAGE_NAME.fullmatch(name):
            return name.lower()
    return ""
