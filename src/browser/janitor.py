"""Clears up after the browser worker, however that ends.

Chromium leads a process group of its own, so killing the worker's group would miss it and leave
its profile on disk. The janitor is a tiny process outside both groups. It reads process ids from
the worker until that pipe closes, then kills their groups and deletes the scratch folder.

It runs as a plain script, and so imports nothing from this package.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

_MAX_SCRATCH_CHARS = 60  # Chromium binds a Unix socket inside, and such paths are short
_SWEEP_S = 2.0


class Janitor:
    """Starts the janitor process, and tells it which process groups to kill."""

    def __init__(self, wire: BinaryIO) -> None:
        """The janitor holds `wire` open, so the server sees it close only when all is clear."""
        scratch = tempfile.mkdtemp(prefix="web-mcp-")
        if sys.platform == "linux" and len(scratch) > _MAX_SCRATCH_CHARS:
            os.rmdir(scratch)
            scratch = tempfile.mkdtemp(prefix="web-mcp-", dir="/tmp")
        self.scratch = Path(scratch)
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", __file__, scratch],
            stdin=subprocess.PIPE,
            stdout=wire,
            bufsize=0,
            start_new_session=True,
        )
        self.watch(os.getpid())

    def watch(self, group_leader: int) -> None:
        assert self._process.stdin is not None
        self._process.stdin.write(b"%d\n" % group_leader)


def _kill_group(leader: int) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(leader)], capture_output=True)
        else:
            os.killpg(leader, signal.SIGKILL)


def _users_of(scratch: str) -> list[int]:
    """Live processes that name the folder, where /proc can tell.

    This finds a Chromium that was still starting, and its crash handlers, which leave its group.
    """
    users = []
    for command in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if os.fsencode(f"={scratch}/") in command.read_bytes():
                users.append(int(command.parent.name))
    return users


def _clear_up(scratch: str, leaders: list[int]) -> None:
    for leader in leaders:
        _kill_group(leader)
    give_up = time.monotonic() + _SWEEP_S
    while time.monotonic() < give_up:
        users = _users_of(scratch)
        if not users and not os.path.exists(scratch):
            return
        for pid in users:
            _kill_group(pid)
            if sys.platform != "win32":
                with suppress(OSError):
                    os.kill(pid, signal.SIGKILL)
        shutil.rmtree(scratch, ignore_errors=True)
        time.sleep(0.03)  # a dying process may write once more


if __name__ == "__main__":
    _clear_up(sys.argv[1], [int(line) for line in sys.stdin])
