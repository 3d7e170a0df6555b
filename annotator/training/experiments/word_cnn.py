"""Qiu's network: filters over windows of 3, 4 and 5 word vectors, max-pooled over the report."""

import random
from collections import Counter
from collections.abc import Mapping
from math import ceil
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from annotator.training.experiments.items import Item, OnShare
from annotator.training.experiments.word_vectors import WIDTH, WordVectors

EPOCHS = 10
_WINDOWS, _FILTERS, _MOST_WORDS = (3, 4, 5), 100, 1500
_BATCH, _SMALLEST_BATCH, _BATCHES_AN_EPOCH = 50, 4, 8
_RATE, _VECTOR_RATE = 3e-3, 1e-2
_SPREAD = 0.14  # Of a vector's values at the start.
_PADDING, _UNKNOWN = 0, 1


class PooledConvolution(torch.autograd.Function):
    """The same as a convolution followed by a maximum over time, and many times quicker.

    Reports repeat their words, so each distinct word meets the filters once. And the gradient
    flows through one window for each report and filter, so it is a sparse product."""

    @staticmethod
    def forward(context: Any, vectors: Tensor, filters: Tensor, words: Tensor) -> Tensor:
        """`filters` is window by filter by width; `words` are rows of `vectors`, by report."""
        size, count, _ = filters.shape
        scores = (vectors @ filters.flatten(0, 1).T).view(-1, count)
        windows = words.unfold(1, size, 1)
        rows = (windows * size + torch.arange(size)).reshape(-1, size)
        maps = nn.functional.embedding_bag(rows, scores, mode="sum").view(len(words), -1, 1, count)
        best, starts = nn.functional.adaptive_max_pool2d(maps.permute(0, 3, 1, 2), 1, True)
        chosen = windows[torch.arange(len(words))[:, None], starts.flatten(1)]
        context.save_for_backward(vectors, filters, chosen)
        return best.flatten(1)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None]:
        vectors, filters, chosen = context.saved_tensors
        size, count, _ = filters.shape
        columns = torch.arange(size * count).view(size, count).T.expand_as(chosen)
        flow = torch.sparse_coo_tensor(
            torch.stack([chosen.flatten(), columns.flatten()]),
            gradients[0][..., None].expand_as(chosen).flatten(),
            (len(vectors), size * count),
            check_invariants=False,
        )
        return flow @ filters.flatten(0, 1), (flow.t() @ vectors).view_as(filters), None


class _Network(nn.Module):
    def __init__(self, vectors: Tensor, classes: int) -> None:
        super().__init__()
        self.vectors = nn.Embedding.from_pretrained(vectors, False, _PADDING, sparse=True)
        shapes = [(size, _FILTERS, vectors.shape[1]) for size in _WINDOWS]
        self.filters = nn.ParameterList(torch.randn(s) / (3 * s[0] * s[2]) ** 0.5 for s in shapes)
        self.bias = nn.Parameter(torch.zeros(len(_WINDOWS) * _FILTERS))
        self.output = nn.Sequential(nn.ReLU(), nn.Dropout(0.5), nn.Linear(len(self.bias), classes))

    def forward(self, reports: list[Tensor]) -> Tensor:
        padded = nn.utils.rnn.pad_sequence(reports, batch_first=True, padding_value=_PADDING)
        distinct, words = padded.unique(return_inverse=True)
        vectors = self.vectors(distinct)
        pooled = [PooledConvolution.apply(vectors, filters, words) for filters in self.filters]
        return self.output(torch.cat(pooled, dim=1) + self.bias)


def cnn_probabilities(
    words: Mapping[str, list[str]],
    learned: list[Item],
    tested: list[Item],
    pretrained: WordVectors | None,
    seed: int,
    done: OnShare,
    epochs: int = EPOCHS,
) -> list[dict[str, float]]:
    torch.manual_seed(seed)
    spread = Counter(word for item in learned for word in set(words[item.id][:_MOST_WORDS]))
    known = sorted({word for word, count in spread.items() if count >= 2} | set(pretrained or ()))
    rows = {word: row for row, word in enumerate(known, _UNKNOWN + 1)}

    def numbered(item: Item) -> Tensor:
        # A whole window of padding, so that a longer report in the batch changes nothing.
        own = [rows.get(word, _UNKNOWN) for word in words[item.id][:_MOST_WORDS]]
        return torch.tensor(own + [_PADDING] * max(_WINDOWS))

    labels, targets = np.unique([item.label for item in learned], return_inverse=True)
    network = _Network(_starting_vectors(rows, pretrained or {}), len(labels))
    _fit(network, [numbered(item) for item in learned], torch.tensor(targets), epochs, seed, done)
    with torch.no_grad():
        shares = [network.eval()([numbered(item)])[0].softmax(0).tolist() for item in tested]
    return [dict(zip(labels.tolist(), own)) for own in shares]


def _starting_vectors(rows: dict[str, int], pretrained: WordVectors) -> Tensor:
    width = len(next(iter(pretrained.values()))) if pretrained else WIDTH
    vectors = _SPREAD * torch.randn(len(rows) + 2, width)
    vectors[_PADDING] = 0
    if pretrained:
        given = torch.from_numpy(np.stack(list(pretrained.values()))).double()
        scale = _SPREAD / given.square().mean().sqrt().clamp(min=1e-30)
        vectors[[rows[word] for word in pretrained]] = (scale * given).float()
    return vectors


def _fit(
    network: _Network, reports: list[Tensor], targets: Tensor, epochs: int, seed: int, done: OnShare
) -> None:
    """With Adam, which needs far fewer epochs than the paper's Adadelta."""
    counts = targets.bincount()
    weights = len(targets) / (len(counts) * counts)
    rng = random.Random(seed)
    batches = [batch for _ in range(epochs) for batch in _batches(reports, rng)]
    dense = [value for name, value in network.named_parameters() if name != "vectors.weight"]
    optimisers = (
        torch.optim.Adam(dense, _RATE, fused=True),
        torch.optim.SparseAdam(list(network.vectors.parameters()), _VECTOR_RATE),
    )
    schedules = [torch.optim.lr_scheduler.LinearLR(o, 1, 0.05, len(batches)) for o in optimisers]
    for number, batch in enumerate(batches, 1):
        network.zero_grad()
        logits = network([reports[position] for position in batch])
        loss = nn.functional.cross_entropy(logits, targets[batch], weights, reduction="sum")
        (loss / len(batch)).backward()
        for optimiser, schedule in zip(optimisers, schedules):
            optimiser.step()
            schedule.step()
        done(number / len(batches))


def _batches(reports: list[Tensor], rng: random.Random) -> list[list[int]]:
    """Of about equal length, and smaller for a small set, which would otherwise get few steps."""
    size = min(_BATCH, max(_SMALLEST_BATCH, ceil(len(reports) / _BATCHES_AN_EPOCH)))
    order = sorted(range(len(reports)), key=lambda n: len(reports[n]) * rng.uniform(0.7, 1.3))
    batches = [order[start : start + size] for start in range(0, len(order), size)]
    rng.shuffle(batches)
    return batches
