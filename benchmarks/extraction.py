"""Measures HTML extraction on the four labelled sets, with Trafilatura beside it if installed.

    python -m benchmarks.train_main_content --folds build/folds
    python -m benchmarks.extraction --folds build/folds

Without --folds it uses the packaged model, which was trained on these very pages: the times hold,
but the scores flatter it. With --folds, a page's model has not seen its site.
"""

import argparse
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean, median, quantiles
from unittest.mock import patch

import numpy as np
from selectolax.lexbor import LexborHTMLParser

from benchmarks import data_sets, wcxb
from odysseus_web_mcp.extract.html.content.model import Model, packaged_model
from odysseus_web_mcp.extract.html.page import read_html, warm_up
from odysseus_web_mcp.extract.reader import read_document
from odysseus_web_mcp.messages.documents import Document, Quality


def spaced_words(text: str) -> str:
    return f" {' '.join(wcxb.words(text))} "


def code_lines(tree: LexborHTMLParser) -> Iterator[str]:
    for listing in tree.css("pre"):
        for line_break in listing.css("br"):
            line_break.replace_with("\n")
        yield from (line.rstrip() for line in listing.text().replace("\xa0", " ").splitlines())


def survival(sample: wcxb.Sample, content: str) -> Counter[str]:
    """Of the code lines and table cells whose words are in the truth, those that are in `content`.

    A code line must be there exactly, with its indentation; a cell by its words.
    """
    tree = LexborHTMLParser(sample.source())
    truth, found = spaced_words(sample.truth), spaced_words(content)
    lines = {line.rstrip() for line in content.splitlines()}
    counts: Counter[str] = Counter()
    for line in set(code_lines(tree)):
        if len(wanted := spaced_words(line)) > 10 and wanted in truth:
            counts.update({"code lines": 1, "code lines kept": line in lines})
    for row in tree.css("tr"):
        cells = [spaced_words(c.text(separator=" ")) for c in row.iter() if c.tag in ("td", "th")]
        cells = [cell for cell in cells if cell.strip()]
        if len(cells) > 1 and all(cell in truth for cell in cells):
            counts.update({"table cells": len(cells)})
            counts.update({"table cells kept": sum(cell in found for cell in cells)})
    return counts


def report(name: str, samples: Sequence[wcxb.Sample], contents: Sequence[str]) -> None:
    wcxb.print_scores(name, samples, contents)
    counts = sum(map(survival, samples, contents), Counter())
    for what in ("code lines", "table cells"):
        share = counts[f"{what} kept"] / max(counts[what], 1)
        print(f"{what} that survive: {share:.1%} of {counts[what]:,}")


def report_honesty(samples: Sequence[wcxb.Sample], documents: Sequence[Document]) -> None:
    pairs = [pair for pair in zip(samples, documents, strict=True) if pair[0].truth]
    qualities = Counter(document.quality for _, document in pairs)
    alarms = len(pairs) - qualities[Quality.GOOD] - qualities[Quality.THIN]
    print(
        f"quality of {len(pairs):,} pages with content:",
        *(f"{q} {n}" for q, n in qualities.items()),
    )
    print(f"neither good nor thin: {alarms / len(pairs):.2%}")
    print(f"needs_render: {qualities[Quality.NEEDS_RENDER] / len(pairs):.2%}")
    for field, agrees in (
        ("author", lambda wanted, found: wanted.lower() in found.lower()),
        ("published", lambda wanted, found: wanted[:10] == found[:10]),
    ):
        values = [(getattr(s, field), getattr(d, field)) for s, d in pairs if getattr(s, field)]
        right = sum(agrees(*pair) for pair in values) / len(values)
        missing = sum(not found for _, found in values) / len(values)
        print(f"{field}: agrees on {right:.1%} of {len(values):,} labelled, none on {missing:.1%}")


def report_losses(samples: Sequence[wcxb.Sample], documents: Sequence[Document]) -> None:
    """A page's loss is the share of the wanted words in `full` that `main` lacks."""
    pages = []
    for sample, document in zip(samples, documents, strict=True):
        texts = (document.main, document.full or document.main)
        in_main, in_full = (wcxb.score(text.content, sample.truth)[1] for text in texts)
        if sample.truth and in_full:
            pages.append((1 - in_main / in_full, bool(document.warnings)))
    silent = fmean(loss > 0.25 and not warns for loss, warns in pages)
    needless = [warns for loss, warns in pages if loss < 0.05]
    print(f"lose over a quarter, with no warning: {silent:.1%} of {len(pages):,} pages")
    print(f"lose under 5%, and warn: {fmean(needless):.1%} of {len(needless):,} such pages")


