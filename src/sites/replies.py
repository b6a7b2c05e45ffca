"""The API replies that a reader has so far.

A reader does no I/O. It asks `Replies` for a path, and a path that has not been fetched yet is
noted in `wanted`. The actor fetches those and runs the reader again, until it wants nothing more.
"""

import json
import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from odysseus_web_mcp.messages.sites import ApiReply
from odysseus_web_mcp.text.clipping import abridge
from odysseus_web_mcp.text.dates import iso_date, iso_moment
from odysseus_web_mcp.text.urls import web_url

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

NOT_UNDERSTOOD = "its reply was not understood"
_WHOLE_NUMBER = re.compile(r"(-?[0-9]{1,18})(?:\.0)?")
_NEXT_LINK = re.compile(r'<([^<>]*)>[^<>]*?\brel="?next\b')


class Unavailable(Exception):
    """The reader can't go on. The message says why, and is empty if it only waits for a reply."""

    def __init__(self, reason: str = "", not_found: bool = False) -> None:
        super().__init__(reason)
        self.not_found = not_found


class Json:
    """A JSON value of any shape. What is missing, or of the wrong type, reads as empty."""

    def __init__(self, value: object = None) -> None:
        self.value = value

    @classmethod
    def parse(cls, body: bytes) -> "Json":
        try:
            return cls(json.loads(body.decode("utf-8-sig", "replace"), strict=False))
        except (ValueError, RecursionError):
            return cls()

    def __getitem__(self, key: str) -> "Json":
        return Json(self.value.get(key) if isinstance(self.value, dict) else None)

    def __iter__(self) -> Iterator["Json"]:
        """A list's items, or an object's values."""
        if isinstance(self.value, dict):
            return map(Json, self.value.values())
        return map(Json, self.value if isinstance(self.value, list) else ())

    def __bool__(self) -> bool:
        return bool(self.value)

    @property
    def is_list(self) -> bool:
        return isinstance(self.value, list)

    @property
    def text(self) -> str:
        if isinstance(self.value, str):
            return self.value.encode(errors="replace").decode()  # JSON allows lone surrogates
        return "" if self.number is None else str(self.number)

    @property
    def number(self) -> int | None:
        """A whole number, also if it came as 7.0 or "7"."""
        if type(self.value) is int and abs(self.value) < 10**18:  # the usual case, made quick
            return self.value
        whole = not isinstance(self.value, dict | list) and _WHOLE_NUMBER.fullmatch(str(self.value))
        return int(whole[1]) if whole else None

    @property
    def date(self) -> str:
        """ISO 8601, from that or from Unix time."""
        return iso_moment(self.number) if self.number else iso_date(self.text)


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
        from xml.etree import ElementTree  # here, since only workers need it

        try:
            return ElementTree.fromstring(self.body(request).lstrip())
        except (ElementTree.ParseError, ValueError, LookupError):
            raise Unavailable(NOT_UNDERSTOOD) from None

    def optional(self, what: str) -> "_Optional":
        """A `with` block whose failure leaves the document without `what`, and warns of that."""
        return _Optional(self.missing, what)

    def linked_pages(self, request: str, what: str) -> list[Json]:
        """The items of a list that goes on by Link headers, each once."""
        items: dict[object, Json] = {}
        seen = set()
        with self.optional(what):
            while request and request not in seen:
                seen.add(request)
                for item in self.json(request):
                    items.setdefault(item["id"].number or object(), item)
                reply = self._received[request]
                following = _NEXT_LINK.search(reply.link)
                request = web_url(following[1], reply.url) if following else ""
        return list(items.values())


class _Optional:
    def __init__(self, missing: dict[str, Unavailable], what: str) -> None:
        self._missing = missing
        self._what = what

    def __enter__(self) -> None:
        pass

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> bool:
        if isinstance(error, Unavailable):
            self._missing.setdefault(self._what, error)
        return isinstance(error, Unavailable)


def _refusal(reply: ApiReply) -> str:
    body = Json.parse(reply.body)
    said = abridge(body["error_message"].text or body["message"].text, 120).rstrip(".")
    return f"it answered HTTP {reply.status}" + (said and f": {said}")
