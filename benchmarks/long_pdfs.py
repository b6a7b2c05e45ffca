"""Times searches and whole readings of long PDFs through the real server, each beside its floor.

    python -m benchmarks.long_pdfs [book] [search] [whole]

The floor is PDFium's plain text of all the file's pages. `book` needs ../shared/data.
"""

import random
import sys
import tempfile
import time
from contextlib import contextmanager

import pypdfium2

from benchmarks.rig import cpu_s, row, succeed
from tests.support.launch import Server, environment
from tests.support.pdfs import make_pdf
from tests.support.shared_data import DATA
from tests.support.sites import Site

_WORDS = "the valve must be closed before service and its pressure checked every week"
_PDF = "application/pdf"


def manual(page_count, news="The turbine needs oil in May."):
    """Pages of 25 plain lines."""
    chance, words = random.Random(1), _WORDS.split()
    pages = [
        "\n".join(" ".join(chance.choices(words, k=14)) for _ in range(25))
        for _ in range(page_count)
    ]
    pages[-100] += f"\n{news}"
    return make_pdf(pages, "Manual")


def plain_text(body):
    return [page.get_textpage().get_text_bounded() for page in pypdfium2.PdfDocument(body)]


def floor_s(body):
    started = time.process_time()
    plain_text(body)
    return time.process_time() - started


@contextmanager
def started_server(state, site):
    """One whose workers are up, so that no row pays for the launch."""
    with Server(environment(state)) as server:
        succeed(server.fetch(url=site.page("/hello", b"Hello.", "text/plain"), fresh=True))
        time.sleep(2)
        yield server


def measure(name, floor, server, **arguments):
    started, cpu_before = time.perf_counter(), cpu_s(server)
    reply = succeed(server.fetch(**arguments))
    wall, cpu = time.perf_counter() - started, cpu_s(server) - cpu_before
    times = f"{wall:.2f} s", f"CPU {cpu:.2f} s", f"floor {floor:.2f} s"
    row(name, *times, f"CPU over floor {cpu / floor:.1f}", *reply.get("warnings", []))
    return reply


def book(state, site):
    body = (DATA / "pdf" / "GeoTopo-komprimiert.pdf").read_bytes()
    url, floor = site.page("/book.pdf", body, _PDF), min(floor_s(body) for _ in range(3))
    with started_server(state, site) as server:
        focus = {"focus": "Was ist ein Hausdorffraum?", "max_chars": 2000}
        measure("book: first focus (target 4.5)", floor, server, url=url, **focus)
        first = measure("book: find", floor, server, url=url, find="Homöomorphismus")
    with started_server(state, site) as server:
        name = "book: find after a restart (target 1)"
        again = measure(name, floor, server, url=url, find="Homöomorphismus")
        assert again["matches"] == first["matches"] > 0
        measure("book: then another word", floor, server, url=url, find="Sierpinski")


def search(state, site):
    body = manual(2415)
    url, floor = site.page("/manual.pdf", body, _PDF), floor_s(body)
    with started_server(state, site) as server:
        measure("2,415 pages: first find", floor, server, url=url, find="turbine")
        reply = measure("find of a word on every page", floor, server, url=url, find="valve")
        assert reply["matches"] == sum(text.count("valve") for text in plain_text(body))
    with started_server(state, site) as server:
        measure("find after a restart", floor, server, url=url, find="turbine")
        reply = measure("focus", floor, server, url=url, focus="When does the turbine need oil?")
        assert "oil in May" in reply["content"]


def whole(state, site):
    body = manual(500)
    url, floor = site.page("/old.pdf", body, _PDF), floor_s(body)
    with started_server(state, site) as server:
        old = measure("500 pages: outline", floor, server, url=url, view="outline")
        url = site.page("/new.pdf", manual(500, "The turbine needs oil in June."), _PDF)
        assert measure("since", floor, server, url=url, since=old["evidence_id"])["changed"]


def main():
    parts = {part.__name__: part for part in (book, search, whole)}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as state, Site() as site:
            parts[name](state, site)


if __name__ == "__main__":
    main()
