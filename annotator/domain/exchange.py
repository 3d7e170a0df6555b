"""What a user chooses, and is told, when results go out and labels come in."""

from enum import StrEnum

from msgspec import Struct

from annotator.domain.reading import Identity
from annotator.domain.results import ReportResult
from annotator.domain.review import Decision
from annotator.domain.worklist import Query


class Format(StrEnum):
    """Each value is the ending of the file's name."""

    CSV = ".csv"
    XLSX = ".xlsx"
    JSONL = ".jsonl"
    NAACCR = ".xml"


class Rows(StrEnum):
    """What one row of a CSV or XLSX export stands for."""

    TUMOUR = "tumour"
    PATIENT = "patient"
    LESION = "lesion"


class ExportOptions(Struct, frozen=True):
    rows: Rows = Rows.TUMOUR
    query: Query = Query()
    unreviewed: bool = False  # Adds all that is not confirmed, marked as such. Not for NAACCR.
    only_changed: bool = False  # Since the last export of this format and these rows.
    without_identifiers: bool = False


class Exported(Struct, frozen=True):
    reports: int
    rows: int  # Rows, lines or NAACCR tumours.
    notes: tuple[str, ...] = ()  # What was left out or shortened, and why.


class Column(StrEnum):
    """What a column of a label file can mean."""

    FILE = "file"
    FOLDER = "folder"
    PATIENT = "patient"  # Tells apart files of one name, if each patient has a folder.
    REPORT_ID = "report_id"
    ACCESSION = "accession"
    RECORD_NUMBER = "record_number"
    TUMOUR = "tumour"
    STATE = "state"
    REPORTABLE = "reportable"
    SITE = "site"
    HISTOLOGY = "histology"
    BEHAVIOR = "behavior"
    LATERALITY = "laterality"
    GRADE = "grade"
    SIZE_MM = "tumor_size_mm"
    SIZE_CM = "tumor_size_cm"
    SIZE_CODE = "tumor_size_code"  # NAACCR's three digits, where 999 is unknown.
    SIZE = "tumor_size"  # Each cell gives its own unit.
    STATUS = "crc_status"
    REGISTRY_GRADE = "registry_grade"
    PROCEDURE = "procedure"
    DIAGNOSIS_DATE = "diagnosis_date"
    PT = "pt"
    PN = "pn"
    PM = "pm"
    NODES_POSITIVE = "nodes_positive"
    NODES_EXAMINED = "nodes_examined"
    OTHER_SOURCE = "from_other_source"
    CHECKSUM = "file_sha256"


class ImportOptions(Struct, frozen=True):
    columns: dict[Column, int] | None = None  # Positions from 0. None goes by the headings.
    overwrite: bool = False  # Let the file win where it contradicts a coder's decision.
    day_first: bool | None = None  # For 03/04/2024. None takes it from the column's other dates.


class ProblemKind(StrEnum):
    UNKNOWN_REPORT = "unknown report"
    AMBIGUOUS = "ambiguous"
    INVALID = "invalid value"
    CONTRADICTION = "contradicts a decision"


class RowProblem(Struct, frozen=True):
    row: int  # As a spreadsheet or an editor numbers it.
    kind: ProblemKind
    message: str


class PreviewRow(Struct, frozen=True):
    row: int
    cells: tuple[str, ...]
    report: str  # The file of the report that it matched, or blank.
    outcome: str  # What will be done with it, in a few words.


class LabelPreview(Struct, frozen=True):
    """What importing a file would do. A report with a problem in any of its rows is left alone."""

    headings: tuple[str, ...] = ()  # Empty for JSONL, which needs no mapping.
    columns: dict[Column, int] = {}
    sample: tuple[PreviewRow, ...] = ()  # The first rows.
    rows: int = 0
    reports: int = 0  # That will be labelled.
    new_reports: int = 0  # Of a JSONL file, that will be added to the workspace.
    unchanged: int = 0  # Reports that already have these labels.
    skipped: int = 0  # Rows that are not confirmed, or hold no label.
    problems: tuple[RowProblem, ...] = ()
    notes: tuple[str, ...] = ()  # How doubtful things were read.
    refusal: str = ""  # Why nothing can be imported with these columns.


class Standing(Struct, frozen=True):
    """What imported labels are checked against."""

    report: ReportResult
    episode: tuple[int, ...]  # The reports that share its colorectal status, itself included.
    status: Decision | None


class ArrivingReport(Struct, frozen=True):
    """A report of another workspace. Its id here is negative until it is saved."""

    id: int
    file: str
    text: str
    origin: str  # Sets it apart from another report of the same words. Blank if it needs none.
    identity: Identity
    patient: int  # These three number things as the other workspace did.
    episode: int | None
    primaries: tuple[int | None, ...]
    patient_label: str = ""
    joins: int | None = None  # A report of the same patient that is already here.
