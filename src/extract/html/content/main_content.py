"""Which blocks are the page's main content: the model's choice, corrected by rules.

No step knows any one site, and the URL plays no part. A listing or a data table is one block, so
it is kept or dropped whole. Past 30,000 blocks the model is skipped, and the rules alone choose.
"""

import numpy as np

from odysseus_web_mcp.extract.html.content.features import describe
from odysseus_web_mcp.extract.html.content.model import Model
from odysseus_web_mcp.extract.html.content.rules import RULES
from odysseus_web_mcp.extract.html.content.selection import Selection, boilerplate
from odysseus_web_mcp.extract.html.content.shape import Floats, Mask, PageShape
from odysseus_web_mcp.extract.html.meta.metadata import Metadata
from odysseus_web_mcp.extract.html.walk.blocks import Layout

_DOUBT = 0.35
_DESCRIBED = 0.5
_SMOOTHING = 0.15
_MAX_MODELLED_BLOCKS = 30_000  # a book or a data dump, unlike any page that the model has seen


def choose(layout: Layout, metadata: Metadata, model: Model) -> tuple[list[int], float]:
    """The main content's blocks, and the share of the content that the others may hold."""
    if not layout.blocks:
        return [], 0
    shape = PageShape(layout, metadata)
    if shape.count <= _MAX_MODELLED_BLOCKS:
        chance = model.probabilities(describe(layout, shape, metadata), shape)
        chance = _smoothed(shape, chance)
    else:
        chance = np.where(boilerplate(shape), 0.01, 0.9).astype(np.float32)
    kept = apply_rules(layout, shape, metadata, chance)
    return np.flatnonzero(kept).tolist(), _left_out(shape, chance, kept)


def _smoothed(shape: PageShape, chance: Floats) -> Floats:
    """Moves each block's chance toward that of its element, then toward that of its path."""
    mean = shape.totals(shape.size * chance) / (shape.element_size + 1)
    scored = shape.candidates
    chance[scored] += _SMOOTHING * (mean[shape.group[scored]] - chance[scored])
    chance[scored] += _SMOOTHING * (shape.path_mean(chance) - chance)[scored]
    return chance


def _left_out(shape: PageShape, chance: Floats, kept: Mask) -> float:
    """The model may be sure and wrong, so any prose that it drops counts for something.

    Prose that is set like the lead counts in full, if the page's description vouches for the lead.
    """
    expected = chance * shape.size
    prose = shape.prose @ ~kept
    by_model = expected @ ~kept / (expected.sum() + 1)
    doubted = _DOUBT * prose
    if not kept[shape.lead] and shape.in_summary[shape.lead] > _DESCRIBED:
        path = shape.block_path
        doubted = max(doubted, shape.prose @ (~kept & (path == path[shape.lead])))
    return float(max(by_model, doubted / (prose + shape.size @ kept + 1)))


def apply_rules(layout: Layout, shape: PageShape, metadata: Metadata, chance: Floats) -> Mask:
    page = Selection(layout, shape, metadata, chance)
    for action, rule in RULES:
        blocks = rule(page)
        if blocks is not None:
            action(page, blocks)
    return page.kept
