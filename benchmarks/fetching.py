"""Reads saved bodies whole through `web_fetch`, on the tests' fake network and in one process.

`compare.py` runs this file as a script against another commit's `src` and `tests`. So it imports
nothing of ours but the simulation, which every commit has.
"""

import json
import logging
import sys
import tempfile
import time
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import urlsplit

import structlog
import trio
import trio.testing

from tests.support.pages import article
from tests.support.pdfs import make_pdf
from tests.support.world import Response, Simulation


def run(function, *arguments):
    structlog.configure(
        wrapper_class=structlog.make_filtering_bound_logger(logging.ERROR),
        logger_factory=structlog.PrintLoggerFactory(sys.stderr),
    )
    return trio.run(function, *arguments, clock=trio.testing.MockClock(autojump_threshold=0))


@asynccontextmanager
async def warm_simulation():
    """With the readers loaded, so that the first input's time is like the others'."""
    with tempfile.TemporaryDirectory() as scratch:
        async with Simulation(Path(scratch, "data")).running(SITE_READERS="false") as sim:
            for body in (article().encode(), make_pdf(["Tides"])):
                reply = await fetch_whole(sim, "http://site.example/", body, "text/html", {})
                assert not reply["exit_code"], f"Is a library missing? {reply}"
            yield sim


async def fetch_whole(sim, url, body, content_type, arguments, status=200):
    """The first reply. Unless it is to `focus` or `find`, its content is that of all windows."""
    parts = urlsplit(url)._replace(scheme="http")  # the fake network has no TLS
    requests = sim.network.requests
    requests.clear()
    sim.hosts.clear()
    page, missing = Response(body, status, content_type=content_type), Response("Not found", 404)
    sim.hosts[parts.hostname] = lambda seen: page if seen.target == requests[0].target else missing
    arguments = {"max_chars": 80_000, "render": "never", "fresh": True} | arguments
    reply = window = await sim.fetch(parts.geturl(), **arguments)
    while window.get("next_cursor") and not arguments.keys() & {"focus", "find"}:
        window = await sim.fetch(cursor=window["next_cursor"], max_chars=80_000)
        reply["content"] += window.get("content", f"\n{window}")
    return reply


async def _serve_requests():
    """A JSON line and then a body on stdin; a JSON line back on stdout."""
    async with warm_simulation() as sim:
        while line := sys.stdin.buffer.readline():
            request = json.loads(line)
            body = sys.stdin.buffer.read(request.pop("size"))
            started = time.process_time()
            reply = await fetch_whole(sim, body=body, **request)
            result = {"reply": reply, "cpu_s": time.process_time() - started}
            print(json.dumps(result, default=lambda picture: f"{len(picture)} bytes"), flush=True)


if __name__ == "__main__":
    run(_serve_requests)
