"""Whatever byte of the file is damaged, the store goes on working and serves nothing wrong."""

import os
import random
import sqlite3
from contextlib import closing, suppress

import pytest

from odysseus_web_mcp.messages.documents import Document, Kind, PdfPage, Quality, Text
from odysseus_web_mcp.messages.evidence import Evidence, Validators
from odysseus_web_mcp.messages.failures import Failure
from odysseus_web_mcp.store.evidence_store import EvidenceStore
from odysseus_web_mcp.store.files import FILE_NAME
from odysseus_web_mcp.text.dates import iso_moment
from tests.support.pdfs import make_pdf
from tests.support.world import Response

PAGE_BYTES = 4096
CORRUPTIONS = int(os.environ.get("FUZZ_ROUNDS", 250))


def evidence(name):
    return Evidence(Document(Kind.TEXT, Quality.GOOD, Text(name), title=name), f"http://{name}/")


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    """A store's bytes, and the ids in it by name."""
    folder = tmp_path_factory.mktemp("healthy")
    with closing(EvidenceStore(folder, 100, lambda: 1.8e9 + 0.5)) as store:
        names = [f"page{number}.example" for number in range(6)]
        ids = {n: store.keep(evidence(n), b"body", n, Validators('"tag"')).id for n in names}
        store.merge_pdf_pages(ids[names[0]], [PdfPage(1, "One")])
    return (folder / FILE_NAME).read_bytes(), ids


def use_after_damage(folder, healthy, offset, value):
    data, ids = healthy
    folder.mkdir()
    (folder / FILE_NAME).write_bytes(data[:offset] + bytes([value]) + data[offset + 1 :])
    with closing(EvidenceStore(folder, 100)) as store:
        store.tidy()
        for name, evidence_id in ids.items():
            with suppress(Failure):
                kept = store.load(evidence_id)
                assert kept.evidence == evidence(name) and iso_moment(kept.fetched_at)
            if entry := store.look_up(name):
                assert entry.kept.evidence == evidence(name)
                assert entry.validators.etag.encode("latin-1")
        inventory = store.inventory(30)
        assert not inventory.problem
        assert all(item.url + item.title + iso_moment(item.fetched_at) for item in inventory.newest)
        new = store.keep(evidence("new.example"), b"body", "new", Validators())
        assert not new.problem and store.load(new.id) == new
        store.prune(0)
    return list(folder.glob("*.corrupt-*"))


@pytest.mark.parametrize(
    ("text", "value"),
    [(b"CREATE TABLE", 0xC3), (b"fetched_at", ord("g")), (b"etag TEXT", ord("x"))],
)
def test_a_damaged_schema_is_moved_aside(tmp_path, healthy, text, value):
    assert use_after_damage(tmp_path / "data", healthy, healthy[0].index(text), value)


@pytest.mark.parametrize("offset", [18, 60, 62])
def test_a_damaged_header_is_moved_aside(tmp_path, healthy, offset):
    assert use_after_damage(tmp_path / "data", healthy, offset, 0x80)


def test_random_damage(tmp_path, healthy):
    dice = random.Random(1)
    # Most of a small store is empty, and the last byte of the format number can mean a newer one.
    offsets = [i for i, byte in enumerate(healthy[0]) if (byte or i < 200) and i != 63]
    first_page = [offset for offset in offsets if offset < PAGE_BYTES]
    failures = []
    for number in range(CORRUPTIONS):
        offset, value = dice.choice(dice.choice([offsets, first_page])), dice.randrange(256)
        try:
            use_after_damage(tmp_path / str(number), healthy, offset, value)
        except Exception as error:
            failures.append((offset, value, repr(error)[:120]))
    assert not failures, "\n".join(map(str, failures))


@pytest.mark.parametrize(
    ("damage", "failed_calls"),
    [
        ("UPDATE pdf_pages SET record = x'00' WHERE number = 2", 0),
        ("UPDATE payloads SET record = x'00'", 0),
        ("UPDATE payloads SET body = x'00'; DELETE FROM pdf_pages", 1),
    ],
)
async def test_fetching_again_mends_a_damaged_blob(sim, damage, failed_calls):
    url = "http://site.example/"
    sim.hosts["site.example"] = Response(make_pdf(["One.", "Two."]))
    async with sim.running():
        before = await sim.fetch(url)
    with closing(sqlite3.connect(sim.data_dir / FILE_NAME)) as db:
        db.executescript(damage)
    async with sim.running():
        for _ in range(failed_calls):
            assert "fetch the URL again" in (await sim.fetch(url))["error"]["message"]
        after = await sim.fetch(url)
    assert (after["content"], after["total_chars"]) == (before["content"], before["total_chars"])


def test_a_damaged_index_never_gives_one_pdf_page_as_another(tmp_path):
    pages = [PdfPage(number, f"Text {number}") for number in range(1, 10)]
    with closing(EvidenceStore(tmp_path, 100)) as store:
        evidence_id = store.keep(evidence("book.example"), b"body").id
        store.merge_pdf_pages(evidence_id, pages)
    data = (tmp_path / FILE_NAME).read_bytes()
    entry = evidence_id.encode() + bytes([5, 5])  # the id, the page's number and its row
    assert data.count(entry) == 1
    (tmp_path / FILE_NAME).write_bytes(data.replace(entry, entry[:-1] + bytes([7])))
    with closing(EvidenceStore(tmp_path, 100)) as store:
        found = store.merge_pdf_pages(evidence_id, ())
    assert list(found.values()) == [page for page in pages if page.number != 5]
