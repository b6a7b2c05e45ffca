"""Which blocks are the page's main content: the model's choice, corrected by rules."""

import numpy as np

from odysseus_web_mcp.extract.html.content.features import describe
from odysseus_web_mcp.extract.html.content.model import Model
from odysseus_web_mcp.extract.html.content.rules import RULES
from odysseus_web_mcp.extract.html.content.selection import Selection, boilerplate
from odysseus_web_mcp.extract.html.content.shape import Floats, Mask, Shape
from odysseus_web_mcp.extract.html.dom.blocks import Layout
from odysseus_web_mcp.extract.html.meta.metadata import Metadata

_MAX_MODELLED_BLOCKS = 30_000  # a book or a data dump, unlike any page that the model has seen


def choose_blocks(layout: Layout, metadata: Metadata, model: Model) -> list[int]:
    if not layout.blocks:
        return []
    shape = Shape(layout, metadata.title)
    if shape.count <= _MAX_MODELLED_BLOCKS:
        chance = model.probabilities(describe(layout, shape, metadata), shape)
    else:
        chance = np.where(boilerplate(shape), 0.01, 0.9).astype(np.float32)
    kept: list[int] = np.flatnonzero(apply_rules(layout, shape, metadata, chance)).tolist()
    return kept


def apply_rules(layout: Layout, shape: Shape, metadata: Metadata, chance: Floats) -> Mask:
    page = Selection(layout, shape, metadata, chance)
    for action, rule in RULES:
        if (blocks := rule(page)) is not None:
            action(page, blocks)
    return page.kept
