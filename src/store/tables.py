"""The queries on one open database, and eviction."""

import math
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from odysseus_web_mcp.messages.evidence import Listing, Validators
from odysseus_web_mcp.messages.limits import MB
from odysseus_web_mcp.store.schema import FORMAT, transaction

_HEADER_VALUE = re.compile(r"[\t -~\x80-\xff]*")


class TooBig(Exception):
    """One item is larger than the whole store may be."""


@dataclass(frozen=True, slots=True)
class CacheRow:
    """The evidence that a cache key points to, and when the site last confirmed it."""

    id: str
    checked_at: float
    validators: Validators


def log_bytes(cap: int) -> int:
    """The write-ahead log's share of the cap."""
    return min(cap // 8, 4 * MB)


class Tables:
    """One open database. Each write evicts the least recently used items past the size cap."""

    def __init__(self, db: sqlite3.Connection, cap: int) -> None:
        self.db = db
        self._max_bytes = cap - 2 * log_bytes(cap)
        self._after_eviction = self._max_bytes - log_bytes(cap)  # so that few writes have to evict
        # When items were read. Saved with the next write, so that a read needs no lock.
        self.unsaved_uses: dict[str, float] = {}

    def fetched_at(self, evidence_id: str) -> float | None:
        (fetched_at,) = self._row("fetched_at", "evidence", "id", evidence_id) or (None,)
        return fetched_at if _is_time(fetched_at) else None

    def record(self, evidence_id: str) -> bytes | None:
        return next(iter(self._row("record", "payloads", "id", evidence_id)), None)

    def body(self, evidence_id: str) -> bytes | None:
        return next(iter(self._row("body", "payloads", "id", evidence_id)), None)

    def pdf_pages(
        self, evidence_id: str, first: int = 1, last: int = 2**31
    ) -> list[tuple[int, bytes]]:
        # The join checks each row's own key, since a damaged index can lead to another row.
        query = (
            "SELECT found.number, own.record FROM pdf_pages found JOIN pdf_pages own "
            "ON own.rowid = found.rowid AND +own.number = found.number AND +own.id = found.id "
            "WHERE found.id = ? AND found.number BETWEEN ? AND ?"
        )
        return self.db.execute(query, (evidence_id, first, last)).fetchall()

    def count_pdf_pages(self, evidence_id: str) -> int | None:
        if self.fetched_at(evidence_id) is None:
            return None
        query = "SELECT count(*) FROM pdf_pages WHERE id = ? AND number > 0"
        return int(self.db.execute(query, (evidence_id,)).fetchall()[0][0])

    def cache_row(self, key: str) -> CacheRow | None:
        columns = "id, checked_at, etag, last_modified, always_revalidate"
        match self._row(columns, "cache", "key", key):
            case (str(evidence_id), float(checked_at), str(etag), str(modified), int(code)):
                if _HEADER_VALUE.fullmatch(etag + modified):
                    lifetime_s = (abs(code) - 1) / 1000 if code else math.inf
                    validators = Validators(etag, modified, lifetime_s, ends_on_a_date=code < 0)
                    return CacheRow(evidence_id, checked_at, validators)
        return None  # a damaged row is a miss

    def newest(self, limit: int) -> list[Listing]:
        query = "SELECT id, url, title, size, fetched_at FROM evidence ORDER BY 5 DESC LIMIT ?"
        return [
            Listing(str(evidence_id), str(url), str(title), size, fetched_at)
            for evidence_id, url, title, size, fetched_at in self.db.execute(query, (limit,))
            if isinstance(size, int) and _is_time(fetched_at)
        ]

    def totals(self) -> tuple[int, int]:
        """Items, and bytes."""
        return self.db.execute("SELECT count(*) FROM evidence").fetchone()[0], self._used_bytes()

    def add(
        self, item: Listing, record: bytes, body: bytes, key: str, validators: Validators | None
    ) -> None:
        if item.size > self._after_eviction:
            raise TooBig
        with self._writing(protect=item.id):
            self.db.execute(
                "INSERT INTO evidence VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE "
                "SET fetched_at = excluded.fetched_at, used_at = excluded.used_at",
                (*item, item.fetched_at),
            )
            self.db.execute("REPLACE INTO payloads VALUES (?, ?, ?)", (item.id, record, body))
            if key:
                self._set_cache_row(key, item.id, item.fetched_at, validators)

    def add_pdf_pages(self, evidence_id: str, pages: Iterable[tuple[int, bytes]]) -> None:
        with self._writing(protect=evidence_id):
            self.db.executemany(
                "INSERT OR IGNORE INTO pdf_pages SELECT id, ?, ? FROM evidence WHERE id = ?",
                [(*page, evidence_id) for page in pages],
            )

    def confirm(self, key: str, validators: Validators | None, now: float) -> None:
        if self.cache_row(key) is None:
            return
        with self._writing():
            row = self.cache_row(key)
            if row:
                self._set_cache_row(key, row.id, now, validators)

    def drop_from_cache(self, evidence_id: str) -> None:
        with transaction(self.db):
            self.db.execute("DELETE FROM cache WHERE id = ?", (evidence_id,))

    def drop_pdf_pages(self, evidence_id: str) -> None:
        with transaction(self.db):
            self.db.execute("DELETE FROM pdf_pages WHERE id = ?", (evidence_id,))

    def save_uses(self) -> None:
        if self.unsaved_uses:
            with transaction(self.db):
                self._write_uses()

    def is_intact(self) -> bool:
        return bool(self.db.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)])

    def check_writable(self) -> None:
        with transaction(self.db):
            self.db.execute(f"PRAGMA user_version = {FORMAT}")

    def prune(self, unused_since: float | None) -> int:
        """Removes what is past the cap, and what has not been used since the given time."""
        before = self.totals()[0]
        with self._writing():
            self.db.execute("DELETE FROM evidence WHERE used_at < ?", (unused_since,))
        self._shrink_files()
        return max(0, before - self.totals()[0])

    def _set_cache_row(
        self, key: str, evidence_id: str, now: float, validators: Validators | None
    ) -> None:
        if validators is None:
            self.db.execute("DELETE FROM cache WHERE key = ?", (key,))
        else:
            stated = validators.etag, validators.last_modified, _lifetime_code(validators)
            values = (key, evidence_id, now, *stated)
            self.db.execute("REPLACE INTO cache VALUES (?, ?, ?, ?, ?, ?)", values)

    @contextmanager
    def _writing(self, protect: str = "") -> Iterator[None]:
        with transaction(self.db):
            self._write_uses()
            yield
            overfull = self._used_bytes() > self._max_bytes
            while overfull and self._used_bytes() > self._after_eviction:
                evicted = self.db.execute(
                    "DELETE FROM evidence WHERE id = "
                    "(SELECT id FROM evidence WHERE id != ? ORDER BY used_at LIMIT 1)",
                    (protect,),
                )
                if not evicted.rowcount:
                    break
        if overfull:
            self._shrink_files()

    def _write_uses(self) -> None:
        uses, self.unsaved_uses = self.unsaved_uses, {}
        self.db.executemany(
            "UPDATE evidence SET used_at = max(used_at, ?) WHERE id = ?",
            [(used_at, evidence_id) for evidence_id, used_at in uses.items()],
        )

    def _shrink_files(self) -> None:
        (wait_ms,) = self.db.execute("PRAGMA busy_timeout").fetchone()
        self.db.execute("PRAGMA busy_timeout = 20")  # don't wait for a backup's long read
        with suppress(sqlite3.OperationalError):  # the write itself has been committed
            self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
        self.db.execute(f"PRAGMA busy_timeout = {wait_ms}")

    def _used_bytes(self) -> int:
        pages, free, size = (
            self.db.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("page_count", "freelist_count", "page_size")
        )
        return int((pages - free) * size)

    def _row(self, columns: str, table: str, key: str, value: str) -> tuple[Any, ...]:
        """Checks the key in the row itself, since a damaged index can lead to another row."""
        by_index = f"SELECT rowid FROM {table} WHERE {key} = :value"
        query = f"SELECT {columns} FROM {table} WHERE rowid = ({by_index}) AND +{key} = :value"
        return next(iter(self.db.execute(query, {"value": value}).fetchall()), ())


def _lifetime_code(validators: Validators) -> int:
    """What format 1's `always_revalidate` column holds.

    0 is no stated lifetime. Any other is 1 plus the milliseconds, negative if they end on a date.
    So a release that reads the column as a flag revalidates, which is safe.
    """
    if validators.lifetime_s == math.inf:
        return 0
    code = 1 + int(validators.lifetime_s * 1000)
    return -code if validators.ends_on_a_date else code


def _is_time(value: object) -> bool:
    return isinstance(value, float) and 0 <= value < 1e11
