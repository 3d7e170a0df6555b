"""Draws a report as a searchable PDF. Runs in a worker, as all use of PyMuPDF does.

Scans are drawn afresh, not copied: the original may hold other patients' pages, someone else's
OCR or scripts, and may lie on its side.
"""

import io
from collections.abc import Sequence
from typing import Any

import pymupdf
from PIL import Image, ImageChops, ImageColor

from annotator.domain.progress import OnProgress, Progress
from annotator.domain.reading import PageSource, Reading
from annotator.domain.word_boxes import line_boxes
from annotator.exchange.pdf_summary import STYLE, Highlight, Summary
from annotator.reading.drawing import draw_page
from annotator.reading.page_image import words_on
from annotator.reading.typesetting import FONT_SIZE, PAGE_HEIGHT, PAGE_WIDTH

DPI = 200
_MARGIN = 48
_INVISIBLE = 3  # PDF's rendering mode for text that can only be searched and selected.


def highlighted_pdf(
    reading: Reading,
    sources: Sequence[tuple[bytes, Reading, int]],
    summary: Summary,
    progress: OnProgress,
) -> bytes:
    """`sources` has, for each page, what `draw_page` takes."""
    with pymupdf.open(stream=_summary_pages(summary.html), filetype="pdf") as pdf:
        first = pdf.page_count
        for number, (data, source, page_number) in enumerate(sources):
            progress(Progress("Drawing pages", number, len(sources)))
            size = reading.pages[number]
            page = pdf.new_page(width=size.width, height=size.height)
            typeset = source.pages[page_number].source is PageSource.TYPESET
            if not typeset:
                page.insert_image(page.rect, stream=_picture(data, source, page_number, size.band))
            _write_words(page, reading, number, typeset)
        for highlight in summary.highlights if sources else ():
            _highlight(pdf, first, reading, highlight)
        pdf.set_toc([[1, "Summary", 1], *[[1, "Report", first + 1]] * bool(sources)])
        pdf.set_metadata({"title": "Pathology report summary"})
        pdf.subset_fonts()
        return pdf.tobytes(garbage=3, deflate=True)


def _summary_pages(html: str) -> bytes:
    paper, pages = pymupdf.Rect(0, 0, PAGE_WIDTH, PAGE_HEIGHT), io.BytesIO()
    inside = paper + (_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
    writer = pymupdf.DocumentWriter(pages)
    pymupdf.Story(html, STYLE).write(writer, lambda *_: (paper, inside, None))
    writer.close()
    return pages.getvalue()


def _picture(data: bytes, source: Reading, number: int, band: tuple[float, float]) -> bytes:
    """Outside the band, the page is another report's, and is left white."""
    drawn = draw_page(data, source, number, round(source.pages[number].width * DPI / 72))
    image = Image.frombytes("RGB", (drawn.width, drawn.height), drawn.rgb)
    top, bottom = (round(edge * image.height) for edge in band)
    for start, end in ((0, top), (bottom, image.height)):
        image.paste("white", (0, start, image.width, end))
    grey = image.convert("L")
    if ImageChops.difference(image, grey.convert("RGB")).getbbox() is None:
        image = grey
    file = io.BytesIO()
    image.save(file, "JPEG", quality=75)
    return file.getvalue()


def _write_words(page: Any, reading: Reading, number: int, visible: bool) -> None:
    """On a scan, the words of a line share a baseline, so that a phrase can be found."""
    width, height = page.rect.width, page.rect.height
    writer, font = pymupdf.TextWriter(page.rect), pymupdf.Font("cour" if visible else "helv")
    baseline, end = 0.0, -1
    for word in words_on(reading, number):
        text = reading.text[word.start : word.end]
        if visible:
            size, baseline = FONT_SIZE, word.top * height + 0.8 * FONT_SIZE
        else:
            tall = (word.bottom - word.top) * height
            if (
                end < 0
                or "\n" in reading.text[end : word.start]
                or abs(baseline - word.bottom * height) > tall
            ):
                baseline = word.bottom * height - 0.1 * tall
            wide = (word.right - word.left) * width / (font.text_length(text, 1) or 1)
            size = max(min(wide, 2 * tall), 1)
        writer.append((word.left * width, baseline), f"{text} ", font=font, fontsize=size)
        end = word.end
    writer.write_text(page, render_mode=0 if visible else _INVISIBLE)


def _highlight(pdf: Any, first: int, reading: Reading, highlight: Highlight) -> None:
    by_page: dict[int, list[Any]] = {}
    for number, box in line_boxes(reading.words, highlight.span):
        size = reading.pages[number]
        rect = pymupdf.Rect(box) * pymupdf.Matrix(size.width, size.height)
        by_page.setdefault(number, []).append(rect + (0, -1, 0, 1))
    for number, rects in by_page.items():
        page = pdf[first + number]
        note = page.add_highlight_annot(rects)
        note.set_colors(stroke=[part / 255 for part in ImageColor.getrgb(highlight.colour)])
        note.set_info(content=highlight.label)
        note.update()
