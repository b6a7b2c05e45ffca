"""Writes what an OpenDocument file's styles mean into its text."""

import re

from odysseus_web_mcp.extract.office.elements import Element, attribute, local_name, remove
from odysseus_web_mcp.extract.office.inheritance import with_inherited
from odysseus_web_mcp.extract.office.odf import DRAW, PARENT_STYLE, TEXT, own_properties
from odysseus_web_mcp.extract.office.pieces import SecondReading
from odysseus_web_mcp.extract.office.runs import (
    LARGEST_UNSEEN_SIZE,
    Look,
    is_symbol_font,
    is_white,
    position_at,
)

_Style = dict[str, str]  # its properties, by their local names
_INLINE = (f"{TEXT}span", f"{TEXT}a")
_LENGTH = re.compile(r"(-?[0-9]{0,9}\.?[0-9]{1,20})(cm|mm|in|pt)")
_POINTS = {"cm": 72 / 2.54, "mm": 7.2 / 2.54, "in": 72, "pt": 1}
_NO_COLOUR = ("transparent", "#ffffff")
_SHAPES = ("custom-shape", "rect", "circle", "ellipse", "path", "polygon")


def points(length: str) -> float | None:
    found = _LENGTH.fullmatch(length)
    return float(found[1]) * _POINTS[found[2]] if found else None


class Styles:
    def __init__(self, shared: Element, content: Element) -> None:
        own: dict[str, _Style] = {}
        sizes = []
        self._has_backdrop = False
        for style in (x for root in (shared, content) for x in root.iterfind("*/{*}*")):
            if local_name(style) not in ("style", "page-layout"):
                continue
            found = own[attribute(style, "name")] = own_properties(style)
            sizes.append([points(found.get(f"page-{side}", "")) for side in ("width", "height")])
            self._has_backdrop |= local_name(style) == "page-layout" and _is_filled(found)
        self.page_size = [max((x[side] or 0 for x in sizes), default=0) or 1e9 for side in (0, 1)]
        self._styles = {name: with_inherited(own, name, PARENT_STYLE) for name in own}
        self._odd = {name for name, style in self._styles.items() if _is_odd(style)}
        self._backed: dict[Element, bool] = {}

    def of(self, element: Element) -> _Style:
        return self._styles.get(attribute(element, "style-name"), {})

    def apply(self, root: Element, masters: list[Element], reading: SecondReading) -> None:
        for part in list(
            root.iter("{*}section", "{*}hidden-paragraph", "{*}hidden-text", f"{DRAW}*")
        ):
            is_off = attribute(part, "display") == "none" or self.of(part).get("display") == "none"
            if is_off or attribute(part, "is-hidden") == "true":
                whole = part.getparent() if local_name(part) == "hidden-paragraph" else part
                reading.leave_out("".join(whole.itertext()))
                remove(whole)
        if not self._odd:
            return
        fonts: dict[Element, _Style] = {}  # that a slide's paragraphs take from their shapes
        for shape in root.iterfind(f"{{*}}page//{DRAW}*"):
            font = _look(self.of(shape)).font
            if font:
                fonts |= {line: {"font-family": font} for line in shape.iter(f"{TEXT}p")}
        done: set[Element] = set()
        for element in list(root.iter(f"{TEXT}p", f"{TEXT}h", *_INLINE)):
            around = fonts.get(element, {})
            is_odd = around or element.get(f"{TEXT}style-name") in self._odd
            if is_odd and element not in done:
                self._write(element, around, masters, reading, done)

    def _write(
        self,
        element: Element,
        inherited: _Style,
        masters: list[Element],
        reading: SecondReading,
        done: set[Element],
    ) -> None:
        done.add(element)
        style = inherited | self.of(element)
        look = _look(style)
        if look.is_white and self._is_backed(element, masters):
            look = look._replace(is_white=False)
        colour = style.get("color", "").lower()
        if colour and colour == self.of(element).get("background-color", "").lower():
            look = look._replace(is_white=style.get("use-window-font-color") != "true")
        if look.is_hidden:
            reading.leave_out("".join(element.itertext()))
            element.clear(keep_tail=True)
        element.text = reading.shown(element.text or "", look)
        for child in element:
            if child.tag in _INLINE:
                self._write(child, style, masters, reading, done)
            child.tail = reading.shown(child.tail or "", look)

    def _is_backed(self, element: Element, masters: list[Element]) -> bool:
        for part in (element, *element.iterancestors()):
            if part not in self._backed:
                self._backed[part] = _is_filled(self.of(part)) or self._has_drawing(part, masters)
            if self._backed[part]:
                return True
        return self._has_backdrop

    def _has_drawing(self, part: Element, masters: list[Element]) -> bool:
        name = local_name(part)
        if name == "table-cell":  # a template may colour it
            return any(attribute(x, "template-name") for x in part.iterancestors("{*}table"))
        if name not in ("page", "text", "text-box"):
            return False
        if name == "text-box":
            return next(part.iterancestors("{*}page"), None) is None
        shapes = (shape for root in (part, *masters) for shape in root.iter(f"{DRAW}*"))
        if name == "text":
            return any(self.of(shape).get("run-through") == "background" for shape in shapes)
        return any(_is_filled(self.of(master)) for master in masters) or any(
            map(self._is_drawn, shapes)
        )

    def _is_drawn(self, shape: Element) -> bool:
        name = local_name(shape)
        # A shape is filled unless its style says otherwise.
        unstated = {"fill": "solid"} if name in _SHAPES else {}
        return name in ("image", "object") or _is_filled(unstated | self.of(shape))


def _is_filled(style: _Style) -> bool:
    fill = style.get("fill", "none")
    is_white = fill == "solid" and style.get("fill-color", "").lower() in _NO_COLOUR
    has_colour = style.get("background-color", "transparent").lower() not in _NO_COLOUR
    return has_colour or not (fill == "none" or is_white)


def _is_odd(style: _Style) -> bool:
    return _look(style) != Look() or style.get("color", "") == style.get("background-color")


def _look(style: _Style) -> Look:
    font = style.get("font-name", style.get("font-family", "")).strip("'")
    if not font.endswith((" 2", " 3")):
        font = font.rstrip("0123456789")  # as in "Symbol1"
    size = points(style.get("font-size", ""))
    is_automatic = style.get("use-window-font-color") == "true"
    return Look(
        font if is_symbol_font(font) else "",
        position_at(style.get("text-position", "")),
        is_hidden=style.get("display") == "none",
        is_tiny=size is not None and size <= LARGEST_UNSEEN_SIZE,
        is_white=is_white(style.get("color", "")) and not is_automatic,
    )
