"""`since`: what differs between an earlier copy of a page and the present one."""

from dataclasses import replace

from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.excerpts.views.plain import LISTINGS, has_lines
from odysseus_web_mcp.messages.documents import Document, Kind, Quality, Text
from odysseus_web_mcp.messages.evidence import Kept
from odysseus_web_mcp.messages.excerpt_jobs import Compare, Copy
from odysseus_web_mcp.messages.excerpts import Reading, Stored, View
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
    whole = Reading(reading.view, reading.pages)
    new = Source(system, source.fetched, whole, deadline)
    old = Source(system, Fetched(earlier), whole, deadline)
    await new.open(EVERYTHING)
    await old.open(EVERYTHING)
    if any(side.pages and side.pages.goes_on for side in (old, new)):
        message = "Not all pages were read in time to compare. Ask again, or give fewer `pages`."
        raise Failure(Code.TIMEOUT, message)
    bodies = [await system.store.ask(LoadBody(side.fetched.kept.id)) for side in (old, new)]
    changes = ""
    # The same bytes are the same page, though an older release may have read them differently.
    # A site reader's text comes from more than the stored body.
    if new.document.via or not bodies[0] or bodies[0] != bodies[1]:
        job = Compare(deadline, _copy(old, bodies[0]), _copy(new, bodies[1]))
        changes = await system.extract.ask(job)
    source.quality, source.changed = new.quality, bool(changes)
    source.warnings += new.warnings + new.shown.warnings + _warnings(old, new, bool(changes))
    stored = Stored(Document(document.kind, new.quality, Text(changes)), is_diff=True)
    await source.show(stored, replace(reading, pages=new.reading.pages))


def _copy(source: Source, body: bytes) -> Copy:
    document, view, text = source.document, source.reading.view, source.shown.text
    kind, form = document.kind, source.shown.form
    if view in LISTINGS or (view is View.RAW and not source.pages):
        return Copy(kind, form, text.content)
    is_linked = view is View.LINKED and not has_lines(source.stored, source.reading)
    has_inline_links = kind is Kind.FEED or is_linked
    spots = () if has_inline_links or kind is Kind.MARKDOWN else text.link_spots
    is_short_feed = kind is Kind.FEED and text is not document.full
    return Copy(
        kind,
        form,
        text.content,
        has_inline_links,
        tuple(source.shown.links[number] for _, number in spots),
        (document.full or document.main).content if is_short_feed else "",
        b"" if kind is Kind.HTML or document.via else body,
        document.encoding,
        source.pages.numbers if source.pages else (),
    )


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
    old_full, new_full = (side.document.full or side.document.main for side in (old, new))
    is_main = new.reading.view is View.MAIN and old.shown.text.content == new.shown.text.content
    if is_main and not changed and old_full.content != new_full.content:
        warnings.append('Only text outside the main part differs. View "full" shows it.')
    return warnings
