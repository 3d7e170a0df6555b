"""What an evaluation will train and test, and how long that should take. No torch."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from annotator.domain.errors import AnnotatorError, TooFewLabels
from annotator.domain.evaluation import OUR_METHODS, EvaluationSettings, Method, Split, Task, Topic
from annotator.domain.labels import LabelledCase
from annotator.suggesting.propose.sites import organ_of
from annotator.training.experiments.folds import Folds, hospital_folds, stratified_folds
from annotator.training.experiments.items import Item, items_of

LEAST_PATIENTS = 10
LEAST_PATIENTS_OF_A_WORD = 5  # So that no list shows a word that points to one patient.
TASK_NAMES = {Task.SITE: "Site", Task.HISTOLOGY: "Histology", Task.STATUS: "Colorectal status"}

_QIU = (
    Method.NAIVE_BAYES, Method.LOGISTIC, Method.SVM, Method.WIDE_SVM,
    Method.CNN, Method.CNN_OWN_VECTORS, Method.CNN_FILE_VECTORS,
)  # fmt: skip
_ZHONG = (Method.BAG_OF_WORDS, Method.CNN, Method.TRANSFORMER, Method.TRANSFORMER_WITH_SIZE)

# Seconds of one core: for a fold, and for each thousand characters learned from.
_COSTS = dict.fromkeys(Method, (0.05, 0.0005)) | {
    **dict.fromkeys(_QIU[-3:], (1.5, 0.006)),
    **dict.fromkeys(_ZHONG[-2:], (0.5, 0.03)),
    **dict.fromkeys(OUR_METHODS, (0.0, 0.0)),  # These serve every task at once: see `Plan`.
}
_SECONDS_TO_START, _SECONDS_TO_SUGGEST = 10, 0.05
_SECONDS_A_REFIT, _SECONDS_TO_REFIT_A_REPORT = 10, 0.2


class Trial(Struct, frozen=True):
    """One cross-validation. Each of `parts` is scored apart, under its title."""

    topic: Topic
    task: Task
    methods: tuple[Method, ...]
    items: list[Item]
    parts: dict[str, list[Item]]


class Plan(Struct, frozen=True):
    settings: EvaluationSettings
    cases: list[LabelledCase]
    folds: Folds
    trials: list[Trial]
    notes: list[str]

    @property
    def fold_count(self) -> int:
        return len(set(self.folds.values()))

    def uses(self, *methods: Method) -> bool:
        return any(method in trial.methods for trial in self.trials for method in methods)

    def splits(self, items: list[Item]) -> Iterator[tuple[list[Item], list[Item]]]:
        """What is learned from, and what is tested on, for each fold."""
        for fold in sorted({self.folds[item.patient] for item in items}):
            yield (
                [item for item in items if self.folds[item.patient] != fold],
                [item for item in items if self.folds[item.patient] == fold],
            )

    @property
    def suggesting_seconds(self) -> float:
        reports = sum(len(case.reports) for case in self.cases)
        return _SECONDS_TO_SUGGEST * reports * self.uses(*OUR_METHODS)

    @property
    def refitting_seconds(self) -> float:
        reports = sum(len(case.reports) for case in self.cases)
        each = _SECONDS_A_REFIT + _SECONDS_TO_REFIT_A_REPORT * reports
        return self.fold_count * each * self.uses(Method.REFITTED)

    @property
    def seconds(self) -> float:
        papers = sum(
            fitting_seconds(method, learned)
            for trial in self.trials
            for learned, _ in self.splits(trial.items)
            for method in trial.methods
        )
        return _SECONDS_TO_START + self.suggesting_seconds + self.refitting_seconds + papers


def fitting_seconds(method: Method, learned: list[Item]) -> float:
    fixed, by_length = _COSTS[method]
    return fixed + by_length * sum(len(text) for item in learned for text in item.texts) / 1000


def plan_for(labelled: Sequence[LabelledCase], settings: EvaluationSettings) -> Plan:
    cases = [case for case in labelled if any(items_of([case], task) for task in settings.tasks)]
    if (patients := len({case.patient for case in cases})) < LEAST_PATIENTS:
        raise TooFewLabels(
            f"An evaluation needs confirmed codes or statuses for {LEAST_PATIENTS} patients, "
            f"and there are {patients}. Confirm {LEAST_PATIENTS - patients} more."
        )
    if settings.split is Split.HOSPITAL:
        folds, usable = hospital_folds(cases, settings.folds)
    else:
        folds, usable = stratified_folds(cases, settings.folds, settings.seed), cases
    plan = Plan(settings, usable, folds, [], [])
    if len(usable) < len(cases):
        plan.notes.append(
            f"Cases left out because they name no hospital, or another than their patient's: "
            f"{len(cases) - len(usable):,} of {len(cases):,}."
        )
    for task in dict.fromkeys(settings.tasks):
        _plan_task(plan, task)
    if not plan.trials:
        raise TooFewLabels(" ".join(plan.notes))
    if settings.experiments:
        sites = items_of(usable, Task.SITE)
        _plan_prevalence(plan, sites)
        _plan_transfer(plan, sites)
    return plan


def _methods(settings: EvaluationSettings, *offered: Method) -> tuple[Method, ...]:
    without = settings.without | (set() if settings.word_vectors else {Method.CNN_FILE_VECTORS})
    return tuple(method for method in offered if method not in without)


def _can_compare(plan: Plan, items: list[Item]) -> bool:
    patients = {item.patient for item in items}
    folds, labels = {plan.folds[patient] for patient in patients}, {item.label for item in items}
    return len(patients) >= LEAST_PATIENTS and len(folds) > 1 and len(labels) > 1


def _plan_task(plan: Plan, task: Task) -> None:
    items, name = items_of(plan.cases, task), TASK_NAMES[task]
    methods = _methods(plan.settings, *(_ZHONG if task is Task.STATUS else _QIU), *OUR_METHODS)
    if not methods:
        raise AnnotatorError(f"Every method for {name.lower()} is left out. Keep at least one.")
    if _can_compare(plan, items):
        plan.trials.append(Trial(Topic.METHODS, task, methods, items, {name: items}))
    else:
        plan.notes.append(
            f"{name} is not compared: that takes {LEAST_PATIENTS} labelled patients, "
            "in two folds or more and with two different labels."
        )


def _with_codes_from(least: int, items: list[Item]) -> list[Item]:
    counts = Counter(item.label for item in items)
    return [item for item in items if counts[item.label] >= least]


def _plan_prevalence(plan: Plan, sites: list[Item]) -> None:
    rare, common = plan.settings.rare_from, plan.settings.common_from
    few, many = _with_codes_from(common, sites), _with_codes_from(rare, sites)
    if not _can_compare(plan, few) or len(many) <= len(few):
        plan.notes.append(
            f"Common against rare codes is not run: that takes two sites with {common} reports "
            f"or more, and one with fewer but at least {rare}."
        )
        return
    methods = _methods(plan.settings, *_QIU, Method.BUNDLED)
    for least, items in ((common, few), (rare, many)):
        parts = {f"Sites with {least} reports or more": items}
        plan.trials.append(Trial(Topic.PREVALENCE, Task.SITE, methods, items, parts))


def _plan_transfer(plan: Plan, sites: list[Item]) -> None:
    by_organ = defaultdict(list)
    for item in _with_codes_from(plan.settings.rare_from, sites):
        by_organ[organ_of(item.label)].append(item)
    organs = {organ: own for organ, own in sorted(by_organ.items()) if _can_compare(plan, own)}
    if len(organs) < 2:
        plan.notes.append(
            "Joint against per-organ training is not run: that takes two organs, each with two "
            f"subsites of {plan.settings.rare_from} reports or more."
        )
        return
    methods = _methods(plan.settings, *_QIU, Method.BUNDLED)
    for organ, items in organs.items():
        parts = {f"{organ}, trained alone": items}
        plan.trials.append(Trial(Topic.TRANSFER, Task.SITE, methods, items, parts))
    parts = {f"{organ}, trained jointly": items for organ, items in organs.items()}
    every = [item for items in organs.values() for item in items]
    plan.trials.append(Trial(Topic.TRANSFER, Task.SITE, methods, every, parts))
