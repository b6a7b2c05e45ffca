"""The ExtractActor: schedules jobs on the workers, so that a costly page can't hold up the rest.

A job starts in one of WARM_WORKERS quick slots. If it runs long it moves to one of SLOW_JOBS slow
slots, and the pool adds a worker if none would be left for quick jobs. If no slow slot is free,
the job is stopped, and starts again when one is. The parts of a long PDF start in slow slots, side
by side, but never in the last free one.

A new worker takes a while to start, so one is always kept for ordinary jobs. Jobs that may be
costly use the quick slots one at a time, and neither they nor slow jobs take the last worker.

A job may be costly if it is a binary file, is large, or has very many tags, links or lines. Very
large pages wait for each other. A small page can be costly with none of these signs: two of those
hold both warm workers until they count as slow.

A job whose worker is killed from outside is tried once more, and then fails as `busy`.
"""

import itertools
from collections.abc import Awaitable, Callable
from contextlib import nullcontext, suppress
from typing import Any, cast

import trio

from odysseus_web_mcp.actors.databases import Databases
from odysseus_web_mcp.actors.mailbox import ExtractMailbox
from odysseus_web_mcp.events import log
from odysseus_web_mcp.extract.kinds import binary_format
from odysseus_web_mcp.messages.excerpt_jobs import Compare, Read, RunQuery
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.limits import MB
from odysseus_web_mcp.messages.requests import (
    DrawPicture,
    Job,
    ReadDocument,
    ReadPdfPages,
    ReadProviderReply,
)
from odysseus_web_mcp.messages.site_indexes import SearchIndex
from odysseus_web_mcp.providers.common.text import may_hold_markup
from odysseus_web_mcp.workers.child import Child, ChildDied, ChildKilled
from odysseus_web_mcp.workers.light_jobs import read_provider_reply
from odysseus_web_mcp.workers.pool import WorkerPool

WARM_WORKERS = 2
SLOW_JOBS = 3
_TICK_S = 0.1
_SLOW_AFTER_TICKS = 4
_STOPPED_AFTER_TICKS = 12
_GRACE_S = 0.1  # letting an abandoned job end is cheaper than a new process
_LARGE_PAGE_BYTES = 4 * MB
_ORDINARY_BYTES = MB
_ORDINARY_INDEX_BYTES = MB // 4  # a sitemap of 3,000 pages
_ORDINARY_PARTS = 10_000  # tags, links or lines
_INLINE_CHARS = 25_000


class _NoSlowSlot(Exception):
    """A job has run too long for a quick slot, and every slow slot is taken."""


