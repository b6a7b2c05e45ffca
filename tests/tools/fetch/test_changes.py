"""`since`."""

import base64
import json
import random

import pytest

from tests.support.pages import article, searxng_reply
from tests.support.pdfs import IMAGE_STREAM, make_pdf, pdf_from_streams, text_stream
from tests.support.world import Response
from tests.tools.fetch.test_replies import LONG, URL, serve, windows


async def test_only_what_differs_comes_under_its_headings(sim):
    serve(sim, LONG)
    async with sim.running():
        since = (await sim.fetch(URL))["evidence_id"]
        same = await sim.fetch(URL, since=since)
        serve(sim, LONG.replace("Nemo", "Ahab"))
        changed = await sim.fetch(URL, since=f"evidence://{since}")
        stored = await sim.fetch(evidence_id=changed["evidence_id"], since=since)
        copy = await sim.fetch(evidence_id=changed["evidence_id"], find="Ahab")
        serve(sim, LONG.replace("About us", "About them"))
        menu, full = (
            await sim.fetch(URL, since=since),
            await sim.fetch(URL, since=since, view="full"),
        )
    assert (same["changed"], same["content"], "warnings" in same) == (False, "", False)
    assert changed["changed"] and changed["content"] == stored["content"]
    assert changed["content"] == (
        "# The Voyage\n## The crew\n"
        "- The captain of the ship was named Nemo.\n+ The captain of the ship was named Ahab."
    )
    assert copy["matches"] == 1
    assert not menu["changed"] and "outside the main part" in menu["warnings"][0]
    assert "+ Home About them" in full["content"]


async def test_a_long_diff_goes_on_by_cursor_with_no_network(sim):
    serve(sim, LONG)
    async with sim.running():
        since = (await sim.fetch(URL))["evidence_id"]
        serve(sim, LONG.replace("gulls", "terns"))
        replies = await windows(sim, url=URL, since=since)
    lines = "".join(reply["content"] for reply in replies).splitlines()
    assert sum(line.startswith("+ ") and "terns" in line for line in lines) == 140
    assert len(replies) > 2 and len(sim.network.requests) == 2


async def test_find_and_focus_keep_the_marks_of_a_diff(sim):
    text = "The tide comes in twice a day. " * 15 + "A ticket costs %s pounds."
    serve(sim, text % "ten", "text/plain")
    async with sim.running():
        since = (await sim.fetch(URL))["evidence_id"]
        serve(sim, text % "six", "text/plain")
        for search in ({"find": "costs ten"}, {"focus": "ticket ten", "max_chars": 200}):
            lines = (await sim.fetch(URL, since=since, **search))["content"].splitlines()
            assert [line[:6] for line in lines if "ten pounds" in line] == ["- […] "]


async def test_a_pdf_is_compared_to_its_last_page(sim):
    pages = [f"Day {n} of the log." for n in range(30)]
    serve(sim, make_pdf(pages), "application/pdf")
    async with sim.running():
        since = (await sim.fetch(URL, max_chars=200))["evidence_id"]
        serve(sim, make_pdf([*pages, "Land ho."]), "application/pdf")
        assert (await sim.fetch(URL, since=since))["content"] == "[Page 31]\n+ Land ho."


async def test_a_wrong_since_is_named(sim):
    serve(sim, article())
    sim.hosts["searxng.example"] = Response(searxng_reply([URL]))
    async with sim.running():
        unknown = await sim.fetch(URL, since="2026-01-01")
        assert not sim.network.requests
        search = await sim.fetch(URL, since=(await sim.search())["evidence_id"])
        since = (await sim.fetch(URL))["evidence_id"]
        batch = await sim.fetch(urls=[URL, URL + "a"], since=since)
        other = await sim.fetch(URL + "a", since=since)
    codes = [reply["error"]["code"] for reply in (unknown, search, batch)]
    assert codes == ["evidence_not_found", "invalid_argument", "invalid_argument"]
    assert all("`since`" in reply["error"]["message"] for reply in (unknown, search, batch))
    assert "another URL" in other["warnings"][0]


async def compare(sim, before, after, content_type="text/html"):
    serve(sim, before, content_type)
    async with sim.running():
        earlier = (await sim.fetch(URL))["evidence_id"]
        serve(sim, after, content_type)
        return await sim.fetch(URL, since=earlier)


ESCAPED_LINK = "&lt;a href=&quot;/v%d&quot;&gt;Times&lt;/a&gt;"


def linking(target, script=""):
    return LONG.replace("Nemo.", f'<a href="{target}">Nemo</a>.<script>{script}</script>')


