"""Passages to quote, so that one glance takes in the evidence for all that is to be signed."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from annotator.domain.fields import Field
from annotator.domain.text import Span
from annotator.ui.codes.slots import Slot

# Nearly every report has a passage against something. Red on all of them would go unread.
ALL_BUT_CERTAIN = 0.99
SAME_LINE = 4  # Characters between the parts of "pT2, N0".

QUOTED_IN_CELL = (Field.SITE, Field.HISTOLOGY)
SHORT_CODES = (Field.LATERALITY, Field.GRADE, Field.TUMOR_SIZE)
STAGE = (Field.PT, Field.PN, Field.PM)


class Aside(NamedTuple):
    lead: str
    span: Span
    note: str = ""
    tone: str = "muted"


def asides_of(slots: Sequence[Slot], in_view: Callable[[Span], bool]) -> list[Aside]:
    """The most useful first, since the last give way."""
    by_field = {slot.place.field: slot for slot in slots}

    def unseen(fields: Sequence[Field], lead: str = "") -> Iterator[Aside]:
        for slot in filter(None, map(by_field.get, fields)):
            if slot.evidence and not any(map(in_view, slot.evidence)):
                yield Aside(lead or slot.caption, slot.evidence[0])

    against = [
        Aside(slot.caption, slot.against[0], "against", "danger")
        for slot in filter(None, map(by_field.get, QUOTED_IN_CELL))
        if slot.against and (slot.confidence or 1) < ALL_BUT_CERTAIN
    ]
    return [
        *unseen(SHORT_CODES),
        *against,
        *_nodes(by_field.get(Field.NODES_EXAMINED), in_view),
        *_joined(unseen(STAGE)),
        *unseen([Field.DIAGNOSIS_DATE], "Date"),
        *unseen(QUOTED_IN_CELL),
    ]


def _nodes(slot: Slot | None, in_view: Callable[[Span], bool]) -> list[Aside]:
    """The count may be a sum, which the parts that are in view do not vouch for."""
    spans = slot.evidence if slot else ()
    return [
        Aside("Nodes", span, f"{number}/{len(spans)}" * (len(spans) > 1))
        for number, span in enumerate(spans, 1)
        if not in_view(span)
    ][:1]


def _joined(parts: Iterator[Aside]) -> list[Aside]:
    joined: list[Aside] = []
    for part in parts:
        if joined and 0 <= part.span.start - joined[-1].span.end <= SAME_LINE:
            joined[-1] = Aside("Stage", Span(joined[-1].span.start, part.span.end))
        else:
            joined.append(part)
    return joined
