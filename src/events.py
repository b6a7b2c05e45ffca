"""The logger for our own events. Each becomes one JSON line, with its call's request id.

It hands its lines to the standard `logging` module and never reads structlog's global settings,
so a program that uses `Web` keeps its own logging set-up and its own stdout.
"""

import logging

import structlog

LOGGER_NAME = __name__

log: structlog.stdlib.BoundLogger = structlog.wrap_logger(
    logging.getLogger(LOGGER_NAME),
    processors=[
        structlog.stdlib.filter_by_level,
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso", utc=True),
        structlog.processors.JSONRenderer(separators=(",", ":")),
    ],
    wrapper_class=structlog.stdlib.BoundLogger,
).bind()