def feed(end, query=""):
    entry = f"<title>Tides</title><link>https://a.example/1{query}</link>"
    entry += f"<description>{'The tide comes in. ' * 50}{end}</description>"
    return f"<rss><channel><title>News</title><item>{entry}</item></channel></rss>"


def feed_with_content(end):
    return feed(end).replace("</item>", "<content:encoded>High at six.</content:encoded></item>")


def blob(seed):
    return json.dumps({"logo": base64.b64encode(random.Random(seed).randbytes(900)).decode()})


def scan(stream):
    return pdf_from_streams([text_stream("A cover letter."), stream])


@pytest.mark.parametrize(
    ("before", "after", "content_type", "said"),
    [
        (linking("/v1"), linking("/v2"), "text/html", "+ Nemo <http://site.example/v2>"),
        (linking("/?v=1"), linking("/?v=2").replace("The crew", "Hands"), "text/html", "?v=2>"),
        (feed("Open."), feed("Shut."), "application/rss+xml", "- Open.\n+ Shut."),
        (feed_with_content("Open."), feed_with_content("Shut."), "text/xml", "- Open.\n+ Shut."),
        (feed(ESCAPED_LINK % 1), feed(ESCAPED_LINK % 2), "application/rss+xml", "+ </v2>"),
        (blob(1), blob(2), "application/json", '+ after {"logo": ": 1200 bytes'),
        (scan(IMAGE_STREAM), scan(IMAGE_STREAM.replace(b"abcd", b"abzz")), "", "+ page 2: "),
        (scan(b"9 9 50 50 re f"), scan(b"9 9 50 90 re f"), "", "+ page 2: "),
    ],
    ids=["link", "link and text", "feed", "summary", "link in a feed", "base64", "scan", "drawing"],
)
async def test_a_change_behind_the_shown_text_is_named(sim, before, after, content_type, said):
    reply = await compare(sim, before, after, content_type or "application/pdf")
    assert reply["changed"] and said in reply["content"]


@pytest.mark.parametrize(
    ("before", "after", "content_type"),
    [
        (linking("/a", "n=1"), linking("/a", "n=2"), "text/html"),
        (linking("/a?p=1&utm_source=x"), linking("/a?p=1&fbclid=y"), "text/html"),
        (linking("/a?_wpnonce=1"), linking("/a?_wpnonce=2"), "text/html"),
        (feed("Open.", "?utm_id=1"), feed("Open.", "?utm_id=2"), "application/rss+xml"),
        (scan(IMAGE_STREAM), scan(IMAGE_STREAM) + b"%saved again\n", "application/pdf"),
    ],
    ids=["script", "tracking", "nonce", "feed", "scan"],
)
async def test_what_differs_on_each_visit_is_no_change(sim, before, after, content_type):
    reply = await compare(sim, before, after, content_type)
    assert (reply["changed"], reply["content"]) == (False, "")


async def test_a_link_that_the_text_shows_is_named_once(sim):
    page = '{"nbformat": 4, "cells": [{"cell_type": "markdown", "source": "[Pay](%s)"}]}'
    old, new = "https://a.example/1", "https://a.example/2"
    reply = await compare(sim, page % old, page % new, "application/x-ipynb+json")
    assert reply["content"] == f"- [Pay]({old})\n+ [Pay]({new})"


async def test_find_and_since_reach_every_option_of_a_long_menu(sim):
    menu = "<select>" + "".join(f"<option>Berth {n}" for n in range(1, 99)) + "</select>"
    serve(sim, LONG.replace("Nemo.", f"Nemo.{menu}"))
    async with sim.running():
        found = await sim.fetch(URL, find="Berth 56")
        serve(sim, LONG.replace("Nemo.", f"Nemo.{menu.replace('56', 'X')}"))
        changed = await sim.fetch(URL, since=found["evidence_id"], view="full")
    assert found["matches"] == 1 and "Berth X" in changed["content"]


@pytest.mark.parametrize(
    ("picture", "said"),
    [
        ('<img src="/sales-%d.png" alt="Chart of the sales this year">', "+ /sales-2.png"),
        ('<img src="data:image/png;base64,AAA%d" alt="Chart of the sales this year">', "SHA-256"),
        ('<img src="/sales.png?sig=%d" alt="Chart of the sales this year">', ""),
        ('<img src="/advert-%d.png" alt="">', ""),
    ],
)
async def test_a_picture_that_the_text_describes_is_compared(sim, picture, said):
    before, after = (LONG.replace("Nemo.", f"Nemo.</p><p>{picture % n}") for n in (1, 2))
    reply = await compare(sim, before, after, "text/html")
    assert reply["changed"] == bool(said) and said in reply["content"]
