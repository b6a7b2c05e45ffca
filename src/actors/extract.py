"""The ExtractActor: warm worker processes, shared so that a costly page can't hold up the rest.

A job starts in the quick lane, which is as wide as the warm pool. If it runs long it moves to the
slow lane, and a worker is added if none would be left. If the slow lane is full too, the job is
stopped, to start again when it has a place there.
"""

import itertools
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from typing import Any, cast

import trio

from odysseus_web_mcp.actors.mailbox import ExtractMailbox
from odysseus_web_mcp.events import log
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.limits import MB
from odysseus_web_mcp.messages.requests import Job, ReadDocument, ReadProviderReply, TextJob
from odysseus_web_mcp.workers.child import Child, ChildDied
from odysseus_web_mcp.workers.light_jobs import perform_light

WARM_WORKERS = 2
SLOW_JOBS = 3
_TICK_S = 0.1
_SLOW_AFTER_TICKS = 4
_STOPPED_AFTER_TICKS = 12
_ALL_WORKERS_BYTES = 640 * MB
_GRACE_S = 0.1  # letting an abandoned job end is cheaper than a new process
_LARGE_PAGE_BYTES = 4 * MB
_INLINE_CHARS = 400_000
_INLINE_TAGS = 1000
_RETIRE_EVERY_S = 20


class _NoPlace(Exception):
    pass


