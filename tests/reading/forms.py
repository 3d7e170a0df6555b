"""One fictional report, in each form that a registry receives."""

import io

import pymupdf
from PIL import Image

from annotator.reading.drawing import draw_page
from annotator.reading.files import read_file

REPORT = """\
Lakeside General Hospital
Patient: Quill, Marta
MRN: 4471902
Collected: 03/24/2026
FINAL DIAGNOSIS:
Left breast, upper outer quadrant, lumpectomy:
Invasive ductal carcinoma, grade 2, measuring 1.8 cm.
The margins are free of tumor.
GROSS DESCRIPTION:
Received fresh is a piece of fatty tissue measuring 6.5 x 4.2 x 2.7 cm.
Sectioning shows a firm white mass near the deep margin.
"""


def printed(*pages, size=11, font="helv"):
    pdf = pymupdf.open()
    for text in pages or [REPORT]:
        page = pdf.new_page(width=612, height=792)
        page.insert_text((60, 80), text, fontname=font, fontsize=size, lineheight=1.35)
    return pdf


def picture(pdf=None, number=0, dpi=200):
    pixels = (pdf or printed())[number].get_pixmap(dpi=dpi, colorspace="gray")
    return Image.frombytes("L", (pixels.width, pixels.height), pixels.samples)


def bilevel(image):
    return image.point(lambda value: 255 * (value > 150), "1")


def as_form(pdf, scan):
    return scanned(picture(pdf).rotate(1, Image.Resampling.BICUBIC, fillcolor=255)) if scan else pdf


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def scanned(*images, dpi=200):
    pdf = pymupdf.open()
    for image in images or [picture()]:
        page = pdf.new_page(width=72 * image.width / dpi, height=72 * image.height / dpi)
        page.insert_image(page.rect, stream=saved(image, "PNG", compress_level=1))
    return pdf


def read(source, name="report", password=None):
    data = source if isinstance(source, bytes) else source.tobytes(deflate=True)
    (reading,) = read_file(data, name, password)
    return reading


def lines(text):
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def shown_in_box(data, reading, word_text):
    """What OCR makes of the drawn page under a word's highlight."""
    word = next(w for w in reading.words if reading.text[w.start : w.end] == word_text)
    box = word.left - 0.003, word.top - 0.002, word.right + 0.003, word.bottom + 0.002
    drawn = draw_page(data, reading, word.page, 160, box)
    paper = Image.new("L", (800, 600), 255)
    crop = Image.frombytes("RGB", (drawn.width, drawn.height), drawn.rgb).convert("L")
    paper.paste(crop.point(lambda value: min(255, value * 255 // crop.getextrema()[1])), (300, 280))
    return read(scanned(paper)).text.strip()
