"""Finds the place in a document that a URL's #fragment names."""

import re
from dataclasses import replace
from urllib.parse import unquote

from odysseus_web_mcp.actors.fetch import is_route
from odysseus_web_mcp.messages.documents import Document, Kind
from odysseus_web_mcp.messages.requests import Fetched
from odysseus_web_mcp.tools.fetch.cursors import Reading
from odysseus_web_mcp.tools.fetch.source import Source, window_start
from odysseus_web_mcp.tools.parameters import View

_PAGE_FRAGMENT = re.compile(r"(?:^|&)page=([1-9][0-9]{0,5})(?:&|$)")


def redirect_fragment(fetched: Fetched, reading: Reading) -> str:
    """The fragment that a redirect added, if it names a place. Some only track the visit."""
    evidence = fetched.kept.evidence
    fragment = evidence.final_url.partition("#")[2]
    is_plain = reading in (Reading(View.MAIN), Reading(View.FULL))
    if not (fragment and is_plain and fetched.cache and evidence.redirects):
        return ""
    if evidence.document.kind is Kind.PDF:
        return fragment if page_in_fragment(evidence.document, fragment) > 1 else ""
    place = _reading_at(evidence.document, reading, fragment)
    return fragment if place and window_start(place) else ""


def page_in_fragment(document: Document, fragment: str) -> int:
    """The N of `#page=N`, or 0 if the PDF has no such page."""
    page = _PAGE_FRAGMENT.search(fragment)
    return int(page[1]) if page and int(page[1]) <= document.total_pages else 0


def _reading_at(document: Document, reading: Reading, fragment: str) -> Reading | None:
    views = {View.MAIN: document.main, View.FULL: document.full or document.main}
    if reading.view is View.FULL:
        del views[View.MAIN]
    name = unquote(fragment)
    # GitHub and GitLab prefix their ids, and undo that with a script.
    for spelling in (fragment, name, name.lower(), f"user-content-{name.lower()}"):
        for view, text in views.items():
            if spelling in text.anchors:
                return replace(reading, view=view, resume=str(text.anchors[spelling]))
    return None


def go_to_fragment(source: Source, fragment: str) -> None:
    if reading := _reading_at(source.document, source.reading, fragment):
        source.reading = reading
        return
    name = unquote(fragment)
    # An app's route (#/inbox) is not a section, and the fetch has already dealt with it.
    routed = is_route(name) and (source.fetched.kept.evidence.rendered or name[0] in "/!")
    if name.lower() != "top" and not routed and not name.startswith(":~:"):
        source.warnings.append(
            f'No section #{name[:80]}, so this is the top. View "outline" lists the sections.'
        )
