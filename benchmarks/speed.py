"""Drives servers over real stdio against loopback sites, in interleaved runs. Linux only.

    .venv/bin/python -m benchmarks.speed [--pages 60] [--rounds 3] [--only times|bytes|floors]

Each figure is the median over the rounds, with the lowest and highest round in brackets. The
first run installs the peers into build/peers.
"""

import argparse
import random
import time

from benchmarks import against_peers, overheads, wcxb
from benchmarks.rig import our_server
from tests.support.sites import Site


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--pages", type=int, default=60, help="how many real pages, at random")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=["times", "bytes", "floors"], help="run one part")
    options = parser.parse_args()
    data, rounds = wcxb.DEFAULT_FOLDER.parent, options.rounds
    if not data.is_dir():
        parser.error("needs the data sets in ../shared/data")
    samples = random.Random(0).sample([s for s in wcxb.load() if s.truth], options.pages)
    with Site() as site:
        urls = [site.page(f"/{sample.path.name}.html", sample.source()) for sample in samples]
        if options.only != "floors":
            with our_server() as ours, against_peers.reference_server() as peer:
                if options.only != "bytes":
                    against_peers.one_at_a_time(ours, peer, urls, rounds)
                    against_peers.many_at_once(ours, peer, urls, rounds)
                if options.only != "times":
                    against_peers.bytes_to_the_answer(ours, peer, site, data / "focus")
        if options.only in (None, "floors"):
            with our_server() as ours:
                time.sleep(1.5)
                overheads.where_the_time_goes(ours, site, urls)
                overheads.cached_calls(ours, urls, rounds)
                book = data / "pdf" / "GeoTopo-komprimiert.pdf"
                overheads.first_window_of_a_book(ours, site, book, rounds)
            overheads.search_overhead(site, data / "replies", rounds)
            overheads.hung_provider(site)
            overheads.start_up(urls[0], rounds)
            overheads.growth(site, rounds)


if __name__ == "__main__":
    main()
