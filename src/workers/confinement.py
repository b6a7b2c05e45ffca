"""Limits that a child sets on itself. Each does nothing where the system lacks it."""

import ctypes
import mmap
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_ALARM_SLACK_S = 30  # a second caller, with a later deadline, may be waiting for the same job


def exit_with_parent() -> None:
    """Exits when the server does. A busy child would not notice its pipe closing."""
    if sys.platform == "win32":
        return  # there `getppid` goes on naming a dead parent, so see windows_job.py
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def limited(more_bytes: int, seconds: float) -> Iterator[None]:
    """Caps one job's memory. The alarm ends a child stuck in C code after its server has died."""
    _cap_memory(more_bytes)
    _set_alarm(int(seconds) + _ALARM_SLACK_S)
    try:
        yield
    finally:
        _cap_memory(None)
        _set_alarm(0)


def private_bytes(process: int | str = "self") -> int:
    return _memory_use(process)[1]


def has_grown_past(most_bytes: int) -> bool:
    """Memory that is free doesn't count, if the C library can give it back to the system."""
    if private_bytes() <= most_bytes:
        return False
    trim = getattr(ctypes.CDLL(None), "malloc_trim", None)  # only glibc has it
    if trim:
        trim(0)
    return private_bytes() > most_bytes


def _set_alarm(seconds: int) -> None:
    if sys.platform != "win32":
        signal.alarm(seconds)


def _cap_memory(more_bytes: int | None) -> None:
    if sys.platform == "linux":
        import resource

        hard = resource.getrlimit(resource.RLIMIT_AS)[1]
        mapped = _memory_use("self")[0] if more_bytes else 0
        soft = mapped + more_bytes if mapped and more_bytes else hard
        if hard != resource.RLIM_INFINITY:
            soft = min(soft, hard)
        resource.setrlimit(resource.RLIMIT_AS, (soft, hard))


def _memory_use(process: int | str) -> tuple[int, int]:
    """Bytes mapped, and bytes resident but not shared; zeros if they can't be known."""
    try:
        with open(f"/proc/{process}/statm", "rb") as statm:
            mapped, resident, shared = map(int, statm.read().split()[:3])
    except (OSError, ValueError):
        return 0, 0
    return mapped * mmap.PAGESIZE, (resident - shared) * mmap.PAGESIZE
