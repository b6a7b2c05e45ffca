"""Edits a pptx to be what its slides show, in reading order, and reads its passages for the check.

Each slide starts with a numbered heading. White text counts as unseen only on a white slide, where
no filled shape or picture of the slide, its layout or its master touches it.
"""

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy

from lxml import etree

from odysseus_web_mcp.extract.office.charts import drawing_passages, drawn_parts, format_charts
from odysseus_web_mcp.extract.office.elements import (
    OFF,
    Element,
    add_child,
    attribute,
    is_on,
    local_name,
    remove,
    text_of,
)
from odysseus_web_mcp.extract.office.package import Package
from odysseus_web_mcp.extract.office.pieces import SecondReading
from odysseus_web_mcp.extract.office.runs import LARGEST_UNSEEN_SIZE, fix_drawing_runs, is_white
from odysseus_web_mcp.extract.office.slide_order import ShapeBox, in_reading_order
from odysseus_web_mcp.extract.office.writing import STRIKE, comment, slide_heading

_SHAPES = ("{*}sp", "{*}grpSp", "{*}graphicFrame", "{*}pic", "{*}cxnSp")
_FILLS = ("{*}solidFill", "{*}gradFill", "{*}blipFill", "{*}pattFill", "{*}grpFill")
_FURNITURE = ("sldNum", "dt", "ftr", "hdr", "sldImg")
_EVERYWHERE = ShapeBox(-1e12, -1e12, 1e12, 1e12)
_MAX_BACKDROPS = 500


def prepare_pptx(package: Package) -> SecondReading:
    reading, main = SecondReading(), package.main_part
    parts = package.related(main, "slide")
    size = _numbers(package.xml(main).find("{*}sldSz"), "cx", "cy")
    page = ShapeBox(0, 0, *size) if size else _EVERYWHERE
    authors = {
        author.get("id"): author.get("name", "")
        for kind in ("commentAuthors", "authors")
        for author in package.xml(package.related_part(main, kind))
    }
    seen: set[Element] = set()  # the layouts and masters whose own text was read
    for number, entry in enumerate(package.xml(main).iterfind("{*}sldIdLst/{*}sldId"), 1):
        part = parts.pop(attribute(entry, "id"), "")
        slide = package.xml(part)
        shapes = slide.find(".//{*}spTree")
        if shapes is None:
            continue
        notes = list(map(package.xml, package.related(part, "notesSlide").values()))
        layout = package.related_part(part, "slideLayout")
        master = package.related_part(layout, "slideMaster")
        templates = [package.xml(layout), package.xml(master)]
        _choose_alternatives(shapes)
        _remove_unseen_shapes(shapes, page, reading)
        theme = package.xml(package.related_part(master, "theme"))
        _remove_unseen_runs(shapes, [slide, *templates], theme, reading)
        for root in (slide, *notes):
            fix_drawing_runs(root)
            _remove_furniture(root, reading)
        format_charts(package, part)
        is_hidden = slide.get("show") in OFF
        for level, above in enumerate([slide, templates[0]]):
            if is_hidden or above.get("showMasterSp") in OFF:
                break
            if templates[level] not in seen:
                seen.add(templates[level])
                text = _fixed_text(templates[level:], page, theme)
                reading.margins.append(("header or footer", text))
        heading = slide_heading(number, _take_title(shapes), is_hidden)
        _sort(shapes, templates)
        shapes.insert(0, _add_shape(shapes, heading, is_title=True))
        for comments in package.related(part, "comments").values():
            for said in package.xml(comments).iter("{*}cm", "{*}reply"):
                body = said.find("{*}txBody")
                text = said.findtext("{*}text", "") if body is None else text_of(body)
                _add_shape(shapes, comment(authors.get(said.get("authorId"), ""), text))
        reading.has_embedded_objects |= shapes.find(".//{*}oleObj") is not None
        for root in (shapes, *drawn_parts(package, part, shapes), *notes):
            reading.passages += drawing_passages(root)
    return reading


def _choose_alternatives(shapes: Element) -> None:
    """A shape with an equation is stored twice, and its fallback is only a picture."""
    for both in list(shapes.iter("{*}AlternateContent")):
        chosen = max(both, key=lambda branch: len(text_of(branch)), default=())
        if both.find("*/{*}sp") is not None:
            for shape in list(chosen):
                both.addprevious(shape)
            remove(both)


