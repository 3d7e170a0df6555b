"""The one recipe that fits a model, for the bundled build and for every retrain.

The deciders must learn how far to trust the judges on reports that these have not seen. So two
copies of the judges each learn half of the patients and score the other half. The copies are then
averaged, and finished on everything.
"""

from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import partial
from itertools import islice
from pathlib import Path

import torch
from msgspec import Struct

from annotator.suggesting.decide.sections import Lines, decide_sections
from annotator.suggesting.judge.network import Network
from annotator.suggesting.judge.passages import choose_passages
from annotator.suggesting.judge.reader import read
from annotator.suggesting.judge.recurrent import read_through
from annotator.suggesting.judge.skim import skim
from annotator.suggesting.judge.windows import padded
from annotator.suggesting.model import SECTIONS, Model
from annotator.suggesting.propose.proposal import Proposer
from annotator.suggesting.words import Words
from annotator.training.checkpoints import train_or_resume
from annotator.training.examples import Case, Example, examples_of
from annotator.training.fit_deciders import fit_deciders
from annotator.training.fit_network import cache_lower_layers, fit_network, layers_of, upper_layers
from annotator.training.fit_sections import fit_sections
from annotator.training.fit_votes import fit_skim
from annotator.training.lessons import Lesson, lesson_from

OnShare = Callable[[str, float], None]
"""Told the stage, and the share of the whole fit that is done. May raise `Cancelled`."""

_FINISHING_RATE = 0.5


class Plan(Struct, frozen=True):
    epochs: int  # For each half.
    finishing_epochs: int
    learning_rate: float
    trained_layers: int | None  # None trains them all.
    seed: int = 0
    checkpoints: Path | None = None  # A stage whose weights are here is not trained again.


def prepare(
    model: Model, examples: list[Example], proposer: Proposer, learn_sections: bool
) -> None:
    reports = [(example, Lines(Words(example.text))) for example in examples]
    if learn_sections:
        fit_sections(model, reports)
    for example, lines in reports:
        sections = decide_sections(lines, model.section_votes, model.combiner(SECTIONS))
        example.prepared = proposer.propose(lines.words, sections)
        read_through(example.proposal, model.recurrent)


def judge(
    model: Model,
    network: Network,
    examples: list[Example],
    done: Callable[[int], None],
    frozen: int = 0,
    lessons: Sequence[Lesson] = (),
) -> None:
    """With the precision that suggesting uses. The examples must have been skimmed. With `frozen`
    layers, their `lessons` must hold those layers' cached output."""
    reader = deepcopy(network).for_reading()
    cached = (states for lesson in lessons for states in lesson.states)
    with upper_layers(reader, frozen) as give:
        for example in examples:
            windows = model.cutter.cut(choose_passages(example.proposal))
            give(list(islice(cached, len(windows.pieces))), padded(windows.pieces)[1])
            read(example.proposal, windows, reader)
            done(sum(map(len, windows.pieces)))


def fit(
    model: Model,
    cases: list[Case],
    warm_up: list[Case],
    proposer: Proposer,
    plan: Plan,
    report: OnShare,
) -> None:
    """On prepared cases. `warm_up` ones are for the judges alone, before the others. Afterwards
    each of `cases` holds the scores of judges that never saw it."""
    report("Learning the words around each mention", 0.0)
    halves = [[case for case in cases if case.fold == fold] for fold in (0, 1)]
    _fit_skims(model, halves, warm_up, proposer)
    _fit_networks(
        model,
        halves,
        warm_up,
        proposer,
        plan,
        lambda stage, share: report(stage, 0.08 + 0.77 * share),
    )
    report("Calibrating", 0.85)
    fit_deciders(model, cases, proposer)


def _fit_skims(
    model: Model, halves: list[list[Case]], warm_up: list[Case], proposer: Proposer
) -> None:
    for learned, scored in (halves, halves[::-1]):
        votes = deepcopy(model.skim_votes)
        fit_skim(votes, examples_of(learned + warm_up), proposer.catalogue)
        for example in examples_of(scored):
            skim(example.proposal, votes)
    fit_skim(model.skim_votes, examples_of(halves[0] + halves[1] + warm_up), proposer.catalogue)
    for example in examples_of(warm_up):
        skim(example.proposal, model.skim_votes)


def _fit_networks(
    model: Model,
    halves: list[list[Case]],
    warm_up: list[Case],
    proposer: Proposer,
    plan: Plan,
    report: OnShare,
) -> None:
    catalogue = proposer.catalogue
    lessons = [[lesson_from(case, model, catalogue) for case in half] for half in halves]
    first = [lesson_from(case, model, catalogue, quantities=True) for case in warm_up]
    every = lessons[0] + lessons[1]
    depth = len(layers_of(model.network))
    frozen = max(0, depth - (plan.trained_layers or depth))
    learning = 3 * (depth - frozen) / depth  # A piece learned from, against one that is only read.
    passes = 1 + learning * (plan.epochs + plan.finishing_epochs)
    total = passes * sum(one.length for one in every) + learning * sum(one.length for one in first)
    spent = 0.0

    def counting(stage: str, cost: float) -> Callable[[int], None]:
        def done(pieces: int) -> None:
            nonlocal spent
            spent += cost * pieces
            report(stage, min(1, spent / total))

        return done

    def train(name: str, network: Network, chosen: list[Lesson], epochs: int, rate: float) -> None:
        done = counting("Fine-tuning the transformer", learning)
        if chosen:
            work = partial(fit_network, network, chosen, epochs, rate, frozen, plan.seed, done)
            train_or_resume(network, name, plan.checkpoints, work)

    if frozen:
        done = counting("Reading the reports", frozen / depth)
        cache_lower_layers(model.network, every + first, frozen, done)
    train("warm-up", model.network, first, 1, plan.learning_rate)
    copies = [deepcopy(model.network) for _ in halves]
    for fold, network in enumerate(copies):
        train(f"half-{fold}", network, lessons[fold], plan.epochs, plan.learning_rate)
        done = counting("Cross-validating", 1 - frozen / depth)
        judge(model, network, examples_of(halves[1 - fold]), done, frozen, lessons[1 - fold])
    with torch.no_grad():
        for average, *values in zip(*(n.parameters() for n in (model.network, *copies))):
            average.copy_((values[0] + values[1]) / 2)
    train(
        "finished",
        model.network,
        every,
        plan.finishing_epochs,
        plan.learning_rate * _FINISHING_RATE,
    )
