"""One page's words, before the pages are joined into a reading."""

import math
from collections.abc import Iterable

from msgspec import Struct

from annotator.domain.reading import Legibility, PageSource, Word


class Token(Struct, frozen=True, gc=False):
    """A word and its box: in pixels during OCR and in points after it."""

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
Point = tuple[float, float]


def moved(token: Token, angle: float, centre: Point, target: Point, scale: float = 1) -> Token:
    """Its middle turned clockwise about `centre`, which goes to `target`, and then all scaled."""
    x = (token.left + token.right) / 2 - centre[0]
    y = (token.top + token.bottom) / 2 - centre[1]
    cos, sin = math.cos(angle), math.sin(angle)
    x, y = (target[0] + x * cos - y * sin) * scale, (target[1] + x * sin + y * cos) * scale
    across, down = token.width * scale / 2, token.height * scale / 2
    return Token(token.text, x - across, y - down, x + across, y + down, token.confidence)


def letter_count(tokens: Iterable[Token]) -> int:
    return sum(len(token.text) for token in tokens)


def mean_confidence(line: Line) -> float:
    return sum(token.confidence * len(token.text) for token in line) / max(1, letter_count(line))


class PageText(Struct, frozen=True):
    """The words' offsets count from the start of this page."""

    text: str
    words: tuple[Word, ...]
    width: float
    height: float
    source: PageSource
    rotation: int = 0
    legibility: Legibility = Legibility.GOOD
