"""The API replies that a reader has so far.

A reader does no I/O. It asks `Replies` for a path, and a path that has not been fetched yet is
noted in `wanted`. The actor fetches those and runs the reader again, until it wants nothing more.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

from odysseus_web_mcp.messages.sites import ApiReply
from odysseus_web_mcp.text.clipping import abridge
from odysseus_web_mcp.text.tolerant import Json, UnknownShape, xml_of
from odysseus_web_mcp.text.urls import web_url

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

NOT_UNDERSTOOD = "its reply was not understood"


class Unavailable(Exception):
    """The reader can't go on. The message says why, and is empty if it only waits for a reply."""

    def __init__(self, reason: str = "", not_found: bool = False) -> None:
        super().__init__(reason)
        self.not_found = not_found


class Replies:
    """`stop` says why no more requests will be sent, and is empty while they may be."""

    def __init__(self, received: Mapping[str, ApiReply], stop: str = "") -> None:
        self._received = received
        self._stop = stop
        self.wanted: list[str] = []
        self.missing: dict[str, Unavailable] = {}  # by what is missing, such as "comments"

    def body(self, request: str) -> bytes:
        """Raises Unavailable, as do `json` and `xml`."""
        reply = self._received.get(request)
        if reply is None:
            if not self._stop and request not in self.wanted:
                self.wanted.append(request)
            raise Unavailable(self._stop)
        if reply.problem or reply.status != 200:
            raise Unavailable(reply.problem or _refusal(reply), reply.status in (404, 410))
        return reply.body

    def json(self, request: str, having: str = "") -> Json:
        """An object with the key `having`, or without that, a list."""
        found = Json.parse(self.body(request))
        if found[having].value is None if having else not found.is_list:
            raise Unavailable(NOT_UNDERSTOOD)
        return found

    def xml(self, request: str) -> "Element":
        try:
            return xml_of(self.body(request))
        except UnknownShape:
            raise Unavailable(NOT_UNDERSTOOD) from None

    @contextmanager
    def optional(self, what: str) -> Iterator[None]:
        """A `with` block whose failure leaves the document without `what`, and warns of that."""
        try:
            yield
        except Unavailable as error:
            self.missing.setdefault(what, error)

    def linked_pages(self, request: str, what: str, *, with_end: bool = False) -> list[Json]:
        """The items of a list that goes on by Link headers, each once.

        `with_end` asks for the last page second, so that a limit cuts the middle instead.
        """
        items: dict[object, Json] = {}
        end: list[Json] = []
        last = ""
        seen: set[str] = set()
        with self.optional(what):
            while request and request not in seen:
                seen.add(request)
                for item in self.json(request):
                    items.setdefault(item["id"].number or object(), item)
                if with_end and len(seen) == 1:
                    last = self.after(request, "last")
                    with self.optional(what):
                        end = list(self.json(last)) if last else []
                request = self.after(request)
        if last not in seen:
            for item in end:
                items.setdefault(item["id"].number or object(), item)
        return list(items.values())

    def after(self, request: str, relation: str = "next") -> str:
        """The next page's URL, from the Link header of a reply that has come. Empty at the end."""
        reply = self._received[request]
        following = re.search(rf'<([^<>]*)>[^<>]*?\brel="?{relation}\b', reply.link)
        return web_url(following[1], reply.url) if following else ""


def _refusal(reply: ApiReply) -> str:
    body = Json.parse(reply.body)
    said = abridge(body["error_message"].text or body["message"].text, 120).rstrip(".")
    return f"it answered HTTP {reply.status}" + (said and f": {said}")
