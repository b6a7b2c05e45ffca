"""A lock that all servers with one data directory share.

It is an open transaction on an empty database: that works on every system, and ends with a crash.
"""

import os
import sqlite3
from pathlib import Path


def acquire(path: Path, wait_s: float) -> sqlite3.Connection:
    """Close the result to release the lock. Raises SQLITE_BUSY if another keeps it too long."""
    create_private(path)
    if path.stat().st_size:
        os.truncate(path, 0)  # it should be empty, so any content is damage
    lock = sqlite3.connect(path, timeout=wait_s, isolation_level=None, check_same_thread=False)
    try:
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN EXCLUSIVE")
    except BaseException:
        lock.close()
        raise
    return lock


def create_private(path: Path) -> None:
    # Never open a file that exists: closing it would drop this process's POSIX locks on it.
    if not path.exists():
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
