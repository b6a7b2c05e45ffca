"""Replies and documents too large to handle in one step of the event loop."""

import json

import pytest

from odysseus_web_mcp.extract.archives.members import zstd
from tests.extract.test_archives import FILES, packed


def test_a_large_record_is_read_after_a_restart(launch, site):
    text = json.dumps([{"n": n, "note": 'é "\\ ' * 20} for n in range(12_000)], ensure_ascii=False)
    url = site.page("/", text, "application/json")
    first = launch()
    evidence_id = first.fetch(url=url)["evidence_id"]
    first.stop()
    second, start = launch(), len(text) - 500
    assert second.fetch(url=url, start_index=start)["content"] == text[start:]
    raw = second.fetch(evidence_id=evidence_id, view="raw", start_index=start)
    assert raw["content"] == text[start:] and len(site.requests) == 1


def test_a_flood_of_headers_is_refused_and_a_long_one_is_read(server, site):
    for flood in (
        b"HTTP/1.1 100\n\n" * 200 + b"HTTP/1.1 200\n",
        b"HTTP/1.1 200\n" + b"a:b\n" * 2000,
    ):
        site.routes["/flood"] = lambda seen, flood=flood: seen.raw(flood + b"\nHello.")
        error = server.fetch(url=site.url + "/flood")["error"]
        assert error["code"] == "too_large" and "1,500 lines" in error["message"]
    control = {"Cache-Control": f"a{' ' * 90_000}b , no-store"}
    url = site.page("/", "Hello.", "text/plain", headers=control)
    assert [server.fetch(url=url)["cache"] for _ in range(2)] == ["miss", "miss"]


@pytest.mark.parametrize("start", [b"", b"P*M\x18\4\0\0\0size"], ids=["plain", "pzstd"])
def test_a_zstd_tar_with_a_long_window(launch, site, start):
    window = {zstd.CompressionParameter.window_log: 20 if start else 27}  # as `zstd --long`
    packer = zstd.ZstdCompressor(options=window)
    body = start + packer.compress(packed("", FILES)) + packer.flush()
    url = site.page("/", body, "application/zstd")
    assert "[at #tide-1.0/src/a.py#L3]" in launch().fetch(url=url, find="high_water")["content"]
