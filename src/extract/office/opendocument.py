"""Edits an odt or odp so that the converter keeps what it would lose, and drops hidden text."""

import posixpath
from copy import deepcopy

from lxml import etree

from odysseus_web_mcp.extract.office.package import Element, Package, add_child, attribute
from odysseus_web_mcp.extract.office.runs import in_font, position_at
from odysseus_web_mcp.extract.office.word import repeat_nested_tables
from odysseus_web_mcp.extract.office.writing import comment, slide_heading
from odysseus_web_mcp.extract.positions import in_position

_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_CHART = "{urn:oasis:names:tc:opendocument:xmlns:chart:1.0}chart"
_CLASS = "{urn:oasis:names:tc:opendocument:xmlns:presentation:1.0}class"


def prepare_opendocument(package: Package) -> None:
    content = package.xml("content.xml")
    _apply_styles(content, package.xml("styles.xml"))
    for note in list(content.iter("{*}annotation")):
        said = comment(note.findtext("{*}creator") or "", _text(note))
        line = next(note.iterancestors(f"{_TEXT}p", f"{_TEXT}h"), None)
        note.clear(keep_tail=True)
        if line is None:
            _add_frame(note.getparent(), said)
        else:  # at the paragraph's end, so that it splits no sentence
            etree.SubElement(line, f"{_TEXT}span").text = said
    repeat_nested_tables(content, "{*}table", "{*}table-row")
    _insert_charts(package, content)
    for number, page in enumerate(content.iterfind(".//{*}presentation/{*}page"), 1):
        title = page.find(f"{{*}}frame[@{_CLASS}='title']")
        if title is not None:
            page.remove(title)
        heading = _add_frame(page, slide_heading(number, "" if title is None else _text(title)))
        heading.set(_CLASS, "title")
        page.insert(0, heading)
    for field in list(content.iter(f"{_TEXT}page-number")):
        field.clear(keep_tail=True)  # holds only a placeholder


def _apply_styles(content: Element, shared_styles: Element) -> None:
    positions, fonts, hidden = {}, {}, set()
    for style in (*shared_styles.iter("{*}text-properties"), *content.iter("{*}text-properties")):
        name = attribute(style.getparent(), "name")
        positions[name] = position_at(attribute(style, "text-position"))
        fonts[name] = attribute(style, "font-name").rstrip("0123456789")  # as in "Symbol1"
        if attribute(style, "display") == "none":
            hidden.add(name)
    for element in list(content.iter(f"{_TEXT}span", f"{_TEXT}p")):
        name = element.get(f"{_TEXT}style-name")
        if name in hidden:
            element.clear(keep_tail=True)
        elif element.text:
            shown = in_font(element.text, fonts.get(name, ""))
            element.text = in_position(shown, positions.get(name, ""))


def _insert_charts(package: Package, content: Element) -> None:
    """A chart is a document of its own, with a table of its data."""
    seen = set()
    for link in list(content.iterfind(".//{*}frame/{*}object")):
        part = posixpath.normpath(f"{attribute(link, 'href')}/content.xml")
        chart = None if part in seen else package.xml(part).find(f".//{_CHART}")
        seen.add(part)
        data = None if chart is None else chart.find("{*}table")
        if chart is None or data is None:
            continue
        frame = link.getparent()
        title = " / ".join(_text(element) for element in chart.iter("{*}title"))
        line = next(frame.iterancestors(f"{_TEXT}p", f"{_TEXT}h"), None)
        if line is None:  # on a slide, a frame holds a table
            frame.addprevious(_add_frame(frame.getparent(), title))
            frame[:] = [deepcopy(data)]
        else:
            line.addnext(deepcopy(data))
            frame.tail = f" {title} {frame.tail or ''}"


def _text(element: Element) -> str:
    for space in element.iter(f"{_TEXT}s", f"{_TEXT}tab", f"{_TEXT}line-break"):
        space.text = " "
    lines = ("".join(line.itertext()) for line in element.iter(f"{_TEXT}p", f"{_TEXT}h"))
    return " ".join(" ".join(lines).split())


def _add_frame(parent: Element, text: str) -> Element:
    box = add_child(parent, "frame", "text-box")
    etree.SubElement(box, f"{_TEXT}p").text = text.strip()
    return box.getparent()
