"""Runs one command, with its worker starting while the rest of the program is imported."""

import gc
from argparse import Namespace

import trio

from odysseus_web_mcp.messages.settings import Settings
from odysseus_web_mcp.workers.early import EarlyWorker


async def run_with_head_start(settings: Settings, options: Namespace) -> int:
    early = EarlyWorker()
    async with trio.open_nursery() as nursery:
        await early.start_in(nursery)
        from odysseus_web_mcp.actors.system import World
        from odysseus_web_mcp.cli.commands import run_command

        gc.freeze()  # so that no collection, even the one at exit, walks what was imported
        gc.enable()
        world = World(start_child=early.start_child, has_spare_workers=False)
        exit_code = await run_command(settings, options, world)
        nursery.cancel_scope.cancel()
    return exit_code
