"""Providers as they really behave: SearXNG's extras and login, Brave's pace, MCP's two forms."""

import base64
import json

import pytest
import structlog
import trio

from odysseus_web_mcp.config.settings import BadSetting, load_settings
from odysseus_web_mcp.messages.search import Freshness, Outcome, Vertical
from tests.providers.calls import build, fields, read, rows
from tests.sites.apis import as_json, asked
from tests.support import fake_providers
from tests.support.world import Response, gather

PAGE = ("Trio nursery", "https://trio.example/", "A trio nursery holds tasks.")
RESULT = dict(zip(("title", "url", "content"), PAGE, strict=True))
WIKI = "https://wiki.example/Ada"


@pytest.mark.parametrize(
    "body",
    [
        {
            "results": [],
            "answers": [{"answer": "In 1815", "url": "https://a.example/"}],
            "infoboxes": [{"infobox": "Ada", "content": "A writer.", "urls": [{"url": WIKI}]}],
            "unresponsive_engines": [["bing", "timeout"]],
        },
        '<div id="answers"><div class="answer"><span>In 1815</span><a class="answer-url" '
        'href="https://a.example/">a</a></div></div><aside class="infobox"><h2 class="title">Ada'
        f'</h2><p>A writer.</p><div class="urls"><a href="{WIKI}">Wiki</a></div></aside>',
    ],
    ids=["json", "html"],
)
def test_searxngs_answers_and_infoboxes_are_results(body):
    assert rows(read("searxng", body)) == [
        ("In 1815", "https://a.example/", "In 1815", ""),
        ("Ada", WIKI, "A writer.", ""),
    ]


@pytest.mark.parametrize(
    "response",
    [
        as_json({"results": [], "answers": ["2+2 = 4"]}),
        as_json({"results": [], "answers": [{"current": {"summary": "2+2 = 4"}}]}),
        as_json({"results": [], "answers": [{"translations": [{"text": "2+2 = 4"}]}]}),
        Response('<div id="answers"><div class="answer"><span>2+2 = 4</span></div></div>'),
    ],
)
async def test_an_answer_with_no_page_is_told_and_is_no_fault(sim, response):
    sim.hosts["searxng.example"] = response
    async with sim.running():
        reply = await sim.search("2+2")
    assert reply["provider_attempts"] == {"searxng": "empty"}
    assert reply["warnings"] == ['searxng gave an answer with no source: "2+2 = 4"']


@pytest.mark.parametrize("vertical", [Vertical.CODE, Vertical.ACADEMIC])
def test_freshness_is_not_asked_of_a_category_that_lacks_it(vertical):
    request = build("searxng", vertical=vertical, freshness=Freshness.WEEK)
    assert fields(request)["time_range"] == "week" and "categories" not in fields(request)
    assert request.unapplied == ("vertical",)


@pytest.mark.parametrize(
    ("location", "outcome"),
    [("/", "blocked"), ("http://searxng.example/", "blocked"), ("/login", "error")],
)
async def test_the_limiters_redirect_names_pass_ip(sim, location, outcome):
    sim.hosts["searxng.example"] = Response(status=302, headers={"Location": location})
    async with sim.running():
        reply = await sim.search()
    assert reply["provider_attempts"] == {"searxng": outcome} and len(sim.network.requests) == 1
    assert ("pass_ip" in reply["error"]["message"]) == (outcome == "blocked")


@pytest.mark.parametrize("typed", ["s3cr3t%40%2F%23", "s3cr3t@/#"])
async def test_a_searxng_password_goes_to_its_origin_alone(sim, typed):
    login = base64.b64encode(b"ann:s3cr3t@/#").decode()
    responses = [
        as_json({"results": [RESULT]}),
        Response(status=302, headers={"Location": "http://other.example/search?q=x"}),
        as_json({"error": "not s3cr3t@/#"}, 401),
    ]
    sim.hosts["searxng.example"] = lambda _seen: responses.pop(0)
    with structlog.testing.capture_logs() as logs:
        async with sim.running(SEARXNG_URL=f"http://ann:{typed}@searxng.example"):
            replies = [await sim.search(f"trio nursery {word}") for word in ("", "b", "c")]
    assert [seen.headers["authorization"] for seen in sim.network.requests] == [
        f"Basic {login}"
    ] * 3
    assert replies[0]["sources"] and "WEB_MCP_SEARXNG_URL" in replies[2]["error"]["message"]
    assert "other.example" not in sim.network.lookups
    stored = b"".join(path.read_bytes() for path in sim.data_dir.rglob("*") if path.is_file())
    everything = f"{replies}{logs}{stored}{sim.system.settings}"
    assert "s3cr3t" not in everything and login not in everything


def test_a_bad_searxng_url_does_not_show_its_password():
    with pytest.raises(BadSetting) as error:
        load_settings({"WEB_MCP_SEARXNG_URL": "http://ann:s3cr3t@host:port"})
    assert "s3cr3t" not in str(error.value)


@pytest.mark.parametrize(("limit", "times"), [("50, 0", [0, 0.1, 0.12]), ("1, 2000", [0, 1, 2])])
async def test_braves_pace_is_the_one_that_it_states(sim, limit, times):
    response = as_json({"web": {"results": [RESULT]}}, x_ratelimit_limit=limit)
    response.after = 0.1
    sim.hosts["brave.example"] = response
    async with sim.running("brave"):
        await gather(*(sim.search(f"trio nursery {word}") for word in "abc"))
    sent = sim.network.times("brave.example")
    assert [round(at - sent[0], 2) for at in sent] == times


@pytest.mark.parametrize("name", ["parallel", "exa", "you"])
async def test_the_form_of_mcp_that_worked_is_remembered(sim, name):
    wanted, forms = "2026-07-28", []

    def server(seen):
        params, version = json.loads(seen.body)["params"], seen.headers.get("mcp-protocol-version")
        forms.append(version)
        if version != wanted:
            return as_json({"error": {"code": -32600, "message": "Missing session ID"}}, 400)
        if version:
            assert params["_meta"]["io.modelcontextprotocol/protocolVersion"] == version
            assert params["_meta"]["io.modelcontextprotocol/clientCapabilities"] == {}
            assert seen.headers["mcp-method"] == "tools/call"
            assert seen.headers["mcp-name"] == params["name"]
        body, content_type = fake_providers.results(name, [PAGE])
        return Response(body, content_type=content_type)

    sim.hosts[f"{name}.example"] = server
    async with sim.running(name):
        for word, wanted in zip("abcd", ("2026-07-28", "2026-07-28", None, None), strict=True):
            assert (await sim.search(f"trio nursery {word}"))["sources"], wanted
            await trio.sleep(5)
    assert forms == [None, "2026-07-28", "2026-07-28", "2026-07-28", None, None]


@pytest.mark.parametrize("key", ["", "k3y(("])
async def test_stack_exchange_is_searched_with_or_without_a_key(sim, key):
    sim.hosts["stackexchange.example"] = as_json({"items": []})
    async with sim.running("stackexchange", STACKEXCHANGE_KEY=key):
        await sim.search(vertical="code")
    assert ("&key=k3y%28%28" in asked(sim, "stackexchange.example")[0]) == bool(key)


def test_a_refused_stack_exchange_key_is_named_and_not_shown():
    body = {"error_id": 400, "error_message": "`key` secret-key-123 is not known"}
    answer = read("stackexchange", body, 400)
    assert answer.outcome is Outcome.UNAUTHORIZED and "WEB_MCP_STACKEXCHANGE_KEY" in answer.detail
    assert "secret" not in answer.detail
