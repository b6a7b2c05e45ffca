"""Chooses a reply's `links`: those that were asked for, then those in the text that it shows."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from odysseus_web_mcp.actors.mailbox import ExtractMailbox
from odysseus_web_mcp.messages.documents import Kind, Text
from odysseus_web_mcp.messages.excerpt_jobs import RankLinks
from odysseus_web_mcp.messages.excerpts import Excerpt
from odysseus_web_mcp.text.clipping import clip
from odysseus_web_mcp.tools.fetch.source import Source, window_start
from odysseus_web_mcp.tools.parameters import View
from odysseus_web_mcp.tools.replies import Reply, compact, size_of

MAX_LINKS = 15
_MOST_MATCHING = 5
_FIELD_BYTES = len(',"links":[]')
_TEXT_BYTES = 100
_AMPLE_CHARS = 600_000
_TOO_LONG = 'A link matches, but is too long for this reply. Ask again with view "links".'


async def matching_links(source: Source, extract: ExtractMailbox, deadline: float) -> list[int]:
    reading = source.reading
    if not (source.links and (term := reading.find or reading.focus)):
        return []
    text = Text() if source.pdf or reading.find else source.text  # a PDF's links have no line
    job = RankLinks(deadline, text, tuple(source.links), term, bool(reading.find))
    return (await extract.ask(job))[: MAX_LINKS if reading.find else _MOST_MATCHING]


class LinkChooser:
    """The links of one page, of which `matching` fit the call's `focus` or `find`."""

    def __init__(self, source: Source, matching: list[int]) -> None:
        self._source = source
        self._matching = matching
        # Markdown's own inline links may be relative, so they are still listed.
        self._is_inline = (
            source.reading.view is View.LINKED and source.document.kind is not Kind.MARKDOWN
        )

    def bytes_to_keep(self, room: int, limit: int) -> int:
        """How much of `room` the content must leave for links, in a reply of `limit` bytes."""
        reading = self._source.reading
        indexes: Iterable[int] = self._matching
        if not (reading.focus or reading.find):
            start = window_start(reading)
            indexes = self._within([(start, min(start + room, reading.stop or start + room))])
        links = self._fitting(indexes, limit // 5)
        return size_of(links) + _FIELD_BYTES if links else 0

    def add_to(self, reply: Reply, excerpt: Excerpt, limit: int | None) -> Reply:
        source = self._source
        if not source.links:
            return reply
        indexes = chain(self._matching, self._within(excerpt.spans))
        if excerpt.content == source.text.content and not source.reading.find:
            indexes = chain(indexes, range(len(source.links)))
        # Past this length, measuring the content would take long and change nothing.
        size = size_of(reply if limit else reply | {"content": excerpt.content[:_AMPLE_CHARS]})
        room = size // 4
        room = room if limit is None else min(room, limit - size)
        if self._matching and not self._fitting(self._matching[:1], room):
            return self._with_long_link(reply, room, limit)
        return compact(reply | {"links": self._fitting(indexes, room)})

    def _with_long_link(self, reply: Reply, room: int, limit: int | None) -> Reply:
        """The link that was asked for matters most: it loses its text, or a warning leads to it."""
        link = self._source.links[self._matching[0]]
        spare = room - _FIELD_BYTES - size_of({"url": link.url})
        if spare >= 0:
            text = clip(link.text, (spare - len(',"text":""')) // 2)  # a quote mark takes two
            return reply | {"links": [compact({"url": link.url, "text": text})]}
        warned = reply | {"warnings": [*reply.get("warnings", []), _TOO_LONG]}
        return warned if limit is None or size_of(warned) <= limit else reply

    def _within(self, spans: Iterable[tuple[int, int]]) -> Iterator[int]:
        spots = () if self._is_inline else self._source.text.link_spots
        for start, end in spans:
            first, last = bisect_left(spots, (start,)), bisect_left(spots, (end,))
            yield from (index for _, index in spots[first:last])

    def _fitting(self, indexes: Iterable[int], room: int) -> list[Reply]:
        chosen: dict[int, Reply] = {}
        room -= _FIELD_BYTES
        for index in islice(indexes, 4 * MAX_LINKS):
            link = self._source.links[index]
            entry = compact({"url": link.url, "text": clip(link.text, _TEXT_BYTES)})
            if index not in chosen and (cost := size_of(entry) + 1) <= room:
                chosen[index] = entry
                room -= cost
                if len(chosen) == MAX_LINKS:
                    break
        return list(chosen.values())
