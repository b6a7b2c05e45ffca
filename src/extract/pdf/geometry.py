"""Text and where it stands. Units are points, from the top left of the page turned upright."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

_Item = TypeVar("_Item")


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return self.width * self.height

    def grown(self, margin: float) -> "Box":
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def meets(self, other: "Box") -> bool:
        left, top, right, bottom = other
        return self[0] <= right and left <= self[2] and self[1] <= bottom and top <= self[3]

    def holds(self, other: "Box") -> bool:
        """Whether the other's middle lies inside."""
        left, top, right, bottom = other
        return self[1] < (top + bottom) / 2 < self[3] and self[0] < (left + right) / 2 < self[2]

    def shared_area(self, other: "Box") -> float:
        height = min(self.bottom, other.bottom) - max(self.top, other.top)
        return max(0, height) * max(0, self.overlap(other))

    def distance(self, x: float, y: float) -> float:
        """0 for a point inside."""
        return max(self.left - x, x - self.right, 0) + max(self.top - y, y - self.bottom, 0)

    def overlap(self, other: "Box") -> float:
        """The width that the two share; negative for the gap between them."""
        return min(self.right, other.right) - max(self.left, other.left)


def union(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


class Drawing(NamedTuple):
    """What a page draws beside its text."""

    strokes: Sequence[Box] = ()  # level or upright lines
    shades: Sequence[tuple[str, Box]] = ()  # filled areas, each with its colour
    curves: Sequence[Box] = ()  # round or slanted shapes


@dataclass(slots=True, eq=False)
class Word:
    """Characters with no space between them, in one size and on one baseline."""

    text: str
    box: Box
    baseline: float
    size: float
    bold: bool = False
    space_before: bool = False
    space_after: bool = False  # the file has a space character there, not just a gap
    unmapped: int = 0  # how many of its glyphs have no known character
    monospaced: bool = False
    struck: bool = False
    is_field: bool = False  # a form's value or tick


class TextLine:
    """Words on one baseline, from the left."""

    __slots__ = ("baseline", "box", "size", "text", "words")

    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.text = " ".join([word.text for word in words])
        self.box = union([word.box for word in words])
        self.size = usual_size(words)
        self.baseline = next(word.baseline for word in words if word.size == self.size)

    @property
    def middle(self) -> float:
        """Of its small letters. Its box depends on the font."""
        return self.baseline - 0.3 * self.size

    @property
    def monospaced(self) -> bool:
        return all(word.monospaced for word in self.words)

    @property
    def bold(self) -> bool:
        return all(word.bold for word in self.words if any(map(str.isalpha, word.text)))


def usual_size(words: Iterable[Word]) -> float:
    """The font size that covers the most width."""
    widths: dict[float, float] = {}
    for word in words:
        widths[word.size] = widths.get(word.size, 0) + word.size * len(word.text)
    return max(widths, key=widths.__getitem__, default=10)


def same_row(one: Word | TextLine, other: Word | TextLine) -> bool:
    """Leaves room for a superscript or subscript, but not for the next line of smaller print."""
    small, large = min(one.size, other.size), max(one.size, other.size)
    return abs(one.baseline - other.baseline) <= 0.55 * min(large, 1.7 * small)


def split_where(
    items: Iterable[_Item], starts_anew: Callable[[list[_Item], _Item], bool]
) -> list[list[_Item]]:
    """The items in runs. `starts_anew` gets the run so far, and the next item."""
    runs: list[list[_Item]] = []
    for item in items:
        if runs and not starts_anew(runs[-1], item):
            runs[-1].append(item)
        else:
            runs.append([item])
    return runs


def group_rows(lines: Iterable[TextLine]) -> list[list[TextLine]]:
    """From the top, and each row from the left."""
    rows: list[list[TextLine]] = []
    largest = None
    for line in sorted(lines, key=lambda line: line.baseline):
        if largest is None or not same_row(largest, line):
            rows.append([])
            largest = line
        rows[-1].append(line)
        largest = line if line.size > largest.size else largest
    return [sorted(row, key=lambda line: line.box.left) for row in rows]


def join_rows(lines: Iterable[TextLine]) -> list[TextLine]:
    return [
        TextLine([word for line in row for word in line.words]) if len(row) > 1 else row[0]
        for row in group_rows(lines)
    ]


def group_columns(lines: Iterable[TextLine]) -> list[list[TextLine]]:
    """From the left. Nothing crosses the gap between two columns."""
    columns: list[list[TextLine]] = []
    right = float("-inf")
    for line in sorted(lines, key=lambda line: line.box.left):
        if not columns or line.box.left > right:
            columns.append([])
        columns[-1].append(line)
        right = max(right, line.box.right)
    return columns
