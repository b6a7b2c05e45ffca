"""The store's file: opening it beside other servers, and moving a corrupt one aside."""

import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from odysseus_web_mcp.store.locks import acquire, create_private
from odysseus_web_mcp.store.schema import FORMAT, check_tables, checked_format, migrate

FILE_NAME = "evidence.sqlite3"
LOCK_WAIT_S = 5.0

Identity = tuple[int, int] | None


def identity(path: Path) -> Identity:
    """Changes when another process moves the file aside, or the user deletes it."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def connect(target: str | Path, *, uri: bool = False) -> sqlite3.Connection:
    # The store's actor uses it from one thread at a time, though not always the same one.
    db = sqlite3.connect(
        target, timeout=LOCK_WAIT_S, isolation_level=None, check_same_thread=False, uri=uri
    )
    db.text_factory = lambda text: text.decode(errors="replace")  # a damaged title is no error
    return db


def prepare(db: sqlite3.Connection, log_bytes: int) -> sqlite3.Connection:
    try:
        # Read first: a file of a newer format must not be written to at all.
        outdated = checked_format(db) < FORMAT
        if outdated:
            db.execute("PRAGMA auto_vacuum = FULL")  # so that eviction frees disk space
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = NORMAL")  # with WAL, a commit survives any process crash
        db.execute("PRAGMA foreign_keys = ON")
        db.execute(f"PRAGMA wal_autocheckpoint = {max(1, log_bytes // 4096)}")
        db.execute(f"PRAGMA journal_size_limit = {log_bytes}")
        if outdated:
            migrate(db)
        check_tables(db)
    except BaseException:
        db.close()
        raise
    return db


def open_file(path: Path, log_bytes: int) -> sqlite3.Connection:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with exclusively(path, LOCK_WAIT_S):
        create_private(path)
        return prepare(connect(path), log_bytes)


def has_damaged_header(path: Path) -> bool:
    """SQLite takes a damaged write version, the file's 19th byte, for a read-only file.

    Call it only with no connection open: closing the file drops this process's locks on it.
    """
    with path.open("rb") as file:
        return file.read(19)[18:] > b"\x02"


def open_read_only(path: Path) -> sqlite3.Connection:
    """For a read-only or full disk, where SQLite can't make its shared-memory file."""
    log = path.with_name(path.name + "-wal")
    mode = "mode=ro" if log.exists() and log.stat().st_size else "immutable=1"
    db = connect(f"{path.absolute().as_uri()}?{mode}", uri=True)
    try:
        checked_format(db)
    except BaseException:
        db.close()
        raise
    return db


def move_aside(path: Path, corrupt: Identity) -> Path | None:
    """Renames a corrupt store. Returns None if another server has already done so."""
    with exclusively(path, LOCK_WAIT_S):
        if identity(path) != corrupt:
            return None
        stamp = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        aside = path.with_name(f"{path.name}.corrupt-{stamp}-{os.urandom(2).hex()}")
        for suffix in ("-wal", "-shm", ""):
            part = path.with_name(path.name + suffix)
            if part.exists():
                part.rename(aside.with_name(aside.name + suffix))
        return aside


def exclusively(path: Path, wait_s: float) -> closing[sqlite3.Connection]:
    """Every write takes this lock.

    Before SQLite 3.51.3, a commit could be lost if it met another process's checkpoint (the
    "WAL-reset bug"), and a checkpoint runs inside a write.
    """
    return closing(acquire(path.with_name("evidence.lock"), wait_s))
