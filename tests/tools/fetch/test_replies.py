"""Views, windows, batches and budgets."""

import json

import pytest
import trio
import trio.testing
from hypothesis import given, settings
from hypothesis import strategies as st

from odysseus_web_mcp.messages.requests import ReadPdfPages
from odysseus_web_mcp.tools.replies import size_of
from tests.support.pages import SHELL, article, paragraph, searxng_reply
from tests.support.pdfs import make_pdf
from tests.support.world import FOREVER, Response, Simulation

URL = "http://site.example/"
SECTIONS = '<h2 id="crew">The crew</h2><p>The captain of the ship was named Nemo.</p>' + "".join(
    f'<p>{paragraph(n)} See <a href="/port/{n}">port {n}</a>.</p>' for n in range(100, 160)
)
LONG = article(paragraphs=80, extra=SECTIONS)
BOOK = make_pdf([f"Chapter {n} is about topic{n}x.\n{paragraph(n)}" for n in range(1, 121)], "Log")


def serve(sim, body, content_type="text/html"):
    sim.hosts["site.example"] = Response(body, content_type=content_type)


async def windows(sim, max_chars=None, **arguments):
    replies = [await sim.fetch(max_chars=max_chars, **arguments)]
    while cursor := replies[-1].get("next_cursor"):
        replies.append(await sim.fetch(cursor=cursor, max_chars=max_chars))
    return replies


@settings(max_examples=40)
@given(
    piece=st.text(st.sampled_from('ab \n\n\t"\\é語😀\u0301#|'), min_size=1, max_size=60),
    repeats=st.integers(1, 200),
    max_chars=st.none() | st.integers(200, 3000),
)
def test_windows_join_exactly_and_keep_their_budget(tmp_path_factory, piece, repeats, max_chars):
    text = "x" + piece * repeats

    async def read():
        sim = Simulation(tmp_path_factory.mktemp("store"))
        serve(sim, text, "text/plain; charset=utf-8")
        async with sim.running():
            return await windows(sim, max_chars, url=URL)

    replies = trio.run(read, clock=trio.testing.MockClock(autojump_threshold=0))
    assert "".join(reply["content"] for reply in replies) == text
    for reply in replies:
        assert len(reply["content"]) <= max_chars if max_chars else size_of(reply) <= 8000
        assert reply["total_chars"] == len(text)


async def test_links_are_those_of_the_window_and_take_at_most_a_fifth(sim):
    serve(sim, LONG)
    async with sim.running():
        replies = await windows(sim, url=URL)
    assert any("links" in reply for reply in replies)
    for reply in replies:
        links = reply.get("links", [])
        assert len(links) <= 15
        assert size_of(links) * 5 <= size_of(reply) <= 8000
        assert all(link["text"] in reply["content"] for link in links)
        assert list(reply).index("evidence_id") < list(reply).index("content")


async def test_views_and_places(sim):
    serve(sim, LONG)
    async with sim.running():
        main = await sim.fetch(URL, max_chars=80_000)
        full = await sim.fetch(URL, view="full", max_chars=80_000)
        raw = await windows(sim, url=URL, view="raw")
        links = await sim.fetch(URL, view="links")
        outline = await sim.fetch(URL, view="outline")
        section, missing = await sim.fetch(URL + "#crew"), await sim.fetch(URL + "#cook")
    assert "About us" in full["content"] and "About us" not in main["content"]
    assert "".join(reply["content"] for reply in raw) == LONG
    assert "- [port 159](http://site.example/port/159)" in links["content"]
    size = len(main["content"]) - main["content"].index("## The crew")
    assert outline["content"].splitlines()[1] == f"  - The crew (#crew, {size} chars)"
    assert section["content"].startswith("## The crew")
    assert "#cook" in missing["warnings"][0]
    assert len(sim.network.requests) == 1


async def test_focus_and_find(sim):
    serve(sim, LONG)
    async with sim.running():
        answer = await sim.fetch(URL, focus="What was the captain named?")
        nothing = await sim.fetch(URL, focus="zzzqqq")
        paged = await windows(sim, 2000, url=URL, find="GULLS, mended")
        del sim.hosts["site.example"]
        quotes = ("all rights  reserved", "named Ahab")
        found = [await sim.fetch(evidence_id=answer["evidence_id"], find=q) for q in quotes]
    assert "## The crew\n\nThe captain of the ship was named Nemo." in answer["content"]
    assert nothing["content"].startswith("# The Voyage") and "`focus`" in nothing["warnings"][0]
    assert {reply["matches"] for reply in paged} == {140}
    assert sum(reply["content"].count("gulls, mended") for reply in paged) >= 140
    assert [reply["matches"] for reply in found] == [1, 0]


