"""How one task asks another for something.

The caller's cancel scope is the only timer: leaving `ask`, for any reason, cancels the work. A
second timer on the actor's side would race it and turn timeouts into other errors.
"""

import contextvars
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar, cast

import trio

from odysseus_web_mcp.messages.failures import Failure
from odysseus_web_mcp.messages.requests import Job, Request, RequestOf, StoreRequest

Reply = TypeVar("Reply")
Family = TypeVar("Family")
Handler = Callable[[Any], Awaitable[object]]
RunBlocking = Callable[[Callable[[], object]], Awaitable[object]]


@dataclass(frozen=True, slots=True)
class _Envelope:
    request: Request[object]
    reply_to: trio.MemorySendChannel[object]
    scope: trio.CancelScope = field(default_factory=trio.CancelScope)
    # The caller's, so that its request id reaches the actor's logs.
    context: contextvars.Context = field(default_factory=contextvars.copy_context)


class Mailbox(Generic[Family]):
    """A bounded queue for one family of requests, each of which gets one reply."""

    def __init__(self, capacity: int = 256) -> None:
        self._send, self._receive = trio.open_memory_channel[_Envelope](capacity)
        self.handling = 0

    async def ask(self, request: RequestOf[Family, Reply]) -> Reply:
        """Returns the handler's result, or raises its exception."""
        reply_to, replies = trio.open_memory_channel[object](1)
        envelope = _Envelope(request, reply_to)
        try:
            await self._send.send(envelope)
            reply = await replies.receive()
        finally:
            envelope.scope.cancel()
        if isinstance(reply, Exception):
            try:
                raise reply
            finally:
                del reply  # or it and this frame, with the request, would keep each other alive
        return cast(Reply, reply)

    async def serve(self, handler: Callable[[Family], Awaitable[object]], at_once: int) -> None:
        slots = trio.Semaphore(at_once)
        async with trio.open_nursery() as nursery:
            while True:
                await slots.acquire()
                envelope = await self._receive.receive()
                envelope.context.run(nursery.start_soon, self._handle, handler, envelope, slots)
                del envelope

    async def _handle(self, handler: Handler, envelope: _Envelope, slots: trio.Semaphore) -> None:
        self.handling += 1
        try:
            if not envelope.scope.cancel_called:
                with envelope.scope:
                    envelope.reply_to.send_nowait(await handler(envelope.request))
        except Failure as failure:
            envelope.reply_to.send_nowait(failure.without_traceback())
        except Exception as error:
            envelope.reply_to.send_nowait(error)
        finally:
            self.handling -= 1
            slots.release()


ExtractMailbox = Mailbox[Job[object]]
StoreMailbox = Mailbox[StoreRequest[object]]
