"""The colorectal screening scale, and the table of lesions that sets it."""

from enum import StrEnum

from msgspec import Struct

from annotator.domain.text import Span


class Status(StrEnum):
    NEG = "NEG"
    NAA = "NAA"
    AA = "AA"
    CRC = "CRC"
    UNDETERMINED = "UNDETERMINED"


class LesionHistology(StrEnum):
    CARCINOMA = "invasive carcinoma"
    IN_SITU = "in situ or intramucosal carcinoma"
    VILLOUS = "villous adenoma"
    TUBULOVILLOUS = "tubulovillous adenoma"
    TUBULAR = "tubular adenoma"
    ADENOMA = "adenoma"
    TRADITIONAL_SERRATED = "traditional serrated adenoma"
    SESSILE_SERRATED = "sessile serrated lesion"
    HYPERPLASTIC = "hyperplastic polyp"
    OTHER = "other or benign"
    UNKNOWN = "no histology"


class Dysplasia(StrEnum):
    NONE = "none stated"
    LOW = "low grade"
    HIGH = "high grade"


class Quote(Span, frozen=True):
    """A span in one of an episode's reports, which `report` counts from 0 in the order given."""

    report: int


class Lesion(Struct, frozen=True):
    """One row of the lesion table. It can stand for several polyps, and rows can share a jar."""

    location: str = ""  # "ascending colon", "35 cm"
    mm: float | None = None
    histology: LesionHistology = LesionHistology.UNKNOWN
    dysplasia: Dysplasia = Dysplasia.NONE
    count: int = 1
    jar: str = ""
    evidence: tuple[Quote, ...] = ()
    doubt: str = ""
