"""Which words to believe, and whether they account for the page's ink."""

import re
from collections.abc import Iterable

import numpy as np

from annotator.domain.reading import Legibility
from annotator.reading.ocr.ink import Marks
from annotator.reading.ocr.scan import Scan
from annotator.reading.page_text import Line, Token, letter_count, mean_confidence

_CLEAR_LINE = 80
_POSSIBLE_LINE = 52
_SURE_WORD = 88
_MEASUREMENT = re.compile(r"\d ?[cm]m\b|^\S{2,4} ?cm$|^\d\d?\.\d(?:.{0,4}m)?$")
_GRID = 4  # Pixels to a cell, when marks are matched with boxes.
# Amounts of ink, in letters.
_STRAY_INK = 12
_MUCH_INK = 500


def believable(line: Line) -> bool:
    """Specks, punch holes and pen strokes come back as a few doubtful characters."""
    if _MEASUREMENT.search(" ".join(token.text for token in line)):
        return True  # However doubtful, it is for a person to check.
    characters = [each for token in line for each in token.text if each.isalnum()]
    if len(characters) == 1 and characters[0].isalpha():
        return mean_confidence(line) >= 70
    return bool(characters) and (
        mean_confidence(line) >= _POSSIBLE_LINE or any(map(_is_sure, line))
    )


def clear_words(lines: Iterable[Line]) -> list[Token]:
    return [
        token
        for line in lines
        for clear in [letter_count(line) > 2 and mean_confidence(line) >= _CLEAR_LINE]
        for token in line
        if clear or _is_sure(token)
    ]


def clear_share(lines: list[Line]) -> float:
    return letter_count(clear_words(lines)) / max(1, sum(map(letter_count, lines)))


def outside(marks: Marks, tokens: Iterable[Token], size: tuple[int, int]) -> Marks:
    """The marks whose middles lie in none of the boxes."""
    covered = np.zeros((size[1] // _GRID + 1, size[0] // _GRID + 1), bool)
    for token in tokens:
        edges = token.left, token.top, token.right + _GRID, token.bottom + _GRID
        left, top, right, bottom = (max(0, int(edge / _GRID)) for edge in edges)
        covered[top:bottom, left:right] = True
    rows, columns = (marks.top + marks.bottom) // 2, (marks.left + marks.right) // 2
    return marks[~covered[rows // _GRID, columns // _GRID]]


def judge(scan: Scan, lines: list[Line]) -> Legibility:
    """`lines` are all that was read, in the pixels of the scan's image."""
    clear = clear_words(lines)
    read = letter_count(clear)
    unread = _writing(outside(scan.marks, clear, scan.image.size), scan.letter_height)
    if read + unread < _STRAY_INK and not read:
        return Legibility.POOR if scan.dark_share > 0.25 else Legibility.BLANK
    doubtful = (
        sum(letter_count(line) for line in lines if mean_confidence(line) >= _POSSIBLE_LINE) - read
    )
    if doubtful > max(read, _STRAY_INK / 2):
        return Legibility.POOR
    if unread > _MUCH_INK or unread > max(read / 2, _STRAY_INK):
        return Legibility.UNREAD_INK
    return Legibility.GOOD


def _is_sure(token: Token) -> bool:
    return token.confidence >= _SURE_WORD and len(token.text) > 3


def _writing(marks: Marks, letter_height: float) -> float:
    """About how many letters the marks would make, leaving out specks, bars, frames and blots."""
    width, height = marks.width, marks.height
    strokes = (height > 0.6 * letter_height) & (height < 15 * letter_height)
    strokes &= (width > 0.3 * height) & (marks.area < 0.65 * width * height)
    return float(np.minimum(width / np.maximum(height / 2, letter_height), 8)[strokes].sum())
