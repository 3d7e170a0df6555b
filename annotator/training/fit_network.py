"""Fine-tunes the transformer: all of it, or its upper layers on the lower ones' cached output."""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from annotator.suggesting.judge.network import Network, best_device, has_bfloat16
from annotator.suggesting.judge.windows import padded
from annotator.training.lessons import Lesson, lessons_loss

_BATCH_PIECES = 1800
_HEAD_RATE = 1e-3
_WARM_UP_SHARE = 0.06

OnPieces = Callable[[int], None]
"""Told how many word pieces have just been learned from."""


def layers_of(network: Network) -> nn.ModuleList:
    count = network.encoder.config.num_hidden_layers
    stacks = (m for m in network.encoder.modules() if isinstance(m, nn.ModuleList))
    return next(stack for stack in stacks if len(stack) == count)


@contextmanager
def _only(network: Network, kept: slice) -> Iterator[nn.ModuleList]:
    """Runs just these layers. Hook onto them, as some encoders have steps before and after."""
    layers = layers_of(network)
    every = list(layers)
    del layers[:]
    layers.extend(every[kept])
    try:
        yield layers
    finally:
        del layers[:]
        layers.extend(every)


@contextmanager
def upper_layers(network: Network, frozen: int) -> Iterator[Callable[[list[Tensor], Tensor], None]]:
    """Skips the `frozen` layers. Before each pass, give their cached output and the mask."""
    feed: list[Tensor] = []

    def give(cached: list[Tensor], mask: Tensor) -> None:
        if frozen:
            states = torch.zeros(*mask.shape, cached[0].shape[1])
            states[mask.cpu()] = torch.cat(cached).float()
            feed[:] = [states.to(network.tagger.weight)]

    with (
        _only(network, slice(frozen, None)) as layers,
        layers[0].register_forward_pre_hook(lambda _, given: (*feed, *given[len(feed) :])),
    ):
        yield give


def _autocast() -> torch.autocast:
    device = best_device()
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))


@torch.no_grad()
def cache_lower_layers(
    network: Network, lessons: list[Lesson], frozen: int, done: OnPieces
) -> None:
    device = best_device()
    network.to(device).eval()
    outputs: list[Tensor | tuple[Tensor, ...]] = []
    with (
        _only(network, slice(frozen)) as layers,
        layers[-1].register_forward_hook(lambda _layer, _given, output: outputs.append(output)),
        _autocast(),
    ):
        for lesson in lessons:
            pieces, mask = _inputs([lesson])
            network.encoder(input_ids=pieces, attention_mask=mask)
            output = outputs.pop()
            states = output[0] if isinstance(output, tuple) else output
            lesson.states = [
                s[: len(w)].to("cpu", torch.float16) for s, w in zip(states, lesson.windows)
            ]
            done(lesson.length)


def fit_network(
    network: Network,
    lessons: list[Lesson],
    epochs: int,
    rate: float,
    frozen: int,
    seed: int,
    done: OnPieces,
) -> None:
    """With `frozen` layers, the lessons must hold their cached output."""
    device, rng = best_device(), random.Random(seed)
    batches = [batch for _ in range(epochs) for batch in _batches(lessons, rng)]
    heads = [*network.tagger.parameters(), *network.heads.parameters()]
    body = layers_of(network)[frozen:] if frozen else network.encoder
    trained = [parameter for parameter in body.parameters() if parameter.requires_grad]
    network.to(device).eval()  # Dropout would double the time on a CPU, for so few epochs.
    groups = [{"params": trained, "lr": rate}, {"params": heads, "lr": min(_HEAD_RATE, 5 * rate)}]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.01, betas=(0.9, 0.98), fused=True)
    rising = 1 + _WARM_UP_SHARE * len(batches)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / rising, 1 - step / (len(batches) + 1))
    )
    with upper_layers(network, frozen) as give:
        for batch in batches:
            pieces, mask = _inputs(batch)
            give([states for lesson in batch for states in lesson.states], mask)
            with _autocast():
                output = network(pieces, mask)
            optimiser.zero_grad()
            (lessons_loss(batch, *output) / 6).backward()
            nn.utils.clip_grad_norm_(trained + heads, 3.0)
            optimiser.step()
            schedule.step()
            done(sum(lesson.length for lesson in batch))
    network.zero_grad()


@torch.no_grad()
def mean_loss(network: Network, lessons: list[Lesson]) -> float:
    with _autocast():
        losses = [
            lessons_loss(b, *network(*_inputs(b))) for b in _batches(lessons, random.Random(0))
        ]
    return float(sum(losses)) / len(lessons)


def _inputs(batch: list[Lesson]) -> list[Tensor]:
    windows = [window for lesson in batch for window in lesson.windows]
    return [tensor.to(best_device()) for tensor in padded(windows)]


def _batches(lessons: list[Lesson], rng: random.Random) -> list[list[Lesson]]:
    """Of about equal width, so that little is padding, and in random order."""
    useful = [lesson for lesson in lessons if lesson.tags or lesson.heads]
    useful.sort(key=lambda lesson: max(map(len, lesson.windows)) + rng.uniform(-12, 12))
    batches: list[list[Lesson]] = []
    filled = _BATCH_PIECES
    for lesson in useful:
        if filled + lesson.length > _BATCH_PIECES:
            batches.append([])
            filled = 0
        batches[-1].append(lesson)
        filled += lesson.length
    rng.shuffle(batches)
    return batches
