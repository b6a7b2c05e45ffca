"""Edits a docx so that the converter keeps what it would lose, and drops hidden text."""

import re
from collections.abc import Iterator
from copy import deepcopy

from odysseus_web_mcp.extract.office.charts import format_charts
from odysseus_web_mcp.extract.office.package import Element, Package, add_child, attribute, text_of
from odysseus_web_mcp.extract.office.runs import POSITIONS, in_font, is_exponent
from odysseus_web_mcp.extract.office.writing import comment
from odysseus_web_mcp.extract.positions import RAISED, in_position
from odysseus_web_mcp.markdown.tables import repeated

_Format = dict[str, str]  # the value of each of these marks
_MARKS = ("{*}vanish", "{*}vertAlign", "{*}position", "{*}rFonts", "{*}rStyle")
_MAX_STYLE_DEPTH = 12
_MAX_REPEATED_CHARS = 200
_SMALL_NUMBER = re.compile(r"[0-9]{1,4}")
_HEX = re.compile(r"[0-9a-fA-F]{2,4}")


def prepare_docx(package: Package) -> None:
    main = package.main_part
    body = package.xml(main).find("{*}body")
    if body is None:
        return
    notes = [
        *package.related(main, "footnotes").values(),
        *package.related(main, "endnotes").values(),
    ]
    styles = _style_formats(package.xml(package.related_part(main, "styles")))
    format_charts(package, main)
    for root in (body, *map(package.xml, notes)):
        _fix_runs(root, styles)
    _repeat_merged_cells(body)
    _insert_comments(package, body)
    repeat_nested_tables(body, "{*}tbl", "{*}tr")
    for kind in ("header", "footer"):
        roots = [package.xml(part) for part in package.related(main, kind).values()]
        for root in roots:
            _fix_runs(root, styles)
        for text in dict.fromkeys(map(text_of, roots)):
            if any(map(str.isalpha, text)):  # not just a page number
                add_child(body, "p", "r", "t").text = f"Page {kind}: {text}"


def repeat_nested_tables(root: Element, table_tag: str, row_tag: str) -> None:
    """Markdown can't nest tables, so each inner one follows its outermost table too."""
    for inner in reversed(list(root.iter(table_tag))):
        outer = list(inner.iterancestors(table_tag))
        # The converter unwraps a table of one cell, and the inner table then keeps its rows.
        is_wrapped = all(
            len(table.findall(row_tag)) == 1 == _cells(table, row_tag) for table in outer
        )
        if not is_wrapped and len(outer) < 4 and len(inner.findall(f".//{row_tag}")) > 1:
            outer[-1].addnext(deepcopy(inner))


def _cells(table: Element, row_tag: str) -> int:
    return len(list(table.find(row_tag).iterchildren("{*}tc", "{*}table-cell")))


def _repeat_merged_cells(body: Element) -> None:
    """The converter shows a cell that is merged over rows only in the first."""
    for table in body.iter("{*}tbl"):
        merged: dict[int, str] = {}  # by column
        for row in table.iterchildren("{*}tr"):
            column = _count(row.find("{*}trPr/{*}gridBefore"))
            for cell in row.iterchildren("{*}tc"):
                mark = cell.find("{*}tcPr/{*}vMerge")
                if mark is None or attribute(mark, "val") == "restart":
                    merged[column] = "" if mark is None else text_of(cell)
                elif 0 < len(merged.get(column, "")) <= _MAX_REPEATED_CHARS:
                    mark.getparent().remove(mark)
                    cell[1:] = []  # all but its format
                    add_child(cell, "p", "r", "t").text = repeated(merged[column])
                column += _count(cell.find("{*}tcPr/{*}gridSpan")) or 1


def _count(mark: Element) -> int:
    return int(attribute(mark, "val")) if _SMALL_NUMBER.fullmatch(attribute(mark, "val")) else 0


def _style_formats(styles: Element) -> dict[str, _Format]:
    """Each style's format, with what it inherits."""
    by_id = {attribute(style, "styleId"): style for style in styles.iterfind("{*}style")}
    formats = {}
    for name, style in by_id.items():
        found: _Format = {}
        for _ in range(_MAX_STYLE_DEPTH):
            found = _format(style.find("{*}rPr")) | found
            style = by_id.get(attribute(style.find("{*}basedOn"), "val"))
            if style is None:
                break
        formats[name] = found
    return formats


def _format(properties: Element) -> _Format:
    marks = () if properties is None else properties.iterchildren(*_MARKS)
    return {
        mark.tag.rpartition("}")[2]: attribute(mark, "val") or attribute(mark, "ascii")
        for mark in marks
    }


def _fix_runs(root: Element, styles: dict[str, _Format]) -> None:
    for mark in root.findall(".//{*}tr/{*}trPr/{*}del"):  # a tracked deletion
        row = mark.getparent().getparent()
        if row.getparent() is not None:
            row.getparent().remove(row)
    for mark in list(root.iter("{*}noBreakHyphen", "{*}sym")):  # the converter drops these
        mark.text = _symbol(mark) if mark.tag.endswith("sym") else "-"
        mark.tag = f"{mark.tag.rpartition('}')[0]}}}t"
    for paragraph in root.iter("{*}p"):
        inherited = styles.get(attribute(paragraph.find("{*}pPr/{*}pStyle"), "val"), {})
        for run in _runs(paragraph):
            own = _format(next(run.iterchildren("{*}rPr"), None))
            found = inherited | styles.get(own.get("rStyle", ""), {}) | own
            if not found:
                continue
            is_hidden = found.get("vanish", "0") not in ("0", "false", "off")
            lift = (
                int(found["position"]) if _SMALL_NUMBER.fullmatch(found.get("position", "")) else 0
            )
            aligned = POSITIONS.get(found.get("vertAlign", ""), "")
            for text in run.iterchildren("{*}t"):
                shown = in_font(text.text or "", found.get("rFonts", ""))
                position = RAISED if is_exponent(shown, lift) else aligned
                text.text = "" if is_hidden else in_position(shown, position)


def _symbol(mark: Element) -> str:
    if not _HEX.fullmatch(attribute(mark, "char")):
        return "\ufffd"
    code = int(attribute(mark, "char"), 16)
    if 0xFF < code < 0xD800:
        return chr(code)
    return in_font(chr(0xF000 | code & 0xFF), attribute(mark, "font"))


def _runs(parent: Element) -> Iterator[Element]:
    """Also those in links and insertions, but not those of a text box inside a run."""
    for child in parent.iterchildren("{*}*"):
        if child.tag.endswith("}r"):
            yield child
        elif not child.tag.endswith(("}pPr", "}p")):
            yield from _runs(child)


def _insert_comments(package: Package, body: Element) -> None:
    comments = {
        attribute(element, "id"): comment(attribute(element, "author"), text_of(element))
        for part in package.related(package.main_part, "comments").values()
        for element in package.xml(part).iter("{*}comment")
    }
    for reference in list(body.iter("{*}commentReference")):
        # At the paragraph's end, so that it splits no sentence.
        text = add_child(next(reference.iterancestors("{*}p"), body), "r", "t")
        text.text = comments.pop(attribute(reference, "id"), "")
        text.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
