"""A page's image made ready to read: evenly lit, upright, level and at a good resolution."""

import math
from functools import cached_property

from PIL import Image, ImageOps

from annotator.reading.document import Document
from annotator.reading.ocr.engines import DPI
from annotator.reading.ocr.ink import Marks, evenly_lit, find_marks, without_rules
from annotator.reading.ocr.lines import PrintedLine, find_lines, letters_among, skew_of
from annotator.reading.page_text import Line, moved
from annotator.reading.turning import turned

_LETTER_PIXELS = 15  # Ordinary print at 200 dpi.
_LETTER_RANGE = (9, 30)
_USUAL_SIDE, _LONGEST_SIDE = 2_900, 4_400
_MOST_MARKS = 60_000  # A page of small print has 10,000. More are halftone dots or noise.
_STEEP = math.radians(2.5)  # Below this, lines are straightened one by one as they are cut out.


class Scan:
    """One way up of a page. Lines of print may still slope a little in `image`."""

    def __init__(self, image: Image.Image, scale: float, marks: Marks | None = None) -> None:
        self.original = image
        self.scale = scale  # Pixels a point.
        self.all_marks = find_marks(image) if marks is None else marks
        self.letter_height = self.all_marks.letter_height() or _LETTER_PIXELS

    @classmethod
    def of(cls, document: Document, number: int) -> "Scan":
        """Drawn again, larger or smaller, where the letters are of an unusual size."""
        side = max(document.size(number))
        scan = cls._drawn(document, number, min(DPI / 72, _USUAL_SIDE / side))
        if _LETTER_RANGE[0] <= scan.letter_height <= _LETTER_RANGE[1]:
            return scan
        wanted = scan.scale * _LETTER_PIXELS / scan.letter_height
        return cls._drawn(document, number, min(max(wanted, scan.scale / 3), _LONGEST_SIDE / side))

    @classmethod
    def _drawn(cls, document: Document, number: int, scale: float) -> "Scan":
        width, height = (max(8, round(side * scale)) for side in document.size(number))
        return cls(evenly_lit(document.render(number, width, height)), scale)

    def turned(self, rotation: int) -> "Scan":
        return Scan(turned(self.original, rotation), self.scale) if rotation else self

    def negative(self) -> "Scan":
        return Scan(ImageOps.invert(self.original), self.scale)

    @cached_property
    def dark_share(self) -> float:
        return int(self.all_marks.area.sum()) / (self.original.width * self.original.height)

    @cached_property
    def skew(self) -> float:
        """In radians, clockwise."""
        return math.atan(skew_of(letters_among(self.all_marks[:_MOST_MARKS])))

    @cached_property
    def image(self) -> Image.Image:
        image, marks = self.original, self.all_marks
        if abs(self.skew) > _STEEP:
            degrees = math.degrees(self.skew)
            image = image.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
            marks = find_marks(image)
        return without_rules(image, marks, self.letter_height)

    @cached_property
    def marks(self) -> Marks:
        marks = self.all_marks if self.image is self.original else find_marks(self.image)
        return marks[(-marks.area).argsort(kind="stable")[:_MOST_MARKS]]

    @cached_property
    def letters(self) -> Marks:
        return letters_among(self.marks)

    def lines(self, letters: Marks | None = None) -> list[PrintedLine]:
        letters = self.letters if letters is None else letters
        return find_lines(self.marks, letters, math.tan(self._slant))

    def levelled(self, line: Line) -> Line:
        """From the image's pixels to points on the page as it would be without its skew."""
        centre = self.image.width / 2, self.image.height / 2
        target = self.original.width / 2, self.original.height / 2
        return [moved(token, -self._slant, centre, target, 1 / self.scale) for token in line]

    @property
    def _slant(self) -> float:
        return 0.0 if abs(self.skew) > _STEEP else self.skew
