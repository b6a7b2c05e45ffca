"""Edits a docx so that the converter keeps what it would lose, and drops hidden text."""

from copy import deepcopy

from odysseus_web_mcp.extract.office.package import Element, Package, add_child, attribute, text_of
from odysseus_web_mcp.extract.office.writing import comment, superscript


def prepare_docx(package: Package) -> None:
    main = package.main_part
    body = package.xml(main).find("{*}body")
    if body is None:
        return
    notes = [
        *package.related(main, "footnotes").values(),
        *package.related(main, "endnotes").values(),
    ]
    for root in (body, *map(package.xml, notes)):
        _fix_runs(root)
    _insert_comments(package, body)
    repeat_nested_tables(body, "{*}tbl", "{*}tr")
    for kind in ("header", "footer"):
        roots = [package.xml(part) for part in package.related(main, kind).values()]
        for root in roots:
            _fix_runs(root)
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


def _fix_runs(root: Element) -> None:
    for mark in list(root.iter("{*}vanish", "{*}vertAlign")):
        run = mark.getparent().getparent()
        if run is None or not run.tag.endswith("}r"):
            continue  # the format of a paragraph mark
        value = attribute(mark, "val")
        for text in run.iter("{*}t"):
            if value == "superscript":
                text.text = superscript(text.text or "")
            elif mark.tag.endswith("vanish") and value not in ("0", "false", "off"):
                text.text = ""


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
