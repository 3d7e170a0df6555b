"""Trains the recurrent reader. Guessing hidden words beside the labels teaches it the language.

Only the bundled build does this. A retrain adapts the other two judges, and keeps this one.
"""

import random
from collections.abc import Iterator
from copy import deepcopy
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from annotator.domain.fields import LEARNED_FIELDS, Field
from annotator.suggesting.judge.network import has_bfloat16
from annotator.suggesting.judge.recurrent import (
    KNOWN_FEATURES,
    SPELLING,
    WIDTH,
    WINDOW,
    Page,
    RecurrentReader,
    page_of,
    read_through,
)
from annotator.suggesting.judge.word_votes import hashed
from annotator.suggesting.model import Model
from annotator.training.checkpoints import train_or_resume
from annotator.training.examples import Case, Example, examples_of, mention_targets
from annotator.vocabulary.catalogue import Catalogue

_HALF_EPOCHS, _FINISHING_EPOCHS = 8, 6
_BATCH_WINDOWS = 16
_RATE = 5e-3
_HIDDEN_SHARE = 0.12
_GUESSED_WORDS, _GUESS_WEIGHT = 2000, 0.15
_FIELD_WEIGHTS = {Field.TUMOR_SIZE: 3.0, Field.LATERALITY: 0.3}
_GAP = 24  # Empty words between two reports.
_EDGE = 12  # A mention this near a window's start lacks its context, and is left for another epoch.


class _Taught:
    """A report as rows of the reader's table, with its mentions' targets and their weights."""

    def __init__(
        self, reader: RecurrentReader, page: Page, example: Example, catalogue: Catalogue
    ) -> None:
        self.words = nn.functional.pad(reader.rows_of(page.words), (0, 0, _GAP, 0)).short()
        self.mentions = reader.rows_of(page.mentions)
        self.places = torch.from_numpy(page.places) + torch.tensor([_GAP, _GAP, 0])
        targets = torch.tensor(mention_targets(example, catalogue, [])).reshape(-1, 2)
        by_field = torch.tensor([_FIELD_WEIGHTS.get(field, 1.0) for field in LEARNED_FIELDS])
        self.weights = example.weight * by_field[self.places[:, 2:]] * ~targets.isnan()
        self.targets = targets.nan_to_num()


def fit_recurrent(
    model: Model,
    cases: list[Case],
    warm_up: list[Case],
    catalogue: Catalogue,
    checkpoints: Path | None,
) -> None:
    """Afterwards each of `cases` holds the scores of a reader that never saw its labels."""
    start = _untrained(model, examples_of(cases + warm_up))

    def train(stage: str, reader: RecurrentReader, chosen: list[Case], epochs: int) -> None:
        work = partial(_train, reader, examples_of(chosen), catalogue, epochs)
        train_or_resume(reader, f"recurrent-{stage}", checkpoints, work)

    for fold in (0, 1):
        reader, learned = deepcopy(start), [case for case in cases if case.fold == fold]
        train(f"half-{fold}", reader, learned + warm_up[fold::2], _HALF_EPOCHS)
        for example in examples_of([case for case in cases if case.fold != fold]):
            read_through(example.proposal, reader)
    for example in examples_of(warm_up):
        read_through(example.proposal, reader)
    train("finished", reader, cases + warm_up[::2], _FINISHING_EPOCHS)
    model.recurrent = reader


def _untrained(model: Model, examples: list[Example]) -> RecurrentReader:
    """With a row for each of the commonest features. Words start from the encoder's vectors."""
    pages = (page_of(example.proposal) for example in examples)
    each = [np.unique(np.append(page.words, page.mentions)) for page in pages]
    features, counts = np.unique(np.concatenate(each), return_counts=True)
    commonest = features[np.argsort(-counts, kind="stable")[:KNOWN_FEATURES]]
    reader = RecurrentReader().eval()
    reader.known[-len(commonest) :] = torch.from_numpy(np.sort(commonest))
    nn.init.normal_(reader.vectors.weight, std=0.1)

    stems = sorted({stem for e in examples for stem in e.proposal.words.stems if stem.isalpha()})
    rows = reader.rows_of(np.array([hashed(stem) for stem in stems]))
    table = model.network.encoder.get_input_embeddings().weight.detach()
    vectors = torch.stack(
        [table[model.cutter.pieces_of(stem)].mean(0) for stem, row in zip(stems, rows) if row]
    ).nan_to_num()
    vectors -= vectors.mean(0)
    vectors = vectors @ torch.linalg.svd(vectors, full_matrices=False).Vh[:WIDTH].T
    reader.vectors.weight.data[rows[rows > 0]] = 0.3 * vectors / vectors.std()
    return reader


