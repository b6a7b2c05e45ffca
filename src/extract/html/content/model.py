"""The block classifier: boosted trees and a small neural network, which err in different ways."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from odysseus_web_mcp.extract.html.content.forest import Forest
from odysseus_web_mcp.extract.html.content.shape import Columns, Floats, PageShape

MODEL_FILE = "main_content.npz"
_BATCH = 1024  # blocks at a time, which bounds memory
_CHANCE_OF_MENU = 0.002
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

    def log_odds(self, features: Floats) -> Floats:
        inputs = standardise(signed_log(features).T, self.mean, self.spread)
        hidden = np.maximum(inputs @ self.hidden_weights + self.hidden_bias, 0)
        scores: Floats = hidden @ self.output_weights + self.output_bias
        return scores


@dataclass(frozen=True, slots=True)
class Model:
    """Averages the forest and the network."""

    feature_names: tuple[str, ...]
    forest: Forest
    network: Network

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Model":
        network = Network(*(arrays[name].astype(np.float32) for name in Network.__match_args__))
        return cls(tuple(arrays["feature_names"].tolist()), Forest.from_arrays(arrays), network)

    def probabilities(self, columns: Columns, shape: PageShape) -> Floats:
        """For each block, the chance that it is main content."""
        features = as_matrix(columns, self.feature_names, shape.count)
        chance = np.full(shape.count, _CHANCE_OF_MENU, np.float32)
        for at in range(0, len(shape.candidates), _BATCH):
            blocks = shape.candidates[at : at + _BATCH]
            batch = features.take(blocks, axis=1)
            trees, network = self.forest.log_odds(batch), self.network.log_odds(batch)
            chance[blocks] = (sigmoid(trees) + sigmoid(network)) / 2
        return chance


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
