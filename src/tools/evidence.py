"""Stored evidence, whole: the resource `evidence://<id>`, and `evidence show`."""

import json

import trio

from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.messages.documents import Kind
from odysseus_web_mcp.messages.excerpts import Reading
from odysseus_web_mcp.messages.requests import Fetched, Load
from odysseus_web_mcp.text.dates import iso_moment
from odysseus_web_mcp.tools.fetch.cursors import parse_evidence_id
from odysseus_web_mcp.tools.fetch.reply import Allowance, PageReply
from odysseus_web_mcp.tools.fetch.source import EVERYTHING, Source
from odysseus_web_mcp.tools.replies import Reply, timeout_at
from odysseus_web_mcp.tools.search.reply import fit_bytes


async def read_evidence(system: System, name: str, max_bytes: int | None = None) -> Reply:
    """A search as it was answered, or a page's reply with all the main text that fits."""
    seconds = system.settings.fetch_deadline_s
    deadline = trio.current_time() + seconds
    with timeout_at(deadline, seconds, "WEB_MCP_FETCH_DEADLINE_S"):
        kept = await system.store.ask(Load(parse_evidence_id(name)))
        document = kept.evidence.document
        if document.kind is Kind.JSON and not kept.evidence.url:
            head = {
                "exit_code": 0,
                "evidence_id": kept.id,
                "fetched_at": iso_moment(kept.fetched_at),
            }
            search = head | dict(json.loads(document.main.content))
            return fit_bytes(search, max_bytes) if max_bytes else search
        source = Source(system, Fetched(kept), Reading(), deadline)
        await source.open(EVERYTHING)
        return await PageReply(source, "").build(Allowance(EVERYTHING, max_bytes))
