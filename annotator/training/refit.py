"""Teaches a model a registry's labels, without its forgetting what they do not speak of."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import count

import torch
from msgspec import Struct

from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.domain.models import ModelFiles, RetrainSettings
from annotator.suggesting.judge.windows import WindowCutter
from annotator.suggesting.model import Model
from annotator.suggesting.propose.proposal import Proposer
from annotator.suggesting.suggester import Suggester
from annotator.training.anchoring import anchor, note_scores, step_share
from annotator.training.answers import Answer, decided_answers
from annotator.training.encoders import new_network
from annotator.training.estimate import expected_seconds
from annotator.training.examples import Case, examples_of
from annotator.training.fictional_cases import generated_cases
from annotator.training.fitting import OnShare, Plan, fit, prepare
from annotator.training.house_rules import HouseRule, drop_overruled, house_rules
from annotator.vocabulary.catalogue import Catalogue

_REPLAY_WEIGHT = 0.6
_LEAST_REPLAY, _MOST_REPLAY = 60, 1000
# An encoder that has never seen a pathology report must learn the whole job from generated ones.
_FRESH_ENCODER_CASES_PER_OWN = 12
_READING_SHARE = 0.22  # Of the time, before the fit begins.


class Refitted(Struct):
    """Each case of `own` and `replay` holds the scores of judges that never saw it."""

    model: Model
    settings: RetrainSettings  # As a search left them.
    rules: list[HouseRule]
    own: list[Case]
    replay: list[Case]
    starting_answers: list[Answer]  # To `own`.


def refit(
    start: ModelFiles,
    own: list[Case],
    settings: RetrainSettings,
    vocabulary: LocalVocabulary,
    report: OnShare,
    regression: Sequence[Case] = (),
) -> Refitted:
    """The `regression` cases are not learned from, but lose the labels that `own` overrules."""
    report("Reading the labelled reports", 0)
    torch.manual_seed(settings.seed)
    model, proposer = Model.from_files(start), Proposer(Catalogue(vocabulary))
    # First, as a name that is no encoder must not cost a wait.
    fresh = settings.base_encoder and new_network(settings.base_encoder, proposer.catalogue)
    replayed = min(_MOST_REPLAY, max(_LEAST_REPLAY, len(own)))
    replay = generated_cases(replayed, replayed // 6, 1000 + settings.seed, _REPLAY_WEIGHT)
    built_in = [*replay, *regression]
    prepare(model, examples_of(own), proposer, learn_sections=True)
    prepare(model, examples_of(built_in), proposer, learn_sections=False)

    examples, starting = examples_of(own + replay), Suggester(start, vocabulary)
    searching = 60 * settings.search_minutes
    searching /= searching + expected_seconds(len(own))
    read = _READING_SHARE * (1 - searching)
    reading = between(report, read / 5, read)
    note_scores(model, examples, counter(reading, "Looking for house rules", len(examples)))
    answers = [answer for case in own for answer in decided_answers(starting, case)]
    rules = house_rules(answers)
    drop_overruled(built_in, own, rules, model, proposer)

    warm_up: list[Case] = []
    if fresh:
        model.network, model.cutter = fresh[0], WindowCutter(fresh[1])
        extra = min(4 * _MOST_REPLAY, _FRESH_ENCODER_CASES_PER_OWN * len(own))
        warm_up = generated_cases(extra, extra // 5, 2000 + settings.seed, 1)
        prepare(model, examples_of(warm_up), proposer, learn_sections=False)
    else:
        anchor(own, answers, replay)
    step = 1 if fresh else step_share(answers)
    if settings.search_minutes:
        from annotator.training.search import search_settings

        done = partial(between(report, read, read + searching), "Searching for settings")
        settings = search_settings(model, own + replay, proposer.catalogue, settings, step, done)
    rate = step * settings.learning_rate
    plan = Plan(settings.epochs, 1, rate, settings.trained_layers, settings.seed)
    fit(model, own + replay, warm_up, proposer, plan, between(report, read + searching, 1))
    return Refitted(model, settings, rules, own, replay, answers)


def between(report: OnShare, start: float, end: float) -> OnShare:
    """Turns one stage's own progress into that of the whole."""
    return lambda stage, share: report(stage, start + share * (end - start))


def counter(report: OnShare, stage: str, total: int) -> Callable[[], None]:
    counts = count(1)
    return lambda: report(stage, next(counts) / total)
