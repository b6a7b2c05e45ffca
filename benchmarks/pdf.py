"""Scores PDF pages as Markdown on pdf-dev, and their tables on icdar-tables.

    python -m benchmarks.pdf [--worst N]

Needs both sets in ../shared/data, and the `dev` extra.
"""

import argparse
import json
import time
from statistics import mean

import pypdfium2

from benchmarks.pdf_scores import f1, precision_and_recall, score, words_lost
from odysseus_web_mcp.extract.pdf.reader import read_pages, read_pdf
from tests.support.shared_data import DATA

TARGETS = {"overall": 0.895, "order": 0.914, "tables": 0.803, "headings": 0.827}
ICDAR_TARGET = 0.955


def score_pdf_dev(worst):
    scores, lost, seconds = {}, {}, []
    for path in sorted((DATA / "pdf-dev").glob("*.pdf")):
        body = path.read_bytes()
        started = time.process_time()
        text = read_pages(body, [1])[0].text
        seconds.append(time.process_time() - started)
        scores[path.stem] = score(text, path.with_suffix(".md").read_text("utf-8"))
        plain = pypdfium2.PdfDocument(body)[0].get_textpage().get_text_bounded()
        lost[path.stem] = words_lost(text, plain)
    for name, target in TARGETS.items():
        values = [page[name] for page in scores.values() if name in page]
        print(f"{name:9} {mean(values):.3f} on {len(values)} pages (target {target:.3f})")
    print(f"most words lost by a page: {max(lost.values()):.1%} (limit 10%)")
    print(f"CPU time per page: {1000 * mean(seconds):.0f} ms")
    for name in sorted(scores, key=lambda name: scores[name]["overall"])[:worst]:
        print(name, {key: round(value, 2) for key, value in scores[name].items()})


def score_icdar(worst):
    scores, pages, started = {}, 0, time.process_time()
    for path in sorted((DATA / "icdar-tables").glob("*.pdf")):
        body = path.read_bytes()
        read = read_pages(body, range(1, read_pdf(body).total_pages + 1))
        truths = json.loads(path.with_suffix(".json").read_text("utf-8"))
        scores[path.stem] = precision_and_recall("\n\n".join(page.text for page in read), truths)
        pages += len(read)
    precision, recall = map(mean, zip(*scores.values(), strict=True))
    print(f"ICDAR     {f1(precision, recall):.3f} on {len(scores)} files (target {ICDAR_TARGET})")
    print(f"precision {precision:.3f}, recall {recall:.3f}")
    print(f"CPU time per page: {1000 * (time.process_time() - started) / pages:.0f} ms")
    for name in sorted(scores, key=lambda name: f1(*scores[name]))[:worst]:
        print(name, "precision {:.2f}, recall {:.2f}".format(*scores[name]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worst", type=int, default=0, help="also list so many pages")
    options = parser.parse_args()
    score_pdf_dev(options.worst)
    score_icdar(options.worst)


if __name__ == "__main__":
    main()
