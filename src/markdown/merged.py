"""Marks the amounts that a merged cell repeats, so that nobody adds them up twice.

Years, dates and codes are no amounts. 2000 may be either, so its column decides.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from odysseus_web_mcp.text.characters import with_plain_spaces
from odysseus_web_mcp.text.numbers import number_shape, shape_of

FROM_ABOVE, FROM_LEFT = " ↑", " ←"

_AMOUNT = re.compile(
    r"[-−+(~≈<>≤≥]? ?(?:[A-Z]{0,3} ?[$€£¥₹₩₽] ?|[A-Z]{3} )?[-−]?"
    r"(?:\d{1,3}(?:[,.'’ ]\d{2,3})*[,.'’ ]\d{3}|0|[1-9]\d*)(?:[.,]\d+)?"
    r"(?: ?[%$€£¥₹₩₽]| [^\W\d_]{1,8}|[kKmM]|bn)?\)?"
)
_LINKED = re.compile(r"\[([^\[\]]{1,60})\]\([^()\s]*+\)")
_YEAR = re.compile(r"(?:1[89]|20)\d\d")
_YEAR_TITLE = re.compile(r"(?:\w+ )?(?:year|jahr|année|año|ano|anno|jaar|år|rok|год)|年份?", re.I)
_AMOUNT_TITLE = re.compile(
    r"[$€£¥₹₩₽]|\b(?:amount|total|sum|price|cost|fee|rent|budget|salary|pay|revenue|sale|quantity"
    r"|qty|count|unit|capacity|usd|eur|gbp|betrag|preis|montant|prix|importe|precio)s?\b",
    re.IGNORECASE,
)
_SAMPLE_ROWS = 1000


class Repeat(str):
    """The text of a merged cell, in another row or column that the cell covers."""

    __slots__ = ()


def is_amount(text: str, among_amounts: bool = False) -> bool:
    """Whatever `sql` would add up, and what a reader might, such as ~5k."""
    linked = _LINKED.fullmatch(text)
    text = linked[1] if linked else text
    if len(text) >= 40:
        return False
    text = with_plain_spaces(text)
    number = number_shape(shape_of(text))
    if not number or number.is_code:
        return bool(_AMOUNT.fullmatch(text))
    is_year = _YEAR.fullmatch(text[: number.end]) and not (number.unit or number.power)
    return among_amounts or not is_year


def holds_amounts(column: Iterable[str]) -> bool:
    """By its title, or else by a number in it that can't be a year."""
    texts = list(filter(None, islice(column, _SAMPLE_ROWS)))
    if not texts or _YEAR_TITLE.fullmatch(texts[0]):
        return False
    return bool(_AMOUNT_TITLE.search(texts[0][:200])) or any(map(is_amount, texts))


def repeated(text: str, among_amounts: bool = False, mark: str = FROM_ABOVE) -> str:
    return text + mark if is_amount(text, among_amounts) else text


def mark_repeats(rows: Sequence[list[str]]) -> None:
    """In place, each `Repeat` of a cell above."""
    columns = {at for row in rows for at, text in enumerate(row) if type(text) is Repeat}
    for at in columns:
        own = [row for row in rows if at < len(row)]
        among_amounts = holds_amounts(row[at] for row in own)
        for row in own:
            if type(row[at]) is Repeat:
                row[at] = repeated(str(row[at]), among_amounts)


def unmarked(text: str) -> str:
    return text[:-2] if text.endswith((FROM_ABOVE, FROM_LEFT)) else text
