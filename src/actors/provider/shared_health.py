"""Keeps one provider's `Health` in step with the other servers that share the data directory."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack, asynccontextmanager
from functools import partial
from typing import cast

import trio

from odysseus_web_mcp.actors.provider.health import Health
from odysseus_web_mcp.messages.search import Outcome
from odysseus_web_mcp.store.cool_downs import CoolDown, CoolDownFile

_DISK_WAIT_S = 0.1
_LOCK_POLL_S = 0.05
_FIRST_READ_WAIT_S = 0.5  # a process that has just started is busy, and knows nothing yet


class SharedHealth:
    """One task does all the disk work, in a thread. A search waits for it only briefly."""

    def __init__(
        self,
        file: CoolDownFile,
        run_blocking: Callable[[Callable[[], object]], Awaitable[object]],
        wall_clock: Callable[[], float],
    ) -> None:
        self._file = file
        self._run_blocking = run_blocking
        self._wall_clock = wall_clock
        self._known: CoolDown | None = None  # what we last read or wrote
        self._in_force: CoolDown | None = None  # what the health is now based on
        self._unsaved: CoolDown | None = None
        self._has_read = False
        self._wanted = trio.Event()
        self._synced = trio.Event()

    async def run(self, health: Health) -> None:
        while True:
            await self._wanted.wait()
            synced, self._wanted, self._synced = self._synced, trio.Event(), trio.Event()
            await self.save()
            found = cast(CoolDown | None, await self._run_blocking(self._file.read))
            self._has_read = True
            if not self._unsaved:
                self._adopt(found, health)
            synced.set()

    async def refresh(self) -> None:
        """Takes in what other servers have learned."""
        self._wanted.set()
        with trio.move_on_after(_DISK_WAIT_S if self._has_read else _FIRST_READ_WAIT_S):
            await self._synced.wait()

    @asynccontextmanager
    async def only_request(self) -> AsyncIterator[None]:
        """Waits until no other server has a request in flight, and keeps them waiting in turn."""
        with ExitStack() as held:
            while not await self._run_blocking(partial(self._file.try_lock, held)):
                await trio.sleep(_LOCK_POLL_S)
            yield

    def publish(self, health: Health) -> None:
        length_s = max(0.0, round(health.cool_until - trio.current_time(), 3))
        self._unsaved = self._in_force = CoolDown(
            self._wall_clock(), length_s, health.cause, health.strikes, health.repeats
        )
        self._wanted.set()

    async def save(self) -> None:
        """Writes what was published, even while the server is stopping."""
        new, self._unsaved = self._unsaved, None
        if new:
            with trio.CancelScope(shield=True):
                write = partial(self._file.write, new, self._known)
                self._known = cast(CoolDown | None, await self._run_blocking(write))

    def _adopt(self, found: CoolDown | None, health: Health) -> None:
        if found is None:
            if self._known:  # the user deleted the file, to end the cool-down
                health.adopt(None, Outcome.OK, 0, 0)
            self._known = None
            return
        wall, now = self._wall_clock(), trio.current_time()
        if found != self._known and found.is_current(wall):
            until = now + found.seconds_left(wall) if found.length_s else None
            health.adopt(until, found.cause, found.strikes, found.repeats)
            self._in_force = found
        self._known = found
        if found == self._in_force and wall - found.started > found.length_s + 1:
            # It is over, though Trio's clock, which stops while a laptop sleeps, may not say so.
            health.cool_until = min(health.cool_until, now)
