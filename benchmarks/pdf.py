"""Scores PDF pages as Markdown on pdf-dev.

    python -m benchmarks.pdf [--worst N]

Needs ../shared/data/pdf-dev, and the `dev` extra.
"""

import argparse
import time
from statistics import mean

import pypdfium2

from benchmarks.pdf_scores import score, words_lost
from odysseus_web_mcp.extract.pdf.reader import read_pages
from tests.support.shared_data import DATA

TARGETS = {"overall": 0.890, "order": 0.914, "tables": 0.803, "headings": 0.813}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worst", type=int, default=0, help="also list so many pages")
    options = parser.parse_args()
    scores, lost, seconds = {}, {}, []
    for path in sorted((DATA / "pdf-dev").glob("*.pdf")):
        body = path.read_bytes()
        started = time.process_time()
        text = read_pages(body, [1], as_markdown=True)[0].text
        seconds.append(time.process_time() - started)
        scores[path.stem] = score(text, path.with_suffix(".md").read_text("utf-8"))
        plain = pypdfium2.PdfDocument(body)[0].get_textpage().get_text_bounded()
        lost[path.stem] = words_lost(text, plain)
    for name, target in TARGETS.items():
        values = [page[name] for page in scores.values() if name in page]
        print(f"{name:9} {mean(values):.3f} on {len(values)} pages (target {target:.3f})")
    print(f"most words lost by a page: {max(lost.values()):.1%} (limit 10%)")
    print(f"CPU time per page: {1000 * mean(seconds):.0f} ms")
    for name in sorted(scores, key=lambda name: scores[name]["overall"])[: options.worst]:
        print(name, {key: round(value, 2) for key, value in scores[name].items()})


if __name__ == "__main__":
    main()
