"""The two ways to read the lines that were found: both use the installed Tesseract's network."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from PIL import Image, ImageDraw

from annotator.reading.ocr.language_data import OtherNetwork, parse_language_data
from annotator.reading.ocr.line_reader import LineReader
from annotator.reading.ocr.lines import PrintedLine
from annotator.reading.page_text import Line
from annotator.reading.tesseract import Mode, installation, recognise

ENGINE_VARIABLE = "ANNOTATOR_OCR_ENGINE"
DPI = 200

LineEngine = Callable[[Image.Image, Sequence[PrintedLine]], list[Line]]


def line_engine() -> LineEngine:
    """Batched in this process where the language data allows it, else through pytesseract."""
    english = installation().english
    if os.environ.get(ENGINE_VARIABLE) == "pytesseract":
        return read_with_program
    return _batched(english)


def read_with_program(image: Image.Image, lines: Sequence[PrintedLine]) -> list[Line]:
    """Tesseract sees only the lines, since borders and barcodes make it lose whole pages."""
    if not lines:
        return []
    mask = Image.new("1", image.size)
    pen = ImageDraw.Draw(mask)
    for line in lines:
        ends = line.left - line.height / 4, line.right + line.height / 4
        above = [(x, line.baseline_at(x) - 1.3 * line.height) for x in ends]
        below = [(x, line.baseline_at(x) + 0.45 * line.height) for x in reversed(ends)]
        pen.polygon([*above, *below], fill=1)
    return recognise(Image.composite(image, Image.new("L", image.size, 255), mask), Mode.BLOCK, DPI)


@cache
def _batched(english: Path) -> LineEngine:
    try:
        return LineReader(parse_language_data(english.read_bytes())).read
    except (OSError, OtherNetwork):
        return read_with_program
