"""Finds tables that are laid out with <div>s, and gives their parts the roles of a table.

The markup must hint at one: a grid with a number of columns, a box named as a table, or a run of
rows. Cards and menus are laid out so too, so every cell must be a few plain words, and the first
row must read as a header unless the box is named as a table. Case: div-grid-table.
"""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from odysseus_web_mcp.extract.html.walk.visibility import Attributes

Rows = list[list[LexborNode]]

HINT = re.compile(
    r"[tT]able(?!t)|grid-cols-|row(?<![a-z]row)(?<!flex-row)\b|Row\b|tr(?<![a-z]tr)\b"
)
TAGS = frozenset({"div", "section", "ul", "li", "dl"})
_TABLE = re.compile(r"table(?![-_ ]*(?:t|of|cell|row|head|body|col))", re.IGNORECASE)
_GROUP = re.compile("head|body|foot|group|rows", re.IGNORECASE)
_HEADER = re.compile(r"head|bold|font-medium|uppercase|\bth\b|font-weight: ?[6-9]", re.IGNORECASE)
_COLUMNS_CLASS = re.compile(r"grid-cols-(?:(\d{1,2})\b|\[([^\]]+)\])")
_COLUMNS_STYLE = re.compile(r"grid-template-columns\s*:([^;!]{1,300})")
_REPEAT = re.compile(r"repeat\(\s*(\d{1,2})\s*,([^()]*)\)")
_NOT_A_TRACK = re.compile(r"\[[^\]]*\]|(?<!repeat)\([^()]*\)")
_INLINE = """span b strong i em small sup sub code a br abbr time s del svg path use circle line
    polyline rect title p div -comment"""
_CELL_TAGS = frozenset([*_INLINE.split(), "li", "dt", "dd"])
_MAX_CELL_NODES = 8
_MAX_CELL_CHARS = 160
_MAX_COLUMNS = 20


def columns_in(style: str) -> int:
    """Of a grid. 0 if the width of the screen decides."""
    stated = _COLUMNS_STYLE.search(style)
    if stated is None or "auto-fi" in stated[1]:
        return 0
    tracks = _NOT_A_TRACK.sub(" ", stated[1])
    return len(_REPEAT.sub(lambda repeat: f" {repeat[2]} " * int(repeat[1]), tracks).split())


def may_be_table(node: LexborNode) -> bool:
    """A first look: it starts with two cells, or with a row of them."""
    parts = _children(node, 2)
    return len(parts) == 2 and all(map(_is_cell, _children(parts[0], 2) or parts))


def declare_table(node: LexborNode, attributes: Attributes) -> bool:
    """Whether it is a table, or the first row of one. It then holds the rows, with their roles."""
    classes, style = (attributes.get("class") or "")[:400], attributes.get("style") or ""
    columns = columns_in(style)
    for count, tracks in _COLUMNS_CLASS.findall(classes):  # the last is for the widest screen
        columns = int(count or 0) or columns_in(f"grid-template-columns:{tracks.replace('_', ' ')}")
    cells = _children(node, _MAX_COLUMNS + 1)
    if 1 < columns < len(cells):
        return _declare_flat(node, columns)
    if _TABLE.search(f"{classes} {style[:400]}") and _declare_box(node):
        return True
    return 1 < len(cells) <= _MAX_COLUMNS and _declare_run(node, cells)


def _declare_flat(node: LexborNode, columns: int) -> bool:
    if not all(map(_is_cell, _children(node, columns))):
        return False
    cells = _children(node)
    rows = [cells[at : at + columns] for at in range(0, len(cells), columns)]
    if any("span" in f"{x.attrs.get('class')} {x.attrs.get('style')}" for x in cells):
        return False
    if not (_is_regular(rows) and _has_header(rows, None)):
        return False
    _give_roles([_wrap(row) for row in rows], has_header=True)
    return True


