"""Edits a docx to be what Word shows, and reads its passages for the check."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from lxml import etree

from odysseus_web_mcp.extract.office import numerals
from odysseus_web_mcp.extract.office.charts import drawing_passages, drawn_parts, format_charts
from odysseus_web_mcp.extract.office.elements import (
    OFF,
    Element,
    add_child,
    attribute,
    is_hidden_vml,
    is_on,
    local_name,
    remove,
    text_of,
)
from odysseus_web_mcp.extract.office.fields import in_instruction, shown_by
from odysseus_web_mcp.extract.office.package import Package
from odysseus_web_mcp.extract.office.pieces import SecondReading, TextPiece
from odysseus_web_mcp.extract.office.runs import in_font, is_symbol_font
from odysseus_web_mcp.extract.office.word_runs import SPACE, Runs, own_look, small_number
from odysseus_web_mcp.extract.office.writing import comment, insert, tick

_HEX = re.compile(r"[0-9a-fA-F]{2,4}")
_NOT_XML = re.compile("[\0-\x1f\ud800-\udfff\ufffe\uffff]")
_DRAWING_SPACES = (
    "http://schemas.openxmlformats.org/drawingml/2006/main",
    "http://purl.oclc.org/ooxml/drawingml/main",
)


def prepare_docx(package: Package, read_part: Callable[[bytes], list[TextPiece]]) -> SecondReading:
    """`read_part` reads a file that the document imports."""
    reading, main = SecondReading(), package.main_part
    body = package.xml(main).find("{*}body")
    if body is None:
        return reading

    def parts(*kinds: str) -> list[Element]:
        names = (name for kind in kinds for name in package.related(main, kind).values())
        return list(map(package.xml, dict.fromkeys(names)))

    notes, comments = parts("footnotes", "endnotes"), parts("comments")
    margins = list(_margins(package, body, reading))
    drawn = [body, *(root for _, root in margins)]
    runs = Runs(package.xml(package.related_part(main, "styles")), drawn, reading)
    format_charts(package, main)
    for root in parts("numbering"):
        _carry_numerals(root)
    for root in (*drawn, *notes, *comments):
        _accept_changes(root)
        _unwrap(root)
        _write_marks(root)
        _write_fields(root)
        runs.fix(root)
        _join_paragraphs(root)
    _insert_comments(comments, [body, *notes])
    imported = package.related(main, "aFChunk") | package.related(main, "afChunk")
    for chunk in list(body.iter("{*}altChunk")):
        reading.inserts.append(read_part(package.read(imported.pop(attribute(chunk, "id"), ""))))
        _rename(chunk, "p")
        add_child(chunk, "r", "t").text = insert(len(reading.inserts) - 1)
    reading.has_embedded_objects = next(body.iter("{*}OLEObject", "{*}control"), None) is not None
    reading.passages += _without_covered(body, reading)
    reading.passages += (art.get("string", "") for art in body.iter("{*}textpath"))
    for root in drawn_parts(package, main, body):
        reading.passages += drawing_passages(root)
    marks = body.iter("{*}footnoteReference", "{*}endnoteReference")
    cited = {(local_name(mark), attribute(mark, "id")) for mark in marks}
    for note in (note for root in notes for note in root):
        if (f"{local_name(note)}Reference", attribute(note, "id")) in cited:
            reading.passages += _passages(note)
    for side, root in margins:
        lines = dict.fromkeys(_passages(root))  # a text box is stored twice
        watermarks = (mark.get("string", "") for mark in root.iter("{*}textpath"))
        reading.margins.append((side, " ".join([*lines, *watermarks])))
    return reading


def _margins(
    package: Package, body: Element, reading: SecondReading
) -> Iterator[tuple[str, Element]]:
    """Word keeps a first or an even page's own header after it is switched off."""
    main = package.main_part
    settings = package.xml(package.related_part(main, "settings"))
    switches = {"first": body.iter("{*}titlePg"), "even": settings.iter("{*}evenAndOddHeaders")}
    off = [kind for kind, x in switches.items() if all(attribute(y, "val") in OFF for y in x)]
    for side in ("header", "footer"):
        links = list(body.iter(f"{{*}}{side}Reference"))
        unused = {attribute(link, "id") for link in links}
        unused -= {attribute(link, "id") for link in links if attribute(link, "type") not in off}
        names = package.related(main, side)
        shown = dict.fromkeys(name for key, name in names.items() if key not in unused)
        texts = {text_of(package.xml(name)) for name in shown}
        for text in {text_of(package.xml(name)) for name in set(names.values())} - texts:
            reading.leave_out("".join(filter(str.isalpha, text)))
        yield from ((side, package.xml(name)) for name in shown)


