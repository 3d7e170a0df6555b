"""The list of reports, and the ways to narrow and order it."""

from enum import StrEnum

from msgspec import Struct


class State(StrEnum):
    """Only CONFIRMED may be presented as a person's finished work."""

    TO_REVIEW = "to review"
    FLAGGED = "flagged"
    RECHECK = "recheck"
    BLIND = "double coding"
    ADJUDICATE = "to adjudicate"
    MACHINE_ACCEPTED = "machine-accepted"
    CONFIRMED = "confirmed"
    DELETED = "deleted"


OPEN_STATES = (State.TO_REVIEW, State.RECHECK, State.BLIND)


class Order(StrEnum):
    IMPORTED = "imported"
    LEARN_MOST = "learn most"
    CONFIDENCE = "confidence"
    DATE = "date"
    FILE = "file"
    PATIENT = "patient"
    SITE = "site"
    HISTOLOGY = "histology"
    STATUS = "status"
    STATE = "state"
    CODER = "coder"


class Query(Struct, frozen=True):
    """A blank or None matches everything, except that deleted reports must be asked for."""

    states: tuple[State, ...] = ()
    text: str = ""  # Words of the report, a code, or part of a file name or an identity.
    site: str = ""  # "C50" or "C50.4"
    histology: str = ""  # "8500" or "8500/3"
    status: str = ""
    reportable: bool | None = None
    min_confidence: float | None = None
    max_confidence: float | None = None
    coder: str = ""
    assigned_to: str = ""
    batch_id: int | None = None
    patient_id: int | None = None
    date_from: str = ""  # ISO, of the specimen.
    date_to: str = ""
    sizes_confirmed: bool | None = None
    status_confirmed: bool | None = None  # Either way, only colorectal reports.
    disputed: bool = False
    near_duplicate: bool = False
    report_ids: tuple[int, ...] | None = None
    order: Order = Order.IMPORTED
    descending: bool = False


TO_REVIEW = Query(states=OPEN_STATES)


class Row(Struct, frozen=True):
    """The codes are the decision's if there is one, and blank while the report is coded blind."""

    report_id: int
    file: str
    state: str  # A value of `State`.
    patient_id: int
    patient: str
    accession: str
    date: str
    site: str
    histology: str
    status: str
    reportable: bool | None
    confidence: float
    coder: str
    assigned_to: str
    batch_id: int
    sizes_confirmed: bool
    has_draft: bool
    disputed: bool
    near_duplicate: bool
    note: str


class Batch(Struct, frozen=True):
    id: int
    name: str
    at: str
    coder: str


class FilterChoices(Struct, frozen=True):
    coders: tuple[str, ...]
    batches: tuple[Batch, ...]
    sites: tuple[str, ...]
