"""What a long call is doing, for whoever waits on it."""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import NoReturn, TypeVar

import trio

Result = TypeVar("Result")

_FIRST_AFTER_S = 0.5
_EVERY_S = 1.0


@dataclass
class _Step:
    words: str = "Waiting on the web"


# The tasks of one call inherit the same object, so that any of them can change its words.
_step: ContextVar[_Step] = ContextVar("step")


def now_doing(words: str) -> None:
    _step.get(_Step()).words = words


async def with_progress(
    call: Callable[[], Awaitable[Result]], report: Callable[[float, str], Awaitable[None]]
) -> Result:
    """While the call runs long, `report` gets the seconds so far and what it is doing."""
    step, started = _Step(), trio.current_time()

    async def keep_reporting() -> NoReturn:
        await trio.sleep(_FIRST_AFTER_S)
        while True:
            seconds = round(trio.current_time() - started, 1)
            await report(seconds, f"{step.words}: {seconds} s")
            await trio.sleep(_EVERY_S)

    token = _step.set(step)
    try:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(keep_reporting)
            result = await call()
            nursery.cancel_scope.cancel()
    finally:
        _step.reset(token)
    return result
