"""Runs a site reader, and passes its draft through the same converters and filters as a page."""

import re
from collections.abc import Iterator
from dataclasses import replace

from odysseus_web_mcp.extract.data.markdown import read_markdown
from odysseus_web_mcp.extract.html.snippet import read_snippet
from odysseus_web_mcp.markdown.threads import (
    contained,
    heading_label,
    with_code_contained,
    write_thread,
)
from odysseus_web_mcp.markdown.writer import Writer
from odysseus_web_mcp.messages.documents import Document, Kind, Link, Quality, Text
from odysseus_web_mcp.messages.failures import Failure
from odysseus_web_mcp.messages.sites import Pause, ReadSite, SiteStep
from odysseus_web_mcp.sites.registry import find_route
from odysseus_web_mcp.sites.replies import Replies, Unavailable
from odysseus_web_mcp.sites.spec import Api, Draft, Markup
from odysseus_web_mcp.text.characters import strip_invisible
from odysseus_web_mcp.text.clipping import abridge
from odysseus_web_mcp.text.tolerant import Json

_UNREADABLE = "[This part could not be read.]"
_PICTURE = re.compile(r"<(?:img|video|iframe)\b")


def read_site(job: ReadSite) -> SiteStep:
    found = find_route(job.url)
    assert found and found[0].read
    route, address = found
    address = replace(address, fragment=job.post or address.fragment)
    replies, pauses = Replies(job.replies, job.stop), dict(_pauses(route.api, job))
    try:
        draft = found[0].read(address, replies)
    except Unavailable as error:
        wanted = tuple(replies.wanted)
        return SiteStep(wanted, problem=str(error), not_found=error.not_found, pauses=pauses)
    if replies.wanted:
        return SiteStep(tuple(replies.wanted), pauses=pauses)
    document = _Converter(job.url).document(draft)
    missing = [f"Some {what} are missing: {why}." for what, why in replies.missing.items()]
    short = {
        what: f"This has {have} of the {total} {what}."
        for what, (have, total) in draft.counts.items()
        if have < (total or 0)
    }
    # A part that the API neither has nor counts is most likely not on the page either.
    is_partial = draft.next_page or any(
        what in short or not why.not_found for what, why in replies.missing.items()
    )
    document = replace(
        document,
        via=route.via,
        quality=Quality.PARTIAL if is_partial or draft.is_partial else document.quality,
        warnings=(*short.values(), *document.warnings, *missing),
    )
    source = b"\n".join(reply.body for reply in job.replies.values() if reply.status == 200)
    if route.api.secrets:
        source = re.sub(route.api.secrets, b"removed", source)
    if draft.hides_source:
        source = document.main.content.encode()
    return SiteStep(document=document, source=source, pauses=pauses)


def _pauses(api: Api, job: ReadSite) -> Iterator[tuple[str, Pause]]:
    for request in job.newest:
        pause = api.pause(Json.parse(job.replies[request].body)) if api.pause else None
        if pause:
            yield request, pause


class _Converter:
    """Converts the parts of one draft, and numbers their links in one list."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._links: list[Link] = []
        self._numbers: dict[str, int] = {}
        self._failures: list[str] = []
        self._kind = Kind.HTML  # until a part is Markdown, whose links are inline already
        self._warnings: list[str] = []

    def document(self, draft: Draft) -> Document:
        title = abridge(draft.title)
        top = Writer(reserved=[section.fragment for section in draft.sections])
        if title:
            top.heading(1, title, ("top", "readme"))
        top.add(contained(self._text(" · ".join(filter(None, draft.facts)), Markup.HTML)))
        for section in draft.sections:
            text = self._text(section.source, section.markup, section.base_url)
            heading = heading_label(section.heading)
            if heading:
                top.heading(2, heading, [section.fragment] if section.fragment else ())
                top.add(contained(text))
            else:
                # A README keeps its own "# Title", which an outline shows under ours.
                step = 1 if any(each.level == 1 for each in text.headings) else 0
                below = (each._replace(level=min(each.level + step, 6)) for each in text.headings)
                top.add(with_code_contained(replace(text, headings=tuple(below))))
        posts = [
            replace(post, body=self._text(post.body.content, draft.markup)) for post in draft.posts
        ]
        top.add(write_thread(posts))
        return Document(
            self._kind,
            Quality.PARTIAL if self._failures else Quality.GOOD,
            top.finish(),
            title=title,
            author=abridge(draft.author or (posts[0].author if posts else "")),
            published=draft.published or (posts[0].date if posts else ""),
            links=tuple(self._links),
            warnings=(*draft.warnings, *self._failures[:1], *self._warnings),
            encoding="utf-8",
            next_page=draft.next_page,
        )

    def _text(self, source: str, markup: Markup, base_url: str = "") -> Text:
        source, url = source.replace("\r\n", "\n").replace("\r", "\n"), base_url or self._url
        if markup is Markup.TEXT or not source:
            return Text(strip_invisible(source))
        try:
            read = read_snippet if markup is Markup.HTML else read_markdown
            part = read(source, url)
        except Failure as failure:
            self._failures.append(f"A part is left out. {failure.message}")
            return Text(_UNREADABLE)
        if not part.main.content and _PICTURE.search(source):
            return Text("[A picture or video, with no text.]")
        if markup is Markup.MARKDOWN:
            self._kind = Kind.MARKDOWN
        if part.warnings:
            self._warnings = ["Some code has invisible characters that hide or reorder text."]
        numbers = [self._number(link) for link in part.links]
        spots = tuple((offset, numbers[link]) for offset, link in part.main.link_spots)
        return replace(part.main, link_spots=spots)

    def _number(self, link: Link) -> int:
        if link.url not in self._numbers:
            self._numbers[link.url] = len(self._links)
            self._links.append(link)
        return self._numbers[link.url]
