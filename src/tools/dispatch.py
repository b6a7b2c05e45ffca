"""The two tools, whoever calls them: an MCP host, the command line or a Python program."""

import os
from collections.abc import Mapping

import structlog
import trio

from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.events import log
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.limits import MAX_WAITING_CALLS
from odysseus_web_mcp.tools.arguments import invalid
from odysseus_web_mcp.tools.fetch.arguments import parse_fetch
from odysseus_web_mcp.tools.fetch.call import fetch_failure, web_fetch
from odysseus_web_mcp.tools.fetch.pictures import take_picture
from odysseus_web_mcp.tools.fetch.reply import shrink
from odysseus_web_mcp.tools.fetch.whole import fetch_whole
from odysseus_web_mcp.tools.replies import Reply, size_of
from odysseus_web_mcp.tools.search.arguments import parse_search
from odysseus_web_mcp.tools.search.call import WebSearch
from odysseus_web_mcp.tools.search.reply import fit_bytes, search_failure

_UNREACHABLE = (Code.DNS_FAILURE, Code.CONNECTION_FAILED, Code.TIMEOUT, Code.PROVIDERS_FAILED)


class Tools:
    """Runs a call by its tool's name, under a request id, and logs its outcome."""

    def __init__(self, system: System) -> None:
        self._system = system
        self._web_search = WebSearch(system)
        self._waiting = 0

    async def call(
        self,
        name: str,
        arguments: Mapping[str, object],
        max_bytes: int | None = None,
        is_whole: bool = False,
    ) -> Reply:
        """Every failure, our own bugs too, comes back as a reply of at most `max_bytes`."""
        started = trio.current_time()
        self._waiting += 1
        with structlog.contextvars.bound_contextvars(request_id=os.urandom(6).hex()):
            outcome = "cancelled"
            reply: Reply = {}
            try:
                reply = await self._answer(name, arguments, max_bytes, is_whole)
                self._mention_unused_proxy(reply)
                outcome = reply["error"]["code"] if reply["exit_code"] else "ok"
                return reply
            finally:
                self._waiting -= 1
                # No URL, query or message: they can hold secrets and page content.
                log.info(
                    "call",
                    tool=name[:40],
                    outcome=outcome,
                    ms=round((trio.current_time() - started) * 1000),
                    **{key: reply[key] for key in ("cache", "evidence_id") if key in reply},
                )

    def _mention_unused_proxy(self, reply: Reply) -> None:
        """On a network that allows only its proxy, every connection fails or hangs."""
        variable = self._system.settings.unused_proxy_variable
        if variable and reply["exit_code"] and reply["error"]["code"] in _UNREACHABLE:
            reply["error"]["message"] += (
                f" {variable} is set, but not used: if this network needs that proxy, the user "
                "can set WEB_MCP_PROXY to it."
            )

    async def _answer(
        self, name: str, arguments: Mapping[str, object], max_bytes: int | None, is_whole: bool
    ) -> Reply:
        try:
            if self._waiting > MAX_WAITING_CALLS:
                message = f"{MAX_WAITING_CALLS:,} calls are waiting. Try again when some are done."
                raise Failure(Code.BUSY, message)
            if name == "web_search":
                reply = await self._web_search(parse_search(arguments))
            elif name == "web_fetch" and is_whole:
                reply = await fetch_whole(self._system, parse_fetch(arguments))
            elif name == "web_fetch":
                reply = await web_fetch(self._system, parse_fetch(arguments), max_bytes)
            else:
                raise invalid(no_such_tool(name))
        except Exception as error:
            reply = _failure(name, error)
        return _within(name, reply, max_bytes) if max_bytes else reply


def no_such_tool(name: str) -> str:
    return f"There is no tool `{name[:40]}`. Use web_search or web_fetch."


def _failure(tool: str, error: Exception) -> Reply:
    return search_failure(error) if tool == "web_search" else fetch_failure(error)


def _within(tool: str, reply: Reply, max_bytes: int) -> Reply:
    """A page's text was cut to fit already. Searches are cached at full size, so they fit here."""
    picture = take_picture(reply)  # it travels beside the text, and does not count
    if size_of(reply) > max_bytes:
        reply = fit_bytes(reply, max_bytes) if reply.get("sources") else shrink(reply, max_bytes)
    if size_of(reply) <= max_bytes:
        if picture:
            field, data = picture
            field["data"] = data
        return reply
    message = (
        f"This reply can't fit the host's limit of {max_bytes:,} bytes (WEB_MCP_MAX_REPLY_BYTES). "
        "Ask for fewer URLs or shorter queries in one call."
    )
    return _failure(tool, Failure(Code.TOO_LARGE, message))
