"""Identical work in flight is done once."""

from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import trio

from odysseus_web_mcp.messages.failures import Failure

Result = TypeVar("Result")


@dataclass(slots=True)
class _Call(Generic[Result]):
    deadline: float
    scope: trio.CancelScope = field(default_factory=trio.CancelScope)
    done: trio.Event = field(default_factory=trio.Event)
    waiters: int = 0
    outcome: Result | Exception | None = None


class SharedCalls(Generic[Result]):
    """The work belongs to no one caller: it goes on until the last of them has left."""

    def __init__(self, nursery: trio.Nursery) -> None:
        self._nursery = nursery
        self._calls: dict[Hashable, _Call[Result]] = {}

    async def run(
        self, key: Hashable, deadline: float, work: Callable[[], Awaitable[Result]]
    ) -> Result:
        call = self._calls.get(key)
        # Work that is past its first caller's deadline is probably stuck, so start it again.
        if call is None or trio.current_time() >= call.deadline:
            call = self._calls[key] = _Call(deadline)
            self._nursery.start_soon(self._do_work, key, call, work)
        call.waiters += 1
        try:
            await call.done.wait()
        finally:
            call.waiters -= 1
            if not call.waiters:
                call.scope.cancel()
                self._forget(key, call)
        if isinstance(call.outcome, Exception):
            raise call.outcome
        assert call.outcome is not None
        return call.outcome

    async def _do_work(
        self, key: Hashable, call: _Call[Result], work: Callable[[], Awaitable[Result]]
    ) -> None:
        with call.scope:
            try:
                call.outcome = await work()
            except Failure as failure:
                call.outcome = failure.without_traceback()
            except Exception as error:
                call.outcome = error
            self._forget(key, call)
            call.done.set()

    def _forget(self, key: Hashable, call: _Call[Result]) -> None:
        if self._calls.get(key) is call:
            del self._calls[key]
