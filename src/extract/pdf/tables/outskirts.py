"""Finds the parts of a table that lie outside its rules: labels, titles and last rows."""

from collections.abc import Sequence

from odysseus_web_mcp.extract.pdf.geometry import Box, TextLine, group_rows, union
from odysseus_web_mcp.extract.pdf.layout.paragraphs import CAPTION
from odysseus_web_mcp.extract.pdf.tables.columns import columns_under
from odysseus_web_mcp.extract.pdf.tables.grid import is_figure

_WIDEST_LABEL = 250
_MOST_TITLE_LINES = 8


def labels_beside(
    rows: Sequence[list[TextLine]], frame: Box, free: Sequence[TextLine]
) -> list[TextLine]:
    """The rules may frame only the figures, and leave each row's label to their left."""
    figures = sum(is_figure(row[0].words[:1]) for row in rows)
    if figures <= max(2, 0.6 * len(rows)):
        return []
    beside = Box(frame.left - _WIDEST_LABEL, frame.top, frame.left, frame.bottom)
    left = group_rows(line for line in free if beside.holds(line.box))
    baselines = {round(row[0].baseline) for row in rows}
    level = sum(len(row) == 1 and round(row[0].baseline) in baselines for row in left)
    return [line for row in left for line in row] if level >= 0.8 * max(len(left), figures) else []


def titles_above(
    box: Box, columns: Sequence[Box], free: Sequence[TextLine], least: float, is_framed: bool
) -> list[TextLine]:
    """`least` is how many columns a row must fill. A lone line counts only over the values."""
    above = group_rows(line for line in free if line.box.y < box.top and line.box.overlap(box) > 0)
    found: list[TextLine] = []
    waiting: list[TextLine] = []
    top = box.top
    for row in above[::-1][:_MOST_TITLE_LINES]:
        own = union(line.box for line in row)
        spans = [columns_under(line.box, columns) for line in row]
        if _is_apart(row, top - own.bottom, box) or any(len(s) > 1 and 0 in s for s in spans):
            break
        waiting, top = waiting + row, own.top
        filled = {index for span in spans for index in span}
        is_title = 0 not in filled and (bool(found) or not is_framed)
        if len(row) == 1 and len(filled) > 1 and own.x - box.x <= own.height:
            is_title = False  # a centred caption
        if is_title or (len(row) > 1 and len(filled) > least):
            found, waiting = found + waiting, []
        elif len(group_rows(waiting)) > 2:
            break
    return found


def rows_below(
    box: Box, columns: Sequence[Box], free: Sequence[TextLine], least: float, first_title: str
) -> list[TextLine]:
    """Those that keep to the columns, up to the titles of another table."""
    found: list[TextLine] = []
    waiting: list[TextLine] = []
    bottom = box.bottom
    for row in group_rows(ln for ln in free if ln.box.y > box.bottom and ln.box.overlap(box) > 0):
        own = union(line.box for line in row)
        spans = [columns_under(line.box, columns) for line in row]
        if _is_apart(row, own.top - bottom, box) or max(map(len, spans)) > 1:
            break
        if row[0].text == first_title or len(group_rows(waiting)) > 2:
            break
        waiting, bottom = waiting + row, own.bottom
        if len(row) > 1 and len({index for span in spans for index in span}) > least:
            found, waiting = found + waiting, []
    return found


def _is_apart(row: list[TextLine], gap: float, box: Box) -> bool:
    size = row[0].size
    is_outside = row[0].box.left < box.left - 2 * size or row[-1].box.right > box.right + 2 * size
    return gap > 1.2 * size or is_outside or bool(CAPTION.match(row[0].text))
