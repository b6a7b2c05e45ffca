"""The server's handle on a child process."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from typing import Any, Protocol

import trio

from odysseus_web_mcp.events import log
from odysseus_web_mcp.workers.confinement import private_bytes
from odysseus_web_mcp.workers.environment import child_environment
from odysseus_web_mcp.workers.wire import (
    HEADER_BYTES,
    READY,
    BadMessage,
    TooSlowToPack,
    pack_pieces,
    unpack,
)

# SIGHUP, SIGINT, SIGQUIT, SIGKILL and SIGTERM; on Windows, what Task Manager and taskkill leave.
_KILLED_CODES = (1,) if sys.platform == "win32" else (-1, -2, -3, -9, -15)
_EXIT_WAIT_S = 0.5
_READ_BYTES = 256 * 1024
_UNPACKED_INLINE_BYTES = 256 * 1024
_PROGRAMS = {"parser": "workers.parser", "browser": "browser.worker"}
# With its own process group, its children are killed with it and Ctrl-C reaches only the server.
_OWN_GROUP: dict[str, Any] = {} if sys.platform == "win32" else {"start_new_session": True}


class ChildDied(Exception):
    """The child process exited, closed its pipes, or sent something that is not a message."""


class ChildKilled(ChildDied):
    """It was ended from outside, by a user or the system, and did not crash."""


class Child(Protocol):
    """`send` and `receive` raise ChildDied. `receive` may be cancelled and called again."""

    @property
    def alive(self) -> bool: ...

    @property
    def memory_bytes(self) -> int: ...

    async def send(self, message: object) -> None: ...

    async def receive(self) -> object: ...

    async def kill(self) -> None: ...


class ChildProcess:
    """A real child process, which exchanges pickled messages over its stdin and stdout."""

    def __init__(self, process: trio.Process) -> None:
        assert process.stdio is not None
        self._process = process
        self._pipes = process.stdio
        self._buffer = bytearray()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    @property
    def memory_bytes(self) -> int:
        return private_bytes(self._process.pid)

    async def send(self, message: object) -> None:
        try:
            pieces = pack_pieces(message, quickly=True)
        except TooSlowToPack:
            pieces = await trio.to_thread.run_sync(pack_pieces, message, abandon_on_cancel=True)
        try:
            for piece in pieces:
                await self._pipes.send_all(piece)
        except (trio.BrokenResourceError, trio.ClosedResourceError):
            raise await self._death() from None

    async def receive(self) -> object:
        await self._fill(HEADER_BYTES)
        end = HEADER_BYTES + int.from_bytes(self._buffer[:HEADER_BYTES])
        await self._fill(end)
        data = memoryview(self._buffer)[HEADER_BYTES:end]
        is_large = end > _UNPACKED_INLINE_BYTES
        try:
            message = await trio.to_thread.run_sync(unpack, data) if is_large else unpack(data)
        except BadMessage as error:
            log.error("worker_message_refused", reason=str(error))
            raise ChildDied from None
        self._buffer = self._buffer[end:]  # only now, since the thread's start may be cancelled
        return message

    async def _fill(self, size: int) -> None:
        while len(self._buffer) < size:
            try:
                data = await self._pipes.receive_some(_READ_BYTES)
            except (trio.BrokenResourceError, trio.ClosedResourceError):
                data = b""
            if not data:
                raise await self._death()
            self._buffer += data

    async def _death(self) -> ChildDied:
        with trio.move_on_after(_EXIT_WAIT_S):  # its pipes close a moment before it ends
            await self._process.wait()
        return ChildKilled() if self._process.returncode in _KILLED_CODES else ChildDied()

    async def kill(self) -> None:
        if sys.platform != "win32" and self._process.returncode is None:
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        with trio.CancelScope(shield=True):
            await self._pipes.aclose()
            await self._process.wait()


async def start_child(module: str) -> ChildProcess:
    """Starts "parser" or "browser", and waits until it says that it is ready."""
    with trio.CancelScope(shield=True):
        process = await trio.lowlevel.open_process(
            # -P: the working directory is the user's project, and must not shadow our imports.
            [sys.executable, "-P", "-m", f"odysseus_web_mcp.{_PROGRAMS[module]}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # a library's warning may quote the page
            env=child_environment(os.environ),
            **_OWN_GROUP,
        )
    child = ChildProcess(process)
    try:
        if sys.platform == "win32":
            from odysseus_web_mcp.workers.windows_job import server_job

            server_job().add(process.pid)
        greeting = await child.receive()
        if greeting != READY:
            raise ChildDied(greeting)
    except BaseException:
        await child.kill()
        raise
    return child
