"""Measures the word recall of OCR on pdf-dev pages, drawn at 150 dpi and saved as scans.

    python -m benchmarks.ocr [--sample N]

Needs ../shared/data/pdf-dev, and Tesseract's English data. A sample of 0 reads every page.
"""

import argparse
import os
import random
import re
import time
from collections import Counter
from io import BytesIO
from itertools import pairwise
from statistics import mean

import pypdfium2

from odysseus_web_mcp.config.settings import load_settings
from odysseus_web_mcp.extract.pdf.reader import read_pages
from odysseus_web_mcp.messages.ocr import INSTALL_COMMAND, find_data
from tests.support.shared_data import DATA

TARGET = 0.9


def as_scan(path):
    scan = BytesIO()
    with pypdfium2.PdfDocument(path) as document:
        document[0].render(scale=150 / 72).to_pil().save(scan, "PDF", resolution=150)
    return scan.getvalue()


def words(text):
    return re.findall(r"[^\W_]+", re.sub(r"</?[a-z][^<>]*>", " ", text.lower()))


def recall(found, truth):
    wanted = Counter(truth)
    return (wanted & Counter(found)).total() / wanted.total()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, default=20)
    size = parser.parse_args().sample
    os.environ["OMP_THREAD_LIMIT"] = "1"  # as in a worker
    folder = find_data(load_settings(os.environ).ocr_data)
    if not folder:
        parser.error(f"no language data: run `{INSTALL_COMMAND}`")
    paths = sorted((DATA / "pdf-dev").glob("*.pdf"))
    recalls, in_order, seconds = {}, [], []
    for path in random.Random(1).sample(paths, min(size, len(paths)) or len(paths)):
        scan, truth = as_scan(path), words(path.with_suffix(".md").read_text("utf-8"))
        started = time.process_time()
        text = read_pages(scan, [1], ocr_data=folder)[0].text
        seconds.append(time.process_time() - started)
        recalls[path.stem] = recall(words(text), truth)
        in_order.append(recall(pairwise(words(text)), pairwise(truth)))
    print(f"word recall {mean(recalls.values()):.3f} on {len(recalls)} pages (target {TARGET})")
    print(f"recall of neighbouring pairs, as a phrase needs: {mean(in_order):.3f}")
    print(f"CPU time per page: {mean(seconds):.1f} s")
    for name in sorted(recalls, key=recalls.get)[:3]:
        print(name, f"{recalls[name]:.2f}")


if __name__ == "__main__":
    main()
