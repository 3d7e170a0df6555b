"""Zhong's random forest over the status head and the lesion table, held as plain arrays."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from annotator.domain.colorectal import Lesion, Status
from annotator.suggesting.colorectal import STATUS_FEATURES, status_features


class Tree(Struct, frozen=True):
    """By node. A leaf's children are -1, and `shares` are in the order of `Status`."""

    feature: list[int]
    threshold: list[float]
    left: list[int]
    right: list[int]
    shares: list[list[float]]


class Forest(Struct, frozen=True):
    features: list[str] = []
    trees: list[Tree] = []

    def probabilities(self, features: dict[str, float]) -> dict[Status, float]:
        row = [features.get(name, 0.0) for name in self.features]
        leaves = []
        for tree in self.trees:
            node = 0
            while tree.left[node] > node:
                low = row[tree.feature[node]] <= tree.threshold[node]
                node = tree.left[node] if low else max(tree.right[node], node + 1)
            leaves.append(tree.shares[node])
        return dict(zip(Status, np.mean(leaves, axis=0).tolist()))


def forest_features(
    scores: Sequence[Sequence[float]], lesions: Sequence[Lesion]
) -> dict[str, float]:
    """`scores` are each report's status logits, which are max-pooled over the episode."""
    pooled = np.max(scores, axis=0)
    shares = np.exp(pooled - pooled.max())
    heads = {f"head {status}": share for status, share in zip(Status, shares / shares.sum())}
    return heads | dict(zip(STATUS_FEATURES, status_features(lesions)))
