"""The fonts, fills and number formats of an xlsx."""

import colorsys

from odysseus_web_mcp.extract.office.elements import Element, is_on, local_name
from odysseus_web_mcp.extract.office.number_formats import BUILT_IN_FORMATS
from odysseus_web_mcp.extract.office.package import Package
from odysseus_web_mcp.extract.office.runs import POSITIONS
from odysseus_web_mcp.extract.sheets.sheet import (
    WHITE,
    CellStyle,
    Colour,
    Font,
    colour_of,
    number_in,
)

_THEME_ORDER = "lt1 dk1 lt2 dk2 accent1 accent2 accent3 accent4 accent5 accent6".split()  # noqa: SIM905
_BLACK = (0, 0, 0)


class XlsxStyles:
    def __init__(self, package: Package, part: str, theme_part: str, is_1904: bool) -> None:
        root, theme = package.xml(part), package.xml(theme_part)
        self._theme: dict[str, Colour | None] = {"0": WHITE, "1": _BLACK}
        for number, name in enumerate(_THEME_ORDER):
            for colour in theme.iterfind(f".//{{*}}clrScheme/{{*}}{name}/*"):
                self._theme[str(number)] = colour_of(colour.get("lastClr") or colour.get("val", ""))
        palette = enumerate(root.iterfind("{*}colors/{*}indexedColors/*"))
        self._palette = {"0": _BLACK, "1": WHITE, "8": _BLACK, "9": WHITE} | {
            str(number): colour_of(colour.get("rgb", "")) for number, colour in palette
        }
        codes = {str(number): code for number, code in BUILT_IN_FORMATS.items()} | {
            each.get("numFmtId"): each.get("formatCode", "")
            for each in root.iterfind("{*}numFmts/{*}numFmt")
        }
        fonts = {str(n): self.font(e) for n, e in enumerate(root.iterfind("{*}fonts/*"))}
        fills = {str(n): self._fill(e) for n, e in enumerate(root.iterfind("{*}fills/*"))}
        self.by_number = {
            str(number): CellStyle(
                fonts.get(style.get("fontId", "0"), Font()),
                fills.get(style.get("fillId", "0"), WHITE),
                codes.get(style.get("numFmtId"), ""),
                is_1904,
            )
            for number, style in enumerate(root.iterfind("{*}cellXfs//{*}xf"))
        }

    def font(self, element: Element) -> Font:
        """Of a style, or of a run in a cell."""
        marks = {local_name(mark): mark for mark in element.iter("{*}*")}
        values = {name: mark.get("val", "1") for name, mark in marks.items()}
        return Font(
            values.get("name") or values.get("rFont", ""),
            POSITIONS.get(values.get("vertAlign", ""), ""),
            is_on(values.get("strike")),
            number_in(values.get("sz"), 10),
            self._colour(marks.get("color")),
        )

    def _fill(self, fill: Element) -> Colour | None:
        pattern = fill.find("{*}patternFill")
        if pattern is None:
            return None
        kind, colour = pattern.get("patternType", "none"), pattern.find("{*}fgColor")
        if kind == "none":
            return WHITE
        return self._colour(colour) if kind == "solid" else None

    def _colour(self, element: Element) -> Colour | None:
        if element is None:
            return None
        colour = (
            self._theme.get(element.get("theme"))
            or colour_of(element.get("rgb", ""))
            or self._palette.get(element.get("indexed"))
        )
        tint = number_in(element.get("tint"))
        if not colour or not tint:
            return colour
        hue, light, saturation = colorsys.rgb_to_hls(*(part / 255 for part in colour))
        light += tint * (light if tint < 0 else 1 - light)
        red, green, blue = (round(255 * c) for c in colorsys.hls_to_rgb(hue, light, saturation))
        return red, green, blue
