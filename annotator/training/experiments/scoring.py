"""Micro and macro F, with intervals from resampling patients."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from annotator.domain.evaluation import ClassFigures, Figure, Method, Score
from annotator.training.experiments.items import Item

Answers = Mapping[str, str]
"""By item."""

_RESAMPLES = 1000


def scores_of(items: Sequence[Item], answers: Mapping[Method, Answers]) -> tuple[Score, ...]:
    """Macro figures average over the codes among the labels. Any other answer is simply wrong."""
    drawn = {method: _resampled(items, given) for method, given in answers.items()}
    scores = []
    for method, given in answers.items():
        confusions = Counter((item.label, given[item.id]) for item in items)
        classes, (micro, macro) = _class_figures(confusions), drawn[method]
        compared = Method.BUNDLED in drawn and method is not Method.BUNDLED
        scores.append(
            Score(
                method,
                _figure(micro),
                _figure(macro),
                float(np.mean([one.precision for one in classes])),
                float(np.mean([one.recall for one in classes])),
                _figure(micro - drawn[Method.BUNDLED][0]) if compared else None,
                classes,
                dict(confusions),
            )
        )
    return tuple(scores)


def _class_figures(confusions: Counter[tuple[str, str]]) -> tuple[ClassFigures, ...]:
    wanted: Counter[str] = Counter()
    given: Counter[str] = Counter()
    for (label, answer), count in sorted(confusions.items()):
        wanted[label] += count
        given[answer] += count
    figures = []
    for code, count in wanted.most_common():
        hits = confusions[code, code]
        precision, f = hits / max(1, given[code]), 2 * hits / (count + given[code])
        figures.append(ClassFigures(code, count, precision, hits / count, f))
    return tuple(figures)


def _resampled(items: Sequence[Item], answers: Answers) -> np.ndarray:
    """Micro F and macro F: first as they are, then for each resample, the same for any method."""
    _, patients = np.unique([item.patient for item in items], return_inverse=True)
    pairs = [(item.label, answers[item.id]) for item in items]
    codes, numbered = np.unique(pairs, return_inverse=True)
    wanted, given = numbered.reshape(-1, 2).T
    rng, count = np.random.default_rng(0), patients.max() + 1
    figures, times = [], np.ones(count)
    for _ in range(1 + _RESAMPLES):
        weights = times[patients]
        hits = np.bincount(wanted, weights * (wanted == given), len(codes))
        labelled, answered = (np.bincount(side, weights, len(codes)) for side in (wanted, given))
        present = labelled > 0
        macro = np.mean(2 * hits[present] / (labelled + answered)[present])
        figures.append((hits.sum() / weights.sum(), macro))
        times = np.bincount(rng.integers(count, size=count), minlength=count)
    return np.transpose(figures)


def _figure(values: np.ndarray) -> Figure:
    return Figure(float(values[0]), *np.percentile(values[1:], [2.5, 97.5]).tolist())
