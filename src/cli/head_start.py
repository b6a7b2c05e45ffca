"""Runs one command, with its worker starting while the rest of the program is imported."""

import gc
from argparse import Namespace
from contextlib import suppress

import trio

from odysseus_web_mcp.messages.settings import Settings
from odysseus_web_mcp.workers.child import Child, ChildDied, start_child

_SPAWN_S = 0.005  # imports block the event loop, so the process must be on its way first


class _EarlyWorker:
    """A parser that is handed to the first who asks for one."""

    def __init__(self) -> None:
        self._worker: Child | None = None
        self._started = trio.Event()

    async def run(self) -> None:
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


async def run_with_head_start(settings: Settings, options: Namespace) -> int:
    early = _EarlyWorker()
    async with trio.open_nursery() as nursery:
        nursery.start_soon(early.run)
        await trio.sleep(_SPAWN_S)
        from odysseus_web_mcp.actors.system import World
        from odysseus_web_mcp.cli.commands import run_command

        gc.freeze()  # so that no collection, even the one at exit, walks what was imported
        gc.enable()
        world = World(start_child=early.start_child, has_spare_workers=False)
        exit_code = await run_command(settings, options, world)
        nursery.cancel_scope.cancel()
    return exit_code
