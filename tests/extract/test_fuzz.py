"""A damaged file gives a document or a stated failure, and so does every way to read it.

FUZZ_ROUNDS sets how many damaged copies each file gets, and FUZZ_SEED the first one's seed.
"""

import gzip
import io
import json
import os
import random
import re
import traceback
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
import yaml

from odysseus_web_mcp.excerpts.read import read, read_query
from odysseus_web_mcp.extract.archives.opening import open_member
from odysseus_web_mcp.extract.reader import read_document
from odysseus_web_mcp.messages.archives import OpenMember
from odysseus_web_mcp.messages.documents import Kind
from odysseus_web_mcp.messages.excerpt_jobs import Read
from odysseus_web_mcp.messages.excerpts import Budget, Reading, Stored, View
from odysseus_web_mcp.messages.failures import Failure
from odysseus_web_mcp.workers.archive_jobs import search_archive
from tests.excerpts.test_data_formats import FLEET, SPEC, SRT
from tests.extract.test_archives import FILES, ZIP_METHODS, packed

FIRST_SEED = int(os.environ.get("FUZZ_SEED", "0"))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("FUZZ_ROUNDS", "6")))
ONCE_BUGS = {
    "doc-text-box.doc": [161],
    "fees.csv": [67],
    "fees.json": [96],
    "xls-write-protected.xls": [31],
}
TESTS = Path(__file__).parents[1]
OFFICE = re.compile(r"\.(?:xls[xb]?|od[stp]|docx?|pptx?|rtf|epub)")
PROSE = "The port of Brest has a tide of seven metres, and its boats wait for it. " * 4
DATA = json.dumps({"props": {"pageProps": {"post": {"title": "Port", "body": f"<p>{PROSE}</p>"}}}})
FLIGHT = json.dumps([1, f'1:["$","p",null,{{"children":"$2"}}]\n2:T{len(PROSE):x},{PROSE}'])
NUXT = json.dumps([["Reactive", 1], {"data": 2}, {"title": 3, "body": 4}, "Port", PROSE])
SHELL = '<!doctype html><title>Port</title><div id="root"></div><script {}>{}</script>'
TEXTS = {
    "fleet.yaml": FLEET,
    "api.yaml": yaml.dump(SPEC),
    "api.json": json.dumps(SPEC),
    "talk.srt": f"{SRT}to the port.\n",
    "talk.vtt": "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Al>the<00:00:01.5> port &amp; sea\n",
    "fees.csv": 'Fees\n\nport;day;fee;cut\nBrest;28.03.2025;"1.234,50 €";15%\nCork;;(12);n/a\n',
    "fees.json": json.dumps({"rows": [{"port": "Brest", "fee": 1.5, "at": "2025-03-28"}] * 3}),
    "fees.md": "| port | fee |\n|---|---|\n| Brest | -$1,234.50 |\n| Cork | 2 ↑ |\n| Total | 3 |\n",
    "next.html": SHELL.format('id="__NEXT_DATA__" type="application/json"', DATA),
    "flight.html": SHELL.format("", f"self.__next_f.push({FLIGHT})"),
    "nuxt.html": SHELL.format('id="__NUXT_DATA__" type="application/json"', NUXT),
    "styles.html": (
        "<!doctype html><style>@media (min-width:40em){.a>b:not(.c),#d [e='f']{display:none}}"
        "@layer x{p:nth-child(2n+1){opacity:0;font-size:0.5em;& i{left:-999px}}}/* g */"
        '.c::before{content:"\\201c";text-decoration:line-through!important}</style>'
        f'<p class="a" id="d"><b class="c" e="f">port</b><i style="width:1px">{PROSE}</i></p>'
    ),
}
SAMPLES = {name: text.encode() for name, text in TEXTS.items()}
SAMPLES |= {f"tide.{kind}": packed(kind, FILES) for kind in (*ZIP_METHODS, "", "gz", "bz2", "xz")}
SAMPLES |= {
    path.name: path.read_bytes()
    for path in sorted(TESTS.rglob("*.*"))
    if OFFICE.fullmatch(path.suffix) and path.stat().st_size < 60_000
}
NUMBERS = [b"", b"0", b"-1", b"1.5", b"1e999", b"nan", b"99999", b"9" * 30, b"9" * 5000]
NUMBERS += ["²".encode(), "٣".encode()]
PIECES = [*NUMBERS, *(bytes([mark]) for mark in b"\0\xff\n\r\t\"'\\[]{}()<>&*|:,;#%")]
PIECES += [b"null", b"[]", b"{}", b"\\ud800", b"[" * 1500, b"\n---\n", b"\xef\xbb\xbf", b"\xff" * 4]
TARGETS = [rb"\d+", rb'(?<==")[^"]*', rb'"[^"]*"', rb"(?<=>)[^<]+", rb"<[^<>]*/>", rb"\w+"]
READINGS = [
    Reading(view=View.OUTLINE),
    Reading(view=View.SKIM),
    Reading(find="port"),
    Reading(focus="port pets"),
    Reading(fragment="/boats/0"),
    Reading(sql="select * from t1"),
]


