"""Names the glyphs that a font names wrongly or not at all.

- The Symbol and Wingdings fonts draw other signs than their codes say: "m" is μ.
- A font whose codes are all shifted by one amount is shifted back, if that gives common words.
- Any other glyph with no character is UNKNOWN. A private one that starts a line is a bullet.
"""

import ctypes
import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import count
from typing import Any

from pypdfium2 import raw

from odysseus_web_mcp.extract.pdf.engines.page_objects import (
    TINY,
    Drawn,
    font_size,
    glyphs_by_object,
)

UNKNOWN = "\ufffd"
_SYMBOL = re.compile(rb"(?:[A-Z]{6}\+)?Symbol(?:MT|PS|Std)?(?:[,-].*)?", re.IGNORECASE)
_WINGDINGS = re.compile(rb"(?:[A-Z]{6}\+)?Wingdings(?:-Regular)?", re.IGNORECASE)
_SYMBOL_CODE = re.compile("[A-Za-z\uf020-\uf0ff]")
# Private codes from U+F8E5 to U+F8FE are the pieces of tall brackets.
_PRIVATE = "\ue000-\uf8e4\U000f0000-\U0010ffff"
_NAMELESS = re.compile(f"[\0\1\3-\x08\x0b\x0e-\x1f]|(?<=[^\n])[{_PRIVATE}]|[{_PRIVATE}](?=[a-z])")
_NOT_LETTERS = bytes(code for code in range(256) if not bytes([code]).isalpha())
_COMMON_WORDS = frozenset(
    "the and of to in is for that with are on be by this as or der die und das von mit den "  # noqa: SIM905
    "de la le les et des un une en el los que del por di il che per het van een do da em".split()
)
_FEWEST_LETTERS = 20


class Fonts:
    """A page's text objects, by their font."""

    def __init__(self, objects: Sequence[Drawn]) -> None:
        self._texts: dict[bytes, list[Drawn]] = {}
        self._fonts: dict[bytes, Any] = {}
        for item in objects:
            if item.kind == raw.FPDF_PAGEOBJ_TEXT:
                font = raw.FPDFTextObj_GetFont(item.handle)
                key = bytes(font)
                self._fonts[key] = font
                self._texts.setdefault(key, []).append(item)

    def lacking_glyphs(self) -> list[Drawn]:
        """Text of no width in a font that is not embedded: spaces, or what we have no font for."""
        return [
            text
            for key, font in self._fonts.items()
            if not raw.FPDFFont_GetIsEmbedded(font)
            for text in self._texts[key]
            if text.rect[2] - text.rect[0] + text.rect[3] - text.rect[1] < 0.01
            and font_size(text) >= TINY
        ]

    def respell(self, text_page: Any, text: str, is_quick: bool) -> tuple[str, set[int], bool]:
        """The text, the indexes that were named anew, and whether a font was shifted back."""
        names = {key: _name(font) for key, font in self._fonts.items()}
        may_be_shifted = seems_shifted(text_page, text) if is_quick else _has_odd_line(text)
        if not may_be_shifted and not any(map(_sign_font, names.values())):
            return text, set(), False
        glyphs = glyphs_by_object(text_page)
        named: dict[int, str] = {}
        is_shifted = False
        for key, texts in self._texts.items():
            indexes = sorted(i for item in texts for i in glyphs.get(bytes(item.handle), ()))
            signs = _sign_font(names[key])
            if signs:
                from odysseus_web_mcp.extract.office.runs import in_font  # it loads lxml

                coded = (i for i in indexes if _SYMBOL_CODE.match(text[i]))
                named |= {i: in_font(text[i], signs) for i in coded}
            elif may_be_shifted:
                shifted = _shifted_back(text_page, text, indexes)
                named |= shifted
                is_shifted |= bool(shifted)
        return "".join([named.get(i, char) for i, char in enumerate(text)]), set(named), is_shifted


