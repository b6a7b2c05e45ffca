"""Getting the link to follow, and `focus` beyond the main part."""

import re
from dataclasses import replace

import pytest

from odysseus_web_mcp.tools.fetch.cursors import decode_cursor, encode_cursor
from odysseus_web_mcp.tools.replies import size_of
from tests.support.pages import article, paragraph
from tests.support.pdfs import make_pdf
from tests.support.world import Response
from tests.tools.fetch.test_replies import LONG, URL, serve, windows

TOPICS = {41: "Cancellation and timeouts"}
INDEX = article(
    extra="<ul>{}</ul>".format(
        "".join(
            f'<li><a href="/ch/{n}">Chapter {n}</a>: {TOPICS.get(n, "Knots and ropes")}</li>'
            for n in range(300)
        )
    )
)


def targets(content):
    return re.findall(r"(?<!\\)\]\((http[^)\s]*)\)", content)


@pytest.mark.parametrize("size", [None, 300])
@pytest.mark.parametrize("asked", [{"focus": "Where is port 150?"}, {"find": "port 150"}])
async def test_the_link_that_was_asked_for_comes_first(sim, asked, size):
    serve(sim, LONG)
    async with sim.running():
        reply = await sim.fetch(URL, max_chars=size, **asked)
    assert reply["links"][0] == {"url": URL + "port/150", "text": "port 150"}
    assert size_of(reply) <= 8000


async def test_focus_ranks_the_links_and_the_cursor_gives_the_rest(sim):
    serve(sim, INDEX)
    async with sim.running():
        plain = await sim.fetch(URL, view="links", max_chars=80_000)
        ranked = await windows(sim, url=URL, view="links", focus="How do I cancel a task?")
        nothing = await sim.fetch(URL, view="links", focus="zebras")
        answer = await sim.fetch(URL, focus="How do I cancel a task?")
    assert ranked[0]["content"] == f"- [Chapter 41]({URL}ch/41)\n"
    lines = "".join(reply["content"] for reply in ranked).splitlines()
    assert sorted(lines) == sorted(plain["content"].splitlines())
    assert plain["content"].startswith(nothing["content"]) and "No link" in nothing["warnings"][0]
    assert answer["links"][0]["url"] == URL + "ch/41"


async def test_linked_has_the_main_text_with_its_links(sim):
    serve(sim, LONG)
    sim.hosts["md.example"] = Response("See [a](http://a.example/).", content_type="text/markdown")
    sim.hosts["pdf.example"] = Response(make_pdf(["Land ho."]))
    async with sim.running():
        main = await sim.fetch(URL, max_chars=80_000)
        linked = "".join(reply["content"] for reply in await windows(sim, url=URL, view="linked"))
        section = await sim.fetch(URL + "#crew", view="linked")
        for other in ("http://md.example/", "http://pdf.example/"):
            plain, same = await sim.fetch(other), await sim.fetch(other, view="linked")
            assert plain["content"] == same["content"]
    assert f"See [port 100]({URL}port/100)." in linked
    assert re.sub(r"\[(port \d+)\]\(.*?\)", r"\1", linked) == main["content"]
    assert section["content"].startswith("## The crew") and targets(section["content"])


@pytest.mark.parametrize("view", ["links", "linked", "outline"])
async def test_a_page_cannot_forge_a_link(sim, view):
    forged = "x](http://evil.example/) [y"
    link = f'<a href="/a)[z](http://evil.example/">{forged}</a>'
    serve(sim, article(extra=f"<h2>[{forged}</h2><p>{paragraph(1)} {link}</p>"))
    async with sim.running():
        content = (await sim.fetch(URL, view=view))["content"]
    assert "evil" in content and "](http://evil" not in content.replace("\\]", "")


async def test_focus_looks_in_the_footer_and_says_when_nothing_matched(sim):
    hours = "<footer><p>Open Monday to Saturday, nine to five.</p>"
    pages = {"/long": LONG, "/short": article()}
    sim.hosts["site.example"] = lambda seen: Response(pages[seen.target].replace("<footer>", hours))
    async with sim.running():
        for url in (URL + "long", URL + "short"):
            assert "Saturday" not in (await sim.fetch(url, focus="gulls"))["content"]
            answer = await sim.fetch(url, focus="What are the opening hours?")
            assert "nine to five" in answer["content"] and "warnings" not in answer
            assert "Nothing matched" in (await sim.fetch(url, focus="zebras"))["warnings"][0]


@pytest.mark.parametrize("length", range(1, 200, 40))
async def test_links_keep_to_a_fifth_of_a_short_reply(sim, length):
    target = f"{URL}{'x' * length}"
    serve(sim, article(extra=f'<h2>A</h2><p><a href="{target}">The "quay" at low tide</a></p>'))
    async with sim.running():
        reply = await sim.fetch(URL, find='"quay" at low', max_chars=200)
    if "links" in reply:
        assert reply["links"][0]["url"] == target and size_of(reply["links"]) <= size_of(reply) / 5
    else:
        assert length > 50 and 'view "links"' in reply["warnings"][0]


async def test_a_cursor_into_a_view_that_has_changed_says_so_and_skips_nothing(sim):
    serve(sim, LONG)
    async with sim.running():
        first = await sim.fetch(URL, view="linked")
        evidence_id, reading = decode_cursor(first["next_cursor"])
        older = encode_cursor(evidence_id, replace(reading, checksum="0"))
        same, again = [await sim.fetch(cursor=each) for each in (first["next_cursor"], older)]
    assert "warnings" not in same and "restarts" in again["warnings"][0]
    assert again["content"][:500] == first["content"][:500]
