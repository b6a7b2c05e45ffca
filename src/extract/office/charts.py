"""The charts and diagrams of a docx or pptx."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta

from odysseus_web_mcp.extract.office.number_formats import formatter, is_date_format, plain_number
from odysseus_web_mcp.extract.office.package import Element, Package


def format_charts(package: Package, part: str) -> None:
    """A stored 45292 may be a date, and 0.15 be 15%."""
    for chart in map(package.xml, set(package.related(part, "chart").values())):
        system = chart.find("{*}date1904")
        is_1904 = system is not None and system.get("val") not in ("0", "false")
        day_zero = date(1904, 1, 1) if is_1904 else date(1899, 12, 30)
        for axis in chart.iter("{*}xVal", "{*}yVal"):  # the converter skips scattered points
            axis.tag = axis.tag.replace("}xVal", "}cat").replace("}yVal", "}val")
        for numbers in chart.iter("{*}numCache", "{*}numLit"):
            element = numbers.find("{*}formatCode")
            if element is None:
                continue
            code, element.text = element.text or "", "General"  # so that it is applied once
            show, is_date = formatter(code) or plain_number, is_date_format(code)
            for value in numbers.iter("{*}v") if code != "General" else ():
                with suppress(ValueError, OverflowError):
                    number = float(value.text or "")
                    value.text = str(day_zero + timedelta(number)) if is_date else show(number)


def drawn_parts(package: Package, part: str, root: Element) -> Iterator[Element]:
    """The charts and diagrams that are still drawn under `root`, and the shapes on those charts."""
    ids = {value for link in root.iter("{*}chart", "{*}relIds") for value in link.values()}
    kinds = ("chart", "chartEx", "diagramData")
    names = (
        name for kind in kinds for key, name in package.related(part, kind).items() if key in ids
    )
    for name in dict.fromkeys(names):
        yield from map(package.xml, (name, *package.related(name, "chartUserShapes").values()))


def drawing_passages(root: Element) -> Iterator[str]:
    for paragraph in root.iter("{*}p"):
        parts = (e for e in paragraph.iter("{*}t", "{*}br") if "drawingml" in e.tag)
        text = "".join(" " if part.tag.endswith("}br") else part.text or "" for part in parts)
        if not (text.startswith("[") and paragraph.find("{*}fld") is not None):  # "[VALUE]"
            yield text
    for level in root.iterfind("{*}chartData/{*}data/*/{*}lvl"):  # a newer kind of chart
        yield ", ".join(point.text or "" for point in level)
