"""Opens a file that has pages of its own."""

from pathlib import Path

from annotator.reading.document import Document
from annotator.reading.formats import HEAD_BYTES, Format, sniff
from annotator.reading.images import ImageFile
from annotator.reading.pdf import Pdf


def open_document(source: bytes | Path, password: str | None = None) -> Document:
    """From a path, only the pages that are asked for come into memory."""
    return ImageFile(source) if sniff(_head(source)) is Format.IMAGE else Pdf(source, password)


def _head(source: bytes | Path) -> bytes:
    if isinstance(source, bytes):
        return source
    with source.open("rb") as file:
        return file.read(HEAD_BYTES)
