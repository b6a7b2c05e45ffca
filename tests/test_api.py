"""`Web` and `open_web`, as a program uses them."""

import asyncio
import inspect
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import odysseus_web_mcp
from odysseus_web_mcp import Web, open_web
from odysseus_web_mcp.mcp_edge.schemas import FETCH, SEARCH
from tests.support.launch import PATIENCE_S, environment, survivors
from tests.support.pages import article, searxng_reply


@pytest.fixture
def env(tmp_path, site):
    site.page("/page", article())
    site.page("/search", searxng_reply([f"{site.url}/page"]), "application/json")
    return environment(tmp_path / "data", SEARXNG_URL=site.url)


def test_the_public_names():
    assert odysseus_web_mcp.__all__ == ["Web", "open_web"]


def test_replies_are_those_of_the_server(env, site, launch):
    with Web(env=env) as web:
        found = web.search("trio nursery")
        page = web.fetch(found["sources"][0]["url"])
        batch = web.fetch(urls=(f"{site.url}/page", f"{site.url}/page"))
        failure = web.fetch("ftp://files.example/")
    assert page["content"] == launch().fetch(evidence_id=page["evidence_id"])["content"]
    assert type(page["document_kind"]) is str and len(batch["results"]) == 2
    assert (failure["exit_code"], failure["error"]["code"]) == (1, "invalid_argument")


def test_asyncio_programs_call_it_from_threads(env, site):
    async def read(web):
        calls = [asyncio.to_thread(web.fetch, f"{site.url}/page", max_chars=300) for _ in range(8)]
        return await asyncio.gather(*calls)

    with Web(env=env) as web:
        assert [reply["exit_code"] for reply in asyncio.run(read(web))] == [0] * 8


def test_closing_ends_the_workers_and_the_waiting_calls(env, site):
    asked, release = threading.Event(), threading.Event()
    site.routes["/slow"] = lambda request: (asked.set(), release.wait())
    others = set(psutil.Process().children())
    with ThreadPoolExecutor() as threads:
        with Web(env=env) as web:
            assert web.fetch(f"{site.url}/page")["success"]
            workers = set(psutil.Process().children()) - others
            waiting = threads.submit(web.fetch, f"{site.url}/slow")
            asked.wait()
        release.set()
        assert "closed" in str(waiting.exception())
    assert workers and not survivors(workers)
    with pytest.raises(RuntimeError, match="closed"):
        web.search("trio")
    web.close()


def test_a_dropped_web_ends_its_workers_and_its_thread(env, site):
    others, other_threads = set(psutil.Process().children()), set(threading.enumerate())
    web = Web(env=env)
    assert web.fetch(f"{site.url}/page")["success"]
    workers = set(psutil.Process().children()) - others
    [thread] = [t for t in set(threading.enumerate()) - other_threads if t.name == "odysseus-web"]
    del web
    thread.join(PATIENCE_S)
    assert workers and not survivors(workers) and not thread.is_alive()


_FORKING = """
import os, signal, sys
from odysseus_web_mcp import Web

web = Web()
web.fetch(sys.argv[1])
if os.fork() == 0:
    signal.alarm(60)
    for call in (web.fetch, web.search):
        try:
            call(sys.argv[1])
        except RuntimeError as error:
            print("fork" in str(error))
    web.close()
    del web, call
    with Web() as own:
        print(own.fetch(sys.argv[1], find="the")["success"])
    sys.exit()
os.wait()
print(web.fetch(sys.argv[1], find="the")["success"])
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_is_told_to_open_its_own_and_leaves_the_parents_alone(env, site):
    command = [sys.executable, "-c", _FORKING, f"{site.url}/page"]
    done = subprocess.run(command, env=env, capture_output=True, timeout=120)
    assert done.stdout.split() == [b"True"] * 4, done.stderr


def test_a_bad_setting_is_named():
    with pytest.raises(ValueError, match="WEB_MCP_CACHE_TTL_S"):
        Web(env={"WEB_MCP_CACHE_TTL_S": -1})


async def test_trio_programs_await_it_and_keep_their_exceptions(env, site):
    with pytest.raises(KeyError):
        async with open_web(env) as web:
            assert (await web.search(["trio nursery"], count=1))["status"] == "ok"
            (await web.fetch(f"{site.url}/page"))["no such field"]
    with pytest.raises(RuntimeError, match="closed"):
        await web.fetch(f"{site.url}/page")


def test_a_program_keeps_its_own_output_and_ends_without_closing(env, site):
    program = f"from odysseus_web_mcp import *; print(Web().fetch('{site.url}/page')['success'])"
    done = subprocess.run([sys.executable, "-c", program], env=env, capture_output=True, timeout=60)
    assert (done.stdout, done.stderr) == (b"True\n", b"")


def test_ordinary_python_values_are_understood(env, site):
    with Web(env | {"WEB_MCP_ALLOW_PRIVATE": ["127.0.0.1", "localhost"]}) as web:
        batch = web.fetch(urls=(f"{site.url}/page".encode() for _ in range(2)))
    assert [result["success"] for result in batch["results"]] == [True, True]


def test_open_web_under_asyncio_names_the_way_out(env):
    with pytest.raises(RuntimeError, match="call Web"):
        asyncio.run(open_web(env).__aenter__())


@pytest.mark.parametrize(("method", "tool"), [(Web.search, SEARCH), (Web.fetch, FETCH)])
def test_every_argument_is_a_typed_parameter(method, tool):
    parameters = inspect.signature(method).parameters
    for name, schema in tool["inputSchema"]["properties"].items():
        assert all(
            repr(each) in str(parameters[name].annotation) for each in schema.get("enum", [])
        )
        assert parameters[name].annotation is not inspect.Parameter.empty


def test_all_sql_and_loose_names(env, site):
    text = "Ship,Crew\n" + "".join(f"ship{number},2\n" for number in range(2000))
    url = site.page("/fleet.csv", text, "text/csv")
    with Web(env=env) as web:
        assert web.fetch(url, all=True)["content"] == text
        assert web.fetch(url, sql="SELECT sum(Crew) FROM t1")["content"].endswith("| 4000 |")
        assert len(web.fetch(url, max_length="300")["content"]) <= 300
        assert len(web.search(query="trio nursery", max_results=1)["sources"]) == 1
        assert web.fetch(url, fcous="x")["error"]["code"] == "invalid_argument"
