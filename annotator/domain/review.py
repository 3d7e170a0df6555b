"""A report and its patient as a reviewer sees them. Times are ISO, in UTC."""

from enum import StrEnum

from msgspec import Struct

from annotator.domain.colorectal import Lesion, Status
from annotator.domain.errors import AnnotatorError
from annotator.domain.labels import Labels, TumourLabels
from annotator.domain.models import DisputedLabel
from annotator.domain.reading import Identity, Reading
from annotator.domain.suggestion import StatusSuggestion, Suggestion
from annotator.domain.worklist import Row, State


class Conflict(AnnotatorError):
    """Someone else's change stands in the way. Nothing was saved."""


class ConnectionLost(AnnotatorError):
    """The database server did not answer. The same call can be made again."""


class DatabasePasswordNeeded(ConnectionLost):
    """The database server asks for one, and none was given."""


class PassphraseNeeded(AnnotatorError):
    """The workspace or backup is encrypted, and no passphrase or a wrong one was given."""


class Part(StrEnum):
    """What one signature covers."""

    CODES = "codes"  # `Labels.reportable` and `Labels.tumours`
    SIZES = "sizes"
    SECTIONS = "sections"
    STATUS = "status"


class Origin(StrEnum):
    PERSON = "reviewed"
    IMPORTED = "imported"
    AGREED = "agreed blind"
    ADJUDICATED = "adjudicated"
    MACHINE = "machine-accepted"


class Decision(Struct, frozen=True):
    """Holds only its own part: of `labels`, or `status` with `lesions`."""

    part: Part
    coder: str
    at: str
    origin: Origin
    model_version: str  # Of what had been suggested; blank if nothing was.
    labels: Labels = Labels()
    status: Status | None = None
    lesions: tuple[Lesion, ...] | None = None
    recheck: bool = False  # What it rested on has changed since.

    @property
    def confirmed(self) -> bool:
        return self.origin is not Origin.MACHINE and not self.recheck


class Seen(Struct, frozen=True):
    """What was on the screen. Pass it back when confirming, so nothing unseen is overwritten."""

    reading_id: int
    suggestion_id: int | None
    decided_at: dict[Part, str]


class NearDuplicate(Struct, frozen=True):
    report_id: int
    file: str
    similarity: float
    amended: bool  # The later of the two amends the earlier; otherwise it looks like a re-scan.


class EpisodeView(Struct, frozen=True):
    """`Quote.report` counts in `report_ids`. The id is that of one of its reports."""

    id: int
    patient_id: int
    date: str
    report_ids: tuple[int, ...]
    state: State
    suggestion: StatusSuggestion | None  # Follows the edited lesion table, if there is one.
    lesions: tuple[Lesion, ...]  # The edit in progress, else the decision's, else the suggested.
    edited: bool
    decision: Decision | None
    basis: str  # Changes whenever its reports or its decision do.
    chosen: Status | None = None  # This coder's own choice, not yet confirmed.

    @property
    def status(self) -> Status | None:
        """The one to show: the choice, else a decision that still fits, else the suggestion."""
        if self.chosen:
            return self.chosen
        if self.decision and not (self.edited or self.decision.recheck):
            return self.decision.status
        return self.suggestion.code if self.suggestion else None


class ReportView(Struct, frozen=True):
    """Every span is in `reading.text`, which is this report's alone."""

    id: int
    file: str
    state: State
    patient_id: int
    patient: str
    identity: Identity
    reading: Reading
    suggestion: Suggestion | None  # None when blind, or when there was no model.
    shown: Labels  # For each part: the draft, else the decision, else the suggestion.
    draft: Labels | None
    decisions: dict[Part, Decision]  # When blind, this coder's own.
    seen: Seen
    blind: bool
    flag: str | None  # The note; None when not flagged.
    warnings: tuple[str, ...]
    near_duplicates: tuple[NearDuplicate, ...]
    disputed: tuple[DisputedLabel, ...]
    episode: EpisodeView | None
    claimed_by: str  # Another coder who has it open.


class TumourMention(Struct, frozen=True):
    report_id: int
    position: int  # Among the report's tumours.
    labels: TumourLabels
    confirmed: bool
    linked_by_person: bool


class Primary(Struct, frozen=True):
    """One cancer, however many reports describe it."""

    number: int  # From 1, within the patient.
    mentions: tuple[TumourMention, ...]


class PatientView(Struct, frozen=True):
    id: int
    label: str
    identity: Identity
    reports: tuple[Row, ...]  # In date order.
    primaries: tuple[Primary, ...]
    episodes: tuple[EpisodeView, ...]
    warnings: tuple[str, ...]


class FieldChange(Struct, frozen=True):
    field: str
    before: str
    after: str
    suggested: str = ""


class HistoryEntry(Struct, frozen=True):
    event_id: int
    at: str
    coder: str
    action: str
    report_id: int | None
    changes: tuple[FieldChange, ...]
    model_version: str = ""
    undone: bool = False


class Step(Struct, frozen=True):
    """An action that was, or can be, undone or redone."""

    action: str
    report_id: int | None  # The one to reopen.
    outcome: str = ""  # In words, for a step that reaches beyond one report.


class Change(Struct, frozen=True):
    """What one saved action touched."""

    action: str
    reports: frozenset[int] = frozenset()
    patients: frozenset[int] = frozenset()
    settings: bool = False  # Models, the vocabulary or a setting.
    elsewhere: bool = False  # Made by another window, command or coder.


RECONNECTED = Change("Reconnected", elsewhere=True)


def labels_of(suggestion: Suggestion) -> Labels:
    """What a person signs by accepting a suggestion as it stands."""
    tumours = tuple(
        TumourLabels(
            {field: value.code for field, value in tumour.fields.items()},
            {field: value.evidence for field, value in tumour.fields.items() if value.evidence},
        )
        for tumour in suggestion.tumours
    )
    return Labels(suggestion.reportable, tumours, suggestion.sizes, suggestion.sections)


def part_of(labels: Labels, part: Part) -> Labels:
    if part is Part.CODES:
        return Labels(labels.reportable, labels.tumours)
    return Labels(
        sizes=labels.sizes if part is Part.SIZES else None,
        sections=labels.sections if part is Part.SECTIONS else None,
    )


def overlaid(*layers: Labels | None) -> Labels:
    """Each part from the first layer that has it."""
    given = [layer for layer in layers if layer is not None]
    codes = next((one for one in given if part_of(one, Part.CODES) != Labels()), Labels())
    return Labels(
        codes.reportable,
        codes.tumours,
        next((one.sizes for one in given if one.sizes is not None), None),
        next((one.sections for one in given if one.sections is not None), None),
    )
