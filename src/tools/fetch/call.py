"""`web_fetch`: fan out over the URLs, then share the reply's room among them."""

import math
from collections.abc import Sequence
from contextlib import suppress

import trio

from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.messages.evidence import Evidence
from odysseus_web_mcp.messages.failures import Failure
from odysseus_web_mcp.messages.limits import DEFAULT_REPLY_BYTES
from odysseus_web_mcp.messages.requests import Fetch, Fetched, Load
from odysseus_web_mcp.net.urls import parse_typed_url
from odysseus_web_mcp.tools.arguments import invalid
from odysseus_web_mcp.tools.fetch.arguments import FetchCall
from odysseus_web_mcp.tools.fetch.reply import Allowance, PageReply, shrink
from odysseus_web_mcp.tools.fetch.views import open_source
from odysseus_web_mcp.tools.replies import (
    Reply,
    compact,
    error_fields,
    size_of,
    timeout_at,
    wrap_up_by,
)

_SETTING = "WEB_MCP_FETCH_DEADLINE_S"
_BATCH_FIELDS_BYTES = 250


def fetch_failure(error: Exception, url: str = "") -> Reply:
    fields = {"exit_code": 1, "success": False, "url": url} | error_fields(error)
    return shrink(compact(fields | {"content": ""}), DEFAULT_REPLY_BYTES // 2)


async def web_fetch(system: System, call: FetchCall) -> Reply:
    seconds = system.settings.fetch_deadline_s
    deadline = trio.current_time() + seconds
    room = DEFAULT_REPLY_BYTES - (_BATCH_FIELDS_BYTES if call.is_batch else 0)
    whole = Allowance(call.max_chars or DEFAULT_REPLY_BYTES, None if call.max_chars else room)
    if not call.is_batch:
        item = _UrlRead(system, call, next(iter(call.urls), ""), deadline)
        await item.open(whole)
        return item.reply
    items = [_UrlRead(system, call, url, deadline) for url in call.urls]
    async with trio.open_nursery() as nursery:
        for item in items:
            nursery.start_soon(item.open, _part_of(whole, _amount(whole) // len(items)))
    with trio.move_on_at(deadline):  # out of time, the smaller replies are still valid
        await _share_unused_room(items, whole)
    results = [item.reply for item in items]
    if any(result["success"] for result in results):
        return {"exit_code": 0, "success": True, "results": results}
    error = results[0]["error"] | {
        "message": "Every URL failed: each entry of `results` gives its cause and the way out.",
        "retryable": any(result["error"]["retryable"] for result in results),
    }
    return {"exit_code": 1, "success": False, "error": error, "results": results}


class _UrlRead:
    """One URL of a call. Whatever goes wrong with it becomes its own reply."""

    def __init__(self, system: System, call: FetchCall, typed_url: str, deadline: float) -> None:
        self._system = system
        self._call = call
        self._typed_url = typed_url
        self._deadline = deadline
        self._url = ""
        self._page: PageReply | None = None
        self.reply: Reply = {}

    async def open(self, allowance: Allowance) -> None:
        deadline = wrap_up_by(self._deadline) if self._call.is_batch else self._deadline
        try:
            with timeout_at(deadline, self._system.settings.fetch_deadline_s, _SETTING):
                self._page = await self._open(deadline)
                self.reply = await self._page.build(allowance)
        except Exception as error:
            failure = fetch_failure(error, self._url)
            self.reply = shrink(failure, allowance.reply_bytes or DEFAULT_REPLY_BYTES)

    async def grow(self, allowance: Allowance) -> None:
        assert self._page is not None
        with suppress(Failure):
            self.reply = await self._page.build(allowance)

    async def _open(self, deadline: float) -> PageReply:
        system, call, fragment = self._system, self._call, ""
        if call.evidence_id:
            fetched = Fetched(await system.store.ask(Load(call.evidence_id)))
            _check_same_page(call.urls, fetched.kept.evidence)
        else:
            # A refused URL is echoed only if it can hold no password.
            self._url = "" if "@" in self._typed_url else self._typed_url
            url = parse_typed_url(self._typed_url, "urls" if call.is_batch else "url")
            self._url, fragment = str(url), url.fragment
            fetched = await system.fetch.ask(Fetch(str(url), deadline, call.render, call.fresh))
        source = await open_source(
            system, fetched, call.reading, deadline, fragment, call.max_chars
        )
        source.warnings += call.warnings
        return PageReply(source, self._url, system.extract, self._deadline)


def _amount(allowance: Allowance) -> int:
    """A batch shares bytes of the reply, or characters of content if the caller counts those."""
    return allowance.reply_bytes or allowance.chars


def _part_of(whole: Allowance, amount: int) -> Allowance:
    return Allowance(whole.chars, amount) if whole.reply_bytes else Allowance(amount, None)


async def _share_unused_room(items: Sequence[_UrlRead], whole: Allowance) -> None:
    """Gives the room that short pages did not use to the cut ones, the shortest first."""

    def used(item: _UrlRead) -> int:
        return size_of(item.reply) if whole.reply_bytes else len(item.reply["content"])

    cut = [item for item in items if item.reply.get("truncated")]
    cut.sort(key=lambda item: item.reply.get("total_chars", math.inf))
    left = _amount(whole) - sum(used(item) for item in items if item not in cut)
    for position, item in enumerate(cut):
        share = left // (len(cut) - position)
        if share > _amount(whole) // len(items):
            await item.grow(_part_of(whole, share))
        left -= used(item)


def _check_same_page(typed_urls: Sequence[str], evidence: Evidence) -> None:
    """A cursor may come with its own URL, but another URL is a mistake."""
    own = {evidence.url.partition("#")[0], evidence.final_url.partition("#")[0]}

    def is_own(url: str) -> bool:
        if url.endswith("…"):  # as a reply clipped it
            return any(href.startswith(url[:-1]) for href in own)
        return parse_typed_url(url).href in own

    if typed_urls and not any(map(is_own, typed_urls)):
        raise invalid("`cursor` belongs to another URL. Give only one of `url` and `cursor`.")
