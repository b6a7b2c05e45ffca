"""Gradient-boosted trees, evaluated for 64 blocks at a time in each machine word.

Walking each block down each tree costs a gather per step. Instead, every distinct test is made once
for all blocks and packed into bits; a node's blocks are its parent's ANDed with one such row.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from odysseus_web_mcp.extract.html.content.shape import Floats, Indices

_TESTS_IN_CACHE = 256  # all at once, their operands would take megabytes


@dataclass(frozen=True, slots=True)
class Forest:
    """Nodes are sorted by depth. Node 0 is every tree's root; node 1 is reached by nothing."""

    feature: Indices  # of each test: is this feature at most…
    threshold: Floats  # …this value?
    parent: Indices  # of each node
    answer: Indices  # what leads to it: a test's index for yes, that plus the tests' count for no
    depth_starts: Indices
    leaves: Indices  # [tree, leaf] → node; each tree is padded to a power of two with node 1
    values: Floats  # [tree, leaf]

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Forest":
        types = dict.fromkeys(cls.__match_args__, "intp") | {"threshold": "f4", "values": "f4"}
        return cls(*(arrays[name].astype(dtype) for name, dtype in types.items()))

    def log_odds(self, features: Floats) -> Floats:
        """`features` has a row for each feature and a column for each block."""
        count = features.shape[1]
        padded = np.zeros((len(features), -(-count // 64) * 64), np.float32)
        padded[:, :count] = features
        passed = np.empty((len(self.feature), padded.shape[1]), np.bool_)
        for at in range(0, len(passed), _TESTS_IN_CACHE):
            part = slice(at, at + _TESTS_IN_CACHE)
            tested = padded.take(self.feature[part], axis=0)
            np.less_equal(tested, self.threshold[part, None], out=passed[part])
        yes = np.packbits(passed.ravel()).view(np.uint64).reshape(len(passed), -1)
        answers = np.concatenate([yes, ~yes]).take(self.answer, axis=0)
        reached = np.zeros_like(answers)
        reached[0] = ~reached[0]
        for start, end in pairwise(self.depth_starts.tolist()):
            above = reached.take(self.parent[start:end], axis=0)
            np.bitwise_and(above, answers[start:end], out=reached[start:end])

        # A block is in one leaf of each tree. Halving the leaves spells out its number, bit by bit.
        trees, width = self.leaves.shape
        in_leaf = reached.take(self.leaves.T, axis=0)
        leaf = np.zeros((trees, padded.shape[1]), np.uint8)
        while len(in_leaf) > 1:
            half = len(in_leaf) // 2
            upper = np.bitwise_or.reduce(in_leaf[half:], axis=0)
            leaf += leaf
            leaf += np.unpackbits(upper.view(np.uint8)).reshape(leaf.shape)
            in_leaf = in_leaf[:half] | in_leaf[half:]
        slots = leaf[:, :count] + np.arange(0, trees * width, width)[:, None]
        scores: Floats = self.values.take(slots).sum(axis=0)
        return scores
