"""`web_search`: the cache, the races, grounding and the evidence."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import trio

from odysseus_web_mcp.actors.shared_calls import SharedCalls
from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.messages.documents import Document, Kind, Quality, Text
from odysseus_web_mcp.messages.evidence import CacheEntry, Evidence, Kept, Validators, cache_key
from odysseus_web_mcp.messages.requests import Keep, LookUp
from odysseus_web_mcp.messages.search import Query
from odysseus_web_mcp.text.dates import iso_moment
from odysseus_web_mcp.tools.parameters import Mode
from odysseus_web_mcp.tools.replies import (
    Reply,
    compact,
    public_id,
    store_warnings,
    timeout_at,
    to_json,
    wrap_up_by,
)
from odysseus_web_mcp.tools.search.arguments import SearchCall
from odysseus_web_mcp.tools.search.grounding import ground
from odysseus_web_mcp.tools.search.late_pages import LatePages
from odysseus_web_mcp.tools.search.race import Race
from odysseus_web_mcp.tools.search.reply import (
    attempts,
    fit,
    is_conclusive,
    is_whole,
    providers_failed,
    ranking,
    winning_answers,
)


@dataclass(frozen=True, slots=True)
class _Found:
    """A search's result, before grounding."""

    fields: Reply
    kept: Kept | None = None  # None if `fields` is a failure's reply
    cache: str = "miss"


class WebSearch:
    """The `web_search` tool. Identical searches in flight share one race."""

    def __init__(self, system: System) -> None:
        self._system = system
        self._shared = SharedCalls[_Found](system.nursery)
        self._pages = LatePages(system)
        chain = [
            (c.name, c.base_url, c.name in system.providers) for c in system.settings.providers
        ]
        self._cache_scope = (chain, system.settings.cache_scope)

    async def __call__(self, call: SearchCall) -> Reply:
        seconds = self._system.settings.search_deadline_s
        deadline = trio.current_time() + seconds
        stop_at = wrap_up_by(deadline)
        key = cache_key("search", call.queries, self._cache_scope)
        with timeout_at(deadline, seconds, "WEB_MCP_SEARCH_DEADLINE_S"):
            work = partial(self._find, call.queries, key, stop_at)
            found = await self._shared.run(key, stop_at, work)
            if found.kept is None:
                return found.fields
            fields, kept = found.fields, found.kept
            if call.mode is Mode.GROUNDING and fields["sources"]:
                question = " ".join(query.text for query in call.queries)
                grounded = await ground(self._system, self._pages, fields, question, stop_at)
                fields = fit(grounded, call.queries[0].count)
                kept = await self._keep(fields, to_json(found.fields).encode())
        warnings = [*fields.get("warnings", []), *call.warnings, *store_warnings(kept)]
        head = {"exit_code": 0, "evidence_id": public_id(kept), "cache": found.cache}
        return compact(head | fields | {"warnings": warnings})

    async def _find(self, queries: Sequence[Query], key: str, stop_at: float) -> _Found:
        system, count = self._system, queries[0].count
        ttl_s = system.settings.cache_ttl_s
        entry = await system.store.ask(LookUp(key)) if ttl_s else None
        if entry and entry.age_s < ttl_s:
            return _from_cache(entry, "hit")
        races = [Race(system, query, stop_at) for query in queries]
        async with trio.open_nursery() as nursery:
            for race in races:
                nursery.start_soon(race.run)
        answers = winning_answers(races)
        if answers and (entry is None or is_conclusive(races)):
            fields = fit(ranking(races), count)
            received = b"\n".join(answer.received for _, answer in answers)
            return _Found(
                fields, await self._keep(fields, received, key if is_whole(races) else "")
            )
        if entry is None:
            return _Found(providers_failed(system, races))
        stale = _from_cache(entry, "stale")
        warning = (
            f"No provider answered. These results are from {iso_moment(entry.kept.fetched_at)}."
        )
        changes = {
            "provider_attempts": attempts(races),
            "warnings": [warning, *stale.fields.get("warnings", [])],
        }
        return replace(stale, fields=fit(stale.fields | changes, count))

    async def _keep(self, fields: Reply, received: bytes, key: str = "") -> Kept:
        document = Document(
            Kind.JSON, Quality.GOOD, Text(to_json(fields)), title=fields["query"], encoding="utf-8"
        )
        return await self._system.store.ask(Keep(Evidence(document), received, key, Validators()))


def _from_cache(entry: CacheEntry, cache: str) -> _Found:
    return _Found(json.loads(entry.kept.evidence.document.main.content), entry.kept, cache)
