"""What PDFs and image files have in common: pages that can be drawn."""

from abc import ABC, abstractmethod
from typing import Self

from msgspec import Struct
from PIL import Image

from annotator.reading.page_image import WHOLE_PAGE, Box
from annotator.reading.page_text import Line


class TextLayer(Struct, frozen=True):
    """A born-digital page's words, in points on the page turned upright by `rotation`."""

    lines: list[Line]
    rotation: int


class Document(ABC):
    page_count: int
    warnings: tuple[str, ...] = ()

    @abstractmethod
    def size(self, number: int) -> tuple[float, float]:
        """In points, as the file shows the page."""

    @abstractmethod
    def render(
        self, number: int, width: int, height: int, crop: Box = WHOLE_PAGE, colour: bool = False
    ) -> Image.Image:
        """The part of the page within `crop`, in fractions, at exactly this size in pixels."""

    @abstractmethod
    def close(self) -> None: ...

    def text_layer(self, number: int) -> TextLayer | None:
        """None for a scanned page, whose layer is someone else's OCR or is wrong."""
        return None

    def drew_in_part(self) -> bool:
        """Whether damage kept some of the page last rendered from being drawn."""
        return False

    def notes(self, number: int) -> list[tuple[str, Box]]:
        """Typed text that the page shows only as an icon or in part, and where, in fractions."""
        return []

    def unlocked(self) -> bytes | None:
        """A copy that needs no password, if this needed one."""
        return None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
