"""Runs a reading's `find` or `focus` on the text of its view."""

from dataclasses import replace
from urllib.parse import unquote

from odysseus_web_mcp.excerpts.blocks import Span
from odysseus_web_mcp.excerpts.find.page_matches import find_from_page
from odysseus_web_mcp.excerpts.find.phrases import find_phrase
from odysseus_web_mcp.excerpts.find.quotes import Occurrences
from odysseus_web_mcp.excerpts.focus.passages import cited_whole, focus, opening, top_passages
from odysseus_web_mcp.excerpts.focus.stitching import Diff
from odysseus_web_mcp.excerpts.link_field import MAX_LINKS, beside_links
from odysseus_web_mcp.excerpts.openapi import focus_on_operations, read_spec
from odysseus_web_mcp.excerpts.places import places_of
from odysseus_web_mcp.excerpts.subtitles import transcript
from odysseus_web_mcp.excerpts.views.link_search import links_with_phrase, rank_links
from odysseus_web_mcp.excerpts.views.plain import searched_text
from odysseus_web_mcp.excerpts.views.windows import take_window
from odysseus_web_mcp.messages.documents import Kind, Text
from odysseus_web_mcp.messages.excerpts import (
    Budget,
    Excerpt,
    Form,
    Shown,
    Stored,
    View,
    damaged_cursor,
)
from odysseus_web_mcp.text.languages import other_language

_LINKS_FOR_FOCUS = 5
_SHORT_PAGE_CHARS = 2000  # it comes whole, even if the question names a part
_OPENING = Budget(chars=500, json_bytes=500)  # grounding's passage, if no word of the query occurs


def search(stored: Stored, shown: Shown, budget: Budget, within: Span | None = None) -> bool:
    """Whether anything matched, in the whole text or `within` a part of it."""
    reading, text = shown.reading, searched_text(stored, shown)
    if stored.is_diff:
        text = Diff(text)
    if reading.passages:
        places = places_of(stored, shown)
        found = top_passages(text, reading.focus, budget, reading.passages, shown.form, places)
        shown.excerpt = Excerpt("", (), passages=tuple(found or [opening(text, _OPENING, places)]))
        return bool(found)
    shown.matching_links = _matching_links(shown)
    budget = beside_links(budget, shown.links, shown.matching_links)
    run = _find if reading.find else _focus
    try:
        if _search_by_format(stored, shown, budget, within):
            return True
        return run(stored, shown, text, budget, within)
    except ValueError:
        if reading.resume:
            raise damaged_cursor() from None
        raise


def _search_by_format(stored: Stored, shown: Shown, budget: Budget, within: Span | None) -> bool:
    """Searches what subtitles say, or an API's operations. If not there, the file is searched."""
    reading, document = shown.reading, stored.document
    if stored.is_diff or reading.view not in (View.MAIN, View.FULL):
        return False
    excerpt = None
    said = transcript(document.main.content, within) if document.kind is Kind.TEXT else None
    if said and reading.find:
        excerpt = find_phrase(said[0], reading.find, budget, reading.resume, said[1], Form.PLAIN)
        if not excerpt.matches and (within or Occurrences(shown.text.content, reading.find).count):
            return False  # such as a time
    elif said:
        excerpt = focus(said[0], reading.focus, budget, reading.resume, Form.PLAIN, said[1])
    elif reading.focus:
        spec = read_spec(document, shown.warnings)
        if spec:
            under = unquote(reading.fragment) if within else ""
            excerpt = focus_on_operations(spec, reading.focus, budget, reading.resume, under)
    if excerpt:
        shown.excerpt = replace(excerpt, spans=())  # they are not places in the file
    return excerpt is not None


def _find(stored: Stored, shown: Shown, text: str, budget: Budget, within: Span | None) -> bool:
    phrase, resume, places = shown.reading.find, shown.reading.resume, places_of(stored, shown)
    if "_" in resume:
        shown.excerpt = find_from_page(text, phrase, budget, resume, places, shown.form)
    else:
        shown.excerpt = find_phrase(text, phrase, budget, resume, places, shown.form, within)
    return bool(shown.excerpt.matches)


def _focus(stored: Stored, shown: Shown, text: str, budget: Budget, within: Span | None) -> bool:
    """Leaves no excerpt if nothing matches. A text that fits the reply comes whole."""
    reading, places = shown.reading, places_of(stored, shown)
    if not text:
        return False
    excerpt = focus(text, reading.focus, budget, reading.resume, shown.form, places, within)
    if excerpt is None:
        language = other_language(stored.document.main.content or text, reading.focus)
        way_out = "Try other words, in the page's language."
        if language:
            way_out = f"The page is in {language}: ask in {language}."
        if stored.document.kind is Kind.HTML and not language:
            way_out += ' View "site" searches the other pages.'
        shown.reading = replace(reading, focus="")
        shown.warnings.append(f"Nothing matched `focus`, so this is the top. {way_out}")
        return False
    is_asked = reading.resume or within or (excerpt.is_entry and len(text) > _SHORT_PAGE_CHARS)
    if is_asked or take_window(shown.text.content, 0, budget).resume:
        shown.excerpt = excerpt
    elif places:
        shown.excerpt = cited_whole(text, budget, places)
    return True


def _matching_links(shown: Shown) -> list[int]:
    if not shown.links:
        return []
    if shown.reading.find:
        return links_with_phrase(shown.links, shown.reading.find)[:MAX_LINKS]
    text = Text() if shown.form is Form.PAGED else shown.text  # a PDF's links have no line
    return rank_links(shown.links, text, shown.reading.focus)[:_LINKS_FOR_FOCUS]
