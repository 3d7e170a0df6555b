"""Marks on a report, and where their words are on the page."""

from bisect import bisect_right
from collections.abc import Hashable
from dataclasses import dataclass
from enum import Enum, auto

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor

from annotator.domain.reading import Reading, Word
from annotator.domain.text import Span
from annotator.domain.word_boxes import line_boxes, words_within

# They are set on paper, which is white in both themes.
BLUE, PURPLE, TEAL, ORANGE = map(QColor, ("#2563eb", "#9333ea", "#0e8a9a", "#c2610c"))
GREEN, RED, GREY, YELLOW = map(QColor, ("#15803d", "#d1242f", "#64748b", "#eab308"))


class Style(Enum):
    FILLED = auto()
    DASHED = auto()  # Speaks against a value, or was rejected.
    SHADE = auto()  # No outline; `strength` sets the depth.


@dataclass(frozen=True)
class Mark:
    span: Span
    colour: QColor
    label: str = ""  # Shown beside a focused mark, and as the tooltip of any.
    owner: Hashable = None  # What a click on it stands for.
    style: Style = Style.FILLED
    focused: bool = False
    strength: float = 1.0

    @property
    def alpha(self) -> int:
        if self.style is Style.SHADE:
            return round(150 * self.strength)
        if self.style is Style.DASHED:
            return 18
        return 58 if self.focused else 34


class WordIndex:
    """Boxes are fractions of the page."""

    def __init__(self, reading: Reading) -> None:
        self._words = reading.words
        self._pages = reading.pages

    def boxes(self, span: Span) -> list[tuple[int, QRectF]]:
        """A page and a box for each line that the span touches."""
        lines = line_boxes(self._words, span)
        return [(page, QRectF(QPointF(*box[:2]), QPointF(*box[2:]))) for page, box in lines]

    def page_of(self, offset: int) -> int:
        return max(0, bisect_right(self._pages, offset, key=lambda page: page.start) - 1)

    def any_within(self, page: int, box: QRectF) -> bool:
        left, top, right, bottom = box.left(), box.top(), box.right(), box.bottom()
        return any(
            word.right > left and word.left < right and word.bottom > top and word.top < bottom
            for word in words_within(self._words, self._pages[page])
        )

    def nearest(self, page: int, point: QPointF) -> tuple[Word, float] | None:
        """The word, and how far away it is. A step down counts for more than one across."""

        def distance(word: Word) -> float:
            across = max(word.left - point.x(), point.x() - word.right, 0)
            down = max(word.top - point.y(), point.y() - word.bottom, 0)
            return across + 8 * down

        word = min(words_within(self._words, self._pages[page]), key=distance, default=None)
        return (word, distance(word)) if word else None
