"""On Windows, ends a child when the server ends, even a child that is stuck in C code.

Children join a job object. Only the server holds its handle, and Windows kills the members when
that closes. If a call fails, the child runs all the same, and ends when it sees its pipe close.
"""

import ctypes
import struct
import sys
from functools import cache
from typing import Any

_EXTENDED_LIMIT_INFORMATION = 9
# That structure: two times, LimitFlags, five more limits; six I/O counters; four memory sizes.
_LIMITS_LAYOUT = "16x I 2N I N 2I 6Q 4N"
_KILL_ON_JOB_CLOSE = 0x2000
_SILENT_BREAKAWAY_OK = 0x1000  # the browser's janitor must outlive its worker, to clear up
_PROCESS_SET_QUOTA, _PROCESS_TERMINATE = 0x100, 0x1


class WindowsJob:
    def __init__(self, kernel32: Any) -> None:
        self._kernel32 = kernel32
        kernel32.CreateJobObjectW.restype = kernel32.OpenProcess.restype = ctypes.c_void_p
        self._handle = ctypes.c_void_p(kernel32.CreateJobObjectW(None, None))
        limits = struct.pack(_LIMITS_LAYOUT, _KILL_ON_JOB_CLOSE | _SILENT_BREAKAWAY_OK, *[0] * 16)
        kernel32.SetInformationJobObject(
            self._handle, _EXTENDED_LIMIT_INFORMATION, limits, len(limits)
        )

    def add(self, pid: int) -> None:
        rights = _PROCESS_SET_QUOTA | _PROCESS_TERMINATE
        process = ctypes.c_void_p(self._kernel32.OpenProcess(rights, False, pid))
        if process:
            self._kernel32.AssignProcessToJobObject(self._handle, process)
            self._kernel32.CloseHandle(process)


if sys.platform == "win32":

    @cache
    def server_job() -> WindowsJob:
        return WindowsJob(ctypes.WinDLL("kernel32"))
