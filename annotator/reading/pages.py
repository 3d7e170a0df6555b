"""Reads one page, from its text layer where that can be trusted and otherwise by OCR."""

import math
import unicodedata

from annotator.domain.reading import Legibility, PageSource, Word
from annotator.reading.document import Document
from annotator.reading.layout import WIDE_GAP, arrange
from annotator.reading.ocr.page_reader import PageWords, read_scan
from annotator.reading.ocr.scan import Scan
from annotator.reading.page_image import Box
from annotator.reading.page_text import Line, PageText, Token, moved
from annotator.reading.text_layer import checked_layer
from annotator.reading.turning import turned_box, turned_size

_Size = tuple[float, float]


def read_page(document: Document, number: int, rotation: int | None = None) -> PageText:
    """Given a `rotation`, the page is read by OCR that way up, whatever layer it has."""
    scan = Scan.of(document, number)
    damaged = document.drew_in_part()
    layer = document.text_layer(number) if rotation is None else None
    found = checked_layer(layer, scan.turned(layer.rotation)) if layer else None
    source = PageSource.TEXT_LAYER if found else PageSource.OCR
    found = found or read_scan(scan, rotation)
    size = turned_size(document.size(number), found.rotation)
    lines = [_placed(line, found, size) for line in arrange(found.lines)]
    for note, box in document.notes(number):
        box = turned_box(box, found.rotation)
        lines += [[(" ", word, box, 100) for word in row.split()] for row in note.splitlines()]
    legibility = Legibility.POOR if damaged else found.legibility
    text, words = _joined(lines)
    return PageText(text, words, *size, source, found.rotation, legibility)


_Placed = tuple[str, str, Box, int]  # The space before a word, the word, its box and confidence.


def _placed(line: Line, found: PageWords, size: _Size) -> list[_Placed]:
    return [
        (_space(before, token), token.text, _box(token, found.skew, size), token.confidence)
        for before, token in zip([line[0], *line], line)
    ]


def _space(before: Token, token: Token) -> str:
    """A wide gap stays visible, since it parts the cells of a table."""
    return "   " if token.left - before.right > WIDE_GAP * min(before.height, token.height) else " "


def _box(token: Token, skew: float, size: _Size) -> Box:
    """Back on the skewed page, which is what the window shows, and in fractions of it."""
    width, height = size
    token = moved(token, skew, (width / 2, height / 2), (width / 2, height / 2))
    rise = abs(math.sin(skew)) * token.width / 2
    edges = token.left / width, (token.top - rise) / height, token.right / width
    left, top, right, bottom = (
        round(min(max(float(edge), 0.0), 1.0), 4)
        for edge in (*edges, (token.bottom + rise) / height)
    )
    return left, top, right, bottom


def _joined(lines: list[list[_Placed]]) -> tuple[str, tuple[Word, ...]]:
    parts: list[str] = []
    words = []
    length = 0
    for line in filter(None, lines):
        for position, (space, written, box, confidence) in enumerate(line):
            text = _printable(written)
            start = length + (len(space) if position else 0)
            parts.append(space + text if position else text)
            length = start + len(text)
            words.append(Word(start, length, 0, *box, confidence))
        parts.append("\n")
        length += 1
    return "".join(parts), tuple(words)


def _printable(word: str) -> str:
    if word.isascii() and word.isprintable():
        return word
    composed = unicodedata.normalize("NFC", word).replace("\xad", "-")
    return "".join(letter if letter.isprintable() else "•" for letter in composed)
