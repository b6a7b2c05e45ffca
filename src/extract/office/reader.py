"""Works out which Office format a file has, and turns it into Markdown.

anydoc converts documents, slides and books. The other files here edit its input where it would
lose something, or read what it reads badly. Nothing that a file refers to is ever opened.

Tracked changes are read as accepted, and hidden text is left out. A comment follows its paragraph
or slide, and a chart becomes a table. If only a part is damaged, the rest is read with a warning.
"""

import io
import re
import struct
import zipfile
import zlib
from dataclasses import replace

import anydoc
import olefile

from odysseus_web_mcp.extract.data.cuts import as_cut
from odysseus_web_mcp.extract.data.markdown import read_markdown
from odysseus_web_mcp.extract.kinds import unsupported
from odysseus_web_mcp.extract.office.books import prepare_epub
from odysseus_web_mcp.extract.office.failures import broken, locked, too_large
from odysseus_web_mcp.extract.office.old_slides import read_ppt
from odysseus_web_mcp.extract.office.old_word import BLANK, as_shown, table_stream_name
from odysseus_web_mcp.extract.office.opendocument import prepare_opendocument
from odysseus_web_mcp.extract.office.package import Package
from odysseus_web_mcp.extract.office.rtf import mend_cut_rtf, prepare_rtf
from odysseus_web_mcp.extract.office.runs import UNKNOWN_SYMBOL
from odysseus_web_mcp.extract.office.slides import prepare_pptx
from odysseus_web_mcp.extract.office.word import prepare_docx
from odysseus_web_mcp.extract.office.writing import (
    with_our_escapes,
    without_emphasis,
    without_inner_links,
)
from odysseus_web_mcp.extract.positions import write_positions
from odysseus_web_mcp.extract.sheets.packages import is_workbook, read_packed_workbook
from odysseus_web_mcp.extract.sheets.protection import unlocked_package
from odysseus_web_mcp.extract.sheets.xls import read_xls
from odysseus_web_mcp.extract.sniff import has_office_parts
from odysseus_web_mcp.messages.documents import Document, Kind, Quality

_PACKAGES = {
    "docx": (Kind.WORD, prepare_docx),
    "odt": (Kind.WORD, prepare_opendocument),
    "pptx": (Kind.SLIDES, prepare_pptx),
    "odp": (Kind.SLIDES, prepare_opendocument),
    "epub": (Kind.EBOOK, prepare_epub),
}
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
_SLIDE_HEADING = re.compile(r"Slide \d+(?: \(hidden\))?(?:: |$)")
_LINE_WITH_TEXT = re.compile(r"^(?!## Slide \d+$).*\w", re.MULTILINE)
_UNSEEN_TEXT = "Deleted or hidden text, if this file has any, shows like any other."
_PARTLY_DAMAGED = "A part of this file is damaged, so some text may be missing."
_UNKNOWN_SYMBOLS = "Some characters of a symbol font, such as μ, ≥ or a tick, show as \ufffd."
_NO_TEXT = "The file has no text. It may hold only pictures, which are not read."


def read_zip(body: bytes, url: str) -> Document:
    try:
        package = Package(body)
        if not any(has_office_parts(name.encode(errors="replace")) for name in package.names):
            raise unsupported("a ZIP archive")
        package.check_limits()
        name = anydoc.format_from_bytes(body)
        title, author, published = package.facts()
        if name in ("xlsx", "ods") or is_workbook(package):
            document = read_packed_workbook(package)
        elif name in _PACKAGES:
            kind, prepare = _PACKAGES[name]
            prepare(package)
            document = _document(kind, _convert(package.repacked(), name), url)
        else:
            raise unsupported("a ZIP archive")
    except _DAMAGE:
        if has_office_parts(body[:8192]):
            raise broken() from None
        raise unsupported("a ZIP archive") from None
    if package.is_damaged:
        document = replace(document, warnings=(*document.warnings, _PARTLY_DAMAGED))
    return replace(document, title=title or document.title, author=author, published=published)


def read_ole(body: bytes, url: str) -> Document:
    """The container of doc, xls and ppt, and of any locked docx, xlsx or pptx."""
    try:
        file = olefile.OleFileIO(io.BytesIO(body))
        if file.exists("EncryptedPackage"):
            return read_zip(unlocked_package(body), url)
        if file.exists("WordDocument"):
            return _read_doc(file, url)
        if file.exists("PowerPoint Document"):
            streams = (file.openstream(n).read() for n in ("PowerPoint Document", "Current User"))
            return _document(Kind.SLIDES, read_ppt(*streams), url)
        for name in filter(file.exists, ("Workbook", "Book")):
            return read_xls(body, file.openstream(name).read())
    except _DAMAGE:
        raise broken() from None
    raise unsupported("an Office file that is not from Word, Excel or PowerPoint")


def _read_doc(file: olefile.OleFileIO, url: str) -> Document:
    stream = file.openstream("WordDocument").read()
    try:
        tables = file.openstream(table_stream_name(stream)).read()
        stream, warnings = as_shown(stream, tables)
        file.write_stream("WordDocument", stream)  # to the copy in memory
    except _DAMAGE:  # the converter judges whether the file is locked or damaged
        warnings = [_UNSEEN_TEXT]
    document = _document(Kind.WORD, _convert(file.fp.getvalue(), "doc").replace(BLANK, ""), url)
    return replace(document, warnings=(*document.warnings, *warnings))


def read_rtf(body: bytes, url: str) -> Document:
    mended = mend_cut_rtf(body)
    document = _document(Kind.WORD, _convert(prepare_rtf(mended or body), "rtf"), url)
    if mended:
        document = as_cut(document)
    return replace(document, encoding="windows-1252")  # its source is text, for the raw view


def _convert(body: bytes, name: anydoc.Format) -> str:
    try:
        markdown = anydoc.to_markdown_bytes(body, name)
    except anydoc.EncryptedError:
        raise locked() from None
    except anydoc.ResourceLimitError as error:
        raise too_large(f"is past a limit of the reader ({str(error)[:160]})") from None
    except anydoc.ConvertError:
        raise broken() from None
    return without_inner_links(write_positions(without_emphasis(markdown)))


def _document(kind: Kind, markdown: str, url: str) -> Document:
    markdown, unknown = UNKNOWN_SYMBOL.subn("\ufffd", markdown)
    document = read_markdown(markdown.strip(), url)
    if unknown:
        document = replace(document, warnings=(*document.warnings, _UNKNOWN_SYMBOLS))
    title = _SLIDE_HEADING.sub("", document.title) if kind is Kind.SLIDES else document.title
    if not _LINE_WITH_TEXT.search(markdown):
        return replace(document, kind=kind, title="", quality=Quality.EMPTY, warnings=(_NO_TEXT,))
    numbers = {
        "-".join(heading.fragment.split("-")[:2]): heading.offset  # #slide-4, without its title
        for heading in document.main.headings
        if kind is Kind.SLIDES and _SLIDE_HEADING.match(heading.text)
    }
    main = replace(document.main, anchors={**numbers, **document.main.anchors})
    return replace(document, kind=kind, title=title, main=with_our_escapes(main))
