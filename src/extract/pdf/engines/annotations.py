"""Text that a viewer shows but a page's glyphs don't hold: typed notes, and XFA forms."""

import ctypes
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from xml.etree import ElementTree

from pypdfium2 import raw

from odysseus_web_mcp.extract.pdf.engines.page_objects import Rect, area

_NOT_NOTES = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_WIDGET)
_NOT_SHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_PAINTED = (
    *(raw.FPDF_ANNOT_SQUARE, raw.FPDF_ANNOT_CIRCLE, raw.FPDF_ANNOT_POLYGON, raw.FPDF_ANNOT_INK),
    *(raw.FPDF_ANNOT_LINE, raw.FPDF_ANNOT_HIGHLIGHT, raw.FPDF_ANNOT_FREETEXT),
    *(raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_REDACT),
)


def _annotations(page: Any) -> Iterator[Any]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            yield annotation
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def has_only_links(page: Any) -> bool:
    return set(map(raw.FPDFAnnot_GetSubtype, _annotations(page))) <= {raw.FPDF_ANNOT_LINK}


def has_fields(page: Any) -> bool:
    return raw.FPDF_ANNOT_WIDGET in map(raw.FPDFAnnot_GetSubtype, _annotations(page))


def painted_areas(page: Any) -> Iterator[Rect]:
    """Where annotations may hide the page's own text."""
    for annotation in _annotations(page):
        if raw.FPDFAnnot_GetSubtype(annotation) in _PAINTED or _is_opaque_field(annotation):
            yield _rect(annotation)


def opaque_fields(page: Any) -> list[Rect]:
    """PDFium draws fields only for a form filler, so a drawing of the page lacks them."""
    return [_rect(annotation) for annotation in _annotations(page) if _is_opaque_field(annotation)]


def _rect(annotation: Any) -> Rect:
    box = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, box)
    (left, right), (bottom, top) = sorted((box.left, box.right)), sorted((box.bottom, box.top))
    return left, bottom, right, top


def _is_opaque_field(annotation: Any) -> bool:
    """Whether its saved appearance starts by filling its whole box."""
    is_field = raw.FPDFAnnot_GetSubtype(annotation) == raw.FPDF_ANNOT_WIDGET
    if not is_field or raw.FPDFAnnot_GetFlags(annotation) & _NOT_SHOWN:
        return False
    ground = raw.FPDFAnnot_GetObject(annotation, 0)
    fill, stroke, edges = ctypes.c_int(), ctypes.c_int(), [ctypes.c_float() for _ in "lbrt"]
    if not (ground and raw.FPDFPath_GetDrawMode(ground, fill, stroke) and fill.value):
        return False
    if raw.FPDFPageObj_HasTransparency(ground) or raw.FPDFPath_CountSegments(ground) > 5:
        return False
    raw.FPDFPageObj_GetBounds(ground, *edges)
    left, bottom, right, top = (edge.value for edge in edges)
    return area((left, bottom, right, top)) > 0.8 * area(_rect(annotation))


def read_notes(page: Any) -> Iterator[str]:
    """Text typed on the page, and comments."""
    for annotation in _annotations(page):
        is_note = raw.FPDFAnnot_GetSubtype(annotation) not in _NOT_NOTES
        if is_note and not raw.FPDFAnnot_GetFlags(annotation) & _NOT_SHOWN:
            size = raw.FPDFAnnot_GetStringValue(annotation, b"Contents", None, 0)
            text = (ctypes.c_ushort * (size // 2))()
            raw.FPDFAnnot_GetStringValue(annotation, b"Contents", text, size)
            yield bytes(text)[:-2].decode("utf-16-le", "ignore")


def is_dynamic_form(document: Any) -> bool:
    """Whether its pages only stand in for an XFA form, which PDF viewers build themselves."""
    form_type = raw.FPDF_GetFormType(document)
    if form_type == raw.FORMTYPE_XFA_FOREGROUND:
        return len(document) == 1 and not has_fields(document[0])
    return bool(form_type == raw.FORMTYPE_XFA_FULL)


def read_dynamic_form(document: Any) -> Iterator[tuple[str, str]]:
    """The form's captions, each with no name, and then its filled fields."""
    packets = []
    for index in range(raw.FPDF_GetXFAPacketCount(document)):
        size = ctypes.c_ulong()
        raw.FPDF_GetXFAPacketContent(document, index, None, 0, size)
        packet = ctypes.create_string_buffer(size.value)
        raw.FPDF_GetXFAPacketContent(document, index, packet, size.value, size)
        packets.append(packet.raw)
    with suppress(ElementTree.ParseError, LookupError, ValueError):
        root = ElementTree.fromstring(b"".join(packets))
        for value in root.iterfind("{*}template//{*}value"):
            for text in (*value.iterfind("{*}text"), *value.iterfind("{*}exData")):
                yield "", " ".join(text.itertext())
        for field in root.iterfind("{*}datasets/{*}data//*"):
            yield field.tag.rpartition("}")[2], field.text or ""
