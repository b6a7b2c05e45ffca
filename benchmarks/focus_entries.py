"""How `focus` answers a question that names an entry, on Debian's documentation packages.

    python -m benchmarks.focus_entries [--docs /usr/share/doc] [--every 3]

Each anchor that spells a name is asked for: alone, in a sentence, and with likely words. A reply is
whole if it has every line that the anchor's own fragment gives.
"""

import argparse
import re
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

import structlog
import trio
import trio.testing

from odysseus_web_mcp.extract.reader import read_document
from odysseus_web_mcp.tools.replies import size_of
from tests.support.world import Response, Simulation

HTML = "text/html; charset=utf-8"
# The pages, and the anchors whose group is a name.
SITES = {
    "postgresql": ("postgresql-doc-15/html/runtime-config-*.html", r"GUC-([A-Z-]+)"),
    "python": ("python3.11/html/library/[fs][hu]*.html", r"([a-z]+\.[\w.]+)"),
    "django": ("python-django-doc/html/ref/settings.html", r"std-setting-([A-Z_]+)"),
}
WORDINGS = {
    "alone": "{}",
    "sentence": "What does {} do?",
    "words": "What is the default of {}? default value, setting, parameter",
}


async def ask_all(docs: Path, every: int) -> dict[tuple[str, str], list[tuple[bool, int]]]:
    rows = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        sim = Simulation(Path(folder))
        async with sim.running():
            for site, (pattern, anchor) in SITES.items():
                for path in sorted(docs.glob(pattern)):
                    body, url = path.read_bytes(), f"http://site.example/{site}/{path.name}"
                    sim.hosts["site.example"] = Response(body, content_type=HTML)
                    anchors = read_document(body, HTML, url, False, "").main.anchors
                    found = filter(None, map(re.compile(anchor).fullmatch, anchors))
                    for each in list(found)[::every]:
                        name = (
                            each[1].replace("-", "_").lower() if site == "postgresql" else each[1]
                        )
                        entry = await sim.fetch(f"{url}#{each[0]}")
                        lines = [line.strip() for line in entry["content"].split("\n")]
                        for wording, form in WORDINGS.items():
                            reply = await sim.fetch(url, focus=form.format(name))
                            is_whole = all(line in reply["content"] for line in lines)
                            rows[site, wording].append((is_whole, size_of(reply)))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--docs", type=Path, default=Path("/usr/share/doc"))
    parser.add_argument("--every", type=int, default=3, help="ask only for every Nth entry")
    options = parser.parse_args()
    structlog.configure(logger_factory=structlog.ReturnLoggerFactory())
    rows = trio.run(ask_all, options.docs, options.every, clock=trio.testing.MockClock())
    if not rows:
        parser.error(f"none of the documentation is in {options.docs}")
    print("                     entries  whole  median bytes")
    for (site, wording), scores in rows.items():
        whole, sizes = zip(*scores, strict=True)
        share, size = statistics.mean(whole), statistics.median(sizes)
        print(f"{site:10} {wording:9} {len(scores):7} {share:6.2f} {size:13.0f}")


if __name__ == "__main__":
    main()
