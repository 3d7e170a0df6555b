"""What a person decided about a report, and the same as training material."""

from msgspec import Struct

from annotator.domain.colorectal import Status
from annotator.domain.fields import Field
from annotator.domain.sizes import Size
from annotator.domain.text import Section, Span


class TumourLabels(Struct, frozen=True):
    """A missing field is not labelled; a value of None is confirmed absent."""

    values: dict[Field, str | None] = {}
    evidence: dict[Field, tuple[Span, ...]] = {}
    from_other_source: frozenset[Field] = frozenset()  # Exported, but never trained on.


class Labels(Struct, frozen=True):
    """None is not labelled; an empty tuple is the label "there are none"."""

    reportable: bool | None = None
    tumours: tuple[TumourLabels, ...] | None = None
    sizes: tuple[Size, ...] | None = None
    sections: tuple[Section, ...] | None = None  # May cover only part of the text.


class LabelledReport(Struct, frozen=True):
    id: str
    text: str
    labels: Labels
    facility: str = ""


class LabelledCase(Struct, frozen=True):
    """One report, or the reports of one colorectal episode. Splits keep a `patient` whole."""

    patient: str
    reports: tuple[LabelledReport, ...]
    status: Status | None = None
