"""A mention of a lesion's size."""

from enum import StrEnum

from annotator.domain.text import Span


class SizeKind(StrEnum):
    WHOLE = "whole"
    INVASIVE = "invasive"
    IN_SITU = "in situ"


class Size(Span, frozen=True):
    """`mm` is the greatest dimension or a range's upper end; a person may correct it."""

    mm: float
    kind: SizeKind = SizeKind.WHOLE
    lesion: int = 0  # Mentions of one lesion in a report share a number.
    confidence: float = 1.0
    doubt: str = ""  # Why the value needs a look: it was repaired, or is implausible.
