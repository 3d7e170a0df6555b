"""Page images for the window, in the space that a reading's word boxes use."""

import math

from annotator.domain.reading import Reading
from annotator.reading.opening import open_document
from annotator.reading.page_image import WHOLE_PAGE, Box, PageImage, Sheet, sheet_of
from annotator.reading.pdf import render_typeset
from annotator.reading.turning import render_turned

MAX_DRAWN_PIXELS = 30_000_000


def draw_page(
    data: bytes, reading: Reading, page: int, width: int, crop: Box = WHOLE_PAGE
) -> PageImage:
    return draw_sheet(data, sheet_of(reading, page), width, crop)


def draw_sheet(data: bytes, sheet: Sheet, width: int, crop: Box = WHOLE_PAGE) -> PageImage:
    """The image is `width` pixels wide, or less where it would pass MAX_DRAWN_PIXELS."""
    left, top = (min(max(edge, 0.0), 0.999) for edge in crop[:2])
    crop = left, top, min(max(crop[2], left + 0.001), 1), min(max(crop[3], top + 0.001), 1)
    shape = (crop[3] - top) * sheet.page.height / ((crop[2] - left) * sheet.page.width)
    width = max(1, min(width, int(math.sqrt(MAX_DRAWN_PIXELS / shape))))
    height = max(1, round(width * shape))
    if sheet.typeset:
        image = render_typeset(sheet, width, height, crop)
    else:
        with open_document(data) as document:
            rotation = sheet.page.rotation
            image = render_turned(document, sheet.number, rotation, (width, height), crop, True)
    return PageImage(width, height, image.tobytes())
