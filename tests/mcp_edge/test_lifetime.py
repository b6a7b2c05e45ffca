import json
import signal
import subprocess
import sys

import pytest

from odysseus_web_mcp.tools.arguments import with_huge_values_cut
from tests.support.launch import LAUNCHER, PATIENCE_S, environment, reply_of, survivors
from tests.support.pages import article


def start_hanging(server, site):
    call = server.start_fetch(url=site.route("/hang", lambda request: request.hang()))
    assert site.hanging.acquire(timeout=PATIENCE_S)
    return call


def test_two_hundred_calls_at_once_all_succeed(server, site):
    urls = [site.page(f"/{n}", article(f"Page {n}")) for n in range(200)]
    calls = [server.start_fetch(url=url) for url in urls]
    assert [reply_of(call)["title"] for call in calls] == [f"Page {n}" for n in range(200)]
    assert site.connections <= 16


def test_a_cancelled_call_frees_its_socket(launch, site):
    server = launch(FETCH_DEADLINE_S=10 * PATIENCE_S)
    server.notify("notifications/cancelled", requestId=start_hanging(server, site).id)
    assert site.hung_up.acquire(timeout=PATIENCE_S)


@pytest.mark.parametrize(
    "line", [b"not json", b"\xff\xfe\x00", b"", b"[]", b'{"id": 1e999}', b"[" * 100_000]
)
def test_a_line_that_is_not_a_request_is_survived(server, line):
    server.send_line(line)
    assert server.request("ping")["result"] == {}


def test_a_huge_argument_is_refused_by_name(server):
    message = server.fetch(focus="tides", urls=["/"] * 200_000)["error"]["message"]
    assert message.startswith("`urls` is far too long.")


@pytest.mark.parametrize(
    ("value", "names"), [([0] * 2001, 100), (0, 50_000)], ids=["lists", "names"]
)
def test_cutting_a_call_of_many_arguments_makes_it_shorter(value, names):
    arguments = {f"a{number}": value for number in range(names)}
    assert len(json.dumps(with_huge_values_cut(arguments))) < 201_000


def test_a_lone_surrogate_in_a_page_is_survived(server, site):
    url = site.page("/", "a\ud800b".encode("utf-16", "surrogatepass"), "text/plain")
    assert server.fetch(url=url)["content"].startswith("a")


def test_killed_workers_are_replaced(server, site):
    assert server.fetch(url=site.page("/a", article()))["success"]
    workers = server.family()[1:]
    for worker in workers:
        worker.kill()
    assert survivors(workers) == []
    assert server.fetch(url=site.page("/b", article()))["success"]


@pytest.mark.parametrize("ending", ["end of input", "SIGTERM", "SIGKILL"])
def test_nothing_outlives_the_server_even_mid_call(launch, site, ending):
    if ending != "end of input" and sys.platform == "win32":
        pytest.skip("needs signals")
    server = launch(FETCH_DEADLINE_S=10 * PATIENCE_S)
    assert server.fetch(url=site.page("/", article()))["success"]
    start_hanging(server, site)
    _, *children = server.family()
    assert children
    if ending == "end of input":
        assert server.stop() == 0
    else:
        server.process.send_signal(signal.Signals[ending])
        assert server.process.wait(PATIENCE_S) == (0 if ending == "SIGTERM" else -signal.SIGKILL)
    assert survivors(children) == []
    assert ('"stopped"' in server.stderr()) is (ending != "SIGKILL")


def test_it_opens_no_port(server):
    assert [c for p in server.family() for c in p.net_connections() if c.status == "LISTEN"] == []


def test_a_bad_setting_stops_the_start_with_one_line(tmp_path):
    env = environment(tmp_path, CACHE_TTL_S="soon")
    ended = subprocess.run([LAUNCHER], env=env, capture_output=True, input=b"", timeout=PATIENCE_S)
    assert (ended.returncode, ended.stdout) == (2, b"")
    assert "WEB_MCP_CACHE_TTL_S" in json.loads(ended.stderr)["message"]
