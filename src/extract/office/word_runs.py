"""Works out how each run of a docx looks.

White text counts as unseen only if nothing may be behind it: no shading, no text box, no page
colour, and no picture or shape behind the text on its page, as far as breaks tell.
"""

import re
from functools import cached_property

from lxml import etree

from odysseus_web_mcp.extract.office.elements import OFF, Element, attribute, local_name
from odysseus_web_mcp.extract.office.inheritance import with_inherited
from odysseus_web_mcp.extract.office.pieces import SecondReading
from odysseus_web_mcp.extract.office.runs import (
    LARGEST_UNSEEN_SIZE,
    POSITIONS,
    Look,
    in_font,
    is_symbol_font,
    is_white,
    shares_page,
)

_Format = dict[str, str]  # the value of each of these marks
_MARK_NAMES = ("vanish", "vertAlign", "position", "rFonts", "rStyle", "sz", "color")
_MARKS = tuple(f"{{*}}{name}" for name in _MARK_NAMES)
_SMALL_NUMBER = re.compile(r"[0-9]{1,4}")
_NO_COLOUR = ("", "AUTO", "FFFFFF")
_SYMBOL_NAMES = ("Symbol", "symbol", "SYMBOL", "Wingdings", "Webdings", "Marlett")
# The runs whose own format may change their meaning. XPath passes over the others quickly.
_ODD_RUNS = (
    ".//w:r/w:rPr[w:vanish or w:vertAlign or w:position or w:highlight/@w:val='black'"
    " or w:color[starts-with(@w:val,'F') or starts-with(@w:val,'f') or @w:val=../w:shd/@w:fill]"
    f" or w:sz/@w:val<={2 * LARGEST_UNSEEN_SIZE} or w:rFonts["
    + " or ".join(f"contains(concat(@w:ascii,@w:hAnsi),'{name}')" for name in _SYMBOL_NAMES)
    + "]]/.."
)
_BEHIND_TEXT = (
    ".//*[@behindDoc='1' or @behindDoc='true'"
    " or (contains(@style,'z-index:-') and not(*[local-name()='textpath']))]"
)
_PAGE_BREAKS = ".//w:br[@w:type='page'] | .//w:lastRenderedPageBreak | w:pPr/w:pageBreakBefore"
SPACE = "{http://www.w3.org/XML/1998/namespace}space"


def small_number(text: str) -> int:
    return int(text) if _SMALL_NUMBER.fullmatch(text) else 0


