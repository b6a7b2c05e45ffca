"""Fetches for grounding. A page that it gives up on goes on loading into the cache.

The model often fetches that page next, and then finds it ready or joins the download.
"""

import trio

from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.requests import Fetch, Fetched

MOST_LATE_PAGES = 6


class _Load:
    """One fetch, which can outlive the call that began it."""

    def __init__(self, url: str, deadline: float) -> None:
        self._request = Fetch(url, deadline)
        self.scope = trio.CancelScope(deadline=deadline)
        self.done = trio.Event()
        self.outcome: Fetched | Exception = Failure(Code.TIMEOUT, "The page was too slow.")

    async def run(self, system: System) -> None:
        with self.scope:
            try:
                self.outcome = await system.fetch.ask(self._request)
            except Exception as error:
                self.outcome = error
        self.done.set()


class LatePages:
    """Each load ends at a fetch's deadline, or with the system's nursery."""

    def __init__(self, system: System) -> None:
        self._system = system
        self._late: list[trio.Event] = []  # each is set when its load ends

    async def fetch(self, url: str, patience: trio.CancelScope) -> Fetched:
        """If `patience` ends the wait, the load goes on. If the call is cancelled, it stops."""
        settings = self._system.settings
        load = _Load(url, trio.current_time() + settings.fetch_deadline_s)
        self._system.nursery.start_soon(load.run, self._system)
        try:
            await load.done.wait()
        except trio.Cancelled:
            self._late = [done for done in self._late if not done.is_set()]
            has_room = len(self._late) < MOST_LATE_PAGES
            if patience.cancel_called and settings.cache_ttl_s and has_room:
                self._late.append(load.done)
            else:
                load.scope.cancel()
            raise
        if isinstance(load.outcome, Exception):
            raise load.outcome
        return load.outcome
