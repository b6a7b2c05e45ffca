"""The lines that part a table's cells: strokes, thin bars, and the edges of shaded areas."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from odysseus_web_mcp.extract.pdf.geometry import Box, Drawing, TextLine, split_where, union

_NEAR = 3.0  # points; closer lines are one rule, and a smaller gap in a rule is none
_MOST_SHADES = 300  # of one colour; more make a picture
_MOST_RULES = 1500


class Rules(NamedTuple):
    across: list[Box]  # from the top
    down: list[Box]  # from the left

    def within(self, box: Box) -> "Rules":
        near = box.grown(_NEAR)
        return Rules(*([rule for rule in rules if rule.meets(near)] for rules in self))

    def between(self, top: float, bottom: float) -> list[Box]:
        """The horizontal ones."""
        start, end = (bisect_left(self.across, y, key=lambda r: r.top) for y in (top, bottom))
        return self.across[start:end]

    def walls(self, y: float) -> list[float]:
        """Where vertical ones pass this height."""
        return [rule.left for rule in self.down if rule.top < y < rule.bottom]


def find_rules(drawing: Drawing, lines: Sequence[TextLine]) -> Rules:
    strokes = [*drawing.strokes, *_shade_edges(drawing.shades)]
    across = _merged(box for box in strokes if box.width >= box.height)
    down = [*map(_flipped, _merged(_flipped(box) for box in strokes if box.width <= box.height))]
    if len(across) + len(down) > _MOST_RULES:
        return Rules([], [])
    rules = Rules(across, down)
    underlines = {
        rule
        for line in lines
        for rule in rules.between(line.box.y, line.baseline + 0.3 * line.size)
        if line.box.left - 1.5 < rule.left and rule.right < line.box.right + 0.35 * line.size
    }
    return Rules([rule for rule in across if rule not in underlines], down)


def _flipped(box: Box) -> Box:
    return Box(box.top, box.left, box.bottom, box.right)


def _shade_edges(shades: Iterable[tuple[str, Box]]) -> Iterator[Box]:
    """Only where the colour changes: a word processor paints one cell in several strips."""
    by_colour = defaultdict(list)
    for colour, box in shades:
        by_colour[colour].append(box)
    for boxes in by_colour.values():
        if len(boxes) > _MOST_SHADES:
            continue
        for box in boxes:
            left, top, right, bottom = box
            around = box.grown(0.3)
            near = [other for other in boxes if other.meets(around)]
            for edge, x, y in (
                (Box(left, top, right, top), box.x, around.top),
                (Box(left, bottom, right, bottom), box.x, around.bottom),
                (Box(left, top, left, bottom), around.left, box.y),
                (Box(right, top, right, bottom), around.right, box.y),
            ):
                if all(other.distance(x, y) for other in near):
                    yield edge


def _merged(strokes: Iterable[Box]) -> list[Box]:
    """Horizontal strokes as whole rules with no thickness."""
    from_top = sorted(strokes, key=lambda box: box.y)
    levels = split_where(from_top, lambda level, box: box.y - level[0].y > _NEAR)
    rules = []
    for level in levels:
        runs: list[list[Box]] = []
        right = float("-inf")
        for box in sorted(level):
            if box.left > right + _NEAR:
                runs.append([])
            runs[-1].append(box)
            right = max(right, box.right)
        rules += [Box(box.left, box.y, box.right, box.y) for box in map(union, runs)]
    return sorted((rule for rule in rules if rule.width > 2 * _NEAR), key=lambda rule: rule.top)


def lattices(rules: Rules) -> list[Box]:
    """The boxes of rules that cross or touch one another, smallest first."""
    groups: dict[Box, list[Box]] = {rule: [rule] for rule in rules.across}
    for wall in rules.down:
        own = [wall]
        for rule in rules.between(wall.top - _NEAR, wall.bottom + _NEAR):
            other = groups[rule]
            if other is not own and rule.left - _NEAR <= wall.left <= rule.right + _NEAR:
                own, other = (own, other) if len(own) > len(other) else (other, own)
                own += other
                groups.update(dict.fromkeys(other, own))
    distinct = {id(group): group for group in groups.values() if len(group) > 2}
    return sorted(map(union, distinct.values()), key=lambda box: box.area)


def stacks(rules: Rules) -> list[list[Box]]:
    """Horizontal rules of one width, one under another. The widest come first."""
    found: list[list[Box]] = []
    for rule in (rule for rule in rules.across if rule.width > 60):
        for stack in found:
            if abs(stack[0].left - rule.left) + abs(stack[0].right - rule.right) < 4 * _NEAR:
                stack.append(rule)
                break
        else:
            found.append([rule])
    return sorted((stack for stack in found if len(stack) > 1), key=lambda stack: -stack[0].width)
