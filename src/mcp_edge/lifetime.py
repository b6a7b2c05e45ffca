"""The serving process, from its start to its end."""

import gc
import importlib
import os
import signal
import sys
import threading
from contextlib import suppress
from typing import TYPE_CHECKING

import trio

from odysseus_web_mcp import __version__
from odysseus_web_mcp.events import log
from odysseus_web_mcp.mcp_edge.stdio import Stdio
from odysseus_web_mcp.messages.settings import Settings
from odysseus_web_mcp.workers.early import EarlyWorker

if TYPE_CHECKING:
    from odysseus_web_mcp.mcp_edge.calls import McpCalls

_FLUSH_REPLIES_S = 0.3  # for replies that are already on their way out
_EXIT_WITHIN_S = 2.0
_HANDSHAKE_S = 0.1
_FIRST_CALL_S = 0.1  # one that is already waiting goes before the warming up
_THREAD_TURN_S = 0.0005  # a request waits out a busy thread's turn dozens of times
_DESCRIPTORS = 4096


class _LateSystem:
    """Imports and opens the actors after the handshake, before a model can have asked for them."""

    def __init__(self) -> None:
        self._wanted = trio.Event()
        self._opened = trio.Event()
        self._calls: McpCalls

    async def ready(self) -> "McpCalls":
        if not self._opened.is_set():
            self._wanted.set()
            await self._opened.wait()
        return self._calls

    async def run(self, settings: Settings, early: EarlyWorker) -> None:
        with trio.move_on_after(_HANDSHAKE_S):
            await self._wanted.wait()
        gc.disable()
        # On a thread, so that a slow host's handshake, or a ping, is answered meanwhile.
        await trio.to_thread.run_sync(importlib.import_module, f"{__package__}.calls")
        gc.freeze()
        gc.enable()
        from odysseus_web_mcp.actors.system import World, open_system
        from odysseus_web_mcp.mcp_edge.calls import McpCalls

        async with open_system(settings, World(start_child=early.start_child)) as system:
            self._calls = McpCalls(system)
            self._opened.set()
            log.info("serving", version=__version__, providers=list(system.providers))
            await trio.sleep(_FIRST_CALL_S)
            await system.tls.warm_up()
            importlib.import_module("odysseus_web_mcp.ranking.relevance")
            await trio.sleep_forever()


async def serve_stdio(settings: Settings) -> None:
    stdio, early, late = Stdio(), EarlyWorker(), _LateSystem()
    _raise_descriptor_limit()
    sys.setswitchinterval(_THREAD_TURN_S)
    with trio.open_signal_receiver(signal.SIGTERM, signal.SIGINT) as signals:
        async with trio.open_nursery() as actors:
            # The SDK takes most of a second to import: a worker warms up meanwhile.
            await early.start_in(actors)
            from odysseus_web_mcp.mcp_edge.server import serve

            gc.freeze()
            gc.enable()
            actors.start_soon(late.run, settings, early)
            async with trio.open_nursery() as nursery:

                async def end_on_signal() -> None:
                    await anext(signals)
                    stdio.closed.set()

                async def end_once_closed() -> None:
                    await stdio.closed.wait()
                    _exit_soon()
                    nursery.cancel_scope.deadline = trio.current_time() + _FLUSH_REPLIES_S

                nursery.start_soon(end_on_signal)
                nursery.start_soon(end_once_closed)
                await serve(late.ready, stdio)
                _exit_soon()
                nursery.cancel_scope.cancel()
            actors.cancel_scope.cancel()
    log.info("stopped")


def _exit_soon() -> None:
    """In case a thread is stuck, on a disk say. Children end when they find their parent gone."""
    timer = threading.Timer(_EXIT_WITHIN_S, os._exit, [0])
    timer.daemon = True
    timer.start()


def _raise_descriptor_limit() -> None:
    """macOS starts a process with 256, fewer than our sockets may need."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < _DESCRIPTORS:
            wanted = _DESCRIPTORS if hard < 0 else min(_DESCRIPTORS, hard)
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
