"""What every format's reader makes of a sheet. Rows and columns count from 0."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from odysseus_web_mcp.extract.office.number_formats import Formatter, cell_formatter, plain_number
from odysseus_web_mcp.extract.office.runs import LARGEST_UNSEEN_SIZE, UNKNOWN_SYMBOL, in_font
from odysseus_web_mcp.extract.office.writing import cell_text, inline
from odysseus_web_mcp.extract.positions import in_position, write_strikes
from odysseus_web_mcp.markdown.escapes import escape
from odysseus_web_mcp.text.characters import is_clean

Place = tuple[int, int]  # row, column
Colour = tuple[int, int, int]

WHITE: Colour = (255, 255, 255)
MAX_ROWS, MAX_COLUMNS = 1 << 20, 1 << 14
UNCALCULATED = "Some formulas have no saved result, and show as =formula."
ERRORS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!"}
_LEAST_CONTRAST = 12  # of 255, in any of red, green and blue
_STRIKE = "\U0001d159\U0001d159"  # a blank note head, which outlasts the cleaning of a cell
_REFERENCE = re.compile(r"\$?([A-Z]{1,3})\$?([0-9]{1,7})")
_HEADER_CODE = re.compile(r'&(?:"[^"]*"|K[0-9A-F+-]{6}|\d+|.)', re.IGNORECASE)
_HEADER_SIGNS = {"&&": "&", "&L": "\n", "&C": "\n", "&R": "\n", "&P": "\1", "&N": "\2"}
_PAGE_NUMBER = re.compile(r"(?:\b\w{1,7}\.? ?)?\x01(?: ?\S{1,5} ?\x02)?")  # "Page 1 of 2"


class Area(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int

    def has(self, row: int, column: int) -> bool:
        return self.top <= row <= self.bottom and self.left <= column <= self.right


EVERYWHERE = Area(-1, 0, MAX_ROWS, MAX_COLUMNS)


class Font(NamedTuple):
    name: str = ""
    position: str = ""  # RAISED, LOWERED or empty
    is_struck: bool = False
    points: float = 10
    colour: Colour | None = None  # None if automatic or unknown


Run = tuple[str, Font]


class CellStyle:
    """How a cell shows its value. A fill of None is a pattern, or a colour that we can't tell."""

    def __init__(
        self, font: Font, fill: Colour | None = WHITE, code: str = "", is_1904: bool = False
    ) -> None:
        self.font, self.fill = font, fill
        self.show: Formatter = cell_formatter(code, is_1904)
        self.hides_all = code == ";;;"
        # Whether a value's text needs no more than `plain_text`.
        self.is_plain = not (
            font.position or font.is_struck or in_font("m", font.name) != "m" or self.hides(font)
        )
        self.is_number_plain = self.is_plain and self.show is plain_number

    def hides(self, font: Font) -> bool:
        if self.hides_all or 0 < font.points <= LARGEST_UNSEEN_SIZE:
            return True
        if font.colour is None or self.fill is None:
            return False
        return all(
            abs(a - b) < _LEAST_CONTRAST for a, b in zip(font.colour, self.fill, strict=True)
        )


