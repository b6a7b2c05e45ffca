"""Identical work in flight is done once."""

from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import trio

from odysseus_web_mcp.messages.failures import Failure

Result = TypeVar("Result")


@dataclass(slots=True)
class _Flight(Generic[Result]):
    deadline: float
    scope: trio.CancelScope = field(default_factory=trio.CancelScope)
    landed: trio.Event = field(default_factory=trio.Event)
    waiters: int = 0
    outcome: Result | Exception | None = None


class SharedCalls(Generic[Result]):
    """The work belongs to no one caller: it goes on until the last of them has left."""

    def __init__(self, nursery: trio.Nursery) -> None:
        self._nursery = nursery
        self._flights: dict[Hashable, _Flight[Result]] = {}

    async def run(
        self, key: Hashable, deadline: float, work: Callable[[], Awaitable[Result]]
    ) -> Result:
        flight = self._flights.get(key)
        # Work that has outlived its first caller is stuck, and a retry deserves a new start.
        if flight is None or trio.current_time() >= flight.deadline:
            flight = self._flights[key] = _Flight(deadline)
            self._nursery.start_soon(self._fly, key, flight, work)
        flight.waiters += 1
        try:
            await flight.landed.wait()
        finally:
            flight.waiters -= 1
            if not flight.waiters:
                flight.scope.cancel()
                self._forget(key, flight)
        if isinstance(flight.outcome, Exception):
            raise flight.outcome
        assert flight.outcome is not None
        return flight.outcome

    async def _fly(
        self, key: Hashable, flight: _Flight[Result], work: Callable[[], Awaitable[Result]]
    ) -> None:
        with flight.scope:
            try:
                flight.outcome = await work()
            except Failure as failure:
                flight.outcome = failure.unburdened()
            except Exception as error:
                flight.outcome = error
            self._forget(key, flight)
            flight.landed.set()

    def _forget(self, key: Hashable, flight: _Flight[Result]) -> None:
        if self._flights.get(key) is flight:
            del self._flights[key]
