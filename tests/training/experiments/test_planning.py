from collections import Counter

import pytest
from msgspec.structs import replace

from annotator.domain.errors import AnnotatorError, TooFewLabels
from annotator.domain.evaluation import EvaluationSettings, Method, Split, Task, Topic
from annotator.domain.fields import Field
from annotator.domain.labels import LabelledCase, Labels
from annotator.training.experiments.items import items_of
from annotator.training.experiments.planning import plan_for
from tests.filling import codes
from tests.training.experiments.cases import PLACES, case, cases_with

SITES = list(PLACES)
BY_HOSPITAL = EvaluationSettings(split=Split.HOSPITAL)


def test_stratified_folds_spread_each_site_evenly():
    plan = plan_for(cases_with({"C50.4": 30, "C34.1": 20, "C34.3": 10}), EvaluationSettings())
    tests = [Counter(i.label for i in tested) for _, tested in plan.splits(plan.trials[0].items)]
    assert tests == [{"C50.4": 3, "C34.1": 2, "C34.3": 1}] * 10


@pytest.mark.parametrize("split", Split)
def test_no_patient_is_split_and_each_report_is_tested_once(split):
    cases = [case(n % 17, SITES[n % 4], f"Hospital {n % 17 % 5}", f"r{n}") for n in range(60)]
    plan = plan_for(cases, EvaluationSettings(split=split))
    splits = list(plan.splits(plan.trials[0].items))
    for learned, tested in splits:
        assert not {item.patient for item in learned} & {item.patient for item in tested}
    assert sorted(i.id for _, tested in splits for i in tested) == sorted(
        one.reports[0].id for one in cases
    )


def test_a_hospital_is_in_one_fold_however_it_is_typed():
    names = ["St. Mary's", "ST MARYS", "North", "north ", "South"]
    cases = [case(n, SITES[n % 4], names[n % 5]) for n in range(20)]
    strays = [case(0, facility="South", report="b"), case("nowhere")]
    plan = plan_for(cases + strays, BY_HOSPITAL)
    assert plan.fold_count == 3 and plan.cases == cases and "2 of 22" in plan.notes[0]
    assert plan.folds["0"] == plan.folds["1"] != plan.folds["2"] == plan.folds["3"]


def test_what_cannot_be_compared_is_refused_with_the_cause():
    with pytest.raises(TooFewLabels, match="Confirm 6 more"):
        plan_for(cases_with({"C50.4": 2, "C34.1": 2}), EvaluationSettings())
    with pytest.raises(TooFewLabels, match="two different labels"):
        plan_for(cases_with({"C50.4": 12}), EvaluationSettings())
    enough = cases_with({"C50.4": 6, "C34.1": 6})
    with pytest.raises(AnnotatorError, match="these name 0"):
        plan_for(enough, BY_HOSPITAL)
    with pytest.raises(AnnotatorError, match="Keep at least one"):
        plan_for(enough, EvaluationSettings(without=frozenset(Method)))


def test_a_label_counts_only_if_it_is_one_code_from_the_page():
    report, (breast,), (lung,) = case(1).reports[0], codes().tumours, codes("C34.1").tumours
    elsewhere = replace(breast, from_other_source=frozenset([Field.SITE]))
    for tumours in ((breast, lung), (elsewhere,)):
        cases = [LabelledCase("1", (replace(report, labels=Labels(True, tumours)),))]
        assert items_of(cases, Task.SITE) == []
        assert [item.label for item in items_of(cases, Task.HISTOLOGY)] == ["8500/3"]


def test_the_experiments_choose_their_reports_as_the_paper_does():
    cases = cases_with({"C50.4": 50, "C50.2": 10, "C34.1": 55, "C34.3": 12})
    plan = plan_for(cases, EvaluationSettings(experiments=True))
    trials = [trial for trial in plan.trials if trial.topic is not Topic.METHODS]
    assert [(len(t.items), {k: len(v) for k, v in t.parts.items()}) for t in trials] == [
        (105, {"Sites with 50 reports or more": 105}),
        (127, {"Sites with 10 reports or more": 127}),
        (67, {"C34, trained alone": 67}),
        (60, {"C50, trained alone": 60}),
        (127, {"C34, trained jointly": 67, "C50, trained jointly": 60}),
    ]
    small = plan_for(cases[45:65], EvaluationSettings(experiments=True))
    assert sum("is not run" in note for note in small.notes) == 2
