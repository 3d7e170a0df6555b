"""Likely label mistakes: those that judges which never saw them confidently dispute."""

from annotator.domain.fields import Field
from annotator.domain.models import DisputedLabel
from annotator.suggesting.decide.explaining import best_of
from annotator.suggesting.decide.ranking import rank_fields
from annotator.suggesting.judge.network import ABSENT
from annotator.suggesting.model import Model
from annotator.suggesting.propose.proposal import Proposer
from annotator.training.answers import Answer
from annotator.training.examples import Example, same_value

_CONFIDENT = 0.8


def disputed_labels(
    cross_validated: list[Example], held_back: list[Answer], model: Model, proposer: Proposer
) -> tuple[DisputedLabel, ...]:
    found = [
        (answer.report_id, answer.field, answer.label, answer.given, answer.confidence)
        for answer in held_back
        if not answer.right and answer.field in set(Field)
    ]
    for example in cross_validated:
        for field, ranking in rank_fields(example.proposal, model, proposer).fields.items():
            labels, code = example.codes.get(field, ()), best_of(ranking)
            accepted = labels + example.further.get(field, ())
            if labels and not any(same_value(field, code, label) for label in accepted):
                found.append((example.id, field.value, labels[0], code, round(ranking[code], 3)))
    return tuple(
        DisputedLabel(report, field, _value(label), _value(code), confidence)
        for report, field, label, code, confidence in found
        if confidence >= _CONFIDENT
    )


def _value(code: str) -> str | None:
    return None if code == ABSENT else code
