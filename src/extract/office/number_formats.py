"""Shows a number with what its Excel format adds to its meaning: %, a currency, a unit, zeros.

Nothing is rounded and no separator is added, so the stored value can always be read off.
"""

import re
from collections.abc import Callable
from functools import lru_cache

Formatter = Callable[[float], str]

BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}  # the other built-in ones add nothing fixed
_TOKEN = re.compile(
    r"""\"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^\]-]*)[^\]]*\]
    |(?P<layout>[_*].|\[[a-z]{3,}\s?\d*\])|(?P<digits>\.?[0#?][0#?,.]*|general)|(?P<bare>.)""",
    re.VERBOSE | re.IGNORECASE,
)
_OTHER_MEANING = frozenset("dmyhseb[/@")  # dates, exponents, conditions, fractions and text
_MAX_CODE_CHARS = 255


def plain_number(value: float) -> str:
    return f"{value:.0f}" if 1e15 <= abs(value) <= 1e21 else f"{value:.15g}"


def is_date_format(code: str) -> bool:
    tokens = _TOKEN.finditer(code[:_MAX_CODE_CHARS])
    return any((token["bare"] or "").lower() in ("d", "y") for token in tokens)


@lru_cache(maxsize=1024)
def formatter(code: str) -> Formatter | None:
    """None if the format adds nothing, or if the stored value is the safer thing to show."""
    sections = _sections(code) if len(code) <= _MAX_CODE_CHARS else []
    if not sections or len(sections[0]) == 1:
        return None
    texts, digits = sections[0][::2], sections[0][1::2]
    if len(sections) > 1 and _words(sections[1]) != _words(sections[0]):
        return None  # negative numbers have a label of their own
    if len(digits) > 1:
        return _grouped(texts, digits) if set("".join(digits)) == {"0"} else None
    before, after = texts[0].lstrip(" +"), texts[1].rstrip()
    scale = 100 if digits[0].endswith("%") else 1
    width = len(digits[0]) if set(digits[0]) == {"0"} else 1
    if not (before or after or width > 1):
        return None

    def show(value: float) -> str:
        number = plain_number(abs(value) * scale).zfill(width)
        return f"{'-' if value < 0 else ''}{before}{number}{after}"

    return show


def _sections(code: str) -> list[list[str]]:
    """For positive numbers, negative ones and so on: text, digits, text, and so on by turns.

    The last digits end with "%" if the format multiplies by 100.
    """
    sections = [[""]]
    for token in _TOKEN.finditer(code):
        parts, bare = sections[-1], token["bare"] or ""
        if bare == ";":
            if len(sections) == 2:
                break
            sections.append([""])
        elif bare.lower() in _OTHER_MEANING or (token["digits"] or "").endswith(","):
            return []  # a last comma divides by 1,000, and the text after it says so
        elif token["digits"]:
            parts += [token["digits"], ""]
        elif not token["layout"]:
            parts[-1] += token[token.lastgroup or 0]
            if bare == "%":
                if len(parts) == 1:  # the sign comes first, as in Turkish
                    return [["%", "0%", ""]]
                parts[-2] += "%"
    return sections


def _words(section: list[str]) -> str:
    return re.sub(r"[-+−()\s]", "", "".join(section[::2]))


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