class ExtractActor:
    """Runs each job in a worker process, or itself if the job is small and safe."""

    def __init__(self, start: Callable[[str], Awaitable[Child]], has_spares: bool = True) -> None:
        self._has_spares = has_spares
        self.mailbox = ExtractMailbox()
        self._pool = WorkerPool(lambda: start("parser"), self._workers_wanted)
        self._quick = trio.CapacityLimiter(WARM_WORKERS)
        self._slow = trio.CapacityLimiter(SLOW_JOBS)
        self._costly = trio.CapacityLimiter(1)
        # Pages queue here first, so that a search waits for one page and not for hundreds.
        self._page_queue = trio.Lock()
        # Two large pages at once would pass the pool's memory limit, and one would fail.
        self._one_large_page = trio.Lock()
        self._databases = Databases(self._in_worker)

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            await nursery.start(self._pool.run)
            await self.mailbox.serve(self._handle, 10_000)

    async def _handle(self, job: Job[Any]) -> object:
        if isinstance(job, ReadProviderReply) and _is_light(job):
            return read_provider_reply(job)
        if isinstance(job, Read) and job.reading.sql:
            return await self._databases.answer(job)
        return await self._in_worker(job)

    async def _in_worker(self, job: Job[Any]) -> object:
        async with self._one_large_page if _is_large_page(job) else nullcontext():
            for _ in range(2):
                with suppress(ChildKilled):  # no fault of the job, so try it once more
                    return await self._schedule(job)
        raise Failure(
            Code.BUSY,
            "The process reading this was stopped from outside, twice: the system may be short "
            "of memory. Try again.",
        )

    async def _schedule(self, job: Job[Any]) -> object:
        ticket = object()
        try:
            if _is_long_work(job) and self._slow.available_tokens > 1:
                self._slow.acquire_on_behalf_of_nowait(ticket)
                await self._pool.wait_for_more_than(self._workers_tied_up)
                return await self._run(job, ticket)
            if _may_be_costly(job):
                await self._costly.acquire_on_behalf_of(ticket)
                await self._pool.wait_for_more_than(self._workers_tied_up)
            async with self._page_queue if isinstance(job, ReadDocument) else nullcontext():
                await self._quick.acquire_on_behalf_of(ticket)
            with suppress(_NoSlowSlot):
                return await self._run(job, ticket)
            self._release_slots(ticket)
            await self._slow.acquire_on_behalf_of(ticket)
            await self._pool.wait_for_more_than(self._workers_tied_up)
            return await self._run(job, ticket)
        finally:
            self._release_slots(ticket)

    async def _run(self, job: Job[Any], ticket: object) -> object:
        if self._slow.borrowed_tokens and _may_be_costly(job):
            self._pool.put_last_first()  # it may be stopped, so leave the warm one to the others
        worker = await self._pool.take()
        reusable = False
        try:
            await worker.send((job, max(0.0, job.deadline - trio.current_time())))
            try:
                result, bloated = await self._wait_for(worker, ticket)
            except trio.Cancelled:
                with trio.move_on_after(_GRACE_S, shield=True), suppress(ChildDied):
                    reusable = _is_reusable(*cast(tuple[object, bool], await worker.receive()))
                raise
            reusable = _is_reusable(result, bloated)
        except ChildDied as death:
            killed = isinstance(death, ChildKilled)
            log.warning("worker_died", job=type(job).__name__, size=job.size, killed=killed)
            if killed:
                raise
            raise Failure(
                Code.UNREADABLE_DOCUMENT,
                "The process reading this document crashed or ran out of memory. "
                "Try once more, then use another source.",
            ) from None
        finally:
            if reusable:
                self._pool.give_back(worker)
            else:
                await self._pool.replace(worker)
        if isinstance(result, Exception):
            raise result
        return result

    async def _wait_for(self, worker: Child, ticket: object) -> tuple[object, bool]:
        for ticks in itertools.count(1):
            with trio.move_on_after(_TICK_S):
                return cast(tuple[object, bool], await worker.receive())
            self._pool.check_memory(worker)
            if ticks < _SLOW_AFTER_TICKS or ticket not in self._quick.statistics().borrowers:
                continue
            if self._slow.available_tokens:
                self._release_slots(ticket)
                self._slow.acquire_on_behalf_of_nowait(ticket)
                self._pool.top_up()
            elif ticks >= _STOPPED_AFTER_TICKS:
                break
        raise _NoSlowSlot

    def _release_slots(self, ticket: object) -> None:
        for slots in (self._costly, self._quick, self._slow):
            if ticket in slots.statistics().borrowers:
                slots.release_on_behalf_of(ticket)

    def _workers_tied_up(self) -> int:
        return self._slow.borrowed_tokens + self._costly.borrowed_tokens

    def _workers_wanted(self) -> int:
        in_use = self._slow.borrowed_tokens + self._quick.borrowed_tokens
        if not self._has_spares:
            return max(1, in_use)
        return max(WARM_WORKERS, in_use, self._workers_tied_up() + 1)


def _is_long_work(job: Job[Any]) -> bool:
    return isinstance(job, ReadPdfPages) and job.is_long_work


def _may_be_costly(job: Job[Any]) -> bool:
    """The cost of text and markup follows from their size. A binary file can cost anything."""
    if job.size > _ORDINARY_BYTES or isinstance(job, ReadPdfPages | DrawPicture | RunQuery):
        return True
    match job:
        case ReadDocument():
            marks = (b"<",) if "html" in job.content_type else (b"<", b"[", b"\n")
            return (
                bool(binary_format(job.body)) or max(map(job.body.count, marks)) > _ORDINARY_PARTS
            )
        case Compare():
            lines = job.earlier.text.count("\n") + job.later.text.count("\n")
            return bool(binary_format(job.later.stored.body)) or lines > _ORDINARY_PARTS
        case SearchIndex():
            return job.size > _ORDINARY_INDEX_BYTES
        case Read():
            return job.text.count("\n") + job.stored.body.count(b"\n") > _ORDINARY_PARTS
    return False


def _is_light(job: ReadProviderReply) -> bool:
    """Linear work on a small input, which costs less here than a wait for a worker."""
    if job.size > _INLINE_CHARS:
        return False
    is_data = job.reply.body.startswith((b"{", b"event:", b"data:"))  # JSON, or an event stream
    return is_data and not may_hold_markup(job.reply.body)


def _is_large_page(job: Job[Any]) -> bool:
    """Markup takes about 25 times its size to read. Binary formats have no such rule."""
    return (
        isinstance(job, ReadDocument)
        and job.size > _LARGE_PAGE_BYTES
        and not binary_format(job.body)
    )


def _is_reusable(result: object, bloated: bool) -> bool:
    """A worker is replaced once it has grown too large, or has hit a bug."""
    return not bloated and (isinstance(result, Failure) or not isinstance(result, Exception))