class Runs:
    """Writes each run's format, with what its styles give it, into its text."""

    def __init__(self, styles: Element, drawn: list[Element], reading: SecondReading) -> None:
        self._reading, self._drawn = reading, drawn
        self._shaded_parts: dict[Element, bool] = {}
        own = {attribute(x, "styleId"): _own_style(x) for x in styles.iterfind("{*}style")}
        self._formats = {name: with_inherited(own, name, "basedOn") for name in own}
        self._shaded = {name for name, found in self._formats.items() if "shading" in found}
        self._odd = {name for name, found in self._formats.items() if _look(found) != Look()}

    def fix(self, root: Element) -> None:
        names = {"w": etree.QName(root).namespace or "none"}
        runs = dict.fromkeys(root.xpath(_ODD_RUNS, namespaces=names))
        if self._odd:
            for style in root.iter("{*}pStyle", "{*}rStyle"):
                if attribute(style, "val") in self._odd:
                    runs.update(
                        dict.fromkeys(style.getparent().getparent().iter(f"{{{names['w']}}}r"))
                    )
        for run in runs:
            paragraph = next(run.iterancestors("{*}p"), run)
            own = _format(run.find("{*}rPr"))
            inherited = self._formats.get(attribute(paragraph.find("{*}pPr/{*}pStyle"), "val"), {})
            look = _look(inherited | self._formats.get(own.get("rStyle", ""), {}) | own)
            if look.is_white and self._is_backed(run):
                look = look._replace(is_white=False)
            if _is_blacked_out(run, own.get("color", "")):
                look = look._replace(is_white=True)
            other_font = attribute(run.find("{*}rPr/{*}rFonts"), "hAnsi")  # for all but ASCII
            for text in run.iterchildren("{*}t"):
                words = text.text or ""
                if not look.font and is_symbol_font(other_font):
                    words = "".join(c if c.isascii() else in_font(c, other_font) for c in words)
                text.text = self._reading.shown(words, look)
                text.set(SPACE, "preserve")
            if look.is_hidden:
                etree.strip_elements(run, "{*}drawing", "{*}pict", "{*}footnoteReference")

    def _is_backed(self, run: Element) -> bool:
        parts = (run, *run.iterancestors())
        if self._is_every_page_backed or any(map(self._is_shaded, parts)):
            return True
        places, shapes, breaks = self._pages
        place = next((places[part] for part in parts if part in places), None)
        return bool(shapes) if place is None else shares_page(place, shapes, breaks)

    @cached_property
    def _is_every_page_backed(self) -> bool:
        body, *margins = self._drawn
        colour = attribute(body.getparent().find("{*}background"), "color")
        return colour.upper() not in _NO_COLOUR or any(x.xpath(_BEHIND_TEXT) for x in margins)

    @cached_property
    def _pages(self) -> tuple[dict[Element, int], list[int], list[float]]:
        """The number of each of the body's blocks, and where its backdrops and page breaks are."""
        body = self._drawn[0]
        places = {block: place for place, block in enumerate(body.iterchildren("{*}*"))}
        find_shapes = etree.XPath(_BEHIND_TEXT)
        find_breaks = etree.XPath(
            _PAGE_BREAKS, namespaces={"w": etree.QName(body).namespace or "none"}
        )
        breaks = [
            place - 0.5 if local_name(mark) == "pageBreakBefore" else place
            for block, place in places.items()
            for mark in find_breaks(block)
            if attribute(mark, "val") not in OFF
        ]
        return places, [place for block, place in places.items() if find_shapes(block)], breaks

    def _is_shaded(self, part: Element) -> bool:
        if part not in self._shaded_parts:
            name = local_name(part)
            own = part.findall(f"{{*}}{name}Pr/*") + part.findall("{*}tblPrEx/*")
            self._shaded_parts[part] = name == "txbxContent" or any(
                _has_shading(mark)
                or (mark.tag.endswith("Style") and attribute(mark, "val") in self._shaded)
                for mark in own
            )
        return self._shaded_parts[part]


def _is_blacked_out(run: Element, colour: str) -> bool:
    """Whether its text has the colour of its own highlight or shading."""
    marker, shading = attribute(run.find("{*}rPr/{*}highlight"), "val"), run.find("{*}rPr/{*}shd")
    if marker not in ("", "none"):
        return bool(marker == "black" and colour == "000000")
    is_flat = attribute(shading, "val") == "clear"
    return is_flat and len(colour) == 6 and colour == attribute(shading, "fill")


def _has_shading(element: Element) -> bool:
    return any(
        attribute(mark, "fill").upper() not in _NO_COLOUR
        or attribute(mark, "val") not in ("", "clear", "nil", "none", "white")
        or local_name(mark) in ("textOutline", "framePr")
        for mark in element.iter("{*}shd", "{*}highlight", "{*}textOutline", "{*}framePr")
    )


def _format(properties: Element) -> _Format:
    marks = () if properties is None else properties.iterchildren(*_MARKS)
    found = {local_name(x): attribute(x, "val") or attribute(x, "ascii") for x in marks}
    return {name: value for name, value in found.items() if value or name != "rFonts"}


def _own_style(style: Element) -> _Format:
    found = _format(style.find("{*}rPr"))
    found["basedOn"] = attribute(style.find("{*}basedOn"), "val")
    return found | {"shading": "on"} if _has_shading(style) else found


def own_look(run: Element) -> Look:
    """Without what its styles give it."""
    return _look(_format(run.find("{*}rPr")))


def _look(found: _Format) -> Look:
    font = found.get("rFonts", "")
    return Look(
        font if is_symbol_font(font) else "",
        POSITIONS.get(found.get("vertAlign", ""), ""),
        small_number(found.get("position", "")),
        is_hidden=found.get("vanish", "0") not in OFF,
        is_tiny=0 < small_number(found.get("sz", "")) <= 2 * LARGEST_UNSEEN_SIZE,
        is_white=is_white(found.get("color", "")),
    )
