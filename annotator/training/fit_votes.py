"""Fits the linear word models, starting from their present votes and held near them."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import optimize, sparse, special

from annotator.suggesting.judge.skim import skim_features
from annotator.suggesting.judge.word_votes import Hashes, WordVotes
from annotator.training.examples import Example, mention_targets
from annotator.vocabulary.catalogue import Catalogue

Floats = NDArray[np.float32]
_ITERATIONS = 50
LOOSE_SKIM = 2.0
# The skim chooses what the transformer reads, so a refit that moves it far changes every answer.
_FIRM_SKIM = 30.0


def fit_skim(
    votes: WordVotes, examples: list[Example], catalogue: Catalogue, stiffness: float | None = None
) -> None:
    """Unless told, new votes are fitted loosely and existing ones are held firmly."""
    features = np.vstack([skim_features(e.proposal, e.proposal.all_mentions()) for e in examples])
    rows = [
        (*target, e.weight)
        for e in examples
        for target in mention_targets(e, catalogue, e.skim_anchors)
    ]
    table = np.array(rows, np.float32).reshape(-1, 3)
    weights, targets = table[:, 2:] * ~np.isnan(table[:, :2]), np.nan_to_num(table[:, :2])

    def loss(logits: Floats) -> tuple[float, Floats]:
        each = np.logaddexp(0, logits) - logits * targets
        return float((weights * each).sum(dtype=float)), weights * (special.expit(logits) - targets)

    _fit(votes, features, loss, stiffness or (_FIRM_SKIM if votes.votes.any() else LOOSE_SKIM))


def fit_classes(
    votes: WordVotes, features: Hashes, classes: list[int], weights: list[float]
) -> None:
    targets = np.eye(votes.votes.shape[1], dtype=np.float32)[classes]
    scale = np.array(weights, np.float32)[:, None]

    def loss(logits: Floats) -> tuple[float, Floats]:
        logs = special.log_softmax(logits, axis=1)
        return float(-(scale * targets * logs).sum(dtype=float)), scale * (np.exp(logs) - targets)

    _fit(votes, features, loss, stiffness=1.0)


def _fit(
    votes: WordVotes,
    features: Hashes,
    loss: Callable[[Floats], tuple[float, Floats]],
    stiffness: float,
) -> None:
    rows, columns = np.nonzero(features)
    if not len(rows):
        return
    buckets = features[rows, columns] % len(votes.votes)
    counts = np.bincount(buckets, minlength=len(votes.votes))
    used, places = np.flatnonzero(counts), np.cumsum(counts > 0)[buckets] - 1
    matrix = sparse.csr_array(
        (np.ones(len(rows), np.float32), (rows, places)), (len(features), len(used))
    )
    start = votes.votes.detach().numpy()[used]
    # Steps are scaled by each word's frequency, or the commonest words would take every iteration.
    scale = (1 / np.sqrt(0.05 * counts[used] + 2 * stiffness)).astype(np.float32)[:, None]

    def objective(flat: Floats) -> tuple[float, Floats]:
        change = flat.reshape(start.shape).astype(np.float32) * scale
        value, slope = loss(matrix @ (start + change))
        gradient = (matrix.T @ slope + 2 * stiffness * change) * scale
        return value + stiffness * float((change**2).sum(dtype=float)), gradient.ravel()

    options = {"maxiter": _ITERATIONS, "maxcor": 5}
    found = optimize.minimize(
        objective, np.zeros(start.size), jac=True, method="L-BFGS-B", options=options
    )
    with torch.no_grad():
        votes.votes[used] += torch.from_numpy(found.x.reshape(start.shape) * scale).float()
