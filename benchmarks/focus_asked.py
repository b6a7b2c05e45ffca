"""How often `focus` shows the evidence, for questions asked by people who had not seen the text.

    python -m benchmarks.focus_asked [--data ../shared/data] [--part tuning|held-out] [--set NAME]

The sets are `bare` (focus-asked), `howto` (focus-howto), and `words`: some of both, with words
added as the tool's description asks. A model wrote those, in `focus_words.json`, without seeing
the texts.

Each page goes through the real `web_fetch`, on a simulated network. A reply counts if it holds two
thirds of one of the question's evidence strings. The data's READMEs have the rule and credits.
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
FOLDERS = {"bare": "focus-asked", "howto": "focus-howto"}
LIKELY_WORDS = Path(__file__).with_name("focus_words.json")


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


def wordings(document: dict, question: str, words: dict[str, str]) -> dict[str, str]:
    """What to ask, by set."""
    asked = {"howto" if document["source"] == "howto" else "bare": question}
    if question in words:
        asked["words"] = f"{question} {words[question]}"
    return asked


async def score(sim: Simulation, url: str, focus: str, evidence: list[str]) -> tuple:
    """A hit at 2,000 characters, a hit at the default size, and that reply's bytes."""
    small = await sim.fetch(url, focus=focus, max_chars=2000)
    default = await sim.fetch(url, focus=focus)
    assert len(small["content"]) <= 2000 and size_of(default) <= 8000
    hits = [any(holds(reply["content"], each) for each in evidence) for reply in (small, default)]
    return (*hits, size_of(default))


async def ask_all(documents: list[dict], options: argparse.Namespace) -> dict[tuple, list[tuple]]:
    """Each question's score, by set and by part."""
    words = json.loads(LIKELY_WORDS.read_text(encoding="utf-8"))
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
                    for name, focus in wordings(document, asked["question"], words).items():
                        if options.part in (None, part) and options.set in (None, name):
                            row = await score(sim, url, focus, asked["evidence"])
                            rows[name, part].append(row)
                            rows[name, "all"].append(row)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--part", choices=["tuning", "held-out"])
    parser.add_argument("--set", choices=[*FOLDERS, "words"])
    options = parser.parse_args()
    documents = []
    for folder in FOLDERS.values():
        path = options.data / folder / "documents.jsonl.gz"
        if not path.exists():
            parser.error(f"no {path}")
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            documents += map(json.loads, lines)
    structlog.configure(logger_factory=structlog.ReturnLoggerFactory())
    rows = trio.run(ask_all, documents, options, clock=trio.testing.MockClock())
    print("               questions  at 2,000  at the default  its bytes")
    for (name, part), scores in sorted(rows.items()):
        small, default, size = map(statistics.mean, zip(*scores, strict=True))
        print(f"{name:5} {part:8} {len(scores):9} {small:9.3f} {default:15.3f} {size:10.0f}")


if __name__ == "__main__":
    main()
