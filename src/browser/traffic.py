"""Follows a page's requests: where its top frame has been, and what it still waits for.

It waits for data, scripts, style sheets, workers, and a WebSocket's first message. On a page that
looks whole, a long poll or a `fetch` whose result no script takes gets only a moment.
"""

import math
import re
import time
from collections.abc import Collection
from typing import NamedTuple
from urllib.parse import urlsplit

from playwright.async_api import Error, Frame, Page, Request, Response, WebSocket, Worker

from odysseus_web_mcp.browser.advice import not_a_page
from odysseus_web_mcp.browser.messages import NavigationFailed
from odysseus_web_mcp.messages.evidence import REDIRECT_STATUSES, Hop
from odysseus_web_mcp.messages.failures import too_many_redirects
from odysseus_web_mcp.messages.limits import MAX_REDIRECTS
from odysseus_web_mcp.net.lifetimes import stated_lifetime_s

HTML_TYPES = ("text/html", "application/xhtml+xml")
_BRINGS_TEXT = {"document", "script", "stylesheet", "xhr", "fetch", "eventsource"}
# Only its URL tells a long poll from slow data. It gets a moment, in case it has news already.
_LONG_POLL = re.compile(
    r"/(long[-_]?)?poll(ing)?(\.\w+)?/?(\?|$)|/cometd?\b|[?&]transport=(long)?polling",
    re.IGNORECASE,
)
_LONG_POLL_S = 0.15
_NO_DOCUMENT_STATUSES = (204, 205)


Work = Request | WebSocket | Worker


class Activity(NamedTuple):
    """What a page has done on the network since it was last asked."""

    requests: int  # those that are under way, or came and went
    may_bring_text: bool  # false if the page ignores the replies to all of those
    has_ignored_open: bool  # such a request is open, even if it no longer counts


class Traffic:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._under_way: set[Work] = set()
        self._started: set[Work] = set()
        self._began: dict[Work, float] = {}  # of each open request for data
        self.has_posted = False  # to its own server, which may have started a job
        self._navigation: Request | None = None  # of the top frame, until its reply comes
        self._redirects: list[Hop] = []  # of that navigation
        self.trail: list[Hop] = []  # the last is the document on show
        self.lifetime_s = math.inf  # the shortest that the page, its redirects or its data state
        self.file_url = ""  # where a script sent the page, that turned out to be no page
        self.bodiless = False  # an error status, with no page of the site's to go with it
        self.failure: Exception | None = None
        page.on("request", self._on_request)
        page.on("response", self._on_response)
        page.on("requestfinished", self._on_finished)
        page.on("requestfailed", self._on_failed)
        page.on("websocket", self._on_websocket)
        page.on("worker", self._on_worker)

    @property
    def navigating(self) -> bool:
        return self._navigation is not None or not self.trail

    @property
    def awaits_data(self) -> bool:
        return any(
            isinstance(work, Request) and work.resource_type in ("xhr", "fetch", "script")
            for work in self._under_way
        )

    @property
    def is_idle(self) -> bool:
        return not (self._started or self._under_way)

    def take_requests(self, long_polls: bool, ignored_urls: Collection[str] = ()) -> Activity:
        """`ignored_urls` are those that the top frame fetched without taking the result."""
        started, self._started = self._started, set()
        ignored = {
            work
            for work in started | self._under_way
            if isinstance(work, Request) and work.url in ignored_urls
            if work.resource_type == "fetch" and work.frame is self._page.main_frame
        }
        held_since = time.monotonic() - _LONG_POLL_S
        held = {
            work
            for work in self._under_way
            if isinstance(work, Request) and self._began.get(work, held_since) < held_since
            if work in ignored or (not long_polls and _LONG_POLL.search(work.url))
        }
        counted = started | (self._under_way - held)
        return Activity(len(counted), bool(counted - ignored), bool(ignored & self._under_way))

    def _on_request(self, request: Request) -> None:
        try:
            frame = request.frame
        except Error:
            return  # a service worker's
        if request.is_navigation_request() and frame is self._page.main_frame:
            self._navigation = request
            if request.redirected_from is None:
                self._redirects = []
            if len(self.trail) + len(self._redirects) > MAX_REDIRECTS:
                self._fail(too_many_redirects(request.url))
        if request.resource_type in _BRINGS_TEXT and self._is_read(frame, request):
            self._under_way.add(request)
            self._started.add(request)
            if request.resource_type in ("xhr", "fetch"):
                self._began[request] = time.monotonic()
                if request.method in ("POST", "PUT"):
                    own_host = urlsplit(self._page.url).hostname
                    self.has_posted |= urlsplit(request.url).hostname == own_host

    def _is_read(self, frame: Frame, request: Request) -> bool:
        """Frames of other origins are left out of the result, so nobody waits for them."""
        if frame is self._page.main_frame:
            return True
        url = request.url if request.is_navigation_request() else frame.url
        return not url.startswith("http") or urlsplit(url)[:2] == urlsplit(self._page.url)[:2]

    def _on_response(self, response: Response) -> None:
        request = response.request
        is_data = request.resource_type in ("xhr", "fetch") and request.method == "GET"
        if is_data or request is self._navigation:
            self.lifetime_s = min(self.lifetime_s, stated_lifetime_s(response.headers))
        if request is not self._navigation:
            return
        hop, headers = Hop(response.url, response.status), response.headers
        if hop.status in REDIRECT_STATUSES and "location" in headers:
            self._redirects.append(hop)
            return
        self._navigation = None
        if hop.status < 400 and not _is_page(response):
            self.file_url = hop.url
            if not self.trail:
                self._fail(not_a_page(hop.url))
            return
        self.trail += [*self._redirects, hop]
        self._under_way &= {response.request}  # the old document's are never reported as ended

    def _on_finished(self, request: Request) -> None:
        self._under_way.discard(request)
        self._began.pop(request, None)

    def _on_failed(self, request: Request) -> None:
        self._on_finished(request)
        if not request.is_navigation_request() or request.frame is not self._page.main_frame:
            return
        error = (request.failure or "").removeprefix("net::")
        answered = request is not self._navigation and bool(self.trail)
        if answered and self.trail[-1].status >= 400 and self.trail[-1].url == request.url:
            self.bodiless = error != "ERR_ABORTED" or self.bodiless
        elif error != "ERR_ABORTED":
            self._fail(NavigationFailed(request.url, error))
        elif request is self._navigation:
            # A download, a link to an app, or a script that changed its mind: the page stays.
            self._navigation = None
            if not self.trail:
                is_web = request.url.startswith(("http:", "https:"))
                self._fail(
                    not_a_page(request.url) if is_web else NavigationFailed(request.url, error)
                )

    def _on_websocket(self, socket: WebSocket) -> None:
        """It counts as a request until its first message."""
        self._under_way.add(socket)
        socket.once("framereceived", lambda _: self._under_way.discard(socket))
        socket.once("close", lambda _: self._under_way.discard(socket))

    def _on_worker(self, worker: Worker) -> None:
        self._under_way.add(worker)
        worker.once("close", lambda _: self._under_way.discard(worker))

    def _fail(self, failure: Exception) -> None:
        self.failure = self.failure or failure


def _is_page(response: Response) -> bool:
    """With no stated type, Chromium sniffs one, and the document itself tells us later."""
    headers = response.headers
    kind = headers.get("content-type", "").partition(";")[0].strip().lower()
    is_download = headers.get("content-disposition", "").lower().startswith("attachment")
    return (
        kind in ("", *HTML_TYPES)
        and not is_download
        and response.status not in _NO_DOCUMENT_STATUSES
    )
