"""A new model version from a registry's confirmed labels, and its comparison with the old."""

import time
from collections.abc import Iterable, Set
from datetime import UTC, datetime
from zlib import crc32

from msgspec.structs import replace

from annotator.domain.errors import TooFewLabels
from annotator.domain.labels import LabelledCase
from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.domain.models import (
    HELD_BACK_ONE_IN,
    MIN_LABELLED_CASES,
    Manifest,
    ModelFiles,
    Retrained,
    RetrainSettings,
)
from annotator.domain.progress import OnProgress, Progress
from annotator.suggesting.model import SECTIONS
from annotator.suggesting.model_files import (
    bundled_files,
    bundled_manifest,
    checked_manifest,
    with_manifest,
)
from annotator.suggesting.suggester import Suggester
from annotator.training.answers import Answer, answers_of
from annotator.training.cross_validation import cross_validated_answers
from annotator.training.disputes import disputed_labels
from annotator.training.estimate import expected_seconds
from annotator.training.examples import Case, case_from, examples_of
from annotator.training.fictional_cases import generated_cases
from annotator.training.fitting import OnShare
from annotator.training.gate import changed_answers, compare
from annotator.training.refit import between, counter, refit

_REGRESSION_EVERYDAY, _REGRESSION_COLORECTAL = 120, 25


def is_held_back(patient: str) -> bool:
    """Depends on the patient alone, so that no later model trains on what the gate uses."""
    return crc32(patient.encode()) % HELD_BACK_ONE_IN == 0


def retrain(
    base: ModelFiles | None,
    cases: Iterable[LabelledCase],
    settings: RetrainSettings,
    vocabulary: LocalVocabulary,
    progress: OnProgress,
    seen: Set[str] = frozenset(),
) -> Retrained:
    """`base` is the active model, which the result is compared with. None is the bundled one.
    `seen` are the ids of the reports that it was trained on."""
    started = time.monotonic()
    learned, held_back = _split([case_from(case) for case in cases])
    count = len(examples_of(learned + held_back))
    report = _with_time_left(progress, expected_seconds(count) + 60 * settings.search_minutes)
    active = base or bundled_files()
    start = _starting_point(active)
    regression = generated_cases(_REGRESSION_EVERYDAY, _REGRESSION_COLORECTAL, 0, 1, held_out=True)
    refitted = refit(start, learned, settings, vocabulary, between(report, 0, 0.8), regression)

    now = datetime.now(UTC)
    manifest = Manifest(
        version=f"retrained-{now:%Y%m%d-%H%M%S}",
        created=now.isoformat(timespec="seconds"),
        base_encoder=settings.base_encoder or checked_manifest(start).base_encoder,
        parent=checked_manifest(active).version,
        labelled_reports=len(examples_of(learned)),
        settings=refitted.settings,
    )
    files = refitted.model.to_files(manifest)
    done = counter(between(report, 0.8, 0.87), "Looking for label mistakes", len(learned))
    unseen = cross_validated_answers(start, refitted, vocabulary, done)

    old, new = Suggester(active, vocabulary), Suggester(files, vocabulary)
    known = {c.patient for c in learned + held_back if any(e.id in seen for e in c.examples)}
    held_back = [case for case in held_back if case.patient not in known]  # Regrouped since.
    unread = [] if start is active else [case for case in learned if case.patient not in known]
    total = 2 * len(held_back + regression) + len(unread)
    done = counter(between(report, 0.87, 1), "Comparing the old model with the new", total)
    own, built_in = (
        list(zip(answers_of(old, tested, done), answers_of(new, tested, done)))
        for tested in (held_back, regression)
    )
    before = refitted.starting_answers if start is active else answers_of(old, unread, done)
    others = list(zip(_fair(before, known), _fair(unseen, known), strict=True))
    comparison = compare(own, built_in, others, refitted.rules)
    seconds = round(time.monotonic() - started)
    manifest = replace(checked_manifest(files), comparison=comparison, seconds=seconds)
    disputed = disputed_labels(unseen + [answer for _, answer in own], refitted.rules)
    trained_on = tuple(example.id for example in examples_of(learned))
    return Retrained(
        with_manifest(files, manifest), manifest, trained_on, changed_answers(own), disputed
    )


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
    active, bundled = checked_manifest(base), bundled_manifest()
    is_retrain = active.base_encoder == bundled.base_encoder and active != bundled
    return bundled_files() if is_retrain else base


def _fair(answers: list[Answer], known: set[str]) -> list[Answer]:
    """Without the patients that the old model knows, or sections, which are not cross-validated."""
    return [a for a in answers if a.patient not in known and a.field != SECTIONS]


def _with_time_left(progress: OnProgress, expected: float) -> OnShare:
    started = time.monotonic()

    def report(stage: str, share: float) -> None:
        # The estimate gives way to the measured pace as the work goes on.
        whole = (time.monotonic() - started + 0.1 * expected) / (share + 0.1)
        progress(Progress(stage, 100 * share, 100, whole * (1 - share)))

    return report