def _declare_box(node: LexborNode) -> bool:
    holders = []
    for child in _children(node):
        first = _children(child, 1)
        is_group = _GROUP.search(_names(child)) and first and len(_children(first[0], 2)) > 1
        holders += _children(child) if is_group else [child]
    rows = [_children(holder, _MAX_COLUMNS + 1) for holder in holders]
    if not _is_regular(rows):
        return False
    _give_roles(holders, _has_header(rows, holders[0]))
    return True


def _declare_run(first: LexborNode, cells: list[LexborNode]) -> bool:
    def is_row(node: LexborNode) -> bool:
        return node.tag == first.tag and len(_children(node, len(cells) + 1)) == len(cells)

    before = _neighbour(first, "prev")
    if not all(map(_is_cell, cells)) or (before is not None and is_row(before)):
        return False
    others, node = [], _neighbour(first, "next")
    while node is not None and is_row(node):
        others.append(node)
        node = _neighbour(node, "next")
    rows = [cells, *map(_children, others)]
    if len(rows) < 3 or not (_is_regular(rows) and _has_header(rows, first)):
        return False
    for other in others:
        first.insert_child(other, move=True)
    _give_roles([_wrap(cells), *others], has_header=True)
    return True


def _is_regular(rows: Rows) -> bool:
    if len(rows) < 2 or len(rows[0]) < 2 or any(len(row) != len(rows[0]) for row in rows):
        return False
    if not all(_is_cell(cell) for row in rows for cell in row):
        return False
    cells = [cell for row in rows for cell in row]
    return 2 * sum(cell.css_first("a") is not None for cell in cells) < len(cells)


def _is_cell(node: LexborNode) -> bool:
    parts = list(islice(node.traverse(), _MAX_CELL_NODES + 1))
    if len(parts) > _MAX_CELL_NODES or not _CELL_TAGS.issuperset([part.tag for part in parts]):
        return False
    boxes = sum(x.tag in ("p", "div") and bool(x.text(deep=False).strip()) for x in parts)
    return boxes < 2 and len(node.text(strip=True)) <= _MAX_CELL_CHARS


def _has_header(rows: Rows, holder: LexborNode | None) -> bool:
    """The first row alone is stressed, or is words above columns of figures."""
    if not all(cell.text(strip=True) for cell in rows[0][1:]):
        return False
    if all(map(_is_stressed, rows[0][1:])) and not all(map(_is_stressed, rows[1][1:])):
        return True
    if holder is not None and _HEADER.search(_names(holder)):
        return True
    has_digit = [[any(map(str.isdigit, cell.text())) for cell in row] for row in rows]
    columns = zip(*has_digit[1:], strict=True)
    is_long = len(rows) > 2
    return is_long and not any(has_digit[0]) and any(sum(x) > 0.6 * len(x) for x in columns)


def _is_stressed(cell: LexborNode) -> bool:
    return bool(_HEADER.search(_names(cell))) or cell.css_first("b, strong") is not None


def _give_roles(rows: list[LexborNode], has_header: bool) -> None:
    for row in rows:
        row.attrs["role"] = "row"
        for cell in _children(row):
            cell.attrs["role"] = "columnheader" if has_header and row is rows[0] else "cell"


def _wrap(cells: list[LexborNode]) -> LexborNode:
    row: LexborNode = cells[0].parser.create_node("div")
    cells[0].insert_before(row, move=True)
    for cell in cells:
        row.insert_child(cell, move=True)
    return row


def _names(node: LexborNode) -> str:
    return f"{node.attrs.get('class')} {node.attrs.get('style')}"[:600]


def _children(node: LexborNode, most: int | None = None) -> list[LexborNode]:
    return list(islice((x for x in node.iter() if x.is_element_node and x.tag != "style"), most))


def _neighbour(node: LexborNode, side: str) -> LexborNode | None:
    """The next element that way, unless text stands between them."""
    other: LexborNode | None = getattr(node, side)
    while other is not None and (other.is_empty_text_node or other.is_comment_node):
        other = getattr(other, side)
    return other if other is not None and other.is_element_node else None
