"""The only module that uses PyMuPDF, which must be called from one thread at a time."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any

import pymupdf
from PIL import Image

from annotator.domain.errors import PasswordNeeded, UnreadableFile
from annotator.reading.document import Document, TextLayer
from annotator.reading.limits import MAX_PAGES, check_count, check_pixels
from annotator.reading.page_image import WHOLE_PAGE, Box, Sheet
from annotator.reading.page_text import Line, Token
from annotator.reading.turning import turned_box, turned_size
from annotator.reading.typesetting import FONT_SIZE

pymupdf.TOOLS.mupdf_display_errors(False)

_ERRORS = (RuntimeError, ValueError, IndexError, pymupdf.mupdf.FzErrorBase)
_SCANNED_SHARE = 0.5  # Of the page under images.
_TEXT_FLAGS = pymupdf.TEXT_MEDIABOX_CLIP  # Ligatures become letters; unmapped glyphs, U+FFFD.
# MuPDF draws what it can of a broken image, and only logs the rest.
_LOST_IMAGE = re.compile(r"(?i)truncated image|premature end|[cm]alloc|jpeg error|cannot find xobj")
_SHOWN = (0, 2)  # A field on the screen, whether or not it is printed.
_TICK_BOXES = [pymupdf.PDF_WIDGET_TYPE_CHECKBOX, pymupdf.PDF_WIDGET_TYPE_RADIOBUTTON]
_REPAIRED = "The PDF was damaged and has been repaired. Check that no page is missing."


class Pdf(Document):
    def __init__(self, source: bytes | Path, password: str | None = None) -> None:
        with _damage("it is a damaged or incomplete PDF"):
            given = "filename" if isinstance(source, Path) else "stream"
            self._pdf = pymupdf.open(filetype="pdf", **{given: source})
            self._locked = bool(self._pdf.is_encrypted)
            if self._locked and not self._pdf.authenticate(password or ""):
                wrong = "the password is wrong" if password else "it is locked with a password"
                raise PasswordNeeded(wrong)
            self.page_count = self._pdf.page_count
        if not self.page_count:
            raise UnreadableFile("it is a damaged or incomplete PDF, with no pages")
        check_count(self.page_count, MAX_PAGES, "pages")
        self.warnings = (_REPAIRED,) if self._pdf.is_repaired else ()
        self._open_page: Any = None

    def close(self) -> None:
        self._open_page = None
        self._pdf.close()
        _forget()

    def unlocked(self) -> bytes | None:
        return self._pdf.tobytes(encryption=pymupdf.PDF_ENCRYPT_NONE) if self._locked else None

    def size(self, number: int) -> tuple[float, float]:
        with self._page(number) as page:
            return page.rect.width, page.rect.height

    def render(
        self, number: int, width: int, height: int, crop: Box = WHOLE_PAGE, colour: bool = False
    ) -> Image.Image:
        with self._page(number) as page:
            return _render(page, width, height, crop, colour)

    def text_layer(self, number: int) -> TextLayer | None:
        with self._page(number) as page:
            if not page.get_fonts() and not page.first_annot and not page.first_widget:
                return None
            covered = sum(abs(pymupdf.Rect(image["bbox"])) for image in page.get_image_info())
            if covered > _SCANNED_SHARE * abs(page.rect):
                return None
            text = page.get_textpage(flags=_TEXT_FLAGS)
            rotation = _upright(page, text)
            if rotation is None:
                return None
            return TextLayer(_with_ticks(page, _lines(page, text, rotation), rotation), rotation)

    def drew_in_part(self) -> bool:
        return bool(_LOST_IMAGE.search(pymupdf.TOOLS.mupdf_warnings()))

    def notes(self, number: int) -> list[tuple[str, Box]]:
        with self._page(number) as page:
            notes = page.annots(types=[pymupdf.PDF_ANNOT_TEXT])
            found = [(note.info["content"], note.rect) for note in notes] + _overflowing(page)
            return [(text, _fractions(page, box)) for text, box in found]

    @contextmanager
    def _page(self, number: int) -> Iterator[Any]:
        with _damage(f"page {number + 1} of the PDF is damaged"):
            if self._open_page is None or self._open_page.number != number:
                _forget()
                page = self._pdf[number]
                for image in page.get_images():
                    check_pixels(image[2], image[3])
                self._open_page = page
            yield self._open_page


def render_typeset(sheet: Sheet, width: int, height: int, crop: Box) -> Image.Image:
    with pymupdf.open() as pdf:
        page = pdf.new_page(width=sheet.page.width, height=sheet.page.height)
        writer, font = pymupdf.TextWriter(page.rect), pymupdf.Font("cour")
        for text, left, top in sheet.words:
            origin = left * sheet.page.width, top * sheet.page.height + 0.8 * FONT_SIZE
            writer.append(origin, text, font=font, fontsize=FONT_SIZE)
        writer.write_text(page)
        return _render(page, width, height, crop, colour=True)


@contextmanager
def _damage(cause: str) -> Iterator[None]:
    try:
        yield
    except _ERRORS:
        raise UnreadableFile(cause) from None


def _forget() -> None:
    """MuPDF keeps decoded images up to 256 MB, and PyMuPDF keeps every warning."""
    pymupdf.TOOLS.store_shrink(100)
    pymupdf.TOOLS.reset_mupdf_warnings()


def _render(page: Any, width: int, height: int, crop: Box, colour: bool) -> Image.Image:
    clip = pymupdf.Rect(crop) * pymupdf.Matrix(page.rect.width, page.rect.height)
    matrix = pymupdf.Matrix(1, 0, 0, 1, -clip.x0, -clip.y0)
    matrix *= pymupdf.Matrix(width / clip.width, height / clip.height)
    pixels = page.get_pixmap(matrix=matrix, clip=clip, colorspace="rgb" if colour else "gray")
    image = Image.frombytes("RGB" if colour else "L", (pixels.width, pixels.height), pixels.samples)
    return image if image.size == (width, height) else image.resize((width, height))


def _fractions(page: Any, box: Any) -> Box:
    """PyMuPDF gives positions on the page before its own rotation, yet draws it after."""
    shown = pymupdf.Rect(box) * page.rotation_matrix
    width, height = page.rect.width, page.rect.height
    return shown.x0 / width, shown.y0 / height, shown.x1 / width, shown.y1 / height


def _overflowing(page: Any) -> list[tuple[str, Any]]:
    """Answers too long for their form fields, which show only the part that fits."""
    fields = page.widgets(types=[pymupdf.PDF_WIDGET_TYPE_TEXT])
    answers = [
        (f.field_value, f.rect) for f in fields if f.field_value and f.field_display in _SHOWN
    ]
    printed = _letters(page.get_text(flags=_TEXT_FLAGS)) if answers else ""
    return [(answer, box) for answer, box in answers if _letters(answer) not in printed]


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text)


def _with_ticks(page: Any, lines: list[Line], rotation: int) -> list[Line]:
    """A form's tick is a letter in a symbol font, and would be read as "3" or "4"."""
    width, height = turned_size((page.rect.width, page.rect.height), rotation)
    ticks = []
    for field in page.widgets(types=_TICK_BOXES):
        left, top, right, bottom = turned_box(_fractions(page, field.rect), rotation)
        sign = "☐" if page.parent.xref_get_key(field.xref, "AS")[1] in ("/Off", "null") else "☒"
        ticks.append(Token(sign, left * width, top * height, right * width, bottom * height))
    if not ticks:
        return lines
    words = [
        [t for t in line if len(t.text) > 1 or not any(_holds(b, t) for b in ticks)]
        for line in lines
    ]
    return [line for line in words if line] + [[tick] for tick in ticks]


