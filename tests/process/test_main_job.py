"""The real launcher, driven by the SDK's own client."""

import json

import mcp
import pytest
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS

from tests.support.launch import LAUNCHER, Server, environment
from tests.support.pages import article, paragraph, searxng_reply
from tests.support.pdfs import make_pdf
from tests.support.shared_data import DATA, needs_data


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    (block,) = result.content
    assert result.structured_content is None
    assert len(block.text.encode()) <= 8000
    reply = json.loads(block.text)
    assert block.text == json.dumps(reply, ensure_ascii=False, separators=(",", ":"))
    assert result.is_error is bool(reply["exit_code"])
    return reply


def connect(env, mode):
    return mcp.Client(mcp.StdioServerParameters(command=str(LAUNCHER), env=env), mode=mode)


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
async def test_search_then_read_to_the_end(site, tmp_path, mode):
    pages = [
        site.page("/voyage", article("航海", paragraphs=120)),
        site.page("/log.pdf", make_pdf([paragraph(n) for n in range(120)]), "application/pdf"),
    ]
    site.page("/search", searxng_reply(pages), "application/json")
    async with connect(environment(tmp_path, SEARXNG_URL=site.url), mode) as client:
        search = await call(client, "web_search", queries="trio nursery")
        for source in search["sources"]:
            reply = await call(client, "web_fetch", url=source["url"])
            text = reply["content"]
            while reply["truncated"]:
                reply = await call(client, "web_fetch", cursor=reply["next_cursor"])
                text += reply["content"]
            assert all(f"Paragraph {number} follows" in text for number in range(120))
            (stored,) = (await client.read_resource(f"evidence://{reply['evidence_id']}")).contents
            assert json.loads(stored.text)["content"] == text
        (stored,) = (await client.read_resource(f"evidence://{search['evidence_id']}")).contents
        assert json.loads(stored.text)["sources"] == search["sources"]
        with pytest.raises(mcp.MCPError, match="evidence_not_found"):
            await client.read_resource("evidence://nothing")
        assert (await call(client, "web_fetch", url="ftp://x"))["exit_code"] == 1
    assert [source["url"] for source in search["sources"]] == pages
    assert [site.hits(path) for path in ("/voyage", "/log.pdf")] == [1, 1]


@pytest.mark.parametrize(
    "version", [HANDSHAKE_PROTOCOL_VERSIONS[0], HANDSHAKE_PROTOCOL_VERSIONS[-1]]
)
def test_the_oldest_and_newest_handshake(site, tmp_path, version):
    with Server(environment(tmp_path), version=version) as server:
        assert server.greeting["protocolVersion"] == version
        assert server.fetch(url=site.page("/", article()))["success"]


def test_the_tool_list_is_small_and_plain(server):
    result = server.request("tools/list")["result"]
    text = json.dumps(result)
    assert len(text) <= 4000
    for keyword in ("$ref", "anyOf", "oneOf", '"format"', "exclusiveM", "outputSchema"):
        assert keyword not in text
    assert [tool["name"] for tool in result["tools"]] == ["web_search", "web_fetch"]
    for tool in result["tools"]:
        assert tool["annotations"] == {"readOnlyHint": True, "openWorldHint": True}
        assert "untrusted" in tool["description"]
        for schema in tool["inputSchema"]["properties"].values():
            assert ("items" in schema) is (schema["type"] == "array")


def test_redirects_and_meta_refreshes_are_followed_and_listed(server, site):
    end = site.page("/caf%C3%A9", article())
    middle = site.page("/b", '<meta http-equiv="refresh" content="0; url=/c">')
    last = site.redirect("/c", "/café".encode().decode("latin-1"), 308)
    start = site.redirect("/a", "b", 301)
    reply = server.fetch(url=start)
    assert (reply["url"], reply["final_url"]) == (start, end)
    assert [tuple(hop.values()) for hop in reply["redirects"]] == [
        (start, 301),
        (middle, 200),
        (last, 308),
    ]


