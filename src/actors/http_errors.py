"""The message for an HTTP error status, with advice on what to do next."""

import time
from http import HTTPStatus

from odysseus_web_mcp.messages.documents import Document, Quality
from odysseus_web_mcp.messages.failures import PASSING_STATUSES, Code, Failure
from odysseus_web_mcp.messages.http_dates import retry_after_s
from odysseus_web_mcp.net.client import HttpResponse
from odysseus_web_mcp.text.urls import host_of

_EXTRACT_CHARS = 200
_PHRASES = {status.value: f" {status.phrase}" for status in HTTPStatus}


def http_error(url: str, response: HttpResponse, page: Document | None) -> Failure:
    status = response.status
    message = f"{host_of(url)} answered HTTP {status}{_PHRASES.get(status, '')}. "
    message += _advice(response, page)
    text = page and (page.main.content or (page.full or page.main).content or page.title)
    if text and (words := " ".join(text[: 4 * _EXTRACT_CHARS].split())):
        message += f" It says: {words[:_EXTRACT_CHARS]}"
    return Failure(Code.HTTP_ERROR, message, status)


def _advice(response: HttpResponse, page: Document | None) -> str:
    status = response.status
    temporary = status in PASSING_STATUSES
    if temporary and (wait := retry_after_s(response.headers.get("retry-after", ""), time.time())):
        return f"Try again in {wait:.0f} s."
    if page and page.quality is Quality.BLOCKED:
        return "It is behind a bot check or a login: use another source."
    if status in (404, 410):
        return "Check the URL, or search for the page."
    if status == 407:
        return "Check the user name and password in WEB_MCP_PROXY."
    if temporary:
        return "Try again later, or use another source."
    return "Use another source."
