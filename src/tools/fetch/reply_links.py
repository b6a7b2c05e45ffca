"""Chooses a reply's `links`: those that were asked for, then those in the text that it shows."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import chain

from odysseus_web_mcp.excerpts.link_field import FIELD_BYTES, fitting_links
from odysseus_web_mcp.messages.documents import Kind, Link
from odysseus_web_mcp.messages.excerpts import Excerpt, View
from odysseus_web_mcp.text.clipping import clip
from odysseus_web_mcp.tools.fetch.source import Source
from odysseus_web_mcp.tools.replies import Reply, compact, size_of

_AMPLE_CHARS = 600_000
_TOO_LONG = 'A link matches, but is too long for this reply. Ask again with view "links".'


def with_links(reply: Reply, source: Source, excerpt: Excerpt, limit: int | None) -> Reply:
    shown, matching = source.shown, source.shown.matching_links or []
    if not shown.links:
        return reply
    indexes = chain(matching, links_within(source, excerpt.spans))
    if excerpt.content == shown.text.content and not shown.reading.find:
        indexes = chain(indexes, range(len(shown.links)))
    # Past this length, measuring the content would take long and change nothing.
    size = size_of(reply if limit else reply | {"content": excerpt.content[:_AMPLE_CHARS]})
    room = size // 4 if limit is None else min(size // 4, limit - size)
    if matching and not fitting_links(shown.links, matching[:1], room):
        return _with_long_link(reply, shown.links[matching[0]], room, limit)
    links = [compact(link._asdict()) for link in fitting_links(shown.links, indexes, room)]
    return compact(reply | {"links": links})


def links_within(source: Source, spans: Iterable[tuple[int, int]]) -> Iterator[int]:
    # Markdown's own inline links may be relative, so they are still listed.
    if source.shown.reading.view is View.LINKED and source.document.kind is not Kind.MARKDOWN:
        return
    spots = source.shown.text.link_spots
    for start, end in spans:
        first, last = bisect_left(spots, (start,)), bisect_left(spots, (end,))
        yield from (index for _, index in spots[first:last])


def _with_long_link(reply: Reply, link: Link, room: int, limit: int | None) -> Reply:
    """The link that was asked for matters most: it loses its text, or a warning leads to it."""
    spare = room - FIELD_BYTES - size_of({"url": link.url})
    if spare >= 0:
        text = clip(link.text, (spare - len(',"text":""')) // 2)  # a quote mark takes two
        return reply | {"links": [compact({"url": link.url, "text": text})]}
    warned = reply | {"warnings": [*reply.get("warnings", []), _TOO_LONG]}
    return warned if limit is None or size_of(warned) <= limit else reply
