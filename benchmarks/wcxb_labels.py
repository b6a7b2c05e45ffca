"""Which blocks of a page are in its true main content."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from benchmarks.wcxb import words


def _grams(tokens: Sequence[str], size: int) -> list[tuple[str, ...]]:
    return list(zip(*(tokens[start:] for start in range(size)), strict=False))


def label_blocks(texts: Sequence[str], truth: str) -> NDArray[np.float64]:
    """For each block, the share of its words that lie in a run of three that the truth has too."""
    wanted = words(truth)
    trigrams = Counter(_grams(wanted, 3))
    lines = Counter(tuple(words(line)) for line in truth.splitlines())
    blocks = [tuple(words(text)) for text in texts]
    stream = [word for block in blocks for word in block]
    covered = np.zeros(len(stream))
    for start, gram in enumerate(_grams(stream, 3)):
        if gram in trigrams:
            covered[start : start + 3] = 1
    labels = np.zeros(len(blocks))
    start = 0
    for index, block in enumerate(blocks):
        if block:
            labels[index] = 1 if block in lines else covered[start : start + len(block)].mean()
        start += len(block)
    # Stock phrases match by chance, so a little overlap counts as none.
    labels = np.clip((labels - 0.25) / 0.6, 0, 1)
    _drop_extra_copies(blocks, labels, f" {' '.join(wanted)} ")
    return labels


def _drop_extra_copies(
    blocks: Sequence[tuple[str, ...]], labels: NDArray[np.float64], wanted: str
) -> None:
    """Of a text that the page repeats more than the truth, keep the copies among wanted blocks."""
    copies = defaultdict(list)
    for index, block in enumerate(blocks):
        if labels[index] > 0:
            copies[block].append(index)
    repeated = {block: places for block, places in copies.items() if len(places) > 1}
    sure = labels.copy()
    for places in repeated.values():
        sure[places] *= 0.2
    for block, places in repeated.items():
        places.sort(key=lambda index: -round(sure[max(index - 2, 0) : index + 4].sum()))
        labels[places[max(1, wanted.count(f" {' '.join(block)} ")) :]] = 0
