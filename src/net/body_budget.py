"""A cap on the bytes that all bodies in flight hold together."""

from collections.abc import Iterator
from contextlib import contextmanager

import trio

from odysseus_web_mcp.messages.limits import MB

_ALWAYS_ALLOWED = 256 * 1024  # so that small pages never wait
_MEDIUM_BYTES = 4 * MB
_RESERVE = 48 * MB  # for medium pages, which must not wait behind huge, stalled ones


class BodyBudget:
    """Makes large downloads wait while the cap is reached."""

    def __init__(self, total: int = 96 * MB) -> None:
        self._total = total
        self._used = 0
        self._large: list[Claim] = []  # oldest first
        self._released = trio.Event()
        self._turn = trio.StrictFIFOLock()

    @contextmanager
    def claim(self) -> Iterator["Claim"]:
        claim = Claim(self)
        try:
            yield claim
        finally:
            self._used -= claim.size
            if claim in self._large:
                self._large.remove(claim)
            self._released.set()
            self._released = trio.Event()

    async def _grow(self, claim: "Claim", size: int) -> None:
        if size > _ALWAYS_ALLOWED:
            if claim not in self._large:
                self._large.append(claim)
            # Large bodies take turns, so many of them slow the event loop no more than one.
            async with self._turn:
                await trio.lowlevel.checkpoint()
            # The oldest never waits, or half-read bodies would wait on each other for ever.
            total = self._total + (_RESERVE if size <= _MEDIUM_BYTES else 0)
            while self._used > total and claim is not self._large[0]:
                await self._released.wait()
        self._used += size - claim.size
        claim.size = size


class Claim:
    """One download's share of the budget."""

    def __init__(self, budget: BodyBudget) -> None:
        self._budget = budget
        self.size = 0

    async def grow_to(self, size: int) -> None:
        await self._budget._grow(self, size)
