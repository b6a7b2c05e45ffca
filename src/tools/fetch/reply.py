"""One page's reply, inside its budget."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

from odysseus_web_mcp.actors.mailbox import ExtractMailbox
from odysseus_web_mcp.excerpts.windows import take_window
from odysseus_web_mcp.messages.excerpts import Budget, Excerpt
from odysseus_web_mcp.messages.requests import Find, Focus
from odysseus_web_mcp.text.clipping import clip
from odysseus_web_mcp.text.dates import iso_moment
from odysseus_web_mcp.tools.fetch.cursors import Reading, damaged_cursor, encode_cursor
from odysseus_web_mcp.tools.fetch.pdf_text import page_warnings
from odysseus_web_mcp.tools.fetch.source import Source, window_start
from odysseus_web_mcp.tools.replies import Reply, compact, public_id, size_of, store_warnings

MAX_LINKS = 15
LEAST_CONTENT_BYTES = 150
_LINKS_FIELD_BYTES = len(',"links":[]')
_LINK_TEXT_BYTES = 100
_USUAL_FIELDS_BYTES = 1200
_LONG_RESUME = "0" * 12
_NO_MATCH = "Nothing matched `focus`, so this is the top. Try other words, in the page's language."


@dataclass(frozen=True, slots=True)
class Allowance:
    """How large a page's reply may be."""

    chars: int
    reply_bytes: int | None  # None when only `chars` counts


