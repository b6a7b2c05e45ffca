"""The run of text inside one block, with its spacing."""

from collections.abc import Callable

from odysseus_web_mcp.extract.html.walk.blocks import Spot
from odysseus_web_mcp.markdown.escapes import escape_tildes
from odysseus_web_mcp.text.characters import is_clean, one_line

_FIRST_UNSPACED_SCRIPT = "\u0e00"  # Thai and later scripts put no spaces between words

# Turns the text of an inline element into Markdown, given the text just before it.
Styler = Callable[[str, str], str]


class Line:
    """Collects text as a browser would show it, with white space collapsed."""

    __slots__ = (
        "elements_touch",
        "gap",
        "is_code",
        "length",
        "link_chars",
        "names",
        "parts",
        "spots",
    )

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.length = 0
        self.gap = ""  # white space that is due before more text
        self.elements_touch = False  # one ended and the next began, with no text between
        self.spots: list[Spot] = []
        self.link_chars = 0
        self.names = ""
        self.is_code = False  # inside a code span or a formula, where nothing is escaped

    def add(self, source: str) -> str:
        """Append a text node. Returns what shows of it."""
        text = source.strip()
        if "  " in text or not ((text.isascii() and text.isprintable()) or is_clean(text)):
            text = one_line(text)
        if not self.gap and source[:1].isspace():
            self.gap = " "
        if text:
            parts = self.parts
            if parts and (self.gap or (self.elements_touch and _are_two_words(parts[-1], text))):
                parts.append(self.gap or " ")
                self.length += 1
            if "~" in text and not self.is_code:
                text = escape_tildes(text)
                if text[0] == "~" and parts and parts[-1][-1] == "~":
                    text = "\\" + text
            parts.append(text)
            self.length += len(text)
            self.elements_touch = False
            self.gap = " " if source[-1].isspace() else ""
        return text

    def restyle(self, first_part: int, styler: Styler) -> None:
        """Rewrite what was added since there were `first_part` parts."""
        parts = self.parts
        if first_part < len(parts) and parts[first_part] in (" ", "\n"):
            first_part += 1
        if first_part < len(parts):
            text = "".join(parts[first_part:])
            styled = styler(text, "".join(parts[max(first_part - 2, 0) : first_part])[-16:])
            parts[first_part:] = [styled] if styled else []
            self.length += len(styled) - len(text)
            if parts and parts[-1] in (" ", "\n"):
                self.gap = parts.pop()
                self.length -= 1


def _are_two_words(before: str, after: str) -> bool:
    """Whether touching elements need a space: CSS may part them, or style one word in pieces."""
    if before[-1] == "~":  # the end of struck text
        before = before.rstrip("~") or before
    last, first = before[-1], after[0]
    if last >= _FIRST_UNSPACED_SCRIPT and last.isalpha():
        return False
    if first.isalpha() and first < _FIRST_UNSPACED_SCRIPT:
        if last.isalpha():
            return first.isupper() and len(before) > 1 and (last.islower() or len(after) > 1)
        if last in ".:":  # a label or a sentence, unless it is part of a dotted name
            return first.isupper() and (" " in before or (last == ":" and "::" not in before))
        return (last.isdigit() and len(after) > 1) or last in ",;!?)%"
    if first.isdigit():
        return (last.isalnum() and len(before) + len(after) > 2) or last in ":)%"
    return first in "$€£¥" and (last.isalnum() or last == ":")
