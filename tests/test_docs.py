"""Holds the docs to the code."""

import json
import re

import pytest

from odysseus_web_mcp import __version__
from odysseus_web_mcp.cli.parser import build_parser
from odysseus_web_mcp.config.settings import load_settings, setting_names
from odysseus_web_mcp.mcp_edge.schemas import FETCH, SEARCH
from odysseus_web_mcp.messages.failures import Code
from odysseus_web_mcp.messages.search import (
    Outcome,
    ProviderConfig,
    ProviderReply,
    Query,
)
from odysseus_web_mcp.providers.registry import PROVIDERS
from odysseus_web_mcp.providers.spec import Call
from odysseus_web_mcp.sites.registry import APIS
from tests.sites.apis import discourse, serve
from tests.support.launch import ROOT
from tests.support.pages import article, searxng_reply
from tests.support.pdfs import IMAGE_STREAM, make_pdf, pdf_from_streams
from tests.support.world import Response

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def read(name):
    return (ROOT / name).read_text("utf-8")


def section(heading):
    pattern = rf"^#+ {heading}\n(.*?)(?=^#|\Z)"
    return re.search(pattern, read("docs/REFERENCE.md"), re.M | re.S)[1]


def table(heading):
    """The rows under a heading of the reference, by the name in their first cell."""
    return dict(re.findall(r"^\| `([^`]+)` \|(.*)$", section(heading), re.M))


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.S)


def fragments(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(("heading", "tool"), [("Search", SEARCH), ("Fetch", FETCH)])
def test_arguments_and_their_choices(heading, tool):
    rows, properties = table(f"{heading} arguments"), tool["inputSchema"]["properties"]
    assert rows.keys() == properties.keys()
    for name, schema in properties.items():
        assert all(f"`{choice}`" in rows[name] for choice in schema.get("enum", []))


def test_errors_and_outcomes():
    assert list(table("Errors")) == list(Code)
    assert list(table("Outcomes")) == list(Outcome)


async def test_reply_fields(sim):
    meta = '<meta name="author" content="A. Writer"><meta name="date" content="2026-01-02">'
    pages = {
        "/old": Response(status=301, headers={"Location": "/new"}),
        "/new": Response(article(paragraphs=99).replace("</head>", f"{meta}\n</head>")),
        "/short": Response(article()),
        "/csv": Response("ship,crew\nArgo,50\n", content_type="text/csv"),
        "/pdf": Response(make_pdf(["Land ho."])),
        "/scan": Response(pdf_from_streams([IMAGE_STREAM])),
    }
    sim.hosts["site.example"] = lambda seen: pages[seen.target]
    sim.hosts["tavily.example"] = Response(searxng_reply(["http://site.example/new"]))
    serve(sim, discourse(390), "forum.example")
    async with sim.running("tavily"):
        search = await sim.search(["trio", "nursery"], vertical="code")
        fetches = [await sim.fetch(f"http://site.example{path}", pages="1") for path in pages]
        fetches.append(await sim.fetch("http://site.example/new", find="ship"))
        fetches.append(await sim.fetch("http://site.example/new#L1", view="raw"))
        fetches.append(await sim.fetch("http://site.example/new", since=fetches[0]["evidence_id"]))
        fetches.append(await sim.fetch("http://site.example/csv", sql="SELECT * FROM t1"))
        fetches.append(await sim.fetch("http://forum.example/t/export/7"))
        fetches.append(await sim.fetch(urls=["http://site.example/new"]))
    assert search.keys() == table("Search fields").keys()
    assert set().union(*fetches) == table("Fetch fields").keys()


def test_settings_and_their_defaults():
    rows = table("Settings")
    urls = {f"WEB_MCP_{name.upper()}_URL" for name in PROVIDERS}
    urls |= {f"WEB_MCP_{name.upper()}_API_URL" for name in APIS}
    base_urls = set(re.findall(r"`(\w+)`", section("Base URLs")))
    assert base_urls <= urls
    assert rows.keys() | base_urls == set(setting_names({})[0])
    stated = {name: re.search(r"\| `([^`]+)` \|$", row) for name, row in rows.items()}
    in_reference = {name: default[1] for name, default in stated.items() if default}
    in_example = dict(re.findall(r"^#(\w+)=(.*)$", read(".env.example"), re.M))
    for values in (in_reference, in_example):
        assert len(values) > 5 and values.keys() <= rows.keys() | urls
        assert load_settings(values) == load_settings({})


def test_commands():
    commands = set(re.findall(r"^    (\w+) ", build_parser().format_help(), re.M))
    assert {row.split()[0] for row in table("Commands")} == commands | {"--version"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_named_tests_exist(page):
    text = prose(page)
    links = re.findall(r"\]\((?!https?:)([\w./-]*)#?([\w-]*)\)", re.sub(r"`[^`]*`", "", text))
    for path, fragment in links:
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not fragment or fragment in fragments(target), (path, fragment)
    for file, name in re.findall(r"`([\w/]+\.py)::(\w+)`", text):
        assert f"def {name}(" in read(f"tests/{file}")


def test_pages_that_the_code_names_exist():
    for file in [ROOT / ".env.example", *ROOT.glob("src/**/*.py"), *PAGES]:
        for name in re.findall(r"\bdocs/[A-Z_]+\.md", file.read_text("utf-8")):
            assert (ROOT / name).exists(), (file, name)


def test_the_manual_is_short():
    assert sum(len(page.read_text("utf-8").split()) for page in PAGES) < 15_000


def test_every_provider_has_its_row():
    assert set(re.findall(r"^\| `(\w+)` \|", read("docs/SEARCH.md"), re.M)) == set(PROVIDERS)


def test_the_module_map():
    paths = re.findall(r"`(\w+/[\w./]*)`", read("MIGRATION_MAP.md").partition("| in `src/` |")[2])
    assert paths and all((ROOT / "src" / path).exists() for path in paths)


def test_the_example_provider_works():
    example = {}
    exec(re.search(r"```python\n(.*?)```", read("CONTRIBUTING.md"), re.S)[1], example)
    call = Call(Query("tides"), ProviderConfig("acme", key="k"), now=0)
    reply = ProviderReply(200, {}, b'{"items": [{"title": "Tides", "url": "https://a.example/"}]}')
    assert example["build"](call).url == "https://api.acme.example/search?q=tides"
    assert example["parse"](call, reply).hits[0].title == "Tides"


def test_the_registry_entry():
    entry = json.loads(read("server.json"))
    assert re.fullmatch(r"[a-zA-Z0-9.-]+/[a-zA-Z0-9._-]+", entry["name"])
    assert f"mcp-name: {entry['name']}" in read("README.md")
    assert len(entry["description"]) <= 100
    assert {entry["version"], *(package["version"] for package in entry["packages"])} == {
        __version__
    }