def damaged(body, chance):
    """Most damage is done inside a container, or its checksum would be all that is tested."""
    if body.startswith(b"\x1f\x8b") and chance.random() < 0.8:
        return gzip.compress(damaged(gzip.decompress(body), chance))
    if zipfile.is_zipfile(io.BytesIO(body)) and chance.random() < 0.7:
        out = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(body)) as old, zipfile.ZipFile(out, "w") as new:
            chosen = chance.choices(old.infolist(), k=2)
            for info in old.infolist():
                data = old.read(info)
                new.writestr(info.filename, damaged(data, chance) if info in chosen else data)
        return out.getvalue()
    is_binary = b"\0" in body
    for _ in range(chance.randint(1, 4)):
        spans = [found.span() for found in re.finditer(chance.choice(TARGETS), body)]
        start, piece = chance.randrange(len(body) + 1), chance.choice(PIECES)
        end = start + chance.choice([0, 1, 8])
        if is_binary:  # its offsets must stay true, and its padding is of no interest
            start = chance.choice([found.start() for found in re.finditer(rb"[^\0\xff]|\Z", body)])
            piece = chance.choice([b"\0", b"\xff", b"\xff\xff\xff\x7f", chance.randbytes(1)])
            end = start + len(piece)
        elif spans and chance.random() < 0.7:
            start, end = chance.choice(spans)
        body = body[:start] + piece + body[end:]
    return body[: chance.randrange(len(body) + 1)] if chance.random() < 0.05 else body


def read_every_way(name, body):
    url, budget = f"http://a.example/{name}", Budget(400)
    document = read_document(body, "text/html" if name.endswith(".html") else "text/plain", url)
    document.main.content.encode()
    stored = Stored(document, body, url=url)
    for reading in READINGS:
        with suppress(Failure):
            if document.kind is Kind.ARCHIVE and reading.is_search:
                shown = search_archive(Read(0, stored, reading, budget))
            else:
                shown = read(stored, reading, budget)
            if shown.database:
                shown = read_query(shown.database, shown.reading)
            assert not shown.excerpt or len(shown.excerpt.content) <= budget.chars
    if document.kind is Kind.ARCHIVE:
        open_member(OpenMember(0, body, url, "tide-1.0/rows.csv"))


def escaped_error(name, seed):
    """The traceback of anything but a stated failure."""
    body = damaged(SAMPLES[name], random.Random(f"{name} {seed}"))
    try:
        with suppress(Failure):
            read_every_way(name, body)
    except Exception:
        return f"FUZZ_SEED={seed}\n{traceback.format_exc(-4)}"
    return ""


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file(name):
    for seed in [*SEEDS, *ONCE_BUGS.get(name, ())]:
        error = escaped_error(name, seed)
        assert not error, error
