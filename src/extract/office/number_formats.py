"""Shows a number with what its Excel format adds to its meaning: %, a currency, a unit, a scale.

Nothing is rounded and no separator is added. A negative number always has its minus, though the
format may only colour it. Dates are ISO 8601, and a duration is hours, minutes and seconds.
"""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import Decimal
from functools import lru_cache, partial

Formatter = Callable[[float], str]

# By number. The others add nothing fixed. Those from 27 are East Asian and Thai, but for 45 to 47.
BUILT_IN_FORMATS = {
    9: "0%",
    10: "0.00%",
    67: "0%",
    68: "0.00%",
    **dict.fromkeys((*range(14, 18), 22, *range(27, 37), *range(50, 59), *range(71, 75)), "y-m-d"),
    **dict.fromkeys((77, 81), "y-m-d"),
    **dict.fromkeys((*range(18, 22), 32, 33, 45, 75, 76, 78), "h:mm:ss"),
    **dict.fromkeys((46, 79), "[h]:mm:ss"),
    **dict.fromkeys((47, 80), "mm:ss.0"),
}
_TOKEN = re.compile(
    r"""\"(?P<quoted>[^"]*)"|[\\!](?P<escaped>.)|\[\$(?P<currency>[^\]-]*)[^\]]*\]
    |\[(?P<elapsed>h+|m+|s+)\]|\[(?P<condition>[<>=])[^\]]*\]|(?P<layout>[_*].|\[[^\]]*\]|am/pm|a/p)
    |(?P<digits>\.?[0#?][0#?,.]*(?:e[-+][0#]+)?|g[eé]n[eé]ral|standaa?rd|estándar|g/\w+)
    |(?P<bare>.)""",
    re.VERBOSE | re.IGNORECASE,
)
_NO_UNIT = re.compile(r"[^%$€£¥₹₩₽]")
_MAX_CODE_CHARS = 255
_DAY_S = 86_400
_LAST_DAY = 2_958_465  # 9999-12-31
_DAYS_TO_1904 = 1462


def plain_number(value: float) -> str:
    return f"{Decimal(repr(value)):.0f}" if 1e15 <= abs(value) <= 1e21 else f"{value:.15g}"


@lru_cache(maxsize=64)
def cell_formatter(code: str, is_1904: bool = False) -> Formatter:
    """For any format. Old Macs count days from 1904."""
    kind = _time_kind(code)
    if not kind:
        return formatter(code) or plain_number
    # Sheets store a third of a day as 0.333333, so finer parts than these would show noise.
    places = 3 if re.search(r"s\]?[.,]0", code, re.IGNORECASE) else 0 if kind == "date" else 2
    return lru_cache(maxsize=4096)(partial(_time, kind, places, is_1904))  # dates recur


def _time_kind(code: str) -> str:
    """One of "date", "clock" and "duration", or empty for a number."""
    letters, is_elapsed = "", False
    for token in _TOKEN.finditer(code[:_MAX_CODE_CHARS]):
        if token["bare"] == ";" and letters:
            break
        if token["digits"] and not ("s" in letters and set(token["digits"]) <= set(".0")):
            return ""
        is_elapsed |= bool(token["elapsed"])
        letters += (token["bare"] or token["elapsed"] or "").lower()
    if is_elapsed:
        return "duration"
    has_clock = "h" in letters or "s" in letters
    if "d" in letters or "y" in letters or "mmm" in letters or ("m" in letters and not has_clock):
        return "date"
    return "clock" if has_clock else ""


def _time(kind: str, places: int, is_1904: bool, days: float) -> str:
    last_day = _LAST_DAY - _DAYS_TO_1904 if is_1904 else _LAST_DAY
    if not abs(days) < last_day + 0.99999 or (kind == "date" and days < 0):
        return plain_number(days)
    seconds, part = divmod(round(abs(days) * _DAY_S * 10**places), 10**places)
    fraction = f".{part:0{places}}".rstrip("0") if part else ""
    if kind == "duration" or days < (367 if kind == "clock" else 1):
        hours = f"{seconds // 3600}".zfill(1 if kind == "duration" else 2)
        return (
            f"{'-' if days < 0 else ''}{hours}:{seconds // 60 % 60:02}:{seconds % 60:02}{fraction}"
        )
    # Excel counts a 29 February 1900, which never was.
    day_zero = datetime(1904, 1, 1) if is_1904 else datetime(1899, 12, 31 if days < 60 else 30)
    return f"{day_zero + timedelta(seconds=seconds)}{fraction}".removesuffix(" 00:00:00")


