"""What goes to the drawing worker, and what comes back."""

from bisect import bisect_left
from operator import attrgetter

from msgspec import Struct

from annotator.domain.reading import Page, PageSource, Reading, Word

Box = tuple[float, float, float, float]
"""Left, top, right and bottom."""

WHOLE_PAGE: Box = (0.0, 0.0, 1.0, 1.0)


class PageImage(Struct, frozen=True):
    width: int
    height: int
    rgb: bytes  # Rows of 3 * width bytes.


class Sheet(Struct, frozen=True):
    """All that drawing one page needs from a reading."""

    number: int
    page: Page
    words: tuple[tuple[str, float, float], ...] = ()  # Text, left and top, on a typeset page.

    @property
    def typeset(self) -> bool:
        return self.page.source is PageSource.TYPESET


def words_on(reading: Reading, number: int) -> tuple[Word, ...]:
    first, last = (
        bisect_left(reading.words, n, key=attrgetter("page")) for n in (number, number + 1)
    )
    return reading.words[first:last]


def sheet_of(reading: Reading, number: int) -> Sheet:
    page = reading.pages[number]
    words = words_on(reading, number) if page.source is PageSource.TYPESET else ()
    return Sheet(number, page, tuple((reading.text[w.start : w.end], w.left, w.top) for w in words))
