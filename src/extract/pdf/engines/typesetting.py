"""Sets the words that OCR found as a PDF of their own, which is then laid out like any page.

OCR gives the box of each word's ink, so "was" is lower and smaller than "held". Layout would take
them for different lines. Here the words of a line share a baseline, and like lines share a size.
"""

from collections.abc import Sequence
from statistics import median, median_low
from typing import NamedTuple

from odysseus_web_mcp.extract.pdf.geometry import Box

_GLYPH_WIDTH = 0.5  # of the size
_INK = 0.92  # of the size: from the top of an "h" to the foot of a "p"
# PDFium finds the objects without a table of their offsets.
_FILE = """%PDF-1.4
1 0 obj << /Type /Catalog /Pages 2 0 R >> endobj
2 0 obj << /Type /Pages /Kids [3 0 R] /Count 1 >> endobj
3 0 obj << /Type /Page /Parent 2 0 R /MediaBox [0 0 {width:.2f} {height:.2f}] /Contents 5 0 R
/Resources << /Font << /F 4 0 R >> >> >> endobj
4 0 obj << /Type /Font /Subtype /Type0 /BaseFont /Helvetica /Encoding /Identity-H /ToUnicode 6 0 R
/DescendantFonts [<< /Type /Font /Subtype /CIDFontType2 /BaseFont /Helvetica /DW 500
/CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >>
/FontDescriptor << /Type /FontDescriptor /FontName /Helvetica /Flags 32 /Ascent 750 /Descent -220
/FontBBox [0 -220 500 750] >> >>] >> endobj
5 0 obj {contents} endobj
6 0 obj {character_map} endobj
trailer << /Root 1 0 R /Size 7 >>
%%EOF
"""


class Found(NamedTuple):
    """A word, or a few."""

    text: str
    box: Box


def typeset(found: Sequence[Found], rules: Sequence[Box], width: float, height: float) -> bytes:
    characters = sorted({" "}.union(*(word.text for word in found)))
    codes = {char: f"{code:04x}" for code, char in enumerate(characters, 1)}
    lines = _lines(found)
    usual = median(_ink_height(line) for line in lines for _ in line)
    commands = [
        f"{left:.1f} {height - top:.1f} m {right:.1f} {height - bottom:.1f} l S"
        for left, top, right, bottom in rules
    ]
    for line in sorted(lines, key=lambda line: line[0].box.bottom):
        own = _ink_height(line)
        size = (own if own > 1.35 * usual else usual) / _INK
        baseline = sorted(word.box.bottom for word in line)[len(line) // 4]  # above the tails
        for word in line:
            stretch = max(1, word.box.width) / (len(word.text) * _GLYPH_WIDTH * size)
            place = f"{word.box.left:.2f} {height - baseline:.2f}"
            shown = "".join(codes[char] for char in word.text)
            commands.append(f"BT /F {size:.1f} Tf {100 * stretch:.1f} Tz {place} Td <{shown}> Tj")
            commands.append(f"10 Tz <{codes[' ']}> Tj ET")
    return _file(commands, codes, width, height)


def _lines(found: Sequence[Found]) -> list[list[Found]]:
    """Each ends at a wide gap, so none spans two columns."""
    usual = median_low(word.box.height for word in found)
    lines: list[list[Found]] = []
    for word in sorted(found, key=lambda word: word.box.left):
        line = next((line for line in lines if _continues(line[-1].box, word.box, usual)), None)
        if line:
            line.append(word)
        else:
            lines.append([word])
    return lines


def _continues(last: Box, box: Box, usual: float) -> bool:
    shared = min(last.bottom, box.bottom) - max(last.top, box.top)
    if shared <= 0:
        return False
    low, high = sorted((last.height, box.height))
    widest_gap = 1.1 * max(usual, min(high, 2 * low))
    return shared > low / 2 and -usual < box.left - last.right < widest_gap


def _ink_height(line: Sequence[Found]) -> float:
    """Tesseract makes the odd word too tall, so the tallest of a long line doesn't count."""
    heights = sorted(word.box.height for word in line)
    return max(1.0, heights[-1 - len(heights) // 3])


def _file(commands: list[str], codes: dict[str, str], width: float, height: float) -> bytes:
    pairs = (f"<{code}> <{char.encode('utf-16-be').hex()}>" for char, code in codes.items())
    character_map = [
        "begincmap 1 begincodespacerange <0000> <ffff> endcodespacerange",
        *(f"1 beginbfchar {pair} endbfchar" for pair in pairs),
        "endcmap",
    ]
    streams = {"contents": _stream(commands), "character_map": _stream(character_map)}
    return _FILE.format(width=width, height=height, **streams).encode()


def _stream(lines: list[str]) -> str:
    data = "\n".join(lines)
    return f"<< /Length {len(data)} >>\nstream\n{data}\nendstream"
