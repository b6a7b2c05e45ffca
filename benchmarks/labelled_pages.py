"""The pages of the labelled sets, cut into blocks, with each block's label."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from benchmarks import data_sets
from odysseus_web_mcp.extract.html.content.shape import PageShape
from odysseus_web_mcp.extract.html.meta.metadata import Metadata
from odysseus_web_mcp.extract.html.walk.blocks import HEADING, Layout

MIN_TRUTH_FOUND = 0.3  # below this, the truth was not taken from this HTML
INFERRED = 0.4  # the trust in a label that only follows from a snippet nearby


@dataclass(frozen=True, slots=True)
class Page:
    layout: Layout
    metadata: Metadata
    labels: NDArray[np.float64]  # for each block, how much of it is main content
    trust: NDArray[np.float64]  # in each label, from 0 to 1
    is_from_snippets: bool = False
    has_made_cards: bool = False


def label(item: data_sets.Input, layout: Layout, metadata: Metadata) -> Page | None:
    """None if the truth doesn't fit the page."""
    if not layout.blocks:
        return None
    if "main_content" not in item.labels:
        return _label_by_snippets(item, layout, metadata)
    truth = item.labels["main_content"] or ""
    blocks = [tuple(data_sets.tokens(block.text)) for block in layout.blocks]
    labels = label_blocks(blocks, truth)
    if labels @ list(map(len, blocks)) <= MIN_TRUTH_FOUND * len(data_sets.tokens(truth)):
        return None
    trust = np.ones(len(blocks))
    if item.data_set == "fundus-news":  # its truth has the title apart
        shape = PageShape(layout, metadata)
        trust[shape.index == shape.title] = 0
    return Page(layout, metadata, labels, trust)


def _label_by_snippets(item: data_sets.Input, layout: Layout, metadata: Metadata) -> Page | None:
    """A snippet labels its own block, and less surely those that are set like it."""
    texts = [data_sets.plain(block.text) for block in layout.blocks]
    shape = PageShape(layout, metadata)
    wanted, unwanted = np.zeros((2, shape.count), np.bool_)
    for snippet in map(data_sets.plain, item.labels["with"]):
        places = [index for index, text in enumerate(texts) if snippet in text]
        if places:  # teasers repeat the text's start
            wanted[max(places, key=lambda index: shape.prose[index])] = True
    for snippet in map(data_sets.plain, item.labels["without"]):
        unwanted |= [snippet in text for text in texts]
    unwanted &= ~wanted
    if wanted.sum() < 2:
        return None
    first, last = np.flatnonzero(wanted)[[0, -1]]
    path = shape.block_path
    is_between = (shape.index >= first) & (shape.index <= last)
    is_sibling = np.isin(shape.group, shape.group[wanted])
    is_like = np.isin(path, path[wanted]) | (is_sibling & (shape.link_density < 0.5))
    like_wanted = is_like & is_between & ~unwanted
    # What lies outside the element that holds the wanted snippets, and is not its title or lead.
    body = shape.common(first, last + 1)
    is_outside = (body != body[first]) & ~np.isin(path, path[wanted])
    if 0 <= shape.title <= first:
        is_outside &= (shape.index < shape.title) | (shape.index > last)
    is_outside &= shape.index != shape.title
    holds_wanted = shape.totals(wanted) > 0
    box = shape.innermost(~holds_wanted & holds_wanted[shape.parent])[shape.element]
    like_unwanted = np.isin(box, box[unwanted]) & (box > 0) & (shape.index != shape.title)
    like_wanted |= is_between & is_sibling & (shape.kind == HEADING) & ~unwanted
    trust = np.where(wanted | unwanted, 1, INFERRED * (like_wanted | like_unwanted | is_outside))
    return Page(layout, metadata, (wanted | like_wanted).astype(np.float64), trust, True)


def _grams(tokens: Sequence[str], size: int) -> list[tuple[str, ...]]:
    return list(zip(*(tokens[start:] for start in range(size)), strict=False))


def label_blocks(blocks: Sequence[tuple[str, ...]], truth: str) -> NDArray[np.float64]:
    """For each block, the share of its words that lie in a run of three that the truth has too."""
    wanted = data_sets.tokens(truth)
    trigrams = Counter(_grams(wanted, 3))
    lines = Counter(tuple(data_sets.tokens(line)) for line in truth.splitlines())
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
