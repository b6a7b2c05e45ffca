"""Code listings as fenced blocks: exact white space, and none of the highlighter's furniture."""

import re

from selectolax.lexbor import LexborNode

from .characters import strip_invisible
from .inline import longest_backticks
from .visibility import FURNITURE, class_traits, hides_itself

_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|brush:\s*|sourceCode\s+|hljs\s+(?!lang))"
    r"([A-Za-z][\w+#-]{0,19})(?![\w+#-])"
)
_LANGUAGE_NAME = re.compile(r"[A-Za-z][\w+#-]{0,19}")
_NO_LANGUAGE = frozenset({"", "none", "default", "plaintext", "plain", "undefined", "wrapper"})
_LINE_TAGS = frozenset({"div", "p", "li", "tr"})
_LINE_CLASSES = frozenset({"line", "code-line", "token-line"})
_SKIPPED_TAGS = frozenset({"button", "script", "style", "svg", "noscript", "template", "-comment"})


def read_listing(root: LexborNode) -> tuple[str, list[str]]:
    """The text of a listing, and the ids inside it."""
    parts: list[str] = []
    ids: list[str] = []
    line_ended = False  # an element that shows as a line has ended, with no newline as yet
    pending: list[tuple[LexborNode | None, bool]] = []
    node = root.first_child
    while node is not None or pending:
        if node is None:
            node, was_line = pending.pop()
            line_ended |= was_line
            continue
        tag = node.tag
        if tag in ("-text", "br"):
            text = "\n" if tag == "br" else node.text_content or ""
            if line_ended and parts and parts[-1][-1:] != "\n" and text[:1] != "\n":
                parts.append("\n")
            parts.append(text)
            line_ended = False
        elif tag not in _SKIPPED_TAGS:
            attributes = node.attributes
            classes = attributes.get("class") or ""
            if anchor := attributes.get("id"):
                ids.append(anchor)
            if not (class_traits(classes) & FURNITURE or hides_itself(attributes, classes)):
                is_line = tag in _LINE_TAGS or not _LINE_CLASSES.isdisjoint(classes.split())
                if line_ended and is_line and parts and parts[-1][-1:] != "\n":
                    parts.append("\n")
                if is_line and node.first_child is None and line_ended:
                    parts.append("\n")
                line_ended |= tag in _LINE_TAGS
                pending.append((node.next, is_line))
                node = node.first_child
                continue
        node = node.next
    return _trim(strip_invisible("".join(parts).replace("\xa0", " "))), ids


def _trim(text: str) -> str:
    """Without blank lines at either end, but with the first line's indentation."""
    first_visible = len(text) - len(text.lstrip())
    return text[text.rfind("\n", 0, first_visible) + 1 :].rstrip()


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
        if not name and node is listing and len(attributes.get("lang") or "") > 2:
            name = (attributes["lang"] or "") if "-" not in (attributes["lang"] or "") else ""
        if not name and (match := _LANGUAGE.search((attributes.get("class") or "")[:300])):
            name = match[1]
        if name.lower() not in _NO_LANGUAGE and _LANGUAGE_NAME.fullmatch(name):
            return name.lower()
    return ""


def fenced(text: str, language: str) -> str:
    fence = "`" * max(3, longest_backticks(text) + 1)
    return f"{fence}{language}\n{text}\n{fence}"
