"""The one way from a stored document to what a reply shows of it.

A reading goes through three steps: its view makes a text, its fragment names a part of that text,
and its search picks an excerpt. With no excerpt, the caller takes a plain window.

A new view is a function that fills in `Shown`, and a row of `_VIEWS`. A new kind's outline is a row
of `_OUTLINES` in `views/listings.py`.
"""

import zlib
from collections.abc import Callable
from dataclasses import replace
from urllib.parse import unquote

from odysseus_web_mcp.excerpts.focus.outside import is_answered_outside
from odysseus_web_mcp.excerpts.fragments import fragment_span, go_to_fragment
from odysseus_web_mcp.excerpts.searches import search
from odysseus_web_mcp.excerpts.tables.database import build_database
from odysseus_web_mcp.excerpts.tables.query import run_query
from odysseus_web_mcp.excerpts.views.inline_links import inline_links
from odysseus_web_mcp.excerpts.views.listings import show_links, show_outline
from odysseus_web_mcp.excerpts.views.plain import LISTINGS, plain_view
from odysseus_web_mcp.excerpts.views.skim import skim
from odysseus_web_mcp.messages.documents import Document, Kind
from odysseus_web_mcp.messages.excerpts import (
    Budget,
    Database,
    Form,
    Reading,
    Shown,
    Stored,
    View,
    nothing_in_part,
)

_CHECKED_CHARS = 100_000
_REMADE = "This view has changed since the cursor was made, so it restarts."


def _show_linked(stored: Stored, shown: Shown) -> None:
    if shown.text.link_spots and stored.document.kind is not Kind.MARKDOWN:  # it has them inline
        shown.text = inline_links(shown.text, shown.links, shown.form is Form.PAGED)


# The views whose text is made anew for each call. Each starts from the document's main text.
_VIEWS: dict[View, Callable[[Stored, Shown], None]] = {
    View.LINKED: _show_linked,
    View.LINKS: show_links,
    View.OUTLINE: show_outline,
}


def read(stored: Stored, reading: Reading, budget: Budget) -> Shown:
    if reading.is_search and reading.fragment and reading.view not in LISTINGS:
        return _search_part(stored, reading, budget)
    if reading.sql:
        return build_database(stored, reading)
    if _needs_full_view(stored.document, reading):
        reading = replace(reading, view=View.FULL)
    shown = _make_view(stored, reading)
    if shown.reading.is_search:
        search(stored, shown, budget)
    elif reading.view is View.SKIM:
        skim(stored, shown, budget, fragment_span(stored, shown))
    elif reading.fragment:
        go_to_fragment(stored, shown)
    return shown


def _make_view(stored: Stored, reading: Reading) -> Shown:
    shown = plain_view(stored, reading)
    if stored.is_diff:
        _restart_if_remade(shown)
    elif reading.view in _VIEWS:
        shown.is_stored = False
        _VIEWS[reading.view](stored, shown)
        _restart_if_remade(shown)
    return shown


def _search_part(stored: Stored, reading: Reading, budget: Budget) -> Shown:
    """Searches what the fragment names, and if nothing matches there, the whole."""
    part = _make_view(stored, reading)
    span = fragment_span(stored, part)
    if span:
        if search(stored, part, budget, span):
            return part
        part.warnings = [nothing_in_part(unquote(reading.fragment))]
    whole = read(stored, replace(reading, fragment=""), budget)
    whole.warnings = list(dict.fromkeys(part.warnings + whole.warnings))
    return whole


def read_query(database: Database, reading: Reading) -> Shown:
    """The second half of a reading with `sql`, once `read` has built its database."""
    shown = run_query(database, reading)
    _restart_if_remade(shown)
    return shown


def _needs_full_view(document: Document, reading: Reading) -> bool:
    if reading.view is not View.MAIN or not reading.focus or reading.resume or not document.full:
        return False
    return is_answered_outside(document.main.content, document.full.content, reading.focus)


def _restart_if_remade(shown: Shown) -> None:
    """A later release may make the text differently, and then a cursor's place means nothing."""
    if shown.reading.view is View.LINKED and shown.form is Form.PAGED and not shown.reading.since:
        return  # its cursor names a page
    text, reading = shown.text.content, shown.reading
    sample = f"{len(text)} {text[:: len(text) // _CHECKED_CHARS + 1]}"
    checksum = f"{zlib.crc32(sample.encode(errors='replace')) & 0xFFFFFF:x}"
    if reading.checksum not in ("", checksum):
        reading = replace(reading, resume="", stop=0)
        shown.warnings.append(_REMADE)
    shown.reading = replace(reading, checksum=checksum)
