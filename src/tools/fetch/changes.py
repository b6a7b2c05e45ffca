"""`since`: what differs between an earlier copy of a page and the present one."""

from dataclasses import replace

from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.messages.documents import Document, Kind, Quality
from odysseus_web_mcp.messages.evidence import Kept
from odysseus_web_mcp.messages.excerpt_jobs import Compare, Read
from odysseus_web_mcp.messages.excerpts import Reading, Shown, Stored, View
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.requests import Fetched, Load, LoadBody
from odysseus_web_mcp.tools.arguments import invalid
from odysseus_web_mcp.tools.fetch.source import EVERYTHING, Source


async def load_earlier(system: System, evidence_id: str) -> Kept:
    try:
        kept = await system.store.ask(Load(evidence_id))
    except Failure as failure:
        if failure.code is not Code.EVIDENCE_NOT_FOUND:
            raise
        message = "`since` is not the evidence_id of a stored page. Fetch the page without `since`."
        raise Failure(failure.code, message) from None
    if not kept.evidence.url:
        raise invalid("`since` takes the evidence_id of a page, and this one is a search's.")
    return kept


async def open_changes(system: System, earlier: Kept, source: Source, deadline: float) -> None:
    """Makes the diff the text of `source`, so that windows, `focus` and `find` work on it."""
    reading, document = source.reading, source.document
    if reading.view is View.IMAGE or document.kind is Kind.IMAGE:
        raise invalid("`since` compares text, not pictures. Fetch this one without it.")
    if document.kind is Kind.ARCHIVE and reading.pointer:
        source.warnings.append(f"#{reading.pointer[:80]} was not used: `since` compares it all.")
    whole = Reading(reading.view, reading.pages)
    new = Source(system, source.fetched, whole, deadline)
    old = Source(system, Fetched(earlier), whole, deadline)
    await new.load(EVERYTHING)
    await old.load(EVERYTHING)
    if any(side.pdf and side.pdf.goes_on for side in (old, new)):
        message = "Not all pages were read in time to compare. Ask again, or give fewer `pages`."
        raise Failure(Code.TIMEOUT, message)
    bodies = [await system.store.ask(LoadBody(side.fetched.kept.id)) for side in (old, new)]
    changes = Shown(new.reading)
    # The same bytes are the same page, though an older release may have read them differently.
    # A site reader's text comes from more than the stored body.
    if document.via or not bodies[0] or bodies[0] != bodies[1]:
        job = Compare(deadline, _side(old, bodies[0], deadline), _side(new, bodies[1], deadline))
        changes = await system.extract.ask(job)
    source.quality, source.changed = new.quality, bool(changes.text.content)
    source.warnings += new.warnings + changes.warnings + _warnings(old, new, source.changed)
    source.stored = Stored(Document(document.kind, new.quality, changes.text), is_diff=True)
    source.reading = replace(reading, pages=new.reading.pages)
    await source.show()


def _side(source: Source, body: bytes, deadline: float) -> Read:
    """A site reader's body holds nothing to compare but its text."""
    stored = source.stored if source.document.via else replace(source.stored, body=body)
    return Read(deadline, stored, source.reading)


def _warnings(old: Source, new: Source, changed: bool) -> list[str]:
    warnings = []
    before, after = (side.fetched.kept.evidence for side in (old, new))
    old_urls, new_urls = (
        {url.partition("#")[0] for url in (side.url, side.final_url)} for side in (before, after)
    )
    if old_urls.isdisjoint(new_urls):
        warnings.append(f"`since` is a copy of another URL: {before.final_url[:200]}")
    if old.quality not in (new.quality, Quality.GOOD, Quality.THIN):
        warnings.append(f"The earlier copy's content_quality was {old.quality}.")
    old_full, new_full = (side.document.whole for side in (old, new))
    is_main = (
        new.reading.view is View.MAIN and old.document.main.content == new.document.main.content
    )
    if is_main and not changed and old_full.content != new_full.content:
        warnings.append('Only text outside the main part differs. View "full" shows it.')
    return warnings
