"""A new model version from a registry's confirmed labels, and its comparison with the old."""

import time
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from zlib import crc32

import torch
from msgspec.structs import replace

from annotator.domain.errors import TooFewLabels
from annotator.domain.labels import LabelledCase
from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.domain.models import (
    MIN_LABELLED_CASES,
    Manifest,
    ModelFiles,
    Retrained,
    RetrainSettings,
)
from annotator.domain.progress import OnProgress, Progress
from annotator.suggesting.judge.windows import WindowCutter
from annotator.suggesting.model import Model
from annotator.suggesting.model_files import (
    bundled_files,
    bundled_manifest,
    checked_manifest,
    with_manifest,
)
from annotator.suggesting.propose.proposal import Proposer
from annotator.suggesting.suggester import Suggester
from annotator.training.anchoring import anchor
from annotator.training.answers import Answer, answers_of
from annotator.training.disputes import disputed_labels
from annotator.training.encoders import new_network
from annotator.training.estimate import expected_seconds
from annotator.training.examples import Case, case_from, examples_of
from annotator.training.fictional_cases import generated_cases
from annotator.training.fitting import Plan, fit, prepare
from annotator.training.gate import changed_answers, compare
from annotator.training.house_rules import drop_overruled
from annotator.vocabulary.catalogue import Catalogue

_HELD_BACK_ONE_IN = 5
_REPLAY_WEIGHT = 0.6
_LEAST_REPLAY, _MOST_REPLAY = 60, 1000
_REGRESSION_EVERYDAY, _REGRESSION_COLORECTAL = 120, 25
# An encoder that has never seen a pathology report must learn the whole job from generated ones.
_FRESH_ENCODER_CASES_PER_OWN = 12


def is_held_back(patient: str) -> bool:
    """Depends on the patient alone, so that no later model trains on what the gate uses."""
    return crc32(patient.encode()) % _HELD_BACK_ONE_IN == 0


