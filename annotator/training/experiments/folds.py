"""Deals whole patients into folds. One dealing serves every task, so one refit a fold does too."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence

from annotator.domain.errors import AnnotatorError
from annotator.domain.evaluation import Task
from annotator.domain.labels import LabelledCase
from annotator.training.experiments.items import items_of, words_of

Folds = dict[str, int]
"""By patient."""


def stratified_folds(cases: Sequence[LabelledCase], count: int, seed: int) -> Folds:
    """Patients with the same labels are dealt one after another, which spreads each code evenly."""
    labels: dict[str, list[str]] = {case.patient: [] for case in cases}
    for task in (Task.STATUS, Task.SITE, Task.HISTOLOGY):
        found = {item.patient: item.label for item in items_of(cases, task)}
        for patient, own in labels.items():
            own.append(found.get(patient, ""))
    patients = sorted(labels)
    random.Random(seed).shuffle(patients)
    patients.sort(key=labels.__getitem__)
    return {patient: position % count for position, patient in enumerate(patients)}


def hospital_folds(cases: Sequence[LabelledCase], count: int) -> tuple[Folds, list[LabelledCase]]:
    """Also gives the cases that can be used. A patient belongs to one hospital, so their cases
    from a hospital of another fold are not among them, nor are patients with no hospital."""
    homes: dict[str, str] = {}
    for case in cases:
        if hospital := _hospital(case):
            homes.setdefault(case.patient, hospital)
    sizes = Counter(homes.values())
    if len(sizes) < 2:
        raise AnnotatorError(
            f"A split by hospital needs labelled reports from two, and these name {len(sizes)}. "
            "Fill in the facility of more reports, or use the stratified split."
        )
    filled: dict[int, int] = defaultdict(int)
    fold_of = {}
    for hospital, size in sizes.most_common():
        fold_of[hospital] = min(range(count), key=filled.__getitem__)
        filled[fold_of[hospital]] += size
    folds = {patient: fold_of[hospital] for patient, hospital in homes.items()}
    return folds, [
        case
        for case in cases
        if case.patient in folds
        and fold_of.get(_hospital(case), folds[case.patient]) == folds[case.patient]
    ]


def _hospital(case: LabelledCase) -> str:
    """The first that its reports name, whatever the capitals, spaces and marks."""
    return next(filter(None, ("".join(words_of(r.facility)) for r in case.reports)), "")
