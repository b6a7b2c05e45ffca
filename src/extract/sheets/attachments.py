"""What an xlsx or xlsb keeps in parts beside a sheet: comments, text boxes, figures and ticks."""

import posixpath

from lxml import etree

from odysseus_web_mcp.extract.office.elements import (
    Element,
    attribute,
    is_first_visit,
    is_hidden_vml,
    is_on,
    parse_leniently,
    text_of,
)
from odysseus_web_mcp.extract.office.package import Package
from odysseus_web_mcp.extract.office.runs import fix_drawing_runs
from odysseus_web_mcp.extract.office.writing import EMBEDDED_OBJECT, inline
from odysseus_web_mcp.extract.positions import write_positions
from odysseus_web_mcp.extract.sheets.sheet import Sheet, areas, number_in
from odysseus_web_mcp.extract.word_check import missing
from odysseus_web_mcp.markdown.marks import figure
from odysseus_web_mcp.text.characters import one_line

_SHAPES = ("{*}sp", "{*}pic", "{*}graphicFrame")
_SHEET_KINDS = ("worksheet", "chartsheet", "dialogsheet", "xlMacrosheet", "xlIntlMacrosheet")


def sheet_parts(package: Package, main: str) -> dict[str, str]:
    """By id."""
    return dict(item for kind in _SHEET_KINDS for item in package.related(main, kind).items())


def book_part(package: Package, main: str, kind: str) -> str:
    """Some writers don't list a part that has its usual name."""
    usual = package.resolve(posixpath.dirname(main), kind + posixpath.splitext(main)[1])
    listed = package.related_part(main, kind)
    return listed if listed in package.names else usual


def add_attachments(sheet: Sheet, package: Package, part: str) -> None:
    for drawing in set(package.related(part, "drawing").values()):
        _add_drawing(sheet, package, drawing)
    for drawing in set(package.related(part, "vmlDrawing").values()):
        _add_controls(sheet, package.read(drawing))
    if any(package.related(part, kind) for kind in ("oleObject", "package", "control")):
        sheet.warnings.append(EMBEDDED_OBJECT)
    threads: dict[str, list[str]] = {}
    for name in package.related(part, "threadedComment").values():
        for comment in package.xml(name).iter("{*}threadedComment"):
            threads.setdefault(comment.get("ref", ""), []).append(comment.findtext("{*}text") or "")
    if part.endswith(".xml"):
        for name in package.related(part, "comments").values():
            for comment in package.xml(name).iter("{*}comment"):  # a thread has a wordy copy here
                threads.setdefault(comment.get("ref", ""), [text_of(comment)])
    for reference, comments in threads.items():
        for area in areas(reference)[:1]:
            for text in comments:
                sheet.add_comment(area.top, area.left, text)


def _add_drawing(sheet: Sheet, package: Package, part: str) -> None:
    root = _as_shown(package.xml(part))
    charts = package.related(part, "chart") | package.related(part, "chartEx")
    inner = {*charts.values(), *package.related(part, "diagramData").values()}
    targets = package.targets(part)
    for shape in root.iter(*_SHAPES):
        if text_of(shape):
            urls = (targets.get(attribute(link, "id"), "") for link in shape.iter("{*}hlinkClick"))
            sheet.add_note("Text box", " ".join([text_of(shape), *filter(_is_web, urls)]))
            continue
        captions = [about.get("descr", "") for about in shape.iter("{*}cNvPr")]
        for chart in shape.iter("{*}chart"):  # its numbers are in the cells
            titles = _as_shown(package.xml(charts.pop(attribute(chart, "id"), ""))).iter("{*}title")
            captions += map(_title, titles)
        caption = "; ".join(dict.fromkeys(filter(None, map(_line, captions))))
        if caption:
            sheet.notes.append(figure(caption))
    # Whatever else is drawn, such as a diagram or a chart's labels.
    inner |= {
        shapes for name in inner for shapes in package.related(name, "chartUserShapes").values()
    }
    roots = [root, *(_as_shown(package.xml(name)) for name in sorted(inner))]
    passages = (_line(text_of(paragraph)) for each in roots for paragraph in each.iter("{*}p"))
    sheet.notes += map(inline, missing(passages, "\n".join(sheet.notes)))


def _as_shown(drawing: Element) -> Element:
    if is_first_visit(drawing):
        fix_drawing_runs(drawing)
        etree.strip_elements(drawing, "{*}Fallback")  # it says that an old Excel lacks the shape
        for about in drawing.findall(".//{*}cNvPr[@hidden]"):
            shape = next(about.iterancestors(*_SHAPES, "{*}grpSp"), None)
            if shape is not None and is_on(about.get("hidden")):
                shape.clear()
    return drawing


def _line(text: str) -> str:
    return one_line(write_positions(text))


def _is_web(url: str) -> bool:
    return url.startswith(("http://", "https://"))


def _title(title: Element) -> str:
    """It is typed, or taken from a cell."""
    return text_of(title) or " ".join(value.text or "" for value in title.iter("{*}v"))


def _add_controls(sheet: Sheet, vml: bytes) -> None:
    # Excel's VML is often not well-formed: it leaves <br> open.
    root = parse_leniently(b"<root>%b</root>" % vml.split(b"?>", 1)[-1].replace(b"<br>", b" "))
    for control in root.iter("{*}ClientData"):
        kind, shape = control.get("ObjectType"), control.getparent()
        label = " ".join("".join(box.itertext()) for box in shape.iter("{*}textbox"))
        if kind == "Note" or is_hidden_vml(shape):
            continue
        anchor = (control.findtext("{*}Anchor") or "").replace(",", " ").split()[:3]
        numbers = [int(number_in(part)) for part in anchor]
        corner = (numbers[2], numbers[0]) if len(numbers) == 3 else None
        if kind in ("Checkbox", "Radio"):
            sheet.add_tick(corner, (control.findtext("{*}Checked") or "").strip() == "1", label)
        elif kind in ("Drop", "List"):
            chosen = int(number_in(control.findtext("{*}Sel")))
            source = (control.findtext("{*}FmlaRange") or "").strip()
            typed = [entry.text or "" for entry in control.iterfind("{*}ListItem")]
            if corner and source and chosen > 0:
                sheet.choices.append((corner, source, chosen))
            elif 0 < chosen <= len(typed):
                sheet.add_note("Drop-down", typed[chosen - 1])
        else:
            sheet.add_note("Text box", label)
