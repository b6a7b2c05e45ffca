"""Reads numbers as people write them: `-$1,234.50`, `1.234,5 €`, `(12)`, `15%`, `3 kg`.

A cell's shape has 1 for each digit but 0. A column has few shapes, so each is parsed only once.
"""

import re
from functools import lru_cache
from typing import NamedTuple

POINT, COMMA = ".", ","  # the decimal marks

_TO_SHAPE = str.maketrans("23456789１２３４５６７８９０．，％（）＋", "1" * 17 + "0.,%()+")
_LONGEST = 60
_MOST_DIGITS = 18  # of a whole number: SQLite would round a longer one
_CURRENCY = (
    r"(?:[A-Z]{1,3} ?)?[$€£¥￥₹₩₽₺₪₫฿₴₦₱]|USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|CNY|RMB|INR|SEK|NOK|DKK"
    r"|PLN|CZK|BRL|MXN|ZAR|HKD|SGD|KRW|kr\.?|zł|Kč|Rs\.?|Fr\.|円|元"
)
_POWERS = {"thousand": 3, "million": 6, "billion": 9, "bn": 9, "trillion": 12}
_POWERS_OF_MONEY = {"k": 3, "m": 6, "mn": 6, "b": 9, "t": 12}  # elsewhere, "m" may be metres
_MINUS = "-−–‒－"
_NUMBER = re.compile(
    rf"'?(?P<before>[{_MINUS}+( ]{{0,3}}(?P<prefix>{_CURRENCY}|%)?[{_MINUS}+( ]{{0,3}})"
    r"(?P<digits>[.,]?\d(?:[\d.,'’ ]*\d)?)(?P<exponent>[eE][-+]?\d{1,3})?(?:[.,][-–]|\.)?"
    r"(?: ?(?P<power>(?i:thousand|[mb]illion|trillion|bn|mn|[kmbt]))\b(?!/))?"
    rf"(?P<after>\)? ?(?P<suffix>{_CURRENCY}|[%‰]|°[CF]?|[kmc]?[gm]|ms|[KMGT]i?B"
    rf"|(?<= )[^\W\d_]{{1,10}}(?:/\w{{1,3}})?)?(?: ?[{_MINUS})])?)"
    r"(?: ?(?:\[\w{1,8}(?: \d+)?\]|[*†‡]{1,3}|\^[a-z]))*"  # marks of footnotes
)


def _digits_pattern(decimal: str, group: str) -> re.Pattern[str]:
    grouped = (
        rf"(?!0)\d{{1,3}}(?:[{group}'’ ]\d{{3}})+|(?!0)\d\d?(?:[{group}]\d\d)+[{group}]\d{{3}}"
    )
    return re.compile(rf"(?:{grouped}|\d*)(?:[{decimal}]\d+)?")


_DIGITS = {POINT: _digits_pattern(POINT, COMMA), COMMA: _digits_pattern(COMMA, POINT)}
_TO_PLAIN = {
    POINT: str.maketrans("．", ".", ",，'’ "),
    COMMA: str.maketrans(",，", "..", ".．'’ "),
}


class NumberShape(NamedTuple):
    start: int  # of the digits, with their separators and exponent
    end: int
    sign: int
    power: int  # of ten, to multiply by
    unit: str
    is_money: bool
    marks: str  # the decimal marks with which it can be read
    has_separator: bool  # a point or a comma
    is_code: bool  # such as 00501, whose value would lose something
    is_bare: bool  # nothing but digits

    def value(self, text: str, mark: str) -> int | float:
        if self.is_bare:
            return int(text)
        digits = text[self.start : self.end].translate(_TO_PLAIN[mark])
        if digits.isdigit() and not self.power:
            return self.sign * int(digits)
        # As an exponent, since 8.2 / 100 is not the nearest float to 0.082.
        return self.sign * float(f"{digits}e{self.power}" if self.power else digits)


def shape_of(text: str) -> str:
    return text[: _LONGEST + 1].translate(_TO_SHAPE)


@lru_cache(maxsize=4096)
def number_shape(shape: str) -> NumberShape | None:
    found = _NUMBER.fullmatch(shape) if len(shape) <= _LONGEST else None
    if not found:
        return None
    digits, signs = found["digits"], found["before"] + found["after"]
    marks = "".join(mark for mark, pattern in _DIGITS.items() if pattern.fullmatch(digits))
    prefix, suffix = found["prefix"] or "", found["suffix"] or ""
    unit, power = prefix + suffix, {"%": -2, "‰": -3}.get(suffix, 0)
    is_money = any(re.fullmatch(_CURRENCY, each) for each in (prefix, suffix))
    if prefix == "%":
        power = -2
    if found["power"]:
        powers = _POWERS | _POWERS_OF_MONEY if is_money else _POWERS
        if found["power"].lower() in powers:
            power += powers[found["power"].lower()]
        elif found["power"] == "m" or shape[found.start("power") - 1] == " ":
            unit = found["power"] + unit
        else:  # 12B may be a flat, and 4K a screen
            return None
    if not marks or signs.count("(") != signs.count(")") or (power and found["exponent"]):
        return None
    is_phone = shape[0] == "+" and shape[1:].isdigit() and len(digits) > 8
    is_padded = len(digits) > 1 and digits[0] == "0" and not unit
    return NumberShape(
        start=found.start("digits"),
        end=max(found.end("digits"), found.end("exponent")),
        sign=-1 if any(sign in signs for sign in f"{_MINUS}(") else 1,
        power=power,
        unit=unit,
        is_money=is_money,
        marks=marks,
        has_separator=POINT in digits or COMMA in digits,
        is_code=is_phone or (digits.isdigit() and (is_padded or len(digits) > _MOST_DIGITS)),
        is_bare=shape.isdigit(),
    )
