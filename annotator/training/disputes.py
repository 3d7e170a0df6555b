"""Likely label mistakes: those that a model which never saw them confidently disputes."""

from annotator.domain.fields import LEARNED_FIELDS
from annotator.domain.models import DisputedLabel
from annotator.suggesting.judge.network import ABSENT
from annotator.training.answers import Answer
from annotator.training.house_rules import HouseRule

_CONFIDENT = 0.8


def disputed_labels(unseen: list[Answer], rules: list[HouseRule]) -> tuple[DisputedLabel, ...]:
    """A label that follows a house rule is no mistake, even if the rule was too rare to learn."""
    return tuple(
        DisputedLabel(a.report_id, a.field, _value(a.label), _value(a.given), a.confidence)
        for a in unseen
        if a.field in LEARNED_FIELDS and not a.right and a.confidence >= _CONFIDENT
        if not any(rule.explains(a) for rule in rules)
    )


def _value(code: str) -> str | None:
    return None if code == ABSENT else code
