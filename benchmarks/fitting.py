"""Fits the networks of the main-content model, and packs them as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from odysseus_web_mcp.extract.html.content.model import sigmoid, signed_log, standardise

Arrays = dict[str, NDArray[Any]]

# A network is the mean of several members, since one alone differs much from seed to seed.
# With more steps, they learn the pages by heart.
MEMBERS_AND_STEPS = {"general": (4, 4500), "specialist": (5, 2000), "gate": (3, 500)}
HIDDEN_UNITS = 48  # in each member
BATCH = 256
LEARNING_RATE = 0.004
WEIGHT_DECAY = 0.35
DROPOUT = 0.35


@dataclass(frozen=True, slots=True)
class Examples:
    features: NDArray[np.float32]  # a row for each block
    labels: NDArray[np.float64]
    weights: NDArray[np.float64]


def stacked(parts: Sequence[Examples]) -> Examples:
    return Examples(
        np.concatenate([part.features for part in parts]),
        np.concatenate([part.labels for part in parts]),
        np.concatenate([part.weights for part in parts]),
    )


def fit(name: str, parts: Sequence[Examples]) -> Arrays:
    """The arrays of the model's network of that name."""
    examples, random = stacked(parts), np.random.default_rng(0)
    inputs = signed_log(examples.features)
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + np.float32(0.05)
    scaled = Examples(standardise(inputs, mean, spread), examples.labels, examples.weights)
    members, steps = MEMBERS_AND_STEPS[name]
    weights = joined([fit_member(scaled, random, steps) for _ in range(members)])
    arrays = {part: array.astype(np.float16) for part, array in weights.items()}
    arrays |= {"mean": mean, "spread": spread}
    return {f"{name}_{part}": array for part, array in arrays.items()}


def joined(networks: Sequence[Arrays]) -> Arrays:
    """One wider network, whose log odds are the mean of theirs."""

    def side_by_side(name: str) -> NDArray[Any]:
        return np.concatenate([network[name] for network in networks], axis=-1)

    return {
        "hidden_weights": side_by_side("hidden_weights"),
        "hidden_bias": side_by_side("hidden_bias"),
        "output_weights": side_by_side("output_weights") / len(networks),
        "output_bias": side_by_side("output_bias").mean(keepdims=True),
    }


def fit_member(examples: Examples, random: np.random.Generator, steps: int) -> Arrays:
    """Cross-entropy by AdamW, with dropout on the inputs and a rate that falls to nothing."""
    inputs, labels = examples.features, examples.labels.astype(np.float32)
    width = inputs.shape[1]
    weights = {
        "hidden_weights": random.normal(0, width**-0.5, (width, HIDDEN_UNITS)).astype(np.float32),
        "hidden_bias": np.zeros(HIDDEN_UNITS, np.float32),
        "output_weights": random.normal(0, HIDDEN_UNITS**-0.5, HIDDEN_UNITS).astype(np.float32),
        "output_bias": np.zeros(1, np.float32),
    }
    moments = [(np.zeros_like(array), np.zeros_like(array)) for array in weights.values()]
    batches = random.choice(
        len(inputs), (steps, BATCH), p=examples.weights / examples.weights.sum()
    )
    # Drawing a fresh mask for each step would take longer than the step.
    masks = (random.random((steps + BATCH, width), np.float32) > DROPOUT) / np.float32(1 - DROPOUT)
    for step, (rows, at) in enumerate(zip(batches, random.permutation(steps), strict=True)):
        batch = inputs[rows] * masks[at : at + BATCH]
        hidden = np.maximum(batch @ weights["hidden_weights"] + weights["hidden_bias"], 0)
        predicted = sigmoid(hidden @ weights["output_weights"] + weights["output_bias"])
        error = (predicted - labels[rows]) / BATCH
        back = np.outer(error, weights["output_weights"]) * (hidden > 0)
        slopes = (batch.T @ back, back.sum(axis=0), hidden.T @ error, error.sum(keepdims=True))
        rate = LEARNING_RATE * (1 - step / steps) * min(1, (step + 1) / 100)
        for array, (first, second), slope in zip(weights.values(), moments, slopes, strict=True):
            first += 0.1 * (slope - first)
            second += 0.01 * (slope * slope - second)
            array -= rate * (first / (np.sqrt(second) + 1e-8) + WEIGHT_DECAY * array)
    return weights
