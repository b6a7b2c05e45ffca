"""Obeys Retry-After, and remembers it for the origin's other pages."""

import math
import time

import trio

from odysseus_web_mcp.messages.http_dates import retry_after_s
from odysseus_web_mcp.net.client import Client, HttpRequest, HttpResponse
from odysseus_web_mcp.text.recent import Recent

_TIME_FOR_A_RETRY_S = 0.5
_LONGEST_KEPT_S = 3600  # so that one odd reply can't shut a site out for good
_ORIGINS_KEPT = 1024


class OriginWaits:
    """The origins that asked to be left alone: until when, and with which status."""

    def __init__(self) -> None:
        self._waits = Recent[str, tuple[float, int]](_ORIGINS_KEPT)

    async def send(self, client: Client, request: HttpRequest, deadline: float) -> HttpResponse:
        """Waits and tries once more, if the deadline allows it.

        A wait from an earlier call that outlasts the deadline repeats its refusal, with no request.
        """
        origin = request.url.origin
        until, status = self._waits.get(origin, (-math.inf, 0))
        left_s = until - trio.current_time()
        if left_s > 0:
            if until + _TIME_FOR_A_RETRY_S > deadline:
                return HttpResponse(status, {"retry-after": str(math.ceil(left_s))}, b"")
            await trio.sleep_until(until)
        response = await client.send(request)
        wait_s = self._note(origin, response)
        if trio.current_time() + wait_s + _TIME_FOR_A_RETRY_S > deadline:
            return response
        await trio.sleep(wait_s)
        response = await client.send(request)
        self._note(origin, response)
        return response

    def _note(self, origin: str, response: HttpResponse) -> float:
        """The wait that this reply asks for. Infinite if it invites no retry."""
        wait_s = retry_after_s(response.headers.get("retry-after", ""), time.time())
        if response.status not in (429, 503) or wait_s is None:
            return math.inf
        self._waits[origin] = trio.current_time() + min(wait_s, _LONGEST_KEPT_S), response.status
        return wait_s
