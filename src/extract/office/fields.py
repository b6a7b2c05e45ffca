"""What Word shows for the fields that store no result."""

import re

from odysseus_web_mcp.extract.office.runs import Look, in_font
from odysseus_web_mcp.extract.positions import LOWERED, RAISED, in_position

_SYMBOL = re.compile(
    r'\s*SYMBOL +(0x[0-9a-f]{1,4}|\d{1,5})(?:[^"]{0,40}\\f *(?:"([^"]{1,40})"|(\w{1,40})))?',
    re.IGNORECASE,
)
# A word with its reading above it.
_RUBY = re.compile(r"\s*EQ\b.{0,200}?\\o.{0,9}\(\\s\\(?:up|do) ?\d+\([^()]*\)[,;]([^()]*)\)")
_EQUATION = re.compile(r"\s*EQ[\s\\].{1,1000}\Z", re.IGNORECASE | re.DOTALL)
_INNERMOST = re.compile(r"((?:\\[a-zA-Z]{1,2} ?-?\d*+ ?(?:\\[^a-zA-Z ])? ?){0,8})\(([^()]*+)\)")
_LAYOUT = re.compile(r'\\\* *(?:"[^"]*"|\w+)')
_MAX_DEPTH = 8
_BUTTON = re.compile(r"\s*(?:MACRO|GOTO)BUTTON\s+\S+\s(.*)", re.IGNORECASE)

# The code pages of the character sets that a font may name.
CODE_PAGES = {
    77: "mac_roman",
    128: "cp932",
    129: "cp949",
    134: "gbk",
    136: "cp950",
    161: "cp1253",
    162: "cp1254",
    163: "cp1258",
    177: "cp1255",
    178: "cp1256",
    186: "cp1257",
    204: "cp1251",
    222: "cp874",
    238: "cp1250",
}


def shown_by(instruction: str) -> str:
    symbol = _SYMBOL.match(instruction)
    if symbol:
        code = int(symbol[1], 16 if "x" in symbol[1].lower() else 10)
        return in_font(chr(code & 0xFFFF), symbol[2] or symbol[3] or "")
    found = _RUBY.match(instruction) or _BUTTON.match(instruction)
    if found:
        return found[1]
    return _equation(instruction.strip()[2:]) if _EQUATION.match(instruction) else ""


def in_instruction(before: list[str], text: str, look: Look) -> str:
    """The terms of an equation keep their own font and position."""
    start = "".join(part[:200] for part in before[:30]) if any(look) else ""
    return look.drawn(text) if "(" in start and _EQUATION.match(start) else text


def _equation(source: str) -> str:
    """Such as \\f(3,4) for 3/4. Until the end, brackets that are done stand as \\1 and \\2."""
    source = _LAYOUT.sub("", source).replace("\\(", "\1").replace("\\)", "\2").replace("\\,", "\3")
    for _ in range(_MAX_DEPTH):
        source = _INNERMOST.sub(_written, source)
    return source.translate({1: "(", 2: ")", 3: ","}).strip()


def _written(part: re.Match[str]) -> str:
    switches, terms = part[1].lower(), [x.strip() for x in re.split("[,;]", part[2])]
    whole = [x if x.isalnum() else f"\1{x}\2" for x in terms]
    if switches.startswith("\\f"):
        return f"\1{'/'.join(whole)}\2"  # or 1 and 1/2 would read as 11/2
    if switches.startswith("\\r"):
        return f"{in_position(''.join(terms[:-1]), RAISED)}√{whole[-1]}"
    if switches.startswith("\\s") and len(terms) == 1:
        return in_position(terms[0], LOWERED if "\\do" in switches else RAISED)
    joined = "\3 ".join(filter(None, terms))
    if switches.startswith("\\i"):
        return f"{'∑' if 'su' in switches else '∏' if 'pr' in switches else '∫'}\1{joined}\2"
    return joined if switches and not switches.startswith("\\b") else f"\1{joined}\2"


def without_instructions(text: str) -> str:
    """Of a binary Word file's text, in which control characters mark the fields."""
    return re.sub("\x13[^\x13-\x15]*+", "", text)
