"""Where a span of the text lies on the pages."""

from bisect import bisect_right
from collections.abc import Sequence

from annotator.domain.reading import Word
from annotator.domain.text import Span

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in fractions of the page."""


def words_within(words: Sequence[Word], span: Span) -> Sequence[Word]:
    first = bisect_right(words, span.start, key=lambda word: word.end)
    last = bisect_right(words, span.end - 1, key=lambda word: word.start)
    return words[first:last]


def line_boxes(words: Sequence[Word], span: Span) -> list[tuple[int, Box]]:
    """A page and a box for each line that the span touches."""
    lines: list[tuple[int, Box]] = []
    for word in words_within(words, span):
        letter = (word.right - word.left) / max(word.end - word.start, 1)
        left = word.left + letter * max(span.start - word.start, 0)
        right = word.right - letter * max(word.end - span.end, 0)
        box = (left, word.top, right, word.bottom)
        if lines and lines[-1][0] == word.page:
            start, top, end, bottom = lines[-1][1]
            if word.top < bottom and word.bottom > top and left >= start:
                box = (start, min(top, word.top), max(end, right), max(bottom, word.bottom))
                lines.pop()
        lines.append((word.page, box))
    return lines
