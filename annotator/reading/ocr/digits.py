"""Holds a number against its ink, for the two slips that the network makes with confidence.

It passes over a faint decimal point, and takes a sans-serif 1 for a 4. Either changes a size.
"""

import re

import numpy as np
from PIL import Image

from annotator.reading.ocr.ink import INK_BELOW
from annotator.reading.ocr.lines import PrintedLine
from annotator.reading.page_text import Token

_NUMBER = re.compile(r"(\d{1,3}(?:\.\d\d?)?)(?:[cm]m|x)?[.,;]?", re.IGNORECASE)
# In heights of a capital.
_DIGIT_FROM = 0.7
_POINT_UP_TO = 0.3
_OFF_BASELINE = 0.15
_ROOM_FOR_A_POINT = 0.33
_ONE_UP_TO = 0.47  # Wide, for its own height. A 4 is over 0.55, even in a narrow font.


def as_printed(image: Image.Image, line: PrintedLine, word: Token) -> str:
    """The word's text, changed only where the marks on the page plainly differ from it."""
    if not (match := _NUMBER.fullmatch(word.text)):
        return word.text
    number = match[1]
    if "4" not in number and (len(number) == 1 or "." in number):
        return word.text
    digits = iter(number.replace(".", ""))
    count = len(number.replace(".", ""))
    printed, shapes = "", _shapes(image, line, word)
    for at, (kind, _, _) in enumerate(shapes):
        if kind.endswith("digit"):
            digit = next(digits)
            printed += "1" if digit == "4" and kind == "narrow digit" else digit
            if len(printed.replace(".", "")) == count:
                agrees = printed.find(".") == number.find(".") or "." not in number
                return printed + word.text[match.end(1) :] if agrees else word.text
        elif kind == "point" and printed.isdigit() and at + 1 < len(shapes):
            printed += "." * (shapes[at + 1][1] - shapes[at - 1][2] >= _ROOM_FOR_A_POINT)
        else:
            break
    return word.text


def _shapes(image: Image.Image, line: PrintedLine, word: Token) -> list[tuple[str, float, float]]:
    """From left to right, what each patch of ink could be, and its edges."""
    size, base = line.height, line.baseline_at((word.left + word.right) / 2)
    top = round(base - 1.1 * size)
    margin = round(size)  # A word's box can cut through a digit.
    box = round(word.left) - margin, top, round(word.right) + margin, round(base + 0.25 * size)
    ink = np.asarray(image.crop(box)) < INK_BELOW
    edges = np.flatnonzero(np.diff(ink.any(0), prepend=False, append=False))
    shapes = []
    for left, right in edges.reshape(-1, 2).tolist():
        if right <= margin or left >= ink.shape[1] - margin:
            continue
        patch = ink[:, left:right]
        rows = np.flatnonzero(patch.any(1))
        first, last = rows[0], rows[-1] + 1
        low = abs(top + last - base) <= _OFF_BASELINE * size
        if low and len(rows) == last - first > _DIGIT_FROM * size and right - left < size:
            kind = "narrow digit" if right - left < _ONE_UP_TO * len(rows) else "digit"
        elif low and max(last - first, right - left) <= _POINT_UP_TO * size and patch.sum() >= 3:
            kind = "point"
        else:
            kind = "other"
        shapes.append((kind, left / size, right / size))
    return shapes
