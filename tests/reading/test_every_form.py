"""The same report gives the same words in each form, and its highlights land on them."""

import io

import docx
import numpy as np
import pymupdf
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from annotator.domain.reading import Legibility, PageSource
from annotator.reading.ocr.engines import ENGINE_VARIABLE
from tests.reading.forms import (
    REPORT,
    bilevel,
    lines,
    picture,
    printed,
    read,
    saved,
    scanned,
    shown_in_box,
)


def tilted(degrees):
    return scanned(picture().rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255))


def rotated(pdf, rotation, crop=False):
    if crop:
        pdf[0].set_cropbox(pymupdf.Rect(30, 45, 560, 500))
    pdf[0].set_rotation(rotation)
    return pdf


def fax(dpi=(204, 98)):
    image = bilevel(picture(printed(size=12), dpi=204).resize((1728, 1078), Image.Resampling.BOX))
    return saved(image, "TIFF", dpi=dpi, compression="group3")


def phone_photo():
    page = picture(dpi=260).rotate(2, Image.Resampling.BICUBIC, fillcolor=255)
    light = np.linspace(0.4, 0.95, page.width) * np.linspace(1, 0.8, page.height)[:, None]
    grain = np.random.default_rng(0).normal(0, 3, light.shape)
    grey = (np.asarray(page.filter(ImageFilter.GaussianBlur(1))) * 0.8 + 40) * light + grain
    exif = Image.Exif()
    exif[0x0112] = 6
    photo = Image.fromarray(grey.clip(0, 255).astype(np.uint8)).convert("RGB")
    return saved(photo.transpose(Image.Transpose.ROTATE_90), "JPEG", exif=exif, dpi=(72, 72))


def bordered():
    image = ImageOps.expand(picture(), (90, 40, 10, 200), fill=0)
    pen = ImageDraw.Draw(image)
    for top in (400, 1100, 1800):
        pen.ellipse((110, top, 165, top + 55), fill=0)
    for bar in range(70):
        pen.rectangle((1100 + 7 * bar, 90, 1101 + 7 * bar + bar % 3, 170), fill=0)
    return scanned(bilevel(image))


def transparent():
    ink = Image.new("RGBA", picture().size)
    ink.putalpha(ImageOps.invert(picture()))
    return saved(ink, "PNG", compress_level=1)


def under_a_wrong_layer():
    pdf = scanned()
    pdf[0].insert_text((60, 80), "No tumor is seen. 9.9 em", render_mode=3)
    return pdf


def wrongly_mapped():
    pdf = printed()
    table = pdf.get_new_xref()
    pdf.update_object(table, "<<>>")
    shift = b"1 begincodespacerange <00> <ff> endcodespacerange "
    shift += b"1 beginbfrange <61> <79> <0062> endbfrange"
    pdf.update_stream(table, b"begincmap " + shift + b" endcmap")
    pdf.xref_set_key(pdf[0].get_fonts()[0][0], "ToUnicode", f"{table} 0 R")
    assert "dbsdjopnb" in pymupdf.open(stream=pdf.tobytes())[0].get_text()
    return pdf


def word_document():
    document, file = docx.Document(), io.BytesIO()
    for line in REPORT.splitlines():
        document.add_paragraph(line)
    document.save(file)
    return file.getvalue()


OCR, LAYER, TYPESET = PageSource
FORMS = {
    "born digital": (printed, LAYER, 0),
    **{
        f"born digital, turned {turn}, cropped": (
            lambda turn=turn: rotated(printed(), turn, True),
            LAYER,
            -turn % 360,
        )
        for turn in (0, 90, 180, 270)
    },
    "scan": (scanned, OCR, 0),
    "scan, turned by the PDF and cropped": (lambda: rotated(scanned(), 90, True), OCR, 270),
    "scan, sideways": (lambda: tilted(90), OCR, 90),
    "scan, upside down and skewed": (lambda: tilted(181.5), OCR, 180),
    "scan, skewed a little": (lambda: tilted(-1.8), OCR, 0),
    "scan, skewed a lot": (lambda: tilted(7), OCR, 0),
    "scan, with borders, holes and a barcode": (bordered, OCR, 0),
    "scan, faint": (lambda: scanned(picture().point(lambda v: 175 + v * 80 // 255)), OCR, 0),
    "scan, small print": (lambda: scanned(picture(printed(size=4), dpi=400), dpi=400), OCR, 0),
    "scan, typewritten": (lambda: scanned(bilevel(picture(printed(font="cour", size=10)))), OCR, 0),
    "scan, under a wrong layer": (under_a_wrong_layer, OCR, 0),
    "a font mapped wrongly": (wrongly_mapped, OCR, 0),
    "CCITT TIFF": (lambda: saved(bilevel(picture()), "TIFF", compression="group4"), OCR, 0),
    "fax": (fax, OCR, 0),
    "fax that does not give its resolution": (lambda: fax(None), OCR, 0),
    "phone photo": (phone_photo, OCR, 0),
    "screenshot": (lambda: saved(picture(dpi=110).crop((70, 90, 720, 400)), "PNG"), OCR, 0),
    "transparent PNG": (transparent, OCR, 0),
    "16-bit PNG": (
        lambda: saved(Image.fromarray(np.asarray(picture(), np.uint16) * 250 + 900), "PNG"),
        OCR,
        0,
    ),
    "text": (REPORT.encode, TYPESET, 0),
    "DOCX": (word_document, TYPESET, 0),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_words_and_their_boxes(form):
    make, source, rotation = FORMS[form]
    data = made if isinstance(made := make(), bytes) else made.tobytes(deflate=True)
    reading = read(data)
    assert lines(reading.text) == lines(REPORT)
    assert [(p.source, p.rotation, p.legibility) for p in reading.pages] == [
        (source, rotation, Legibility.GOOD)
    ]
    assert [reading.text[word.start : word.end] for word in reading.words] == reading.text.split()
    assert (reading.identity.name, reading.identity.date) == ("Quill, Marta", "2026-03-24")
    assert "Sectioning" in shown_in_box(data, reading, "Sectioning")


@pytest.mark.parametrize(
    "form",
    [
        "scan, upside down and skewed",
        "scan, with borders, holes and a barcode",
        "a font mapped wrongly",
    ],
)
def test_pytesseract_reads_the_same(form, monkeypatch):
    monkeypatch.setenv(ENGINE_VARIABLE, "pytesseract")
    data = FORMS[form][0]().tobytes(deflate=True)
    reading = read(data)
    assert lines(reading.text) == lines(REPORT)
    assert "Sectioning" in shown_in_box(data, reading, "Sectioning")
