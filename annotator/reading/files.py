"""Any supported file to its readings."""

from collections.abc import Iterable
from contextlib import suppress

from annotator.domain.errors import UnreadableFile
from annotator.domain.reading import PageSource, Reading
from annotator.reading.assembly import assemble, pages_of
from annotator.reading.document import Document
from annotator.reading.formats import Format, is_paged, sniff
from annotator.reading.hl7_file import read_hl7
from annotator.reading.ocr.engines import line_engine
from annotator.reading.opening import open_document
from annotator.reading.page_text import PageText
from annotator.reading.pages import read_page
from annotator.reading.plain_text import read_text
from annotator.reading.tesseract import TesseractMissing


def read_file(data: bytes, name: str, password: str | None = None) -> list[Reading]:
    """One reading, or one for each report of an HL7 file. Raises UnreadableFile."""
    kind = sniff(data, name)
    if kind is Format.TEXT:
        return [read_text(data)]
    if kind is Format.HL7:
        return read_hl7(data, _read_attachment)
    if kind is Format.DOCX:
        from annotator.reading.docx_file import read_docx  # Slow to import, and seldom needed.

        return [read_docx(data, _read_attachment)]
    with open_document(data, password) as document:
        return [read_document(document)]


def read_document(document: Document) -> Reading:
    return assemble(read_pages(document, range(document.page_count)), document.warnings)


def read_pages(document: Document, numbers: Iterable[int]) -> list[PageText]:
    return [read_page(document, number) for number in numbers]


def reread_page(data: bytes, reading: Reading, number: int, rotation: int) -> Reading:
    """A new reading, in which that page is read by OCR at this rotation and no other."""
    if reading.pages[number].source is PageSource.TYPESET:
        raise UnreadableFile("This report came as text, so it has no scan to read again.")
    pages = pages_of(reading)
    with open_document(data) as document:
        pages[number] = read_page(document, number, rotation % 360)
        return assemble(pages, document.warnings)


def prepare() -> None:
    """Loads the engine ahead of the first page. If Tesseract is missing, that page will say so."""
    with suppress(TesseractMissing):
        line_engine()


def _read_attachment(data: bytes) -> Reading:
    if not is_paged(sniff(data)):
        raise UnreadableFile("it is not a PDF or an image")
    return read_file(data, "")[0]
