"""One page's words, before the pages are joined into a reading."""

from msgspec import Struct

from annotator.domain.reading import Legibility, PageSource, Word


class Token(Struct, frozen=True, gc=False):
    """A word and its box: in points on the upright page, or in pixels straight from Tesseract."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    confidence: int = 100

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def width(self) -> float:
        return self.right - self.left


Line = list[Token]


class PageText(Struct, frozen=True):
    """The words' offsets count from the start of this page."""

    text: str
    words: tuple[Word, ...]
    width: float
    height: float
    source: PageSource
    rotation: int = 0
    legibility: Legibility = Legibility.GOOD
