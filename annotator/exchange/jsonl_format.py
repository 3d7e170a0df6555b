"""One line of a JSONL export. Each field keeps one type, as Arrow and data frames require."""

from msgspec import Struct

from annotator.domain.colorectal import Dysplasia, LesionHistology, Status
from annotator.domain.fields import Field
from annotator.domain.sizes import SizeKind
from annotator.domain.text import Section
from annotator.domain.worklist import State
from annotator.exchange.showing import Signature

FORMAT = 1


class EvidenceRecord(Struct):
    field: Field
    start: int
    end: int
    quote: str | None = None


class TumourRecord(Struct):
    """A field without a value is not labelled, unless `absent` names it."""

    primary: int | None = None
    site: str | None = None
    histology: str | None = None
    laterality: str | None = None
    grade: str | None = None
    tumor_size_mm: float | None = None
    registry_grade: str | None = None
    procedure: str | None = None
    diagnosis_date: str | None = None
    diagnosis_year: int | None = None
    pt: str | None = None
    pn: str | None = None
    pm: str | None = None
    nodes_positive: int | None = None
    nodes_examined: int | None = None
    absent: tuple[Field, ...] = ()
    from_other_source: tuple[Field, ...] = ()
    evidence: tuple[EvidenceRecord, ...] = ()


class SizeRecord(Struct):
    start: int
    end: int
    mm: float
    quote: str | None = None
    kind: SizeKind = SizeKind.WHOLE
    lesion: int = 0
    confidence: float = 1.0
    doubt: str = ""


class QuoteRecord(Struct):
    report_id: int
    start: int
    end: int
    quote: str | None = None


class LesionRecord(Struct):
    location: str = ""
    lesion_mm: float | None = None
    lesion_histology: LesionHistology = LesionHistology.UNKNOWN
    dysplasia: Dysplasia = Dysplasia.NONE
    count: int = 1
    jar: str = ""
    doubt: str = ""
    quotes: tuple[QuoteRecord, ...] = ()


class Review(Struct):
    codes: Signature = Signature()
    sizes: Signature = Signature()
    sections: Signature = Signature()
    status: Signature = Signature()


class Record(Struct, kw_only=True):
    """Null is not labelled, and an empty list is the label "there are none"."""

    format: int = FORMAT
    report_id: int
    patient_id: int
    file: str | None = None
    state: State
    text: str | None = None
    sections: tuple[Section, ...] | None = None
    reportable: bool | None = None
    tumours: tuple[TumourRecord, ...] | None = None
    sizes: tuple[SizeRecord, ...] | None = None
    crc_status: Status | None = None
    index_lesion_mm: float | None = None
    lesions: tuple[LesionRecord, ...] | None = None
    episode_id: int | None = None
    suggested_sizes: tuple[SizeRecord, ...] | None = None
    suggested_crc_status: Status | None = None
    review: Review | None = None
    patient: str | None = None
    name: str | None = None
    birth_date: str | None = None
    facility: str | None = None
    record_number: str | None = None
    accession: str | None = None
    report_date: str | None = None
    report_year: int | None = None
    file_sha256: str | None = None