async def test_a_cursor_may_come_with_its_own_url_but_not_another(sim):
    serve(sim, LONG)
    async with sim.running():
        first, second, *_ = await windows(sim, url=URL)
        assert await sim.fetch(URL, cursor=first["next_cursor"], view="main") == second
        other = await sim.fetch(URL, cursor=first["next_cursor"], view="raw", find="gulls")
        assert other["content"][:1000] == second["content"][:1000]
        assert "not with `find` and `view`" in other["warnings"][0]
        lost = await sim.fetch(URL + "other", cursor=first["next_cursor"])
        unknown = await sim.fetch(evidence_id="0" * 20)
    assert lost["error"]["code"] == "invalid_argument"
    assert unknown["error"]["code"] == "evidence_not_found"


async def test_a_pdf_is_read_only_as_far_as_it_is_shown(sim):
    serve(sim, BOOK, "application/pdf")
    async with sim.running():
        first = await sim.fetch(URL, max_chars=1000)
        replies = await windows(sim, url=URL)
        whole = await sim.fetch(URL, max_chars=80_000)
    assert (first["total_pages"], "total_chars" in first) == (120, False)
    assert "".join(reply["content"] for reply in replies) == whole["content"]
    assert replies[-1]["total_chars"] == len(whole["content"])


async def test_pdf_places(sim):
    serve(sim, BOOK, "application/pdf")
    async with sim.running():
        chosen = await sim.fetch(URL, pages="2,119-200")
        fragment = await sim.fetch(URL + "#page=120")
        focused = await sim.fetch(URL, focus="topic77x", max_chars=400)
        past = await sim.fetch(URL, pages="121")
    lines = [line for line in chosen["content"].splitlines() if line.startswith("[Page")]
    assert lines == ["[Page 2]", "[Page 119]", "[Page 120]"]
    assert chosen["warnings"] == ["This PDF has only 120 pages."]
    assert fragment["content"].startswith("[Page 120]\nChapter 120")
    assert "[Page 77]\nChapter 77" in focused["content"]
    assert "120 pages" in past["error"]["message"]


async def test_a_pdf_too_slow_for_one_call_says_how_far_it_got(sim):
    serve(sim, BOOK, "application/pdf")
    sim.workers.cost = lambda job: 2 if isinstance(job, ReadPdfPages) else 0
    async with sim.running(FETCH_DEADLINE_S=5):
        partial, whole = await sim.fetch(URL, view="links"), await sim.fetch(URL, view="links")
    assert "Only pages 1-96" in partial["warnings"][0]
    assert "Only pages" not in str(whole)


async def test_a_pdf_with_no_text_says_so(sim):
    serve(sim, make_pdf(["", ""]), "application/pdf")
    async with sim.running():
        reply = await sim.fetch(URL)
    assert reply["content_quality"] == "empty" and "scan" in reply["warnings"][0]


async def test_a_shell_names_the_commands_that_turn_the_browser_on(sim):
    serve(sim, SHELL)
    async with sim.running():
        auto, always = await sim.fetch(URL), await sim.fetch(URL, render="always")
    assert (auto["content_quality"], always["error"]["code"]) == (
        "needs_render",
        "render_unavailable",
    )
    for advice in (auto["warnings"][0], always["error"]["message"]):
        assert "playwright install chromium" in advice and "WEB_MCP_RENDER_ENABLED=true" in advice


@pytest.mark.parametrize("max_chars", [None, 6000])
async def test_a_batch_shares_its_budget_and_keeps_its_order(sim, max_chars):
    pages = {"/short": Response("Tiny.", content_type="text/plain"), "/gone": Response("", 404)}
    sim.hosts["site.example"] = lambda seen: pages.get(seen.target, Response(LONG, after=1))
    urls = [URL + "a", URL + "short", "ftp://site.example/", URL + "gone", URL + "b"]
    async with sim.running():
        reply = await sim.fetch(urls=urls, max_chars=max_chars)
        a, short, bad, gone, b = reply["results"]
        rest = await windows(sim, cursor=b["next_cursor"])
        whole = await sim.fetch(URL + "b", max_chars=80_000)
        failed = await sim.fetch(urls=urls[2:4])
    assert [result["url"] for result in reply["results"]] == urls
    assert (short["content"], bad["error"]["code"]) == ("Tiny.", "invalid_argument")
    assert gone["http_status"] == 404
    assert min(len(a["content"]), len(b["content"])) > 2500
    used = sum(len(result["content"]) for result in reply["results"])
    assert used <= max_chars if max_chars else 18_000 < size_of(reply) <= 20_000
    assert "".join(window["content"] for window in [b, *rest]) == whole["content"]
    assert (failed["exit_code"], len(failed["results"])) == (1, 2)