def _remove_unseen_shapes(shapes: Element, page: ShapeBox, reading: SecondReading) -> None:
    marks = (mark for mark in shapes.iter("{*}cNvPr") if is_on(mark.get("hidden")))
    unseen = [mark.getparent().getparent() for mark in marks]
    if shapes.getroottree().find(".//{*}animMotion") is None:  # that may bring a shape in
        unseen += _outside(shapes, page)
    for shape in unseen:
        if shape is not shapes:
            reading.leave_out(text_of(shape))
            remove(shape)


def _outside(group: Element, page: ShapeBox) -> Iterator[Element]:
    for shape in group.iterchildren(*_SHAPES):
        if not page.overlaps(_box(shape, []) or page):
            yield shape
        elif local_name(shape) == "grpSp":
            yield from _outside(shape, _within(shape, page))


def _within(group: Element, page: ShapeBox) -> ShapeBox:
    """The page, in the units of a group's own shapes."""
    box, frame = _box(group, []), group.find("{*}grpSpPr/{*}xfrm")
    if box is None or frame is None or frame.attrib:  # it is turned or flipped
        return _EVERYWHERE
    corner = _numbers(frame.find("{*}chOff"), "x", "y")
    size = _numbers(frame.find("{*}chExt"), "cx", "cy")
    width, height = box[2] - box[0], box[3] - box[1]
    if not (corner and size and min(*size, width, height) > 0):
        return _EVERYWHERE
    left, right = (corner[0] + (x - box[0]) * size[0] / width for x in page[::2])
    top, bottom = (corner[1] + (y - box[1]) * size[1] / height for y in page[1::2])
    return ShapeBox(left, top, right, bottom)


def _fixed_text(layers: list[Element], page: ShapeBox, theme: Element) -> str:
    """What a layout or a master writes on its slides, such as "Unaudited"."""
    template = deepcopy(layers[0])
    shapes = template.find(".//{*}spTree")
    if shapes is None:
        return ""
    for placeholder in shapes.findall(".//{*}sp/{*}nvSpPr/{*}nvPr/{*}ph"):
        remove(next(placeholder.iterancestors("{*}sp")))
    etree.strip_elements(shapes, "{*}fld")  # a slide's number, or the date
    _choose_alternatives(shapes)
    _remove_unseen_shapes(shapes, page, SecondReading())
    _remove_unseen_runs(shapes, [template, *layers[1:]], theme, SecondReading())
    fix_drawing_runs(shapes)
    return text_of(shapes)


def _remove_unseen_runs(
    shapes: Element, layers: list[Element], theme: Element, reading: SecondReading
) -> None:
    bare: dict[Element, bool] = {}
    for style in shapes.iterfind(".//{*}r/{*}rPr"):
        size = style.get("sz", "")
        is_unseen = size.isdecimal() and len(size) < 4 and int(size) <= 100 * LARGEST_UNSEEN_SIZE
        if len(style) and _is_white(style.find("{*}solidFill/*"), layers, theme):
            shape = next(style.iterancestors(*_SHAPES), shapes)
            if shape not in bare:
                bare[shape] = shape.getparent() is shapes and _is_bare(shape, layers, theme)
            is_unseen |= bare[shape] and not _has_effects(style)
        elif style.find("{*}noFill") is not None:
            is_unseen |= not _has_effects(style)
        if is_unseen:
            for text in style.getparent().iter("{*}t"):
                reading.leave_out(text.text or "")
                text.text = " "


def _has_effects(style: Element) -> bool:
    """An outline or a shadow shows a letter that has no colour."""
    paths = ("{*}highlight", "{*}effectLst/*", *(f"{{*}}ln/{fill}" for fill in _FILLS))
    return any(style.find(path) is not None for path in paths)


def _is_white(colour: Element, layers: list[Element], theme: Element) -> bool:
    if colour is None or len(colour):  # a child shades it
        return False
    name = colour.get("val", "")
    if local_name(colour) == "schemeClr":
        maps = [x for layer in layers for x in layer.iter("{*}overrideClrMapping", "{*}clrMap")]
        name = maps[0].get(name, name) if maps else name
        defined = theme.find(".//{*}clrScheme")
        own = [
            x[0] for x in (() if defined is None else defined) if len(x) and local_name(x) == name
        ]
        name = own[0].get("lastClr", own[0].get("val", "")) if own else ""
    return is_white(name) or name == "white"


