"""`web_fetch`: fan out over the URLs, then share the reply's room among them."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce

import trio

from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.messages.evidence import Evidence
from odysseus_web_mcp.messages.excerpts import Reading, View
from odysseus_web_mcp.messages.failures import Failure
from odysseus_web_mcp.messages.limits import DEFAULT_REPLY_BYTES
from odysseus_web_mcp.messages.requests import Fetch, Fetched, Load
from odysseus_web_mcp.net.urls import Url, parse_typed_url
from odysseus_web_mcp.tools.arguments import invalid
from odysseus_web_mcp.tools.fetch import pictures
from odysseus_web_mcp.tools.fetch.arguments import FetchCall
from odysseus_web_mcp.tools.fetch.changes import load_earlier, open_changes
from odysseus_web_mcp.tools.fetch.fragments import start_at
from odysseus_web_mcp.tools.fetch.members import Target, enter_archive
from odysseus_web_mcp.tools.fetch.reply import Allowance, PageReply, shrink
from odysseus_web_mcp.tools.fetch.site import SiteSearch
from odysseus_web_mcp.tools.fetch.source import Source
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
_FURTHER_URL_BYTES = 3000


def fetch_failure(error: Exception, url: str = "") -> Reply:
    fields = {"exit_code": 1, "success": False, "url": url} | error_fields(error)
    return shrink(compact(fields | {"content": ""}), DEFAULT_REPLY_BYTES // 2)


async def web_fetch(system: System, call: FetchCall, max_bytes: int | None = None) -> Reply:
    """`max_bytes` caps the reply, whatever `max_chars` says."""
    deadline = trio.current_time() + system.settings.fetch_deadline_s
    default = DEFAULT_REPLY_BYTES
    if call.is_batch:
        default += _FURTHER_URL_BYTES * (len(call.urls) - 1)
    if not call.max_chars:
        max_bytes = min(max_bytes or default, default)
    chars = call.max_chars or default
    if not call.is_batch:
        item = _UrlRead(system, call, next(iter(call.urls), ""), deadline)
        await item.open(Allowance(chars, max_bytes))
        await item.add_picture()
        return item.reply
    items = [_UrlRead(system, call, url, deadline) for url in call.urls]
    whole = Allowance(chars, max_bytes and max_bytes - _BATCH_FIELDS_BYTES, links_wait=True)
    async with trio.open_nursery() as nursery:
        for item in items:
            nursery.start_soon(item.open, _share(whole, len(items)))
    with trio.move_on_at(deadline):  # out of time, the smaller replies are still valid
        await _share_unused_room(items, whole)
    if whole.reply_bytes:
        _add_links(items, whole.reply_bytes)
    has_picture = False
    for item in items:
        if has_picture and "image" in item.reply:
            item.reply = pictures.without_picture(item.reply, "Fetch it alone for its picture.")
        await item.add_picture()
        has_picture |= "image" in item.reply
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

    async def add_picture(self) -> None:
        """Fills in the reply's `image`, if it has one."""
        if "image" not in self.reply:
            return
        source, field = self._source, self.reply["image"]
        try:
            with timeout_at(self._deadline, self._system.settings.fetch_deadline_s, _SETTING):
                field = await pictures.draw(self._system, source, field, self._deadline)
            self.reply["image"] = field
        except Exception as error:
            if pictures.is_only_a_picture(source):
                self.reply = fetch_failure(error, self._url)
            else:
                self.reply = pictures.without_picture(self.reply, "The page could not be drawn.")

    async def grow(self, allowance: Allowance) -> None:
        assert self._page is not None
        with suppress(Failure):
            self.reply = await self._page.build(allowance)

    def add_links(self, spare_bytes: int) -> None:
        if self._page and self.reply["success"]:
            self.reply = self._page.add_links(self.reply, size_of(self.reply) + spare_bytes)

    def _parse_url(self) -> Url:
        # A refused URL is echoed only if it can hold no password.
        self._url = "" if "@" in self._typed_url else self._typed_url
        url = parse_typed_url(self._typed_url, "urls" if self._call.is_batch else "url")
        self._url = str(url)
        return url

    async def _open_site(self, deadline: float) -> PageReply:
        system, call = self._system, self._call
        if call.evidence_id:
            url = (await system.store.ask(Load(call.evidence_id))).evidence.url
        else:
            url = self._parse_url().href
        if not url:
            raise invalid(
                'View "site" takes the evidence_id of a page, and this one is a search\'s.'
            )
        listing = await SiteSearch(system, call, deadline).run(url)
        self._source = Source(system, listing, Reading(), deadline)
        await self._source.open()
        self._source.warnings += call.warnings
        return PageReply(self._source, self._url)

    async def _open(self, deadline: float) -> PageReply:
        if self._call.reading.view is View.SITE:
            return await self._open_site(deadline)
        system, call, fragment = self._system, self._call, ""
        since = call.reading.since
        earlier = await load_earlier(system, since) if since else None
        if call.evidence_id:
            fetched = Fetched(await system.store.ask(Load(call.evidence_id)))
            _check_same_page(call.urls, fetched.kept.evidence)
        else:
            url = self._parse_url()
            fragment = url.fragment
            fetched = await system.fetch.ask(Fetch(str(url), deadline, call.render, call.fresh))
        target = Target(fetched, call.reading, fragment, earlier)
        fetched, reading, fragment, earlier = await enter_archive(system, target, deadline)
        source = Source(system, fetched, reading, deadline)
        if earlier:
            if fragment:
                source.warnings.append(f"#{fragment[:80]} was not used: `since` compares it all.")
            await open_changes(system, earlier, source, deadline)
        else:
            start_at(source, fragment)
            await source.open(call.max_chars or DEFAULT_REPLY_BYTES)
        if call.start_index and source.total_chars and call.start_index >= source.total_chars:
            source.warnings.append("`start_index` is past the end of the text: see `total_chars`.")
        source.warnings += call.warnings
        self._source = source
        return PageReply(source, self._url, with_picture=True)