def is_half_lost_in_silence(document: Document, truth: str) -> bool:
    wanted = Counter(data_sets.tokens(truth))
    texts = (document.main, document.full or document.main)
    in_main, in_full = ((Counter(data_sets.tokens(x.content)) & wanted).total() for x in texts)
    return in_main < in_full / 2 and document.quality is Quality.GOOD and not document.warnings


Rival = Callable[[str | bytes, str], str] | None


def rival() -> Rival:
    if find_spec("trafilatura") is None:
        return None
    import trafilatura

    return lambda source, url: trafilatura.extract(source, url=url, output_format="markdown") or ""


def measure_wcxb(options: argparse.Namespace, models: Sequence[Model], trafilatura: Rival) -> None:
    samples = wcxb.load(options.data)[:: options.every]
    documents, theirs, our_times, their_times = [], [], [], []
    for sample in samples:
        source, model = sample.source(), models[sample.fold]
        started = time.process_time()
        documents.append(read_html(source, sample.url, model))
        our_times.append(time.process_time() - started)
        if trafilatura:
            started = time.process_time()
            theirs.append(trafilatura(source, sample.url))
            their_times.append(time.process_time() - started)

    how = "cross-validated by site" if options.folds else "on its own training pages"
    report(f"Odysseus, {how}", samples, [document.main.content for document in documents])
    report_honesty(samples, documents)
    report_losses(samples, documents)
    silent = sum(map(is_half_lost_in_silence, documents, [sample.truth for sample in samples]))
    print(f"lose over half, with no warning: {silent}")
    if trafilatura:
        report("Trafilatura", samples, theirs)
    print()
    for name, times in (("Odysseus", our_times), ("Trafilatura", their_times)):
        if times:
            slow = quantiles(times, n=20)[-1]
            print(f"{name} CPU ms: median {median(times) * 1e3:.1f}, 95th centile {slow * 1e3:.1f}")


def measure_set(
    pages: Sequence[data_sets.Input], models: Sequence[Model], trafilatura: Rival
) -> None:
    """Both extractors get the saved bytes, since decoding them is part of the job."""
    groups, silent = defaultdict(list), 0
    for page in pages:
        body, model = page.body(), models[wcxb.fold_of(page.url)]
        with patch.object(sys.modules[read_html.__module__], "packaged_model", return_value=model):
            document = read_document(body, page.content_type, page.url)
        contents = [document.main.content]
        silent += is_half_lost_in_silence(document, page.labels.get("main_content") or "")
        if trafilatura:
            is_utf8 = "utf-8" in page.content_type
            contents.append(trafilatura(body.decode() if is_utf8 else body, page.url))
        groups["all"].append((page, contents))
        if "group" in page.labels:
            groups[page.labels["group"]].append((page, contents))
    rival_title = "  Trafilatura" if trafilatura else ""
    print(f"\n{pages[0].data_set:<24} pages     Odysseus{rival_title}")
    for group, rows in sorted(groups.items()):
        own, contents = zip(*rows, strict=True)
        scores = (data_sets.set_score(own, side) for side in zip(*contents, strict=True))
        print(f"{group:<24}{len(rows):>6}" + "".join(f"{score:>13.4f}" for score in scores))
    if "main_content" in pages[0].labels:
        print(f"lose over half, with no warning: {silent}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, default=wcxb.DEFAULT_FOLDER)
    parser.add_argument(
        "--folds", type=Path, help="the models written by train_main_content --folds"
    )
    parser.add_argument("--every", type=int, default=1, metavar="N", help="read every Nth page")
    parser.add_argument("--alone", action="store_true", help="leave Trafilatura out")
    sets = data_sets.HTML_SETS
    parser.add_argument("--sets", nargs="+", choices=sets, default=sets, metavar="SET")
    options = parser.parse_args()

    models = [
        Model.from_arrays(np.load(options.folds / f"{fold}.npz"))
        if options.folds
        else packaged_model()
        for fold in range(wcxb.FOLDS)
    ]
    trafilatura = None if options.alone else rival()
    warm_up()
    for name in options.sets:
        if name == "wcxb-dev":
            measure_wcxb(options, models, trafilatura)
        else:
            measure_set(data_sets.load(name)[:: options.every], models, trafilatura)


if __name__ == "__main__":
    main()
