"""Edits an odt, odp or odg to be what it shows, and reads its passages for the check.

White text counts as unseen only if no style around it has a colour behind the text, and the slide,
or the text document's background layer, has no picture or shape.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from itertools import islice

from lxml import etree

from odysseus_web_mcp.extract.office import numerals
from odysseus_web_mcp.extract.office.elements import (
    Element,
    add_child,
    attribute,
    local_name,
    remove,
)
from odysseus_web_mcp.extract.office.markup import passages_of
from odysseus_web_mcp.extract.office.odf import (
    CHART,
    DRAW,
    OFFICE,
    SLIDES,
    STYLE,
    TEXT,
    Control,
    control_of,
)
from odysseus_web_mcp.extract.office.odf_styles import Styles, points
from odysseus_web_mcp.extract.office.package import Package
from odysseus_web_mcp.extract.office.pieces import SecondReading
from odysseus_web_mcp.extract.office.slide_order import ShapeBox, in_reading_order
from odysseus_web_mcp.extract.office.writing import comment, slide_heading, tick
from odysseus_web_mcp.extract.sheets import ods_styles

_CLASS = f"{SLIDES}class"
_LINES = (f"{TEXT}p", f"{TEXT}h")
_NEVER_SHOWN = (
    *("{*}tracked-changes", "{*}ruby-text", "{*}binary-data", "{*}script", "{*}page-number"),
    *("{*}index-title-template", "{*}notes-configuration", f"{TEXT}number", "{*}page-thumbnail"),
)
_BLOCK_TAG = re.compile(
    r"</?\w+:[ph]\b[^<>]*>|<\w+:(?:note-citation|desc|title)\b[^<>]*>[^<]*"
    r"|<(?:\w+:)?math\b(?:[^<]++|<(?!/?(?:\w+:)?math\b))*+"
)
_SPACE_TAG = re.compile(r"<\w+:(?:s|tab|line-break)(?: [^<>]*)?/>")
_MEDIA_TYPE = re.compile(r"mimetype=[\"'](application/vnd\.oasis\.opendocument\.[\w-]+)")
_AREA = re.compile(r"^local-table\.\$?([A-Z])\$?(\d{1,7})(?::[\w-]*\.\$?([A-Z])\$?(\d{1,7}))?$")
_MAX_SERIES = 200
_DECLARATION = re.compile(r"\A\s*<\?xml[^<>]*>")


def zipped_flat_file(source: str) -> bytes:
    """A flat file, such as an fodt, is a whole package in one XML document."""
    media_type = _MEDIA_TYPE.search(source, 0, 20_000)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as package:
        package.writestr("mimetype", media_type[1] if media_type else "")
        package.writestr("META-INF/manifest.xml", "<manifest/>")
        package.writestr("content.xml", _DECLARATION.sub("", source))
    return packed.getvalue()


def prepare_opendocument(package: Package) -> SecondReading:
    reading = SecondReading()
    content, shared = package.xml("content.xml"), package.xml("styles.xml")
    body = content.find("{*}body/*")
    if body is None:
        return reading
    content.tag = f"{OFFICE}document-content"
    if local_name(body) == "drawing":
        body.tag = f"{OFFICE}presentation"
    masters = [page for root in (shared, content) for page in root.iter("{*}master-page")]
    styles = Styles(shared, content)
    for root in (shared, content):
        _carry_numerals(root)
        etree.strip_elements(root, *_NEVER_SHOWN, with_tail=False)
    for cell in body.iter("{*}covered-table-cell"):
        reading.leave_out("".join(cell.itertext()))
        cell[:] = []
    _write_controls(body)
    _insert_charts(package, body, reading)
    styles.apply(body, masters, reading)
    for note in list(body.iter("{*}annotation")):
        said = comment(note.findtext("{*}creator") or "", _text(note))
        note.clear(keep_tail=True)
        if next(note.iterancestors(*_LINES), None) is None:
            _add_frame(note.getparent(), said)
        else:
            note.tag, note.text = f"{TEXT}span", said
    if local_name(body) == "presentation":
        for number, page in enumerate(body.iterfind("{*}page"), 1):
            _prepare_slide(page, number, styles, reading)
    else:
        _frame_shapes(body)
        own_styles = Styles(shared, shared if len(shared) else content)
        for side, part in _margins(_in_use(masters, content, shared)):
            own_styles.apply(part, masters, reading)
            reading.margins.append((side, _text(part)))
    markup = _SPACE_TAG.sub(" ", etree.tostring(body, encoding="unicode"))
    reading.passages += passages_of(markup, _BLOCK_TAG)
    return reading


def _in_use(masters: list[Element], *roots: Element) -> list[Element]:
    """A file keeps page styles, with their headers, that none of its pages has."""
    marks = (x for root in roots for x in root.iter("{*}style"))
    names = {"Standard", *(attribute(x, "master-page-name") for x in marks)}
    names |= {attribute(x, "next-style-name") for x in masters}
    if not any(attribute(x, "name") == "Standard" for x in masters):
        names |= {attribute(x, "name") for x in masters[:1]}
    return [master for master in masters if attribute(master, "name") in names]


def _margins(masters: list[Element]) -> Iterator[tuple[str, Element]]:
    for part in (part for master in masters for part in master):
        side = local_name(part).partition("-")[0]
        if side in ("header", "footer") and attribute(part, "display") != "false":
            yield side, part


def _prepare_slide(page: Element, number: int, styles: Styles, reading: SecondReading) -> None:
    title = page.find(f"{{*}}frame[@{_CLASS}='title']")
    if title is not None:
        page.remove(title)
    edges = ShapeBox(0, 0, *styles.page_size)
    for shape in [*page.iterfind(f".//{DRAW}g/{DRAW}*"), *page.iterchildren(f"{DRAW}*")]:
        box = _box(shape)
        if box and not box.overlaps(edges):
            reading.leave_out(_text(shape))
            remove(shape)
    placed = []
    for shape in list(page.iterchildren(f"{DRAW}*")):
        box, text = _box(shape), _text(shape)
        if shape.get(_CLASS) in ("page-number", "date-time"):
            remove(shape)
        else:
            placed.append((box if text else None, shape))
    page.extend([*in_reading_order(placed), *page.findall("{*}notes")])
    is_hidden = styles.of(page).get("visibility") == "hidden"
    name = slide_heading(number, "" if title is None else _text(title), is_hidden)
    heading = _add_frame(page, name)
    heading.set(_CLASS, "title")
    page.insert(0, heading)


def _box(shape: Element) -> ShapeBox | None:
    x, y, width, height = (points(attribute(shape, x)) for x in ("x", "y", "width", "height"))
    if x is None or y is None or width is None or height is None:
        return None
    return ShapeBox(x, y, x + width, y + height)


def _frame_shapes(body: Element) -> None:
    """The converter runs a shape's text into the paragraph that holds it, but not a frame's."""
    for shape in list(body.iter(f"{DRAW}*")):
        lines = list(shape.iterchildren(f"{TEXT}*"))
        if lines and local_name(shape) not in ("text-box", "image"):
            shape.clear(keep_tail=True)
            shape.tag = f"{DRAW}frame"
            add_child(shape, "text-box").extend(lines)
    etree.strip_tags(body, f"{DRAW}g", f"{DRAW}a")


def _write_controls(body: Element) -> None:
    """The ticks and chosen entries of a form."""
    controls = {attribute(x, "id"): x for x in body.iterfind(".//{*}forms//{*}form/*")}
    for mark in list(body.iter("{*}fieldmark", f"{DRAW}control")):
        control = controls.pop(attribute(mark, "control"), None)
        value = _field_value(mark) if control is None else _control_value(control_of(control))
        if value and next(mark.iterancestors(*_LINES), None) is None:
            mark.addprevious(_add_frame(mark.getparent(), value))
        elif value:
            mark.clear(keep_tail=True)
            mark.tag, mark.text = f"{TEXT}span", value
    etree.strip_elements(body, "{*}forms", with_tail=False)


def _field_value(mark: Element) -> str:
    values = [(attribute(each, "name"), attribute(each, "value")) for each in mark]
    if attribute(mark, "type").endswith("CHECKBOX"):
        return tick(("Checkbox_Checked", "true") in values)
    entries = (value for name, value in values if name == "Dropdown_ListEntry")
    chosen = dict(values).get("Dropdown_Selected")
    return next((entry for number, entry in enumerate(entries) if str(number) == chosen), "")


def _control_value(control: Control) -> str:
    if control.kind in ("checkbox", "radio"):
        return f"{tick(control.is_ticked)} {control.label} "
    if control.kind in ("hidden", "password"):
        return ""
    return control.chosen or control.typed or control.label


def _carry_numerals(root: Element) -> None:
    for level in root.iter("{*}list-level-style-number", "{*}outline-level-style"):
        style = numerals.style_of_sample(attribute(level, "num-format"))
        if style and attribute(level, "display-levels") in ("", "1"):
            before, after = numerals.around_number(style)
            level.set(f"{STYLE}num-prefix", attribute(level, "num-prefix") + before)
            level.set(f"{STYLE}num-suffix", after + attribute(level, "num-suffix"))


def _insert_charts(package: Package, body: Element, reading: SecondReading) -> None:
    """A chart is a document of its own, with a table of its data."""
    seen = set()
    reading.has_embedded_objects = body.find(".//{*}object-ole") is not None
    for link in list(body.iterfind(".//{*}frame/{*}object")):
        part = posixpath.normpath(f"{attribute(link, 'href')}/content.xml")
        inner = link if not attribute(link, "href") or part in seen else package.xml(part)
        seen.add(part)
        chart = inner.find(f".//{CHART}chart")
        data = None if chart is None else chart.find("{*}table")
        if chart is None or data is None:
            reading.has_embedded_objects |= inner.find(".//{*}body") is not None
            continue
        etree.strip_elements(data, f"{TEXT}list", f"{DRAW}g")  # a label's parts, and its source
        for cell in data.iter("{*}table-cell"):
            if attribute(cell, "value") == "NaN":  # a gap
                cell.clear()
        _format_chart(inner, data)
        frame = link.getparent()
        title = " / ".join(_text(element) for element in chart.iter("{*}title"))
        line = next(frame.iterancestors(*_LINES), None)
        if line is None:  # on a slide, a frame holds a table
            frame.addprevious(_add_frame(frame.getparent(), title))
            frame[:] = [deepcopy(data)]
        else:
            line.addnext(deepcopy(data))
            frame.tail = f" {title} {frame.tail or ''}"
            link.clear()


def _format_chart(root: Element, data: Element) -> None:
    """A stored 0.15 may be 15%. A series has its own number format, or else that of its axis."""
    styles = ods_styles.OdsStyles()
    for listed in root.iter("{*}styles", "{*}automatic-styles"):
        styles.add(listed)
    plot = styles.properties(attribute(root.find(".//{*}plot-area"), "style-name"))
    axes = {attribute(x, "name"): attribute(x, "style-name") for x in root.iter("{*}axis")}
    if plot.get("percentage") == "true":  # the axis shows shares, not the values
        axes = {}
    rows = [row.findall("{*}table-cell") for row in data.iter("{*}table-row")]
    for series in islice(root.iter("{*}series"), _MAX_SERIES):
        area = _AREA.search(attribute(series, "values-cell-range-address"))
        names = (
            attribute(series, "style-name"),
            axes.get(attribute(series, "attached-axis") or "primary-y", ""),
        )
        name = next(filter(styles.has_format, names), "")
        if not (area and name):
            continue
        left, right = (ord(letter) - ord("A") for letter in (area[1], area[3] or area[1]))
        for row in rows[int(area[2]) - 1 : int(area[4] or area[2])]:
            for cell in row[left : right + 1]:
                with suppress(ValueError, OverflowError):
                    text = styles.cell(name, "float").show(float(attribute(cell, "value")))
                    cell.clear()
                    etree.SubElement(cell, f"{TEXT}p").text = text


def _text(element: Element) -> str:
    for space in element.iter(f"{TEXT}s", f"{TEXT}tab", f"{TEXT}line-break"):
        space.tail = f" {space.tail or ''}"
    outermost = (x for x in element.iter(*_LINES) if x.getparent().tag not in _LINES)
    return " ".join(" ".join("".join(line.itertext()) for line in outermost).split())


def _add_frame(parent: Element, text: str) -> Element:
    frame = etree.SubElement(parent, f"{DRAW}frame")
    etree.SubElement(add_child(frame, "text-box"), f"{TEXT}p").text = text.strip()
    return frame
