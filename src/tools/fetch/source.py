"""The document that a call reads, and the choice between reading it here and in a worker."""

import re
from dataclasses import replace

import trio

from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.excerpts.views.plain import LISTINGS, PLAIN_VIEWS, plain_view
from odysseus_web_mcp.messages.documents import Document, Kind, Quality, Text
from odysseus_web_mcp.messages.excerpt_jobs import Read
from odysseus_web_mcp.messages.excerpts import (
    RANKING_VERSION,
    Budget,
    Form,
    Reading,
    Shown,
    Stored,
    View,
)
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.limits import DEFAULT_REPLY_BYTES
from odysseus_web_mcp.messages.requests import Fetched, LoadBody
from odysseus_web_mcp.tools.fetch.pdf.source import PagedSource
from odysseus_web_mcp.tools.replies import wrap_up_by

EVERYTHING = 2**31  # as a number of characters
_DECODED_INLINE_BYTES = 500_000
_LONGEST_KEPT_VIEW = 4_000_000
_SLOW_QUERY = (
    "`sql` was not done within the deadline (WEB_MCP_FETCH_DEADLINE_S). Look for a join with no "
    "condition, or a recursion with no end."
)
_OLDER_RANKING = re.compile(f"(?!{RANKING_VERSION})[a-z]?[0-9]")


class Source:
    """One reading of a stored document. `open` and `read` work out what it shows."""

    def __init__(self, system: System, fetched: Fetched, reading: Reading, deadline: float) -> None:
        self._system = system
        self._deadline = deadline
        self.fetched = fetched
        self.document = fetched.kept.evidence.document
        self.stored = Stored(self.document, url=fetched.kept.evidence.final_url)
        self.quality = self.document.quality
        self.warnings: list[str] = []
        self.pdf: PagedSource | None = None
        self.changed: bool | None = None  # set when the text is a diff
        self.reading = self._with_one_search(reading)
        self.shown = Shown(self.reading)

    @property
    def pages(self) -> PagedSource | None:
        """The PDF, if the text that is shown is that of its pages."""
        return self.pdf if self.shown.form is Form.PAGED else None

    @property
    def total_chars(self) -> int | None:
        text = self.shown.text
        return self.pages.total_chars(text) if self.pages else len(text.content)

    async def open(self, window_chars: int = DEFAULT_REPLY_BYTES) -> None:
        await self.load(window_chars)
        await self.show()

    async def load(self, window_chars: int) -> None:
        """Puts into `stored` all that the reading needs."""
        system, kept = self._system, self.fetched.kept
        if self.quality is Quality.NEEDS_RENDER and not self.fetched.warnings:
            self.warnings.append("This copy is a script shell: the page's text is not in it.")
        self.reading = self._suited_to_kind(self.reading)
        if self.document.kind is Kind.PDF:
            self.pdf = PagedSource(system, kept, self.reading, self.warnings, self._deadline)
            document, self.reading = await self.pdf.load(window_chars)
            self.stored = Stored(document, bookmarks=self.pdf.bookmarks)
            self.quality = document.quality
        elif self.reading.view is View.RAW:
            document = replace(self.document, main=Text(), full=None, links=())
            self.stored = Stored(document, await system.store.ask(LoadBody(kept.id)))
        elif self.document.kind is Kind.ARCHIVE and _searches_members(self.reading):
            self.stored = Stored(self.document, await system.store.ask(LoadBody(kept.id)))

    async def show(self) -> None:
        """Makes the view. A search waits for `read`, which knows the reply's room."""
        stored, reading = self.stored, self.reading
        is_plain = reading.view in PLAIN_VIEWS and not (reading.fragment or stored.is_diff)
        is_plain = is_plain and not reading.sql
        if is_plain and len(stored.body) <= _DECODED_INLINE_BYTES:
            self.shown = plain_view(stored, reading)
        elif reading.sql:
            await self._query()
        elif reading.needs_room:
            self.shown = Shown(reading, stored.document.main)
        elif reading.view is View.LINKED and not (reading.fragment or stored.is_diff or self.pdf):
            await self._show_linked()
        else:
            await self.read(Budget(0))

    async def _show_linked(self) -> None:
        """Keeps the view for its cursors, each of which would otherwise make all of it again."""
        views, evidence_id = self._system.linked_views, self.fetched.kept.id
        made = views.pop(evidence_id, None)
        if made and made.reading.checksum == self.reading.checksum:
            self.shown = replace(made, reading=self.reading, warnings=[])
        else:
            await self.read(Budget(0))
        if evidence_id and len(self.shown.text.content) <= _LONGEST_KEPT_VIEW:
            views[evidence_id] = replace(self.shown)

    async def read(self, budget: Budget) -> None:
        """One trip to a worker."""
        stored = replace(self.stored, document=_slimmed(self.stored.document, self.reading))
        job = Read(self._deadline, stored, self.reading, budget, self.fetched.kept.id)
        shown = await self._system.extract.ask(job)
        if shown.is_stored:
            here = plain_view(self.stored, shown.reading)
            shown.text, shown.links = here.text, here.links
        self.shown = shown

    async def _query(self) -> None:
        with trio.move_on_at(wrap_up_by(self._deadline)):
            await self.read(Budget(0))
            self.shown.warnings += self.pdf.problems() if self.pdf else []
            return
        raise Failure(Code.TIMEOUT, _SLOW_QUERY)

    def _with_one_search(self, reading: Reading) -> Reading:
        if reading.view is View.SKIM and (reading.is_search or reading.since):
            self.warnings.append(
                'View "skim" was not used: give it without `focus`, `find`, `since`.'
            )
            reading = replace(reading, view=View.MAIN)
        if reading.find and reading.focus:
            self.warnings.append("`focus` was not used: give it or `find`, not both.")
            return replace(reading, focus="")
        if reading.focus and _OLDER_RANKING.match(reading.resume):
            self.warnings.append("`focus` ranks differently since this cursor, so it restarts.")
            return replace(reading, resume="")
        return reading

    def _suited_to_kind(self, reading: Reading) -> Reading:
        """Less the arguments that mean nothing for this kind of document, each with a warning."""
        kind = self.document.kind
        if kind is Kind.IMAGE:
            return Reading()
        if kind is Kind.PDF:
            return reading
        if reading.view is View.IMAGE:
            reading = replace(reading, view=View.MAIN)
            self.warnings.append('View "image" was not used: this is not a PDF or an image.')
        if reading.pages:
            reading = replace(reading, pages="")
            self.warnings.append("`pages` was not used: this is not a PDF.")
        if reading.view is View.RAW and not self.document.encoding:
            reading = replace(reading, view=View.FULL)
            self.warnings.append('View "raw" was not used: the source of this file is not text.')
        return reading


def _searches_members(reading: Reading) -> bool:
    return reading.is_search and reading.view not in LISTINGS and not reading.passages


def _slimmed(document: Document, reading: Reading) -> Document:
    """Less the positions that this reading can't use: thousands of them take a while to send."""
    is_outline = reading.view is View.OUTLINE

    def slim(text: Text) -> Text:
        anchors = text.anchors if reading.fragment or reading.is_search else {}
        if reading.view is View.LINKED:
            return replace(text, anchors=anchors)
        names_places = reading.needs_room or reading.fragment or reading.sql or is_outline
        headings = text.headings if names_places else ()
        spots = text.link_spots if reading.focus or reading.links_by else ()
        return Text(text.content, headings, anchors, spots)

    full = slim(document.full) if document.full else None
    links = () if is_outline else document.links
    return replace(document, main=slim(document.main), full=full, links=links)
