"""Evidence and the cache over it. Every method blocks, and one runs at a time.

What the disk refuses goes to a small database in memory, so that cursors and views still work.
"""

import hashlib
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import TypeVar

from odysseus_web_mcp.messages.documents import PdfPage
from odysseus_web_mcp.messages.evidence import (
    READER_VERSION,
    CacheEntry,
    Evidence,
    Inventory,
    Kept,
    Listing,
    Validators,
)
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.limits import MB
from odysseus_web_mcp.store import files, records
from odysseus_web_mcp.store.disk import Disk, StoreUnavailable
from odysseus_web_mcp.store.tables import Tables, log_bytes
from odysseus_web_mcp.text.recent import Recent

Result = TypeVar("Result")

ID_CHARS = 20
_IN_MEMORY_BYTES = 80 * MB  # room for the largest PDF
_DECODED_BYTES = 8 * MB
_DECODED_ITEMS = 256


@dataclass(frozen=True, slots=True)
class Packed:
    """Evidence that is ready to be written."""

    id: str
    evidence: Evidence
    blobs: tuple[bytes, bytes]  # the record and the body
    record_bytes: int


class LargeRecord(Exception):
    """A record that would hold up the store while it is decoded. Decode it, and `remember` it."""

    def __init__(self, evidence_id: str, record: bytes) -> None:
        self.evidence_id = evidence_id
        self.record = record


def pack_evidence(evidence: Evidence, body: bytes) -> Packed:
    """The id is a digest of the content, so only a changed page gets a new one."""
    record = records.encode_evidence(evidence)
    digest = hashlib.sha256(record)
    digest.update(body)
    if evidence.document.total_pages:
        # A PDF's pages are stored later, under this id, and a newer reader must not get them.
        digest.update(b"reader %d" % READER_VERSION)
    blobs = records.compress(record), records.compress(body)
    return Packed(digest.hexdigest()[:ID_CHARS], evidence, blobs, len(record))


