"""Recognises a tick, a cross or a dash in an SVG that has no name, by its straight lines."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from selectolax.lexbor import LexborNode

TICK, CROSS, DASH = "✓", "✗", "–"
_MAX_PATH_CHARS = 2000
_COMMAND = re.compile(r"([mlhvcsqtaz])([^mlhvcsqtaz]*)", re.IGNORECASE)
_NUMBER = r"[\s,]*+([-+]?(?:\d{0,9}\.\d++|\d{1,9}+)(?:e-\d+)?)"
_FLAG = r"[\s,]*+[01]"  # an arc's flags need no space between them
_ARGUMENTS = {
    letter: re.compile(pattern)
    for letters, pattern in {
        "hv": _NUMBER,
        "mlt": _NUMBER * 2,
        "sq": _NUMBER * 4,
        "c": _NUMBER * 6,
        "a": _NUMBER * 3 + _FLAG * 2 + _NUMBER * 2,
        "z": "^",
    }.items()
    for letter in letters
}

_Line = tuple[complex, complex]  # its two ends; y grows downward


def drawn_mark(svg: LexborNode) -> str:
    paths = []
    for part in islice(svg.traverse(), 1, 10):
        attributes = part.attributes
        path = attributes.get("d") or attributes.get("points")
        if part.tag == "line":
            paths.append("M" + " ".join(attributes.get(k) or "0" for k in ("x1", "y1", "x2", "y2")))
        elif path:
            paths.append(f"M0 0{path}" if part.tag == "path" else f"M{path}")
    whole = "".join(paths)
    return _mark(whole) if len(whole) < _MAX_PATH_CHARS else ""


@lru_cache(maxsize=256)
def _mark(path: str) -> str:
    figures = [lines for lines in _figures(path) if lines]
    # A circle around the mark has no straight line, and a box has no slanted one.
    lines = [line for figure in figures if any(map(_slant, figure)) for line in figure]
    if not lines:
        return DASH if _is_bar([line for figure in figures for line in figure]) else ""
    falling, rising = ([line for line in lines if _slant(line) == way] for way in (1, -1))
    corner, size = _box(lines)
    if any(_box(figure)[1].real < size.real for figure in figures if not any(map(_slant, figure))):
        return ""  # the level and upright rays of a star, which are no box around it
    if not falling or not rising or _length(falling + rising) < 0.8 * _length(lines):
        return ""

    def middle(line: _Line) -> complex:
        """Between 0 and 1 each way."""
        point = sum(line) / 2 - corner
        return complex(point.real / size.real, point.imag / size.imag)

    ratio = _length(falling) / _length(rising)
    if 0.8 < ratio < 1.25 and 0.8 < size.real / size.imag < 1.25:
        on_one = all(abs(at.real - at.imag) < 0.3 for at in map(middle, _long(falling)))
        on_other = all(abs(at.real + at.imag - 1) < 0.3 for at in map(middle, _long(rising)))
        return CROSS if on_one and on_other and _length(falling) > 0.8 * abs(size) else ""
    short_arm = middle(max(falling, key=lambda line: _length([line])))
    return TICK if 0.2 < ratio < 0.8 and short_arm.real < 0.4 < short_arm.imag else ""


def _is_bar(lines: list[_Line]) -> bool:
    """Wide, and exactly level, which a small chart is not."""
    steps = [end - start for start, end in lines]
    if not steps or any(min(abs(step.real), abs(step.imag)) > 0.1 for step in steps):
        return False
    size = _box(lines)[1]
    return size.real > 3 * size.imag


def _figures(path: str) -> Iterator[list[_Line]]:
    """The straight lines of each subpath. A curve only moves the pen."""
    lines: list[_Line] = []
    pen = start = 0j
    for letter, arguments in _COMMAND.findall(path):
        kind, position = letter.lower(), 0
        while True:
            match = _ARGUMENTS[kind].match(arguments, position)
            if not match:
                break
            numbers, origin = list(map(float, match.groups())), pen if letter.islower() else 0j
            if kind == "h":
                point = complex(origin.real + numbers[0], pen.imag)
            elif kind == "v":
                point = complex(pen.real, origin.imag + numbers[0])
            else:
                point = start if kind == "z" else origin + complex(*numbers[-2:])
            if kind == "m":
                yield lines
                lines, start, kind = [], point, "l"
            elif kind in "lhvz" and abs(point.real - pen.real) + abs(point.imag - pen.imag) > 0.2:
                lines.append((pen, point))
            pen, position = point, match.end()
            if kind == "z":
                break
    yield lines


def _slant(line: _Line) -> int:
    """1 for a line like a backslash, -1 for one like a slash, 0 for a level or upright one."""
    step = line[1] - line[0]
    if not 0.4 * abs(step.real) < abs(step.imag) < 2.5 * abs(step.real):
        return 0
    return 1 if step.real * step.imag > 0 else -1


def _length(lines: list[_Line]) -> float:
    return sum(abs(end - start) for start, end in lines)


def _long(lines: list[_Line]) -> list[_Line]:
    """Without the short lines that close the ends of a thick stroke."""
    return [line for line in lines if _length([line]) > 0.9 * _length(lines) / len(lines)]


def _box(lines: list[_Line]) -> tuple[complex, complex]:
    """The top left corner and the size."""
    across, down = zip(*[(end.real, end.imag) for line in lines for end in line], strict=True)
    corner = complex(min(across), min(down))
    return corner, complex(max(across), max(down)) - corner
