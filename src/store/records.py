"""Format 1's blobs: JSON, compressed with zstd. Later releases must go on reading these keys."""

import json
import sys
from enum import StrEnum
from typing import Any, TypeVar

from odysseus_web_mcp.messages.documents import (
    Document,
    Heading,
    Kind,
    Link,
    PdfPage,
    Quality,
    Text,
)
from odysseus_web_mcp.messages.evidence import Evidence, Hop
from odysseus_web_mcp.text import json_slices

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Member = TypeVar("Member", bound=StrEnum)

LARGE_BYTES = 1_000_000  # a larger record takes too long to decode in one step
_OPTIONS: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 1,
    zstd.CompressionParameter.checksum_flag: 1,  # so that a damaged blob is noticed
}
_DOCUMENT_FIELDS = ("title", "author", "published", "encoding", "total_pages")
# Left out when empty, so that a document without them keeps the id that it always had.
_OPTIONAL_FIELDS = ("via", "next_page", "needs_script")
_EVIDENCE_FIELDS = ("url", "final_url", "http_status", "rendered")


class DamagedRecord(Exception):
    """A stored blob can't be decoded."""


class NewerRecord(DamagedRecord):
    """A record holds a document kind or quality that this release doesn't know."""


def compress(data: bytes) -> bytes:
    return zstd.compress(data, options=_OPTIONS)


def decompress(blob: bytes) -> bytes:
    try:
        return zstd.decompress(blob)
    except (zstd.ZstdError, TypeError) as error:
        raise DamagedRecord from error


def encode_evidence(evidence: Evidence) -> bytes:
    document = evidence.document
    return json_slices.encode(
        {
            **{name: getattr(evidence, name) for name in _EVIDENCE_FIELDS},
            **{name: getattr(document, name) for name in _DOCUMENT_FIELDS},
            "redirects": evidence.redirects,
            "kind": document.kind,
            "quality": document.quality,
            "warnings": document.warnings,
            "links": document.links,
            "main": _encode_text(document.main),
            "full": document.full and _encode_text(document.full),
            **{
                name: getattr(document, name)
                for name in _OPTIONAL_FIELDS
                if getattr(document, name)
            },
        }
    )


def decode_evidence(data: bytes) -> Evidence:
    record = json_slices.decode(data) if len(data) > LARGE_BYTES else json.loads(data)
    document = Document(
        kind=_member(Kind, record["kind"]),
        quality=_member(Quality, record["quality"]),
        main=_decode_text(record["main"]),
        full=record["full"] and _decode_text(record["full"]),
        links=tuple(map(Link._make, record["links"])),
        warnings=tuple(record["warnings"]),
        **{name: record[name] for name in _DOCUMENT_FIELDS},
        **{name: record[name] for name in _OPTIONAL_FIELDS if name in record},
    )
    return Evidence(
        document,
        redirects=tuple(map(Hop._make, record["redirects"])),
        **{name: record[name] for name in _EVIDENCE_FIELDS},
    )


def encode_pdf_page(page: PdfPage) -> bytes:
    record: dict[str, object] = {"text": page.text, "links": page.links, "problem": page.problem}
    if page.is_rough:
        record["is_rough"] = True
    return json_slices.encode(record)


def decode_pdf_page(number: int, data: bytes) -> PdfPage:
    record = json.loads(data)
    links = tuple(map(Link._make, record["links"]))
    return PdfPage(number, record["text"], links, record["problem"], "is_rough" in record)


def _member(enum: type[Member], value: str) -> Member:
    try:
        return enum(value)
    except ValueError:
        raise NewerRecord(f"its {enum.__name__.lower()}, {value!r}, is unknown here") from None


def _encode_text(text: Text) -> dict[str, object]:
    record = {key: getattr(text, key) for key in ("content", "headings", "anchors", "link_spots")}
    if text.link_ends:
        record["link_ends"] = text.link_ends
    return record


def _decode_text(record: dict[str, Any]) -> Text:
    return Text(
        content=record["content"],
        headings=tuple(map(Heading._make, record["headings"])),
        anchors=record["anchors"],
        link_spots=tuple((offset, link) for offset, link in record["link_spots"]),
        link_ends=tuple(record.get("link_ends", ())),
    )
