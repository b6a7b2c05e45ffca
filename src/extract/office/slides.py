"""Edits a pptx so that each slide starts with a numbered heading, and keeps its comments."""

from lxml import etree

from odysseus_web_mcp.extract.office.charts import format_charts
from odysseus_web_mcp.extract.office.package import Element, Package, add_child, attribute, text_of
from odysseus_web_mcp.extract.office.runs import fix_drawing_runs
from odysseus_web_mcp.extract.office.writing import comment, slide_heading

_DRAWING = etree.Element("{http://schemas.openxmlformats.org/drawingml/2006/main}p")


def prepare_pptx(package: Package) -> None:
    main = package.main_part
    parts = package.related(main, "slide")
    for number, entry in enumerate(package.xml(main).iterfind("{*}sldIdLst/{*}sldId"), 1):
        part = parts.pop(attribute(entry, "id"), "")
        slide = package.xml(part)
        shapes = slide.find(".//{*}spTree")
        if shapes is None:
            continue
        for mark in shapes.xpath(".//*[local-name()='cNvPr'][@hidden='1' or @hidden='true']"):
            shape = mark.getparent().getparent()
            if shape is not shapes:
                shape.getparent().remove(shape)
        for root in (slide, *map(package.xml, package.related(part, "notesSlide").values())):
            fix_drawing_runs(root)
        format_charts(package, part)
        heading = slide_heading(number, _take_title(shapes), slide.get("show") in ("0", "false"))
        shapes.insert(0, _add_shape(shapes, heading, is_title=True))
        for comments in package.related(part, "comments").values():
            for element in package.xml(comments).iter("{*}cm"):
                _add_shape(shapes, comment("", element.findtext("{*}text") or text_of(element)))


def _take_title(shapes: Element) -> str:
    for placeholder in shapes.iterfind(".//{*}sp/{*}nvSpPr/{*}nvPr/{*}ph"):
        if placeholder.get("type") in ("title", "ctrTitle"):
            shape = next(placeholder.iterancestors("{*}sp"))
            shape.getparent().remove(shape)
            return text_of(shape)
    return ""


def _add_shape(shapes: Element, text: str, is_title: bool = False) -> Element:
    shape = add_child(shapes, "sp")
    if is_title:
        add_child(shape, "nvSpPr", "nvPr", "ph").set("type", "title")
    add_child(add_child(shape, "txBody"), "p", "r", "t", like=_DRAWING).text = text.strip()
    return shape
