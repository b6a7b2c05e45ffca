"""`view: site`: asks the site's own index, and keeps the list of pages as evidence of its own."""

from dataclasses import replace

import trio

from odysseus_web_mcp.actors.fetch.http_errors import GONE_STATUSES, with_advice
from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.markdown.escapes import escape
from odysseus_web_mcp.markdown.marks import link
from odysseus_web_mcp.messages.documents import Document, Kind, Quality, Text
from odysseus_web_mcp.messages.evidence import Evidence
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.requests import (
    Fetch,
    Fetched,
    FetchIndex,
    Keep,
    LoadBody,
    RenderMode,
)
from odysseus_web_mcp.messages.site_indexes import LocateIndexes, SearchIndex, SiteAnswer, SitePage
from odysseus_web_mcp.text.urls import web_url
from odysseus_web_mcp.tools.fetch.arguments import FetchCall
from odysseus_web_mcp.tools.replies import wrap_up_by

_MAX_REQUESTS = 6
_NO_INDEX = "No index of this site was found, so only links were searched."
_NO_MATCH = "No page matched `focus`. Try other words, in the site's language, or web_search."


class SiteSearch:
    """A cached file counts as a request too, so that a second question looks no further."""

    def __init__(self, system: System, call: FetchCall, deadline: float) -> None:
        self._system = system
        self._call = call
        self._deadline = deadline
        self._requests_left = _MAX_REQUESTS
        self._warnings: list[str] = []

    async def run(self, url: str) -> Fetched:
        source = await self._nearest_page(url)
        page = await self._site_page(source)
        found = None
        with trio.move_on_at(wrap_up_by(self._deadline)) as scope:
            found = await self._ask_indexes(page)
        if scope.cancelled_caught:
            self._warnings.append("The site's index did not come in time.")
        answer, source = found or (await self._search(page, []), source)
        if answer.via == "links":
            self._warnings.append(_NO_INDEX)
        if not answer.best:
            self._warnings.append(_NO_MATCH)
        content = "\n".join(f"- {link(escape(title or to), to)}" for to, title in answer.best)
        document = Document(
            Kind.MARKDOWN,
            Quality.GOOD if content else Quality.EMPTY,
            Text(content),
            title=f"Pages for: {self._call.reading.focus[:100]}",
            warnings=tuple(self._warnings),
            encoding="utf-8",
            via=answer.via,
        )
        evidence = Evidence(document, url, source.kept.evidence.final_url, 200)
        return Fetched(await self._system.store.ask(Keep(evidence, content.encode())), source.cache)

    async def _nearest_page(self, url: str) -> Fetched:
        """The page, or if it is gone a folder above it."""
        call = self._call
        render = RenderMode.ALWAYS if call.render is RenderMode.ALWAYS else RenderMode.NEVER
        above = dict.fromkeys([url, web_url(".", url), web_url("..", url)])
        gone: list[Failure] = []
        for place in above:
            self._requests_left -= 1
            try:
                page = await self._system.fetch.ask(
                    Fetch(place, self._deadline, render, call.fresh)
                )
            except Failure as failure:
                if not gone and failure.http_status not in GONE_STATUSES:
                    raise
                gone.append(failure)
                continue
            self._requests_left -= len(page.kept.evidence.redirects)
            if gone:
                self._warnings.append(f"That page is gone, so this started from {place[:200]}")
            return page
        raise with_advice(gone[0], "Start from a page that exists, such as the home page.")

    async def _site_page(self, fetched: Fetched) -> SitePage:
        evidence = fetched.kept.evidence
        document, source = evidence.document, b""
        if document.kind is Kind.HTML and not document.via:
            source = await self._system.store.ask(LoadBody(fetched.kept.id))
        return SitePage(evidence.final_url, source, document.encoding, document.links)

    async def _ask_indexes(self, page: SitePage) -> tuple[SiteAnswer, Fetched] | None:
        """The answer of the first file that covers this part of the site, else a stopgap."""
        stopgap = None
        for url in await self._system.extract.ask(LocateIndexes(self._deadline, page)):
            file = await self._get(url)
            if file is None:
                continue
            try:
                answer = await self._search(page, [file])
                parts = [await self._get(part) for part in answer.parts]
                if answer.via == "links" and not all(parts):
                    self._warnings.append(f"For more pages, ask again from {answer.parts[0][:200]}")
                if any(parts):
                    answer = await self._search(page, [file, *filter(None, parts)])
                    if answer.via == "sitemap" and not all(parts):
                        self._warnings.append("Only a part of the sitemap was searched.")
            except Failure as failure:
                self._note(url, failure.message)
                continue
            if answer.via and not answer.is_stopgap:
                return answer, file
            if answer.best or (answer.via and not stopgap):
                stopgap = answer, file
        return stopgap

    async def _get(self, url: str) -> Fetched | None:
        if self._requests_left <= 0:
            return None
        self._requests_left -= 1
        request = FetchIndex(
            url, self._deadline, fresh=self._call.fresh, max_redirects=self._requests_left
        )
        try:
            file = await self._system.fetch.ask(request)
        except Failure as failure:
            if failure.code is Code.TOO_MANY_REDIRECTS:
                self._requests_left = 0
            else:
                self._note(url, failure.message)
            return None
        evidence = file.kept.evidence
        self._requests_left -= len(evidence.redirects)
        for warning in evidence.document.warnings:
            self._note(url, warning)
        return file if evidence.http_status == 200 else None

    async def _search(self, page: SitePage, files: list[Fetched]) -> SiteAnswer:
        job = SearchIndex(self._deadline, page, self._call.reading.focus)
        bodies = [
            (file.kept.evidence.final_url, await self._system.store.ask(LoadBody(file.kept.id)))
            for file in files
        ]
        return await self._system.extract.ask(replace(job, files=tuple(bodies)))

    def _note(self, url: str, problem: str) -> None:
        self._warnings.append(f"{url[:200]} was not used. {problem}")
