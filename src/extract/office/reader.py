"""Works out which Office format a file has, and turns it into Markdown.

anydoc converts documents, slides and books. The other files here edit its input where it would
lose something, or read what it reads badly. Nothing that a file refers to is ever opened.
"""

import io
import re
import struct
import zipfile
import zlib
from dataclasses import replace

import anydoc
import olefile

from odysseus_web_mcp.extract.data.markdown import read_markdown
from odysseus_web_mcp.extract.kinds import unsupported
from odysseus_web_mcp.extract.office.books import prepare_epub, prepare_rtf
from odysseus_web_mcp.extract.office.failures import broken, locked, too_large
from odysseus_web_mcp.extract.office.old_slides import read_ppt
from odysseus_web_mcp.extract.office.opendocument import prepare_opendocument
from odysseus_web_mcp.extract.office.package import Package
from odysseus_web_mcp.extract.office.slides import prepare_pptx
from odysseus_web_mcp.extract.office.word import prepare_docx
from odysseus_web_mcp.extract.office.workbooks import read_workbook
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
# Code is matched first, to be kept. Anchors and links within the file only cost tokens.
_INNER_LINK = re.compile(
    r"(?P<code>^(?P<fence>`{3,}).*\n(?s:.*?)^(?P=fence)$|`[^`\n]+`|\\.)"
    r'|<a id="[^"]*"></a>(?:\n\n)?|\[(?P<label>(?:[^\[\]\\\n]|\\.)*+)\]\(#[^()\s]*\)',
    re.MULTILINE,
)
# A paragraph's lines end with a backslash, which a real header row never does.
_FALSE_TABLE_RULE = re.compile(r"(?<=\\\n)(?=[ :|]*-)\|")
_SLIDE_HEADING = re.compile(r"Slide \d+(?: \(hidden\))?(?:: |$)")
_LINE_WITH_TEXT = re.compile(r"^(?!## Slide \d+$).*\w", re.MULTILINE)
# Text properties of a binary doc that the converter ignores (sprmCIss and sprmCFVanish).
_DOC_WARNINGS = {
    rb"\x48\x2a\x01": "Superscripts in this file read as ordinary text: 10⁶ shows as 106.",
    rb"\x3c\x08[\x01\x81]": "This file has hidden text, which shows here like any other.",
}
_PARTLY_DAMAGED = "A part of this file is damaged, so some text may be missing."
_NO_TEXT = "The file has no text. It may hold only pictures, which are not read."


def read_zip(body: bytes, url: str) -> Document:
    try:
        package = Package(body)
        if not any(has_office_parts(name.encode(errors="replace")) for name in package.names):
            raise unsupported("a ZIP archive")
        package.check_limits()
        name = anydoc.format_from_bytes(body)
        if name in ("xlsx", "ods"):
            title, author, published = package.facts()
            document = read_workbook(body, package)
        elif name in _PACKAGES:
            kind, prepare = _PACKAGES[name]
            title, author, published = package.facts()
            prepare(package)
            document = _document(kind, _convert(package.repacked(), name), url)
        else:
            raise unsupported("a ZIP archive")
    except _DAMAGE:
        raise (
            broken() if has_office_parts(body[:8192]) else unsupported("a ZIP archive")
        ) from None
    if package.is_damaged:
        document = replace(document, warnings=(*document.warnings, _PARTLY_DAMAGED))
    return replace(document, title=title or document.title, author=author, published=published)


def read_ole(body: bytes, url: str) -> Document:
    """The container of doc, xls and ppt, and of any locked docx, xlsx or pptx."""
    try:
        file = olefile.OleFileIO(io.BytesIO(body))
        if file.exists("EncryptedPackage"):
            raise locked()
        if file.exists("WordDocument"):
            document = _document(Kind.WORD, _convert(body, "doc"), url)
            stream = file.openstream("WordDocument").read()
            found = [text for mark, text in _DOC_WARNINGS.items() if re.search(mark, stream)]
            return replace(document, warnings=(*document.warnings, *found))
        if file.exists("PowerPoint Document"):
            streams = (file.openstream(n).read() for n in ("PowerPoint Document", "Current User"))
            return _document(Kind.SLIDES, read_ppt(*streams), url)
        if file.exists("Workbook") or file.exists("Book"):
            return read_workbook(body, None)
    except _DAMAGE:
        raise broken() from None
    raise unsupported("an Office file that is not from Word, Excel or PowerPoint")


def read_rtf(body: bytes, url: str) -> Document:
    document = _document(Kind.WORD, _convert(prepare_rtf(body), "rtf"), url)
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
    markdown = _FALSE_TABLE_RULE.sub(r"\\\g<0>", markdown)
    return _INNER_LINK.sub(lambda found: found["code"] or found["label"] or "", markdown)


def _document(kind: Kind, markdown: str, url: str) -> Document:
    document = read_markdown(markdown.strip(), url)
    title = _SLIDE_HEADING.sub("", document.title) if kind is Kind.SLIDES else document.title
    if not _LINE_WITH_TEXT.search(markdown):
        return replace(document, kind=kind, title="", quality=Quality.EMPTY, warnings=(_NO_TEXT,))
    numbers = {
        "-".join(heading.fragment.split("-")[:2]): heading.offset  # #slide-4, without its title
        for heading in document.main.headings
        if kind is Kind.SLIDES and _SLIDE_HEADING.match(heading.text)
    }
    main = replace(document.main, anchors={**numbers, **document.main.anchors})
    return replace(document, kind=kind, title=title, main=main)
