"""One frozen result of reading a file: its text, and where each word is on the page."""

from enum import StrEnum

from msgspec import Struct

from annotator.domain.text import Section, Span

WHOLE_HEIGHT = (0.0, 1.0)


class Word(Struct, frozen=True, array_like=True, gc=False):
    """The box is in fractions of the page as displayed, that is, after `Page.rotation`."""

    start: int
    end: int
    page: int
    left: float
    top: float
    right: float
    bottom: float
    confidence: int = 100


class PageSource(StrEnum):
    OCR = "ocr"
    TEXT_LAYER = "text layer"
    TYPESET = "typeset"  # Text, DOCX and HL7 have no pages of their own.


class Legibility(StrEnum):
    GOOD = "good"
    BLANK = "blank"
    UNREAD_INK = "unread ink"  # Much ink gave no words: handwriting, say.
    POOR = "poor"


class Page(Span, frozen=True):
    """The page's stretch of the text, and its displayed size in points."""

    width: float
    height: float
    source: PageSource
    rotation: int = 0  # Clockwise degrees that make the file's page upright.
    legibility: Legibility = Legibility.GOOD
    band: tuple[float, float] = WHOLE_HEIGHT  # Top and bottom of this report's part of the page.

    @property
    def shared(self) -> bool:
        """Whether a split gave the rest of the page to another report."""
        return self.band != WHOLE_HEIGHT


class Identity(Struct, frozen=True):
    """As the page gives it. Dates are ISO, and a blank means not found."""

    name: str = ""
    birth_date: str = ""
    facility: str = ""
    record_number: str = ""
    accession: str = ""
    date: str = ""  # Of the specimen or procedure.


class Reading(Struct, frozen=True):
    text: str
    pages: tuple[Page, ...] = ()
    words: tuple[Word, ...] = ()
    identity: Identity = Identity()
    stated_sections: tuple[Section, ...] = ()  # Given by the format itself, as in HL7.
    furniture: tuple[Span, ...] = ()  # Page headers and footers that repeat.
    warnings: tuple[str, ...] = ()

    @property
    def unread_pages(self) -> list[int]:
        doubtful = (Legibility.UNREAD_INK, Legibility.POOR)
        return [number for number, page in enumerate(self.pages) if page.legibility in doubtful]