def _share(room: Allowance, pages: int) -> Allowance:
    reply_bytes = room.reply_bytes and max(1, room.reply_bytes // pages)
    return replace(room, chars=room.chars // pages, reply_bytes=reply_bytes)


def _less(room: Allowance, reply: Reply) -> Allowance:
    reply_bytes = room.reply_bytes and max(1, room.reply_bytes - size_of(reply))
    return replace(room, chars=room.chars - len(reply["content"]), reply_bytes=reply_bytes)


async def _share_unused_room(items: Sequence[_UrlRead], whole: Allowance) -> None:
    """Gives the room that short pages did not use to the cut ones, the shortest first."""
    cut = [item for item in items if item.reply.get("truncated")]
    cut.sort(key=lambda item: item.reply.get("total_chars", math.inf))
    first = _share(whole, len(items))
    left = reduce(_less, (item.reply for item in items if item not in cut), whole)
    for position, item in enumerate(cut):
        share = _share(left, len(cut) - position)
        if share.chars > first.chars or (share.reply_bytes or 0) > (first.reply_bytes or 0):
            await item.grow(share)
        left = _less(left, item.reply)


def _add_links(items: Sequence[_UrlRead], max_bytes: int) -> None:
    """Shares out the room that the content left."""
    spare = max_bytes - sum(size_of(item.reply) for item in items)
    for position, item in enumerate(items):
        before = size_of(item.reply)
        item.add_links(max(0, spare) // (len(items) - position))
        spare -= size_of(item.reply) - before


def _check_same_page(typed_urls: Sequence[str], evidence: Evidence) -> None:
    """A cursor may come with its own URL, but another URL is a mistake."""
    own = {evidence.url.partition("#")[0], evidence.final_url.partition("#")[0]}

    def is_own(url: str) -> bool:
        if url.endswith("…"):  # as a reply clipped it
            return any(href.startswith(url[:-1]) for href in own)
        return parse_typed_url(url).href in own

    if typed_urls and not any(map(is_own, typed_urls)):
        raise invalid("`cursor` belongs to another URL. Give only one of `url` and `cursor`.")
