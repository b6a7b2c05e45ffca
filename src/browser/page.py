"""One page, from its URL to its settled DOM.

A page that looks whole has its clocks moved on to its next timer, so a heartbeat costs little. It
goes back to real time if a request follows, or if it posts to its own host, since the server's
clock did not move. A script that never pauses is stopped, and what it had built is read.
"""

import asyncio
import json
import math
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, CDPSession, Error, Page

from odysseus_web_mcp.browser.advice import not_a_page
from odysseus_web_mcp.browser.launch import NO_BYPASS, PROXY_HOST
from odysseus_web_mcp.browser.messages import NavigationFailed
from odysseus_web_mcp.browser.settling import LITTLE_TEXT, PageSample, Settling
from odysseus_web_mcp.browser.traffic import HTML_TYPES, Activity, Traffic
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.limits import MAX_BODY_BYTES, MAX_URL_CHARS, MB
from odysseus_web_mcp.messages.requests import Rendered


def _script(name: str) -> str:
    return Path(__file__).with_name(f"{name}.js").read_text("utf-8")


_INIT_SCRIPT = _script("dialogs") + _script("timers") + _script("fetches")
_SAMPLE = f"(() => {{{_script('tree')}\n{_script('sample')}\nreturn sample();}})()"
_SNAPSHOT = (
    f"(() => {{{_script('tree')}\n{_script('snapshot')}\nreturn snapshot({MAX_BODY_BYTES});}})()"
)

STUCK_S = 6.0  # a page that answers nothing for this long is in an endless script
_SAMPLE_EVERY_S = 0.035
_SNAPSHOT_RESERVE_S = 1.5
_UNSETTLED = "The page was still loading when it was read, so parts may be missing."
_UNANSWERED = "The page still had a request open when it was read: late data may be missing."
_STOPPED = "The page's scripts never paused and were stopped, so parts may be missing."


class PageCrashed(Exception):
    """The tab crashed or was closed."""


class _DocumentChanged(Exception):
    """It went away while a script of ours ran in it."""


@dataclass(frozen=True, slots=True)
class Tab:
    """Blank, in a context of its own, and used for one page."""

    page: Page
    devtools: CDPSession
    frame_id: str


async def open_tab(browser: Browser, proxy_port: int) -> Tab:
    context = await browser.new_context(
        proxy={"server": f"http://{PROXY_HOST}:{proxy_port}", "bypass": NO_BYPASS},
        accept_downloads=False,
        service_workers="block",
        viewport={"width": 1280, "height": 1200},  # tall, for parts that load once in view
    )
    await context.add_init_script(_INIT_SCRIPT)
    page = await context.new_page()
    context.on("page", _close_pop_up)
    devtools = await context.new_cdp_session(page)
    tree = await devtools.send("Page.getFrameTree")
    return Tab(page, devtools, tree["frameTree"]["frame"]["id"])


async def read_page(tab: Tab, url: str, deadline: float) -> Rendered:
    """`deadline` is on asyncio's clock."""
    try:
        async with asyncio.timeout_at(deadline):
            return await _Visit(tab).read(url, deadline)
    except TimeoutError:
        raise _timed_out() from None


async def _close_pop_up(page: Page) -> None:
    with suppress(Error):
        await page.close()


def _timed_out() -> Failure:
    message = 'The page showed nothing in the browser in time. Try again, or with render "never".'
    return Failure(Code.TIMEOUT, message)


