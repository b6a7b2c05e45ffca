"""What an RTF file's header defines: its encodings, fonts, styles and colours."""

import codecs
import re
from contextlib import suppress

from odysseus_web_mcp.extract.office.fields import CODE_PAGES
from odysseus_web_mcp.extract.office.inheritance import with_inherited
from odysseus_web_mcp.extract.office.rtf_syntax import group_end
from odysseus_web_mcp.extract.office.runs import is_symbol_font

_FONT = re.compile(rb"\\f(\d{1,9})([^;]{0,400}+);")
_NOT_A_NAME = re.compile(rb"\{\\\*[^{}]*+\}|\\[a-z]++-?\d*+|[{}]")
_STYLE_WORD = re.compile(rb"\\(s|cs|f|sbasedon)(\d{1,9})")
_SYSTEM_ENCODINGS = {b"mac": "mac_roman", b"pc": "cp437", b"pca": "cp850"}


class RtfHeader:
    """Each table is by the number that the text refers to."""

    def __init__(self, body: bytes) -> None:
        default = re.search(rb"\\deff(\d{1,9})", body[:1000])
        self.default_font = default[1] if default else b""
        self.style_fonts = _style_fonts(_table(body, b"\\stylesheet"))
        system = re.search(rb"\\(mac|pca?)\b", body[:100])
        self.encoding = _SYSTEM_ENCODINGS[system[1]] if system else "cp1252"
        for page in re.findall(rb"\\ansicpg(\d{3,5})", body[:1000]):
            with suppress(LookupError):
                self.encoding = codecs.lookup(f"cp{page.decode()}").name
        self.symbol_fonts: dict[bytes, str] = {}
        self.encodings: dict[bytes, str] = {}
        for number, about in _FONT.findall(_table(body, b"\\fonttbl")):
            name = _NOT_A_NAME.sub(b"", about).decode("latin-1").strip()
            charset = re.search(rb"\\fcharset(\d{1,3})", about)
            if is_symbol_font(name):
                self.symbol_fonts[number], self.encodings[number] = name, "latin-1"
            elif charset and int(charset[1]) in CODE_PAGES:
                self.encodings[number] = CODE_PAGES[int(charset[1])]
        self.colours = dict(enumerate(map(_colour, _table(body, b"\\colortbl").split(b";"))))


def _table(body: bytes, name: bytes) -> bytes:
    start = body.find(name)
    return body[start : group_end(body, start, 1)[1]] if start >= 0 else b""


def _colour(entry: bytes) -> str:
    """As "RRGGBB". Empty if it is automatic."""
    return "".join(f"{int(x):02X}" for x in re.findall(rb"(?:red|green|blue)(\d{1,3})", entry))


def _style_fonts(sheet: bytes) -> dict[int, bytes]:
    """Each style's font, its own or inherited. Some programs don't repeat it in the text."""
    listed = (dict(_STYLE_WORD.findall(style)) for style in sheet.split(b";"))
    styles = {x.get(b"cs", x.get(b"s", b"0")): x for x in reversed(list(listed))}
    return {int(name): with_inherited(styles, name, b"sbasedon").get(b"f", b"") for name in styles}
