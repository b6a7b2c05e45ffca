"""From a URL to a read page, over the network or in the browser. It knows nothing of the store."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import trio

from odysseus_web_mcp.actors.fetch.git_lfs import marked_if_pointer
from odysseus_web_mcp.actors.fetch.http_errors import has_bot_check_header, http_error
from odysseus_web_mcp.actors.mailbox import ExtractMailbox, Mailbox
from odysseus_web_mcp.events import log
from odysseus_web_mcp.messages.documents import Document, Quality
from odysseus_web_mcp.messages.evidence import Evidence, Hop, Validators
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.requests import ReadDocument, Render
from odysseus_web_mcp.net.body_budget import Claim
from odysseus_web_mcp.net.client import HttpResponse
from odysseus_web_mcp.net.download import Downloader
from odysseus_web_mcp.net.lifetimes import stated_lifetime_s
from odysseus_web_mcp.net.redirects import Download
from odysseus_web_mcp.net.transport import new_cookie_jar
from odysseus_web_mcp.net.urls import Url, parse_url

_TIME_TO_EXTRACT_S = 0.7
_ERROR_EXTRACT_S = 1.5


@dataclass(frozen=True, slots=True)
class Page:
    """A document that is ready to be stored, with the reply that it was read from."""

    evidence: Evidence
    response: HttpResponse
    lifetime_s: float = math.inf  # the shortest that the other replies behind it state
    is_unchanged: bool = False  # each reply that it was read from was a 304
    reader_warnings: tuple[str, ...] = ()  # those that say that a site reader failed

    def with_warnings(self, *warnings: str) -> "Page":
        document = self.evidence.document.with_warnings(*warnings)
        return replace(self, evidence=replace(self.evidence, document=document))


class ErrorPage(Failure):
    """An error status, with its body if that could be read."""

    def __init__(self, failure: Failure, page: Page | None) -> None:
        super().__init__(failure.code, failure.message, failure.http_status)
        self.failure = failure
        self.page = page
        self.final_url = ""  # with `redirects`, known after a download even if there is no body
        self.redirects: tuple[Hop, ...] = ()
        self.lifetime_s = math.inf  # of the redirects


class PageLoader:
    def __init__(self, downloader: Downloader, extract: ExtractMailbox) -> None:
        self._downloader = downloader
        self._extract = extract

    async def download(
        self, url: Url, deadline: float, claim: Claim, known: Mapping[str, Validators]
    ) -> Page | Download:
        """Follows redirects and refreshes. Returns the 304 if a `known` copy is still current."""
        cookies = new_cookie_jar()

        async def get(
            target: Url, redirects: tuple[Hop, ...], lifetime_s: float
        ) -> Page | Download:
            download = await self._downloader.get(
                target, deadline, redirects=redirects, known=known, claim=claim, cookies=cookies
            )
            final, response = download.url, download.response
            log.debug("downloaded", host=final.host, status=response.status)
            lifetime_s = min(lifetime_s, download.redirects_lifetime_s)
            if response.status == 304 and str(final) in known:
                return replace(download, redirects_lifetime_s=lifetime_s)
            try:
                document = await self.read(final.href, response, deadline)
            except ErrorPage as error:
                error.final_url, error.redirects = str(final), download.redirects
                error.lifetime_s = lifetime_s
                raise
            evidence = Evidence(document, url.href, str(final), response.status, download.redirects)
            return Page(evidence, response, lifetime_s)

        page = await get(url, (), math.inf)
        while isinstance(page, Page):
            target = _refresh_target(page.evidence)
            if not target:
                break
            last = page
            here = Hop(parse_url(last.evidence.final_url).href, last.response.status)
            lifetime_s = min(last.lifetime_s, stated_lifetime_s(last.response.headers))
            try:
                page = await get(target, (*last.evidence.redirects, here), lifetime_s)
            except Failure as failure:
                if not _survives_failed_refresh(last.evidence.document, failure):
                    cause = failure.failure if isinstance(failure, ErrorPage) else failure
                    cause.message = f"The page leads on to {target.href[:200]}. {cause.message}"
                    raise
                warning = f"It leads on to {target.href[:200]}, which gave {failure.code}."
                return last.with_warnings(warning)
        return page

    async def render(self, url: Url, deadline: float, browser: Mailbox[Render]) -> Page:
        await self._downloader.check(url, deadline)
        shown = await browser.ask(Render(str(url), earlier(deadline, _TIME_TO_EXTRACT_S)))
        await self._downloader.check(parse_url(shown.final_url), deadline)
        headers = {"content-type": "text/html; charset=utf-8"}
        response = HttpResponse(shown.status, headers, shown.html)
        document, warnings = await self.read(shown.final_url, response, deadline), shown.warnings
        if document.quality is Quality.NEEDS_RENDER:
            document = replace(document, quality=Quality.EMPTY)
            warnings += ("The page shows next to nothing even in the browser. Use another source.",)
        evidence = Evidence(
            document, str(url), shown.final_url, shown.status, shown.redirects, True
        )
        lifetime_s = shown.lifetime_s if shown.finished else 0
        return Page(evidence, response, lifetime_s).with_warnings(*warnings)

    async def read(self, url: str, response: HttpResponse, deadline: float) -> Document:
        """Raises ErrorPage unless the status is 2xx."""
        headers = response.headers
        nosniff = "nosniff" in headers.get("x-content-type-options", "").lower()
        content_type, refresh = headers.get("content-type", ""), headers.get("refresh", "")
        job = ReadDocument(deadline, response.body, content_type, url, nosniff, refresh)
        if response.status >= 300:
            body = await self._read_error_page(job)
            page = Page(Evidence(body, url, url, response.status), response) if body else None
            raise ErrorPage(http_error(url, response, body), page)
        document = marked_if_pointer(await self._extract.ask(job), response.body)
        if has_bot_check_header(response):  # Amazon's comes as 202
            return replace(document, quality=Quality.BLOCKED, needs_script=True)
        if response.status == 206:
            warning = "The site sent only a part of this document (HTTP 206)."
            return document.with_warnings(warning)
        return document

    async def _read_error_page(self, job: ReadDocument) -> Document | None:
        time_left = job.deadline - trio.current_time()
        with trio.move_on_after(max(0, min(_ERROR_EXTRACT_S, time_left / 2))):
            try:
                return await self._extract.ask(job) if job.body else None
            except Failure:
                pass
        return None


def earlier(deadline: float, seconds: float) -> float:
    """Leaves `seconds` for the next step, but at most a twentieth of the time that is left."""
    return deadline - min(seconds, max(0.0, deadline - trio.current_time()) / 20)


def _refresh_target(evidence: Evidence) -> Url | None:
    refresh_url = evidence.document.refresh_url
    try:
        return parse_url(refresh_url, parse_url(evidence.final_url)) if refresh_url else None
    except ValueError:
        return None  # such as a link to an app: a browser would stay on the page


def _survives_failed_refresh(document: Document, failure: Failure) -> bool:
    """A readable page is returned even if its refresh starts a download or is a dead link."""
    if failure.code is Code.UNSUPPORTED_CONTENT:
        return document.quality is not Quality.EMPTY
    is_refusal = failure.code in (Code.BLOCKED_DESTINATION, Code.TOO_MANY_REDIRECTS)
    return document.quality is Quality.GOOD and not is_refusal
