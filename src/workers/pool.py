"""The parser processes: starting them, lending them out, replacing and stopping them.

A worker is replaced when it is cancelled mid-job, crashes, hits a bug or has grown too much. On
Linux, if all workers together pass their memory limit, the largest job fails as `busy`.
"""

import errno
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import cast

import trio

from odysseus_web_mcp.events import log
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.limits import MB
from odysseus_web_mcp.workers.child import Child, ChildDied, ChildKilled

_ALL_WORKERS_BYTES = 640 * MB
_RETIRE_EVERY_S = 20
_POLL_S = 0.02
_SHORTAGES = (errno.EAGAIN, errno.ENOMEM, errno.EMFILE, errno.ENFILE)


class WorkerPool:
    """Keeps as many workers as `wanted()` asks for. It doesn't decide which job runs next."""

    def __init__(self, start: Callable[[], Awaitable[Child]], wanted: Callable[[], int]) -> None:
        self._start = start
        self._wanted = wanted
        self._to_idle, self._idle = trio.open_memory_channel[Child | Exception](float("inf"))
        self._workers: set[Child] = set()
        self._starting = 0
        self._one_start_at_a_time = trio.Lock()

    async def run(self, task_status: trio.TaskStatus = trio.TASK_STATUS_IGNORED) -> None:
        try:
            async with trio.open_nursery() as self._nursery:
                self.top_up()
                task_status.started()
                while True:
                    await trio.sleep(_RETIRE_EVERY_S)
                    await self._retire_surplus()
        finally:
            for worker in list(self._workers):
                await worker.kill()

    async def take(self) -> Child:
        """An idle worker, which the caller must `give_back` or `replace`. May raise ChildKilled."""
        while True:
            self.top_up()
            worker = await self._idle.receive()
            if isinstance(worker, Exception):
                raise worker
            if worker.alive:
                return worker
            await self.replace(worker)

    async def wait_for_more_than(self, count: Callable[[], int]) -> None:
        """Until more than `count()` workers are running, or no more are on their way."""
        self.top_up()
        while self._starting and len(self._workers) <= count():
            await trio.sleep(_POLL_S)

    def give_back(self, worker: Child) -> None:
        """It is the next to be taken: its caches are warm, and the others can stay small."""
        self._to_idle.send_nowait(worker)
        self.put_last_first()

    def put_last_first(self) -> None:
        """The last idle worker is the newest, or the one that has been idle longest."""
        for _ in range(self._idle.statistics().current_buffer_used - 1):
            self._to_idle.send_nowait(self._idle.receive_nowait())

    async def replace(self, worker: Child) -> None:
        self._workers.discard(worker)
        await worker.kill()
        self.top_up()

    def top_up(self) -> None:
        while len(self._workers) + self._starting < self._wanted():
            self._starting += 1
            self._nursery.start_soon(self._add_worker)

    def check_memory(self, worker: Child) -> None:
        """Fails if the workers together use too much memory, and this one uses the most."""
        sizes = [other.memory_bytes for other in self._workers if other is not worker]
        own = worker.memory_bytes
        if own + sum(sizes) > _ALL_WORKERS_BYTES and own >= max(sizes, default=0):
            raise Failure(
                Code.BUSY,
                f"The documents being read now need more than {_ALL_WORKERS_BYTES // MB} MB of "
                "memory together, and this is the largest. Try it again alone.",
            )

    async def _add_worker(self) -> None:
        try:
            # Starting several at once would slow each of them, and the server's own start.
            async with self._one_start_at_a_time:
                worker = await self._start()
        except (ChildDied, OSError) as error:
            log.error("worker_did_not_start", error=repr(error))
            self._tell_waiting_tasks(error)
        else:
            self._workers.add(worker)
            self._to_idle.send_nowait(worker)
        finally:
            self._starting -= 1

    def _tell_waiting_tasks(self, error: Exception) -> None:
        """They would otherwise wait for a worker that is no longer on its way."""
        waiting = self._idle.statistics().tasks_waiting_receive
        if isinstance(error, ChildKilled):
            is_last_start = self._starting == 1
            for _ in range(waiting if is_last_start else 0):
                self._to_idle.send_nowait(ChildKilled())
        elif not self._workers:
            for _ in range(waiting):
                self._to_idle.send_nowait(_start_failure(error))

    async def _retire_surplus(self) -> None:
        with suppress(trio.WouldBlock):
            while len(self._workers) > self._wanted():
                await self.replace(cast(Child, self._idle.receive_nowait()))


def _start_failure(error: Exception) -> Exception:
    if isinstance(error, OSError) and error.errno in _SHORTAGES:
        return Failure(
            Code.BUSY, f"The system would not start a process ({error.strerror}). Try again."
        )
    return RuntimeError("no worker process would start")
