"""What Word shows for the fields that store no result."""

import re

from odysseus_web_mcp.extract.office.runs import in_font

_SYMBOL = re.compile(
    r'\s*SYMBOL +(0x[0-9a-f]{1,4}|\d{1,5})(?:[^"]{0,40}\\f *(?:"([^"]{1,40})"|(\w{1,40})))?',
    re.IGNORECASE,
)
# A word with its reading above it.
_RUBY = re.compile(r"\s*EQ\b.{0,200}?\\o.{0,9}\(\\s\\(?:up|do) ?\d+\([^()]*\)[,;]([^()]*)\)")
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
    return found[1] if found else ""


def without_instructions(text: str) -> str:
    """Of a binary Word file's text, in which control characters mark the fields."""
    return re.sub("\x13[^\x13-\x15]*+", "", text)
