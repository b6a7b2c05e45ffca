"""Each of a chart's values stays beside its own label."""

from lxml import etree

from odysseus_web_mcp.extract.office.charts import drawing_passages
from tests.extract.office.test_documents import blocks
from tests.support.office import OOXML, RELATIONS, make_docx, relations

CHART = f"{OOXML}/drawingml/2006/chart"


def points(*values):
    return "".join(f'<pt idx="{n}"><v>{x}</v></pt>' for n, x in enumerate(values) if x is not None)


def numbers(name, *values):
    return f"<{name}><numRef><numCache>{points(*values)}</numCache></numRef></{name}>"


def series(name, *parts):
    return (
        f"<ser><tx><strRef><strCache>{points(name)}</strCache></strRef></tx>{''.join(parts)}</ser>"
    )


def with_chart(kind, *all_series):
    plot = f"<plotArea><{kind}>{''.join(all_series)}</{kind}></plotArea>"
    parts = {
        "word/_rels/document.xml.rels": relations(("chart", "chart.xml")),
        "word/chart.xml": f'<chartSpace xmlns="{CHART}"><chart>{plot}</chart></chartSpace>',
    }
    link = f'<chart xmlns="{CHART}" xmlns:r="{RELATIONS}" r:id="r0"/>'
    return blocks(make_docx(f"<w:p><w:r><w:drawing>{link}</w:drawing></w:r></w:p>", parts))


def rows(*chart):
    table = with_chart(*chart)[-1]
    return [row.strip("| ") for row in table.splitlines()[2:]]


def test_a_gap_moves_no_value_to_another_year():
    years = numbers("cat", 2021, 2022, 2023)
    north, south = numbers("val", 1, None, 3), numbers("val", None, 5, 6)
    shown = rows("lineChart", series("North", years, north), series("South", years, south))
    assert shown == ["2021 | 1", "2022 |  | 5", "2023 | 3 | 6"]


def test_scattered_points_keep_their_own_places_and_sizes():
    first = series("A", numbers("xVal", 1), numbers("yVal", 10), numbers("bubbleSize", 4))
    second = series("B", numbers("xVal", 7, 8), numbers("yVal", 70, 80))
    assert rows("bubbleChart", first, second) == ["A: 1 | 10 (size 4)", "B: 7 | 70", "B: 8 | 80"]


def test_a_quarter_keeps_its_year():
    levels = f"<lvl>{points('Q3', 'Q4', 'Q1')}</lvl><lvl>{points(2023, None, 2024)}</lvl>"
    labels = (
        f"<cat><multiLvlStrRef><multiLvlStrCache>{levels}</multiLvlStrCache></multiLvlStrRef></cat>"
    )
    shown = rows("barChart", series("A", labels, numbers("val", 1, 2, 3)))
    assert shown == ["2023 / Q3 | 1", "2023 / Q4 | 2", "2024 / Q1 | 3"]


def test_a_waterfall_pairs_its_labels_and_values():
    chart = etree.fromstring(
        '<chartSpace xmlns="x"><chartData><data><strDim><lvl><pt idx="0">Pay</pt>'
        '<pt idx="1">Tax</pt></lvl></strDim><numDim><lvl formatCode="0%"><pt idx="1">-0.2</pt>'
        "</lvl></numDim></data></chartData><txData><v>Margin</v></txData></chartSpace>"
    )
    assert list(drawing_passages(chart)) == ["Margin", "Tax: -20%"]


def test_a_diagram_keeps_its_exponents_and_parts_its_lines():
    diagram = f'xmlns="{OOXML}/drawingml/2006/diagram" xmlns:a="{OOXML}/drawingml/2006/main"'
    lines = (
        '<a:p><a:r><a:t>10</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>6</a:t></a:r></a:p>'
        "<a:p><a:r><a:t>20</a:t></a:r><a:br/><a:r><a:t>30</a:t></a:r></a:p>"
    )
    parts = {
        "word/_rels/document.xml.rels": relations(("diagramData", "d.xml")),
        "word/d.xml": f"<dataModel {diagram}><ptLst><pt><t>{lines}</t></pt></ptLst></dataModel>",
    }
    link = f'<relIds {diagram} xmlns:r="{RELATIONS}" r:dm="r0"/>'
    body = make_docx(f"<w:p><w:r><w:drawing>{link}</w:drawing></w:r></w:p>", parts)
    assert blocks(body) == ["- 10^6 20 30"]


def test_a_label_typed_on_a_scattered_point_stays():
    label = f'<dLbls><p xmlns="{OOXML}/drawingml/2006/main"><r><t>Outlier</t></r></p></dLbls>'
    first = series("A", numbers("xVal", 1), numbers("yVal", 10))
    second = series("B", label, numbers("xVal", 7), numbers("yVal", 70))
    assert "Outlier" in with_chart("scatterChart", first, second)
