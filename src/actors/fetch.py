"""The FetchActor: from a URL to kept evidence, by way of the cache, the network or the browser."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import trio

from odysseus_web_mcp.actors.mailbox import ExtractMailbox, Mailbox, StoreMailbox
from odysseus_web_mcp.actors.pages import Page, PageLoader, earlier
from odysseus_web_mcp.actors.shared_calls import SharedCalls
from odysseus_web_mcp.browser.advice import HOW_TO_ENABLE
from odysseus_web_mcp.messages.documents import Kind, Quality
from odysseus_web_mcp.messages.evidence import CacheEntry, Validators, cache_key
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.requests import (
    Confirm,
    Fetch,
    Fetched,
    Keep,
    LookUp,
    Render,
    RenderMode,
)
from odysseus_web_mcp.messages.settings import Settings
from odysseus_web_mcp.net.body_budget import BodyBudget
from odysseus_web_mcp.net.download import Downloader
from odysseus_web_mcp.net.urls import Url, parse_url

_TIME_TO_FALL_BACK_S = 0.3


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
        self._pages = PageLoader(downloader, extract)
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
            reason = "This page builds its text with JavaScript."
        elif document.kind is Kind.HTML and re.match("[/!].", url.fragment):
            reason = "The URL's fragment picks a view with JavaScript, and this is the start page."
        else:
            return static
        if self._render is None:
            advice = f"The browser is off. {HOW_TO_ENABLE}"
        elif request.render is RenderMode.NEVER:
            advice = 'Fetch it with render "auto" to read it.'
        elif request.render is RenderMode.AUTO:
            advice = "Rendering did not finish in time."
            request = replace(request, deadline=earlier(request.deadline, _TIME_TO_FALL_BACK_S))
            try:
                with trio.move_on_at(request.deadline):
                    return await self._page(url, request, rendered=True)
            except Failure as failure:
                advice = f"Rendering failed ({failure.code}): {failure.message}"
        return replace(static, warnings=(f"{reason} {advice}",))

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
            if rendered and self._render:
                page = await self._pages.render(url, request.deadline, self._render)
                return await self._keep(page, key)
            return await self._from_network(url, key, request.deadline, entry)
        except Failure as failure:
            if failure.http_status in (404, 410):
                await self._store.ask(Confirm(key, None))
            raise

    async def _from_network(
        self, url: Url, key: str, deadline: float, entry: CacheEntry | None
    ) -> Fetched:
        known = {entry.kept.evidence.final_url: entry.validators} if entry else {}
        with self._bodies.claim() as claim:
            page = await self._pages.download(url, deadline, claim, known)
            if isinstance(page, Page):
                return await self._keep(page, key)
        assert entry is not None
        await self._store.ask(Confirm(key, _validators(page.headers, entry.validators)))
        return Fetched(entry.kept, "revalidated")

    async def _keep(self, page: Page, key: str) -> Fetched:
        # A bot check, a blank reply or a "202 Accepted" is often temporary, so it is not cached.
        temporary = page.evidence.document.quality in (Quality.BLOCKED, Quality.EMPTY)
        cacheable = page.response.status == 200 and not temporary
        validators = _validators(page.response.headers, Validators()) if cacheable else None
        kept = await self._store.ask(Keep(page.evidence, page.response.body, key, validators))
        return Fetched(kept, "miss")


def is_route(fragment: str) -> bool:
    """A fragment that may pick a view of a JavaScript app, not a place in a page."""
    return bool(re.search("^!|[/=?]", fragment)) and not fragment.startswith(":~:")


def _validators(headers: Mapping[str, str], cached: Validators) -> Validators | None:
    """None if the reply must not be cached. A 304 need not repeat the `cached` values."""
    control = headers.get("cache-control") or headers.get("pragma", "")
    directives = re.split(r"\s*,\s*", control.lower().strip())
    if "no-store" in directives:
        return None
    return Validators(
        etag=headers.get("etag", cached.etag),
        last_modified=headers.get("last-modified", cached.last_modified),
        always_revalidate="no-cache" in directives if control else cached.always_revalidate,
    )
