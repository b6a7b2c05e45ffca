"""Reads the binary files of Office before 2007, and the container of locked ones since."""

import io
import struct
from collections.abc import Sequence
from contextlib import suppress

import anydoc
import olefile

from odysseus_web_mcp.extract.kinds import unsupported
from odysseus_web_mcp.extract.office.blocks import write_blocks
from odysseus_web_mcp.extract.office.doc_file import DocFile
from odysseus_web_mcp.extract.office.failures import broken, locked
from odysseus_web_mcp.extract.office.fields import without_instructions
from odysseus_web_mcp.extract.office.old_slides import read_ppt
from odysseus_web_mcp.extract.office.old_word import DocText, with_carried_numerals
from odysseus_web_mcp.extract.office.pieces import SecondReading, as_document, plain_piece
from odysseus_web_mcp.extract.office.reader import (
    DAMAGE,
    NO_LAYOUT,
    PARTLY_DAMAGED,
    converted,
    read_zip,
)
from odysseus_web_mcp.extract.office.writing import EMBEDDED_OBJECT
from odysseus_web_mcp.extract.sheets.protection import unlocked_package
from odysseus_web_mcp.extract.sheets.xls import read_xls
from odysseus_web_mcp.messages.documents import Document, Kind

_NO_FORMATS = "This file's formats are not read, so raised, hidden or deleted text shows as plain."


def read_ole(body: bytes, url: str) -> Document:
    """The container of doc, xls and ppt, and of any locked docx, xlsx or pptx."""
    try:
        file = olefile.OleFileIO(io.BytesIO(body))
        if file.exists("EncryptedPackage"):
            return read_zip(unlocked_package(body), url)
        if file.exists("WordDocument"):
            return _read_doc(file, url)
        for folder in ("PP97_DUALSTORAGE/", ""):  # a file for PowerPoint 95 may hold both forms
            slides = _stream(file, f"{folder}PowerPoint Document")
            if slides and not folder and file.exists("Header"):
                raise unsupported("a file of PowerPoint 95")
            if slides:
                user = _stream(file, f"{folder}Current User") or _stream(file, "Current User")
                pieces, reading = read_ppt(slides, user)
                return as_document(Kind.SLIDES, pieces, reading, url)
        for name in filter(file.exists, ("Workbook", "Book")):
            book = read_xls(body, file.openstream(name).read())
            has_objects = any(path[0].startswith("MBD") for path in file.listdir())  # their folders
            return book.with_warnings(EMBEDDED_OBJECT) if has_objects else book
    except DAMAGE:
        raise broken() from None
    raise unsupported("an Office file that is not from Word, Excel or PowerPoint")


def _stream(file: olefile.OleFileIO, name: str) -> bytes:
    return bytes(file.openstream(name).read()) if file.exists(name) else b""


def _write_stream(file: olefile.OleFileIO, name: str, data: bytes) -> None:
    """To the copy in memory. olefile would follow a circular chain of sectors for ever."""
    entry = file.root.kids_dict[name.lower()]
    if entry.is_minifat:
        _check_chain(entry.isectStart, file.minifat)
        _check_chain(file.root.isectStart, file.fat)
    file.write_stream(name, data)


def _check_chain(sector: int, table: Sequence[int]) -> None:
    for _ in range(len(table) + 1):
        if sector == olefile.ENDOFCHAIN:
            return
        sector = table[sector]
    raise ValueError("a chain of sectors has no end")


def _read_doc(file: olefile.OleFileIO, url: str) -> Document:
    stream = _stream(file, "WordDocument")
    names = ("1Table", "0Table") if stream[11] & 2 else ("0Table", "1Table")
    if stream[11] & 1:
        raise locked()
    name = next(filter(file.exists, names), names[0])
    tables = _stream(file, name)
    try:
        doc = DocFile(stream, tables)
        text = DocText(doc, _stream(file, "Data"))
    except DAMAGE:  # the converter may still make sense of it
        document = converted(Kind.WORD, file.fp.getvalue(), "doc", SecondReading(), url)
        return document.with_warnings(PARTLY_DAMAGED, _NO_FORMATS)
    if not doc.is_old:
        with suppress(anydoc.ConvertError, *DAMAGE):
            _write_stream(file, "WordDocument", bytes(text.edited))
            _write_stream(file, name, with_carried_numerals(doc, tables))
            pieces = write_blocks(anydoc.to_document(file.fp.getvalue(), "doc"), text.reading)
            if text.is_filled:
                return as_document(Kind.WORD, pieces + text.rest, text.reading, url)
    document = as_document(Kind.WORD, text.pieces() + text.rest, text.reading, url)
    return document.with_warnings(NO_LAYOUT)


def read_word_2(body: bytes, url: str) -> Document:
    """Only its text, which is in order unless the file was saved with "fast save"."""
    if len(body) < 0x20 or body[10] & 4 or body[11] & 1:
        raise unsupported("a file of Word 2 that is locked or was fast-saved")
    start, end = struct.unpack_from("<II", body, 0x18)
    text = without_instructions(body[start:end].decode("cp1252", "replace"))
    pieces = list(map(plain_piece, text.split("\r")))
    document = as_document(Kind.WORD, pieces, SecondReading(), url)
    return document.with_warnings(_NO_FORMATS)