def retrain(
    base: ModelFiles | None,
    cases: Iterable[LabelledCase],
    settings: RetrainSettings,
    vocabulary: LocalVocabulary,
    progress: OnProgress,
) -> Retrained:
    """`base` is the active model, which the result is compared with. None is the bundled one."""
    base = base or bundled_files()
    learned, held_back = _split([case_from(case) for case in cases])
    stages = _Stages(
        progress, expected_seconds(len(learned + held_back)) + 60 * settings.search_minutes
    )
    stages.report("Reading the labelled reports", 0)
    torch.manual_seed(settings.seed)
    proposer, old = Proposer(Catalogue(vocabulary)), checked_manifest(base)
    start = _starting_point(base)
    model = Model.from_files(start)
    regression = generated_cases(_REGRESSION_EVERYDAY, _REGRESSION_COLORECTAL, 0, 1, held_out=True)
    replay = prepared_with_replay(model, learned, proposer, settings.seed)
    prepare(model, examples_of(regression), proposer, learn_sections=False)
    ours = answers_of(
        Suggester(start, vocabulary),
        learned,
        stages.counter("Looking for house rules", 0.03, 0.12, learned),
    )
    drop_overruled(replay + regression, learned, ours, model, proposer)
    anchor(model, learned, ours, replay)

    warm_up: list[Case] = []
    if settings.base_encoder:
        model.network, tokenizer = new_network(settings.base_encoder, proposer.catalogue)
        model.cutter = WindowCutter(tokenizer)
        count = min(4 * _MOST_REPLAY, _FRESH_ENCODER_CASES_PER_OWN * len(learned))
        warm_up = generated_cases(count, count // 5, 2000 + settings.seed, 1)
        prepare(model, examples_of(warm_up), proposer, learn_sections=False)
    if settings.search_minutes:
        from annotator.training.search import search_settings

        searching = stages.between(0.12, 0.4)
        settings = search_settings(
            model,
            learned + replay,
            proposer.catalogue,
            settings,
            lambda share: searching("Searching for settings", share),
        )
    fit(
        model,
        learned + replay,
        warm_up,
        proposer,
        plan_for(settings),
        stages.between(0.4 if settings.search_minutes else 0.12, 0.85),
    )

    now = datetime.now(UTC)
    manifest = Manifest(
        version=f"retrained-{now:%Y%m%d-%H%M%S}",
        created=now.isoformat(timespec="seconds"),
        base_encoder=settings.base_encoder or checked_manifest(start).base_encoder,
        parent=old.version,
        labelled_reports=len(examples_of(learned)),
        settings=settings,
    )
    files = model.to_files(manifest)
    tested = held_back + regression
    done = stages.counter("Comparing the old model with the new", 0.85, 1, tested * 2)
    own, built_in = _paired_answers([base, files], [held_back, regression], vocabulary, done)
    manifest = replace(checked_manifest(files), comparison=compare(own, built_in))
    disputed = disputed_labels(examples_of(learned), [new for _, new in own], model, proposer)
    trained_on = tuple(example.id for example in examples_of(learned))
    return Retrained(
        with_manifest(files, manifest), manifest, trained_on, changed_answers(own), disputed
    )


def prepared_with_replay(
    model: Model, learned: list[Case], proposer: Proposer, seed: int
) -> list[Case]:
    """Prepares the cases, and returns generated ones to learn beside them, against forgetting."""
    count = min(_MOST_REPLAY, max(_LEAST_REPLAY, len(learned)))
    replay = generated_cases(count, count // 6, 1000 + seed, _REPLAY_WEIGHT)
    prepare(model, examples_of(learned), proposer, learn_sections=True)
    prepare(model, examples_of(replay), proposer, learn_sections=False)
    return replay


def plan_for(settings: RetrainSettings) -> Plan:
    return Plan(settings.epochs, 1, settings.learning_rate, settings.trained_layers, settings.seed)


def _split(cases: list[Case]) -> tuple[list[Case], list[Case]]:
    if len(cases) < MIN_LABELLED_CASES:
        raise TooFewLabels(
            f"Retraining needs {MIN_LABELLED_CASES} confirmed cases and there are {len(cases)}. "
            f"Confirm {MIN_LABELLED_CASES - len(cases)} more."
        )
    learned = [case for case in cases if not is_held_back(case.patient)]
    if not learned:
        raise TooFewLabels("Every confirmed patient is held back for testing. Confirm some others.")
    return learned, [case for case in cases if is_held_back(case.patient)]


def _starting_point(base: ModelFiles) -> ModelFiles:
    """Never an earlier retrain of the bundled model: that has seen these labels, and may hold
    some that were since corrected or purged."""
    same_encoder = checked_manifest(base).base_encoder == bundled_manifest().base_encoder
    return bundled_files() if same_encoder else base


def _paired_answers(
    models: list[ModelFiles],
    sets: list[list[Case]],
    vocabulary: LocalVocabulary,
    done: Callable[[], None],
) -> list[list[tuple[Answer, Answer]]]:
    old, new = (Suggester(files, vocabulary) for files in models)
    return [list(zip(answers_of(old, cases, done), answers_of(new, cases, done))) for cases in sets]


class _Stages:
    """Turns each stage's own progress into that of the whole, with the time left."""

    def __init__(self, progress: OnProgress, expected: float) -> None:
        self._progress, self._expected, self._started = progress, expected, time.monotonic()

    def report(self, stage: str, share: float) -> None:
        elapsed = time.monotonic() - self._started
        # The estimate gives way to the measured pace as the work goes on.
        whole = (elapsed + 0.1 * self._expected) / (share + 0.1)
        self._progress(Progress(stage, share, 1, whole * (1 - share)))

    def between(self, start: float, end: float) -> Callable[[str, float], None]:
        return lambda stage, share: self.report(stage, start + share * (end - start))

    def counter(
        self, stage: str, start: float, end: float, items: list[Case]
    ) -> Callable[[], None]:
        counts, report = iter(range(1, len(items) + 1)), self.between(start, end)
        return lambda: report(stage, next(counts) / len(items))
