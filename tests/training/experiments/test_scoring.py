import random

import pytest
from sklearn.metrics import precision_recall_fscore_support

from annotator.domain.evaluation import Figure, Method
from annotator.training.experiments.items import Item
from annotator.training.experiments.scoring import scores_of


def test_figures_agree_with_scikit_learn():
    rng = random.Random(0)
    wanted = rng.choices("abcd", (20, 9, 3, 1), k=200)
    given = [label if rng.random() < 0.7 else rng.choice("abz") for label in wanted]
    items = [Item(str(n), str(n), (), label) for n, label in enumerate(wanted)]
    answers = {item.id: answer for item, answer in zip(items, given)}
    score, ours = scores_of(items, {Method.SVM: answers, Method.BUNDLED: answers})
    expected = precision_recall_fscore_support(wanted, given, labels=[*"abcd"], average="macro")
    found = score.macro_precision, score.macro_recall, score.macro_f.value
    assert found == pytest.approx(expected[:3])
    right = sum(map(str.__eq__, wanted, given)) / 200
    assert score.micro_f.value == pytest.approx(right)
    width = 2 * 1.96 * (right * (1 - right) / 200) ** 0.5
    assert score.micro_f.high - score.micro_f.low == pytest.approx(width, rel=0.15)
    assert score.against_bundled == Figure(0, 0, 0) and ours.against_bundled is None


def test_more_reports_of_the_same_patients_do_not_narrow_the_interval():
    def micro_f(copies):
        items = [
            Item(f"{n} {c}", str(n), (), "ab"[n % 2]) for n in range(20) for c in range(copies)
        ]
        return scores_of(items, {Method.SVM: {item.id: "a" for item in items}})[0].micro_f

    assert micro_f(1) == micro_f(10)
