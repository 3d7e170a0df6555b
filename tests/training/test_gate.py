from annotator.domain.models import Verdict
from annotator.training.answers import Answer
from annotator.training.gate import changed_answers, compare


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
