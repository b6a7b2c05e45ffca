"""From kept evidence to the text that a call reads from."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from urllib.parse import unquote

from odysseus_web_mcp.actors.fetch import is_route
from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.extract.charset import decode_as
from odysseus_web_mcp.messages.documents import (
    DAMAGED_PAGE,
    Document,
    Heading,
    Kind,
    Link,
    Quality,
    Text,
)
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.limits import DEFAULT_REPLY_BYTES
from odysseus_web_mcp.messages.requests import Fetched, LoadBody
from odysseus_web_mcp.tools.fetch import pdf_text
from odysseus_web_mcp.tools.fetch.cursors import Reading, damaged_cursor
from odysseus_web_mcp.tools.fetch.page_ranges import spell_pages
from odysseus_web_mcp.tools.parameters import View
from odysseus_web_mcp.tools.replies import wrap_up_by

_JSON_ESCAPES = re.compile(r"(?<!\\)(?:\\u(?!00[0-7])[0-9a-fA-F]{4})+")
_PAGE_FRAGMENT = re.compile(r"(?:^|&)page=([1-9][0-9]{0,5})(?:&|$)")


@dataclass
class Source:
    fetched: Fetched
    reading: Reading
    quality: Quality
    text: Text = field(default_factory=Text)
    links: Sequence[Link] = ()
    total_chars: int | None = None
    goes_on: bool = False  # past the end of `text`, in pages that are still unread
    pdf: pdf_text.PdfText | None = None
    warnings: list[str] = field(default_factory=list)

    @property
    def document(self) -> Document:
        return self.fetched.kept.evidence.document

    @cached_property
    def searchable(self) -> str:
        """The text for `focus` and `find`. JSON often spells all but ASCII as escapes."""
        content = self.text.content
        if self.document.kind is not Kind.JSON or self.reading.view is View.RAW:
            return content
        unescaped = _JSON_ESCAPES.sub(lambda run: json.loads(f'"{run[0]}"'), content)
        return unescaped.encode(errors="replace").decode()

    def show(self, text: Text, links: Sequence[Link] = ()) -> None:
        self.text, self.links, self.total_chars = text, links, len(text.content)


def window_start(reading: Reading) -> int:
    if not re.fullmatch(r"[0-9]{0,12}", reading.resume):
        raise damaged_cursor()
    return int(reading.resume or 0)


async def open_source(
    system: System,
    fetched: Fetched,
    reading: Reading,
    deadline: float,
    fragment: str = "",
    max_chars: int | None = None,
) -> Source:
    document = fetched.kept.evidence.document
    source = Source(fetched, reading, document.quality)
    if document.quality is Quality.NEEDS_RENDER and not fetched.warnings:
        source.warnings.append("This copy is a script shell: the page's text is not in it.")
    if reading.find and reading.focus:
        source.reading = replace(reading, focus="")
        source.warnings.append("`focus` was not used: give it or `find`, not both.")
    if not fragment and (fragment := _place_redirected_to(fetched, reading)):
        source.warnings.append(
            f"This starts at #{fragment[:80]}, where a redirect led. For the top, add #top."
        )
    if document.kind is Kind.PDF:
        await _open_pdf(system, source, fragment, max_chars or DEFAULT_REPLY_BYTES, deadline)
        return source
    if reading.pages:
        source.reading = replace(source.reading, pages="")
        source.warnings.append("`pages` was not used: this is not a PDF.")
    if fragment and reading.view in (View.MAIN, View.FULL) and not (reading.focus or reading.find):
        _go_to_fragment(source, fragment)
    match source.reading.view:
        case View.RAW:
            body = await system.store.ask(LoadBody(fetched.kept.id))
            source.show(Text(decode_as(body, document.encoding or "utf-8")))
        case View.LINKS:
            _show_links(source, document.links)
        case View.OUTLINE:
            _show_outline(source, len(document.main.content), "chars")
        case View.MAIN if not reading.find:
            source.show(document.main, document.links)
        case _:
            source.show(document.full or document.main, document.links)
    return source


def _place_redirected_to(fetched: Fetched, reading: Reading) -> str:
    """Sites also redirect to fragments that only track a visit: those name no place."""
    evidence = fetched.kept.evidence
    fragment = evidence.final_url.partition("#")[2]
    is_plain = reading in (Reading(View.MAIN), Reading(View.FULL))
    if not (fragment and is_plain and fetched.cache and evidence.redirects):
        return ""
    if evidence.document.kind is Kind.PDF:
        return fragment if _page_named(evidence.document, fragment) > 1 else ""
    place = _reading_from(evidence.document, reading, fragment)
    return fragment if place and window_start(place) else ""


def _page_named(document: Document, fragment: str) -> int:
    """0 if the PDF has no such page."""
    page = _PAGE_FRAGMENT.search(fragment)
    return int(page[1]) if page and int(page[1]) <= document.total_pages else 0


def _reading_from(document: Document, reading: Reading, fragment: str) -> Reading | None:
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


def _go_to_fragment(source: Source, fragment: str) -> None:
    if reading := _reading_from(source.document, source.reading, fragment):
        source.reading = reading
        return
    name = unquote(fragment)
    # The browser has followed a route, or else the fetch's own warning tells of it.
    routed = is_route(name) and (source.fetched.kept.evidence.rendered or name[0] in "/!")
    if name.lower() != "top" and not routed and not name.startswith(":~:"):
        source.warnings.append(
            f'No section #{name[:80]}, so this is the top. View "outline" lists the sections.'
        )


async def _open_pdf(
    system: System, source: Source, fragment: str, window_chars: int, deadline: float
) -> None:
    reading, total = source.reading, source.document.total_pages
    if reading.view is View.OUTLINE:
        _show_outline(source, total + 1, "pages")
        return
    if reading.view is View.RAW:
        source.warnings.append("A PDF has no source text, so this is the text of its pages.")
    searches = bool(reading.focus or reading.find)
    if fragment and not reading.pages and not searches:
        if page := _page_named(source.document, fragment):
            reading = source.reading = replace(reading, pages=f"{page}-")
        elif fragment.lower() != "top":
            source.warnings.append(f"No place #{fragment[:80]}: use #page=1 to #page={total}.")
    numbers, warnings = pdf_text.wanted_pages(reading.pages, total)
    source.warnings += warnings
    reader = pdf_text.PdfReader(system, source.fetched.kept.id, numbers, wrap_up_by(deadline))
    pdf = await _read_in_time(source, reader, numbers, window_chars)
    if len(pdf.pages) == len(numbers) and {page.problem for page in pdf.pages} == {DAMAGED_PAGE}:
        message = "The pages of this PDF are damaged or too large to read. Look for another copy."
        raise Failure(Code.UNREADABLE_DOCUMENT, message)
    if not any(page.text.strip() for page in pdf.pages):
        source.quality = Quality.EMPTY
        source.warnings.append(
            "These pages hold no text. If the PDF is a scan it needs OCR, which this server "
            "doesn't do: look for another copy."
        )
    if reading.view is View.LINKS:
        _show_links(source, pdf.links)
        return
    source.pdf = pdf
    source.show(pdf.text, pdf.links)
    if len(pdf.pages) < total:
        source.total_chars = None


async def _read_in_time(
    source: Source, reader: pdf_text.PdfReader, numbers: Sequence[int], window_chars: int
) -> pdf_text.PdfText:
    reading = source.reading
    needs_all = reading.focus or reading.find or reading.view is View.LINKS
    start = 0 if needs_all else window_start(reading)
    pdf = await (reader.read_all() if needs_all else reader.read_start(start + window_chars))
    done, size = len(pdf.pages), len(pdf.text.content)
    if done == len(numbers) or (not needs_all and size > start + window_chars):
        return pdf
    way_out = "Ask again to get further, or skip it with `pages`."
    if size <= start:
        raise Failure(Code.TIMEOUT, f"Page {numbers[done]} was not read by the deadline. {way_out}")
    read = spell_pages(numbers[:done])
    source.warnings.append(f"Only pages {read} were read in time, not {numbers[done]}. {way_out}")
    if needs_all:
        source.reading = replace(reading, pages=read)  # so that a cursor ranks the same text
    else:
        source.goes_on = True
    return pdf


def _show_links(source: Source, links: Sequence[Link]) -> None:
    lines = [f"- [{link.text}]({link.url})" if link.text else f"- {link.url}" for link in links]
    source.show(Text("\n".join(lines)))
    if not links:
        source.warnings.append("This document has no links.")


def _show_outline(source: Source, end: int, unit: str) -> None:
    headings = source.document.main.headings
    top = min((heading.level for heading in headings), default=1)
    lines = [
        f"{'  ' * (heading.level - top)}- {heading.text} (#{heading.fragment}, {size} {unit})"
        for heading, size in zip(headings, _section_sizes(headings, end), strict=True)
    ]
    source.show(Text("\n".join(lines)))
    if not headings:
        source.warnings.append("This document has no headings. Use `focus` or `find`.")


def _section_sizes(headings: Sequence[Heading], end: int) -> list[int]:
    """A section runs to the next heading of its own level or above."""
    sizes = []
    later: list[Heading] = []
    for heading in reversed(headings):
        while later and later[-1].level > heading.level:
            later.pop()
        sizes.append(max(1, (later[-1].offset if later else end) - heading.offset))
        later.append(heading)
    return sizes[::-1]
