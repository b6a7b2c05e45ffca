"""The charts and diagrams of a docx or pptx.

The converter lists a chart's points in turn, under the first series' labels. A file leaves out the
points that are gaps, and each series may have labels of its own. So the points are lined up first.
"""

from collections.abc import Iterator
from contextlib import suppress

from odysseus_web_mcp.extract.office.elements import OFF, Element, add_child, is_first_visit
from odysseus_web_mcp.extract.office.number_formats import cell_formatter
from odysseus_web_mcp.extract.office.package import Package
from odysseus_web_mcp.extract.office.runs import fix_drawing_runs

_Points = dict[int, str]  # by their place in the series
_MAX_GAPS = 10_000
_MAX_LEVELS = 10
_MAX_LABEL_CHARS = 200  # of one that is repeated


def format_charts(package: Package, part: str) -> None:
    """A stored 45292 may be a date, and 0.15 be 15%."""
    for chart in map(package.xml, set(package.related(part, "chart").values())):
        system = chart.find("{*}date1904")
        is_1904 = system is not None and system.get("val") not in OFF
        for numbers in chart.iter("{*}numCache", "{*}numLit"):
            code = numbers.findtext("{*}formatCode", "")
            for element in numbers.iterfind("{*}formatCode"):
                element.text = "General"  # so that it is applied once
            for value in numbers.iter("{*}v"):
                value.text = _number(value.text or "", code, is_1904)
        _line_up(chart)


def _number(text: str, code: str, is_1904: bool = False) -> str:
    with suppress(ValueError, OverflowError):
        return cell_formatter(code, is_1904)(float(text))
    return text


def _line_up(chart: Element) -> None:
    series = chart.findall(".//{*}plotArea/*/{*}ser")
    labels: list[_Points] = []
    shared: _Points = {}
    for each in series:
        shared = _labels(_levels(each, "cat")) or shared
        labels.append(_labels(_levels(each, "xVal")) or shared)
    values = list(map(_values, series))
    rows: _Points = {}
    is_one_axis = True
    for names, own in zip(labels, values, strict=True):
        for place in own.keys() | (() if rows else names.keys()):
            name = names.get(place, "" if names else str(place + 1))
            is_one_axis &= rows.setdefault(place, name) == name
    if is_one_axis and len(rows) * len(series) < sum(map(len, values)) + _MAX_GAPS:
        places = sorted(rows)
        for each, own in zip(series, values, strict=True):
            _write_series(each, [(rows[place], own.get(place, "")) for place in places])
        return
    points = []  # a row for each
    for number, (each, names, own) in enumerate(zip(series, labels, values, strict=True), 1):
        name = " ".join(x.text or "" for x in each.iterfind("{*}tx//{*}v"))[:_MAX_LABEL_CHARS]
        for place, value in sorted(own.items()):
            label = names.get(place, str(place + 1))[:_MAX_LABEL_CHARS]
            points.append((f"{name or f'Series {number}'}: {label}", value))
    typed_labels = [label for each in series for label in each.iterfind("{*}dLbls")]
    for each in series[1:]:
        each.getparent().remove(each)
    series[0][:] = typed_labels
    add_child(series[0], "tx", "strRef", "strCache", "pt", "v").text = "Value"
    _write_series(series[0], points)


def _levels(series: Element, *names: str) -> list[_Points]:
    """The innermost comes first: quarters, then their years."""
    holders = (holder for name in names for holder in series.iterfind(f"{{*}}{name}"))
    lists = dict.fromkeys(x.getparent() for holder in holders for x in holder.iter("{*}pt"))
    return list(map(_points, lists))[:_MAX_LEVELS]


def _points(parent: Element) -> _Points:
    points = {}
    for number, point in enumerate(parent.iterchildren("{*}pt")):
        place = point.get("idx", "")[:10]
        points[int(place) if place.isdecimal() else number] = "".join(point.itertext()).strip()
    return points


def _labels(levels: list[_Points]) -> _Points:
    """An outer label is stored once, and holds until the next."""
    labels, outer = {}, [""] * len(levels[1:])
    for place in sorted(set().union(*levels)):
        pairs = zip(levels[1:], outer, strict=True)
        outer = [level.get(place, last)[:_MAX_LABEL_CHARS] for level, last in pairs]
        labels[place] = " / ".join(filter(None, [*reversed(outer), levels[0].get(place)]))
    return labels


def _values(series: Element) -> _Points:
    values = _labels(_levels(series, "val", "yVal"))
    for place, size in _labels(_levels(series, "bubbleSize")).items():
        values[place] = f"{values.get(place, '')} (size {size})"
    return values


def _write_series(series: Element, points: list[tuple[str, str]]) -> None:
    for old in list(series.iterchildren("{*}cat", "{*}val", "{*}xVal", "{*}yVal", "{*}bubbleSize")):
        series.remove(old)
    labels = add_child(series, "cat", "strRef", "strCache")
    values = add_child(series, "val", "numRef", "numCache")
    for place, point in enumerate(points):
        for parent, text in zip((labels, values), point, strict=True):
            element = add_child(parent, "pt")
            element.set("idx", str(place))
            add_child(element, "v").text = text or " "


def drawn_parts(package: Package, part: str, root: Element) -> Iterator[Element]:
    """The charts and diagrams drawn under `root`, and their shapes, edited to be as shown."""
    ids = {value for link in root.iter("{*}chart", "{*}relIds") for value in link.values()}
    kinds = ("chart", "chartEx", "diagramData")
    names = (
        name for kind in kinds for key, name in package.related(part, kind).items() if key in ids
    )
    for name in dict.fromkeys(names):
        for each in map(package.xml, (name, *package.related(name, "chartUserShapes").values())):
            if is_first_visit(each):
                fix_drawing_runs(each)
                _part_lines(each)
            yield each


def _part_lines(root: Element) -> None:
    """The converter runs the lines of a title or a box together."""
    last = None
    for element in root.iter("{*}p", "{*}br", "{*}t"):
        if element.tag.endswith("}t"):
            last = element if element.text else last
        elif last is not None:
            last.text, last = f"{last.text} ", None


def drawing_passages(root: Element) -> Iterator[str]:
    for paragraph in root.iter("{*}p"):
        parts = (e for e in paragraph.iter("{*}t", "{*}br") if "drawingml" in e.tag)
        text = "".join(" " if part.tag.endswith("}br") else part.text or "" for part in parts)
        if not (text.startswith("[") and paragraph.find("{*}fld") is not None):  # "[VALUE]"
            yield text
    yield from (name.text or "" for name in root.iterfind(".//{*}txData/{*}v"))
    for data in root.iterfind("{*}chartData/{*}data"):  # a newer kind, such as a waterfall
        labels = _labels(list(map(_points, data.findall("{*}strDim/{*}lvl")[:_MAX_LEVELS])))
        for level in data.findall("{*}numDim/{*}lvl")[:_MAX_LEVELS]:
            code = level.get("formatCode", "")
            pairs = ((labels.get(at), _number(text, code)) for at, text in _points(level).items())
            yield "; ".join(": ".join(filter(None, pair)) for pair in pairs)