def _train(
    reader: RecurrentReader, examples: list[Example], catalogue: Catalogue, epochs: int
) -> None:
    rng = random.Random(0)
    reports = [_Taught(reader, page_of(e.proposal), e, catalogue) for e in examples]
    counts = torch.cat([report.words[:, 0] for report in reports]).bincount(
        minlength=KNOWN_FEATURES
    )
    counts[0] = 0
    answers = torch.full((KNOWN_FEATURES,), -100)  # Which cross_entropy ignores.
    answers[counts.topk(_GUESSED_WORDS).indices] = torch.arange(_GUESSED_WORDS)
    guesser = nn.Linear(2 * WIDTH, _GUESSED_WORDS)
    parameters = [*reader.parameters(), *guesser.parameters()]
    steps = epochs * (sum(len(r.words) for r in reports) // (_BATCH_WINDOWS * WINDOW) + 1)
    optimiser = torch.optim.AdamW(parameters, _RATE, (0.9, 0.98), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 40, 1, 1.5 * (1 - step / steps))
    )
    reader.train()
    for _ in range(epochs):
        for words, mentions, places, targets, weights in _batches(reports, rng):
            hidden = torch.rand(len(words)) < _HIDDEN_SHARE
            wanted = answers[words[hidden, 0]]
            words[hidden, :SPELLING] = 0
            with torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16(torch.device("cpu"))):
                states = reader.states(words.unflatten(0, (-1, WINDOW))).flatten(0, 1)
                logits, guesses = reader(states, mentions, places), guesser(states[hidden])
            loss = nn.functional.binary_cross_entropy_with_logits(
                logits, targets, weights, reduction="sum"
            ) + _GUESS_WEIGHT * nn.functional.cross_entropy(guesses, wanted, reduction="sum")
            optimiser.zero_grad()
            (loss / 500).backward()
            nn.utils.clip_grad_norm_(parameters, 1.0)
            optimiser.step()
            schedule.step()
    reader.zero_grad()
    reader.eval()


def _batches(reports: list[_Taught], rng: random.Random) -> Iterator[tuple[Tensor, ...]]:
    """The reports end to end in a new order, so that no window has padding, and cut anew."""
    reports = rng.sample(reports, len(reports))
    starts = np.cumsum([0, *(len(report.words) for report in reports)])
    words = torch.cat([report.words for report in reports])
    windows = nn.functional.pad(words, (0, 0, 0, -len(words) % WINDOW)).unflatten(0, (-1, WINDOW))
    places = torch.cat([r.places + torch.tensor([at, at, 0]) for r, at in zip(reports, starts)])
    mentions, targets, weights = (
        torch.cat([getattr(report, name) for report in reports])
        for name in ("mentions", "targets", "weights")
    )
    window = places[:, 0] // WINDOW
    whole = (places[:, 0] % WINDOW >= _EDGE) & (places[:, 1] // WINDOW == window)
    order = torch.tensor(rng.sample(range(len(windows)), len(windows)))
    slot = order.argsort()[window]
    places[:, :2] += ((slot % _BATCH_WINDOWS - window) * WINDOW)[:, None]
    batch_of = torch.where(whole, slot // _BATCH_WINDOWS, -1)
    for batch, chosen in enumerate(order.split(_BATCH_WINDOWS)):
        own = (batch_of == batch).nonzero()[:, 0]
        rows = windows[chosen].flatten(0, 1).long()
        yield rows, mentions[own], places[own], targets[own], weights[own]
