"""Text that a viewer shows but a page's glyphs don't hold: typed notes, and XFA forms."""

import ctypes
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from xml.etree import ElementTree

from pypdfium2 import raw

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


def has_fields(page: Any) -> bool:
    return raw.FPDF_ANNOT_WIDGET in map(raw.FPDFAnnot_GetSubtype, _annotations(page))


def painted_areas(page: Any) -> Iterator[tuple[float, float, float, float]]:
    """Where annotations may hide the page's own text."""
    box = raw.FS_RECTF()
    for annotation in _annotations(page):
        is_painted = raw.FPDFAnnot_GetSubtype(annotation) in _PAINTED
        if is_painted and raw.FPDFAnnot_GetRect(annotation, box):
            (left, right), (bottom, top) = (
                sorted((box.left, box.right)),
                sorted((box.bottom, box.top)),
            )
            yield left, bottom, right, top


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
