"""Works out which Office format a file has, and turns it into Markdown.

anydoc parses documents, slides and books. The other files here edit its input to be what a reader
sees, write its blocks, and put back what it lost. Nothing that a file refers to is ever opened.

Tracked changes are read as accepted, and unseen text is left out. A comment follows its paragraph
or slide, and a chart becomes a table. If only a part is damaged, the rest is read with a warning.
"""

import struct
import zipfile
import zlib
from contextlib import suppress
from dataclasses import replace
from functools import partial

import anydoc

from odysseus_web_mcp.extract import sniff
from odysseus_web_mcp.extract.data.cuts import as_cut
from odysseus_web_mcp.extract.html.snippet import read_snippet
from odysseus_web_mcp.extract.kinds import unsupported
from odysseus_web_mcp.extract.office.blocks import write_blocks
from odysseus_web_mcp.extract.office.books import prepare_epub
from odysseus_web_mcp.extract.office.elements import local_name
from odysseus_web_mcp.extract.office.failures import broken, locked, too_large
from odysseus_web_mcp.extract.office.opendocument import prepare_opendocument, zipped_flat_file
from odysseus_web_mcp.extract.office.package import Package
from odysseus_web_mcp.extract.office.pieces import (
    SecondReading,
    TextPiece,
    as_document,
    pieces_of,
    plain_piece,
)
from odysseus_web_mcp.extract.office.rtf_syntax import mend_cut_rtf
from odysseus_web_mcp.extract.office.slides import prepare_pptx
from odysseus_web_mcp.extract.office.web_archive import page_of
from odysseus_web_mcp.extract.office.word import prepare_docx
from odysseus_web_mcp.extract.sniff import has_office_parts
from odysseus_web_mcp.messages.documents import Document, Kind
from odysseus_web_mcp.messages.failures import Failure
from odysseus_web_mcp.text.charset import decode

# By the root of a package's main part, or by what an OpenDocument file's body holds.
_OFFICE_FORMATS: dict[str, anydoc.Format] = {"document": "docx", "presentation": "pptx"}
_OPEN_FORMATS: dict[str, anydoc.Format] = {"text": "odt", "presentation": "odp", "drawing": "odp"}
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    struct.error,
    LookupError,
    ValueError,
    NotImplementedError,
)
PARTLY_DAMAGED = "A part of this file is damaged, so some text may be missing."
NO_LAYOUT = "This file is read without its layout, such as its headings and list numbers."


def read_zip(body: bytes, url: str, is_imported: bool = False) -> Document:
    try:
        package = Package(body)
        if not any(has_office_parts(name.encode(errors="replace")) for name in package.names):
            raise unsupported("a ZIP archive")
        package.check_limits()
        title, author, published = package.facts()
        if package.workbook_part or b"spreadsheet" in package.read("mimetype"):
            document = _read_workbook(package)
        else:
            document = _read_package(package, url, is_imported)
    except DAMAGE:
        if has_office_parts(body[:8192]):
            raise broken() from None
        raise unsupported("a ZIP archive") from None
    if package.is_damaged:
        document = document.with_warnings(PARTLY_DAMAGED)
    return replace(document, title=title or document.title, author=author, published=published)


def read_flat_file(source: str, url: str) -> Document:
    return read_zip(zipped_flat_file(source), url)


def _read_workbook(package: Package) -> Document:
    from odysseus_web_mcp.extract.sheets.packages import read_packed_workbook  # slow to load

    return read_packed_workbook(package)


def _read_package(package: Package, url: str, is_imported: bool) -> Document:
    name = _OFFICE_FORMATS.get(local_name(package.xml(package.main_part)))
    content = package.xml("content.xml").find("{*}body/*")
    if name == "docx":
        reading = prepare_docx(package, partial(_imported, package, url, is_imported))
    elif name == "pptx":
        reading = prepare_pptx(package)
        if package.xml(package.main_part).find("{*}sldIdLst/*") is None:  # as a template has none
            return as_document(Kind.SLIDES, [], reading, url)
    elif "META-INF/container.xml" in package.names:
        name, reading = "epub", prepare_epub(package)
    elif content is not None and local_name(content) == "spreadsheet":
        return _read_workbook(package)
    elif content is not None:
        name = _OPEN_FORMATS.get(local_name(content), "odt")
        reading = prepare_opendocument(package)
    elif package.is_damaged:
        raise broken()
    else:
        raise unsupported("a ZIP archive")
    kind = {"pptx": Kind.SLIDES, "odp": Kind.SLIDES, "epub": Kind.EBOOK}.get(name, Kind.WORD)
    return converted(kind, package.repacked(), name, reading, url)


def _imported(package: Package, url: str, is_nested: bool, body: bytes) -> list[TextPiece]:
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


def read_rtf(body: bytes, url: str) -> Document:
    from odysseus_web_mcp.extract.office.rtf import prepare_rtf  # slow to load

    mended = mend_cut_rtf(body)
    edited, reading = prepare_rtf(mended or body)
    document = converted(Kind.WORD, edited, "rtf", reading, url)
    if mended:
        document = as_cut(document)
    return replace(document, encoding="windows-1252")  # its source is text, for the raw view


def converted(
    kind: Kind, body: bytes, name: anydoc.Format, reading: SecondReading, url: str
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
        return as_document(kind, [], reading, url).with_warnings(NO_LAYOUT)
    return as_document(kind, write_blocks(parsed, reading), reading, url)
