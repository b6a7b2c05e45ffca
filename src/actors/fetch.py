"""The FetchActor: from a URL to kept evidence, by way of the cache, the network or the browser."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import trio

from odysseus_web_mcp.actors.http_errors import http_error
from odysseus_web_mcp.actors.mailbox import ExtractMailbox, Mailbox, StoreMailbox
from odysseus_web_mcp.actors.shared_calls import SharedCalls
from odysseus_web_mcp.browser.advice import HOW_TO_ENABLE
from odysseus_web_mcp.events import log
from odysseus_web_mcp.messages.documents import Document, Kind, Quality
from odysseus_web_mcp.messages.evidence import CacheEntry, Evidence, Hop, Validators, cache_key
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.requests import (
    Confirm,
    Fetch,
    Fetched,
    Keep,
    LookUp,
    ReadDocument,
    Render,
    RenderMode,
)
from odysseus_web_mcp.messages.settings import Settings
from odysseus_web_mcp.net.body_budget import BodyBudget
from odysseus_web_mcp.net.client import HttpResponse
from odysseus_web_mcp.net.download import Downloader
from odysseus_web_mcp.net.urls import Url, parse_url

_TIME_TO_FALL_BACK_S = 0.3
_TIME_TO_EXTRACT_S = 0.7
_ERROR_EXTRACT_S = 1.5


class FetchActor:
    def __init__(
        self,
        settings: Settings,
        downloader: Downloader,
        extract: ExtractMailbox,
        store: StoreMailbox,
        render: Mailbox[Render] | None,
    ) -> None:
        self.mailbox = Mailbox[Fetch]()
        self._ttl_s = settings.cache_ttl_s
        self._cache_scope = settings.cache_scope
        self._downloader = downloader
        self._extract = extract
        self._store = store
        self._render = render
        self._bodies = BodyBudget()

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            self._shared = SharedCalls[Fetched](nursery)
            # Sockets, memory and workers have their own bounds. A tight one here would let a
            # slow host's queue shut out the others.
            await self.mailbox.serve(self._handle, 10_000)

    async def _handle(self, request: Fetch) -> Fetched:
        url, advice = parse_url(request.url), ""
        if request.render is RenderMode.ALWAYS:
            try:
                return await self._page(url, request, rendered=True)
            except Failure as failure:
                if failure.code is not Code.UNSUPPORTED_CONTENT:
                    raise
                advice = failure.message
        static = await self._page(url, request, rendered=False)
        document = static.kept.evidence.document
        if document.quality is Quality.NEEDS_RENDER:
            lack = "This page builds its text with JavaScript."
        elif document.kind is Kind.HTML and re.match("[/!].", url.fragment):
            lack = "The URL's fragment picks a view with JavaScript, and this is the start page."
        else:
            return static
        if self._render is None:
            advice = f"The browser is off. {HOW_TO_ENABLE}"
        elif request.render is RenderMode.NEVER:
            advice = 'Fetch it with render "auto" to read it.'
        elif request.render is RenderMode.AUTO:
            advice = "Rendering did not finish in time."
            request = replace(request, deadline=_sooner(request.deadline, _TIME_TO_FALL_BACK_S))
            try:
                with trio.move_on_at(request.deadline):
                    return await self._page(url, request, rendered=True)
            except Failure as failure:
                advice = f"Rendering failed ({failure.code}): {failure.message}"
        return replace(static, warnings=(f"{lack} {advice}",))

    async def _page(self, url: Url, request: Fetch, *, rendered: bool) -> Fetched:
        if rendered and self._render is None:
            raise Failure(Code.RENDER_UNAVAILABLE, f"The browser is off. {HOW_TO_ENABLE}")
        if not (rendered and is_route(url.fragment)):
            url = replace(url, fragment="")
        key = cache_key("page", str(url), rendered, self._cache_scope)
        work = partial(self._cached_or_new, url, key, request, rendered)
        return await self._shared.run((key, request.fresh), request.deadline, work)

    async def _cached_or_new(self, url: Url, key: str, request: Fetch, rendered: bool) -> Fetched:
        entry = await self._store.ask(LookUp(key)) if self._ttl_s and not request.fresh else None
        if entry and entry.age_s < self._ttl_s and not entry.validators.always_revalidate:
            return Fetched(entry.kept, "hit")
        try:
            if rendered:
                return await self._from_browser(url, key, request.deadline)
            return await self._from_network(url, key, request.deadline, entry)
        except Failure as failure:
            if failure.http_status in (404, 410):
                await self._store.ask(Confirm(key, None))
            raise

    async def _from_network(
        self, url: Url, key: str, deadline: float, entry: CacheEntry | None
    ) -> Fetched:
        known = {entry.kept.evidence.final_url: entry.validators} if entry else {}
        target: Url | None = url
        redirects: tuple[Hop, ...] = ()
        shown: tuple[Evidence, HttpResponse] | None = None
        with self._bodies.claim() as claim:
            while target:
                try:
                    download = await self._downloader.get(
                        target, deadline, redirects=redirects, known=known, claim=claim
                    )
                    final, response = download.url, download.response
                    log.debug("downloaded", host=final.host, status=response.status)
                    if entry and response.status == 304 and str(final) in known:
                        validators = _validators(response.headers, entry.validators)
                        await self._store.ask(Confirm(key, validators))
                        return Fetched(entry.kept, "revalidated")
                    document = await self._read(final.href, response, deadline)
                except Failure as failure:
                    if not (shown and _stays_shown(shown[0].document, failure)):
                        raise
                    evidence, response = shown
                    warning = f"It leads on to {target.href[:200]}, which gave {failure.code}."
                    document = _warned(evidence.document, warning)
                    shown = replace(evidence, document=document), response
                    break
                hops = download.redirects
                shown = Evidence(document, url.href, str(final), response.status, hops), response
                target = _refresh_target(document, final)
                redirects = (*hops, Hop(final.href, response.status))
            assert shown is not None
            return await self._keep(*shown, key)

    async def _from_browser(self, url: Url, key: str, deadline: float) -> Fetched:
        assert self._render is not None
        await self._downloader.check(url, deadline)
        page = await self._render.ask(Render(str(url), _sooner(deadline, _TIME_TO_EXTRACT_S)))
        await self._downloader.check(parse_url(page.final_url), deadline)
        control = page.cache_control if page.finished else "no-store"
        headers = {"content-type": "text/html; charset=utf-8", "cache-control": control}
        response = HttpResponse(page.status, headers, page.html)
        document = await self._read(page.final_url, response, deadline)
        document = _warned(document, *page.warnings)
        if document.quality is Quality.NEEDS_RENDER:
            warning = "The page shows next to nothing even in the browser. Use another source."
            document = replace(_warned(document, warning), quality=Quality.EMPTY)
        evidence = Evidence(document, str(url), page.final_url, page.status, page.redirects, True)
        return await self._keep(evidence, response, key)

    async def _read(self, url: str, response: HttpResponse, deadline: float) -> Document:
        headers = response.headers
        nosniff = "nosniff" in headers.get("x-content-type-options", "").lower()
        content_type, refresh = headers.get("content-type", ""), headers.get("refresh", "")
        job = ReadDocument(deadline, response.body, content_type, url, nosniff, refresh)
        if response.status >= 300:
            raise http_error(url, response, await self._read_error_page(job))
        document = await self._extract.ask(job)
        if response.status == 206:
            return _warned(document, "The site sent only a part of this document (HTTP 206).")
        return document

    async def _read_error_page(self, job: ReadDocument) -> Document | None:
        time_left = job.deadline - trio.current_time()
        with trio.move_on_after(max(0, min(_ERROR_EXTRACT_S, time_left / 2))):
            try:
                return await self._extract.ask(job) if job.body else None
            except Failure:
                pass
        return None

    async def _keep(self, evidence: Evidence, response: HttpResponse, key: str) -> Fetched:
        # A bot check, a blank reply or a "202 Accepted" often passes: the next call looks again.
        passing = evidence.document.quality in (Quality.BLOCKED, Quality.EMPTY)
        lasting = response.status == 200 and not passing
        validators = _validators(response.headers, Validators()) if lasting else None
        return Fetched(
            await self._store.ask(Keep(evidence, response.body, key, validators)), "miss"
        )


def is_route(fragment: str) -> bool:
    """A fragment that may pick a view of a JavaScript app, not a place in a page."""
    return bool(re.search("^!|[/=?]", fragment)) and not fragment.startswith(":~:")


def _sooner(deadline: float, seconds: float) -> float:
    """Leaves time for what must follow, but not much of a short deadline."""
    return deadline - min(seconds, max(0.0, deadline - trio.current_time()) / 20)


def _refresh_target(document: Document, url: Url) -> Url | None:
    try:
        return parse_url(document.refresh_url, url) if document.refresh_url else None
    except ValueError:
        return None  # a link to an app, say: the page itself is what a reader would see


def _stays_shown(document: Document, failure: Failure) -> bool:
    """A page that is worth reading outlives a refresh that starts a download or leads nowhere."""
    if failure.code is Code.UNSUPPORTED_CONTENT:
        return document.quality is not Quality.EMPTY
    is_refusal = failure.code in (Code.BLOCKED_DESTINATION, Code.TOO_MANY_REDIRECTS)
    return document.quality is Quality.GOOD and not is_refusal


def _warned(document: Document, *warnings: str) -> Document:
    return replace(document, warnings=(*document.warnings, *warnings))


def _validators(headers: Mapping[str, str], earlier: Validators) -> Validators | None:
    """None if the reply must not be cached. A 304 need not repeat what was said `earlier`."""
    control = headers.get("cache-control") or headers.get("pragma", "")
    directives = re.split(r"\s*,\s*", control.lower().strip())
    if "no-store" in directives:
        return None
    return Validators(
        etag=headers.get("etag", earlier.etag),
        last_modified=headers.get("last-modified", earlier.last_modified),
        always_revalidate="no-cache" in directives if control else earlier.always_revalidate,
    )
