"""Drives servers over real stdio against loopback sites, in interleaved runs. Linux only.

    .venv/bin/python -m benchmarks.speed [--pages 60] [--rounds 3] [--only PART]

Each figure is the median over the rounds, with the lowest and highest round in brackets. The
first run installs the peers into build/peers.
"""

import argparse
import random
import shutil
import time

from benchmarks import against_peers, cpu, overheads, wcxb
from benchmarks.rig import our_server
from tests.support.sites import Site

PARTS = ("cpu", "files", "times", "bytes", "launch", "floors")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--pages", type=int, default=60, help="how many real pages, at random")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=PARTS, help="run one part")
    parser.add_argument("--python", default="python3.12", help="a Python 3.12, for rs-trafilatura")
    options = parser.parse_args()
    data, rounds = wcxb.DEFAULT_FOLDER.parent, options.rounds
    if not data.is_dir():
        parser.error("needs the data sets in ../shared/data")
    parts = {options.only} if options.only else set(PARTS)
    if "cpu" in parts and not shutil.which(options.python):
        parser.error("rs-trafilatura has a wheel only for Python 3.12: name one with --python")
    samples = random.Random(0).sample([s for s in wcxb.load() if s.truth], options.pages)
    with Site() as site:
        urls = [site.page(f"/{sample.path.name}.html", sample.source()) for sample in samples]
        if "cpu" in parts:
            cpu.against_rs_trafilatura(site, samples, rounds, options.python)
            cpu.long_table(site, rounds)
        if "files" in parts:
            cpu.against_converters(data / "office-dev", rounds)
        if parts & {"times", "bytes"}:
            with our_server() as ours, against_peers.reference_server() as peer:
                if "times" in parts:
                    against_peers.one_at_a_time(ours, peer, urls, rounds)
                    against_peers.many_at_once(ours, peer, urls, rounds)
                if "bytes" in parts:
                    against_peers.bytes_to_the_answer(ours, peer, site, data / "focus")
        if "launch" in parts:
            overheads.start_up(urls[0], rounds)
        if "floors" in parts:
            with our_server() as ours:
                time.sleep(1.5)
                overheads.where_the_time_goes(ours, site, urls)
                overheads.cached_calls(ours, urls, rounds)
                book = data / "pdf" / "GeoTopo-komprimiert.pdf"
                overheads.first_window_of_a_book(ours, site, book, rounds)
            overheads.search_overhead(site, data / "replies", rounds)
            overheads.hung_provider(site)
            overheads.growth(site, rounds)


if __name__ == "__main__":
    main()
