"""Positions in a report's text. Offsets count code points."""

from enum import StrEnum

from msgspec import Struct


class Span(Struct, frozen=True):
    start: int
    end: int

    def quote(self, text: str) -> str:
        return text[self.start : self.end]

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


class SectionKind(StrEnum):
    DIAGNOSIS = "diagnosis"
    SYNOPTIC = "synoptic"
    GROSS = "gross"
    MICROSCOPIC = "microscopic"
    HISTORY = "history"
    COMMENT = "comment"
    OTHER = "other"


class Section(Span, frozen=True):
    kind: SectionKind
    addendum: bool = False
