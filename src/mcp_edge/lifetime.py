"""The serving process, from its start to its end."""

import gc
import importlib
import os
import signal
import sys
import threading
from contextlib import suppress

import trio

from odysseus_web_mcp import __version__
from odysseus_web_mcp.actors.system import System, open_system
from odysseus_web_mcp.events import log
from odysseus_web_mcp.mcp_edge.stdio import Stdio
from odysseus_web_mcp.messages.settings import Settings

_FLUSH_REPLIES_S = 0.3  # for replies that are already on their way out
_EXIT_WITHIN_S = 2.0
_WORKER_HEAD_START_S = 0.005
_HANDSHAKE_S = 0.2
_THREAD_TURN_S = 0.0005  # a request waits out a busy thread's turn dozens of times
_DESCRIPTORS = 4096


async def serve_stdio(settings: Settings) -> None:
    stdio = Stdio()
    _raise_descriptor_limit()
    sys.setswitchinterval(_THREAD_TURN_S)
    with trio.open_signal_receiver(signal.SIGTERM, signal.SIGINT) as signals:
        async with open_system(settings) as system, trio.open_nursery() as nursery:

            async def end_on_signal() -> None:
                await anext(signals)
                stdio.closed.set()

            async def end_once_closed() -> None:
                await stdio.closed.wait()
                _exit_soon()
                nursery.cancel_scope.deadline = trio.current_time() + _FLUSH_REPLIES_S

            nursery.start_soon(end_on_signal)
            nursery.start_soon(end_once_closed)
            # The SDK takes most of a second to import: a worker warms up meanwhile.
            await trio.sleep(_WORKER_HEAD_START_S)
            from odysseus_web_mcp.mcp_edge.server import serve

            gc.freeze()
            gc.enable()
            nursery.start_soon(_warm_up, system)
            log.info("serving", version=__version__, providers=list(system.providers))
            await serve(system, stdio)
            _exit_soon()
            nursery.cancel_scope.cancel()
    log.info("stopped")


async def _warm_up(system: System) -> None:
    """Loads what calls need and the handshake doesn't, before a model can have asked for it."""
    await trio.sleep(_HANDSHAKE_S)
    await system.tls.warm_up()
    importlib.import_module("odysseus_web_mcp.ranking.relevance")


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
