"""Works out `calc()` and its kin, for a laptop's screen."""

import re
from functools import lru_cache
from math import prod

PX_PER_UNIT = {"px": 1, "pt": 1.33, "pc": 16, "cm": 38, "in": 96, "em": 16, "rem": 16}
PX_PER_UNIT |= {"vw": 12.8, "vh": 8}
_CALL = re.compile(r"\b(?:calc|min|max|clamp)\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)")
_LENGTH = re.compile(rf"(\d*\.?\d+)({'|'.join(PX_PER_UNIT)})\b")
_INNERMOST = re.compile(r"([a-z]*+)\(([^()]*+)\)")


@lru_cache(maxsize=1024)
def worked_out(value: str) -> str:
    """Only a result that could hide text is put in: the others depend on sizes that we guess."""
    return _CALL.sub(_result, value)


def _result(call: re.Match[str]) -> str:
    text, lengths = _LENGTH.subn(lambda x: f"{float(x[1]) * PX_PER_UNIT[x[2]]:f}", call[0])
    try:
        for _ in range(call[0].count("(")):
            text = _INNERMOST.sub(_value, text)
        number = float(text)
    except (ValueError, ZeroDivisionError):  # a percentage, or a variable
        return call[0]
    return f"{number:g}{'px' if lengths else ''}" if number <= 0 else call[0]


def _value(call: re.Match[str]) -> str:
    numbers = sorted(map(_sum, call[2].split(",")))
    return f"{numbers[{'min': 0, 'max': -1}.get(call[1], len(numbers) // 2)]:f}"


def _sum(text: str) -> float:
    total = 0.0
    for term in text.replace(" - ", " + -1*").split(" + "):
        factors = term.replace("/", "*/").split("*")
        total += prod(1 / float(x[1:]) if x[:1] == "/" else float(x) for x in factors)
    return total
