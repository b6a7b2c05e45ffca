"""Writes a run's format into its text, where the text alone would mean something else."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from odysseus_web_mcp.extract.office.elements import Element, local_name
from odysseus_web_mcp.extract.office.writing import STRIKE
from odysseus_web_mcp.extract.positions import LOWERED, RAISED, in_position

# What the Symbol font draws for the codes from 0x20 and from 0xA0.
_SYMBOL = {
    code: character
    for start, characters in (
        (0x20, " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_"),
        (0x60, "‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"),
        (0xA0, "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…│─↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑"),
    )
    for code, character in enumerate(characters, start)
}
_WINGDINGS = dict(zip(b"\x6f\x71\xa8\xfb\xfc\xfd\xfe\xdf\xe0\xe1\xe2", "☐☐☐✗✓☒☑←→↑↓", strict=True))
_WINGDINGS |= dict(zip(b"JLln\xa7\xd8", "☺☹●■▪➢", strict=True))
_PRIVATE_USE = 0xF000  # Office may store a symbol font's code here
_FONTS = {
    name: {**table, **{_PRIVATE_USE + code: character for code, character in table.items()}}
    for name, table in (("symbol", _SYMBOL), ("wingdings", _WINGDINGS))
}
_FONTS["symbol"].pop(0xA0)  # in text, this one is a no-break space
_FONTS |= dict.fromkeys(("symbolmt", "symbol mt", "standard symbols l"), _FONTS["symbol"])
_FONTS["wingdings 2"] = {
    start + code: character
    for code, character in zip(b"OPQRST\xa3\x2a", "✗✓☒☑☒☒☐☐", strict=True)
    for start in (0, _PRIVATE_USE)
}
_FONTS["webdings"] = _FONTS["marlett"] = {
    start + code: character
    for code, character in zip(b"ar", "✓✗", strict=True)
    for start in (0, _PRIVATE_USE)
}
_CODE = re.compile("[!-\x9f\xa1-\xff\uf020-\uf0ff]")
_SHORT_NUMBER = re.compile(r"[-+−–]?[0-9]{1,3}")
_WHITE = re.compile("#?(?:F[89A-F]){3}", re.IGNORECASE)
POSITIONS = {"superscript": RAISED, "subscript": LOWERED}  # by the value of vertAlign
POSITION_CODES = {1: RAISED, 2: LOWERED}  # in the binary formats
LEAST_LIFT = 5  # half points
UNKNOWN_SYMBOL = re.compile("[\uf021-\uf0ff]")
LARGEST_UNSEEN_SIZE = 2  # points


class Look(NamedTuple):
    """What a run's format does to its meaning. Every format's properties come down to these."""

    font: str = ""
    position: str = ""
    lift: int = 0  # half points
    is_hidden: bool = False
    is_tiny: bool = False
    is_white: bool = False  # with nothing behind it
    is_struck: bool = False  # only where the converter can't tell

    def over(self, other: "Look") -> "Look":
        return Look._make(own or inherited for own, inherited in zip(self, other, strict=True))

    @property
    def is_unseen(self) -> bool:
        return self.is_hidden or self.is_tiny or self.is_white

    def drawn(self, text: str) -> str:
        shown = in_font(text, self.font)
        shown = in_position(shown, RAISED if is_exponent(shown, self.lift) else self.position)
        return f"{STRIKE}{shown}{STRIKE}" if self.is_struck else shown


def is_symbol_font(font: str) -> bool:
    return font.lower().startswith(("wingdings", "webdings")) or font.lower() in _FONTS


def is_white(colour: str) -> bool:
    """Or too near it to be read. From "RRGGBB"."""
    return bool(_WHITE.fullmatch(colour))


def shares_page(place: float, shapes: Sequence[float], breaks: Sequence[float]) -> bool:
    """Whether a shape is anchored with no known page break between it and the place. All sorted."""
    after = bisect_left(shapes, place)
    nearest = (sorted((place, shape)) for shape in shapes[max(after - 1, 0) : after + 1])
    return any(bisect_right(breaks, low) >= bisect_left(breaks, high) for low, high in nearest)


def in_font(text: str, font: str) -> str:
    """In the Symbol font, "5 mg" is drawn as 5 μg. A sign that we can't name becomes unknown."""
    font = font.strip("'")
    if not is_symbol_font(font):
        return text
    table = _FONTS.get(font.lower(), {})
    return _CODE.sub(lambda c: table.get(ord(c[0]), chr(_PRIVATE_USE | ord(c[0]))), text)


def position_at(height: str) -> str:
    """For a height above the baseline such as "30000", "-25%" or "sub 58%"."""
    if height[:1] in ("", "0"):
        return ""
    return LOWERED if height.startswith(("-", "sub")) else RAISED


def is_exponent(text: str, half_points: int) -> bool:
    """For text that is lifted by a distance, which also serves to line it up with a picture."""
    return half_points >= LEAST_LIFT and bool(_SHORT_NUMBER.fullmatch(text))


def fix_drawing_runs(root: Element) -> None:
    """For slides and their notes."""
    for style in root.iterfind(".//{*}r/{*}rPr"):
        position = position_at(style.get("baseline", ""))
        fonts = {local_name(font): font.get("typeface", "") for font in style}
        for text in style.getparent().iter("{*}t"):
            shown = in_drawing_fonts(text.text or "", fonts.get("latin", ""), fonts.get("sym", ""))
            text.text = in_position(shown, position)


def in_drawing_fonts(text: str, font: str, symbol_font: str) -> str:
    """A slide's run has a second font, which draws only the private-use codes."""
    shown = (
        in_font(part, symbol_font if number % 2 and is_symbol_font(symbol_font) else font)
        for number, part in enumerate(re.split(f"({UNKNOWN_SYMBOL.pattern}+)", text))
    )
    return "".join(shown)
