import itertools
import json
import random
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from odysseus_web_mcp.messages.documents import Document, Kind, PdfPage, Quality, Text
from odysseus_web_mcp.messages.evidence import Evidence, Validators
from odysseus_web_mcp.messages.failures import Failure
from odysseus_web_mcp.store import files, records
from odysseus_web_mcp.store.disk import StoreUnavailable
from odysseus_web_mcp.store.evidence_store import EvidenceStore

MB = 1 << 20


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def open_store(folder):
    ticks, stores = itertools.count(), []

    def opener(max_mb=100):
        stores.append(EvidenceStore(folder, max_mb, lambda: next(ticks)))
        return stores[-1]

    yield opener
    for store in stores:
        store.close()


def keep(store, name, size=100):
    evidence = Evidence(Document(Kind.TEXT, Quality.GOOD, Text(name)), f"http://a.example/{name}")
    return store.keep(evidence, random.Random(name).randbytes(size), name, Validators())


def opens(store, kept):
    try:
        return store.load(kept.id).evidence == kept.evidence
    except Failure as failure:
        assert failure.code == "evidence_not_found"
        return False


def disk_use(folder):
    return sum(path.stat().st_size for path in folder.iterdir())


def test_it_holds_the_bytes_and_the_text_privately(open_store, folder):
    kept = keep(open_store(), "a")
    other = open_store()
    assert other.load(kept.id) == kept
    assert other.load_body(kept.id) == random.Random("a").randbytes(100)
    assert all(path.stat().st_mode & 0o077 == 0 for path in [folder, *folder.iterdir()])


def test_the_least_recently_used_go_and_the_disk_stays_under_the_cap(open_store, folder):
    store = open_store(max_mb=2)
    favourite, forgotten = keep(store, "favourite"), keep(store, "forgotten")
    for number in range(60):
        newest = keep(store, str(number), 100_000)
        assert opens(store, favourite) and opens(store, newest)
        assert disk_use(folder) <= 2 * MB
    assert not opens(store, forgotten)
    assert store.look_up("forgotten") is None


def test_pruning_and_a_lower_cap_give_the_disk_back(open_store, folder):
    store = open_store()
    for number in range(20):
        keep(store, str(number), 300_000)
    store.close()
    small = open_store(max_mb=2)
    assert small.prune(None) >= 14 and disk_use(folder) <= 2 * MB
    assert small.prune(0) > 0 and disk_use(folder) < MB / 4


def test_an_item_larger_than_the_store_evicts_nothing(open_store):
    store = open_store(max_mb=1)
    small, huge = keep(store, "small"), keep(store, "huge", 2 * MB)
    assert "WEB_MCP_STORE_MAX_MB" in huge.problem
    assert opens(store, small) and store.load(huge.id).problem


def test_a_pdf_page_once_stored_never_changes(open_store):
    kept = keep(store := open_store(), "book")
    store.merge_pdf_pages(kept.id, [PdfPage(1, "first")])
    pages = open_store().merge_pdf_pages(kept.id, [PdfPage(1, "other"), PdfPage(2, "second")])
    assert [pages[number].text for number in (1, 2)] == ["first", "second"]


@pytest.mark.parametrize("offset", [0, 4096])
def test_a_corrupt_file_is_moved_aside_once_and_never_deleted(open_store, folder, offset):
    keep(store := open_store(), "old")
    store.close()
    path = folder / files.FILE_NAME
    damaged = path.read_bytes()[:offset].ljust(path.stat().st_size, b"x")
    path.write_bytes(damaged)
    first, second = open_store(), open_store()
    assert opens(second, keep(first, "new")) and opens(first, keep(second, "newer"))
    assert [aside.read_bytes() for aside in folder.glob("*.corrupt-*[!lm]")] == [damaged]


@pytest.mark.parametrize(("offset", "damage"), [(44, b"\0\0\0\x09"), (60, bytes(4))])
def test_a_damaged_header_is_corruption_too_and_a_lost_id_says_so(
    open_store, folder, offset, damage
):
    old = keep(store := open_store(), "old")
    store.close()
    with open(folder / files.FILE_NAME, "r+b") as file:
        file.seek(offset)
        file.write(damage)
    assert not keep(store, "new").problem
    with pytest.raises(Failure, match="corrupt-"):
        store.load(old.id)


