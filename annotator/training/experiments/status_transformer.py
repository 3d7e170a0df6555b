"""Zhong's transformer, max-pooled over a patient's segments, and the forest that adds the size."""

import random
from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import partial

import numpy as np
import torch
from sklearn.ensemble import RandomForestClassifier

from annotator.domain.colorectal import Status
from annotator.domain.evaluation import Method
from annotator.suggesting.judge.network import STATUS, Network, best_device, has_bfloat16
from annotator.suggesting.judge.windows import WindowCutter, padded
from annotator.training.experiments.items import Item, OnShare
from annotator.training.experiments.keyword_passages import keyword_passages
from annotator.training.fit_network import cache_lower_layers, fit_network, layers_of
from annotator.training.lessons import HeadTarget, Lesson

_STATUSES = [status.value for status in Status]
_MOST_SEGMENTS = 24
_MOST_FOR_THE_FOREST = 300  # Plenty for six features, and each costs a pass of the transformer.
_LARGE_MM = 10
_RATE = 2e-4


class StatusTransformer:
    def __init__(
        self, network: Network, cutter: WindowCutter, items: list[Item], trained_layers: int | None
    ) -> None:
        """Of `network` only the encoder is used: every fit puts a new head on a copy of it."""
        self._start = network
        self._lessons = {item.id: _lesson(item, cutter) for item in items}
        depth = len(layers_of(network))
        self._frozen = max(0, depth - (trained_layers or depth))
        if self._frozen:
            cache_lower_layers(network, list(self._lessons.values()), self._frozen, lambda _: None)

    def classify(
        self,
        learned: list[Item],
        tested: list[Item],
        largest_mm: Mapping[str, float],
        epochs: int,
        seed: int,
        done: OnShare,
    ) -> dict[Method, list[str]]:
        network = self._fitted(learned, epochs, seed, done)
        return alone_and_with_size(
            partial(self._shares, network), learned, tested, largest_mm, seed
        )

    def _fitted(self, learned: list[Item], epochs: int, seed: int, done: OnShare) -> Network:
        torch.manual_seed(seed)
        network = Network(deepcopy(self._start.encoder), {STATUS: _STATUSES})
        lessons = [self._lessons[item.id] for item in learned]
        total, spent = epochs * sum(lesson.length for lesson in lessons), 0

        def count(pieces: int) -> None:
            nonlocal spent
            spent += pieces
            done(spent / total)

        fit_network(network, lessons, epochs, _RATE, self._frozen, seed, count)
        return network.to(torch.bfloat16 if has_bfloat16(best_device()) else torch.float32).eval()

    @torch.inference_mode()
    def _shares(self, network: Network, item: Item) -> list[float]:
        inputs = padded(self._lessons[item.id].windows)
        _, heads = network(*(tensor.to(best_device()) for tensor in inputs))
        return heads[STATUS].amax(0).softmax(0).tolist()


def alone_and_with_size(
    shares: Callable[[Item], list[float]],
    learned: list[Item],
    tested: list[Item],
    largest_mm: Mapping[str, float],
    seed: int,
) -> dict[Method, list[str]]:
    """The forest sees the transformer's `shares`, and whether a lesion reaches 10 mm."""
    sample = random.Random(seed).sample(learned, min(len(learned), _MOST_FOR_THE_FOREST))
    known, asked = (
        np.array([[*shares(item), largest_mm[item.id] >= _LARGE_MM] for item in items], float)
        for items in (sample, tested)
    )
    forest = RandomForestClassifier(10, max_depth=10, random_state=seed)
    forest.fit(known, [item.label for item in sample])
    return {
        Method.TRANSFORMER: [_STATUSES[best] for best in asked[:, :-1].argmax(1)],
        Method.TRANSFORMER_WITH_SIZE: forest.predict(asked).tolist(),
    }


def _lesson(item: Item, cutter: WindowCutter) -> Lesson:
    cuts = [cutter.cut([(None, word) for word in words]) for words in keyword_passages(item.texts)]
    segments = [segment for cut in cuts for segment in cut.pieces][:_MOST_SEGMENTS]
    target = HeadTarget(STATUS, range(len(segments)), [_STATUSES.index(item.label)], 1)
    return Lesson(segments, heads=[target])
