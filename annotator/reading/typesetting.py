"""Pages for text that has none. The font has one width, so placing words is plain arithmetic."""

import re
import unicodedata

from annotator.domain.reading import Page, PageSource, Word
from annotator.domain.text import Span

PAGE_WIDTH, PAGE_HEIGHT = 612.0, 792.0
FONT_SIZE = 10.0
_ADVANCE = 0.6 * FONT_SIZE  # Courier's.
_LEADING = 12.5
_MARGIN = 36.0
_COLUMNS = int((PAGE_WIDTH - 2 * _MARGIN) / _ADVANCE)
_ROWS = int((PAGE_HEIGHT - 2 * _MARGIN) / _LEADING)
_PIECE = re.compile(
    rf"(?P<word>\S{{1,{_COLUMNS // 2}}})|(?P<breaks>[\n\v\f\x85\u2028\u2029])|\t| +|\s"
)


def printed_pages(text: str) -> list[Span]:
    """The pages that form feeds mark, as in a report printed to a file."""
    starts = [0, *(feed.end() for feed in re.finditer("\f", text))]
    return [Span(start, end) for start, end in zip(starts, [*starts[1:], len(text)])]


def typeset(text: str) -> tuple[tuple[Page, ...], tuple[Word, ...]]:
    starts = [0]
    words: list[Word] = []
    row = column = 0
    for piece in _PIECE.finditer(text):
        if piece.lastgroup == "breaks":
            row, column = _ROWS if piece[0] == "\f" else row + 1, 0
        elif piece.lastgroup is None:
            column += 8 - column % 8 if piece[0] == "\t" else len(piece[0])
        else:
            cells = _cells(piece[0])
            if column + cells > _COLUMNS:
                row, column = row + 1, 0
            if row >= _ROWS:
                row = 0
                starts += [piece.start()] if words else []
            words.append(_placed(piece, len(starts) - 1, row, column, cells))
            column += cells
    pages = (
        Page(start, end, PAGE_WIDTH, PAGE_HEIGHT, PageSource.TYPESET)
        for start, end in zip(starts, [*starts[1:], len(text)])
    )
    return tuple(pages), tuple(words)


def _cells(word: str) -> int:
    if word.isascii():
        return len(word)
    return sum(2 if unicodedata.east_asian_width(letter) in ("W", "F") else 1 for letter in word)


def _placed(piece: re.Match[str], page: int, row: int, column: int, cells: int) -> Word:
    left, top = _MARGIN + column * _ADVANCE, _MARGIN + row * _LEADING
    return Word(
        piece.start(),
        piece.end(),
        page,
        round(left / PAGE_WIDTH, 4),
        round(top / PAGE_HEIGHT, 4),
        round((left + cells * _ADVANCE) / PAGE_WIDTH, 4),
        round((top + 1.1 * FONT_SIZE) / PAGE_HEIGHT, 4),
    )