def test_a_prompt_refresh_header_is_followed_and_a_slow_one_is_not(server, site):
    end = site.page("/end", article())
    prompt = site.page("/a", headers={"Refresh": "0;url=/end"})
    slow = site.page("/b", article(), headers={"Refresh": "900; url=/end"})
    assert [server.fetch(url=url)["final_url"] for url in (prompt, slow)] == [end, slow]


def test_a_page_that_starts_a_download_is_still_read(server, site):
    site.page("/tool.zip", b"7z\xbc\xaf" + bytes(99), "application/zip")
    starts = {"Refresh": "2; url=/tool.zip"}
    page = site.page("/thanks", article(), headers=starts)
    reply = server.fetch(url=page)
    assert (reply["final_url"], reply["content_quality"]) == (page, "good")
    bare = server.fetch(url=site.page("/bare", headers=starts))
    assert bare["error"]["code"] == "unsupported_content"


def test_a_refresh_that_leads_nowhere_fails_only_a_page_with_little_to_read(server, site):
    dead = '<meta http-equiv="refresh" content="3;url=/gone">'
    reply = server.fetch(url=site.page("/article", dead + article()))
    assert reply["title"] == "The Voyage"
    assert reply["warnings"] == [f"It leads on to {site.url}/gone, which gave http_error."]
    assert server.fetch(url=site.page("/stub", dead + "Moved."))["http_status"] == 404


def test_a_redirect_to_a_section_starts_there_unless_the_caller_names_a_place(server, site):
    sections = "".join(f"<h2 id={name}>{name}</h2><p>About {name}." for name in ("a", "b", "c"))
    manual = site.page("/manual", sections)
    site.redirect("/moved", "/manual")
    short = site.redirect("/short", "/moved#b")
    reply = server.fetch(url=short)
    assert reply["final_url"] == manual + "#b" and "#top" in reply["warnings"][0]
    assert reply["content"].startswith("## b")
    stub = site.page("/stub", '<meta http-equiv="refresh" content="0;url=/manual#c">')
    assert server.fetch(url=stub)["content"].startswith("## c")
    assert server.fetch(url=short + "#c")["content"].startswith("## c")
    for whole in (
        server.fetch(url=short + "#top"),
        server.fetch(evidence_id=reply["evidence_id"]),
        server.fetch(url=site.redirect("/tracked", "/manual#_=_")),
    ):
        assert whole["content"].startswith("## a") and "warnings" not in whole


def test_a_redirect_to_a_page_of_a_pdf_starts_there_and_is_revalidated(server, site):
    def book(request):
        headers = {"ETag": '"1"', "Cache-Control": "no-cache"}
        if "if-none-match" in request.seen.headers:
            return request.reply(status=304, headers=headers)
        return request.reply(make_pdf(["One.", "Two."]), "application/pdf", headers=headers)

    short = site.redirect("/short", site.route("/book", book) + "#page=2")
    assert server.fetch(url=short)["content"].startswith("[Page 2]")
    whole = server.fetch(url=short + "#top")
    assert whole["content"].startswith("[Page 1]") and "warnings" not in whole
    assert whole["cache"] == "revalidated"


def test_no_way_leads_to_a_private_address(server, site, forbidden):
    secret = forbidden.page("/", "secret")
    for url in (
        secret,
        f"http://0x7f.2:{forbidden.port}/",
        site.redirect("/redirect", secret),
        site.page("/header", article(), headers={"Refresh": f"0; url={secret}"}),
        site.page("/refresh", f'<meta http-equiv="refresh" content="0;url={secret}">'),
    ):
        assert server.fetch(url=url)["error"]["code"] == "blocked_destination"


