"""Edits a docx to be what Word shows, and reads its passages for the check.

White text counts as unseen only if nothing may be behind it: no shading, no text box, no page
colour, and no picture or shape behind the text anywhere in the file.
"""

import re
from collections.abc import Callable, Iterator

from lxml import etree

from odysseus_web_mcp.extract.office import numerals
from odysseus_web_mcp.extract.office.charts import drawing_passages, drawn_parts, format_charts
from odysseus_web_mcp.extract.office.fields import shown_by
from odysseus_web_mcp.extract.office.package import (
    Element,
    Package,
    add_child,
    attribute,
    local_name,
    remove,
    text_of,
)
from odysseus_web_mcp.extract.office.pieces import Piece, Reading
from odysseus_web_mcp.extract.office.runs import (
    LARGEST_UNSEEN_SIZE,
    POSITIONS,
    UNKNOWN_SYMBOL,
    Look,
    in_font,
    is_symbol_font,
    is_white,
)
from odysseus_web_mcp.extract.office.writing import comment, insert, tick

_Format = dict[str, str]  # the value of each of these marks
_MARK_NAMES = ("vanish", "vertAlign", "position", "rFonts", "rStyle", "sz", "color")
_MARKS = tuple(f"{{*}}{name}" for name in _MARK_NAMES)
_MAX_STYLE_DEPTH = 12
_SMALL_NUMBER = re.compile(r"[0-9]{1,4}")
_HEX = re.compile(r"[0-9a-fA-F]{2,4}")
_OFF = ("0", "false", "off")
_NO_COLOUR = ("", "AUTO", "FFFFFF")
_SYMBOL_NAMES = ("Symbol", "symbol", "SYMBOL", "Wingdings", "Webdings")
# The runs whose own format may change their meaning. XPath passes over the others quickly.
_ODD_RUNS = (
    ".//w:r/w:rPr[w:vanish or w:vertAlign or w:position or w:highlight/@w:val='black'"
    " or w:color[starts-with(@w:val,'F') or starts-with(@w:val,'f') or @w:val=../w:shd/@w:fill]"
    f" or w:sz/@w:val<={2 * LARGEST_UNSEEN_SIZE} or w:rFonts["
    + " or ".join(f"contains(concat(@w:ascii,@w:hAnsi),'{name}')" for name in _SYMBOL_NAMES)
    + "]]/.."
)
_BEHIND_TEXT = (
    ".//*[@behindDoc='1' or @behindDoc='true'"
    " or (contains(@style,'z-index:-') and not(*[local-name()='textpath']))]"
)
_DRAWING_SPACES = (
    "http://schemas.openxmlformats.org/drawingml/2006/main",
    "http://purl.oclc.org/ooxml/drawingml/main",
)
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


def prepare_docx(package: Package, read_part: Callable[[bytes], list[Piece]]) -> Reading:
    """`read_part` reads a file that the document imports."""
    reading, main = Reading(), package.main_part
    body = package.xml(main).find("{*}body")
    if body is None:
        return reading

    def parts(*kinds: str) -> list[Element]:
        names = (name for kind in kinds for name in package.related(main, kind).values())
        return list(map(package.xml, dict.fromkeys(names)))

    notes, comments = parts("footnotes", "endnotes"), parts("comments")
    margins = [(side, root) for side in ("header", "footer") for root in parts(side)]
    drawn = [body, *(root for _, root in margins)]
    runs = _Runs(package.xml(package.related_part(main, "styles")), drawn, reading)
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
    reading.has_embedded_objects = next(body.iter("{*}OLEObject"), None) is not None
    reading.passages += _passages(body)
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
            parts += " " if parts else ""
        elif attribute(element, "fldCharType") == "begin":
            fields.append(False)
        elif fields:
            fields[-1:] = [True] if attribute(element, "fldCharType") == "separate" else []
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
        if local_name(properties) != "pPr" or attribute(mark, "val") in _OFF:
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
        if properties.get("hidden") in ("1", "true"):
            drawing = next(properties.iterancestors("{*}drawing"), properties)
            remove(next(drawing.iterancestors("{*}AlternateContent"), drawing))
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
            instructions[-1].append(mark.text or "")
        elif shown_by("".join(instructions[-1])) and _has_result(mark.getparent()):
            instructions[-1] = []


def _add_text_after(element: Element, words: str) -> None:
    text = add_child(element, "r", "t")
    text.text = "".join(filter(str.isprintable, UNKNOWN_SYMBOL.sub("\ufffd", words)))
    text.set(_SPACE, "preserve")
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
        return tick(values.get("checked", values.get("default", "0")) not in _OFF)
    entries = [attribute(entry, "val") for entry in control.iterchildren("{*}listEntry")]
    number = _number(values.get("result", values.get("default", "")))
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
    element.set(_SPACE, "preserve")


def _number(text: str) -> int:
    return int(text) if _SMALL_NUMBER.fullmatch(text) else 0


def _carry_numerals(numbering: Element) -> None:
    for definition in numbering:
        levels = list(definition.iter("{*}lvl"))[:9]
        for level in levels:
            style = attribute(level.find("{*}numFmt"), "val")
            if style not in numerals.STYLES:
                continue
            place = f"%{_number(attribute(level, 'ilvl')) + 1}"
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


