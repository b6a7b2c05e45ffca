import io
import re
import tarfile
import zipfile

import pytest

from odysseus_web_mcp.extract.reader import read_document
from odysseus_web_mcp.messages.failures import Failure
from tests.support.world import Response

FILES = {
    "PKG-INFO": b"Name: tide\nRequires-Dist: moon>=2\n",
    "src/a.py": b"import os\n\ndef high_water():\n    return 1\n",
    "rows.csv": b"port,m\n" + b"Brest,2\n" * 300,
    "inner.zip": b"PK\x03\x04" + bytes(40),
}
ZIP_METHODS = {
    "zip": zipfile.ZIP_DEFLATED,
    "zip-bz2": zipfile.ZIP_BZIP2,
    "zip-xz": zipfile.ZIP_LZMA,
}


def packed(kind, files, top="tide-1.0/"):
    out = io.BytesIO()
    if kind in ZIP_METHODS:
        with zipfile.ZipFile(out, "w", ZIP_METHODS[kind]) as archive:
            for name, data in files.items():
                archive.writestr(top + name, data)
    else:
        with tarfile.open(fileobj=out, mode=f"w:{kind}") as archive:
            for name, data in files.items():
                info = tarfile.TarInfo(top + name)
                info.size = len(data)
                archive.addfile(info, io.BytesIO(data))
    return out.getvalue()


@pytest.mark.parametrize("kind", [*ZIP_METHODS, "", "gz", "bz2", "xz"])
async def test_an_archive_is_listed_opened_searched_and_compared(sim, kind):
    later = packed(kind, FILES | {"src/a.py": b"import sys\n"}, "tide-2.0/")
    bodies = {"/1": packed(kind, FILES), "/2": later}
    sim.hosts["a.example"] = lambda seen: Response(bodies[seen.target])
    url = "http://a.example/1"
    async with sim.running():
        top = await sim.fetch(url)
        assert top["document_kind"] == "archive" and "moon>=2" in top["content"]
        folder = await sim.fetch(f"{url}#tide-1.0/src")
        assert folder["content"] == "```\ntide-1.0/src/a.py\t42\n```"
        found = await sim.fetch(url, find="high_water")
        assert "[at #tide-1.0/src/a.py#L3]" in found["content"]
        assert "src/a.py#L" in (await sim.fetch(url, focus="high water"))["content"]
        assert (await sim.fetch(f"{url}#tide-1.0/src/a.py#L3"))["content"].startswith("def high")
        assert "#tide-1.0/src/a.py?" in str((await sim.fetch(f"{url}#a.py"))["warnings"])
        rows = f"{url}#tide-1.0/rows.csv"
        assert "600" in (await sim.fetch(rows, sql="select sum(m) from t1"))["content"]
        cursor = (await sim.fetch(rows, max_chars=200))["next_cursor"]
        assert (await sim.fetch(cursor=cursor))["content"].startswith("Brest")
        inner = await sim.fetch(f"{url}#tide-1.0/inner.zip")
        assert "within an archive" in inner["error"]["message"]
        for newer in ("http://a.example/2", "http://a.example/2#tide-2.0/src/a.py"):
            changes = (await sim.fetch(newer, since=top["evidence_id"]))["content"]
            assert "+ import sys" in changes and "rows.csv" not in changes


def test_a_bomb_is_refused_by_its_header():
    info = tarfile.TarInfo("zeros")
    info.size = 2**31
    many = packed("zip", dict.fromkeys(map(str, range(20_001)), b""))
    for body in (info.tobuf(), many):
        with pytest.raises(Failure, match="more than the limit"):
            read_document(body, "", "http://a.example/")


@pytest.mark.parametrize("kind", ZIP_METHODS)
def test_a_member_that_understates_its_size_is_not_unpacked(kind):
    body = bytearray(packed(kind, {"README": b"a" * 100_000}))
    size = body.rindex(b"PK\x01\x02") + 24
    body[size : size + 4] = (10).to_bytes(4, "little")
    with pytest.raises(Failure, match="damaged"):
        read_document(bytes(body), "", "http://a.example/")


@pytest.mark.parametrize("search", ["find", "focus"])
@pytest.mark.parametrize("folder", ["", "#tide-1.0/src"])
async def test_the_cursor_of_a_search_reaches_every_hit(sim, search, folder):
    def text(name):
        return "".join(f"neap {name}_{n}z\n" + "x = 1\n" * 150 for n in range(3)).encode()

    files = {f"{top}/{n}.py": text(f"{top}{n}") for top in ("src", "doc") for n in range(4)}
    sim.hosts["a.example"] = lambda seen: Response(packed("gz", files))
    async with sim.running():
        replies = [await sim.fetch(f"http://a.example/{folder}", max_chars=900, **{search: "neap"})]
        while replies[-1].get("next_cursor"):
            replies.append(await sim.fetch(cursor=replies[-1]["next_cursor"], max_chars=900))
    hits = re.findall(r"neap (\w+z)", "".join(reply["content"] for reply in replies))
    tops = ["src"] if folder else ["doc", "src"]
    assert sorted(hits) == [f"{top}{m}_{n}z" for top in tops for m in range(4) for n in range(3)]


def test_a_zip_from_a_mac_has_its_names_as_typed():
    body = packed("zip", {"caf___.txt": b"open", "__MACOSX/._caf___.txt": b"\0"}, top="")
    body = body.replace(b"caf___", "cafe\u0301".encode())
    listing = read_document(body, "", "http://a.example/").main.content
    assert listing.endswith("```\ncaf\u00e9.txt\t4\n```")


async def test_a_search_names_the_documents_that_it_skips_and_how_to_search_them(sim):
    files = {"a.txt": b"Notes", "fees.rtf": rb"{\rtf1 The fee is nine crowns.}"}
    sim.hosts["a.example"] = Response(packed("zip", files, ""))
    async with sim.running():
        for search in ("find", "focus"):
            reply = await sim.fetch("http://a.example/", **{search: "nine crowns"})
            assert re.search("not #fees.rtf. .* add its #path", " ".join(reply["warnings"]))
        assert (await sim.fetch("http://a.example/#fees.rtf", find="nine crowns"))["matches"] == 1
