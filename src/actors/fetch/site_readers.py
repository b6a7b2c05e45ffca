"""Fetches for the site readers, and falls back on the page itself when one fails.

A reader that reaches a limit gives what it has read. One that fails, or has no reply after 60% of
the time, gives way to the page, which is then not cached. A redirect to a reader's site is read
too.
"""

import math
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from email.message import Message
from urllib.parse import quote

import trio

from odysseus_web_mcp.actors.fetch.api_replies import ApiAnswer
from odysseus_web_mcp.actors.fetch.git_lfs import marked_if_pointer, pointed_bytes
from odysseus_web_mcp.actors.fetch.http_errors import GONE_STATUSES, not_shared, with_advice
from odysseus_web_mcp.actors.fetch.pages import ErrorPage, Page
from odysseus_web_mcp.actors.fetch.site_apis import SiteApis
from odysseus_web_mcp.actors.mailbox import ExtractMailbox
from odysseus_web_mcp.events import log
from odysseus_web_mcp.messages.documents import Document, Kind, Quality
from odysseus_web_mcp.messages.evidence import Evidence
from odysseus_web_mcp.messages.failures import Failure
from odysseus_web_mcp.messages.limits import MAX_BODY_BYTES, MB
from odysseus_web_mcp.messages.requests import ReadDocument
from odysseus_web_mcp.messages.sites import MAX_SITE_REQUESTS, ApiReply, ReadSite
from odysseus_web_mcp.net.body_budget import Claim
from odysseus_web_mcp.net.client import HttpResponse
from odysseus_web_mcp.net.guard import Guard
from odysseus_web_mcp.net.redirects import Download
from odysseus_web_mcp.net.urls import Url
from odysseus_web_mcp.sites.registry import find_route
from odysseus_web_mcp.sites.replies import NOT_UNDERSTOOD, Unavailable
from odysseus_web_mcp.sites.spec import Address, Route
from odysseus_web_mcp.text.characters import one_line
from odysseus_web_mcp.text.clipping import abridge
from odysseus_web_mcp.text.urls import web_url

LoadPage = Callable[[], Awaitable[Page | Download]]  # a bare download is a 304

# Shares of the time that is left. After the first reply, the rest is needed only to write.
_FIRST_REPLY_SHARE = 0.6
_ALL_REPLIES_SHARE = 0.85
_AT_ONCE = 3
_SIGNATURE_BYTES = 256 * 1024
_SIGN_IN_URL = re.compile(
    r"(?i)https?://(?:(?:accounts|login)\.|[^/]+/login\b|[^?]+/authenticate\.aspx)"
)
_NOT_CACHED = {"cache-control": "no-store"}  # so that the next call tries the reader again


@dataclass(frozen=True, slots=True)
class _Failed:
    """A reader's attempt that gave no document."""

    route: Route
    address: Address
    reason: str
    not_found: bool

    def has_moved_to(self, route: Route, address: Address) -> bool:
        is_other = (route, address.parts) != (self.route, self.address.parts)
        return is_other and (self.not_found or self.route.is_guess or self.route.is_share)

    def was_wrong_guess(self, loaded: Page | ErrorPage) -> bool:
        """Whether the site most likely runs other software, so that there is nothing to tell."""
        has_no_api = self.not_found or self.reason == NOT_UNDERSTOOD
        return self.route.is_guess and (has_no_api or not _is_shell(loaded))

    def __str__(self) -> str:
        return f"The {self.route.via} reader failed: {self.reason}."