class _Runs:
    """Writes each run's format, with what its styles give it, into its text."""

    def __init__(self, styles: Element, drawn: list[Element], reading: Reading) -> None:
        self._reading, self._drawn = reading, drawn
        self._has_backdrop: bool | None = None
        self._formats: dict[str, _Format] = {}
        self._shaded: set[str] = set()
        self._shaded_parts: dict[Element, bool] = {}
        by_id = {attribute(style, "styleId"): style for style in styles.iterfind("{*}style")}
        for name, style in by_id.items():
            found: _Format = {}
            for _ in range(_MAX_STYLE_DEPTH):
                found = _format(style.find("{*}rPr")) | found
                if _has_shading(style):
                    self._shaded.add(name)
                style = by_id.get(attribute(style.find("{*}basedOn"), "val"))
                if style is None:
                    break
            self._formats[name] = found
        self._odd = {name for name, found in self._formats.items() if _look(found) != Look()}

    def fix(self, root: Element) -> None:
        names = {"w": etree.QName(root).namespace or "none"}
        runs = dict.fromkeys(root.xpath(_ODD_RUNS, namespaces=names))
        for style in root.iter("{*}pStyle", "{*}rStyle") if self._odd else ():
            if attribute(style, "val") in self._odd:
                runs.update(dict.fromkeys(style.getparent().getparent().iter(f"{{{names['w']}}}r")))
        for run in runs:
            paragraph = next(run.iterancestors("{*}p"), run)
            own = _format(run.find("{*}rPr"))
            inherited = self._formats.get(attribute(paragraph.find("{*}pPr/{*}pStyle"), "val"), {})
            look = _look(inherited | self._formats.get(own.get("rStyle", ""), {}) | own)
            if look.is_white and self._is_backed(run):
                look = look._replace(is_white=False)
            if _is_blacked_out(run, own.get("color", "")):
                look = look._replace(is_white=True)
            other_font = attribute(run.find("{*}rPr/{*}rFonts"), "hAnsi")  # for all but ASCII
            for text in run.iterchildren("{*}t"):
                words = text.text or ""
                if not look.font and is_symbol_font(other_font):
                    words = "".join(c if c.isascii() else in_font(c, other_font) for c in words)
                text.text = self._reading.shown(words, look)
                text.set(_SPACE, "preserve")
            if look.is_hidden:
                etree.strip_elements(run, "{*}drawing", "{*}pict", "{*}footnoteReference")

    def _is_backed(self, run: Element) -> bool:
        if self._has_backdrop is None:
            page = self._drawn[0].getparent().find("{*}background")
            is_coloured = attribute(page, "color").upper() not in _NO_COLOUR
            self._has_backdrop = is_coloured or any(x.xpath(_BEHIND_TEXT) for x in self._drawn)
        return self._has_backdrop or any(map(self._is_shaded, (run, *run.iterancestors())))

    def _is_shaded(self, part: Element) -> bool:
        if part not in self._shaded_parts:
            name = local_name(part)
            own = part.findall(f"{{*}}{name}Pr/*") + part.findall("{*}tblPrEx/*")
            self._shaded_parts[part] = name == "txbxContent" or any(
                _has_shading(mark)
                or (mark.tag.endswith("Style") and attribute(mark, "val") in self._shaded)
                for mark in own
            )
        return self._shaded_parts[part]


def _is_blacked_out(run: Element, colour: str) -> bool:
    """Whether its text has the colour of its own highlight or shading."""
    marker, shading = attribute(run.find("{*}rPr/{*}highlight"), "val"), run.find("{*}rPr/{*}shd")
    if marker not in ("", "none"):
        return bool(marker == "black" and colour == "000000")
    is_flat = attribute(shading, "val") == "clear"
    return is_flat and len(colour) == 6 and colour == attribute(shading, "fill")


def _has_shading(element: Element) -> bool:
    return any(
        attribute(mark, "fill").upper() not in _NO_COLOUR
        or attribute(mark, "val") not in ("", "clear", "nil", "none", "white")
        or local_name(mark) in ("textOutline", "framePr")
        for mark in element.iter("{*}shd", "{*}highlight", "{*}textOutline", "{*}framePr")
    )


def _format(properties: Element) -> _Format:
    marks = () if properties is None else properties.iterchildren(*_MARKS)
    found = {local_name(x): attribute(x, "val") or attribute(x, "ascii") for x in marks}
    return {name: value for name, value in found.items() if value or name != "rFonts"}


def _look(found: _Format) -> Look:
    font = found.get("rFonts", "")
    return Look(
        font if is_symbol_font(font) else "",
        POSITIONS.get(found.get("vertAlign", ""), ""),
        _number(found.get("position", "")),
        is_hidden=found.get("vanish", "0") not in _OFF,
        is_tiny=0 < _number(found.get("sz", "")) <= 2 * LARGEST_UNSEEN_SIZE,
        is_white=is_white(found.get("color", "")),
    )
