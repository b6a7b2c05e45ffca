"""Runs a reading's `find` or `focus` on the text of its view."""

from dataclasses import replace

from odysseus_web_mcp.excerpts.find.page_matches import find_from_page
from odysseus_web_mcp.excerpts.find.phrases import find_phrase
from odysseus_web_mcp.excerpts.focus.passages import focus, top_passages
from odysseus_web_mcp.excerpts.focus.stitching import Diff
from odysseus_web_mcp.excerpts.json_escapes import unescape
from odysseus_web_mcp.excerpts.link_field import MAX_LINKS, beside_links
from odysseus_web_mcp.excerpts.views.link_search import links_with_phrase, rank_links
from odysseus_web_mcp.excerpts.views.plain import LISTINGS, has_lines
from odysseus_web_mcp.excerpts.views.windows import take_window
from odysseus_web_mcp.messages.documents import Document, Kind, Text
from odysseus_web_mcp.messages.excerpts import (
    Budget,
    Excerpt,
    Form,
    Places,
    Shown,
    Stored,
    View,
    damaged_cursor,
)

_LINKS_FOR_FOCUS = 5
_EDGE_CHARS = 40
_NO_MATCH = "Nothing matched `focus`, so this is the top. Try other words, in the page's language."


def search(stored: Stored, shown: Shown, budget: Budget) -> None:
    reading, text = shown.reading, shown.text.content
    if _has_escapes(stored, shown) and "\\u" not in (reading.find or reading.focus):
        text = unescape(text)
    if stored.is_diff:
        text = Diff(text)
    if reading.passages:
        main = _main_span(stored.document, shown.text)
        passages = top_passages(text, reading.focus, budget, reading.passages, main, shown.form)
        shown.excerpt = Excerpt("", (), passages=tuple(passages))
        return
    shown.matching_links = _matching_links(shown)
    budget = beside_links(budget, shown.links, shown.matching_links)
    run = _find if reading.find else _focus
    try:
        run(stored, shown, text, budget)
    except ValueError:
        if reading.resume:
            raise damaged_cursor() from None
        raise


def _find(stored: Stored, shown: Shown, text: str, budget: Budget) -> None:
    reading = shown.reading
    find = find_from_page if "_" in reading.resume else find_phrase
    places = _places(stored, shown)
    shown.excerpt = find(text, reading.find, budget, reading.resume, places, shown.form)


def _focus(stored: Stored, shown: Shown, text: str, budget: Budget) -> None:
    """Leaves no excerpt if nothing matches, or if the whole text fits the reply."""
    reading, main = shown.reading, _main_span(stored.document, shown.text)
    if not text:
        return
    excerpt = focus(text, reading.focus, budget, reading.resume, main, shown.form)
    if excerpt is None:
        shown.reading = replace(reading, focus="")
        shown.warnings.append(_NO_MATCH)
    elif reading.resume or take_window(shown.text.content, 0, budget).resume:
        shown.excerpt = excerpt


def _matching_links(shown: Shown) -> list[int]:
    if not shown.links:
        return []
    if shown.reading.find:
        return links_with_phrase(shown.links, shown.reading.find)[:MAX_LINKS]
    text = Text() if shown.form is Form.PAGED else shown.text  # a PDF's links have no line
    return rank_links(shown.links, text, shown.reading.focus)[:_LINKS_FOR_FOCUS]


def _has_escapes(stored: Stored, shown: Shown) -> bool:
    return stored.document.kind is Kind.JSON and shown.reading.view is not View.RAW


def _main_span(document: Document, text: Text) -> tuple[int, int] | None:
    """Where the main part starts and ends, if the text has menus and a footer around it."""
    if text is not document.full:
        return None
    main, full = document.main.content, text.content
    start = max(0, full.find(main[:_EDGE_CHARS].partition("\n")[0]))
    end = full.rfind(main[-_EDGE_CHARS:].rpartition("\n")[2])
    return start, end + 1 if end >= start else len(full)


def _places(stored: Stored, shown: Shown) -> Places | None:
    """How `find` names the place of a match. A listing or a diff has no places."""
    if shown.reading.view in LISTINGS or stored.is_diff:
        return None
    if _has_escapes(stored, shown):
        return Places("pointer")
    document, text = stored.document, shown.text
    main = document.main.content if text is document.full else ""
    return Places("line" if has_lines(stored, shown.reading) else "section", text.headings, main)
