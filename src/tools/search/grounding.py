"""`mode: grounding`: the top pages, read side by side, each for its best passages."""

import trio

from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.messages.documents import Quality
from odysseus_web_mcp.messages.excerpts import Budget, Reading
from odysseus_web_mcp.messages.failures import Code
from odysseus_web_mcp.messages.requests import Fetched
from odysseus_web_mcp.tools.fetch.source import Source
from odysseus_web_mcp.tools.replies import Reply, as_failure, compact, public_id
from odysseus_web_mcp.tools.search.late_pages import LatePages

PAGES = 3
PATIENCE_S = 4.0  # a slower page gives no passages, so that it does not delay the search
# Once the others are done and one has passages, the last page gets only a little longer.
_LAST_PAGE_S = 0.5
_LEAST_PATIENCE_S = 1.0  # the others may have come from the cache
_PASSAGES = 3
_BUDGET = Budget(chars=1200, json_bytes=1200)


async def ground(
    system: System, pages: LatePages, ranking: Reply, question: str, deadline: float
) -> Reply:
    started = trio.current_time()
    deadline = min(deadline, started + PATIENCE_S)
    patience = trio.CancelScope(deadline=deadline)
    sources = list(ranking["sources"])
    problems: dict[int, str] = dict.fromkeys(range(min(PAGES, len(sources))), Code.TIMEOUT)
    waiting = set(problems)

    async def read(index: int) -> None:
        try:
            fetched = await pages.fetch(sources[index]["url"], patience)
            additions, problems[index] = await _read(system, fetched, question, deadline)
            sources[index] = compact(sources[index] | additions)
        except Exception as error:
            problems[index] = as_failure(error).code
        waiting.remove(index)
        if len(waiting) == 1 and not all(problems.values()):
            soon = max(trio.current_time() + _LAST_PAGE_S, started + _LEAST_PATIENCE_S)
            patience.deadline = min(deadline, soon)

    with patience:
        async with trio.open_nursery() as nursery:
            for index in problems:
                nursery.start_soon(read, index)
    warnings = [f"No passages from source {i + 1}: {why}." for i, why in problems.items() if why]
    return ranking | {"sources": sources, "warnings": ranking.get("warnings", []) + warnings}


async def _read(
    system: System, fetched: Fetched, question: str, deadline: float
) -> tuple[Reply, str]:
    """What to add to the source, and why it has no passages."""
    source = Source(system, fetched, Reading(focus=question, passages=_PASSAGES), deadline)
    await source.open()
    additions: Reply = {"evidence_id": public_id(fetched.kept)}
    if source.quality not in (Quality.GOOD, Quality.THIN, Quality.PARTIAL):
        return additions, source.quality
    await source.read(_BUDGET)
    excerpt = source.shown.excerpt
    return additions | {"passages": list(excerpt.passages if excerpt else ())}, ""
