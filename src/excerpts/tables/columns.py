"""Decides a column's type from all its cells, and converts them.

It holds numbers, or dates, if more than half of its values are such. The others become NULL, with
a warning, and a second column keeps them as typed. It stays as typed, with a warning, if it can be
read two ways or mixes units.
"""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from odysseus_web_mcp.excerpts.tables.dates import match_date, read_dates
from odysseus_web_mcp.markdown.merged import unmarked
from odysseus_web_mcp.text.clipping import abridge
from odysseus_web_mcp.text.numbers import (
    COMMA,
    POINT,
    NumberShape,
    number_shape,
    shape_of,
)

Value = str | int | float | None

NO_VALUE = re.compile(
    r"[-−–—.?…:*/$€£ ]*|#?n[/.]?a\.?|nan|null|none|nil|unknown|missing|tb[acd]|n[./]d\.?|\\N",
    re.IGNORECASE,
)
_CODE = re.compile(r"(?=.*\d)(?=.*[^\W\d]|\d+-\d)[\w-]+")  # C536379, 12B, 10001-1234
_VERSIONS = re.compile(r"\b(?:versions?|release)$", re.IGNORECASE)
_DOLLARS_IN_THOUSANDS = re.compile(r"[$£][-−( ]*\d+,")  # nobody writes $1,200 for $1.20
_MOST_UNITS = 5  # with more, they are words after a number, as in an address
_SAMPLE = 1000


@dataclass(slots=True)
class Column:
    name: str
    values: Sequence[Value]
    type: str = "text"  # or "integer", "number", "date"
    note: str = ""  # for the outline
    doubts: list[str] = field(default_factory=list)  # each goes on from the column's name
    has_strays: bool = False  # some cells are lost, unless a second column keeps them


def as_text(name: str, cells: Sequence[str], doubt: str = "") -> Column:
    values = [cell or None for cell in cells]
    return Column(name, values, doubts=[doubt] if doubt else [])


def kind_of(cell: str) -> str:
    """One of "number", "date" and "text", or empty for no value."""
    return _kind_of_shape(shape_of(unmarked(cell)))


def _kind_of_shape(shape: str) -> str:
    if number_shape(shape):
        return "number"
    if NO_VALUE.fullmatch(shape):
        return ""
    return "date" if match_date(shape) else "text"


def marks_shown(cells: Sequence[str]) -> set[str]:
    """The decimal marks that the first cells of a column of numbers leave no doubt about."""
    shapes = set(map(shape_of, cells[:_SAMPLE]))
    numbers = [number for number in map(number_shape, shapes) if number]
    is_numbers = 2 * len(numbers) > sum(map(bool, map(_kind_of_shape, shapes)))
    return _certain_marks(numbers) if is_numbers else set()


def _certain_marks(numbers: Collection[NumberShape]) -> set[str]:
    return {number.marks for number in numbers if len(number.marks) == 1}


def read_column(name: str, cells: Sequence[str], usual_mark: str) -> Column:
    """`usual_mark` is the decimal mark that the rest of the file shows, if it shows one."""
    counts = Counter(cells)
    by_shape: dict[str, list[str]] = {}
    for cell in counts:
        by_shape.setdefault(shape_of(cell), []).append(cell)
    by_kind: dict[str, dict[str, list[str]]] = {"number": {}, "date": {}, "text": {}, "": {}}
    sizes = dict.fromkeys(by_kind, 0)
    for shape, texts in by_shape.items():
        kind = _kind_of_shape(shape)
        by_kind[kind][shape] = texts
        sizes[kind] += sum(map(counts.__getitem__, texts))
        if 2 * sizes["text"] > len(cells):
            return as_text(name, cells)
    kind = max(("number", "date"), key=sizes.__getitem__)
    others = [other for other in ("number", "date", "text") if other != kind]
    strays = [cell for other in others for texts in by_kind[other].values() for cell in texts]
    stray_count = sum(sizes[other] for other in others)
    if sizes[kind] <= stray_count:
        doubt = f"mixes {kind}s with text such as {_examples(strays)}, so it stays as typed."
        return as_text(name, cells, doubt if 4 * sizes[kind] > stray_count else "")
    if kind == "date":
        column = _dates(name, cells, by_kind[kind])
    else:
        column = _numbers(name, cells, by_kind[kind], strays, usual_mark)
    if column.type != "text" and strays:
        column.has_strays = True
        column.doubts.append(
            f"has NULL for what is no {kind}: {stray_count:,} of its cells, such as "
            f'{_examples(strays)}. "{name} (as typed)" has them.'
        )
    return column