def give_width(texts: Sequence[Drawn]) -> None:
    """PDFium does not read text of no width. It has a width if it is measured with an outline."""
    for text in texts:
        mode = raw.FPDFTextObj_GetTextRenderMode(text.handle)
        raw.FPDFTextObj_SetTextRenderMode(text.handle, raw.FPDF_TEXTRENDERMODE_STROKE)
        raw.FPDFPageObj_SetStrokeWidth(text.handle, 1)
        raw.FPDFPageObj_Transform(text.handle, 1, 0, 0, 1, 0, 0)
        raw.FPDFTextObj_SetTextRenderMode(text.handle, mode)


def seems_shifted(text_page: Any, text: str) -> bool:
    """Judges by the odd lines alone, with no call for each glyph's font."""
    lines = (line for line in re.finditer("[^\r\n]+", text) if _has_odd_line(line[0]))
    indexes = [index for line in lines for index in range(*line.span())]
    return bool(_shifted_back(text_page, text, indexes))


def mark_unknown(text: str) -> str:
    return _NAMELESS.sub(UNKNOWN, text)


def _name(font: Any) -> bytes:
    name = ctypes.create_string_buffer(128)
    raw.FPDFFont_GetBaseFontName(font, name, len(name))
    return name.value


def _sign_font(name: bytes) -> str:
    if _SYMBOL.fullmatch(name):
        return "symbol"
    return "wingdings" if _WINGDINGS.fullmatch(name) else ""


def _has_odd_line(text: str) -> bool:
    """Whether a line lacks the letters that make up most of any language in our alphabet."""
    for line in text.encode("ascii", "ignore").lower().split(b"\r\n"):
        letters = line.translate(None, _NOT_LETTERS)
        if len(letters) >= _FEWEST_LETTERS:
            consonants, rare = (letters.translate(None, usual) for usual in (b"aeiou", b"etaoinsr"))
            if len(consonants) > 0.76 * len(letters) or len(rare) > 0.58 * len(letters):
                return True
    return False


def _shifted_back(text_page: Any, text: str, indexes: Sequence[int]) -> dict[int, str]:
    is_made_up = partial(raw.FPDFText_IsGenerated, text_page.raw)  # only white space can be
    own = {i: ord(text[i]) for i in indexes if text[i] > " " or not is_made_up(i)}
    # Figures too can be shifted into short words.
    if len(own) < _FEWEST_LETTERS or sum(text[i].isdigit() for i in own) > 0.4 * len(own):
        return {}

    counts = Counter(own.values())
    # Each shift is tried with one `translate`, since a page in another language tries them all.
    gap = next(code for code in count() if code not in counts)
    coded = "".join([text[i] if i + 1 in own else text[i] + chr(gap) for i in own])

    def spelled(shift: int) -> dict[int, str]:
        """The letter for each code."""
        has_space = 32 - shift in counts  # if not, its spaces were left as they are
        codes = (code for code in counts if code != 32 or has_space)
        return {code: chr(code + shift) for code in codes if 32 <= code + shift < 127}

    def common_words(letters: dict[int, str]) -> tuple[int, float]:
        joined = coded.translate(dict.fromkeys([gap, *counts], " ") | letters)
        words = re.findall(r"[a-z]+", joined.lower())
        common = [word for word in words if word in _COMMON_WORDS]
        return len(set(common)), len(common) / max(1, len(words))

    kinds, share = common_words(spelled(0))
    if share > 0.06:
        return {}
    usual = [code for code, _ in counts.most_common(4)]
    shifts = sorted({ord(char) - code for code in usual for char in " et"} - {0})
    letters = max(map(spelled, shifts), key=common_words)
    found, share = common_words(letters)
    if found < kinds + 3 or share <= 0.12:
        return {}
    best = {i: letters[code] for i, code in own.items() if code in letters}
    is_prose = not _has_odd_line("".join(best.values())) and len(set(best.values())) > 14
    return best if is_prose else {}