class ExtractActor:
    def __init__(self, start: Callable[[str], Awaitable[Child]]) -> None:
        self.mailbox = ExtractMailbox()
        self._start = start
        self._to_idle, self._idle = trio.open_memory_channel[Child | Exception](
            WARM_WORKERS + SLOW_JOBS
        )
        self._workers: set[Child] = set()
        self._starting = 0
        self._one_start_at_a_time = trio.Lock()
        self._quick = trio.CapacityLimiter(WARM_WORKERS)
        self._slow = trio.CapacityLimiter(SLOW_JOBS)
        # Pages queue here first, so that a search waits for one page and not for hundreds.
        self._page_queue = trio.Lock()
        self._large = trio.Lock()  # two at once would pass the cap on memory, and one would fail

    async def run(self) -> None:
        try:
            async with trio.open_nursery() as self._nursery:
                self._nursery.start_soon(self.mailbox.serve, self._handle, 10_000)
                self._top_up()
                while True:
                    await trio.sleep(_RETIRE_EVERY_S)
                    await self._retire_surplus()
        finally:
            for worker in list(self._workers):
                await worker.kill()

    async def _handle(self, job: Job[Any]) -> object:
        if _is_light(job):
            return perform_light(job)
        async with AsyncExitStack() as held:
            if _is_large_page(job):
                await held.enter_async_context(self._large)
            held.callback(self._leave_lanes, ticket := object())
            if isinstance(job, ReadDocument):
                async with self._page_queue:
                    await self._quick.acquire_on_behalf_of(ticket)
            else:
                await self._quick.acquire_on_behalf_of(ticket)
            with suppress(_NoPlace):
                return await self._run(job, ticket)
            self._leave_lanes(ticket)
            await self._slow.acquire_on_behalf_of(ticket)
            return await self._run(job, ticket)

    async def _run(self, job: Job[Any], ticket: object) -> object:
        worker = await self._take_worker()
        fit = False
        try:
            await worker.send((job, max(0.0, job.deadline - trio.current_time())))
            try:
                result, worn_out = await self._wait_for(worker, ticket)
            except trio.Cancelled:
                with trio.move_on_after(_GRACE_S, shield=True), suppress(ChildDied):
                    fit = _is_fit(*cast(tuple[object, bool], await worker.receive()))
                raise
            fit = _is_fit(result, worn_out)
        except ChildDied:
            log.warning("worker_died", job=type(job).__name__, size=job.size)
            raise Failure(
                Code.UNREADABLE_DOCUMENT,
                "The process reading this document crashed or ran out of memory. "
                "Try once more, then use another source.",
            ) from None
        finally:
            if fit:
                self._to_idle.send_nowait(worker)
            else:
                await self._replace(worker)
        if isinstance(result, Exception):
            raise result
        return result

    async def _wait_for(self, worker: Child, ticket: object) -> tuple[object, bool]:
        for ticks in itertools.count(1):
            with trio.move_on_after(_TICK_S):
                return cast(tuple[object, bool], await worker.receive())
            self._check_memory(worker)
            if ticks < _SLOW_AFTER_TICKS or ticket not in self._quick.statistics().borrowers:
                continue
            if self._slow.available_tokens:
                self._slow.acquire_on_behalf_of_nowait(ticket)
                self._quick.release_on_behalf_of(ticket)
                self._top_up()
            elif ticks >= _STOPPED_AFTER_TICKS:
                break
        raise _NoPlace

    def _check_memory(self, worker: Child) -> None:
        """Each worker has a cap of its own. Past the cap on all of them, the largest gives way."""
        sizes = [other.memory_bytes for other in self._workers if other is not worker]
        own = worker.memory_bytes
        if own + sum(sizes) > _ALL_WORKERS_BYTES and own >= max(sizes, default=0):
            raise Failure(
                Code.BUSY,
                f"The documents being read now need more than {_ALL_WORKERS_BYTES // MB} MB of "
                "memory together, and this is the largest. Try it again alone.",
            )

    def _leave_lanes(self, ticket: object) -> None:
        for lane in (self._quick, self._slow):
            if ticket in lane.statistics().borrowers:
                lane.release_on_behalf_of(ticket)

    async def _take_worker(self) -> Child:
        while True:
            self._top_up()
            worker = await self._idle.receive()
            if isinstance(worker, Exception):
                raise worker
            if worker.alive:
                return worker
            await self._replace(worker)

    async def _replace(self, worker: Child) -> None:
        self._workers.discard(worker)
        await worker.kill()
        self._top_up()

    @property
    def _wanted(self) -> int:
        return max(WARM_WORKERS, self._slow.borrowed_tokens + max(1, self._quick.borrowed_tokens))

    def _top_up(self) -> None:
        while len(self._workers) + self._starting < self._wanted:
            self._starting += 1
            self._nursery.start_soon(self._add_worker)

    async def _add_worker(self) -> None:
        try:
            # Side by side they would only slow each other, and the server's own start.
            async with self._one_start_at_a_time:
                worker = await self._start("parser")
        except (ChildDied, OSError) as error:
            log.error("worker_did_not_start", error=repr(error))
            # With no worker left to wait for, those who wait are told.
            while not self._workers and self._idle.statistics().tasks_waiting_receive:
                self._to_idle.send_nowait(RuntimeError("no worker process would start"))
        else:
            self._workers.add(worker)
            self._to_idle.send_nowait(worker)
        finally:
            self._starting -= 1

    async def _retire_surplus(self) -> None:
        with suppress(trio.WouldBlock):
            while len(self._workers) > self._wanted:
                await self._replace(cast(Child, self._idle.receive_nowait()))


def _is_light(job: Job[Any]) -> bool:
    """Linear work on a small input, which costs less here than a wait for a worker."""
    if job.size > _INLINE_CHARS:
        return False
    if isinstance(job, ReadProviderReply):
        return job.reply.body.startswith(b"{") and job.reply.body.count(b"<") < _INLINE_TAGS
    return isinstance(job, TextJob)


def _is_large_page(job: Job[Any]) -> bool:
    """Markup takes some 25 times its size to read. A PDF's size says little of its cost."""
    return (
        isinstance(job, ReadDocument)
        and job.size > _LARGE_PAGE_BYTES
        and b"%PDF-" not in job.body[:1024]
    )


def _is_fit(result: object, worn_out: bool) -> bool:
    return not worn_out and (isinstance(result, Failure) or not isinstance(result, Exception))