def _without_covered(body: Element, reading: SecondReading) -> list[str]:
    """The passages, but for those that only stand under a cell that is merged over rows."""
    marks = (mark for mark in body.iter("{*}vMerge") if attribute(mark, "val") != "restart")
    cells = {mark.getparent().getparent() for mark in marks}
    covered = Counter(text for cell in cells for text in _passages(cell) if text)
    passages = list(_passages(body))
    unseen = covered.keys() - (Counter(passages) - covered).keys() if covered else set()
    reading.leave_out(" ".join(unseen))
    return [text for text in passages if text not in unseen]


def _passages(root: Element) -> Iterator[str]:
    """The text of each paragraph, wherever it stands, without the instructions of fields."""
    space = root.tag.rpartition("}")[0] + "}"
    text, paragraph, mark = f"{space}t", f"{space}p", f"{space}fldChar"
    parts: list[str] = []
    fields: list[bool] = []  # for each open field, whether its result has begun
    drawn = [f"{{{name}}}t" for name in _DRAWING_SPACES]  # text in a shape that has no text box
    for element in root.iter(
        text, paragraph, mark, *drawn, *(space + x for x in ("br", "tab", "cr"))
    ):
        tag = element.tag
        if tag in drawn:
            yield element.text or ""
        elif tag == text:
            if not fields or all(fields):
                parts.append(element.text or "")
        elif tag == paragraph:
            yield "".join(parts)
            parts, fields = [], []
        elif tag != mark:
            if parts:
                parts.append(" ")
        elif attribute(element, "fldCharType") == "begin":
            fields.append(False)
        elif fields:
            fields.pop()
            if attribute(element, "fldCharType") == "separate":
                fields.append(True)
    yield "".join(parts)


def _accept_changes(root: Element) -> None:
    for mark in list(root.iter("{*}del", "{*}moveFrom", "{*}rPrChange", "{*}pPrChange")):
        parent = mark.getparent()
        if local_name(parent) == "trPr":
            remove(parent.getparent())
        elif local_name(parent) != "rPr" or local_name(mark) == "rPrChange":
            remove(mark)


def _join_paragraphs(root: Element) -> None:
    """A paragraph whose end is deleted runs on into the next, and so loses its number."""
    for mark in list(root.iter("{*}del", "{*}moveFrom", "{*}vanish")):
        properties = mark.getparent().getparent()
        if local_name(properties) != "pPr" or attribute(mark, "val") in OFF:
            continue
        paragraph = properties.getparent()
        following = paragraph.getnext()
        if following is None or local_name(following) != "p":
            if not text_of(paragraph):
                properties.clear()
        elif not text_of(paragraph) or (local_name(mark) != "vanish" and len(paragraph) < 200):
            start = 0 if following.find("{*}pPr") is None else 1
            following[start:start] = [child for child in paragraph if child is not properties]
            remove(paragraph)


def _unwrap(root: Element) -> None:
    """The converter skips rows, cells and runs that stand inside these."""
    for reading_aid in list(root.iter("{*}ruby")):
        run = reading_aid.getparent()
        for base in reading_aid.findall("{*}rubyBase/*"):
            run.addprevious(base)
        remove(reading_aid)
    for properties in list(root.iter("{*}docPr")):
        if is_on(properties.get("hidden")):
            drawing = next(properties.iterancestors("{*}drawing"), properties)
            remove(next(drawing.iterancestors("{*}AlternateContent"), drawing))
    for shape in list(root.iter("{*}shape", "{*}rect")):
        if is_hidden_vml(shape):
            remove(shape)
    etree.strip_elements(root, "{*}sdtPr", "{*}sdtEndPr", "{*}customXmlPr", "{*}smartTagPr")
    wrappers = ("sdt", "sdtContent", "customXml", "smartTag", "dir", "bdo")
    etree.strip_tags(root, *(f"{{*}}{name}" for name in wrappers))


