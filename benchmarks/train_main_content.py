"""Trains the main-content model on the four labelled sets, or cross-validates it.

    python -m benchmarks.train_main_content                     writes the packaged model
    python -m benchmarks.train_main_content --folds DIRECTORY   writes a model for each fold

`benchmarks.extraction --folds DIRECTORY` then reads each page with the model that never saw its
site, nor a page made from it.
"""

import argparse
import gc
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks import data_sets, wcxb
from benchmarks.fitting import MEMBERS_AND_STEPS, Examples, fit
from benchmarks.labelled_pages import Page, label
from benchmarks.made_pages import disguised, vary
from odysseus_web_mcp.extract.html.content import model
from odysseus_web_mcp.extract.html.content.features import describe
from odysseus_web_mcp.extract.html.content.shape import PageShape
from odysseus_web_mcp.extract.html.page import survey
from odysseus_web_mcp.extract.html.walk.blocks import IMAGE
from odysseus_web_mcp.text.charset import decode

# The small sets hold most of the languages. Snippets label only a part of each page.
SET_WEIGHTS = {"wcxb-dev": 1, "magic-html": 1.8, "fundus-news": 2.4, "trafilatura-snippets": 0.7}
MADE_WEIGHT = 0.35
COMMON_TYPES = ("article", "forum")
COMMON_WEIGHT = 0.5  # of those types, for the specialist and the gate
MADE_GATE_WEIGHT = 0.3
CARDS_GATE_WEIGHT = 6  # few real pages show it that a short article among teasers is no listing
CHARS_PER_WORD = 6
MAX_BLOCK_WORDS = 150  # one huge block is still only one decision
SNIPPET_WORDS = 20  # a snippet counts about the same in a block of any length

Lesson = dict[str, Examples]  # by the network that learns it


@dataclass(frozen=True, slots=True)
class Source:
    page: Page
    data_set: str
    page_type: str
    fold: int


def read_sources(sets: Sequence[str]) -> Iterator[Source]:
    for item in (item for name in sets for item in data_sets.load(name)):
        surveyed = survey(decode(item.body(), item.content_type), item.url)
        page = label(item, surveyed.layout, surveyed.metadata)
        if page:
            page_type = item.labels.get("page_type", "article")
            yield Source(page, item.data_set, page_type, wcxb.fold_of(item.url))


def with_made_pages(sources: Sequence[Source]) -> Iterator[tuple[Source, Page, float]]:
    """Each page and those made from it, with their weights. Surroundings come from its fold."""
    random = np.random.default_rng(0)
    for source in sources:
        weight = SET_WEIGHTS[source.data_set]
        yield source, source.page, weight
        hosts, copies = [], 2 if source.page_type == "forum" else 0
        if source.page_type == "article":
            hosts = [x.page for x in sources if (x.fold, x.page_type) == (source.fold, "article")]
            copies = 3 if weight > 1 else 1
        if source.page_type not in COMMON_TYPES:  # else any foreign page would seem an article
            yield source, disguised(source.page, random), MADE_WEIGHT
        for _ in range(copies):
            yield source, vary(source.page, hosts, random), MADE_WEIGHT * min(weight, 1)


def lesson_of(source: Source, page: Page, weight: float) -> tuple[Lesson, tuple[str, ...]]:
    """What the page teaches, and the names of the features."""
    shape = PageShape(page.layout, page.metadata)
    columns = describe(page.layout, shape, page.metadata)
    features = model.as_matrix(columns, tuple(columns), shape.count).T
    words = np.minimum(shape.length / CHARS_PER_WORD, MAX_BLOCK_WORDS) + 1
    if page.is_from_snippets:
        words = np.where(page.trust == 1, np.sqrt(words * SNIPPET_WORDS), words)
    # As in the score, a word counts for less the longer its page's content is.
    weights = words**0.8 * page.trust * (shape.kind != IMAGE)
    weights *= weight / max(weights @ page.labels + 40, weights.sum() / 4)
    rows = shape.candidates[weights[shape.candidates] > 0]
    blocks = Examples(features[rows], page.labels[rows], weights[rows])
    is_special, is_made = source.page_type not in COMMON_TYPES, page is not source.page
    emphasis = 1 if is_special else COMMON_WEIGHT
    gate_weight = weight * emphasis * (MADE_GATE_WEIGHT if is_made else 1)
    gate_weight *= CARDS_GATE_WEIGHT if page.has_made_cards else 1
    means = model.page_means(features.T, shape)
    lesson = {"gate": Examples(means[None], np.array([float(is_special)]), np.array([gate_weight]))}
    if not (is_special and is_made):
        lesson["general"] = blocks
    if source.data_set == "wcxb-dev" and not is_made:  # the only set that has every type
        lesson["specialist"] = replace(blocks, weights=blocks.weights * emphasis)
    return lesson, tuple(columns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--folds", type=Path, help="write a model for each fold here")
    sets = data_sets.HTML_SETS
    parser.add_argument("--sets", nargs="+", choices=sets, default=sets, metavar="SET")
    options = parser.parse_args()

    gc.disable()  # millions of blocks stay alive, and none is in a cycle
    pages: list[tuple[int, Lesson]] = []
    names: tuple[str, ...] = ()
    for source, page, weight in with_made_pages(list(read_sources(options.sets))):
        lesson, names = lesson_of(source, page, weight)
        pages.append((source.fold, lesson))
    targets = {-1: Path(model.__file__).with_name(model.MODEL_FILE)}
    if options.folds:
        options.folds.mkdir(parents=True, exist_ok=True)
        targets = {fold: options.folds / f"{fold}.npz" for fold in range(wcxb.FOLDS)}
    for left_out, path in targets.items():
        training = [lesson for fold, lesson in pages if fold != left_out]
        arrays = {"feature_names": np.array(names)}
        for network in MEMBERS_AND_STEPS:
            arrays |= fit(network, [lesson[network] for lesson in training if network in lesson])
        np.savez_compressed(path, **arrays)
        print(
            f"{path}: {len(training)} pages, {len(names)} features, {path.stat().st_size:,} bytes"
        )


if __name__ == "__main__":
    main()
