"""TIFF, PNG and JPEG files as pages."""

import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import ExifTags, Image, ImageOps

from annotator.domain.errors import UnreadableFile
from annotator.reading.document import Document
from annotator.reading.limits import MAX_PAGES, check_pixels
from annotator.reading.page_image import WHOLE_PAGE, Box

Image.MAX_IMAGE_PIXELS = None  # Checked here instead, for every page, with a plain message.

_ERRORS = (OSError, SyntaxError, ValueError, TypeError, EOFError, KeyError, struct.error)
_ASSUMED_LENGTH = 792.0  # Points, where the file's resolution is missing or a camera's default.
_KEPT_PIXELS = 5_000  # On the long side: 430 dpi on A4, more than reading or zooming needs.


class ImageFile(Document):
    def __init__(self, source: bytes | Path) -> None:
        with _damage():
            file = io.BytesIO(source) if isinstance(source, bytes) else source
            self._file = Image.open(file, formats=["TIFF", "PNG", "JPEG"])
            # Further frames of a JPEG or PNG are previews, depth maps or animation.
            self.page_count = self._count_frames() if self._file.format == "TIFF" else 1
        self._number = -1
        self._image = Image.new("L", (1, 1))
        self._size = (0.0, 0.0)

    def close(self) -> None:
        self._file.close()

    def size(self, number: int) -> tuple[float, float]:
        self._load(number)
        return self._size

    def render(
        self, number: int, width: int, height: int, crop: Box = WHOLE_PAGE, colour: bool = False
    ) -> Image.Image:
        self._load(number)
        image = self._image if colour else self._image.convert("L")
        across, down = image.size
        box = crop[0] * across, crop[1] * down, crop[2] * across, crop[3] * down
        image = image.resize((width, height), Image.Resampling.BICUBIC, box, reducing_gap=2)
        return image.convert("RGB") if colour else image

    def _count_frames(self) -> int:
        count = 0
        while True:
            try:
                self._file.seek(count)
            except EOFError:
                return count
            check_pixels(*self._file.size)
            count += 1
            if count > MAX_PAGES:
                raise UnreadableFile(
                    f"it has over {MAX_PAGES:,} pages; split it into smaller files"
                )

    def _load(self, number: int) -> None:
        if number == self._number:
            return
        with _damage():
            self._file.seek(number)
            check_pixels(*self._file.size)
            dpi = [float(value) for value in self._file.info.get("dpi", (0, 0))]
            if dpi[0] <= 1 and self._file.mode == "1" and _is_coarse_fax(*self._file.size):
                dpi = [204, 98]
            if self._file.getexif().get(ExifTags.Base.Orientation, 1) in (5, 6, 7, 8):
                dpi.reverse()
            image = _flattened(ImageOps.exif_transpose(self._file))
        self._size = _page_size(image.width, image.height, *dpi)
        image.thumbnail((_KEPT_PIXELS, _KEPT_PIXELS))
        self._image, self._number = image, number


@contextmanager
def _damage() -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Pillow's remarks on odd tags.
            yield
    except _ERRORS:
        raise UnreadableFile("it is a damaged or incomplete image") from None


def _flattened(image: Image.Image) -> Image.Image:
    """Grey or RGB, on white paper."""
    if image.mode.startswith("I"):  # Converting 16 bits would clip, not scale.
        return image.convert("I").point(lambda value: value * (1 / 256)).convert("L")
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(paper, image.convert("RGBA"))
    return image.convert("L" if image.mode in ("1", "L") else "RGB")


def _is_coarse_fax(width: int, height: int) -> bool:
    """Every fax is this wide, and a letter or A4 sheet at standard resolution about this tall."""
    return width == 1728 and 1000 < height < 1200


def _page_size(width: int, height: int, across: float, down: float) -> tuple[float, float]:
    """A fax's pixels are twice as tall as they are wide."""
    if not (across > 0 and down > 0 and 0.2 < across / down < 5):
        across = down = 1
    size = 72 * width / across, 72 * height / down
    scale = 1 if across > 72 and 200 < max(size) < 1300 else _ASSUMED_LENGTH / max(size)
    return size[0] * scale, size[1] * scale
