"""Builds the final labels of a double-coded report from a choice on each point of difference."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from annotator.domain.errors import AnnotatorError
from annotator.domain.fields import Field
from annotator.domain.labels import Labels, TumourLabels
from annotator.domain.oversight import Adjudication
from annotator.domain.review import Decision
from annotator.store.answers import SIZES, answers

FINDING = "finding"  # Reportability with the number of tumours, which must fit each other.


class Point(NamedTuple):
    """FINDING, SIZES, or one field of the tumour at a position."""

    subject: str | Field
    tumour: int = 0


class Own(Struct, frozen=True):
    """The adjudicator's value, where neither coder is right."""

    value: str | None


Choices = Mapping[Point, int | Own]
"""A number is a coder's position among the point's `decisions`."""


def decisions(case: Adjudication, point: Point) -> tuple[Decision, ...]:
    return case.sizes if point.subject == SIZES else case.codes


def tumour_of(labels: Labels, position: int) -> TumourLabels | None:
    return dict(enumerate(labels.tumours or ())).get(position)


def points(case: Adjudication) -> list[Point]:
    """Everything that either coder gave, in the order of the desk."""
    found = [Point(FINDING)]
    for position in range(max(len(made.labels.tumours or ()) for made in case.codes)):
        tumours = filter(None, (tumour_of(made.labels, position) for made in case.codes))
        given = {field for tumour in tumours for field, value in tumour.values.items() if value}
        found += [Point(field, position) for field in Field if field in given]
    return [*found, Point(SIZES)] if case.sizes else found


def candidates(case: Adjudication, point: Point) -> dict[int, object]:
    """Each coder's answer. One who did not see this tumour has none."""
    labels = dict(enumerate(made.labels for made in decisions(case, point)))
    if point.subject == FINDING:
        return {at: (one.reportable, len(one.tumours or ())) for at, one in labels.items()}
    if point.subject == SIZES:
        return {at: answers(one).get(SIZES) for at, one in labels.items()}
    tumours = {at: tumour_of(one, point.tumour) for at, one in labels.items()}
    return {at: t.values.get(Field(point.subject)) for at, t in tumours.items() if t is not None}


def outcome(case: Adjudication, choices: Choices, point: Point) -> int | Own | None:
    """None while the coders differ and nothing is chosen."""
    if point in choices:
        return choices[point]
    given = candidates(case, point)
    return next(iter(given)) if len(set(given.values())) == 1 else None


def applies(case: Adjudication, choices: Choices, point: Point) -> bool:
    """False for a field of a tumour that the chosen finding does not have."""
    finding = outcome(case, choices, Point(FINDING))
    if not (isinstance(point.subject, Field) and isinstance(finding, int)):
        return True
    return tumour_of(case.codes[finding].labels, point.tumour) is not None


def undecided(case: Adjudication, choices: Choices) -> list[Point]:
    return [
        point
        for point in points(case)
        if applies(case, choices, point) and outcome(case, choices, point) is None
    ]


def final_labels(case: Adjudication, choices: Choices) -> Labels:
    """A value brings its coder's evidence and source with it."""
    finding = outcome(case, choices, Point(FINDING))
    if undecided(case, choices) or not isinstance(finding, int):
        raise AnnotatorError("Decide each point on which the coders differ first.")
    labels = case.codes[finding].labels
    tumours = list(labels.tumours or ())
    for point in points(case):
        chosen = outcome(case, choices, point)
        if point.subject == SIZES and isinstance(chosen, int):
            labels = replace(labels, sizes=case.sizes[chosen].labels.sizes)
        elif isinstance(field := point.subject, Field) and applies(case, choices, point):
            source = (
                TumourLabels({field: chosen.value})
                if isinstance(chosen, Own)
                else tumour_of(case.codes[chosen or 0].labels, point.tumour)
            )
            tumours[point.tumour] = _with_field(
                tumours[point.tumour], field, source or TumourLabels()
            )
    return replace(labels, tumours=tuple(tumours))


def _with_field(tumour: TumourLabels, field: Field, source: TumourLabels) -> TumourLabels:
    evidence = {name: spans for name, spans in tumour.evidence.items() if name is not field}
    return TumourLabels(
        tumour.values | {field: source.values.get(field)},
        evidence | {name: spans for name, spans in source.evidence.items() if name is field},
        tumour.from_other_source - {field} | source.from_other_source & {field},
    )