@lru_cache(maxsize=1024)
def formatter(code: str) -> Formatter | None:
    """None if the format adds nothing, or if the stored value is the safer thing to show."""
    if len(code) > _MAX_CODE_CHARS or _time_kind(code):
        return None
    sections, has_conditions = _sections(code)
    numeric = [section for section in sections[: 3 if has_conditions else 2] if len(section) > 1]
    if not numeric:
        return None if has_conditions else _labelled([section[0].strip() for section in sections])
    texts, digits = numeric[0][::2], numeric[0][1::2]
    if len({_power(section[1]) for section in numeric}) > 1:
        return None  # such as 1.2M beside 900k: a column is better on one scale
    if len({_words(section) for section in numeric}) > 1:  # such as Dr and Cr, or ▲ and ▼
        texts = [_NO_UNIT.sub("", text) for text in texts]
    if len(digits) > 1:
        is_code = set("".join(digits)) == {"0"} and "/" not in texts and not has_conditions
        return _grouped(texts, digits) if is_code else None
    before, after = texts[0].lstrip(" +"), texts[1].rstrip()
    power = _power(digits[0])
    width = len(digits[0]) if set(digits[0]) == {"0"} else 1
    if not (before or after or width > 1 or power):
        return None
    times, over = 10 ** max(power, 0), 10.0 ** max(-power, 0)

    def show(value: float) -> str:
        number = plain_number(abs(value) * times / over).zfill(width)
        return f"{'-' if value < 0 else ''}{before}{number}{after}"

    return show


def _power(digits: str) -> int:
    """Of ten. A percent sign multiplies by 100, and each last comma divides by 1,000."""
    number = digits.rstrip("%")
    commas = sum(len(part) - len(part.rstrip(",")) for part in number.split("."))
    return (2 if number != digits else 0) - 3 * min(commas, 5)


def _sections(code: str) -> tuple[list[list[str]], bool]:
    """For positive numbers, negative ones and zero: text, digits, text, and so on by turns.

    The last digits end with "%" if the format multiplies by 100. Also whether conditions, and not
    the sign, choose among the sections.
    """
    sections, has_conditions = [[""]], False
    for token in _TOKEN.finditer(code):
        parts, bare = sections[-1], token["bare"] or ""
        if bare == ";":
            sections.append([""])
        elif token["condition"]:
            has_conditions = True
        elif token["digits"]:
            parts += [token["digits"], ""]
        elif bare == "@":
            return sections[:-1], has_conditions  # the section for text
        elif not token["layout"]:
            parts[-1] += token[token.lastgroup or 0]
            if bare == "%":
                if len(parts) == 1:  # the sign comes first, as in Turkish
                    return [["%", "0%", ""]], False
                parts[-2] += "%"
    return sections, has_conditions


def _words(section: list[str]) -> str:
    return re.sub(r"[-+−()\s]", "", "".join(section[::2]))


def _labelled(labels: list[str]) -> Formatter | None:
    """For codes such as "Yes";;"No", which show a word in the number's place."""
    if len(labels) < 3 or not labels[0].isalpha():
        return None

    def show(value: float) -> str:
        label = labels[0 if value > 0 else 1 if value < 0 else 2]
        return label if label.isalpha() and value in (-1, 0, 1) else plain_number(value)

    return show


def _grouped(texts: list[str], digits: list[str]) -> Formatter:
    """For codes such as 00000-0000."""
    width = sum(map(len, digits))

    def show(value: float) -> str:
        number = plain_number(value)
        if not number.isdigit() or len(number) > width:
            return number
        rest = iter(number.zfill(width))
        groups = ["".join(next(rest) for _ in group) for group in digits]
        return "".join(a + b for a, b in zip(texts, [*groups, ""], strict=True))

    return show
