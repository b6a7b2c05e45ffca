"""A lock that all servers with one data directory share."""

import sqlite3
from contextlib import suppress
from pathlib import Path


class FileLock:
    """An open transaction on an empty database: it works on every system, and ends with a crash."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._held: sqlite3.Connection | None = None

    def try_acquire(self) -> bool:
        """False only while another holds it. Where no lock can be made, the caller goes ahead."""
        try:
            for folder in (self._path.parents[1], self._path.parent):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._held = sqlite3.connect(self._path, timeout=0, check_same_thread=False)
            self._held.execute("PRAGMA journal_mode = OFF")
            self._held.execute("BEGIN IMMEDIATE")
        except (OSError, sqlite3.Error) as error:
            self.release()
            return getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY
        return True

    def release(self) -> None:
        held, self._held = self._held, None
        if held:
            with suppress(sqlite3.Error):
                held.close()