def _is_bare(shape: Element, layers: list[Element], theme: Element) -> bool:
    """Whether only a white background is behind it."""
    for background in [x for layer in layers for x in layer.iterfind("{*}cSld/{*}bg")][:1]:
        plain = background.findall("{*}bgPr/{*}solidFill/*")
        plain += background.findall("{*}bgRef[@idx='1001']/*")
        if not plain or not _is_white(plain[0], layers, theme):
            return False
    box = _box(shape, layers[1:]) or _EVERYWHERE
    others = [x for layer in layers for x in layer.iterfind("{*}cSld/{*}spTree/*")]
    return len(others) < _MAX_BACKDROPS and not any(
        _is_drawn(other) and box.overlaps(_box(other, layers[1:]) or box) for other in others
    )


def _is_drawn(shape: Element) -> bool:
    if local_name(shape) != "sp":
        return local_name(shape) in ("grpSp", "graphicFrame", "pic", "AlternateContent")
    is_styled = shape.find("{*}style") is not None and shape.find("{*}spPr/{*}noFill") is None
    return is_styled or any(shape.find(f"{{*}}spPr/{fill}") is not None for fill in _FILLS)


def _remove_furniture(root: Element, reading: SecondReading) -> None:
    """What every slide repeats is given once, or not at all."""
    for placeholder in root.findall(".//{*}sp/{*}nvSpPr/{*}nvPr/{*}ph"):
        if placeholder.get("type") in _FURNITURE:
            shape = next(placeholder.iterancestors("{*}sp"))
            if placeholder.get("type") == "ftr" and root.get("show") not in OFF:
                reading.margins.append(("footer", text_of(shape)))
            remove(shape)


def _sort(group: Element, templates: list[Element]) -> None:
    shapes = list(group.iterchildren(*_SHAPES))
    for inner in group.iterchildren("{*}grpSp"):
        _sort(inner, templates)
    placed = []
    for shape in shapes:
        has_text = local_name(shape) == "graphicFrame" or shape.find(".//{*}t") is not None
        placed.append((_box(shape, templates) if has_text else None, shape))
    group.extend(in_reading_order(placed))


def _box(shape: Element, templates: list[Element]) -> ShapeBox | None:
    """A placeholder may have its place from the layout or the master."""
    for frame in shape.findall("{*}xfrm") or shape.findall("*/{*}xfrm"):
        corner = _numbers(frame.find("{*}off"), "x", "y")
        size = _numbers(frame.find("{*}ext"), "cx", "cy")
        if corner and size:
            return ShapeBox(*corner, corner[0] + size[0], corner[1] + size[1])
    own = shape.find("*/{*}nvPr/{*}ph")
    if own is None or not templates:
        return None
    key, default = ("idx", "0") if len(templates) > 1 else ("type", "body")
    for other in templates[0].iter("{*}ph"):
        if other.get(key, default) == own.get(key, default):
            return _box(next(other.iterancestors(*_SHAPES), other), templates[1:])
    return None


def _numbers(element: Element, first: str, second: str) -> tuple[int, int] | None:
    with suppress(ValueError):
        if element is not None:
            return int(element.get(first, "")[:20]), int(element.get(second, "")[:20])
    return None


def _take_title(shapes: Element) -> str:
    for placeholder in shapes.iterfind(".//{*}sp/{*}nvSpPr/{*}nvPr/{*}ph"):
        if placeholder.get("type") in ("title", "ctrTitle"):
            shape = next(placeholder.iterancestors("{*}sp"))
            remove(shape)
            for style in shape.iterfind(".//{*}r/{*}rPr[@strike]"):
                if style.get("strike") != "noStrike":
                    for text in style.itersiblings("{*}t"):
                        text.text = f"{STRIKE}{text.text or ''}{STRIKE}"
            return text_of(shape).replace(STRIKE * 2, "")
    return ""


def _add_shape(shapes: Element, text: str, is_title: bool = False) -> Element:
    shape = add_child(shapes, "sp")
    if is_title:
        add_child(shape, "nvSpPr", "nvPr", "ph").set("type", "title")
    drawing = etree.Element(shapes.tag.replace("presentationml", "drawingml"))
    add_child(add_child(shape, "txBody"), "p", "r", "t", like=drawing).text = text.strip()
    return shape
