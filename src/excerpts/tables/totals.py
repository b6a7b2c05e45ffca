"""Finds the rows of totals, which a sum would count twice.

Such a row has a label that says so, or is the first or last and equals the sum of all the others.
A subtotal may have no label, and an average counts only if its value bears its label out.
"""

import math
import re
from collections.abc import Container, Iterable, Sequence
from itertools import pairwise

from odysseus_web_mcp.excerpts.tables.columns import Column, Value
from odysseus_web_mcp.text.clipping import abridge

_WORDS = (
    r"(?:grand |sub-? ?|sous-)?tota(?:ls?|al|le|ux)|sum|(?:zwischen|gesamt)?summe|(?:ins)?gesamt"
    r"|summa|suma|razem|celkem|toplam|итого|всего|[合总總小][计計]|합계"
)
_LABEL = re.compile(rf"\W*(?:{_WORDS})\W*", re.IGNORECASE)
# In the first column that has words, also "Total assets", "West Total" and "All regions".
_LONGER_LABEL = re.compile(rf"\W*(?:{_WORDS}|overall)\b.*|.*\b(?:{_WORDS})\W*|all(?: \w+s)?", re.I)
_AVERAGE = re.compile(r"\W*(?:average|avg|mean|durchschnitt|mittelwert|moyenne|平均)\W*", re.I)
_LAST_ROWS = 5
_LONGEST_LABEL = 50
_MOST_LISTED = 12
_LABEL_COLUMNS = 4


def totals_doubt(name: str, cells: Sequence[Sequence[str]], columns: Sequence[Column]) -> str:
    amounts = [column for column in columns if column.type in ("integer", "number")]
    if not amounts or len(cells[0]) < 2:
        return ""
    labels = _labelled_rows(cells, columns)
    if len(labels) == len(cells[0]):
        return ""
    for row in (0, len(cells[0]) - 1):
        if not labels and _adds_up(row, amounts):
            labels[row] = next((column[row] for column in cells if column[row]), "")
    labels |= _unlabelled_subtotals(cells, columns, amounts)
    labels |= _averages(cells[0], amounts, labels)
    if not labels:
        return ""
    rows = sorted(labels)
    example = (
        f"the row '{abridge(labels[rows[0]], 40)}'" if labels[rows[0]] else "a row with no label"
    )
    doubt = f"seems to hold totals, such as {example}"
    if len(rows) > _MOST_LISTED:
        return f"{doubt}, in {len(rows):,} rows. A sum counts them twice: leave them out by label."
    numbers = ", ".join(str(row + 1) for row in rows)
    return f"{doubt}. A sum counts them twice, unless FROM {name} WHERE rowid NOT IN ({numbers})."


def _labelled_rows(cells: Sequence[Sequence[str]], columns: Sequence[Column]) -> dict[int, str]:
    labels: dict[int, str] = {}
    worded = [
        own
        for own, column in zip(cells, columns, strict=True)
        if column.type == "text" or column.has_strays
    ]
    for number, own in enumerate(worded[:_LABEL_COLUMNS]):
        pattern = _LABEL if number else _LONGER_LABEL
        found = {
            cell for cell in set(own) if len(cell) < _LONGEST_LABEL and pattern.fullmatch(cell)
        }
        if found:
            labels |= {row: cell for row, cell in enumerate(own) if cell in found}
    return labels


def _adds_up(row: int, amounts: Sequence[Column]) -> bool:
    """In two columns, or in one with three other amounts: 1, 2 and 3 add up by chance."""
    evidence = 0
    for column in amounts:
        total = column.values[row]
        if isinstance(total, int | float) and total:
            values = [value for value in column.values if value and not isinstance(value, str)]
            if len(values) > 2 and math.isclose(sum(values), 2 * total, rel_tol=1e-4):
                evidence += len(values) - 1
    return evidence >= 3


def _unlabelled_subtotals(
    cells: Sequence[Sequence[str]], columns: Sequence[Column], amounts: Sequence[Column]
) -> dict[int, str]:
    """Rows with only amounts, of which one is the sum of the rows since the last such row."""
    others = [
        own for own, column in zip(cells, columns, strict=True) if column.type in ("text", "date")
    ]
    if not others or "" not in others[0]:
        return {}
    bare = [row for row, labels in enumerate(zip(*others, strict=True)) if not any(labels)]
    found = {}
    for above, row in pairwise([-1, *bare]):
        for column in amounts:
            values, total = _numbers(column.values[above + 1 : row]), column.values[row]
            if len(values) > 1 and total and _is_about(total, sum(values), 1e-4):
                found[row] = ""
    return found


def _averages(
    first: Sequence[str], amounts: Sequence[Column], totals: Container[int]
) -> dict[int, str]:
    found = {}
    for row in range(len(first))[-_LAST_ROWS:]:
        if not _AVERAGE.fullmatch(first[row]):
            continue
        for column in amounts:
            values = _numbers(v for n, v in enumerate(column.values[:row]) if n not in totals)
            if len(values) > 1 and _is_about(column.values[row], sum(values) / len(values), 0.02):
                found[row] = first[row]
    return found


def _numbers(values: Iterable[Value]) -> list[float]:
    return [value for value in values if isinstance(value, int | float)]


def _is_about(value: Value, number: float, share: float) -> bool:
    return isinstance(value, int | float) and math.isclose(value, number, rel_tol=share)
