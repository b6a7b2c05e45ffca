"""The API replies that a reader has so far.

A reader does no I/O. It asks `Replies` for a path, and a path that has not been fetched yet is
noted in `wanted`. The actor fetches those and runs the reader again, until it wants nothing more.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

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


class ListPage(NamedTuple):
    """Some items of a list, with the requests for its next and last pages. Empty at the end."""

    items: list[Json]
    following: str
    last: str


class Replies:
    """`stop` says why no more requests will be sent, and is empty while they may be."""

    def __init__(self, received: Mapping[str, ApiReply], stop: str = "") -> None:
        self._received = received
        self._stop = stop
        self._wanted: list[str] = []
        self._middles: set[str] = set()  # pages between a list's first and last
        self.missing: dict[str, Unavailable] = {}  # by what is missing, such as "comments"

    @property
    def wanted(self) -> list[str]:
        """The middle of a list comes last, so that the limit on requests cuts nothing else."""
        return sorted(self._wanted, key=self._middles.__contains__)

    def body(self, request: str, absent: tuple[int, ...] = (404, 410)) -> bytes:
        """Raises Unavailable, as do `json` and `xml`. An `absent` status means not found."""
        reply = self._received.get(request)
        if reply is None:
            if not self._stop and request not in self._wanted:
                self._wanted.append(request)
            raise Unavailable(self._stop)
        if reply.problem or reply.status != 200:
            raise Unavailable(reply.problem or _refusal(reply), reply.status in absent)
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
        """The items of a list that goes on by Link headers. `with_end` keeps its last page."""

        def read(request: str) -> ListPage:
            items = list(self.json(request))
            last = self.after(request, "last") if with_end else ""
            return ListPage(items, self.after(request), last)

        return self.pages(request, what, read)

    def pages(self, request: str, what: str, read: Callable[[str], ListPage]) -> list[Json]:
        """The items of a list, each once. A limit cuts its middle, if it names a last page."""
        items: list[Json] = []
        end: list[Json] = []
        last = ""
        seen: set[str] = set()
        with self.optional(what):
            while request and request not in seen:
                seen.add(request)
                page = read(request)
                items += page.items
                if len(seen) == 1 and page.last:
                    last = page.last
                    with self.optional(what):
                        end = read(last).items
                request = page.following
                if request != last:
                    self._middles.add(request)
        items += [] if last in seen else end
        return list({item["id"].text or object(): item for item in items}.values())

    def after(self, request: str, relation: str = "next") -> str:
        """The next page's URL, from the Link header of a reply that has come. Empty at the end."""
        reply = self._received[request]
        following = re.search(rf'<([^<>]*)>[^<>]*?\brel="?{relation}\b', reply.link)
        return web_url(following[1], reply.url) if following else ""


def _refusal(reply: ApiReply) -> str:
    body = Json.parse(reply.body)
    said = abridge(body["error_message"].text or body["message"].text, 120).rstrip(".")
    return f"it answered HTTP {reply.status}" + (said and f": {said}")