class PageReply:
    """Builds a page's reply. A batch builds it again when it has more room to give."""

    def __init__(self, source: Source, url: str, extract: ExtractMailbox, deadline: float) -> None:
        self._source = source
        self._url = url
        self._extract = extract
        self._deadline = deadline

    async def build(self, allowance: Allowance) -> Reply:
        limit = allowance.reply_bytes
        if limit is None:
            excerpt, reading = await self._excerpt(Budget(allowance.chars))
            return self._with_links(self._fields(excerpt, reading), excerpt, None)
        # The other fields depend a little on the excerpt, so guess them, then check.
        guess = self._fields(Excerpt("", (), _LONG_RESUME, matches=0), self._source.reading)
        most_for_fields = max(limit * 2 // 3, min(limit - 200, _USUAL_FIELDS_BYTES))
        room = limit - size_of(shrink(guess, most_for_fields))
        room -= self._room_for_links(room, limit)
        while True:
            budget = Budget(allowance.chars, max(room, LEAST_CONTENT_BYTES))
            excerpt, reading = await self._excerpt(budget)
            reply = shrink(self._fields(excerpt, reading), most_for_fields)
            excess = size_of(reply) - limit
            if excess <= 0 or room <= LEAST_CONTENT_BYTES:
                return self._with_links(reply, excerpt, limit)
            room = min(room, size_of(excerpt.content)) - max(excess, 16)

    async def _excerpt(self, budget: Budget) -> tuple[Excerpt, Reading]:
        """The excerpt and its reading, which has no `focus` if that was not used."""
        text, reading = self._source.text.content, self._source.reading

        def searched(term: str) -> str:
            return text if "\\u" in term else self._source.searchable

        try:
            if reading.find:
                job = Find(
                    self._deadline, searched(reading.find), reading.find, budget, reading.resume
                )
                return await self._extract.ask(job), reading
            if reading.focus and (reading.resume or take_window(text, 0, budget).resume):
                focus = Focus(
                    self._deadline, searched(reading.focus), reading.focus, budget, reading.resume
                )
                if excerpt := await self._extract.ask(focus):
                    return excerpt, reading
                reading = replace(reading, resume="")
            window = take_window(text, min(window_start(reading), len(text)), budget)
            if self._source.goes_on and not window.resume:
                window = replace(window, resume=str(len(text)))
            return window, replace(reading, focus="")
        except ValueError:
            if reading.resume:
                raise damaged_cursor() from None
            raise

    def _fields(self, excerpt: Excerpt, reading: Reading) -> Reply:
        source = self._source
        kept, document = source.fetched.kept, source.document
        evidence = kept.evidence
        warnings = [*document.warnings, *source.fetched.warnings, *source.warnings]
        if source.reading.focus and not reading.focus and excerpt.resume:
            warnings.append(_NO_MATCH)
        if source.pdf:
            warnings += page_warnings(source.pdf, None if reading.find else excerpt.spans)
        cursor = excerpt.resume and encode_cursor(kept.id, replace(reading, resume=excerpt.resume))
        return compact(
            {
                "exit_code": 0,
                "success": True,
                "evidence_id": public_id(kept),
                "next_cursor": cursor,
                "truncated": bool(cursor),
                "url": self._url or evidence.url,
                "final_url": evidence.final_url,
                "http_status": evidence.http_status or None,
                "title": clip(document.title, 600),
                "author": clip(document.author, 200),
                "published": document.published,
                "document_kind": document.kind,
                "content_quality": source.quality,
                "total_chars": source.total_chars,
                "total_pages": document.total_pages or None,
                "matches": excerpt.matches,
                "redirects": [hop._asdict() for hop in evidence.redirects],
                "rendered": evidence.rendered,
                "cache": source.fetched.cache or "hit",
                "fetched_at": iso_moment(kept.fetched_at),
                "warnings": warnings + store_warnings(kept),
                "content": excerpt.content,
            }
        )

    def _room_for_links(self, room: int, limit: int) -> int:
        """The bytes kept for links. With `focus` or `find`, links get only what is left over."""
        reading = self._source.reading
        if reading.focus or reading.find:
            return 0
        start = window_start(reading)
        links = self._fitting(self._linked_from([(start, start + room)]), limit // 5)
        return size_of(links) + _LINKS_FIELD_BYTES if links else 0

    def _with_links(self, reply: Reply, excerpt: Excerpt, limit: int | None) -> Reply:
        source = self._source
        indexes: Iterable[int] = self._linked_from(excerpt.spans)
        if excerpt.content == source.text.content and not source.reading.find:
            indexes = chain(indexes, range(len(source.links)))
        size = size_of(reply)
        room = size // 4 if limit is None else min(size // 4, limit - size)
        return compact(reply | {"links": self._fitting(indexes, room)})

    def _linked_from(self, spans: Iterable[tuple[int, int]]) -> Iterator[int]:
        spots = self._source.text.link_spots
        for start, end in spans:
            first, last = bisect_left(spots, (start,)), bisect_left(spots, (end,))
            yield from (index for _, index in spots[first:last])

    def _fitting(self, indexes: Iterable[int], room: int) -> list[Reply]:
        chosen: dict[int, Reply] = {}
        room -= _LINKS_FIELD_BYTES
        for index in islice(indexes, 4 * MAX_LINKS):
            link = self._source.links[index]
            entry = compact({"url": link.url, "text": clip(link.text, _LINK_TEXT_BYTES)})
            if index not in chosen and (cost := size_of(entry) + 1) <= room:
                chosen[index] = entry
                room -= cost
                if len(chosen) == MAX_LINKS:
                    break
        return list(chosen.values())


def shrink(reply: Reply, max_bytes: int) -> Reply:
    """Clips the texts that a site can make long, until all but `content` fits."""
    reply = dict(reply)

    def fits() -> bool:
        return size_of(reply | {"content": ""}) <= max_bytes

    if fits():
        return reply
    if len(reply.get("next_cursor", "")) > max_bytes // 2:  # it holds the whole question
        del reply["next_cursor"]
        warning = "No room for a cursor: go on by `evidence_id`."
        reply["warnings"] = [warning, *reply.get("warnings", [])]
    if len(reply.get("final_url", "")) > max_bytes // 5 and reply["final_url"] == reply["url"]:
        del reply["final_url"]  # better one whole URL than two clipped ones
    for longest in (2000, 1000, 500, 250, 120, 60, 30):
        if fits():
            break
        for name in reply.keys() & {"url", "final_url", "title", "author"}:
            reply[name] = clip(reply[name], longest)
        if "redirects" in reply:
            hops = [hop | {"url": clip(hop["url"], longest // 2)} for hop in reply["redirects"]]
            reply["redirects"] = hops if longest > 60 else hops[:1]
        if "warnings" in reply:
            reply["warnings"] = [clip(text, 2 * longest) for text in reply["warnings"][:4]]
        if "error" in reply:
            message = clip(reply["error"]["message"], 4 * longest)
            reply["error"] = reply["error"] | {"message": message}
    return reply
