"""One page's reply, inside its budget."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from odysseus_web_mcp.excerpts.blocks import NON_SPACE
from odysseus_web_mcp.excerpts.link_field import LEAST_CONTENT_BYTES, beside_links
from odysseus_web_mcp.excerpts.tables.parts import part_warnings
from odysseus_web_mcp.excerpts.views.windows import take_window
from odysseus_web_mcp.messages.documents import (
    HIDDEN_ROWS_WARNING,
    HIDDEN_SHEETS_WARNING,
    MAIN_VIEW_WARNINGS,
)
from odysseus_web_mcp.messages.excerpts import Budget, Excerpt, View
from odysseus_web_mcp.text.clipping import clip
from odysseus_web_mcp.text.dates import iso_moment
from odysseus_web_mcp.tools.fetch.cursors import encode_cursor, window_start
from odysseus_web_mcp.tools.fetch.pictures import picture_field
from odysseus_web_mcp.tools.fetch.reply_links import links_within, with_links
from odysseus_web_mcp.tools.fetch.source import Source
from odysseus_web_mcp.tools.replies import Reply, compact, public_id, size_of, store_warnings

_USUAL_FIELDS_BYTES = 1200
_LONGEST_BLANK_END = 100_000  # a longer rest is not searched for text
_HIDDEN_ROWS_COUNT = "Hidden rows count, as in a spreadsheet's own sums:"
_LONG_RESUME = "0" * 12


@dataclass(frozen=True, slots=True)
class Allowance:
    """How large a page's reply may be."""

    chars: int
    reply_bytes: int | None  # None when only `chars` counts
    links_wait: bool = False  # the content may take all the room: see `PageReply.add_links`


