"""Works out which Office format a file has, and turns it into Markdown.

anydoc parses documents, slides and books. The other files here edit its input to be what a reader
sees, write its blocks, and put back what it lost. Nothing that a file refers to is ever opened.

Tracked changes are read as accepted, and unseen text is left out. A comment follows its paragraph
or slide, and a chart becomes a table. If only a part is damaged, the rest is read with a warning.
"""

import io
import struct
import zipfile
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import anydoc
import olefile

from odysseus_web_mcp.extract import sniff
from odysseus_web_mcp.extract.data.cuts import as_cut
from odysseus_web_mcp.extract.html.snippet import read_snippet
from odysseus_web_mcp.extract.kinds import unsupported
from odysseus_web_mcp.extract.office.blocks import write_blocks
from odysseus_web_mcp.extract.office.books import prepare_epub
from odysseus_web_mcp.extract.office.doc_file import DocFile
from odysseus_web_mcp.extract.office.failures import broken, locked, too_large
from odysseus_web_mcp.extract.office.fields import without_instructions
from odysseus_web_mcp.extract.office.old_slides import read_ppt
from odysseus_web_mcp.extract.office.old_word import DocText, with_carried_numerals
from odysseus_web_mcp.extract.office.opendocument import prepare_opendocument, zipped_flat_file
from odysseus_web_mcp.extract.office.package import Package, local_name
from odysseus_web_mcp.extract.office.pieces import (
    Piece,
    Reading,
    as_document,
    pieces_of,
    plain_piece,
)
from odysseus_web_mcp.extract.office.rtf import mend_cut_rtf, prepare_rtf
from odysseus_web_mcp.extract.office.slides import prepare_pptx
from odysseus_web_mcp.extract.office.web_archive import page_of
from odysseus_web_mcp.extract.office.word import prepare_docx
from odysseus_web_mcp.extract.office.writing import EMBEDDED_OBJECT
from odysseus_web_mcp.extract.sheets.packages import is_workbook, read_packed_workbook
from odysseus_web_mcp.extract.sheets.protection import unlocked_package
from odysseus_web_mcp.extract.sheets.xls import read_xls
from odysseus_web_mcp.extract.sniff import has_office_parts
from odysseus_web_mcp.messages.documents import Document, Kind
from odysseus_web_mcp.messages.failures import Failure
from odysseus_web_mcp.text.charset import decode

# By the root of a package's main part, or by what an OpenDocument file's body holds.
_OFFICE_FORMATS: dict[str, anydoc.Format] = {"document": "docx", "presentation": "pptx"}
_OPEN_FORMATS: dict[str, anydoc.Format] = {"text": "odt", "presentation": "odp", "drawing": "odp"}
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    struct.error,
    LookupError,
    ValueError,
    NotImplementedError,
)
_PARTLY_DAMAGED = "A part of this file is damaged, so some text may be missing."
_PLAIN = "This file is read without its layout, such as its headings and list numbers."
_NO_FORMATS = "This file's formats are not read, so raised, hidden or deleted text shows as plain."


def read_zip(body: bytes, url: str, is_imported: bool = False) -> Document:
    try:
        package = Package(body)
        if not any(has_office_parts(name.encode(errors="replace")) for name in package.names):
            raise unsupported("a ZIP archive")
        package.check_limits()
        title, author, published = package.facts()
        if is_workbook(package) or b"spreadsheet" in package.read("mimetype"):
            document = read_packed_workbook(package)
        else:
            document = _read_package(package, url, is_imported)
    except _DAMAGE:
        if has_office_parts(body[:8192]):
            raise broken() from None
        raise unsupported("a ZIP archive") from None
    if package.is_damaged:
        document = replace(document, warnings=(*document.warnings, _PARTLY_DAMAGED))
    return replace(document, title=title or document.title, author=author, published=published)


def read_flat_file(source: str, url: str) -> Document:
    return read_zip(zipped_flat_file(source), url)


