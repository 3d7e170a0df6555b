"""The workspace's work as it leaves in an export, and labels as they arrive from a file."""

from msgspec import Struct

from annotator.domain.colorectal import Lesion, Status
from annotator.domain.labels import Labels
from annotator.domain.reading import Identity
from annotator.domain.review import Decision, EpisodeView, Part, Primary
from annotator.domain.suggestion import Suggestion
from annotator.domain.worklist import State


class ReportResult(Struct, frozen=True):
    """`labels` holds decisions only, machine-accepted and "recheck" ones included: see `state`."""

    id: int
    file: str
    sha256: str  # Of the file; of the first one, for merged parts.
    state: State
    identity: Identity
    text: str  # Blank unless asked for.
    labels: Labels
    decisions: dict[Part, Decision]  # The status is on the episode.
    suggestion: Suggestion | None  # Withheld while the report is coded blind.
    revision: str  # Changes whenever anything exported about the report does.


class PatientResult(Struct, frozen=True):
    """`reports` holds those asked for; `primaries` and `episodes` are the patient's whole."""

    id: int
    label: str
    identity: Identity
    reports: tuple[ReportResult, ...]
    primaries: tuple[Primary, ...]
    episodes: tuple[EpisodeView, ...]


class ReportKey(Struct, frozen=True):
    """What a row of a label file can be matched with."""

    id: int
    file: str
    sha256: str
    accession: str
    record_number: str


class ImportedLabels(Struct, frozen=True):
    """Each part that is not None replaces the report's decision on that part."""

    report_id: int
    labels: Labels = Labels()
    status: Status | None = None
    lesions: tuple[Lesion, ...] | None = None


class ExportRecord(Struct, frozen=True):
    at: str
    coder: str
    kind: str
    name: str
    reports: int