def _dates(name: str, cells: Sequence[str], by_shape: Mapping[str, list[str]]) -> Column:
    texts = [text for group in by_shape.values() for text in group]
    ways = read_dates(texts)
    if len(ways) != 1:
        cause = "the day or the month may be first" if ways else "no one order fits all its dates"
        return as_text(name, cells, f"stays as typed, since {cause}: {_examples(texts)}.")
    column = Column(name, list(map(ways[0].get, cells)), "date")
    if not all(re.search(r"\d{4}", shape) for shape in by_shape):
        column.doubts.append("has two-digit years, taken to stand last and mean 1969 to 2068.")
    return column


def _numbers(
    name: str,
    cells: Sequence[str],
    by_shape: Mapping[str, list[str]],
    strays: Sequence[str],
    usual_mark: str,
) -> Column:
    groups = [(number_shape(shape), texts) for shape, texts in by_shape.items()]
    numbers = [(number, texts) for number, texts in groups if number]
    shapes = [number for number, _ in numbers]
    is_bare = all(number.is_bare for number in shapes)
    codes = [texts[0] for number, texts in numbers if number.is_code]
    codes += filter(_CODE.fullmatch, strays) if is_bare else []
    if codes:  # of one length, they sort as numbers would
        doubt = f"has codes such as {_examples(codes[:1])}, so it is text, and sorts as text."
        return as_text(name, cells, doubt if len(set(map(len, by_shape))) > 1 else "")
    if _VERSIONS.search(name) and not is_bare:  # 3.10 is not 3.1
        return as_text(name, cells)
    if set(by_shape) == {"(1)"}:  # one digit each, and never a gain
        examples = _examples(by_shape["(1)"])
        return as_text(name, cells, f"stays as typed, since {examples} may be notes or losses.")
    units = _units(numbers)
    if len(units) > 1:
        doubt = f"mixes units, so it stays as typed: {_examples(list(units.values()))}."
        return as_text(name, cells, doubt if len(units) <= _MOST_UNITS else "")
    mark, doubt = _decimal_mark(numbers, usual_mark)
    if not mark:
        return as_text(name, cells, doubt)
    values = {text: number.value(text, mark) for number, texts in numbers for text in texts}
    is_whole = set(map(type, values.values())) == {int}
    if is_whole and max(map(abs, values.values())) >= 2**63:
        return as_text(name, cells)
    column = Column(name, list(map(values.get, cells)), "integer" if is_whole else "number")
    unit = next(iter(units), "")
    column.note = "15% is 0.15" if unit == "%" else unit
    column.doubts += [doubt] if doubt else []
    return column


def _units(numbers: Sequence[tuple[NumberShape, list[str]]]) -> dict[str, str]:
    """With an example of each. Zero needs none, and accounts give the currency only at the top."""
    units = {number.unit: texts[0] for number, texts in numbers if texts[0].strip("0.,")}
    for unit in list(units):
        if unit.endswith("s") and unit[:-1] in units and len(unit) > 3:  # 1 day, 2 days
            del units[unit[:-1]]
    if any(number.is_money for number, _ in numbers):
        units.pop("", None)
    return units


def _decimal_mark(
    numbers: Sequence[tuple[NumberShape, list[str]]], usual_mark: str
) -> tuple[str, str]:
    """The mark, or none if the column must stay as typed, and any doubt."""
    certain = _certain_marks([number for number, _ in numbers])
    if len(certain) > 1:
        examples = {number.marks: texts[0] for number, texts in numbers if len(number.marks) == 1}
        shown = _examples(list(examples.values()))
        return "", f"mixes decimal points and commas, so it stays as typed: {shown}."
    if certain:
        return certain.pop(), ""
    unclear = [texts[0] for number, texts in numbers if number.has_separator]
    if not unclear or usual_mark in (POINT, COMMA):
        return (COMMA if usual_mark == COMMA else POINT), ""
    if all(_DOLLARS_IN_THOUSANDS.search(text) for text in unclear):
        return POINT, ""
    return "", (
        f"stays as typed, since {_examples(unclear[:1])} may have decimals or thousands. "
        "Convert it with replace() and CAST."
    )


def _examples(cells: Sequence[str]) -> str:
    return ", ".join(f"'{abridge(cell, 30)}'" for cell in cells[:3])
