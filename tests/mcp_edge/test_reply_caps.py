"""A reply is never larger than its host passes on, and the cursor gives the rest."""

import json

import pytest
from mcp import Client, MCPError
from mcp_types import Implementation

from odysseus_web_mcp.mcp_edge.calls import McpCalls
from odysseus_web_mcp.mcp_edge.server import build_server
from odysseus_web_mcp.tools.replies import size_of
from tests.support.images import image_file
from tests.support.pages import searxng_reply
from tests.support.pdfs import make_pdf
from tests.support.world import Response

URL = "http://site.example/log"
TEXT = "".join(f'{number}: 灯台の "歴史" と高さ。\n' for number in range(2500))
PAGE = Response(TEXT, content_type="text/plain; charset=utf-8")
HANDSHAKES = ["legacy", "auto"]


def connect(sim, name, mode):
    sim.hosts["site.example"] = PAGE
    info = Implementation(name=name, version="1")
    calls = McpCalls(sim.system)

    async def ready():
        return calls

    return Client(build_server(ready), client_info=info, mode=mode)


async def fetch(client, **arguments):
    result = await client.call_tool("web_fetch", {"max_chars": 80_000, **arguments})
    return result.content[0].text


@pytest.mark.parametrize("mode", HANDSHAKES)
@pytest.mark.parametrize(
    ("name", "settings", "cap"),
    [
        ("codex-mcp-client", {}, 32_000),
        ("claude-code", {}, 32_000),
        ("gemini-cli-mcp-client", {}, 32_000),
        ("opencode", {}, 32_000),
        ("Visual Studio Code - Insiders", {}, 8_000),
        ("opencode", {"MAX_REPLY_BYTES": 50_000}, 50_000),
        ("another", {"MAX_REPLY_BYTES": 20_000}, 20_000),
    ],
)
async def test_a_long_page_arrives_whole_within_the_cap(sim, name, settings, cap, mode):
    async with sim.running(**settings), connect(sim, name, mode) as client:
        texts = [await fetch(client, url=URL)]
        while cursor := json.loads(texts[-1]).get("next_cursor"):
            texts.append(await fetch(client, cursor=cursor))
        uri = f"evidence://{json.loads(texts[0])['evidence_id']}"
        resource = (await client.read_resource(uri)).contents[0].text
    assert 0.9 * cap < max(len(text.encode()) for text in [*texts, resource]) <= cap
    assert "".join(json.loads(text)["content"] for text in texts) == TEXT
    assert json.loads(resource)["next_cursor"]


@pytest.mark.parametrize("mode", HANDSHAKES)
async def test_any_client_gets_instructions_and_an_unknown_one_no_cap(sim, mode):
    async with sim.running(), connect(sim, "another", mode) as client:
        assert json.loads(await fetch(client, url=URL))["content"] == TEXT
        assert len(client.instructions) < 500
        assert "web_search" in client.instructions and "web_fetch" in client.instructions
        with pytest.raises(MCPError, match="no tool `web_crawl`") as refusal:
            await client.call_tool("web_crawl", {})
    assert refusal.value.code == -32602


@pytest.mark.parametrize("max_chars", [None, 3000, 80_000])
@pytest.mark.parametrize("cap", [8000, 32_000])
async def test_a_batch_keeps_to_both_the_cap_and_max_chars(sim, cap, max_chars):
    sim.hosts |= {"site.example": PAGE, "short.example": Response("Hi.", content_type="text/plain")}
    urls = ["http://short.example/", "http://gone.example/", *(f"{URL}{n}" for n in range(6))]
    async with sim.running():
        reply = await sim.tools.call("web_fetch", {"urls": urls, "max_chars": max_chars}, cap)
    assert size_of(reply) <= cap
    assert sum(len(result["content"]) for result in reply["results"]) <= (max_chars or 29_000)
    assert all(result["next_cursor"] for result in reply["results"][2:])


async def test_searches_and_errors_fit_a_small_cap(sim):
    urls = [f"{URL}{n}" for n in range(20)]
    sim.hosts |= {"site.example": PAGE, "searxng.example": Response(searxng_reply(urls, "灯台"))}
    async with sim.running():
        search = {"queries": "灯台", "mode": "grounding", "count": 20}
        grounded = await sim.tools.call("web_search", search, 4000)
        missing = await sim.tools.call("web_fetch", {"url": "gone.example/" + "x" * 5000}, 2000)
        crowded = await sim.tools.call("web_fetch", {"urls": urls[:8]}, 2000)
    assert size_of(grounded) <= 4000 and grounded["sources"][0]["passages"]
    assert "left out" in grounded["warnings"][-1]
    assert size_of(missing) <= 2000 and missing["error"]["code"] == "dns_failure"
    assert "WEB_MCP_MAX_REPLY_BYTES" in crowded["error"]["message"]


@pytest.mark.parametrize(
    "arguments",
    [
        {"url": "http://png.example/"},
        {"urls": [URL, "http://png.example/"]},
        {"url": "http://pdf.example/", "view": "image"},
    ],
)
async def test_a_picture_reaches_a_host_with_a_cap(sim, arguments):
    sim.hosts["png.example"] = Response(image_file(), content_type="image/png")
    sim.hosts["pdf.example"] = Response(make_pdf(["Land ho."]), content_type="application/pdf")
    async with sim.running(), connect(sim, "claude-code", "auto") as client:
        text, picture = (await client.call_tool("web_fetch", arguments)).content
    assert json.loads(text.text)["success"] and picture.type == "image" and picture.data
