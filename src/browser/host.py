"""A running Chromium: opens pages on request, and watches its health and memory."""

import asyncio
import os
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from playwright.async_api import Browser, CDPSession, Error, async_playwright

from odysseus_web_mcp.browser.advice import unavailable
from odysseus_web_mcp.browser.janitor import Janitor
from odysseus_web_mcp.browser.launch import launch
from odysseus_web_mcp.browser.memory import MAX_PAGES_BYTES, kill_largest
from odysseus_web_mcp.browser.messages import (
    PAGES_AT_ONCE,
    Abandon,
    Finished,
    Heartbeat,
    Launch,
    Launched,
    NavigationFailed,
    Open,
    Prepare,
)
from odysseus_web_mcp.browser.page import PageCrashed, Tab, open_tab, read_page
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.limits import MB
from odysseus_web_mcp.messages.requests import Rendered
from odysseus_web_mcp.workers.wire import WorkerBug

Send = Callable[[object], None]

_UNLOADED_TYPES = ("Image", "Media", "Font")
_CHECK_EVERY_S = 0.2
_TAB_S = 15.0


async def host_browser(
    wanted: Launch, janitor: Janitor, inbox: asyncio.Queue[object], send: Send
) -> None:
    """Returns or raises when the browser is of no more use."""
    playwright = await async_playwright().start()
    browser, unsandboxed_because = await launch(playwright.chromium, wanted, janitor.scratch)
    host = _Host(browser, await browser.new_browser_cdp_session(), send)
    for pid in await host.process_ids("browser"):
        janitor.watch(pid)
    await host.refuse_images_media_and_fonts()
    send(Launched(browser.version, unsandboxed_because))
    await host.serve(inbox)


class _Host:
    def __init__(self, browser: Browser, devtools: CDPSession, send: Send) -> None:
        self._browser = browser
        self._devtools = devtools
        self._send = send
        self._abandoned: dict[int, asyncio.Event] = {}  # by open page
        self._prepared: dict[int, asyncio.Task[Tab]] = {}  # by proxy port
        # The server counts a page as done before its tab has closed and freed its memory.
        self._tabs = asyncio.Semaphore(PAGES_AT_ONCE)
        self._kills = 0

    async def process_ids(self, kind: str) -> list[int]:
        reply = await self._devtools.send("SystemInfo.getProcessInfo")
        return [process["id"] for process in reply["processInfo"] if process["type"] == kind]

    async def refuse_images_media_and_fonts(self) -> None:
        """For the whole browser, so that frames in other processes are covered too."""

        async def allow_or_refuse(paused: dict[str, Any]) -> None:
            request = {"requestId": paused["requestId"]}
            is_icon = paused["request"]["headers"].get("Accept", "").startswith("image/")
            with suppress(Error):
                if is_icon or paused["resourceType"] in _UNLOADED_TYPES:
                    request["errorReason"] = "BlockedByClient"
                    await self._devtools.send("Fetch.failRequest", request)
                else:
                    await self._devtools.send("Fetch.continueRequest", request)

        self._devtools.on("Fetch.requestPaused", allow_or_refuse)
        patterns = [{"resourceType": name} for name in (*_UNLOADED_TYPES, "Other")]
        await self._devtools.send("Fetch.enable", {"patterns": patterns})

    async def serve(self, inbox: asyncio.Queue[object]) -> None:
        self._browser.on("disconnected", lambda _: os._exit(1))
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._watch())
            while True:
                message = await inbox.get()
                if isinstance(message, Open | Prepare):
                    port = message.proxy_port
                    opening = self._prepared.pop(port, None)
                    opening = opening or tasks.create_task(self._open_tab(port))
                    while self._prepared:  # for a caller that gave up before it sent `Open`
                        tasks.create_task(self._close_tab(self._prepared.popitem()[1]))
                    if isinstance(message, Prepare):
                        self._prepared[port] = opening
                    else:
                        self._abandoned[message.page] = asyncio.Event()
                        tasks.create_task(self._visit(message, opening))
                elif isinstance(message, Abandon) and message.page in self._abandoned:
                    self._abandoned[message.page].set()

    async def _watch(self) -> None:
        while True:
            self._kills += kill_largest(await self.process_ids("renderer"))
            self._send(Heartbeat())
            for _ in range(round(1 / _CHECK_EVERY_S)):
                await asyncio.sleep(_CHECK_EVERY_S)
                if self._abandoned:
                    break

    async def _open_tab(self, proxy_port: int) -> Tab:
        """If a tab won't open or close, the error ends the worker, and a new one takes over."""
        await self._tabs.acquire()
        return await asyncio.wait_for(open_tab(self._browser, proxy_port), _TAB_S)

    async def _close_tab(self, opening: asyncio.Task[Tab]) -> None:
        await asyncio.wait_for((await opening).page.context.close(), _TAB_S)
        self._tabs.release()

    async def _visit(self, order: Open, opening: asyncio.Task[Tab]) -> None:
        deadline = asyncio.get_running_loop().time() + order.seconds
        tab = await opening
        kills = self._kills
        reading = asyncio.create_task(read_page(tab, order.url, deadline))
        abandoned = asyncio.create_task(self._abandoned[order.page].wait())
        await asyncio.wait((reading, abandoned), return_when=asyncio.FIRST_COMPLETED)
        if reading.done():
            outcome = _outcome(reading, self._kills > kills)
            await self.process_ids("browser")  # raises if all of Chromium crashed, not this page
            self._send(Finished(order.page, outcome))
        reading.cancel()
        abandoned.cancel()
        await self._close_tab(opening)
        del self._abandoned[order.page]


def _outcome(reading: asyncio.Task[Rendered], memory_ran_out: bool) -> Rendered | Exception:
    try:
        return reading.result()
    except (Failure, NavigationFailed) as failure:
        return failure
    except (PageCrashed, Error):
        if memory_ran_out:
            limit = f"the limit of {MAX_PAGES_BYTES // MB} MB of memory"
            return Failure(Code.TOO_LARGE, f'The page went past {limit}. Try render "never".')
        return unavailable('The page crashed or closed its browser tab. Try render "never".')
    except Exception as error:
        # The place, but not the message, which may quote the page.
        place = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{os.path.basename(place.filename)}:{place.lineno}"
        return WorkerBug(f"{type(error).__name__} at {where}")
