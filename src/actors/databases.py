"""Keeps the databases that `sql` has built lately, for the ExtractActor.

They are kept here as bytes, and not in a worker: the next query may go to another worker, and one
that has built a large database or met an endless query is replaced.
"""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any, cast

from odysseus_web_mcp.messages.excerpt_jobs import Read, RunQuery
from odysseus_web_mcp.messages.excerpts import Reading, Shown
from odysseus_web_mcp.messages.limits import MB
from odysseus_web_mcp.messages.requests import Job
from odysseus_web_mcp.text.recent import Recent

MOST_BYTES = 64 * MB
_MOST_KEPT = 16


class Databases:
    def __init__(self, run: Callable[[Job[Any]], Awaitable[object]]) -> None:
        self._run = run
        self._built = Recent[tuple[str, Reading], Shown](_MOST_KEPT, MOST_BYTES, _size)

    async def answer(self, job: Read) -> Shown:
        asked = job.reading
        key = job.evidence_id, replace(asked, sql="", resume="", checksum="")
        built = self._built.pop(key, None) or cast(Shown, await self._run(job))
        self._built[key] = built
        assert built.database is not None
        reading = replace(
            built.reading, sql=asked.sql, resume=asked.resume, checksum=asked.checksum
        )
        shown = cast(Shown, await self._run(RunQuery(job.deadline, built.database, reading)))
        shown.warnings[:0] = built.warnings
        return shown


def _size(built: Shown) -> int:
    return len(built.database.data) if built.database else 0
