"""The markers of list items: numbers, letters and roman numerals, as a browser shows them."""

import re

from odysseus_web_mcp.extract.html.walk.visibility import Attributes

# In a style, or in a class of Sphinx, Asciidoctor or Tailwind.
_STYLE_NAME = re.compile(r"(lower|upper)-?(alpha|latin|roman)|\bdecimal\b|\b(disc|circle|square)\b")
_NUMERALS = "m cm d cd c xc l xl x ix v iv i"
_VALUES = (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1)
BULLET = ""


def numbering(attributes: Attributes, inherited: str) -> str:
    """One of the values of <ol type>, "1", "a", "A", "i" and "I", or BULLET."""
    style, classes = attributes.get("style") or "", attributes.get("class") or ""
    named = _STYLE_NAME.search(style[:300].lower()) if "list-style" in style else None
    if not named and ("alpha" in classes or "roman" in classes):
        named = _STYLE_NAME.search(classes[:300])
    if not named:
        kind = attributes.get("type") or ""
        return kind if kind in ("1", "a", "A", "i", "I") else inherited
    if not named[1]:
        return BULLET if named[3] else "1"
    kind = "i" if named[2] == "roman" else "a"
    return kind.upper() if named[1] == "upper" else kind


def marker(kind: str, number: int) -> str:
    if kind == BULLET:
        return "- "
    if kind == "1" or not 0 < number < 4000:
        return f"{number}. "
    text = ""
    if kind in "aA":
        while number:
            number, letter = divmod(number - 1, 26)
            text = chr(ord("a") + letter) + text
    else:
        for numeral, value in zip(_NUMERALS.split(), _VALUES, strict=True):
            times, number = divmod(number, value)
            text += numeral * times
    return f"{text.upper() if kind.isupper() else text}. "