class _Visit:
    """Opens a URL in a tab, waits for it to settle, and takes its snapshot."""

    def __init__(self, tab: Tab) -> None:
        self._page = page = tab.page
        self._devtools = tab.devtools
        self._frame_id = tab.frame_id
        self._traffic = Traffic(page)
        self._now = asyncio.get_running_loop().time
        self._crashed = False
        self._may_skip = True
        self._sampled_at = self._now()
        page.on("crash", self._on_crash)
        page.on("close", self._on_crash)

    def _on_crash(self, _page: Page) -> None:
        self._crashed = True

    async def read(self, url: str, deadline: float) -> Rendered:
        stop_at = deadline - min(_SNAPSHOT_RESERVE_S, (deadline - self._now()) / 3)
        # The outcome of this, and of each navigation that scripts start, reaches us as traffic.
        opening = asyncio.create_task(self._open(url))
        try:
            while True:
                warning = await self._wait(stop_at)
                if self._traffic.bodiless:
                    return self._result(b"", "", "")
                with suppress(_DocumentChanged):
                    return await self._snapshot(warning)
        finally:
            opening.cancel()

    async def _open(self, url: str) -> None:
        with suppress(Error):
            await self._page.goto(url, wait_until="commit", timeout=0)

    def _check(self) -> None:
        if self._traffic.failure:
            raise self._traffic.failure
        if self._crashed:
            raise PageCrashed

    async def _wait(self, stop_at: float) -> str:
        """Returns a warning if the page did not settle. A sample may hang, so it has a task."""
        settling = asyncio.create_task(self._settle())
        try:
            while True:
                await asyncio.wait([settling], timeout=_SAMPLE_EVERY_S)
                self._check()
                if settling.done():
                    return settling.result()
                if self._traffic.navigating:
                    self._sampled_at = self._now()
                silent_s = self._now() - self._sampled_at
                if self._traffic.bodiless or silent_s > STUCK_S or self._now() >= stop_at:
                    break
        finally:
            settling.cancel()
        if not self._traffic.trail:
            raise _timed_out()
        with suppress(Error):
            if self._traffic.navigating:
                await self._devtools.send("Page.stopLoading")
            if await self._stop_scripts():
                return _STOPPED
        return _UNSETTLED

    async def _settle(self) -> str:
        documents, settling = 0, Settling(self._now())
        seen = 0, False
        while True:
            started = self._now()
            if not self._traffic.navigating:
                if documents != len(self._traffic.trail):
                    documents, settling = len(self._traffic.trail), Settling(started)
                with suppress(_DocumentChanged):
                    sample = await self._sample(*seen)
                    seen = sample.fingerprint, sample.waiting
                    activity = await self._activity(sample)
                    settled = settling.has_settled(started, sample, activity.requests)
                    if settled and not self._traffic.navigating:
                        return self._warning(settling, sample)
                    await self._skip_ahead(settling, sample, activity)
                self._sampled_at = self._now()
            # Looking at a large page takes long, and must leave the page time for its own work.
            await asyncio.sleep(min(max(_SAMPLE_EVERY_S, self._now() - started), 0.25))

    async def _activity(self, sample: PageSample) -> Activity:
        """If the page looks whole, a long poll or a reply that it ignores is not waited for."""
        urls: object = None
        if sample.looks_whole and not self._traffic.is_idle:
            call = "globalThis[Symbol.for('fetches')].ignored()"
            with suppress(_DocumentChanged):
                urls = await self._evaluate(call, isolated=False)
        ignored = set(map(str, urls)) if isinstance(urls, list) else set()
        return self._traffic.take_requests(not sample.looks_whole, ignored)

    async def _skip_ahead(self, settling: Settling, sample: PageSample, activity: Activity) -> None:
        """Moves the page's clocks to its next timer, if we would wait for nothing else."""
        if activity.may_bring_text and settling.skipped_s and self._may_skip:
            # A server's clock did not move, so this request may have come too soon for its data.
            self._may_skip = False
            await self._timers("forgetRuns")
        may_skip = self._may_skip and self._traffic.trail[-1].status == 200
        # After a post, the next timer may be there to give the server time for its job.
        is_busy = activity.requests or activity.has_ignored_open or self._traffic.has_posted
        seconds = settling.skip(sample) if may_skip and not is_busy else 0
        if seconds:
            await self._timers("skip", math.ceil(seconds * 1000))

    async def _timers(self, action: str, *values: object) -> Any:
        """Calls `timers.js`, which runs among the page's own scripts."""
        with suppress(_DocumentChanged):
            call = f"globalThis[Symbol.for('timers')].{action}(...{json.dumps(values)})"
            return await self._evaluate(call, isolated=False)
        return None

    def _warning(self, settling: Settling, sample: PageSample) -> str:
        """An open request may be a long poll, or slow data that we gave up on."""
        awaits_data = self._traffic.awaits_data
        if settling.looks_unfinished or (awaits_data and sample.chars < LITTLE_TEXT):
            return _UNSETTLED
        return _UNANSWERED if awaits_data else ""

    async def _sample(self, fingerprint: int, waiting: bool) -> PageSample:
        # Timers first: whatever one does after this question shows in the text or the traffic.
        timer_ms = await self._timers("next", fingerprint, waiting)
        seen = await self._evaluate(_SAMPLE)
        if seen.pop("type") not in HTML_TYPES and self._traffic.trail[-1].status < 400:
            raise not_a_page(self._traffic.file_url or self._traffic.trail[-1].url)
        refresh_ms = seen.pop("refreshMs")
        waits_ms = [ms for ms in (timer_ms, refresh_ms) if isinstance(ms, int | float)]
        # A refresh keeps to the real clock, and a bot check compares the page's with its own.
        if seen.pop("hasBotCheck") or refresh_ms is not None:
            self._may_skip = False
        return PageSample(**seen, next_timer_s=min(waits_ms, default=math.inf) / 1000)

    async def _stop_scripts(self) -> bool:
        """Returns whether one had to be interrupted."""
        await self._devtools.send("Emulation.setScriptExecutionDisabled", {"value": True})
        answer = asyncio.create_task(self._devtools.send("Runtime.evaluate", {"expression": "0"}))
        interruptions: list[asyncio.Task[Any]] = []
        try:
            while not (await asyncio.wait([answer], timeout=0.2))[0]:
                self._check()
                interrupting = self._devtools.send("Runtime.terminateExecution")
                interruptions.append(asyncio.create_task(interrupting))
        finally:
            for task in (answer, *interruptions):
                task.cancel()
        return bool(interruptions)

    async def _snapshot(self, warning: str) -> Rendered:
        documents = len(self._traffic.trail)
        taking = asyncio.create_task(self._evaluate(_SNAPSHOT))
        try:
            while not (await asyncio.wait([taking], timeout=_SAMPLE_EVERY_S))[0]:
                self._check()
        finally:
            taking.cancel()
        taken = taking.result()
        self._check()
        if documents != len(self._traffic.trail):
            raise _DocumentChanged
        if taken["url"].startswith("chrome-error:"):
            # No request failed, so Chromium refused to make one.
            raise NavigationFailed(self._traffic.trail[-1].url, "ERR_BLOCKED_BY_ADMINISTRATOR")
        html = taken["html"].encode("utf-8", "replace")
        if taken["tooLarge"] or len(html) > MAX_BODY_BYTES:
            limit = f"the limit of {MAX_BODY_BYTES // MB} MB"
            raise Failure(Code.TOO_LARGE, f"The rendered page is past {limit}. Use another source.")
        if warning and not taken["hasText"] and self._traffic.trail[-1].status < 400:
            raise _timed_out()
        return self._result(html, taken["url"], warning)

    def _result(self, html: bytes, shown_url: str, warning: str) -> Rendered:
        *redirects, last = self._traffic.trail
        warnings = [warning] if warning else []
        file_url = self._traffic.file_url
        if file_url:
            warnings.append(f"The page tried to open a file: {file_url[:300]}")
        # A script may have changed the address without loading anything.
        usable = shown_url.startswith(("http:", "https:")) and len(shown_url) <= MAX_URL_CHARS
        return Rendered(
            final_url=shown_url if usable else last.url,
            status=last.status,
            html=html,
            redirects=tuple(redirects),
            warnings=tuple(warnings),
            lifetime_s=self._traffic.lifetime_s,
            finished=warning not in (_UNSETTLED, _STOPPED),
        )

    async def _evaluate(self, expression: str, *, isolated: bool = True) -> Any:
        """Not Playwright's `evaluate`, which counts as a user's gesture and so allows pop-ups.

        In an isolated world, the page's scripts can't change what ours do.
        """
        call: dict[str, Any] = {"expression": expression, "returnByValue": True}
        try:
            if isolated:
                world = {"frameId": self._frame_id, "worldName": "reader"}
                made = await self._devtools.send("Page.createIsolatedWorld", world)
                call["contextId"] = made["executionContextId"]
            reply = await self._devtools.send("Runtime.evaluate", call)
        except Error:
            raise _DocumentChanged from None
        if "exceptionDetails" in reply:
            raise _DocumentChanged
        return reply["result"].get("value")
