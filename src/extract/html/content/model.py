"""The block classifier: three small neural networks.

Beside an article or a thread, teasers are never content; on a listing they are all of it. So one
network learns from all pages, and a specialist mainly from shops, listings and manuals. The third,
the gate, looks at the whole page and says how far to trust the specialist.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from odysseus_web_mcp.extract.html.content.shape import Columns, Floats, PageShape

MODEL_FILE = "main_content.npz"
_BATCH = 1024  # blocks at a time, which bounds memory
_CHANCE_OF_MENU = 0.002
_GENERAL_STRICTNESS = 1.25  # beside an article or a thread, an uncertain block is mostly clutter
_GATE_MARGIN = 0.2  # a gate that is this near to sure asks only one network
_MAX_DEVIATIONS = 5  # a page far larger than any in training must not sway the network


def signed_log(features: Floats) -> Floats:
    """Counts and lengths on a log scale, keeping their sign."""
    logs = np.log(np.abs(features) + 1)  # several times faster than log1p
    signed: Floats = np.copysign(logs, features)
    return signed


def standardise(squashed: Floats, mean: Floats, spread: Floats) -> Floats:
    return np.clip((squashed - mean) / spread, -_MAX_DEVIATIONS, _MAX_DEVIATIONS)


def sigmoid(log_odds: Floats) -> Floats:
    return (0.5 + 0.5 * np.tanh(log_odds / 2)).astype(np.float32)


@dataclass(frozen=True, slots=True)
class Network:
    """One hidden layer of rectified units."""

    mean: Floats
    spread: Floats
    hidden_weights: Floats
    hidden_bias: Floats
    output_weights: Floats
    output_bias: Floats

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], prefix: str) -> "Network":
        return cls(*(arrays[f"{prefix}_{name}"].astype(np.float32) for name in cls.__match_args__))

    def chances(self, features: Floats) -> Floats:
        """`features` has a row for each feature and a column for each block."""
        inputs = standardise(signed_log(features).T, self.mean, self.spread)
        hidden = np.maximum(inputs @ self.hidden_weights + self.hidden_bias, 0)
        return sigmoid(hidden @ self.output_weights + self.output_bias)


@dataclass(frozen=True, slots=True)
class Model:
    feature_names: tuple[str, ...]
    general: Network
    specialist: Network
    gate: Network

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Model":
        networks = (Network.from_arrays(arrays, name) for name in ("general", "specialist", "gate"))
        return cls(tuple(arrays["feature_names"].tolist()), *networks)

    def probabilities(self, columns: Columns, shape: PageShape) -> Floats:
        """For each block, the chance that it is main content."""
        features = as_matrix(columns, self.feature_names, shape.count)
        chance = np.full(shape.count, _CHANCE_OF_MENU, np.float32)
        is_special = self.gate.chances(page_means(features, shape)[:, None])[0]
        trust = np.interp(is_special, (_GATE_MARGIN, 1 - _GATE_MARGIN), (0, 1))
        for at in range(0, len(shape.candidates), _BATCH):
            blocks = shape.candidates[at : at + _BATCH]
            batch = features.take(blocks, axis=1)
            chance[blocks] = 0
            if trust > 0:
                chance[blocks] += trust * self.specialist.chances(batch)
            if trust < 1:
                chance[blocks] += (1 - trust) * self.general.chances(batch) ** _GENERAL_STRICTNESS
        return chance


def page_means(features: Floats, shape: PageShape) -> Floats:
    """Each feature's mean over the page's text."""
    sizes = shape.spread(1) * shape.size
    means: Floats = features @ (sizes / (sizes.sum() + 1)).astype(np.float32)
    return means


def as_matrix(columns: Columns, names: tuple[str, ...], count: int) -> Floats:
    """A row for each feature and a column for each block."""
    matrix = np.empty((len(names), count), np.float32)
    for row, name in enumerate(names):
        matrix[row] = columns[name]
    return matrix


@cache
def packaged_model() -> Model:
    with files(__package__).joinpath(MODEL_FILE).open("rb") as file, np.load(file) as arrays:
        return Model.from_arrays(arrays)
