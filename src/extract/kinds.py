"""The table of document kinds. A new kind is one reader file and one row of `FORMATS`.

The server uses this table for a download's size limit, and the workers to pick a reader. So a row
names its reader as a string, and the reader's libraries load only when a worker first needs them.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module

from odysseus_web_mcp.extract import sniff
from odysseus_web_mcp.extract.sniff import Sample
from odysseus_web_mcp.messages.documents import Document, Kind
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.limits import (
    MAX_ARCHIVE_BYTES,
    MAX_BODY_BYTES,
    MAX_OFFICE_BYTES,
    MAX_PDF_BYTES,
)

_MEDIA_TYPES = (*sniff.BINARY_TYPES, "application/zip")


@dataclass(frozen=True, slots=True)
class Format:
    """A kind of file that we read. A reader may report another `Kind` than its row's."""

    kind: Kind
    name: str  # as the "unsupported" message lists it
    reader: str  # "module:function" under `extract`, called with (content, url)
    # A binary format has a signature: a test of the first kilobyte. Its reader gets bytes.
    signature: Callable[[bytes], object] | None = None
    # Any other has tests of the whole sample, and its reader gets the decoded text.
    is_certain: Callable[[Sample], object] | None = None
    is_likely: Callable[[Sample], object] | None = None  # asked only if no row is certain
    max_bytes: int = MAX_BODY_BYTES  # another limit needs a signature

    def read(self, content: bytes | str, url: str) -> Document:
        module, _, function = self.reader.partition(":")
        read = getattr(import_module(f"{__package__}.{module}"), function)
        document: Document | None = read(content, url)
        return document or XML.read(content, url)  # a <feed> root that is no feed


XML = Format(Kind.XML, "XML", "data.plain:read_xml", is_certain=sniff.is_xml)
TEXT = Format(Kind.TEXT, "text", "data.plain:read_text", is_certain=sniff.is_csv_served_as_html)
SOURCE_CODE = Format(
    Kind.TEXT,
    "source code",
    "data.plain:read_source_code",
    is_certain=sniff.is_template,
    is_likely=sniff.is_source_code,
)

# Signatures are tried first, then `is_certain`, then `is_likely`, each from the top.
FORMATS = (
    # These come first, since a member's own signature may follow within a few bytes.
    Format(
        Kind.WORD,
        "ZIP, OpenDocument, EPUB",
        "archives.reader:read_zip",
        sniff.is_zip,
        max_bytes=MAX_OFFICE_BYTES,
    ),
    Format(
        Kind.ARCHIVE,
        "tar",
        "archives.reader:read_archive",
        sniff.is_tar,
        max_bytes=MAX_ARCHIVE_BYTES,
    ),
    Format(Kind.IMAGE, "images", "picture:read_image", signature=sniff.IMAGE_HEADER.match),
    Format(
        Kind.PDF,
        "PDF",
        "pdf.reader:read_pdf",
        signature=sniff.looks_like_pdf,
        is_likely=sniff.is_pdf_without_header,
        max_bytes=MAX_PDF_BYTES,
    ),
    # These readers tell the formats in each container apart.
    *(
        Format(Kind.WORD, name, f"office.{reader}", signature, max_bytes=MAX_OFFICE_BYTES)
        for name, reader, signature in (
            ("Office files", "old_files:read_ole", sniff.is_ole),
            ("RTF", "reader:read_rtf", sniff.is_rtf),
            ("Office files", "old_files:read_word_2", sniff.is_word_2),
        )
    ),
    Format(
        Kind.HTML,
        "HTML",
        "office.web_archive:read_web_archive",
        sniff.is_web_archive,
        max_bytes=MAX_OFFICE_BYTES,
    ),
    Format(
        Kind.WORD,
        "Office files",
        "office.reader:read_flat_file",
        is_certain=sniff.is_flat_opendocument,
    ),
    Format(Kind.SPREADSHEET, "Office files", "sheets.xls:read_bare_xls", sniff.is_bare_xls),
    Format(
        Kind.SPREADSHEET,
        "Office files",
        "sheets.one_file:read_xml_workbook",
        is_certain=sniff.is_xml_workbook,
    ),
    Format(
        Kind.NOTEBOOK, "notebooks", "data.notebooks:read_notebook", is_certain=sniff.is_notebook
    ),
    Format(
        Kind.MARKDOWN,
        "Markdown",
        "data.markdown:read_markdown",
        is_certain=sniff.is_served_as_markdown,
        is_likely=sniff.is_named_as_markdown,
    ),
    Format(Kind.FEED, "feeds", "data.feeds:read_feed", is_certain=sniff.is_feed),
    SOURCE_CODE,
    Format(
        Kind.HTML,
        "HTML",
        "html.page:read_html",
        is_certain=sniff.has_html_root,
        is_likely=sniff.is_html_fragment,
    ),
    XML,
    Format(Kind.JSON, "JSON", "data.plain:read_json", is_certain=sniff.is_json),
    TEXT,
)


def binary_format(body: bytes) -> Format | None:
    """The format whose signature starts this body. The first kilobyte is enough."""
    head = body[: sniff.HEAD_BYTES]
    return next((row for row in FORMATS if row.signature and row.signature(head)), None)


def recognise(sample: Sample) -> Format:
    """Raises a Failure for a kind that we don't read."""
    binary = binary_format(sample.body)
    if binary:
        return binary
    if sniff.is_binary(sample):
        raise unsupported(sniff.binary_name(sample.body), sample.media_type)
    certain = (row for row in FORMATS if row.is_certain and row.is_certain(sample))
    likely = (row for row in FORMATS if row.is_likely and row.is_likely(sample))
    return next(certain, None) or next(likely, TEXT)


def body_limit(headers: Mapping[str, str], head: bytes) -> int:
    """How large a download that starts with `head` may get. Refuses other media at once."""
    media_type = Sample(head, headers.get("content-type", ""), "").media_type
    binary = binary_format(head)
    if binary:
        return binary.max_bytes
    if media_type.startswith(_MEDIA_TYPES) and b"\0\0" in head:
        raise unsupported(sniff.binary_name(head), media_type)
    return MAX_BODY_BYTES


def unsupported(what: str, media_type: str = "") -> Failure:
    label = f", served as {media_type[:80]}" if media_type else ""
    *names, last = sorted({row.name for row in FORMATS})
    return Failure(
        Code.UNSUPPORTED_CONTENT,
        f"This is {what or 'a binary file'}{label}. web_fetch reads {', '.join(names)} and {last}:"
        " look for a version in one of those, or a page about it.",
    )
