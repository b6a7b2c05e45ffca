"""Code listings as fenced blocks: exact white space, no line numbers or copy buttons."""

import re

from selectolax.lexbor import LexborNode

from odysseus_web_mcp.extract.html.dom.visibility import NOT_CONTENT, class_traits, hides_itself
from odysseus_web_mcp.extract.html.markdown.inline import longest_backticks
from odysseus_web_mcp.text.characters import strip_invisible

_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|brush:\s*|sourceCode\s+|hljs\s+(?!lang))"
    r"([A-Za-z][\w+#-]{0,19})(?![\w+#-])"
)
_LANGUAGE_NAME = re.compile(r"[A-Za-z][\w+#-]{0,19}")
_NO_LANGUAGE = frozenset({"", "none", "default", "plaintext", "plain", "undefined", "wrapper"})
_LINE_TAGS = frozenset({"div", "p", "li", "tr"})
_TABLE_TAGS = frozenset({"table", "tbody", "tr"})  # their own white space is not the code's
_LINE_CLASSES = frozenset({"line", "code-line", "token-line"})
_SKIPPED_TAGS = frozenset({"button", "script", "style", "svg", "noscript", "template", "-comment"})


class Listing:
    """The text of a listing, and the ids and links inside it."""

    def __init__(self, root: LexborNode) -> None:
        self.ids: list[str] = []
        self.links: list[tuple[str, str]] = []  # (href, text)
        self._parts: list[str] = []
        self._line_ended = False  # an element that shows as a line ended, with no newline as yet
        self._numbers = 0  # elements that end a line, and hold only the next number
        self._read(root)
        self.text = _trim(strip_invisible("".join(self._parts).replace("\xa0", " ")))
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
                    self._add(text := node.text_content or "")
                    if text == str(self._numbers + 1):
                        holder, is_own_line = pending[-1]
                        self._numbers += is_own_line or _precedes_div(holder)
            elif node.tag not in _SKIPPED_TAGS and (is_line := self._open(node)) is not None:
                pending.append((node, is_line))
                node = node.first_child
                continue
            node = node.next

    def _add(self, text: str) -> None:
        if self._line_ended and not text.startswith("\n"):
            self._end_line()
        self._parts.append(text)
        self._line_ended = False

    def _end_line(self) -> None:
        if self._parts and not self._parts[-1].endswith("\n"):
            self._parts.append("\n")

    def _open(self, node: LexborNode) -> bool | None:
        """Whether the element shows as a line; None if it doesn't show."""
        attributes = node.attributes
        classes = (attributes.get("class") or "")[:400]
        if anchor := attributes.get("id"):
            self.ids.append(anchor)
        if class_traits(classes) & NOT_CONTENT or hides_itself(attributes, classes):
            return None
        if node.tag == "a" and (href := attributes.get("href")):
            self.links.append((href, node.text(deep=False)))
        is_line = node.tag in _LINE_TAGS or not _LINE_CLASSES.isdisjoint(classes.split())
        if is_line and (self._line_ended or node.tag in _LINE_TAGS):
            self._end_line()
            if self._line_ended and node.first_child is None:
                self._parts.append("\n")
        return is_line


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
    return "\n" in code.text(deep=False).strip() or any(part.tag == "br" for part in code.iter())


def language_of(listing: LexborNode) -> str:
    """Highlighters name it on the listing, on its <code>, or on a wrapper or two around it."""
    inner = next((child for child in listing.iter() if child.tag == "code"), None)
    parent = listing.parent
    for node in (inner, listing, parent, parent.parent if parent else None):
        if node is None or node.tag in ("body", "html"):
            continue
        attributes = node.attributes
        name = attributes.get("data-language") or attributes.get("data-lang") or ""
        if not name and node is listing and len(lang := attributes.get("lang") or "") > 2:
            name = "" if "-" in lang else lang
        if not name and (match := _LANGUAGE.search((attributes.get("class") or "")[:300])):
            name = match[1]
        if name.lower() not in _NO_LANGUAGE and _LANGUAGE_NAME.fullmatch(name):
            return name.lower()
    return ""


def fenced(text: str, language: str) -> str:
    fence = "`" * max(3, longest_backticks(text) + 1)
    return f"{fence}{language}\n{text}\n{fence}"
