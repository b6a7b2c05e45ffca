"""The RenderActor: pages in a real browser, whose every connection passes the guard.

Two pages render side by side, and one that has had its turn gives way to one that waits. A browser
that crashes or falls silent is replaced, and its pages get one more try, one at a time.
"""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

import trio

from odysseus_web_mcp.actors.mailbox import Mailbox
from odysseus_web_mcp.browser.advice import explain_network_error, unavailable
from odysseus_web_mcp.browser.link import BrowserLink, BrowserLost
from odysseus_web_mcp.browser.messages import PAGES_AT_ONCE, Launch, NavigationFailed
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.requests import Render, Rendered
from odysseus_web_mcp.messages.settings import Settings
from odysseus_web_mcp.net.browser_proxy import open_page_proxy, reserve_port
from odysseus_web_mcp.net.dialer import Dialer
from odysseus_web_mcp.net.urls import Url, parse_url
from odysseus_web_mcp.workers.child import Child, start_child

FAIR_TURN_S = 8.0  # past it, a page gives up its tab to one that is waiting


class RenderActor:
    """Starts the browser on first need, shares out its tabs, and replaces it if it crashes."""

    def __init__(
        self,
        settings: Settings,
        dialer: Dialer,
        start: Callable[[str], Awaitable[Child]] = start_child,
    ) -> None:
        self.mailbox = Mailbox[Render]()
        self._dialer = dialer
        self._start = start
        self._launch = Launch.of(settings)
        self._tabs = trio.CapacityLimiter(PAGES_AT_ONCE)
        self._second_try = trio.Lock()
        self._link: BrowserLink | None = None
        self._next_port: trio.socket.SocketType | None = None

    async def run(self) -> None:
        try:
            async with trio.open_nursery() as self._nursery:
                await self.mailbox.serve(self._handle, 10_000)
        finally:
            if self._next_port:
                self._next_port.close()

    async def _handle(self, request: Render) -> Rendered:
        url = _parse_web_url(request.url, Code.INVALID_ARGUMENT)  # Chromium would open file:// too
        async with self._tabs:
            with suppress(BrowserLost):
                return await self._render(url, request.deadline)
            # Another page may have caused the crash, so second tries run one at a time.
            async with self._second_try:
                with suppress(BrowserLost):
                    return await self._render(url, request.deadline)
        raise unavailable('The browser crashed or hung twice on this page. Try render "never".')

    async def _cancel_if_others_wait(self, turn: trio.CancelScope) -> None:
        await trio.sleep(FAIR_TURN_S)
        while not self._tabs.statistics().tasks_waiting:
            await trio.sleep(0.25)
        turn.cancel()

    def _browser(self) -> BrowserLink:
        if self._link is None or self._link.closed:
            self._link = BrowserLink(self._start, self._launch)
            # In a task of its own, so that a launch outlasts an impatient first caller.
            self._nursery.start_soon(self._link.run)
        return self._link

    async def _render(self, url: Url, deadline: float) -> Rendered:
        outcome: Rendered | Exception = Failure(
            Code.TIMEOUT,
            f"The page was still loading after {FAIR_TURN_S:.0f} s, and others were waiting for "
            "the browser. Try it again alone.",
        )
        browser = self._browser()
        reserved, self._next_port = self._next_port, None
        async with open_page_proxy(self._dialer, reserved) as proxy, trio.open_nursery() as turn:
            try:
                await browser.launched()
                turn.start_soon(self._cancel_if_others_wait, turn.cancel_scope)
                outcome = await browser.render(str(url), proxy.port, deadline)
            except Exception as error:
                outcome = error  # raised outside, or the nurseries would wrap it
            turn.cancel_scope.cancel()
        await self._prepare_next(browser)
        if isinstance(outcome, NavigationFailed):
            url = _parse_web_url(outcome.url, Code.BLOCKED_DESTINATION)
            raise proxy.failure_for(url) or explain_network_error(url.href, url.host, outcome.error)
        if isinstance(outcome, Exception):
            raise outcome
        for visited in (*(hop.url for hop in outcome.redirects), outcome.final_url):
            _parse_web_url(visited, Code.BLOCKED_DESTINATION)
        return replace(outcome, warnings=(*outcome.warnings, *proxy.warnings()))

    async def _prepare_next(self, browser: BrowserLink) -> None:
        """Opening a tab takes half the time of a simple page, so open the next one in advance."""
        if self.mailbox.handling == 1 and not browser.closed and not self._next_port:
            self._next_port = await reserve_port()
            browser.prepare(self._next_port.getsockname()[1])


def _parse_web_url(text: str, code: Code) -> Url:
    try:
        return parse_url(text)
    except ValueError as error:
        subject = "The URL" if code is Code.INVALID_ARGUMENT else "The page leads to a URL that"
        raise Failure(code, f"{subject} {error}. Use another source.") from None