class SiteReaders:
    """Gets a page through its site's reader if it has one, and otherwise with `load_page`."""

    def __init__(self, apis: SiteApis, guard: Guard, extract: ExtractMailbox) -> None:
        self._apis = apis
        self._guard = guard
        self._extract = extract

    def needs_fragment(self, url: Url) -> bool:
        """Whether the fragment chooses what is fetched, as a spreadsheet's #gid=N does."""
        found = find_route(str(url)) if url.fragment else None
        pattern = found[0].keeps_fragment if found else ""
        return bool(pattern and re.search(pattern, url.fragment))

    async def load(
        self,
        url: Url,
        deadline: float,
        claim: Claim,
        load_page: LoadPage,
        is_cached: bool,
        post: str,
    ) -> Page | Download:
        """Only a page that `is_cached` is revalidated, so `fresh` asks for everything anew.

        `post` is the fragment of a post that the reader must not leave out.
        """
        found, failed = find_route(str(url)), None
        if found and not found[0].needs_page:
            self._guard.check_host(url.host)
            read = await self._read(*found, url, deadline, claim, is_cached, post)
            if isinstance(read, Page):
                return read
            failed = read
        loaded: Page | Download | ErrorPage
        try:
            loaded = await load_page()
        except ErrorPage as error:
            loaded = error
        except Failure as failure:
            raise (with_advice(failure, str(failed)) if failed else failure) from None
        if isinstance(loaded, Download):
            return loaded

        # A redirect may lead to a reader's site, or to where an item that the API lacked has
        # moved. And only a page shows what software it runs.
        found = _route_of(loaded)
        if found and (failed is None or failed.has_moved_to(*found)):
            redirects = (loaded.evidence if isinstance(loaded, Page) else loaded).redirects
            read = await self._read(*found, url, deadline, claim, is_cached, post)
            if isinstance(read, Page):
                evidence = replace(read.evidence, redirects=redirects)
                lifetime_s = min(read.lifetime_s, loaded.lifetime_s)
                return replace(read, evidence=evidence, lifetime_s=lifetime_s)
            failed = read
        return _page_itself(loaded, failed)

    async def _read(
        self,
        route: Route,
        address: Address,
        url: Url,
        deadline: float,
        claim: Claim,
        is_cached: bool,
        post: str,
    ) -> Page | _Failed:
        if not is_cached:
            self._apis.recent.forget(address.url)
        try:
            if route.rewrite:
                document, response, answers = await self._read_file(route, address, deadline, claim)
            else:
                read = await self._read_api(route, address, deadline, claim, post)
                document, response, answers = read
        except Unavailable as unavailable:
            log.info("site_reader_failed", reader=route.via, not_found=unavailable.not_found)
            return _Failed(route, address, str(unavailable), unavailable.not_found)
        return Page(
            Evidence(document, url.href, address.url, 200),
            response,
            min((answer.lifetime_s for answer in answers), default=math.inf),
            is_unchanged=bool(answers) and all(answer.is_unchanged for answer in answers),
        )

    async def _read_file(
        self, route: Route, address: Address, deadline: float, claim: Claim
    ) -> tuple[Document, HttpResponse, list[ApiAnswer]]:
        assert route.rewrite
        until = _share(deadline, _FIRST_REPLY_SHARE)
        answer = await self._apis.get(route.api, address, route.rewrite(address), until, claim)
        lfs_problem = ""
        if route.lfs_origin and pointed_bytes(answer.response.body) is not None:
            try:
                answer = await self._large_file(route, address, deadline, claim)
            except Unavailable as unavailable:
                lfs_problem = str(unavailable)
        reply = answer.response
        if route.is_share and reply.status in (401, 403):
            raise Unavailable(
                f"the file needs a sign-in or can't be downloaded (HTTP {reply.status})"
            )
        if reply.status != 200:
            raise Unavailable(f"it answered HTTP {reply.status}", reply.status in (404, 410))
        content_type = reply.headers.get("content-type", "")
        # A share link may not hold the file's name, which helps to tell its kind.
        name = _file_name(reply) if route.is_share else ""
        named_url = web_url(quote(name, ""), address.url) if name else ""
        job = ReadDocument(deadline, reply.body, content_type, named_url or address.url, True)
        document = marked_if_pointer(await self._extract.ask(job), reply.body, lfs_problem)
        if document.kind is Kind.HTML and not name:
            if route.is_share:
                raise not_shared(address.url, document)
            raise Unavailable("it sent a page, such as a sign-in form, in place of the file")
        document = replace(document, title=document.title or name)
        if route.keeps_fragment and address.fragment:
            anchors = {**document.main.anchors, address.fragment: 0}
            document = replace(document, main=replace(document.main, anchors=anchors))
        warnings = (*document.warnings, *filter(None, [route.warning]))
        # Not its ETag, which the page's own URL would not know.
        reply = replace(reply, headers=_NOT_CACHED if lfs_problem else {})
        return replace(document, via=route.via, warnings=warnings), reply, [answer]

    async def _large_file(
        self, route: Route, address: Address, deadline: float, claim: Claim
    ) -> ApiAnswer:
        assert route.rewrite
        api, path = replace(route.api, origin=route.lfs_origin), f"/media{route.rewrite(address)}"
        until = _share(deadline, _ALL_REPLIES_SHARE)
        answer = await self._apis.get(api, address, path, until, claim)
        if answer.response.status != 200:
            raise Unavailable(f"it answered HTTP {answer.response.status}")
        return answer

    async def _read_api(
        self, route: Route, address: Address, deadline: float, claim: Claim, post: str
    ) -> tuple[Document, HttpResponse, list[ApiAnswer]]:
        """Runs the reader and fetches what it asks for, in turn, until it has a document."""
        until, last = _share(deadline, _FIRST_REPLY_SHARE), _share(deadline, _ALL_REPLIES_SHARE)
        replies: dict[str, ApiReply] = {}
        answers: list[ApiAnswer] = []
        newest: tuple[str, ...] = ()
        while True:
            job = ReadSite(deadline, address.url, replies, newest, _reason_to_stop(replies), post)
            try:
                step = await self._extract.ask(job)
            except Failure as failure:
                raise Unavailable(f"its reply could not be read ({failure.code})") from None
            for request, pause in step.pauses.items():
                await self._apis.pause(route.api, address, request, pause)
            if step.document:
                may_pass = any(reply.status not in (200, 404, 410) for reply in replies.values())
                response = HttpResponse(200, _NOT_CACHED if may_pass else {}, step.source)
                return step.document, response, answers
            if not step.wanted:
                raise Unavailable(step.problem, step.not_found)
            newest = step.wanted[: min(_AT_ONCE, MAX_SITE_REQUESTS - len(replies))]
            replies = replies | dict.fromkeys(newest, ApiReply())  # keeps the order of asking

            async def fetch(request: str, until: float, replies: dict[str, ApiReply]) -> None:
                try:
                    answer = await self._apis.get(route.api, address, request, until, claim)
                except Unavailable as unavailable:
                    replies[request] = ApiReply(problem=str(unavailable))
                    return
                answers.append(answer)
                reply, link = answer.response, answer.response.headers.get("link", "")
                replies[request] = ApiReply(answer.url.href, reply.status, link, reply.body)

            async with trio.open_nursery() as nursery:
                for request in newest:
                    nursery.start_soon(fetch, request, until, replies)
            await claim.grow_to(_size(replies))
            until = last