@pytest.mark.parametrize("count", [1, 2, 8])
@pytest.mark.parametrize("status", [200, 500])
async def test_nothing_that_a_site_controls_can_break_the_budget(sim, count, status):
    def answer(seen):
        hop = int(seen.target[1:].partition("/")[0])
        moved = Response(status=302, headers={"Location": f"/{hop + 1}/{'y' * 8000}"})
        page = article("題" * 5000, 1, f"<p>{'語😀' * 9000}</p>")
        return moved if hop < 10 else Response(page, status)

    sim.hosts["site.example"] = answer
    urls = [f"{URL}0/{n}{'x' * 8000}" for n in range(count)]
    async with sim.running():
        reply = await (sim.fetch(urls=urls) if count > 1 else sim.fetch(urls[0]))
    assert size_of(reply) <= 5000 + 3000 * count
    assert all(bool(r["content"]) is (status == 200) for r in reply.get("results", [reply]))


@pytest.mark.parametrize("mode", ["discovery", "grounding"])
@pytest.mark.parametrize("path", ["", "p" * 1500])
async def test_a_search_reply_keeps_its_budget_in_any_language(sim, mode, path):
    found = json.loads(searxng_reply([f"{URL}{n}{path}" for n in range(20)], "検索😀" * 300))
    found["results"][0]["title"] = "\ud800 lone"
    sim.hosts["searxng.example"] = Response(json.dumps(found))
    serve(sim, article(extra=f"<p>{'検索エンジンの話。' * 900}</p>"))
    async with sim.running():
        reply = await sim.search([f"{'検索' * 199}{n}" for n in range(3)], mode=mode)
    assert size_of(reply) <= 8000
    assert len(reply["text"].splitlines()) == len(reply["sources"]) > 0


async def test_a_costly_pdf_page_does_not_take_the_earlier_ones_along(sim):
    serve(sim, BOOK, "application/pdf")
    sim.workers.cost = lambda job: FOREVER if 7 in getattr(job, "numbers", ()) else 0
    async with sim.running():
        reply = await sim.fetch(URL)
        stuck = await sim.fetch(cursor=reply["next_cursor"])
        assert "Chapter 8" in (await sim.fetch(URL, pages="8-"))["content"]
    assert "Chapter 6" in reply["content"] and "not 7" in reply["warnings"][0]
    assert stuck["error"]["code"] == "timeout" and "Page 7" in stuck["error"]["message"]


async def test_a_stalled_url_leaves_the_others_their_replies(sim):
    large = Response("word " * 100_000, content_type="text/plain")
    sim.hosts |= {"site.example": large, "stalled.example": Response(after=FOREVER)}
    sim.workers.cost = lambda job: 0.3
    async with sim.running():
        reply = await sim.fetch(urls=[f"{URL}a", f"{URL}b", "http://stalled.example/"], find="word")
    assert [result.get("matches") for result in reply["results"]] == [100_000, 100_000, None]


@pytest.mark.parametrize("arguments", [{"focus": "gulls " + "นก" * 400}, {}])
async def test_a_crowded_batch_keeps_its_budget_and_its_urls(sim, arguments):
    serve(sim, LONG)
    urls = [f"{URL}{n}{'x' * 330}" for n in range(8)]
    async with sim.running():
        reply = await sim.fetch(urls=urls, **arguments)
    assert size_of(reply) <= 29_000
    assert arguments or [result["url"] for result in reply["results"]] == urls


async def test_json_escapes_and_vowel_points_do_not_hide_a_phrase(sim):
    serve(sim, json.dumps(["café 😀", "كَتَبَ الطالب", "a\\u00e9"]), "application/json")
    async with sim.running():
        phrases = ("Café 😀", "كتب الطالب", "caf\\u00e9", "aé")
        assert [(await sim.fetch(URL, find=p))["matches"] for p in phrases] == [1, 1, 1, 0]


async def test_a_source_file_from_a_code_host_is_not_converted(sim):
    nosniff = {"X-Content-Type-Options": "nosniff"}
    sim.hosts["site.example"] = Response(SHELL, headers=nosniff, content_type="text/plain")
    async with sim.running():
        assert (await sim.fetch(URL))["content"] == SHELL
