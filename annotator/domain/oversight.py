"""The figures that a lead steers by."""

from msgspec import Struct

from annotator.domain.models import ChangedAnswer, Manifest
from annotator.domain.review import Decision, ReportView
from annotator.domain.worklist import State


class Share(Struct, frozen=True):
    """`hits` of `count`, with Wilson's 95% interval."""

    hits: int = 0
    count: int = 0

    @property
    def rate(self) -> float | None:
        return self.hits / self.count if self.count else None

    @property
    def interval(self) -> tuple[float, float]:
        if not self.count:
            return 0.0, 1.0
        z2 = 1.96**2
        centre = (self.hits + z2 / 2) / (self.count + z2)
        spread = self.hits * (self.count - self.hits) / self.count + z2 / 4
        margin = 1.96 * spread**0.5 / (self.count + z2)
        return max(0.0, centre - margin), min(1.0, centre + margin)


class BulkPreview(Struct, frozen=True):
    """Measured on blind-coded reports that the same threshold would have accepted."""

    eligible: int
    left_out: int  # Sure enough, but with several tumours, an addendum, a warning or an edit.
    accuracy: Share  # Reportability, site, histology and laterality all right.
    missed: Share  # When clearing: of the reportable ones, those that would have been cleared.


class BulkOutcome(Struct, frozen=True):
    accepted: int
    sent_to_review: int


class FieldAgreement(Struct, frozen=True):
    field: str
    agreed: Share
    kappa: float | None  # None when every answer was the same.


class Agreement(Struct, frozen=True):
    sample: int
    coded_twice: int
    fields: tuple[FieldAgreement, ...]
    size_reports: int
    span_f1: float | None


class Adjudication(Struct, frozen=True):
    report: ReportView
    codes: tuple[Decision, ...]  # One for each coder.
    sizes: tuple[Decision, ...]
    differences: tuple[str, ...]  # Names of fields.


class Acceptance(Struct, frozen=True):
    field: str
    model_version: str
    accepted: Share


class Correction(Struct, frozen=True):
    field: str
    suggested: str
    decided: str
    count: int


class Day(Struct, frozen=True):
    date: str  # ISO, in UTC.
    imported: int
    confirmed: int
    machine_accepted: int
    backlog: int
    seconds_a_report: float | None  # The mean.


class CoderFigures(Struct, frozen=True):
    coder: str
    confirmed: int
    seconds_a_report: float | None


class Dashboard(Struct, frozen=True):
    states: dict[State, int]
    days: tuple[Day, ...]
    median_seconds: float | None
    coders: tuple[CoderFigures, ...]
    acceptance: tuple[Acceptance, ...]
    corrections: tuple[Correction, ...]


class ModelVersion(Struct, frozen=True):
    manifest: Manifest
    active: bool
    bundled: bool = False
    imported: bool = False
    coder: str = ""
    changes: tuple[ChangedAnswer, ...] = ()  # `report_id` is the report's id as text.


class TrainingNews(Struct, frozen=True):
    """The `new_` counts are since the last retraining."""

    labelled_reports: int
    new_reports: int
    new_corrections: int
    new_sizes: int
    new_statuses: int
    new_sections: int
    more_needed: int
    expected_seconds: float
    due: bool  # Enough corrections have gathered to suggest retraining.
