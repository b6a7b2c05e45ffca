"""Uses the order in which a file draws its lines, where liteparse's geometry goes wrong.

Most programs draw a column from top to bottom.
"""

from collections.abc import Sequence
from itertools import pairwise

from odysseus_web_mcp.extract.pdf.geometry import TextLine, group_rows, same_row
from odysseus_web_mcp.extract.pdf.layout.liteparse_layout import Region
from odysseus_web_mcp.text.characters import weight

_SHORTEST_PROSE = 20


def untangle_columns(regions: list[Region], lines: Sequence[TextLine]) -> list[Region]:
    """Follows the drawing where liteparse read across columns. Case: pdf-dev 140."""
    drawn = {line: index for index, line in enumerate(lines)}
    if not any(_crosses_columns(region, drawn) for region in regions if region.kind != "table"):
        return regions
    owner = {line: region for region in regions for line in region.lines}
    flows: list[list[Region]] = []  # unbroken runs of text, each cut where its region changes
    for last, line in pairwise([lines[0], *lines]):
        region = owner[line]
        if region.kind == "table":
            continue
        if not flows or owner[last].kind == "table" or not _flows_on(last, line):
            flows.append([])
        is_same_block = owner[last] is region and line.baseline > last.baseline
        if not flows[-1] or not (is_same_block or same_row(last, line)):
            flows[-1].append(Region(region.kind, region.box, depth=region.depth))
        flows[-1][-1].lines.append(line)
    flows += [[region] for region in regions if region.kind == "table" and region.lines]
    rank = {region: index for index, region in enumerate(regions)}
    flows.sort(key=lambda flow: rank[owner[flow[0].lines[0]]])
    return [region for flow in flows for region in flow]


def _flows_on(last: TextLine, line: TextLine) -> bool:
    step = line.baseline - last.baseline
    if abs(step) < 0.6 * last.size:
        return line.box.left > last.box.left
    if abs(line.size - last.size) > 0.1 * last.size:
        return False
    is_prose = line.text[0].islower() or weight(line.text) >= _SHORTEST_PROSE
    is_next_column = step < 0 and line.box.left > last.box.right and is_prose
    return is_next_column or (0 < step < 2.6 * last.size and line.box.overlap(last.box) > -40)


def _crosses_columns(region: Region, drawn: dict[TextLine, int]) -> bool:
    return any(
        abs(drawn[left] - drawn[right]) > 2
        and min(weight(left.text), weight(right.text)) >= 8
        and max(weight(left.text), weight(right.text)) >= _SHORTEST_PROSE
        for row in group_rows(region.lines)
        for left, right in pairwise(row)
    )
