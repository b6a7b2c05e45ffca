"""How often `focus` shows the evidence, for questions asked by people who had not seen the text.

    python -m benchmarks.focus_asked [--data ../shared/data/focus-asked] [--part tuning|held-out]

Each page goes through the real `web_fetch`, on a simulated network. A reply counts if it holds two
thirds of one of the question's evidence strings. The data's README has the rule and the credits.
"""

import argparse
import gzip
import json
import re
import statistics
import tempfile
import zlib
from collections import defaultdict
from pathlib import Path

import structlog
import trio
import trio.testing

from odysseus_web_mcp.tools.replies import size_of
from tests.support.shared_data import DATA
from tests.support.world import Response, Simulation

PIECE = 24


def letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def holds(content: str, evidence: str) -> bool:
    content, evidence = letters(content), letters(evidence)
    starts = range(0, len(evidence) - PIECE, PIECE)
    pieces = [evidence[start : start + PIECE] for start in starts] + [evidence[-PIECE:]]
    return 3 * sum(piece in content for piece in pieces) >= 2 * len(pieces)


def part_of(document: dict, question: str) -> str:
    """A third is held out: by document, but by question for the three privacy policies."""
    key = document["id"] + (question if document["source"] == "privacyqa" else "")
    return "tuning" if zlib.crc32(key.encode()) % 3 else "held-out"


async def ask_all(documents: list[dict], only: str | None) -> dict[str, list[tuple]]:
    """By source and by part, for each question: a hit at 2,000, one at the default, its bytes."""
    rows = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        sim = Simulation(Path(folder))
        async with sim.running():
            for number, document in enumerate(documents):
                served = Response(document["html"], content_type="text/html; charset=utf-8")
                sim.hosts["site.example"] = served
                url = f"http://site.example/{number}"
                for asked in document["questions"]:
                    part = part_of(document, asked["question"])
                    if only not in (None, part):
                        continue
                    small = await sim.fetch(url, focus=asked["question"], max_chars=2000)
                    default = await sim.fetch(url, focus=asked["question"])
                    assert len(small["content"]) <= 2000 and size_of(default) <= 8000
                    hits = [
                        any(holds(reply["content"], each) for each in asked["evidence"])
                        for reply in (small, default)
                    ]
                    for name in (document["source"], part, "all"):
                        rows[name].append((*hits, size_of(default)))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, default=DATA / "focus-asked")
    parser.add_argument("--part", choices=["tuning", "held-out"])
    options = parser.parse_args()
    path = options.data / "documents.jsonl.gz"
    if not path.exists():
        parser.error(f"no {path.name} in {options.data}")
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        documents = [json.loads(line) for line in lines]
    structlog.configure(logger_factory=structlog.ReturnLoggerFactory())
    rows = trio.run(ask_all, documents, options.part, clock=trio.testing.MockClock())
    print("             questions  at 2,000  at the default  its bytes")
    for name in sorted(rows, key=lambda name: (name == "all", name in ("tuning", "held-out"))):
        small, default, size = map(statistics.mean, zip(*rows[name], strict=True))
        print(f"{name:12} {len(rows[name]):9} {small:9.3f} {default:15.3f} {size:10.0f}")


if __name__ == "__main__":
    main()
