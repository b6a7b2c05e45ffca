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
from odysseus_web_mcp.tools.replies import Reply
from odysseus_web_mcp.tools.search.arguments import parse_search
from odysseus_web_mcp.tools.search.call import WebSearch
from odysseus_web_mcp.tools.search.reply import search_failure


class Tools:
    """Runs a call by its tool's name, under a request id, and logs its outcome."""

    def __init__(self, system: System) -> None:
        self._system = system
        self._web_search = WebSearch(system)
        self._waiting = 0

    async def call(self, name: str, arguments: Mapping[str, object]) -> Reply:
        """Every failure, our own bugs too, comes back as a reply."""
        started = trio.current_time()
        self._waiting += 1
        with structlog.contextvars.bound_contextvars(request_id=os.urandom(6).hex()):
            outcome = "cancelled"
            reply: Reply = {}
            try:
                reply = await self._answer(name, arguments)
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

    async def _answer(self, name: str, arguments: Mapping[str, object]) -> Reply:
        try:
            if self._waiting > MAX_WAITING_CALLS:
                message = f"{MAX_WAITING_CALLS:,} calls are waiting. Try again when some are done."
                raise Failure(Code.BUSY, message)
            if name == "web_search":
                return await self._web_search(parse_search(arguments))
            if name == "web_fetch":
                return await web_fetch(self._system, parse_fetch(arguments))
            raise invalid(f"There is no tool `{name[:40]}`. Use web_search or web_fetch.")
        except Exception as error:
            return search_failure(error) if name == "web_search" else fetch_failure(error)
