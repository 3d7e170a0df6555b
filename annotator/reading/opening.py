"""Opens a file that has pages of its own."""

from annotator.reading.document import Document
from annotator.reading.formats import Format, sniff
from annotator.reading.images import ImageFile
from annotator.reading.pdf import Pdf


def open_document(data: bytes, password: str | None = None) -> Document:
    return ImageFile(data) if sniff(data) is Format.IMAGE else Pdf(data, password)