@dataclass
class Sheet:
    name: str
    is_hidden: bool = False
    rows: dict[int, dict[int, str]] = field(default_factory=dict)  # Markdown, never empty
    as_seen: dict[Place, str] = field(default_factory=dict)  # without white or tiny text
    restyled: list[Area] = field(default_factory=list)  # by a table's style, or a condition
    merged: list[Area] = field(default_factory=list)
    links: list[tuple[Area, str]] = field(default_factory=list)
    ticks: list[tuple[Place, str]] = field(default_factory=list)  # boxes drawn over a cell
    # Each drop-down's corner, the range of its entries, and the chosen one's number from 1.
    choices: list[tuple[Place, str, int]] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)  # but for grouped ones
    hidden_columns: set[int] = field(default_factory=set)
    filtered: list[Area] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # Markdown paragraphs that follow the cells
    warnings: list[str] = field(default_factory=list)

    def put(
        self, row: int, column: int, value: float | str | Sequence[Run], style: CellStyle
    ) -> None:
        if isinstance(value, (float, int)):
            value = style.show(value)
            if not style.is_plain:  # digits are the same in the Symbol font
                value = [(value, style.font._replace(name=""))]
        if isinstance(value, str) and style.is_plain:
            text = plain_text(value)
        else:
            runs = ((value, style.font),) if isinstance(value, str) else tuple(value)
            text = _written(runs)
            seen = tuple(run for run in runs if not style.hides(run[1]))
            if len(seen) < len(runs) and _written(seen) != text:
                self.as_seen[row, column] = _written(seen)
        if text:
            self.rows.setdefault(row, {})[column] = text

    def add_tick(self, corner: Place | None, is_ticked: bool, label: str) -> None:
        text = inline(f"{'☑' if is_ticked else '☐'} {label}")
        if corner:
            self.ticks.append((corner, text))
        else:
            self.notes.append(text)

    def add_link(self, area: Area, url: str, fragment: str = "") -> None:
        self.links.append((area, f"{url}#{fragment}" if fragment else url))

    def add_note(self, label: str, text: str) -> None:
        if inline(text):
            self.notes.append(inline(f"{label}: {text}"))

    def add_comment(self, row: int, column: int, text: str) -> None:
        self.add_note(f"Comment on {column_name(column)}{row + 1}", text)

    def add_margin(self, kind: str, coded: str) -> None:
        """A printed header or footer, without Excel's codes for fonts, dates and page numbers."""

        def typed(code: re.Match[str]) -> str:
            return _HEADER_SIGNS.get(code[0], "")

        text = _PAGE_NUMBER.sub("", _HEADER_CODE.sub(typed, coded[:2000]))
        if any(map(str.isalnum, text)):
            self.add_note(f"Page {kind}", text)


def plain_text(text: str) -> str:
    if text.isascii() and text.isprintable() and "~" not in text and "]" not in text:
        return text.strip()  # nearly every cell, with no further call
    return escape(text.strip()) if is_clean(text) else cell_text(text)


@lru_cache(maxsize=256)
def _written(runs: tuple[Run, ...]) -> str:
    parts = []
    for text, font in runs:
        text = in_font(text, font.name)
        lines = UNKNOWN_SYMBOL.sub("\ufffd", text).replace(_STRIKE, "").split("\n")
        mark = _STRIKE if font.is_struck else ""
        parts.append("\n".join(mark + in_position(line, font.position) + mark for line in lines))
    text = write_strikes(cell_text("".join(parts).replace(_STRIKE * 2, "")), _STRIKE)
    return text.strip()


def marked(runs: Sequence[Run]) -> str:
    """For a note: words that carry their font and position, and are not yet escaped."""
    return "".join(in_position(in_font(text, font.name), font.position) for text, font in runs)


def stored_date(text: str) -> str:
    """A date that a file stores as text, written like those that it stores as numbers."""
    if len(text) == len("2024-01-02"):
        return text
    moment = re.sub(r"(?:(\.\d{0,2}[1-9])\d*|\.\d+)?Z?$", r"\1", text.strip()[:40], count=1)
    return moment.replace("T", " ").removesuffix(" 00:00:00").strip()


def colour_of(digits: str) -> Colour | None:
    """From "#RRGGBB" or "AARRGGBB"."""
    if not re.fullmatch(r"#?[0-9A-Fa-f]{6,8}", digits):
        return None
    red, green, blue = bytes.fromhex(digits[-6:])
    return red, green, blue


def number_in(text: str | None, default: float = 0) -> float:
    try:
        number = float(text or "")
    except ValueError:
        return default
    return number if abs(number) < 1e15 else default


@lru_cache(maxsize=MAX_COLUMNS)
def column_number(name: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(name[::-1])) - 1


def column_name(number: int) -> str:
    higher, letter = divmod(number, 26)
    return (column_name(higher - 1) if higher > 0 else "") + chr(65 + letter)


def areas(references: str) -> list[Area]:
    """From "B2" or "A1:C3 E5"."""
    found = []
    for reference in references.upper().split():
        corners = [(int(r) - 1, column_number(c)) for c, r in _REFERENCE.findall(reference)]
        if corners:
            found.append(Area(*corners[0], *corners[-1]))
    return found


def runs_of(
    text: str, changes: Sequence[tuple[int, int]], style: CellStyle, fonts: Mapping[int, Font]
) -> list[Run]:
    """The binary formats list where each font starts, and its number."""
    starts = [(0, -1), *sorted(changes), (len(text), -1)]
    return [(text[a:b], fonts.get(font, style.font)) for (a, font), (b, _) in pairwise(starts)]