class EvidenceStore:
    def __init__(
        self, directory: Path, max_mb: float, now: Callable[[], float] = time.time
    ) -> None:
        self._disk = Disk(directory, int(max_mb * MB))
        self._now = now
        self._in_memory: Tables | None = None
        self._disk_problem = ""
        self._pdf_chars = Recent[str, int](64)  # of the last few PDFs that were read whole
        self._decoded = Recent[str, tuple[Evidence, int]](
            _DECODED_ITEMS, _DECODED_BYTES, itemgetter(1)
        )

    def keep(
        self, evidence: Evidence, body: bytes, key: str = "", validators: Validators | None = None
    ) -> Kept:
        return self.keep_packed(pack_evidence(evidence, body), key, validators)

    def keep_packed(self, packed: Packed, key: str, validators: Validators | None) -> Kept:
        evidence, blobs = packed.evidence, packed.blobs
        item = Listing(
            id=packed.id,
            url=evidence.url,
            title=evidence.document.title,
            size=sum(map(len, blobs)),
            fetched_at=self._now(),
        )
        self.remember(item.id, evidence, packed.record_bytes)
        try:
            self._disk.write(lambda tables: tables.add(item, *blobs, key, validators))
        except StoreUnavailable as unavailable:
            self._disk_problem = str(unavailable)
            if self._in_memory is None:
                db = files.prepare(files.connect(":memory:"), log_bytes(_IN_MEMORY_BYTES))
                self._in_memory = Tables(db, _IN_MEMORY_BYTES)
            self._in_memory.add(item, *blobs, "", None)
            return Kept(item.id, evidence, item.fetched_at, self._disk_problem)
        return Kept(item.id, evidence, item.fetched_at)

    def load(self, evidence_id: str, quickly: bool = False) -> Kept:
        """With `quickly`, this and `look_up` may raise LargeRecord."""
        return self._find(lambda tables: self._load(tables, evidence_id, quickly))

    def load_body(self, evidence_id: str) -> bytes:
        def body(tables: Tables) -> bytes | None:
            blob = tables.body(evidence_id)
            return None if blob is None else records.decompress(blob)

        try:
            return self._find(body)
        except Failure:
            self._repair(Tables.drop_from_cache, evidence_id)
            raise

    def look_up(self, key: str, quickly: bool = False) -> CacheEntry | None:
        def entry(tables: Tables) -> CacheEntry | None:
            row = tables.cache_row(key)
            kept = self._load(tables, row.id, quickly) if row else None
            if row and kept:
                age_s = self._now() - row.checked_at
                # A clock that was set back must not keep a page fresh.
                return CacheEntry(kept, row.validators, age_s if age_s >= 0 else float("inf"))
            return None

        with suppress(StoreUnavailable):
            return self._disk.read(entry)
        return None

    def confirm(self, key: str, validators: Validators | None) -> None:
        with suppress(StoreUnavailable):
            self._disk.write(lambda tables: tables.confirm(key, validators, self._now()))

    def measure_pdf(self, evidence_id: str, total_pages: int) -> int | None:
        if evidence_id not in self._pdf_chars:
            if self._find(lambda tables: tables.count_pdf_pages(evidence_id)) < total_pages:
                return None
            pages = self.merge_pdf_pages(evidence_id, ()).values()
            if len(pages) < total_pages:
                return None
            self._pdf_chars[evidence_id] = sum(len(page.text) for page in pages)
        return self._pdf_chars[evidence_id]

    def merge_pdf_pages(
        self, evidence_id: str, pages: Sequence[PdfPage], first: int = 1, last: int = 2**31
    ) -> Mapping[int, PdfPage]:
        damaged: list[str] = []

        def stored(tables: Tables) -> dict[int, PdfPage] | None:
            if tables.fetched_at(evidence_id) is None:
                return None
            try:
                return {
                    number: records.decode_pdf_page(number, records.decompress(blob))
                    for number, blob in tables.pdf_pages(evidence_id, first, last)
                }
            except records.DamagedRecord:
                damaged.append(evidence_id)
                return {}

        blobs = [(p.number, records.compress(records.encode_pdf_page(p))) for p in pages]
        if blobs:
            if self._in_memory:
                self._in_memory.add_pdf_pages(evidence_id, blobs)
            # If this fails the pages can be read again, from the stored file.
            with suppress(StoreUnavailable):
                self._disk.write(lambda tables: tables.add_pdf_pages(evidence_id, blobs))
        known = self._find(stored)
        if damaged:
            self._repair(Tables.drop_pdf_pages, evidence_id)
        return {page.number: page for page in pages} | known

    def inventory(self, limit: int) -> Inventory:
        """Like `prune`, raises StoreUnavailable, since the user asked about the store itself."""
        newest, totals = self._disk.read(lambda tables: (tables.newest(limit), tables.totals()))
        try:
            self._disk.write(Tables.check_writable)
        except StoreUnavailable as unavailable:
            return Inventory(tuple(newest), *totals, problem=str(unavailable))
        return Inventory(tuple(newest), *totals)

    def prune(self, unused_for_s: float | None) -> int:
        since = None if unused_for_s is None else self._now() - unused_for_s
        return self._disk.write(lambda tables: tables.prune(since))

    def tidy(self) -> None:
        """Opens the store, and saves when items were read, so other servers don't evict them."""
        with suppress(StoreUnavailable):
            self._disk.write(Tables.save_uses)

    def close(self) -> None:
        self._disk.close()
        if self._in_memory:
            self._in_memory.db.close()

    def _repair(self, repair: Callable[[Tables, str], None], evidence_id: str) -> None:
        """Drops what leads to a damaged blob, so that it is made anew and the fault ends."""
        with suppress(StoreUnavailable):
            self._disk.write(lambda tables: repair(tables, evidence_id))

    def _load(self, tables: Tables, evidence_id: str, quickly: bool) -> Kept | None:
        # Always ask the database: another server may have evicted what we hold decoded.
        fetched_at = tables.fetched_at(evidence_id)
        if fetched_at is None:
            return None
        if evidence_id in self._decoded:
            self.remember(evidence_id, *self._decoded[evidence_id])
        else:
            blob = tables.record(evidence_id)
            if blob is None:
                return None
            record = records.decompress(blob)
            if quickly and len(record) > records.LARGE_BYTES:
                raise LargeRecord(evidence_id, record)
            self.remember(evidence_id, records.decode_evidence(record), len(record))
        tables.unsaved_uses[evidence_id] = self._now()
        problem = self._disk_problem if tables is self._in_memory else ""
        return Kept(evidence_id, self._decoded[evidence_id][0], fetched_at, problem)

    def _find(self, query: Callable[[Tables], Result | None]) -> Result:
        reason = "it is unknown, or was evicted; fetch the URL again"
        try:
            found = self._disk.read(query)
            if found is not None:
                return found
            aside = self._disk.set_aside()
            if aside:
                reason += f" (or it was in the corrupt store that was moved to {aside[-1].name})"
        except StoreUnavailable as unavailable:
            reason = str(unavailable)
        found = query(self._in_memory) if self._in_memory else None
        if found is not None:
            return found
        raise Failure(Code.EVIDENCE_NOT_FOUND, f"That evidence can't be opened: {reason}.")

    def remember(self, evidence_id: str, evidence: Evidence, size: int) -> None:
        # The newest stays, however large it is.
        self._decoded[evidence_id] = evidence, min(size, _DECODED_BYTES)
