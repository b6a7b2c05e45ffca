"""Fits the two halves of the main-content model, and packs them as arrays."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from odysseus_web_mcp.extract.html.content.model import sigmoid, signed_log, standardise

Arrays = dict[str, NDArray[Any]]

TREES = 100
LEAVES = 32
BOOSTING = {
    "objective": "cross_entropy",
    "learning_rate": 0.14,
    "num_leaves": LEAVES,
    "max_depth": 10,
    "min_data_in_leaf": 100,
    "feature_fraction": 0.2,
    "lambda_l2": 10,
    "max_bin": 31,
    "use_missing": False,
    "num_threads": 1,
    "force_col_wise": True,
    "deterministic": True,
    "verbose": -1,
}
ROWS_PER_UNIT_OF_WEIGHT = 150  # light blocks are sampled, which trains several times faster

NETWORKS = 3  # one alone differs much from seed to seed
HIDDEN_UNITS = 64  # in each
STEPS = 10_000
BATCH = 256
LEARNING_RATE = 0.004
WEIGHT_DECAY = 0.35
DROPOUT = 0.35


@dataclass(frozen=True, slots=True)
class Examples:
    features: NDArray[np.float32]  # a row for each block
    labels: NDArray[np.float64]
    weights: NDArray[np.float64]


def fit(pages: Sequence[Examples], feature_names: Sequence[str]) -> Arrays:
    examples = Examples(
        np.concatenate([page.features for page in pages]),
        np.concatenate([page.labels for page in pages]),
        np.concatenate([page.weights for page in pages]),
    )
    random = np.random.default_rng(0)
    return {
        "feature_names": np.array(feature_names),
        **pack_trees(fit_trees(examples, random).dump_model()["tree_info"]),
        **joined([fit_network(examples, random) for _ in range(NETWORKS)]),
    }


def fit_trees(examples: Examples, random: np.random.Generator, trees: int = TREES) -> Any:
    import lightgbm

    chance = np.minimum(1, examples.weights * ROWS_PER_UNIT_OF_WEIGHT)
    chosen = random.random(len(chance)) < chance
    weights = examples.weights[chosen] / chance[chosen]
    data = lightgbm.Dataset(
        examples.features[chosen], examples.labels[chosen], weight=weights / weights.mean()
    )
    return lightgbm.train(BOOSTING, data, trees)


def _breadth_first(
    trees: Sequence[dict[str, Any]],
) -> Iterator[tuple[int, int, Any, int, Any, bool]]:
    """Each node's number, tree, own record, parent's number and record, and which side it is on."""
    pending = deque((0, tree, info["tree_structure"]) for tree, info in enumerate(trees))
    number = 2
    while pending:
        parent, tree, split = pending.popleft()
        for side in ("left_child", "right_child"):
            yield number, tree, split[side], parent, split, side == "left_child"
            if "split_feature" in split[side]:
                pending.append((number, tree, split[side]))
            number += 1


def pack_trees(trees: Sequence[dict[str, Any]]) -> Arrays:
    """LightGBM's trees in the form that `Forest` describes."""
    tests: dict[tuple[int, float], int] = {}
    parents, test_of, is_no, depths = [0, 0], [0, 0], [False, False], [0, 0]
    leaves = np.ones((len(trees), LEAVES), np.uint16)
    values = np.zeros((len(trees), LEAVES), np.float32)
    for number, tree, node, parent, split, is_yes in _breadth_first(trees):
        parents.append(parent)
        test_of.append(tests.setdefault((split["split_feature"], split["threshold"]), len(tests)))
        is_no.append(not is_yes)
        depths.append(depths[parent] + 1)
        if "leaf_value" in node:
            leaves[tree, node["leaf_index"]] = number
            values[tree, node["leaf_index"]] = node["leaf_value"]
    return {
        "feature": np.array([feature for feature, _ in tests], np.uint16),
        "threshold": np.array([threshold for _, threshold in tests], np.float32),
        "parent": np.array(parents, np.uint16),
        "answer": (np.array(test_of) + len(tests) * np.array(is_no)).astype(np.uint16),
        "depth_starts": np.searchsorted(depths, range(1, depths[-1] + 2)),
        "leaves": leaves,
        "values": values.astype(np.float16),
    }


def joined(networks: Sequence[Arrays]) -> Arrays:
    """One wider network, whose log odds are the mean of theirs."""

    def side_by_side(name: str) -> NDArray[Any]:
        return np.concatenate([network[name] for network in networks], axis=-1)

    return networks[0] | {
        "hidden_weights": side_by_side("hidden_weights"),
        "hidden_bias": side_by_side("hidden_bias"),
        "output_weights": side_by_side("output_weights") / len(networks),
        "output_bias": side_by_side("output_bias").mean(keepdims=True),
    }


def fit_network(examples: Examples, random: np.random.Generator) -> Arrays:
    """Cross-entropy by AdamW, with dropout on the inputs and a rate that falls to nothing."""
    inputs = signed_log(examples.features)
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + np.float32(0.05)
    inputs = standardise(inputs, mean, spread)
    labels = examples.labels.astype(np.float32)
    width = inputs.shape[1]
    weights = {
        "hidden_weights": random.normal(0, width**-0.5, (width, HIDDEN_UNITS)).astype(np.float32),
        "hidden_bias": np.zeros(HIDDEN_UNITS, np.float32),
        "output_weights": random.normal(0, HIDDEN_UNITS**-0.5, HIDDEN_UNITS).astype(np.float32),
        "output_bias": np.zeros(1, np.float32),
    }
    moments = [(np.zeros_like(array), np.zeros_like(array)) for array in weights.values()]
    batches = random.choice(
        len(inputs), (STEPS, BATCH), p=examples.weights / examples.weights.sum()
    )
    # Drawing a fresh mask for each step would take longer than the step.
    masks = (random.random((STEPS + BATCH, width), np.float32) > DROPOUT) / np.float32(1 - DROPOUT)
    for step, (rows, at) in enumerate(zip(batches, random.permutation(STEPS), strict=True)):
        batch = inputs[rows] * masks[at : at + BATCH]
        hidden = np.maximum(batch @ weights["hidden_weights"] + weights["hidden_bias"], 0)
        predicted = sigmoid(hidden @ weights["output_weights"] + weights["output_bias"])
        error = (predicted - labels[rows]) / BATCH
        back = np.outer(error, weights["output_weights"]) * (hidden > 0)
        slopes = (batch.T @ back, back.sum(axis=0), hidden.T @ error, error.sum(keepdims=True))
        rate = LEARNING_RATE * (1 - step / STEPS) * min(1, (step + 1) / 100)
        for array, (first, second), slope in zip(weights.values(), moments, slopes, strict=True):
            first += 0.1 * (slope - first)
            second += 0.01 * (slope * slope - second)
            array -= rate * (first / (np.sqrt(second) + 1e-8) + WEIGHT_DECAY * array)
    halved = {name: array.astype(np.float16) for name, array in weights.items()}
    return {"mean": mean, "spread": spread, **halved}