class PageReply:
    """Builds a page's reply. A batch builds it again when it has more room to give."""

    def __init__(self, source: Source, url: str, with_picture: bool = False) -> None:
        self._source = source
        self._url = url
        self._with_picture = with_picture
        self._last = Excerpt("", ())

    async def build(self, allowance: Allowance) -> Reply:
        source, limit = self._source, allowance.reply_bytes
        if limit is None:
            await self._search(Budget(allowance.chars))
            excerpt = self._excerpt(Budget(allowance.chars))
            return with_links(self._fields(excerpt), source, excerpt, None)
        most_for_fields = max(limit * 2 // 3, min(limit - 200, _USUAL_FIELDS_BYTES))

        def guess_budget() -> Budget:
            """The other fields depend a little on the excerpt, so guess them, then check."""
            fields = self._fields(Excerpt("", (), _LONG_RESUME, matches=0), is_guess=True)
            room = limit - size_of(shrink(fields, most_for_fields))
            return Budget(allowance.chars, room, 0 if allowance.links_wait else limit // 5)

        budget = guess_budget()
        if source.shown.reading.needs_room:
            await source.read(budget)
            if not source.shown.reading.needs_room:  # it gave way to a window, with other fields
                budget = guess_budget()
        while True:
            excerpt = self._excerpt(budget)
            reply = shrink(self._fields(excerpt), most_for_fields)
            excess = size_of(reply) - limit
            room = budget.json_bytes or 0
            if excess <= 0 or room <= LEAST_CONTENT_BYTES:
                self._last = excerpt
                return reply if allowance.links_wait else self.add_links(reply, limit)
            budget = Budget(allowance.chars, min(room, size_of(excerpt.content)) - max(excess, 16))
            await self._search(budget)

    def add_links(self, reply: Reply, limit: int) -> Reply:
        """The reply that was last built, with the links that fit in `limit` bytes in all."""
        return with_links(reply, self._source, self._last, limit)

    async def _search(self, budget: Budget) -> None:
        if self._source.shown.reading.needs_room:
            await self._source.read(budget)

    def _excerpt(self, budget: Budget) -> Excerpt:
        """What the search found, or else a plain window."""
        shown, pages = self._source.shown, self._source.pages
        if shown.excerpt:
            return shown.excerpt
        text, reading = shown.text.content, shown.reading
        start = 0 if reading.focus else min(window_start(reading), len(text))
        stop = min(reading.stop, len(text)) if start < reading.stop else len(text)
        links: Iterable[int] | None = shown.matching_links
        if links is None:
            links = links_within(
                self._source, [(start, min(stop, start + (budget.json_bytes or 0)))]
            )
        window = take_window(text, start, beside_links(budget, shown.links, links), stop)
        has_rest = len(text) - stop > _LONGEST_BLANK_END or NON_SPACE.search(text, stop)
        if not window.resume and (has_rest or (pages and pages.goes_on)):
            return replace(window, resume=str(stop))
        return window

    def _cursor(self, excerpt: Excerpt, is_guess: bool) -> str:
        shown, pages = self._source.shown, self._source.pages
        reading, resume = shown.reading, excerpt.resume
        if not resume:
            return ""
        if not (shown.excerpt or is_guess):  # a window, since the whole text fits
            reading = replace(reading, focus="")
        if resume == str(reading.stop):
            reading = replace(reading, stop=0)
        if pages and not reading.needs_room:
            resume = pages.cursor_place(shown.text, int(resume))
        return encode_cursor(self._source.fetched.kept.id, replace(reading, resume=resume))

    def _warnings(self, excerpt: Excerpt) -> list[str]:
        source, shown = self._source, self._source.shown
        warnings = list(source.document.warnings)
        if shown.reading.find or shown.reading.view in (View.FULL, View.RAW):
            warnings = [text for text in warnings if not text.startswith(MAIN_VIEW_WARNINGS)]
        warnings += [*source.fetched.warnings, *source.warnings, *shown.warnings]
        if shown.reading.sql:  # it sees the full view
            unsaid = (HIDDEN_SHEETS_WARNING, *MAIN_VIEW_WARNINGS)
            warnings = [text for text in warnings if not text.startswith(unsaid)]
            warnings = [text.replace(HIDDEN_ROWS_WARNING, _HIDDEN_ROWS_COUNT) for text in warnings]
        warnings += part_warnings(source.stored.document.kind, shown, excerpt)
        if source.pages:
            warnings += source.pages.page_warnings(shown.text, excerpt.spans)
        return warnings + store_warnings(source.fetched.kept)

    def _fields(self, excerpt: Excerpt, is_guess: bool = False) -> Reply:
        source, reading = self._source, self._source.shown.reading
        kept, document = source.fetched.kept, source.document
        evidence = kept.evidence
        cursor = self._cursor(excerpt, is_guess)
        section_ends = reading.stop > 0 and excerpt.resume == str(reading.stop)
        return compact(
            {
                "exit_code": 0,
                "success": True,
                "evidence_id": public_id(kept),
                "next_cursor": cursor,
                "truncated": bool(cursor),
                "section_ends": (section_ends and not reading.links_by) or None,
                "url": self._url or evidence.url,
                "final_url": evidence.final_url,
                "http_status": evidence.http_status or None,
                "title": clip(document.title, 600),
                "author": clip(document.author, 800),
                "published": document.published,
                "document_kind": document.kind,
                "content_quality": source.quality,
                "total_chars": source.total_chars,
                "total_pages": document.total_pages or None,
                "image": picture_field(source, excerpt.spans) if self._with_picture else None,
                "matches": excerpt.matches,
                "rows": source.shown.rows,
                "changed": source.changed,
                "via": document.via,
                "next_page": document.next_page,
                "redirects": [hop._asdict() for hop in evidence.redirects],
                "rendered": evidence.rendered,
                "cache": source.fetched.cache or "hit",
                "fetched_at": iso_moment(kept.fetched_at),
                "warnings": self._warnings(excerpt),
                "content": excerpt.content,
            }
        )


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
