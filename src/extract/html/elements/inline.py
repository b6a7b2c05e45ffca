"""The run of text inside one block: spacing, inline code, superscripts and the like."""

import re
from collections.abc import Callable

from odysseus_web_mcp.extract.html.walk.blocks import Spot
from odysseus_web_mcp.text.characters import is_clean, one_line

_SUBSCRIPT_DIGITS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_BACKTICKS = re.compile("`+")
_WHOLE_PRICE = re.compile(r"[$€£]\s?[\d,]+$")
_ORDINAL_ENDINGS = frozenset({"st", "nd", "rd", "th", "er", "re", "ère", "e", "ème", "o", "a"})
_SIMPLE_SCRIPT = re.compile(r"[-−+]?\w+|[-−+]")
_FIRST_UNSPACED_SCRIPT = "\u0e00"  # Thai and later scripts put no spaces between words

# Turns the text of an inline element into Markdown, given the text just before it.
Styler = Callable[[str, str], str]


class Line:
    """Collects text as a browser would show it, with white space collapsed."""

    __slots__ = ("elements_touch", "gap", "length", "link_chars", "names", "parts", "spots")

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.length = 0
        self.gap = ""  # white space that is due before more text
        self.elements_touch = False  # one ended and the next began, with no text between
        self.spots: list[Spot] = []
        self.link_chars = 0
        self.names = ""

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


def longest_backticks(text: str) -> int:
    return max(map(len, _BACKTICKS.findall(text)), default=0)


def code_span(text: str, _before: str = "") -> str:
    text = text.replace("\n", " ")
    if "`" not in text:
        return f"`{text}`"
    ticks = "`" * (longest_backticks(text) + 1)
    return f"{ticks} {text} {ticks}"


def struck(text: str, _before: str) -> str:
    return f"~~{text.replace('~~', '').lstrip('~')}~~"


def quoted(text: str, _before: str) -> str:
    return text if text[0] in "\"'“‘«„「" else f"“{text}”"


def superscript(text: str, before: str) -> str:
    if text[0] == "[" or text in ("TM", "SM") or not any(c.isalnum() or c in "+-−" for c in text):
        return text
    if text in _ORDINAL_ENDINGS and before[-1:].isdigit():
        return text
    if len(text) == 2 and text.isdigit() and _WHOLE_PRICE.search(before):
        return f".{text}"
    if text[0] in ".," and text[1:].isdigit() and before[-1:].isdigit():  # cents
        return text
    return f"^{text}" if _SIMPLE_SCRIPT.fullmatch(text) else f"^({text})"


def subscript(text: str, _before: str) -> str:
    if text.isascii() and text.isdigit():
        return text.translate(_SUBSCRIPT_DIGITS)
    return f"_{text}" if _SIMPLE_SCRIPT.fullmatch(text) else f"_({text})"


def footnote_mark(text: str, _before: str) -> str:
    return text if text[0] in "[(" else f"[{text}]"


def inline_note(text: str, before: str) -> str:
    """A footnote that is written inside its sentence. A short one is only a note's mark."""
    return f"{' ' * (before[-1] != ' ')}[Note: {text}]" if before and len(text) > 8 else text


def unless_permalink(text: str, _before: str) -> str:
    """Drops the sign by which a heading links to itself, or a footnote back to its mark."""
    return "" if text.rstrip("\ufe0e\ufe0f") in ("¶", "#", "§", "🔗", "↩", "^", "↑") else text
