"""Providers' cool-downs, as small files that all servers with one data directory share.

Each provider has its own file, which is replaced whole, so there is no lock to wait for and no
half-written state. The files are only a hint: one that can't be read or written is passed over.
"""

import hashlib
import json
import os
import sqlite3
import tempfile
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from odysseus_web_mcp.messages.search import Outcome, ProviderConfig
from odysseus_web_mcp.messages.settings import Settings
from odysseus_web_mcp.store.locks import acquire

FOLDER = "cool-downs"
_LONGEST_S = 24 * 3600
_FORGET_AFTER_S = 3600
_CLOCK_SLACK_S = 5


@dataclass(frozen=True, slots=True)
class CoolDown:
    """A provider's run of failures. With `length_s` 0 it may be asked."""

    started: float  # epoch seconds
    length_s: float
    cause: Outcome
    strikes: int
    repeats: int

    def seconds_left(self, now: float) -> float:
        return min(self.length_s, max(0.0, round(self.started + self.length_s - now, 3)))

    def is_current(self, now: float) -> bool:
        """Not if it is long over, or from the future, which means that the clock was changed."""
        return -_CLOCK_SLACK_S <= now - self.started <= self.length_s + _FORGET_AFTER_S


class CoolDownFile:
    """One provider's file. Its methods block."""

    def __init__(self, settings: Settings, config: ProviderConfig) -> None:
        # Another URL, key or proxy is another allowance, so changing one starts afresh.
        agent = config.custom_agent and config.user_agent
        caller = (config.base_url, config.key, config.contact, agent, settings.proxy)
        digest = hashlib.sha256(repr(caller).encode()).hexdigest()[:12]
        self.path = settings.data_dir / FOLDER / f"{config.name}-{digest}.json"

    def read(self) -> CoolDown | None:
        with suppress(OSError, ValueError, TypeError, LookupError, OverflowError, RecursionError):
            if self.path.is_file() and self.path.stat().st_size < 4096:
                data = json.loads(self.path.read_bytes())
                length_s, strikes, repeats = data["length_s"], data["strikes"], data["repeats"]
                if 0 <= length_s <= _LONGEST_S and min(strikes, repeats) >= 0:
                    started, cause = float(data["started"]), Outcome(data["cause"])
                    return CoolDown(started, length_s, cause, int(strikes), int(repeats))
        return None

    def write(self, new: CoolDown, replacing: CoolDown | None) -> CoolDown | None:
        """Returns what the writer should now take the file to hold.

        A longer cool-down that another server has written since `replacing` was read stays.
        """
        other, now = self.read(), new.started
        is_unseen = other != replacing
        if other and is_unseen and other.is_current(now) and other.seconds_left(now) > new.length_s:
            return replacing
        try:
            self._make_folders()
            handle, draft = tempfile.mkstemp(dir=self.path.parent, suffix=".tmp")
            try:
                with open(handle, "w", encoding="ascii") as file:
                    json.dump(asdict(new), file)
                os.replace(draft, self.path)
            finally:
                Path(draft).unlink(missing_ok=True)
        except OSError:
            return other
        return new

    def try_lock(self, held: ExitStack) -> bool:
        """False only while another holds it. Where no lock can be made, the caller goes ahead."""
        try:
            self._make_folders()
            held.callback(acquire(self.path.with_suffix(".lock"), 0).close)
        except (OSError, sqlite3.Error) as error:
            return getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY
        return True

    def _make_folders(self) -> None:
        for folder in (self.path.parents[1], self.path.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
