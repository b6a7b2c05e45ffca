"""JSON lines on stderr."""

import logging
import os
import queue
import threading
import traceback
from contextlib import suppress

from odysseus_web_mcp.events import LOGGER_NAME, log
from odysseus_web_mcp.workers.wire import WorkerBug

_BACKLOG_LINES = 10_000
_FLUSH_S = 0.3


class Sink:
    """Writes from a thread, and drops what piles up: a host may never read our stderr."""

    def __init__(self) -> None:
        self._lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._writer = threading.Thread(target=self._write, daemon=True)
        self._writer.start()

    def put(self, line: str) -> None:
        if self._lines.qsize() < _BACKLOG_LINES:
            self._lines.put(line)

    def close(self) -> None:
        self._lines.put(None)
        self._writer.join(_FLUSH_S)

    def _write(self) -> None:
        for line in iter(self._lines.get, None):
            with suppress(OSError):
                os.write(2, line.encode() + b"\n")


class _JsonHandler(logging.Handler):
    """Writes our events as they are, and turns any other logger's record into an event."""

    def __init__(self, sink: Sink) -> None:
        super().__init__()
        self._sink = sink

    def emit(self, record: logging.LogRecord) -> None:
        if record.name == LOGGER_NAME:
            self._sink.put(record.getMessage())
            return
        # Another library's arguments may quote a request or a page, so only ours are filled in.
        is_ours = record.name.startswith(__name__.partition(".")[0])
        event = record.getMessage() if is_ours else str(record.msg)[:200]
        error = record.exc_info[1] if record.exc_info else None
        details = describe(error) if error else {}
        level = min(record.levelno // 10 * 10, logging.CRITICAL)
        log.log(level, event, logger=record.name, **details)


def describe(error: BaseException) -> dict[str, object]:
    """An exception's type and path, without its message, which may quote a page or a key."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    frames = traceback.extract_tb(error.__traceback__)[-8:]
    return {
        "exception": repr(error) if isinstance(error, WorkerBug) else type(error).__name__,
        "trace": [f"{os.path.basename(f.filename)}:{f.lineno} {f.name}" for f in frames],
    }


def configure_logs(level: str) -> Sink:
    sink = Sink()
    logging.getLogger(LOGGER_NAME).setLevel(level.upper())
    logging.basicConfig(handlers=[_JsonHandler(sink)], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    return sink
