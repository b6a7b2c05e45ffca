"""The one exception that a caller of a tool gets to see."""

from enum import StrEnum
from typing import Any

from odysseus_web_mcp.messages.limits import MAX_REDIRECTS


class Code(StrEnum):
    INVALID_ARGUMENT = "invalid_argument"
    BLOCKED_DESTINATION = "blocked_destination"
    DNS_FAILURE = "dns_failure"
    CONNECTION_FAILED = "connection_failed"
    TLS_FAILURE = "tls_failure"
    TIMEOUT = "timeout"
    TOO_MANY_REDIRECTS = "too_many_redirects"
    TOO_LARGE = "too_large"
    HTTP_ERROR = "http_error"
    UNSUPPORTED_CONTENT = "unsupported_content"
    UNREADABLE_DOCUMENT = "unreadable_document"
    RENDER_UNAVAILABLE = "render_unavailable"
    EVIDENCE_NOT_FOUND = "evidence_not_found"
    PROVIDERS_FAILED = "providers_failed"
    BUSY = "busy"
    INTERNAL = "internal"


_RETRYABLE_CODES = {
    Code.DNS_FAILURE,
    Code.CONNECTION_FAILED,
    Code.TIMEOUT,
    Code.PROVIDERS_FAILED,
    Code.BUSY,
}
PASSING_STATUSES = {408, 425, 429, 500, 502, 503, 504, *range(520, 525)}  # worth a retry


class Failure(Exception):
    """An expected way to fail. The message names the cause and the way out."""

    def __init__(
        self, code: Code, message: str, http_status: int | None = None, evidence_id: str = ""
    ) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.http_status = http_status
        self.evidence_id = evidence_id  # of a body that came with an error status

    @property
    def retryable(self) -> bool:
        return self.code in _RETRYABLE_CODES or self.http_status in PASSING_STATUSES

    def without_traceback(self) -> "Failure":
        """A copy to pass on. The original's traceback may keep a whole body in memory."""
        return Failure(self.code, self.message, self.http_status, self.evidence_id)

    def __reduce__(self) -> tuple[Any, ...]:
        return Failure, (self.code, self.message, self.http_status, self.evidence_id)


def too_many_redirects(last_url: str) -> Failure:
    return Failure(
        Code.TOO_MANY_REDIRECTS,
        f"More than {MAX_REDIRECTS} redirects, the last to {last_url[:200]}. "
        "The site may loop: use another source.",
    )
