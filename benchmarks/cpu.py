"""The rows that count CPU time, which a busy machine disturbs less than it does wall time."""

import gc
import io
import json
import subprocess
import time
from functools import partial

import anydoc
from python_calamine import CalamineWorkbook

from benchmarks import made_files as made
from benchmarks.rig import (
    MB,
    cpu_s,
    fetch_ms,
    our_server,
    peer_environment,
    ratios,
    row,
    spread,
    uncached,
)
from odysseus_web_mcp.extract.reader import read_document
from tests.support.office import make_epub, make_odf

TABLE_ROWS = 100_000
_PAGES_IN_TURN = 10
_RS_TRAFILATURA = """
import json, sys, time, rs_trafilatura
for line in sys.stdin:
    source, url = json.loads(line)
    started = time.process_time()
    rs_trafilatura.extract(source, url=url, output_markdown=True)
    print(json.dumps(time.process_time() - started), flush=True)
"""


def against_rs_trafilatura(site, samples, rounds, python):
    """A whole uncached fetch, in the server and its workers, over the peer's extraction alone."""
    peer_python = peer_environment("rs-trafilatura", "0.1.1", python) / "python"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([peer_python, "-c", _RS_TRAFILATURA], **pipes) as peer:

        def peer_s(sample):
            print(json.dumps([sample.source(), sample.url]), file=peer.stdin, flush=True)
            return json.loads(peer.stdout.readline())

        peer_s(samples[0])
        mine, theirs = zip(*(_round(site, samples, peer_s) for _ in range(rounds)), strict=True)
    row(
        "CPU for a page, mean ms",
        f"our whole fetch {spread(mine)}",
        f"rs-trafilatura's extraction {spread(theirs)}",
        f"ours/theirs {spread(ratios(mine, theirs), 2)}",
    )


def _round(site, samples, peer_s):
    """Each round has a new server and store, so that no cache has seen these pages."""
    urls = [site.page(f"/{sample.path.name}.html", sample.source()) for sample in samples]
    with our_server() as ours:
        fetch_ms(ours, site.page("/first", "<p>The first call loads what a fetch needs…"))
        _wait_until_idle(ours)
        started, theirs = cpu_s(ours), 0.0
        for at in range(0, len(samples), _PAGES_IN_TURN):
            for url in urls[at : at + _PAGES_IN_TURN]:
                fetch_ms(ours, url)
            theirs += sum(map(peer_s, samples[at : at + _PAGES_IN_TURN]))
        _wait_until_idle(ours)
        return (cpu_s(ours) - started) * 1000 / len(samples), theirs * 1000 / len(samples)


def _wait_until_idle(server):
    before = -1.0
    while (now := cpu_s(server)) - before > 0.02:
        before = now
        time.sleep(0.3)


def long_table(site, rounds):
    rows = "".join(
        f"<tr><td>{n}</td><td>Item {n}</td><td>{n * 7 % 1000}.50</td></tr>\n"
        for n in range(TABLE_ROWS)
    )
    page = f"<h1>Stock</h1><table><tr><th>Id</th><th>Name</th><th>Price</th></tr>{rows}</table>"
    url, times = site.page("/table", page), []
    with our_server() as ours:
        for _ in range(rounds):
            _wait_until_idle(ours)
            started = cpu_s(ours)
            fetch_ms(ours, uncached(url))
            _wait_until_idle(ours)
            times.append(cpu_s(ours) - started)
    row(f"a table of {TABLE_ROWS:,} rows, {len(page) / MB:.1f} MB", f"{spread(times, 2)} CPU s")


def against_converters(folder, rounds):
    """Reading a file in a warm process, over its library's own conversion alone."""
    lines = (f"<p>“{made.sentence(n, 30)}” <i>{made.sentence(-n)}</i></p>" for n in range(5000))
    files = {path.name: path.read_bytes() for path in sorted(folder.glob("*.docx"))}
    files |= {path.name: path.read_bytes() for path in sorted(folder.glob("*.epub"))}
    files["5,000 paragraphs.docx"] = made.word_file(range(5000))
    files["5,000 paragraphs.epub"] = make_epub("".join(lines))
    files["80,000 cells.ods"] = _ods(10_000)
    for name, body in files.items():
        ours = partial(read_document, body, "", "https://example.com/file")
        alone = partial(_convert, body, name.rpartition(".")[2])
        ours()
        times = [(_cpu_ms(ours), _cpu_ms(alone)) for _ in range(rounds)]
        mine, theirs = zip(*times, strict=True)
        row(name, f"{spread(mine)} CPU ms", f"over its library {spread(ratios(mine, theirs))}")


def _convert(body, kind):
    if kind == "ods":
        return CalamineWorkbook.from_filelike(io.BytesIO(body)).get_sheet_by_index(0).to_python()
    return anydoc.to_markdown_bytes(body, kind)


def _cpu_ms(function):
    gc.disable()  # as in a worker
    started = time.process_time()
    function()
    spent = time.process_time() - started
    gc.enable()
    return spent * 1000


def _ods(rows):
    def cell(value):
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        shown = f"<text:p>{value}</text:p>"
        return f"<table:table-cell office:value-type={kind}>{shown}</table:table-cell>"

    values = ([made.sentence(n, 2), n, n * 1.25, made.WORDS[n % 8]] * 2 for n in range(rows))
    table = "".join(f"<table:table-row>{''.join(map(cell, x))}</table:table-row>" for x in values)
    return make_odf("spreadsheet", f'<table:table table:name="Orders">{table}</table:table>')