def _read_package(package: Package, url: str, is_imported: bool) -> Document:
    name = _OFFICE_FORMATS.get(local_name(package.xml(package.main_part)))
    content = package.xml("content.xml").find("{*}body/*")
    if name == "docx":
        reading = prepare_docx(package, partial(_imported, package, url, is_imported))
    elif name == "pptx":
        reading = prepare_pptx(package)
    elif "META-INF/container.xml" in package.names:
        name, reading = "epub", prepare_epub(package)
    elif content is not None and local_name(content) == "spreadsheet":
        return read_packed_workbook(package)
    elif content is not None:
        name = _OPEN_FORMATS.get(local_name(content), "odt")
        reading = prepare_opendocument(package)
    elif package.is_damaged:
        raise broken()
    else:
        raise unsupported("a ZIP archive")
    kind = {"pptx": Kind.SLIDES, "odp": Kind.SLIDES, "epub": Kind.EBOOK}.get(name, Kind.WORD)
    return _converted(kind, package.repacked(), name, reading, url)


def _imported(package: Package, url: str, is_nested: bool, body: bytes) -> list[Piece]:
    """A file that a docx holds, to be shown in its place."""
    with suppress(Failure):
        if sniff.is_rtf(body):
            return pieces_of(read_rtf(body, url))
        if not sniff.is_zip(body):
            page = page_of(body) if b"content-type:" in body[:2000].lower() else None
            source = page[0] if page else decode(body)
            if "<" in source[:1000]:
                return pieces_of(read_snippet(source, url))
            return list(map(plain_piece, source.splitlines()))
        if not is_nested and package.spend(Package(body).unpacked_bytes):
            return pieces_of(read_zip(body, url, is_imported=True))
    package.is_damaged = True
    return []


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
                pieces, reading = read_ppt(
                    slides, _stream(file, f"{folder}Current User") or _stream(file, "Current User")
                )
                return as_document(Kind.SLIDES, pieces, reading, url)
        for name in filter(file.exists, ("Workbook", "Book")):
            book = read_xls(body, file.openstream(name).read())
            has_objects = any(path[0].startswith("MBD") for path in file.listdir())  # their folders
            return (
                replace(book, warnings=(*book.warnings, EMBEDDED_OBJECT)) if has_objects else book
            )
    except _DAMAGE:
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
    except _DAMAGE:  # the converter may still make sense of it
        document = _converted(Kind.WORD, file.fp.getvalue(), "doc", Reading(), url)
        return replace(document, warnings=(*document.warnings, _PARTLY_DAMAGED, _NO_FORMATS))
    if not doc.is_old:
        with suppress(anydoc.ConvertError, *_DAMAGE):
            _write_stream(file, "WordDocument", bytes(text.edited))
            _write_stream(file, name, with_carried_numerals(doc, tables))
            pieces = write_blocks(anydoc.to_document(file.fp.getvalue(), "doc"), text.reading)
            if text.is_filled:
                return as_document(Kind.WORD, pieces + text.rest, text.reading, url)
    document = as_document(Kind.WORD, text.pieces() + text.rest, text.reading, url)
    return replace(document, warnings=(*document.warnings, _PLAIN))


def read_word_2(body: bytes, url: str) -> Document:
    """Only its text, which is in order unless the file was saved with "fast save"."""
    if len(body) < 0x20 or body[10] & 4 or body[11] & 1:
        raise unsupported("a file of Word 2 that is locked or was fast-saved")
    start, end = struct.unpack_from("<II", body, 0x18)
    text = without_instructions(body[start:end].decode("cp1252", "replace"))
    document = as_document(Kind.WORD, list(map(plain_piece, text.split("\r"))), Reading(), url)
    return replace(document, warnings=(*document.warnings, _NO_FORMATS))


def read_rtf(body: bytes, url: str) -> Document:
    mended = mend_cut_rtf(body)
    edited, reading = prepare_rtf(mended or body)
    document = _converted(Kind.WORD, edited, "rtf", reading, url)
    if mended:
        document = as_cut(document)
    return replace(document, encoding="windows-1252")  # its source is text, for the raw view


def _converted(
    kind: Kind, body: bytes, name: anydoc.Format, reading: Reading, url: str
) -> Document:
    try:
        parsed = anydoc.to_document(body, name)
    except anydoc.EncryptedError:
        raise locked() from None
    except anydoc.ConvertError as error:
        if not any(map(str.strip, reading.passages)):
            if isinstance(error, anydoc.ResourceLimitError):
                raise too_large(f"is past a limit of the reader ({str(error)[:160]})") from None
            raise broken() from None
        # The check finds everything missing, and so puts all the text back.
        document = as_document(kind, [], reading, url)
        return replace(document, warnings=(*document.warnings, _PLAIN))
    return as_document(kind, write_blocks(parsed, reading), reading, url)
