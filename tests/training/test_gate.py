import random

import pytest
from msgspec.structs import replace

from annotator.domain.models import Verdict
from annotator.suggesting.propose.sites import organ_of
from annotator.training.answers import Answer
from annotator.training.disputes import disputed_labels
from annotator.training.gate import changed_answers, compare
from annotator.training.house_rules import HouseRule, house_rules


def pairs(same, better=0, worse=0, wrong=0, field="site"):
    marks = [(True, True)] * same + [(False, True)] * better + [(True, False)] * worse
    return [
        tuple(Answer(str(n), str(n), field, "a", "a" if right else "b", right) for right in mark)
        for n, mark in enumerate(marks + [(False, False)] * wrong)
    ]


def test_a_clear_gain_is_better():
    comparison = compare(pairs(30, better=8), pairs(100))
    assert comparison.verdict is Verdict.BETTER
    assert 0 < comparison.held_back[0].low < 8 / 38 < comparison.held_back[0].high


def test_a_small_gain_could_be_chance():
    assert compare(pairs(30, better=2, worse=1), pairs(100)).verdict is Verdict.SAME


def test_a_gain_in_one_field_does_not_excuse_a_loss_in_another():
    held_back = pairs(10, better=20) + pairs(22, worse=8, field="grade")
    assert compare(held_back, pairs(100)).verdict is Verdict.WORSE


def test_a_dip_in_one_field_that_could_be_chance_does_not_hide_a_gain():
    held_back = pairs(10, better=20) + pairs(26, worse=4, field="sizes")
    assert compare(held_back, pairs(100)).verdict is Verdict.BETTER


def test_forgetting_fails_whatever_the_gain():
    assert compare(pairs(20, better=15), pairs(88, worse=12)).verdict is Verdict.WORSE


def test_a_gain_on_labels_that_neither_model_can_match_fails():
    assert compare(pairs(2, better=8, wrong=30), pairs(100)).verdict is Verdict.WORSE


def test_few_patients_cannot_tell():
    assert compare(pairs(0, better=5), pairs(100)).verdict is Verdict.TOO_FEW


def test_changes_are_listed_both_ways():
    assert [change.better for change in changed_answers(pairs(3, 1, 1))] == [True, False]


RULE = HouseRule("site", organ_of("b"), "b", "a", 12)


def test_one_organs_rule_does_not_excuse_the_same_change_in_another():
    colon = Answer("1", "colon", "grade", "3", "2", False, 0.9, "C18")
    breast = replace(colon, report_id="breast", organ="C50")
    answers = [colon] * 3 + [breast]
    assert [one.report_id for one in disputed_labels(answers, house_rules(answers))] == ["breast"]


def others(*counts, **options):
    return [
        tuple(replace(answer, patient=f"learned {answer.patient}") for answer in pair)
        for pair in pairs(*counts, **options)
    ]


def test_cross_validation_settles_a_rule_that_touches_few_held_back_patients():
    comparison = compare(pairs(37, better=3), pairs(100), others(146, 12, 2), [RULE])
    assert comparison.verdict is Verdict.BETTER
    assert "15 of 200 patients got better and 2 got worse" in comparison.explanation
    assert "site b to a: it now does so too, on 15 of 15" in comparison.explanation


@pytest.mark.parametrize(
    ("held_back", "regression", "cross_validated", "verdict"),
    [
        (pairs(39, worse=1), pairs(100), others(130, 30), Verdict.SAME),
        (pairs(34, worse=6), pairs(100), others(130, 30), Verdict.WORSE),
        (pairs(37, better=3), pairs(88, worse=12), others(130, 30), Verdict.WORSE),
        (pairs(2, better=3), pairs(100), others(0, 20), Verdict.TOO_FEW),
        (pairs(40), pairs(100), others(130, 30) + others(130, 0, 8, field="grade"), Verdict.SAME),
        (pairs(35, better=5), pairs(100), others(140, 4, 16), Verdict.SAME),
    ],
    ids=[
        "held-back lean",
        "held-back loss",
        "forgetting",
        "too few",
        "another field falls",
        "luck",
    ],
)
def test_cross_validation_excuses_nothing(held_back, regression, cross_validated, verdict):
    assert compare(held_back, regression, cross_validated).verdict is verdict


def test_changes_at_random_are_seldom_called_better():
    rng, called = random.Random(0), 0
    for _ in range(100):
        changes = [sum(rng.random() < 0.06 for _ in range(n)) for n in (40, 40, 160, 160)]
        comparison = compare(pairs(8, *changes[:2]), [], others(0, *changes[2:]))
        called += comparison.verdict is Verdict.BETTER
    assert called <= 5


def test_an_undecided_rule_is_named_with_what_to_do():
    comparison = compare(pairs(39, better=1), pairs(100), others(153, 3, 0, 1), [RULE])
    assert comparison.verdict is Verdict.SAME
    assert "on 4 of 5 such reports" in comparison.explanation
    assert "you may switch now" in comparison.explanation


def test_statuses_that_neither_model_can_match_fail():
    held_back = pairs(10, better=8, wrong=22, field="crc_status")
    assert compare(held_back, pairs(100)).verdict is Verdict.WORSE
