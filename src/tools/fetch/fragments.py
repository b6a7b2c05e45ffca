"""Finds the place in a document that a URL's #fragment names."""

import re
from dataclasses import replace
from urllib.parse import unquote

from odysseus_web_mcp.actors.fetch.actor import is_route
from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.excerpts.line_ranges import line_ending
from odysseus_web_mcp.messages.documents import Document, Kind, Text
from odysseus_web_mcp.messages.excerpt_jobs import FindSectionEnd, Locate
from odysseus_web_mcp.messages.requests import Fetched
from odysseus_web_mcp.tools.fetch.cursors import Reading
from odysseus_web_mcp.tools.fetch.source import Source
from odysseus_web_mcp.tools.parameters import View

_LINES_FRAGMENT = re.compile(r"[Ll][0-9]")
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
    main, full = evidence.document.main, evidence.document.full or evidence.document.main
    start = _anchor_in(main, fragment) if reading.view is View.MAIN else None
    return fragment if (_anchor_in(full, fragment) if start is None else start) else ""


def page_in_fragment(document: Document, fragment: str) -> int:
    """The N of `#page=N`, or 0 if the PDF has no such page."""
    page = _PAGE_FRAGMENT.search(fragment)
    return int(page[1]) if page and int(page[1]) <= document.total_pages else 0


def _anchor_in(text: Text, fragment: str) -> int | None:
    name = unquote(fragment)
    # GitHub and GitLab prefix their ids, and undo that with a script.
    spellings = (fragment, name, name.lower(), f"user-content-{name.lower()}")
    return next((text.anchors[each] for each in spellings if each in text.anchors), None)


async def go_to_fragment(system: System, source: Source, fragment: str, deadline: float) -> None:
    """Limits the reading to the section, lines or JSON value that the fragment names."""
    document, view, name = source.document, source.reading.view, unquote(fragment)
    is_lines = source.has_lines and bool(_LINES_FRAGMENT.match(name))
    is_pointer = document.kind is Kind.JSON and name.startswith("/")
    if view in (View.LINKS, View.OUTLINE) or (view is View.RAW and not (is_lines or is_pointer)):
        return
    start = _anchor_in(source.text, fragment)
    outside = _anchor_in(document.full or source.text, fragment)
    if start is None and outside is not None and document.full and view is not View.FULL:
        source.reading, start = replace(source.reading, view=View.FULL), outside
        source.show(document.full, document.links)
    span = None
    if start is not None:
        text = replace(source.text, link_spots=())
        span = start, await system.extract.ask(FindSectionEnd(deadline, text, start))
    elif is_lines or is_pointer:
        span = await system.extract.ask(Locate(deadline, source.text.content, name))
    if span:
        source.reading = replace(source.reading, resume=str(span[0]), stop=span[1])
    elif is_lines:
        content, line_end = source.text.content, line_ending(source.text.content)
        count = content.count(line_end) + (not content.endswith(line_end))
        source.warnings.append(f"No lines #{name[:80]}, so this is the top. There are {count:,}.")
    elif is_pointer:
        source.warnings.append(
            f'No value at #{name[:80]}, so this is the top. View "outline" lists the keys.'
        )
    elif name.lower() != "top" and not name.startswith(":~:") and not _is_routed(source, name):
        source.warnings.append(
            f'No section #{name[:80]}, so this is the top. View "outline" lists the sections.'
        )


def _is_routed(source: Source, name: str) -> bool:
    """An app's route (#/inbox) is not a section, and the fetch has already dealt with it."""
    return is_route(name) and (source.fetched.kept.evidence.rendered or name[0] in "/!")
