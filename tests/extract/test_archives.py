import io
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


def packed(kind, files, top="tide-1.0/"):
    out = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in files.items():
                archive.writestr(top + name, data)
    else:
        with tarfile.open(fileobj=out, mode=f"w:{kind}") as archive:
            for name, data in files.items():
                info = tarfile.TarInfo(top + name)
                info.size = len(data)
                archive.addfile(info, io.BytesIO(data))
    return out.getvalue()


@pytest.mark.parametrize("kind", ["zip", "", "gz", "bz2", "xz"])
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
