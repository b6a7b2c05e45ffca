"""Chooses the #fragment that a call starts at: the one typed, or one that a redirect added."""

from dataclasses import replace
from urllib.parse import unquote

from odysseus_web_mcp.actors.fetch.actor import is_route
from odysseus_web_mcp.excerpts.sections import LINES_FRAGMENT, anchor_in, names_no_place
from odysseus_web_mcp.excerpts.views.plain import LISTINGS
from odysseus_web_mcp.messages.documents import Document, Kind
from odysseus_web_mcp.messages.excerpts import Reading, View
from odysseus_web_mcp.messages.requests import Fetched
from odysseus_web_mcp.tools.fetch.pdf.page_ranges import page_in_fragment
from odysseus_web_mcp.tools.fetch.source import Source


def start_at(source: Source, typed: str) -> None:
    if source.reading.resume:  # `start_index` counts from the top
        return
    fragment = typed or _from_redirect(source.fetched, source.reading)
    if fragment and not typed:
        source.warnings.append(
            f"This starts at #{fragment[:80]}, where a redirect led. For the top, add #top."
        )
    name, rendered = unquote(fragment), source.fetched.kept.evidence.rendered
    was_routed = is_route(name) and (rendered or name.startswith(("/", "!")))
    source.reading = replace(source.reading, fragment=fragment, is_route=was_routed)
    if _is_lost(source.document, source.reading):
        source.warnings.append(f'No section #{name[:80]}. View "outline" lists the sections.')


def _is_lost(document: Document, reading: Reading) -> bool:
    """Whether the fragment names nothing, in a view that would not use it and so not say so."""
    if reading.view not in (*LISTINGS, View.RAW) or document.kind is Kind.PDF:
        return False
    name = unquote(reading.fragment)
    if not name or name.startswith("/") or LINES_FRAGMENT.match(name) or names_no_place(reading):
        return False
    return anchor_in(document.whole, reading.fragment) is None


def _from_redirect(fetched: Fetched, reading: Reading) -> str:
    """Only if it names a place below the top. Some only track the visit."""
    evidence, document = fetched.kept.evidence, fetched.kept.evidence.document
    fragment = evidence.final_url.partition("#")[2]
    is_plain = reading in (Reading(View.MAIN), Reading(View.FULL))
    if not (fragment and is_plain and fetched.cache and evidence.redirects):
        return ""
    if document.kind is Kind.PDF:
        return fragment if page_in_fragment(fragment, document.total_pages) > 1 else ""
    start = anchor_in(document.main, fragment) if reading.view is View.MAIN else None
    if start is None:
        start = anchor_in(document.whole, fragment)
    return fragment if start else ""
