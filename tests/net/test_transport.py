"""What httpx would do by default, and must not."""

import logging

import httpx2
import pytest

from tests.support.pages import article
from tests.support.world import Response


async def test_our_urls_are_not_logged_but_those_of_an_embedding_program_are(sim, caplog):
    sim.hosts["a.example"] = Response(article())
    theirs = httpx2.Client(transport=httpx2.MockTransport(lambda _: httpx2.Response(200)))
    with caplog.at_level(logging.INFO, "httpx2"):
        async with sim.running():
            assert (await sim.fetch("http://a.example/?secret"))["success"]
        theirs.get("http://b.example/")
    assert "secret" not in caplog.text and "b.example" in caplog.text


@pytest.mark.parametrize(
    ("host", "target"),
    [
        ("a_b.example", "/a|b/%2e%2ex/[c]?d=%zz&e={f}"),
        ("xn--ls8h.example", "//a//?"),
        ("a.example.", "/"),
    ],
)
async def test_a_url_goes_out_as_a_browser_would_send_it(sim, host, target):
    sim.hosts[host.rstrip(".")] = Response(article(), headers={"Set-Cookie": "a=b"})
    async with sim.running():
        assert (await sim.fetch(f"http://{host}{target}"))["success"]
    [seen] = sim.network.requests
    assert (seen.headers["host"], seen.target.replace("%7C", "|")) == (host, target)
    assert list(seen.headers) == ["host", "user-agent", "accept", "accept-encoding"]