def test_a_call_reaches_only_its_target_and_sends_nothing_of_the_users(site, forbidden, tmp_path):
    (tmp_path / ".netrc").write_text("machine 127.0.0.1 login ann password secret\n")
    (tmp_path / "trio.py").write_text("raise SystemExit('the working directory was imported')")
    ambient = dict.fromkeys(["HTTP_PROXY", "http_proxy", "ALL_PROXY"], forbidden.url)
    env = environment(tmp_path) | ambient | {"PATH": "", "HOME": str(tmp_path), "NO_PROXY": ""}
    site.page("/b", article())
    url = site.page("/a", status=302, headers={"Location": "/b"})
    with Server(env, cwd=tmp_path) as server:
        assert server.fetch(url=url)["success"]
        refused = server.fetch(url=url.replace("//", "//ann:secret@"))
    assert refused["error"]["code"] == "invalid_argument" and "secret" not in str(refused)
    assert [set(seen.headers) for seen in site.requests] == [
        {"host", "user-agent", "accept", "accept-encoding"}
    ] * 2
    assert site.requests[0].headers["accept"].startswith("text/markdown")
    assert site.connections == 1


def test_a_cursor_survives_a_restart_with_no_network(launch, site):
    first = launch()
    reply = first.fetch(url=site.page("/", article(paragraphs=100)))
    expected = first.fetch(cursor=reply["next_cursor"])
    first.stop()
    assert launch().fetch(cursor=reply["next_cursor"]) == expected
    assert site.hits("/") == 1


def test_logs_are_json_with_request_ids_and_no_secrets(launch, site):
    site.page("/search", '{"detail": {"error": "bad key tvly-hush"}}', "application/json", 401)
    server = launch(
        SEARCH_PROVIDER_CHAIN="tavily",
        TAVILY_URL=site.url,
        TAVILY_API_KEY="tvly-hush",
        LOG_LEVEL="debug",
    )
    assert "hush" not in str(server.search(queries="trio nursery"))
    server.fetch(url=site.page("/a", article(), headers={"Set-Cookie": "hush"}) + "?token=hush")
    assert "hush" in server.fetch(url=site.page("/b", "hush now", status=403))["error"]["message"]
    server.stop()
    lines = [json.loads(line) for line in server.stderr().splitlines()]
    of_calls = [line for line in lines if line["event"] not in ("serving", "stopped")]
    assert len({line["request_id"] for line in of_calls}) == 3 < len(of_calls)
    assert "hush" not in server.stderr() and "gulls" not in server.stderr()


def test_a_long_call_reports_progress_when_asked(server, site):
    url = site.route("/", lambda request: request.hang())
    server.start("tools/call", name="web_fetch", arguments={"url": url}, _meta={"progressToken": 7})
    first, second = (server.notifications.get(timeout=60)["params"] for _ in range(2))
    assert first["progressToken"] == 7 and first["progress"] < second["progress"]


@needs_data
@pytest.mark.parametrize(
    ("provider", "path", "recording", "query", "first_url"),
    [
        ("searxng", "/search", "search.json", "albert einstein", "wiki/Albert_Einstein"),
        ("brave", "/res/v1/web/search", "web.json", "guapa", "www.deepl.com"),
        ("tavily", "/search", "search.json", "What is Pydantic AI?", "medium.com"),
        ("serper", "/search", "search.json", "Arsenal highlight videos", "watch?v=ItHrwGSHFiY"),
        ("duckduckgo", "/html/", "html-with-ad.html", "best mechanical keyboard", "www.rtings.com"),
        ("wikipedia", "/w/api.php", "search.json", "retrieval augmented generation", "/Retrieval-"),
        ("bing", "/search", "results.html", "javascript tutorial", "www.w3schools.com/Js/"),
    ],
)
def test_each_provider_on_a_real_reply(launch, site, provider, path, recording, query, first_url):
    site.page(path, (DATA / "replies" / provider / recording).read_bytes(), None)
    name = provider.upper()
    server = launch(
        SEARCH_PROVIDER_CHAIN=provider, **{f"{name}_URL": site.url, f"{name}_API_KEY": "k3y"}
    )
    reply = server.search(queries=query)
    assert reply["provider_attempts"] == {provider: "ok"}
    assert first_url in reply["sources"][0]["url"]