def test_a_damaged_record_is_never_served(open_store, folder):
    kept = keep(open_store(), "a")
    with closing(sqlite3.connect(folder / files.FILE_NAME)) as db, db:
        db.execute("UPDATE payloads SET record = substr(record, 1, 40)")
    assert not opens(other := open_store(), kept)
    assert opens(open_store(), keep(other, "a"))


@pytest.mark.parametrize("while_running", [False, True])
def test_a_newer_format_is_left_untouched(open_store, folder, while_running):
    keep(store := open_store(), "a")
    if not while_running:
        store.close()
    with closing(sqlite3.connect(folder / files.FILE_NAME)) as db:
        db.execute("PRAGMA user_version = 99")
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    before = (folder / files.FILE_NAME).read_bytes()
    assert "newer release" in keep(store, "b").problem
    store.close()
    assert (folder / files.FILE_NAME).read_bytes() == before
    assert not list(folder.glob("*.corrupt-*"))


def test_on_a_read_only_disk_old_evidence_opens(open_store, monkeypatch):
    old = keep(store := open_store(), "old")
    store.close()

    def refuse(*arguments):  # file modes don't bind root, who runs CI
        raise OSError(30, "Read-only file system")

    monkeypatch.setattr(files, "open_file", refuse)
    store = open_store()
    assert "Read-only file system" in keep(store, "new").problem
    assert opens(store, old)


def test_a_deleted_store_is_made_anew(open_store, folder):
    keep(store := open_store(), "a")
    for path in folder.iterdir():
        path.unlink()
    assert opens(open_store(), keep(store, "b"))


def test_a_held_lock_costs_the_id_and_not_the_answer(open_store, folder, monkeypatch):
    monkeypatch.setattr(files, "LOCK_WAIT_S", 0.05)
    before = keep(store := open_store(), "before")
    with closing(sqlite3.connect(folder / files.FILE_NAME, isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        assert "lock" in keep(store, "during").problem
        assert opens(store, before)
    assert not keep(store, "after").problem


@pytest.mark.parametrize(
    ("kind", "quality", "named"),
    [("hologram", "good", "kind, 'hologram'"), ("html", "superb", "quality, 'superb'")],
)
def test_a_record_from_a_newer_release_is_a_clear_error_and_a_cache_miss(
    open_store, kind, quality, named
):
    evidence = Evidence(Document(kind, quality, Text("new")))
    kept = open_store().keep(evidence, b"", "key", Validators())
    store = open_store()
    with pytest.raises(Failure, match=f"newer release .*{named}.*upgrade") as caught:
        store.load(kept.id)
    assert caught.value.code == "evidence_not_found"
    assert store.look_up("key") is None
    replacement = keep(store, "key")
    assert store.look_up("key").kept.id == replacement.id


def test_no_write_or_checkpoint_runs_beside_another_servers(open_store, folder, monkeypatch):
    """That would open the way to SQLite's WAL-reset bug."""
    monkeypatch.setattr(files, "LOCK_WAIT_S", 0.01)
    store = open_store()
    kept = keep(store, "a")
    log = folder / f"{files.FILE_NAME}-wal"
    before = log.read_bytes()
    with files.exclusively(folder / files.FILE_NAME, 0):
        assert opens(store, kept)
        assert "lock" in keep(store, "b").problem
        with pytest.raises(StoreUnavailable):
            store.prune(0)
        store.tidy()
        assert log.read_bytes() == before
    assert not keep(store, "b").problem


def test_optional_fields_are_stored_only_when_they_are_set(open_store):
    plain = Evidence(Document(Kind.TEXT, Quality.GOOD, Text("a")))
    assert not json.loads(records.encode_evidence(plain)).keys() & {"via", "next_page"}
    paged = Evidence(replace(plain.document, via="github", next_page="http://a.example/2"))
    assert open_store().load(open_store().keep(paged, b"").id).evidence == paged
