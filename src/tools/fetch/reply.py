"""One page's reply, inside its budget."""

from dataclasses import dataclass, replace

from odysseus_web_mcp.actors.mailbox import ExtractMailbox
from odysseus_web_mcp.excerpts.blocks import NON_SPACE
from odysseus_web_mcp.excerpts.views.windows import take_window
from odysseus_web_mcp.messages.excerpts import Budget, Excerpt
from odysseus_web_mcp.messages.requests import Find, Focus
from odysseus_web_mcp.text.clipping import clip
from odysseus_web_mcp.text.dates import iso_moment
from odysseus_web_mcp.tools.fetch.cursors import Reading, damaged_cursor, encode_cursor
from odysseus_web_mcp.tools.fetch.pdf.text import page_warnings
from odysseus_web_mcp.tools.fetch.pictures import picture_field
from odysseus_web_mcp.tools.fetch.reply_links import LinkChooser, matching_links
from odysseus_web_mcp.tools.fetch.source import Source, window_start
from odysseus_web_mcp.tools.parameters import View
from odysseus_web_mcp.tools.replies import Reply, compact, public_id, size_of, store_warnings

LEAST_CONTENT_BYTES = 150
_USUAL_FIELDS_BYTES = 1200
_LONGEST_BLANK_END = 100_000  # a longer rest is not searched for text
_LONG_RESUME = "0" * 12
_NO_MATCH = "Nothing matched `focus`, so this is the top. Try other words, in the page's language."


@dataclass(frozen=True, slots=True)
class Allowance:
    """How large a page's reply may be."""

    chars: int
    reply_bytes: int | None  # None when only `chars` counts


class PageReply:
    """Builds a page's reply. A batch builds it again when it has more room to give."""

    def __init__(
        self,
        source: Source,
        url: str,
        extract: ExtractMailbox,
        deadline: float,
        with_picture: bool = False,
    ) -> None:
        self._with_picture = with_picture
        self._source = source
        self._url = url
        self._extract = extract
        self._deadline = deadline
        self._links: LinkChooser | None = None
        self._nothing_matched = False

    async def build(self, allowance: Allowance) -> Reply:
        if not self._links:
            matching = await matching_links(self._source, self._extract, self._deadline)
            self._links = LinkChooser(self._source, matching)
        limit = allowance.reply_bytes
        if limit is None:
            excerpt, reading = await self._excerpt(Budget(allowance.chars))
            return self._links.add_to(self._fields(excerpt, reading), excerpt, None)
        # The other fields depend a little on the excerpt, so guess them, then check.
        guess = self._fields(Excerpt("", (), _LONG_RESUME, matches=0), self._source.reading)
        most_for_fields = max(limit * 2 // 3, min(limit - 200, _USUAL_FIELDS_BYTES))
        room = limit - size_of(shrink(guess, most_for_fields))
        room -= self._links.bytes_to_keep(room, limit)
        while True:
            budget = Budget(allowance.chars, max(room, LEAST_CONTENT_BYTES))
            excerpt, reading = await self._excerpt(budget)
            reply = shrink(self._fields(excerpt, reading), most_for_fields)
            excess = size_of(reply) - limit
            if excess <= 0 or room <= LEAST_CONTENT_BYTES:
                return self._links.add_to(reply, excerpt, limit)
            room = min(room, size_of(excerpt.content)) - max(excess, 16)

    async def _excerpt(self, budget: Budget) -> tuple[Excerpt, Reading]:
        """The excerpt and its reading, which has no `focus` if that was not used."""
        source, deadline = self._source, self._deadline
        text, reading = source.text.content, source.reading
        term, resume = reading.find or reading.focus, reading.resume
        unescape = source.has_escapes and "\\u" not in term
        is_diff = source.changed is not None
        try:
            if reading.find:
                find = Find(deadline, text, term, budget, resume, unescape, source.places, is_diff)
                return await self._extract.ask(find), reading
            if reading.focus and text:
                main = source.main_span
                focus = Focus(deadline, text, term, budget, resume, unescape, main, is_diff)
                excerpt = await self._extract.ask(focus)
                self._nothing_matched = excerpt is None
                if excerpt and (resume or take_window(text, 0, budget).resume):
                    return excerpt, reading
                reading = replace(reading, resume="")
            return self._window(reading, budget), replace(reading, focus="")
        except ValueError:
            if reading.resume:
                raise damaged_cursor() from None
            raise

    def _window(self, reading: Reading, budget: Budget) -> Excerpt:
        text = self._source.text.content
        start = min(window_start(reading), len(text))
        stop = reading.stop if start < reading.stop else len(text)
        window = take_window(text, start, budget, stop)
        is_near_end = len(text) - stop <= _LONGEST_BLANK_END
        goes_on = self._source.goes_on or not is_near_end or NON_SPACE.search(text, stop)
        if goes_on and not window.resume:
            return replace(window, resume=str(min(stop, len(text))))
        return window

    def _fields(self, excerpt: Excerpt, reading: Reading) -> Reply:
        source = self._source
        kept, document = source.fetched.kept, source.document
        evidence = kept.evidence
        reads_all = reading.find or reading.view in (View.FULL, View.RAW)
        warnings = [text for text in document.warnings if not (reads_all and "view: full" in text)]
        warnings += [*source.fetched.warnings, *source.warnings]
        if self._nothing_matched:
            warnings.append(_NO_MATCH)
        if section_ends := bool(reading.stop) and excerpt.resume == str(reading.stop):
            reading = replace(reading, stop=0)
        if source.pdf:
            warnings += page_warnings(source.pdf, None if reading.find else excerpt.spans)
        resume = excerpt.resume
        if source.pdf and resume and not (reading.focus or reading.find):
            resume = source.pdf.place(int(resume))
        reading = replace(reading, resume=resume, checksum=source.checksum)
        cursor = resume and encode_cursor(kept.id, reading)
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
                "changed": source.changed,
                "via": document.via,
                "next_page": document.next_page,
                "redirects": [hop._asdict() for hop in evidence.redirects],
                "rendered": evidence.rendered,
                "cache": source.fetched.cache or "hit",
                "fetched_at": iso_moment(kept.fetched_at),
                "warnings": warnings + store_warnings(kept),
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