def _holds(box: Token, token: Token) -> bool:
    across, down = (token.left + token.right) / 2, (token.top + token.bottom) / 2
    return box.left < across < box.right and box.top < down < box.bottom


def _upright(page: Any, text: Any) -> int | None:
    """The turn under which most of the text reads from left to right. None with no text."""
    turns = {(1, 0): 0, (0, -1): 90, (-1, 0): 180, (0, 1): 270}
    letters: Counter[int] = Counter()
    for block in text.extractDICT()["blocks"]:
        for line in block.get("lines", ()):
            turn = turns.get((round(line["dir"][0]), round(line["dir"][1])), page.rotation)
            letters[turn] += sum(len(span["text"].strip()) for span in line["spans"])
    return (letters.most_common(1)[0][0] - page.rotation) % 360 if letters.total() else None


def _lines(page: Any, text: Any, rotation: int) -> list[Line]:
    width, height = turned_size((page.rect.width, page.rect.height), rotation)
    across, down = turned_size((page.rect.width, page.rect.height), page.rotation)
    turn = page.rotation + rotation
    lines = []
    for _, words in groupby(text.extractWORDS(), lambda word: word[5:7]):
        line = []
        for x0, y0, x1, y1, word, *_ in words:
            box = turned_box((x0 / across, y0 / down, x1 / across, y1 / down), turn)
            line.append(
                Token(word, box[0] * width, box[1] * height, box[2] * width, box[3] * height)
            )
        lines.append(line)
    return lines
