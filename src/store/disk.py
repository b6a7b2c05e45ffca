"""The store on disk. It recovers when its file is corrupt, deleted, locked or read-only."""

import logging
import re
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from odysseus_web_mcp.store import files
from odysseus_web_mcp.store.records import DamagedRecord, NewerRecord
from odysseus_web_mcp.store.schema import DamagedStore, NewerFormat
from odysseus_web_mcp.store.tables import Tables, TooBig, log_bytes

Result = TypeVar("Result")

log = logging.getLogger(__name__)

_CORRUPT = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
# SQLite reports these kinds of corruption with its generic error code.
_DAMAGE_MESSAGES = re.compile("unsupported file format|already exists|no such (table|column)")
_SHORT_LOCK_WAIT_S = 0.05


class StoreUnavailable(Exception):
    """The store can't do this. The message names the cause and the way out."""


class Disk:
    def __init__(self, directory: Path, cap: int) -> None:
        self.path = directory / files.FILE_NAME
        self._cap = cap
        self._tables: Tables | None = None
        self._identity: files.Identity = None
        self._short_wait = False

    def read(self, query: Callable[[Tables], Result]) -> Result:
        try:
            return self._run(query)
        except StoreUnavailable as unavailable:
            if isinstance(unavailable.__cause__, NewerFormat | DamagedRecord):
                raise
            try:
                with closing(files.open_read_only(self.path)) as db:
                    return query(Tables(db, self._cap))
            except (sqlite3.Error, OSError, UnicodeDecodeError, NewerFormat, DamagedRecord):
                raise unavailable from None

    def write(self, change: Callable[[Tables], Result]) -> Result:
        result = self._run(partial(self._alone, change))
        self._set_short_wait(False)
        return result

    def set_aside(self) -> list[Path]:
        """The corrupt files that were moved aside, the newest last."""
        with suppress(OSError):
            return sorted(self.path.parent.glob(f"{self.path.name}.corrupt-*[0-9a-f]"))
        return []

    def close(self) -> None:
        tables = self._tables
        if tables:
            self._set_short_wait(True)
            self._tables = None
            if tables.unsaved_uses:
                with suppress(sqlite3.Error, OSError, NewerFormat):
                    self._alone(Tables.save_uses, tables)
            tables.db.close()

    def _alone(self, change: Callable[[Tables], Result], tables: Tables) -> Result:
        wait_s = _SHORT_LOCK_WAIT_S if self._short_wait else files.LOCK_WAIT_S
        with files.exclusively(self.path, wait_s):
            return change(tables)

    def _run(self, operation: Callable[[Tables], Result]) -> Result:
        try:
            try:
                return operation(self._open())
            except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
                if not self._is_damage(error):
                    raise
            self._disconnect()
            aside = files.move_aside(self.path, self._identity)
            if aside:
                log.warning("The evidence store was corrupt, and has been moved to %s", aside)
            return operation(self._open())
        except (sqlite3.Error, OSError, NewerFormat, TooBig, DamagedRecord) as error:
            if _code(error) == sqlite3.SQLITE_BUSY:
                self._set_short_wait(True)
            raise StoreUnavailable(_explain(error)) from error

    def _is_damage(self, error: Exception) -> bool:
        # Python raises UnicodeDecodeError when SQLite's message quotes a damaged schema.
        if isinstance(error, DamagedStore | UnicodeDecodeError) or _code(error) in _CORRUPT:
            return True
        if _code(error) == sqlite3.SQLITE_READONLY:
            self._disconnect()
            return files.has_damaged_header(self.path)
        if _code(error) == sqlite3.SQLITE_CONSTRAINT and self._tables:
            # Check first: a bug of ours could cause this too, and must not cost the store.
            return not self._tables.is_intact()
        return bool(_DAMAGE_MESSAGES.search(str(error)))

    def _open(self) -> Tables:
        on_disk = files.identity(self.path)
        if self._tables is None or on_disk != self._identity:
            self._disconnect()
            self._identity = on_disk
            db = files.open_file(self.path, log_bytes(self._cap))
            self._tables = Tables(db, self._cap)
            self._identity = files.identity(self.path)
        return self._tables

    def _disconnect(self) -> None:
        if self._tables:
            self._tables.db.close()
        self._tables, self._short_wait = None, False

    def _set_short_wait(self, short: bool) -> None:
        """If another process keeps the lock, only the first call should wait long for it."""
        if self._tables and short != self._short_wait:
            wait_s = _SHORT_LOCK_WAIT_S if short else files.LOCK_WAIT_S
            self._tables.db.execute(f"PRAGMA busy_timeout = {int(wait_s * 1000)}")
            self._short_wait = short


def _code(error: Exception) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def _explain(error: Exception) -> str:
    if isinstance(error, NewerFormat):
        return (
            f"a newer release wrote the store ({error}); upgrade this server, "
            "or give it another WEB_MCP_DATA_DIR"
        )
    if isinstance(error, TooBig):
        return "it is larger than the store; raise WEB_MCP_STORE_MAX_MB"
    if isinstance(error, NewerRecord):
        return f"a newer release stored it ({error}); upgrade this server, or fetch the URL again"
    if isinstance(error, DamagedRecord):
        return "its stored copy is damaged; fetch the URL again"
    if _code(error) == sqlite3.SQLITE_BUSY:
        return "another process holds the store's lock; try again"
    reason = error.strerror if isinstance(error, OSError) else error
    return f"the store can't be used ({reason}); check the space and rights in WEB_MCP_DATA_DIR"
