"""Trains the main-content model on WCXB's development pages, or cross-validates it.

    python -m benchmarks.train_main_content                     writes the packaged model
    python -m benchmarks.train_main_content --folds DIRECTORY   writes a model for each fold

`benchmarks.extraction --folds DIRECTORY` then reads each page with the model that never saw its
site. Needs the `train` extra.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks import wcxb
from benchmarks.wcxb_fitting import Examples, fit
from benchmarks.wcxb_labels import label_blocks
from odysseus_web_mcp.extract.html.content import model
from odysseus_web_mcp.extract.html.content.features import describe
from odysseus_web_mcp.extract.html.content.shape import PageShape
from odysseus_web_mcp.extract.html.page import survey
from odysseus_web_mcp.extract.html.walk.blocks import IMAGE

MAX_BLOCK_WORDS = 150  # one huge block is still only one decision
MIN_TRUTH_FOUND = 0.3  # below this, the truth was not taken from this HTML


def examples_of(sample: wcxb.Sample) -> tuple[Examples, tuple[str, ...]] | None:
    page = survey(sample.source(), sample.url)
    texts = [block.text for block in page.layout.blocks]
    if not texts or not sample.truth:
        return None
    labels = label_blocks(texts, sample.truth)
    words = np.array([len(wcxb.words(text)) for text in texts])
    if labels @ words < MIN_TRUTH_FOUND * len(wcxb.words(sample.truth)):
        return None
    shape = PageShape(page.layout, page.metadata.title)
    columns = describe(page.layout, shape, page.metadata)
    features = model.as_matrix(columns, tuple(columns), shape.count).T

    # As in the score, a word counts for less the longer its page's content is.
    weights = (np.minimum(words, MAX_BLOCK_WORDS) + 1.0) * (shape.kind != IMAGE)
    wanted = weights @ labels + 20
    weights *= min(1, 4 * wanted / (weights.sum() + 1)) ** 0.5 / wanted
    rows = shape.candidates
    return Examples(features[rows], labels[rows], weights[rows]), tuple(columns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, default=wcxb.DEFAULT_FOLDER)
    parser.add_argument("--folds", type=Path, help="write a model for each fold here")
    options = parser.parse_args()

    pages: list[tuple[int, Examples]] = []
    names: tuple[str, ...] = ()
    for sample in wcxb.load(options.data):
        if found := examples_of(sample):
            pages.append((sample.fold, found[0]))
            names = found[1]
    targets = {-1: Path(model.__file__).with_name(model.MODEL_FILE)}
    if options.folds:
        options.folds.mkdir(parents=True, exist_ok=True)
        targets = {fold: options.folds / f"{fold}.npz" for fold in range(wcxb.FOLDS)}
    for left_out, path in targets.items():
        training = [examples for fold, examples in pages if fold != left_out]
        np.savez_compressed(path, **fit(training, names))
        print(
            f"{path}: {len(training)} pages, {len(names)} features, {path.stat().st_size:,} bytes"
        )


if __name__ == "__main__":
    main()