def _write_marks(root: Element) -> None:
    """Characters that are stored as elements, and the values of a form's fields."""
    for mark in list(root.iter("{*}noBreakHyphen", "{*}sym", "{*}ptab")):
        if "wordprocessingml" in mark.tag:
            name = local_name(mark)
            mark.text = _symbol(mark) if name == "sym" else " " if name == "ptab" else "-"
            _rename(mark, "t")
    for control in list(root.iter("{*}checkBox", "{*}ddList")):
        run = next(control.iterancestors("{*}r"), None)
        if run is not None and not _has_result(run):
            value = add_child(run, "r")
            add_child(value, "t").text = _chosen(control)
            run.addprevious(value)


def _write_fields(root: Element) -> None:
    """Some fields store no result, such as one that draws a symbol."""
    for simple in list(root.iter("{*}fldSimple")):
        shown = shown_by(attribute(simple, "instr"))
        if shown and not text_of(simple):
            _add_text_after(simple, shown)
    instructions: list[list[str]] = []  # of each open field, until it has a result
    for mark in list(root.iter("{*}fldChar", "{*}instrText")):
        kind = attribute(mark, "fldCharType")
        if kind == "begin":
            instructions.append([])
        elif not instructions:
            continue
        elif kind == "end":
            shown = shown_by("".join(instructions.pop()))
            if shown and not instructions and mark.find("../{*}rPr/{*}vanish") is None:
                _add_text_after(mark.getparent(), shown)
        elif kind != "separate":
            look = own_look(mark.getparent())
            instructions[-1].append(in_instruction(instructions[-1], mark.text or "", look))
        elif shown_by("".join(instructions[-1])) and _has_result(mark.getparent()):
            instructions[-1] = []


def _add_text_after(element: Element, words: str) -> None:
    text = add_child(element, "r", "t")
    text.text = _NOT_XML.sub("", words)
    text.set(SPACE, "preserve")
    element.addnext(text.getparent())


def _has_result(run: Element) -> bool:
    for following in run.itersiblings():
        if following.findtext("{*}t", "").strip():
            return True
        if attribute(following.find("{*}fldChar"), "fldCharType") in ("begin", "end"):
            break
    return False


def _chosen(control: Element) -> str:
    values = {local_name(child): attribute(child, "val") for child in control}
    if local_name(control) == "checkBox":
        return tick(values.get("checked", values.get("default", "0")) not in OFF)
    entries = [attribute(entry, "val") for entry in control.iterchildren("{*}listEntry")]
    number = small_number(values.get("result", values.get("default", "")))
    return entries[number] if number < len(entries) else ""


def _symbol(mark: Element) -> str:
    if not _HEX.fullmatch(attribute(mark, "char")):
        return "\ufffd"
    code, font = int(attribute(mark, "char"), 16), attribute(mark, "font")
    if 0xFF < code < 0xD800 or (code <= 0xFF and not is_symbol_font(font)):
        return chr(code)
    return in_font(chr(0xF000 | code & 0xFF), font)


def _rename(element: Element, name: str) -> None:
    element.tag = f"{element.tag.rpartition('}')[0]}}}{name}"
    element.set(SPACE, "preserve")


def _carry_numerals(numbering: Element) -> None:
    for definition in numbering:
        levels = list(definition.iter("{*}lvl"))[:9]
        for level in levels:
            style = attribute(level.find("{*}numFmt"), "val")
            if style not in numerals.STYLES:
                continue
            place = f"%{small_number(attribute(level, 'ilvl')) + 1}"
            for other in levels:
                label = other.find("{*}lvlText")
                if label is not None and other.find("{*}isLgl") is None:
                    text = attribute(label, "val").replace(
                        place, place.join(numerals.around_number(style))
                    )
                    label.set(label.tag.replace("}lvlText", "}val"), text)


def _insert_comments(parts: list[Element], roots: list[Element]) -> None:
    comments = {
        attribute(element, "id"): comment(attribute(element, "author"), text_of(element))
        for part in parts
        for element in part.iter("{*}comment")
    }
    for reference in [mark for root in roots for mark in root.iter("{*}commentReference")]:
        text = add_child(next(reference.iterancestors("{*}p"), reference), "r", "t")
        text.text = comments.pop(attribute(reference, "id"), "")
