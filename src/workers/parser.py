"""The extraction worker: takes (job, seconds), and answers (result or exception, bloated)."""

import gc
import importlib
import os
import select
import sys
import traceback
from typing import Any, BinaryIO, cast

from selectolax.lexbor import SelectolaxError

from odysseus_web_mcp.extract.html import page
from odysseus_web_mcp.messages.documents import Document, Kind
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.limits import MB
from odysseus_web_mcp.messages.requests import Job, ReadPdfPages
from odysseus_web_mcp.workers import bytecode, confinement, sandbox
from odysseus_web_mcp.workers.jobs import perform
from odysseus_web_mcp.workers.wire import READY, WorkerBug, claim_pipes, read_message, write_message

_MAX_GROWTH = 64 * MB  # freed memory seldom returns to the system, so the worker is replaced
_MOST_MEMORY = 560 * MB
_LATE_IMPORT = "odysseus_web_mcp.excerpts.read"
_IDLE_S = 0.5


def memory_allowance(job_size: int) -> int:
    return min(128 * MB + 100 * job_size, _MOST_MEMORY)


def answer(job: Job[Any], seconds: float) -> object:
    needs_ocr = isinstance(job, ReadPdfPages) and job.ocr_data
    allowance = _MOST_MEMORY if needs_ocr else memory_allowance(job.size)
    try:
        with confinement.limited(allowance, seconds):
            return perform(job)
    except Failure as failure:
        return failure
    except (MemoryError, RecursionError, SelectolaxError):  # lexbor fails only for lack of memory
        return Failure(
            Code.TOO_LARGE,
            f"Reading this takes more than the limit of {allowance // MB} MB of memory. "
            "Use another source.",
        )
    except Exception as error:
        # Report the file and line but not the message, which may quote the page.
        place = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{os.path.basename(place.filename)}:{place.lineno}"
        return WorkerBug(f"{type(error).__name__} at {where}")


def _import_when_idle(incoming: BinaryIO) -> None:
    """Loads `focus` and `find` in a pause after a job. A worker that is never used stays small."""
    if sys.platform == "win32" or _LATE_IMPORT in sys.modules:  # Windows can't poll a pipe
        return
    if not select.select([incoming], [], [], _IDLE_S)[0]:
        importlib.import_module(_LATE_IMPORT)
        gc.collect()
        gc.freeze()


def main() -> None:
    incoming, outgoing = claim_pipes()
    # A job makes many objects and drops them all, so collecting during one only costs time.
    gc.disable()
    page.warm_up()
    if sys.platform == "linux":
        bytecode.fill_cache()
    sandbox.enter()
    confinement.exit_with_parent()
    gc.freeze()
    idle_bytes = confinement.private_bytes()
    write_message(outgoing, READY)
    while True:
        try:
            job, seconds = cast(tuple[Job[Any], float], read_message(incoming))
        except EOFError:
            return
        result = answer(job, seconds)
        bloated = confinement.has_grown_past(idle_bytes + _MAX_GROWTH)
        write_message(outgoing, (result, bloated))
        # A page leaves no older garbage, and a full collection would walk every cache.
        is_page = isinstance(result, Document) and result.kind is Kind.HTML
        del job, result
        gc.collect(0 if is_page else 2)
        _import_when_idle(incoming)


if __name__ == "__main__":
    main()
