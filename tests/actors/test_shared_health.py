"""Cool-downs that servers share through the data directory."""

import json
import subprocess
import sys

import pytest
import trio

from odysseus_web_mcp.messages.search import Outcome, ProviderConfig
from odysseus_web_mcp.messages.settings import Settings
from odysseus_web_mcp.store.cool_downs import FOLDER, CoolDown, CoolDownFile
from tests.support.pages import searxng_reply
from tests.support.world import FOREVER, Response, Simulation, timed

GOOD = Response(searxng_reply(["https://a.example/"]))
LIMIT = Response("{}", 429, {"Retry-After": "600"})


async def attempt(sim, response, chain="tavily", **settings):
    """What a new process makes of the first provider."""
    first = chain.partition(",")[0]
    sim.hosts.update({f"{first}.example": response, "searxng.example": GOOD})
    async with sim.running(chain, CACHE_TTL_S=0, **settings):
        return (await sim.search())["provider_attempts"][first]


def rewrite(sim, **changes):
    (file,) = (sim.data_dir / FOLDER).iterdir()
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


async def test_a_new_process_waits_out_a_limit(sim):
    assert await attempt(sim, LIMIT) == "rate_limited"
    await trio.sleep(599)
    assert await attempt(sim, GOOD) == "cooling_down"
    assert await attempt(sim, GOOD, TAVILY_API_KEY="another") == "ok"
    await trio.sleep(1)
    assert await attempt(sim, GOOD) == "ok"
    assert all("k3y" not in f"{f} {f.read_text()}" for f in (sim.data_dir / FOLDER).iterdir())


async def test_a_running_server_learns_from_another(sim):
    sim.hosts["tavily.example"] = GOOD
    async with sim.running("tavily", CACHE_TTL_S=0):
        assert (await sim.search())["status"] == "ok"
        await attempt(Simulation(sim.data_dir), LIMIT)
        assert "for 600 s after: its rate limit" in (await sim.search())["error"]["message"]
    assert len(sim.network.requests) == 1


async def test_strikes_add_up_over_short_lived_processes(sim):
    outcomes = [await attempt(sim, Response(after=FOREVER), "tavily,searxng") for _ in range(3)]
    assert outcomes == ["cancelled", "cancelled", "cooling_down"]


async def test_after_a_restart_a_provider_that_only_failed_is_still_the_last_resort(sim):
    for _ in range(2):
        await attempt(sim, Response("", 500))
    assert await attempt(sim, GOOD, "tavily,searxng") == "cooling_down"
    assert await attempt(sim, GOOD) == "ok"
    assert await attempt(sim, GOOD, "tavily,searxng") == "ok"


@pytest.mark.parametrize(
    "changes",
    [
        {"started": 1.9e9},  # the clock has been set back since
        {"started": 1.7e9},
        {"started": float("nan")},
        {"length_s": 1e12},
        {"length_s": "600"},
        {"cause": "upgrade now"},
        {"repeats": float("inf")},
    ],
)
async def test_a_changed_clock_or_an_impossible_record_costs_one_request(sim, changes):
    await attempt(sim, LIMIT)
    rewrite(sim, **changes)
    assert [await attempt(sim, LIMIT) for _ in range(2)] == ["rate_limited", "cooling_down"]


@pytest.mark.parametrize(
    "content", [b"", b"\xff\x00", b"[]", b"[" * 4000, b'{"started": 1'], ids=len
)
async def test_a_damaged_file_is_replaced(sim, content):
    await attempt(sim, LIMIT)
    next((sim.data_dir / FOLDER).iterdir()).write_bytes(content)
    assert [await attempt(sim, LIMIT) for _ in range(2)] == ["rate_limited", "cooling_down"]


async def test_a_server_that_cannot_write_keeps_its_own(sim):
    sim.data_dir.mkdir()
    (sim.data_dir / FOLDER).touch()
    sim.hosts["tavily.example"] = LIMIT
    async with sim.running("tavily"):
        outcomes = [(await sim.search())["provider_attempts"]["tavily"] for _ in range(2)]
    assert outcomes == ["rate_limited", "cooling_down"]


async def test_a_cool_down_ends_while_the_laptop_sleeps(sim):
    sim.hosts["tavily.example"] = LIMIT
    async with sim.running("tavily"):
        await sim.search()
        await trio.sleep(1)
        sim.hosts["tavily.example"] = GOOD
        sim.wall_clock_offset_s = 3600
        assert (await sim.search())["status"] == "ok"


async def test_deleting_the_file_ends_a_running_servers_cool_down(sim):
    await attempt(sim, LIMIT)
    sim.hosts["tavily.example"] = GOOD
    async with sim.running("tavily"):
        assert (await sim.search())["status"] == "error"
        next((sim.data_dir / FOLDER).iterdir()).unlink()
        assert (await sim.search())["status"] == "ok"


async def test_a_slow_disk_holds_a_search_up_only_briefly(sim):
    async def slowly(operation):
        is_ours = isinstance(getattr(operation, "__self__", None), CoolDownFile)
        await trio.sleep(60 if is_ours else 0)
        return operation()

    sim.run_blocking, sim.hosts["tavily.example"] = slowly, GOOD
    async with sim.running("tavily"):
        reply, seconds = await timed(sim.search())
    assert (reply["status"], seconds) == ("ok", 0.5)


def test_a_longer_cool_down_that_the_writer_has_not_seen_stays(tmp_path):
    file = CoolDownFile(Settings(tmp_path), ProviderConfig("exa"))
    long, short = CoolDown(0, 600, Outcome.RATE_LIMITED, 1, 1), CoolDown(1, 0, Outcome.OK, 1, 0)
    file.write(long, None)
    file.write(short, None)
    assert file.read() == long
    file.write(short, long)
    assert file.read() == short


def test_processes_that_write_at_once_always_read_a_whole_record(tmp_path):
    program = """
import sys, pathlib
from odysseus_web_mcp.store.cool_downs import *
file = CoolDownFile(Settings(pathlib.Path(sys.argv[1])), ProviderConfig("exa"))
for number in range(200):
    file.write(CoolDown(number, number, Outcome.BLOCKED, number, number), file.read())
    found = file.read()
    assert found.started == found.repeats
"""
    writers = [subprocess.Popen([sys.executable, "-c", program, tmp_path]) for _ in range(3)]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert len(list((tmp_path / FOLDER).iterdir())) == 1
