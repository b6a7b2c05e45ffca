"""The protocol's two pipes.

The SDK's own reader blocks a thread that can't be cancelled, and each message passes through
two threads. Pipes and sockets are served by the event loop instead, where the system allows.
"""

import os
import stat
import sys
from collections.abc import AsyncIterator

import trio

_READ_BYTES = 256 * 1024


class Stdio:
    """Takes over descriptors 0 and 1, so that a stray `print` lands on stderr."""

    def __init__(self) -> None:
        self._in, self._out = os.dup(0), os.dup(1)
        os.dup2(2, 1)
        self._polls_in, self._polls_out = _can_poll(self._in), _can_poll(self._out)
        if sys.platform != "win32" and self._polls_out:
            os.set_blocking(self._out, False)
        self.closed = trio.Event()

    async def __aiter__(self) -> AsyncIterator[str]:
        partial: list[bytes] = []
        while True:
            data = await self._read()
            if not data:
                break
            *lines, rest = data.split(b"\n")
            for line in lines:
                yield b"".join([*partial, line]).decode("utf-8-sig", "replace")
                partial.clear()
            partial.append(rest)
        last = b"".join(partial)
        if last:
            yield last.decode("utf-8-sig", "replace")
        self.closed.set()

    async def write(self, text: str) -> None:
        data = memoryview(text.encode())
        try:
            while data:
                data = data[await self._write_some(data) :]
        except OSError:
            self.closed.set()  # the host has gone

    async def flush(self) -> None:
        """Nothing is buffered."""

    async def _read(self) -> bytes:
        while True:
            try:
                if not self._polls_in:
                    return await trio.to_thread.run_sync(
                        os.read, self._in, _READ_BYTES, abandon_on_cancel=True
                    )
                await trio.lowlevel.wait_readable(self._in)
                return os.read(self._in, _READ_BYTES)
            except BlockingIOError:
                continue
            except OSError:
                return b""

    async def _write_some(self, data: memoryview) -> int:
        if not self._polls_out:
            return await trio.to_thread.run_sync(os.write, self._out, data, abandon_on_cancel=True)
        try:
            return os.write(self._out, data)
        except BlockingIOError:
            await trio.lowlevel.wait_writable(self._out)
            return 0


def _can_poll(descriptor: int) -> bool:
    mode = os.fstat(descriptor).st_mode
    return sys.platform != "win32" and (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode))
