"""How far a page can be enlarged, at the cost of its empty margins, until its print is legible."""

from statistics import median
from typing import NamedTuple

from annotator.domain.reading import Reading

LEGIBLE_LETTER = 6.5  # Its width, in the screen's logical pixels.
MOST_ENLARGED = 1.5
MARGIN = 0.03  # Of the page's width, on either side of the print.
_WORDS_MEASURED = 4000


class Print(NamedTuple):
    """In fractions of the page's width."""

    left: float = 0.0
    right: float = 1.0
    letter: float = 1.0

    def enlargement(self, page_width: float) -> float:
        wanted = LEGIBLE_LETTER / (self.letter * page_width)
        possible = min(wanted, 1 / (self.right - self.left), MOST_ENLARGED)
        # A slight gain is not worth a scroll bar.
        return possible if possible > 1.08 else 1.0


def print_of(reading: Reading) -> Print:
    """Ink that gave no words may be a note in the margin, so then the whole width counts."""
    some = reading.words[:: 1 + len(reading.words) // _WORDS_MEASURED]
    words = [word for word in some if word.end - word.start > 1]  # Not specks or punch holes.
    if not words or reading.unread_pages:
        return Print()
    return Print(
        max(min(word.left for word in words) - MARGIN, 0),
        min(max(word.right for word in words) + MARGIN, 1),
        max(median((word.right - word.left) / (word.end - word.start) for word in words), 1e-4),
    )
