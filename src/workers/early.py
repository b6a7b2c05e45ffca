"""Starts the first worker while the rest of the program is still being imported."""

from contextlib import suppress

import trio

from odysseus_web_mcp.workers.child import Child, ChildDied, start_child

_SPAWN_S = 0.005  # imports block the event loop, so the process must be on its way first


class EarlyWorker:
    """A parser that is handed to the first who asks for one."""

    def __init__(self) -> None:
        self._worker: Child | None = None
        self._started = trio.Event()

    async def start_in(self, nursery: trio.Nursery) -> None:
        nursery.start_soon(self._run)
        await trio.sleep(_SPAWN_S)

    async def _run(self) -> None:
        with suppress(ChildDied, OSError):  # the pool will try again, and say what is wrong
            self._worker = await start_child("parser")
        self._started.set()
        try:
            await trio.sleep_forever()
        finally:
            if self._worker:
                await self._worker.kill()

    async def start_child(self, module: str) -> Child:
        if module == "parser":
            await self._started.wait()
            worker, self._worker = self._worker, None
            if worker:
                return worker
        return await start_child(module)
