"""The server's end of one browser worker, from its launch to its death."""

import itertools
import math
from collections.abc import Awaitable, Callable
from contextlib import suppress

import trio

from odysseus_web_mcp.browser.advice import INSTALL_BOTH, unavailable
from odysseus_web_mcp.browser.messages import (
    Abandon,
    Finished,
    Launch,
    Launched,
    Open,
    Prepare,
    Quit,
)
from odysseus_web_mcp.events import log
from odysseus_web_mcp.messages.failures import Failure
from odysseus_web_mcp.messages.requests import Rendered
from odysseus_web_mcp.workers.child import Child, ChildDied, ChildKilled

IDLE_S = 120.0
SILENCE_S = 8.0  # a healthy worker sends a heartbeat every second, whatever its pages do
_LAUNCH_S = 60.0
_QUIT_S = 1.5


class BrowserLost(Exception):
    """It crashed or hung. A new one may succeed."""


class BrowserLink:
    """Sends pages to the worker, and matches its replies to the callers."""

    def __init__(self, start: Callable[[str], Awaitable[Child]], launch: Launch) -> None:
        self._start = start
        self._launch = launch
        self._launched: Launched | None = None
        self._launch_failure: Failure | None = None
        self._launch_over = trio.Event()
        self._page_numbers = itertools.count()
        self._waiting: dict[int, trio.MemorySendChannel[Rendered | Exception]] = {}
        self._last_used = trio.current_time()
        # One task writes, so that a cancelled caller never leaves half a message on the wire.
        self._outbox, self._unsent = trio.open_memory_channel[object](math.inf)
        self.closed = False

    async def run(self) -> None:
        """Returns once the browser has been idle for long, has died, or could not start."""
        child = None
        try:
            with trio.move_on_after(_LAUNCH_S), suppress(ChildDied, OSError):
                try:
                    child = await self._start("browser")
                    await child.send(self._launch)
                    self._note_launch(await child.receive())
                except ChildKilled:
                    return  # nothing is wrong with the install, so its pages get their second try
            if child is None or not self._launch_over.is_set():
                self._launch_failure = unavailable(
                    f"The browser did not start. The user can {INSTALL_BOTH}."
                )
            elif self._launch_failure is None:
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(self._write, child)
                    log.info("browser closed", reason=await self._read(child))
                    self._close()
                    nursery.cancel_scope.cancel()
        finally:
            self._close()
            if child is not None:
                await _stop(child)

    def prepare(self, proxy_port: int) -> None:
        self._outbox.send_nowait(Prepare(proxy_port))

    async def launched(self) -> Launched:
        """Waits for the launch. Raises Failure, or BrowserLost if `run` was cancelled first."""
        await self._launch_over.wait()
        failure = self._launch_failure
        if failure:
            raise Failure(failure.code, failure.message)
        if self._launched is None:
            raise BrowserLost
        return self._launched

    async def render(self, url: str, proxy_port: int, deadline: float) -> Rendered:
        """Raises Failure, NavigationFailed or BrowserLost."""
        await self.launched()
        if self.closed:
            raise BrowserLost
        page = next(self._page_numbers)
        self._waiting[page], outcomes = trio.open_memory_channel[Rendered | Exception](1)
        self._outbox.send_nowait(Open(page, url, proxy_port, deadline - trio.current_time()))
        try:
            outcome = await outcomes.receive()
        finally:
            self._last_used = trio.current_time()
            if self._waiting.pop(page, None):
                self._outbox.send_nowait(Abandon(page))
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def _note_launch(self, reply: object) -> None:
        if isinstance(reply, Failure):
            self._launch_failure = reply
        elif isinstance(reply, Launched):
            self._launched = reply
            log.info("browser started", version=reply.version)
            if reply.unsandboxed_because:
                log.warning("browser has no sandbox", reason=reply.unsandboxed_because)
        self._last_used = trio.current_time()
        self._launch_over.set()

    async def _write(self, child: Child) -> None:
        with suppress(ChildDied):
            async for message in self._unsent:
                await child.send(message)

    async def _read(self, child: Child) -> str:
        """Returns why it stopped."""
        while self._waiting or trio.current_time() - self._last_used < IDLE_S:
            try:
                with trio.fail_after(SILENCE_S):
                    message = await child.receive()
            except trio.TooSlowError:
                return "hung"
            except ChildDied:
                return "crashed"
            if isinstance(message, Finished) and message.page in self._waiting:
                self._waiting.pop(message.page).send_nowait(message.outcome)
        return "idle"

    def _close(self) -> None:
        self.closed = True
        self._launch_over.set()
        while self._waiting:
            self._waiting.popitem()[1].send_nowait(BrowserLost())


async def _stop(child: Child) -> None:
    """Killing it would do, but then we could not tell when its janitor has finished."""
    with trio.CancelScope(shield=True):
        with trio.move_on_after(_QUIT_S), suppress(ChildDied):
            await child.send(Quit())
            while True:
                await child.receive()
        await child.kill()