def _route_of(loaded: Page | ErrorPage) -> tuple[Route, Address] | None:
    if isinstance(loaded, Page):
        url, start = loaded.evidence.final_url, loaded.response.body[:_SIGNATURE_BYTES]
    else:
        url, start = loaded.final_url, b""
    found = find_route(url)
    if found and found[0].for_shells and not _is_shell(loaded):
        return None
    return found if found and re.search(found[0].signature, start) else None


def _is_shell(loaded: Page | ErrorPage) -> bool:
    """Whether the site kept its content back, behind a script, a bot check or a refusal."""
    if isinstance(loaded, ErrorPage):
        return loaded.http_status not in GONE_STATUSES
    document = loaded.evidence.document
    return document.kind is Kind.HTML and document.quality not in (Quality.GOOD, Quality.NOT_FOUND)


def _file_name(reply: HttpResponse) -> str:
    """Empty if the reply does not present itself as a file."""
    header = Message()
    header["content-disposition"] = reply.headers.get("content-disposition", "")[:1000]
    unnamed = "file" if header.get_content_disposition() == "attachment" else ""
    try:
        name = header.get_filename("")
    except (TypeError, ValueError):  # its parts or its character set make no sense
        return unnamed
    return abridge(one_line(name.encode(errors="replace").decode())) or unnamed


def _is_sign_in(page: Evidence) -> bool:
    """A service sends strangers elsewhere for that, or shows its form in place."""
    is_wall = page.document.quality is Quality.BLOCKED and not page.document.needs_script
    return is_wall or bool(_SIGN_IN_URL.match(page.final_url))


def _share(deadline: float, share: float) -> float:
    return deadline - (deadline - trio.current_time()) * (1 - share)


def _size(replies: Mapping[str, ApiReply]) -> int:
    return sum(len(reply.body) for reply in replies.values())


def _reason_to_stop(replies: Mapping[str, ApiReply]) -> str:
    if len(replies) >= MAX_SITE_REQUESTS:
        return f"one call sends at most {MAX_SITE_REQUESTS} requests"
    if _size(replies) > MAX_BODY_BYTES:
        return f"the replies passed the limit of {MAX_BODY_BYTES // MB} MB"
    return ""


def _page_itself(loaded: Page | ErrorPage, failed: _Failed | None) -> Page:
    """Returns or raises what the page gave, with a word on the reader that failed."""
    if failed and failed.was_wrong_guess(loaded):
        failed = None
    if isinstance(loaded, ErrorPage):
        if failed:
            loaded.failure = with_advice(loaded.failure, str(failed))
        raise loaded
    if failed and failed.route.is_share and _is_sign_in(loaded.evidence):
        raise not_shared(failed.address.url, loaded.evidence.document)
    # A shell is the same whether or not the item exists, so there the API's word is all we have.
    if not failed or (failed.not_found and not failed.route.page_lacks and not _is_shell(loaded)):
        return loaded
    lacks = failed.route.page_lacks and f", which may lack {failed.route.page_lacks}"
    warning = f"{failed} This is the page itself{lacks}."
    response = replace(loaded.response, headers=_NOT_CACHED)
    return replace(loaded.with_warnings(warning), response=response, reader_warnings=(warning,))
