"""What a release stored, and the cursors that it gave out, must open whole in every later one.

Each folder of fixtures/ is named for its format and for the commit that wrote it. Never write one
again. Both are releases. `write_fixture.py` made 0675777's folder. fb8ac63 brought format 1, and a
shorter form of that script made its folder, whose records lack the keys that were added later.

Each call in `expected.json` has the reply that its writer gave, and one of these promises:

- exact: the same fields and text. This is the default.
- words: the same words in order. PDF pages that were unread are read today's way.
- entries: the same passages, however they are framed. Each holds a word such as "entry7".

A cursor with `may_restart` counts in a ranking or a view that is made anew for each call. It may
start again in place of going on, but only with a warning.
"""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from odysseus_web_mcp.messages.documents import Kind
from odysseus_web_mcp.store.schema import FORMAT

FIXTURES = sorted((Path(__file__).parent / "fixtures").glob("format-*"))
STORE = "evidence.sqlite3"
PATTERNS = {"words": r"[^\W_]+", "entries": r"entry\d+"}


def calls_in(folder):
    return json.loads((folder / "expected.json").read_text("utf-8"))


def check(call, reply):
    name, wanted = call.get("name", call["arguments"]), call["reply"]
    assert reply["exit_code"] == wanted["exit_code"], (name, reply)
    promise = call.get("promise", "exact")
    if call.get("may_restart") and re.search("restart|starts again", str(reply.get("warnings"))):
        # What it starts with depends on the new ranking or view.
        assert reply["content"], name
    elif promise == "exact":
        assert {field: reply.get(field) for field in wanted} == wanted, name
    else:
        parts = re.findall(PATTERNS[promise], wanted["content"])
        assert parts and re.findall(PATTERNS[promise], reply["content"]) == parts, name


@pytest.mark.parametrize("folder", FIXTURES, ids=lambda folder: folder.name)
async def test_a_released_store_opens_whole(sim, folder):
    sim.data_dir.mkdir()
    shutil.copy(folder / STORE, sim.data_dir)
    async with sim.running():
        for call in calls_in(folder):
            check(call, await sim.fetch(**call["arguments"]))
    assert sim.network.requests == sim.network.lookups == []


def test_every_format_has_a_fixture():
    assert {int(folder.name.split("-")[1]) for folder in FIXTURES} == set(range(1, FORMAT + 1))


def test_the_release_left_every_kind_and_a_partly_read_pdf(tmp_path):
    folder = Path(__file__).parent / "fixtures" / "format-1-by-0675777"
    calls = {call["name"]: call for call in calls_in(folder)}
    kinds = {call["reply"]["document_kind"] for call in calls.values()}
    assert len(kinds) == 13 and kinds <= set(Kind)
    pdf = calls["a PDF page that was read"]
    with closing(sqlite3.connect(shutil.copy(folder / STORE, tmp_path))) as store:
        query = "SELECT count(*) FROM pdf_pages WHERE id = ?"
        [(stored,)] = store.execute(query, [pdf["arguments"]["evidence_id"]])
    assert 0 < stored < pdf["reply"]["total_pages"]
