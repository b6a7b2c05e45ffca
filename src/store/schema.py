"""The tables, as the steps that lead to each format. SQLite's `user_version` names the format.

A released step never changes: add the next one, and a fixture store beside those in the tests.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache

_STEPS = (
    (
        # Blobs have their own table, so that marking a use doesn't rewrite them.
        """CREATE TABLE evidence (
            id TEXT PRIMARY KEY, url TEXT NOT NULL, title TEXT NOT NULL, size INTEGER NOT NULL,
            fetched_at REAL NOT NULL, used_at REAL NOT NULL)""",
        "CREATE INDEX evidence_by_use ON evidence (used_at)",
        """CREATE TABLE payloads (
            id TEXT PRIMARY KEY REFERENCES evidence ON DELETE CASCADE,
            record BLOB NOT NULL, body BLOB NOT NULL)""",
        """CREATE TABLE pdf_pages (
            id TEXT NOT NULL REFERENCES evidence ON DELETE CASCADE,
            number INTEGER NOT NULL, record BLOB NOT NULL, PRIMARY KEY (id, number))""",
        """CREATE TABLE cache (
            key TEXT PRIMARY KEY, id TEXT NOT NULL REFERENCES evidence ON DELETE CASCADE,
            checked_at REAL NOT NULL, etag TEXT NOT NULL, last_modified TEXT NOT NULL,
            always_revalidate INTEGER NOT NULL)""",
        "CREATE INDEX cache_by_id ON cache (id)",
    ),
)
FORMAT = len(_STEPS)
_HIGHEST_FORMAT = 255  # no release will reach it, so a higher number is damage


class NewerFormat(Exception):
    """A later release wrote this store, in a format that this one must not touch."""


class DamagedStore(sqlite3.DatabaseError):
    """Damage that SQLite itself doesn't report."""


def checked_format(db: sqlite3.Connection) -> int:
    found: int = db.execute("PRAGMA user_version").fetchone()[0]
    if not 0 <= found <= _HIGHEST_FORMAT:
        raise DamagedStore("its format number is damaged")
    if found > FORMAT:
        raise NewerFormat(f"it has format {found}, and this release reads up to {FORMAT}")
    return found


def check_tables(db: sqlite3.Connection) -> None:
    """One changed byte can rename a column, and leave a file that SQLite finds valid."""
    if not _expected_tables() <= _tables_of(db):
        raise DamagedStore("its tables are damaged")


@cache
def _expected_tables() -> set[object]:
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        migrate(db)
        return _tables_of(db)


def _tables_of(db: sqlite3.Connection) -> set[object]:
    return set(db.execute("SELECT type, name, tbl_name, sql FROM sqlite_master"))


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    try:
        checked_format(db)  # a newer release may have migrated the file while we ran
        yield
        db.execute("COMMIT")
    finally:
        if db.in_transaction:
            db.execute("ROLLBACK")


def migrate(db: sqlite3.Connection) -> None:
    with transaction(db):
        for step in _STEPS[checked_format(db) :]:
            for statement in step:
                db.execute(statement)
        db.execute(f"PRAGMA user_version = {FORMAT}")
