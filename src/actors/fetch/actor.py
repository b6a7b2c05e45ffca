"""The FetchActor: from a URL to kept evidence, by way of the cache, the network or the browser."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import trio

from odysseus_web_mcp import __version__
from odysseus_web_mcp.actors.fetch.closed_sites import closed_site_advice
from odysseus_web_mcp.actors.fetch.http_errors import (
    GONE_STATUSES,
    BotCheck,
    ClosedSite,
    archive_advice,
    is_worth_reading,
    with_advice,
)
from odysseus_web_mcp.actors.fetch.index_files import IndexFiles
from odysseus_web_mcp.actors.fetch.pages import ErrorPage, Page, PageLoader, earlier
from odysseus_web_mcp.actors.mailbox import ExtractMailbox, Mailbox, StoreMailbox
from odysseus_web_mcp.actors.shared_calls import SharedCalls
from odysseus_web_mcp.browser.advice import HOW_TO_ENABLE
from odysseus_web_mcp.messages.documents import Document, Kind, Quality
from odysseus_web_mcp.messages.evidence import READER_VERSION, CacheEntry, Validators, cache_key
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.requests import (
    Confirm,
    Fetch,
    Fetched,
    FetchIndex,
    Keep,
    LookUp,
    Render,
    RenderMode,
)
from odysseus_web_mcp.messages.settings import Settings
from odysseus_web_mcp.net.body_budget import BodyBudget
from odysseus_web_mcp.net.download import Downloader
from odysseus_web_mcp.net.guard import is_local_name
from odysseus_web_mcp.net.lifetimes import validators_of
from odysseus_web_mcp.net.urls import Url, parse_url

if TYPE_CHECKING:
    from odysseus_web_mcp.actors.fetch.site_readers import SiteReaders

_TIME_TO_FALL_BACK_S = 0.3
_REFUSED_TOO = "The browser was refused too."
# Such a page is often whole a moment later, so it is not cached.
_TEMPORARY = (Quality.BLOCKED, Quality.EMPTY, Quality.NOT_FOUND)
_SHUT_OUT = (Quality.BLOCKED, Quality.EMPTY, Quality.NEEDS_RENDER)
_POST_FRAGMENT = re.compile(
    r"(?:issuecomment-|pullrequestreview-|discussion_r|r|note_|post_)[0-9]{1,18}"
)


class FetchActor:
    def __init__(
        self,
        settings: Settings,
        downloader: Downloader,
        extract: ExtractMailbox,
        store: StoreMailbox,
        render: Mailbox[Render] | None,
        sites: Callable[[], "SiteReaders"] | None = None,
    ) -> None:
        self.mailbox = Mailbox[Fetch]()
        self._ttl_s = settings.cache_ttl_s
        self._cache_scope = settings.cache_scope
        self._pages = PageLoader(downloader, extract)
        self._store = store
        self._render = render
        self._sites = sites
        self._bodies = BodyBudget()
        self._indexes = IndexFiles(settings, downloader, store, self._bodies)

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            self._shared = SharedCalls[Fetched](nursery)
            # Sockets, memory and workers have their own bounds. A tight one here would let a
            # slow host's queue shut out the others.
            await self.mailbox.serve(self._handle, 10_000)

    async def _handle(self, request: Fetch) -> Fetched:
        if isinstance(request, FetchIndex):
            key = ("index", request.url, request.fresh)
            return await self._shared.run(
                key, request.deadline, partial(self._indexes.get, request)
            )
        url = parse_url(request.url)
        try:
            fetched = await self._static_or_rendered(url, request)
        except Failure as failure:
            is_gone = failure.http_status in GONE_STATUSES
            if is_gone or (failure.code is Code.DNS_FAILURE and not is_local_name(url.host)):
                raise with_advice(failure, archive_advice(url)) from None
            raise
        evidence = fetched.kept.evidence
        closed = closed_site_advice(url.href) or closed_site_advice(evidence.final_url)
        if closed and evidence.document.quality in _SHUT_OUT:
            message = f"{url.host} sent a bot check or a login in place of the page. {closed}"
            raise ClosedSite(Code.HTTP_ERROR, message)
        is_gone = evidence.document.quality is Quality.NOT_FOUND
        advice = archive_advice(url) if is_gone else ""
        if advice:
            return replace(fetched, warnings=(*fetched.warnings, advice))
        return fetched

    async def _static_or_rendered(self, url: Url, request: Fetch) -> Fetched:
        not_a_page = ""
        if request.render is RenderMode.ALWAYS:
            try:
                return await self._page(url, request, rendered=True)
            except Failure as failure:
                if failure.code is not Code.UNSUPPORTED_CONTENT:
                    raise
                not_a_page = failure.message
        try:
            static = await self._page(url, request, rendered=False)
        except BotCheck as refusal:
            second = not_a_page or await self._try_browser(url, request, Quality.BLOCKED)
            if not isinstance(second, str):
                return second
            raise with_advice(refusal, "" if isinstance(refusal, ClosedSite) else second) from None
        except Failure as failure:
            if failure.http_status != 403 or not_a_page:
                raise
            # Most such refusals bind a browser too, so it is not started unasked.
            advice = 'A browser may be let in, with render "always".'
            if self._render is None:
                advice += f" It is off. {HOW_TO_ENABLE}"
            raise with_advice(failure, advice) from None
        document = static.kept.evidence.document
        reason = _why_render(document, url)
        if not reason:
            return static
        second = not_a_page or await self._try_browser(url, request, document.quality)
        if isinstance(second, str):
            return replace(static, warnings=(*static.warnings, f"{reason} {second}"))
        return replace(second, warnings=(*second.warnings, *static.reader_warnings))

    async def _try_browser(self, url: Url, request: Fetch, static: Quality) -> Fetched | str:
        """The rendered page, or a sentence on why the static one must do."""
        if self._render is None:
            return f"The browser is off. {HOW_TO_ENABLE}"
        if request.render is RenderMode.NEVER:
            return 'Fetch it with render "auto" to try the browser.'
        request = replace(request, deadline=earlier(request.deadline, _TIME_TO_FALL_BACK_S))
        with trio.move_on_at(request.deadline):
            try:
                fetched = await self._page(url, request, rendered=True)
            except Failure as failure:
                if static is Quality.BLOCKED and failure.code is Code.HTTP_ERROR:
                    if failure.http_status in GONE_STATUSES or failure.evidence_id:
                        raise  # the browser got past the check, so this is the site's own answer
                    return _REFUSED_TOO
                return f"Rendering failed ({failure.code}): {failure.message}"
            quality = fetched.kept.evidence.document.quality
            if quality in (Quality.BLOCKED, Quality.EMPTY) and static is Quality.BLOCKED:
                return _REFUSED_TOO
            if quality in (Quality.BLOCKED, Quality.EMPTY) and static is Quality.PARTIAL:
                return "The browser showed even less."
            return fetched
        return "Rendering did not finish in time."

    async def _page(self, url: Url, request: Fetch, *, rendered: bool) -> Fetched:
        if rendered and self._render is None:
            raise Failure(Code.RENDER_UNAVAILABLE, f"The browser is off. {HOW_TO_ENABLE}")
        post = _named_post(request)
        for_reader = self._sites and self._sites().needs_fragment(url)
        if not (is_route(url.fragment) if rendered else for_reader):
            url = replace(url, fragment="")
        key = cache_key("page", str(url), rendered, self._cache_scope, __version__, READER_VERSION)
        work = partial(self._cached_or_new, url, key, request, rendered)
        return await self._shared.run((key, request.fresh, post), request.deadline, work)

    async def _cached_or_new(self, url: Url, key: str, request: Fetch, rendered: bool) -> Fetched:
        entry = await self._store.ask(LookUp(key)) if self._ttl_s and not request.fresh else None
        post = _named_post(request)
        is_current = entry and entry.age_s < min(self._ttl_s, entry.validators.lifetime_s)
        if entry and is_current and not _left_out(post, entry.kept.evidence.document):
            return Fetched(entry.kept, "hit")
        try:
            if rendered and self._render:
                started = trio.current_time()
                page = await self._pages.render(url, request.deadline, self._render)
                return await self._keep(page, key, started)
            return await self._from_network(url, key, request.deadline, entry, post)
        except Failure as failure:
            if failure.http_status in GONE_STATUSES:
                await self._store.ask(Confirm(key, None))
            if isinstance(failure, ErrorPage):
                raise await self._keep_error_page(failure, url, rendered) from None
            raise

    async def _keep_error_page(self, error: ErrorPage, url: Url, rendered: bool) -> Failure:
        """Stores a long body, uncached. The failure then says how to read it."""
        page = error.page
        if not (page and is_worth_reading(page.evidence.document)):
            return error.failure
        page = page.with_warnings(f"The site sent this under HTTP {error.http_status}, an error.")
        if not page.response.is_whole:
            page = page.with_warnings("The body was too large or slow, so this is only its start.")
        evidence = replace(
            page.evidence, url=str(url), redirects=error.redirects, rendered=rendered
        )
        kept = await self._store.ask(Keep(evidence, page.response.body))
        if kept.problem:
            return error.failure
        advice = "Its body may be the page: to read it all, call web_fetch with this `evidence_id`."
        failure = with_advice(error.failure, advice)
        failure.evidence_id = kept.id
        return failure

    async def _from_network(
        self, url: Url, key: str, deadline: float, entry: CacheEntry | None, post: str
    ) -> Fetched:
        known = {entry.kept.evidence.final_url: entry.validators} if entry else {}
        started = trio.current_time()
        with self._bodies.claim() as claim:
            load = partial(self._pages.download, url, deadline, claim, known)
            if self._sites:
                load = partial(self._sites().load, url, deadline, claim, load, bool(entry), post)
            page = await load()
            if isinstance(page, Page):
                return await self._keep(page, key, started)
        assert entry is not None
        validators = validators_of(page.response.headers, entry.validators)
        validators = _shortened(validators, page.redirects_lifetime_s, started)
        await self._store.ask(Confirm(key, validators))
        return Fetched(entry.kept, "revalidated")

    async def _keep(self, page: Page, key: str, started: float) -> Fetched:
        document, validators = page.evidence.document, None
        is_temporary = document.quality in _TEMPORARY or document.is_cut
        if page.response.status == 200 and not is_temporary:
            validators = _shortened(validators_of(page.response.headers), page.lifetime_s, started)
        kept = await self._store.ask(Keep(page.evidence, page.response.body, key, validators))
        cache = "revalidated" if page.is_unchanged else "miss"
        return Fetched(kept, cache, reader_warnings=page.reader_warnings)


def _named_post(request: Fetch) -> str:
    """A fragment that a reader must load, however long its thread is. It is in no cache key."""
    fragment = request.url.partition("#")[2]
    return fragment if _POST_FRAGMENT.fullmatch(fragment) else ""


def _left_out(post: str, document: Document) -> bool:
    is_cut_thread = bool(document.via) and document.quality is Quality.PARTIAL
    return bool(post) and is_cut_thread and post not in document.main.anchors


def _why_render(document: Document, url: Url) -> str:
    """Empty if the browser would show no more."""
    if document.quality is Quality.NEEDS_RENDER:
        return "This page builds its text with JavaScript."
    if document.quality is Quality.BLOCKED and document.needs_script:
        return "A browser may pass this bot check."
    if document.quality is Quality.PARTIAL and document.needs_script:
        return "A browser may show the rest."
    if document.kind is Kind.HTML and re.match("[/!].", url.fragment):
        return "The URL's fragment picks a view with JavaScript, and this is the start page."
    return ""


def is_route(fragment: str) -> bool:
    """A fragment that may pick a view of a JavaScript app, not a place in a page."""
    return bool(re.search("^!|[/=?]", fragment)) and not fragment.startswith(":~:")


def _shortened(
    validators: Validators | None, others_lifetime_s: float, started: float
) -> Validators | None:
    """A page lasts no longer than any reply that led to it, counted from the first request."""
    if validators is None:
        return None
    left_s = min(validators.lifetime_s, others_lifetime_s) - (trio.current_time() - started)
    return replace(validators, lifetime_s=max(0, left_s))
