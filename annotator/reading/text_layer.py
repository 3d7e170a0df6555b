"""Checks a born-digital page's text against what the page shows, and adds what it leaves out."""

import numpy as np
from PIL import Image
from rapidfuzz import fuzz

from annotator.domain.reading import Legibility
from annotator.reading.document import TextLayer
from annotator.reading.ocr.engines import line_engine
from annotator.reading.ocr.legibility import clear_share, judge, outside
from annotator.reading.ocr.page_reader import PageWords
from annotator.reading.ocr.scan import Scan
from annotator.reading.page_text import Line, Token, mean_confidence, moved
from annotator.reading.tesseract import TesseractMissing

_SPOT_CHECKS = 3
_ORIGIN = (0.0, 0.0)


def checked_layer(layer: TextLayer, scan: Scan) -> PageWords | None:
    """None where the layer is wrong, and the page needs OCR. `scan` is already upright."""
    shown = _shown([_scaled(line, scan.scale) for line in layer.lines], scan.original)
    tokens = [token for line in shown for token in line]
    if not tokens or _is_unmapped(tokens) or abs(scan.skew) > 0.02:
        return None
    pictured: list[Line] = []
    try:
        if not _agrees(tokens, scan):
            return None
        if lines := scan.lines(outside(scan.letters, tokens, scan.image.size)):
            pictured = line_engine()(scan.image, [line for line in lines[:500] if line.letters > 2])
    except TesseractMissing:
        pass  # The layer is then the best that can be had, and unread ink is still noticed.
    pictured = [line for line in pictured if mean_confidence(line) > 70 and _is_new(line, tokens)]
    legibility = judge(scan, shown + pictured)
    lines_in_points = [_scaled(line, 1 / scan.scale) for line in shown + pictured]
    return PageWords(
        lines_in_points,
        layer.rotation,
        legibility=legibility if legibility is Legibility.UNREAD_INK else Legibility.GOOD,
    )


def _scaled(line: Line, scale: float) -> Line:
    return [moved(token, 0, _ORIGIN, _ORIGIN, scale) for token in line]


def _shown(lines: list[Line], image: Image.Image) -> list[Line]:
    """Leaves out words that are hidden, blacked out, or printed twice to look bold."""
    grey = np.asarray(image)
    seen: dict[str, Token] = {}
    kept: list[Line] = []
    for line in lines:
        kept.append([])
        for token in line:
            twin = seen.get(token.text)
            if twin and abs(twin.left - token.left) + abs(twin.top - token.top) < token.height / 5:
                continue
            seen[token.text] = token
            inset = 0.15 * token.height
            edges = token.left, token.top + inset, token.right + 1, token.bottom - inset + 1
            left, top, right, bottom = (max(0, round(edge)) for edge in edges)
            patch = grey[top:bottom, left : max(right - 2, left + 1)]
            if patch.size and int(patch.max()) - int(patch.min()) > 24:
                kept[-1].append(token)
    return [line for line in kept if line]


def _is_unmapped(tokens: list[Token]) -> bool:
    """A lone odd character is a bullet; one inside a word is a letter that was lost."""
    words = [token.text for token in tokens if len(token.text) > 1]
    return any("\ufffd" in word or not word[1:].isprintable() for word in words)


def _agrees(tokens: list[Token], scan: Scan) -> bool:
    """A font can map its letters to anything, and only reading the page shows it."""
    longest = sorted(scan.lines(), key=lambda line: -line.letters)[:_SPOT_CHECKS]
    for read in line_engine()(scan.image, longest):
        under = [token for token in tokens if any(_overlap(token, word) for word in read)]
        if under and clear_share([read]) > 0.7:
            stated = "".join(token.text for token in sorted(under, key=lambda token: token.left))
            if fuzz.partial_ratio("".join(word.text for word in read), stated) < 75:
                return False
    return True


def _overlap(token: Token, word: Token) -> bool:
    return (
        token.left < word.right
        and word.left < token.right
        and token.top < (word.top + word.bottom) / 2 < token.bottom
    )


def _is_new(line: Line, tokens: list[Token]) -> bool:
    return not any(_overlap(token, word) for word in line for token in tokens)
