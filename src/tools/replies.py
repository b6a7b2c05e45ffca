"""What all replies share: their JSON, their size and their errors."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import structlog
import trio

from odysseus_web_mcp.config.logs import describe
from odysseus_web_mcp.events import log
from odysseus_web_mcp.messages.evidence import Kept
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.text.clipping import clip

Reply = dict[str, Any]


_ALWAYS_PRESENT = ("sources", "content")
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


def compact(fields: Mapping[str, Any]) -> Reply:
    return {
        name: value
        for name, value in fields.items()
        if name in _ALWAYS_PRESENT or value not in (None, "", [], (), {})
    }


def to_json(reply: object) -> str:
    return _encode(reply).decode()


def size_of(reply: object) -> int:
    return len(_encode(reply))


def _encode(reply: object) -> bytes:
    # A lone surrogate, which JSON escapes can produce, would kill the SDK's writer.
    return _ENCODER.encode(reply).encode(errors="replace")


def public_id(kept: Kept) -> str:
    """An id is handed out only once it is on disk."""
    return "" if kept.problem else kept.id


def store_warnings(kept: Kept) -> list[str]:
    return [f"No evidence was kept: {kept.problem}."] if kept.problem else []


def error_fields(error: Exception) -> Reply:
    failure = as_failure(error)
    details = {
        "code": failure.code,
        "message": clip(failure.message, 2000),
        "retryable": failure.retryable,
    }
    return {
        "exit_code": 1,
        "error": details,
        "http_status": failure.http_status,
        "evidence_id": failure.evidence_id,
    }


def as_failure(error: Exception) -> Failure:
    if isinstance(error, Failure):
        return error
    log.error("internal_error", **describe(error))
    request_id = structlog.contextvars.get_contextvars().get("request_id")
    return Failure(
        Code.INTERNAL,
        f"A bug in this server failed request {request_id}; its log has the details under that "
        "id. Other calls are not affected: try another source.",
    )


def wrap_up_by(deadline: float) -> float:
    """When the waiting must end, for what is in hand to be kept and sent by `deadline`."""
    return deadline - min(0.25, max(0.0, deadline - trio.current_time()) / 10)


@contextmanager
def timeout_at(deadline: float, seconds: float, setting: str) -> Iterator[None]:
    with trio.move_on_at(deadline) as scope:
        yield
    if scope.cancelled_caught:
        raise Failure(
            Code.TIMEOUT,
            f"Not done within the deadline of {seconds:g} s ({setting}): the site is slow or the "
            "document costly to read. Try again, or use another source.",
        )
