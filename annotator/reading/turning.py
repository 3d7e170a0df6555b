"""Quarter turns of a page, always in clockwise degrees."""

from PIL import Image

from annotator.reading.document import Document
from annotator.reading.page_image import WHOLE_PAGE, Box

_TRANSPOSES = {
    90: Image.Transpose.ROTATE_270,
    180: Image.Transpose.ROTATE_180,
    270: Image.Transpose.ROTATE_90,
}


def turned(image: Image.Image, rotation: int) -> Image.Image:
    return image.transpose(_TRANSPOSES[rotation % 360]) if rotation % 360 else image


def turned_size(size: tuple[float, float], rotation: int) -> tuple[float, float]:
    return (size[1], size[0]) if rotation % 180 else size


def turned_box(box: Box, rotation: int) -> Box:
    """A box in fractions of the page, after the page is turned."""
    left, top, right, bottom = box
    for _ in range(rotation % 360 // 90):
        left, top, right, bottom = 1 - bottom, left, 1 - top, right
    return left, top, right, bottom


def render_turned(
    document: Document,
    number: int,
    rotation: int,
    size: tuple[int, int],
    crop: Box = WHOLE_PAGE,
    colour: bool = False,
) -> Image.Image:
    """`size` and `crop` are those of the turned page."""
    width, height = size[::-1] if rotation % 180 else size
    image = document.render(number, width, height, turned_box(crop, -rotation), colour)
    return turned(image, rotation)
