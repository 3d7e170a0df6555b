import random

import numpy as np
import pymupdf
import pytest
from PIL import Image, ImageDraw, ImageOps

from annotator.domain.reading import Legibility, PageSource
from annotator.domain.text import Span
from annotator.reading.files import reread_page
from annotator.reading.rereading import carry_span
from tests.reading.forms import (
    REPORT,
    as_form,
    bilevel,
    lines,
    picture,
    printed,
    read,
    saved,
    scanned,
)

PAPER = Image.new("L", (1700, 2200), 255)
LEFT = """\
The specimen is received in formalin and is
made up of a length of colon with its fat
attached. On opening there is a raised mass
that lies well away from both of the ends
and does not reach the outer surface."""
RIGHT = """\
Sections show glands that invade through
the muscle and stop short of the serosa. No
vessel is involved and each of the twelve
lymph nodes that were found in the fat is
free of tumor on every level examined."""
TABLE = [
    ("Tumor site", "Sigmoid colon"),
    ("Tumor size", "3.4 cm"),
    ("Histologic type of the main tumor", "Adenocarcinoma with a mucinous part"),
    ("Perineural invasion", "None"),
    ("Nodes examined", "12"),
]


def scribbled(image, rows):
    pen, rng = ImageDraw.Draw(image), random.Random(0)
    for top in rows:
        for left in range(150, 1400, 210):
            stroke = [
                (left + 5 * n + rng.randint(-9, 9), top + rng.randint(0, 50)) for n in range(34)
            ]
            pen.line(stroke, fill=0, width=3, joint="curve")
    return image


def test_each_page_is_judged_on_its_own():
    pdf = printed("Born digital page about the colon.")
    pdf.insert_pdf(scanned(PAPER, picture(printed("Scanned page about the rectum."))))
    reading = read(pdf)
    assert [(page.source, page.legibility, page.quote(reading.text)) for page in reading.pages] == [
        (PageSource.TEXT_LAYER, Legibility.GOOD, "Born digital page about the colon.\n"),
        (PageSource.OCR, Legibility.BLANK, ""),
        (PageSource.OCR, Legibility.GOOD, "Scanned page about the rectum.\n"),
    ]


def test_a_tiff_has_a_page_for_each_frame():
    first, second = (bilevel(picture(printed(text))) for text in ("First sheet", "Second sheet"))
    reading = read(
        saved(first, "TIFF", save_all=True, append_images=[second], compression="group4")
    )
    assert [page.quote(reading.text) for page in reading.pages] == [
        "First sheet\n",
        "Second sheet\n",
    ]


@pytest.mark.parametrize("scan", [False, True])
@pytest.mark.parametrize("offset", [0, 7])
def test_two_columns_are_read_one_after_the_other(scan, offset):
    pdf = printed("A heading that runs right across both of the columns that are printed below it")
    pdf[0].insert_text((60, 120), LEFT, fontsize=11, lineheight=1.3)
    pdf[0].insert_text((300, 120 + offset), RIGHT, fontsize=11, lineheight=1.3)
    assert lines(read(as_form(pdf, scan)).text)[1:] == lines(LEFT) + lines(RIGHT)


@pytest.mark.parametrize("scan", [False, True])
def test_a_ruled_table_keeps_each_label_with_its_value(scan):
    pdf = printed("")
    for column, left in enumerate((60, 300)):  # Stored a column at a time, as many programs do.
        for row, cells in enumerate(TABLE):
            pdf[0].insert_text((left, 120 + 20 * row), cells[column], fontsize=11)
            pdf[0].draw_rect((left - 5, 106 + 20 * row, left + 235, 126 + 20 * row), width=0.7)
    rows = read(as_form(pdf, scan)).text.replace(" ", "").split()
    assert rows == ["".join(cells).replace(" ", "") for cells in TABLE]


def test_a_block_of_identity_in_two_columns_ends_before_the_report():
    left = "Patient: Quill, Marta\nMRN: 4471902\nDOB: 1961-04-02\nSex: F"
    right = "Accession: S26-1182\nCollected: 2026-03-24\nReceived: 2026-03-25\nWard: 4"
    pdf = printed(f"{left}\n\nSpecimens received\nA: Cecum\nB: Rectum")
    pdf[0].insert_text((300, 80), right, fontsize=11, lineheight=1.35)
    assert lines(read(pdf).text)[:9] == [*lines(left), *lines(right), "Specimens received"]


def test_a_heading_in_white_on_black_is_read():
    pdf = printed(REPORT)
    pdf[0].draw_rect((55, 300, 400, 320), fill=0)
    pdf[0].insert_text((150, 314), "MICROSCOPIC DESCRIPTION", color=1, fontname="hebo", fontsize=11)
    assert lines(read(as_form(pdf, True)).text)[-1] == "MICROSCOPIC DESCRIPTION"


def test_a_negative_is_read():
    assert lines(read(scanned(ImageOps.invert(picture()))).text) == lines(REPORT)


@pytest.mark.parametrize("scan", [False, True])
def test_form_fields_and_typed_annotations_are_read(scan):
    pdf = printed("Tumor size:\n\nThe report goes on below the field.")
    pdf = scanned(picture(pdf)) if scan else pdf
    field = pymupdf.Widget()
    field.field_type, field.field_name = pymupdf.PDF_WIDGET_TYPE_TEXT, "size"
    field.field_value, field.text_fontsize, field.rect = (
        "2.6 cm",
        11,
        pymupdf.Rect(125, 69, 220, 83),
    )
    page = pdf[0]
    page.add_widget(field)
    page.add_freetext_annot((60, 200, 400, 220), "Amended: the margin is involved", fontsize=11)
    page.add_text_annot((500, 400), "Check the side")
    assert lines(read(pdf).text) == [
        "Tumor size: 2.6 cm",
        "The report goes on below the field.",
        "Amended: the margin is involved",
        "Check the side",
    ]


def test_hidden_text_is_left_out_and_a_pasted_scan_is_read():
    pdf = printed("Outside report, as received:")
    pdf[0].insert_text((60, 400), "No tumor is seen", color=1)
    pdf[0].insert_text((60.2, 80), "Outside report, as received:", fontsize=11)
    pasted = picture().crop((100, 150, 1300, 700))
    pdf[0].insert_image((60, 100, 492, 298), stream=saved(pasted, "PNG"))
    assert lines(read(pdf).text) == ["Outside report, as received:", *lines(REPORT)]


@pytest.mark.parametrize(
    "make",
    [
        lambda: scribbled(PAPER.copy(), [300, 400]),
        lambda: scribbled(picture(), range(800, 1500, 90)),
        lambda: picture().reduce(7).resize(PAPER.size, Image.Resampling.BICUBIC),
        lambda: Image.new("L", PAPER.size, 0),
        lambda: bilevel(
            Image.fromarray(np.random.default_rng(0).integers(80, 255, (2200, 1700), np.uint8))
        ),
    ],
    ids=["handwritten", "half handwritten", "blurred", "black", "noise"],
)
def test_a_page_that_was_not_read_is_never_taken_for_a_blank_one(make):
    reading = read(scanned(make()))
    assert reading.unread_pages == [0]
    assert reading.warnings[0].startswith("Page 1 ")


def test_an_image_cut_short_inside_a_pdf_is_marked():
    pdf = pymupdf.open()
    whole = saved(picture(printed(REPORT * 4)), "JPEG")
    pdf.new_page().insert_image((0, 0, 595, 842), stream=whole[: len(whole) // 2])
    assert read(pdf).unread_pages == [0]


def test_reading_a_page_again_leaves_the_others_and_their_spans():
    data = scanned(picture(printed(LEFT)), picture()).tobytes(deflate=True)
    first = read(data)
    upside_down = reread_page(data, first, 0, 180)
    assert (upside_down.pages[0].rotation, upside_down.unread_pages) == (180, [0])
    size, colon = (
        Span(at := first.text.index(text), at + len(text)) for text in ("1.8 cm", "colon")
    )
    assert carry_span(first, upside_down, size).quote(upside_down.text) == "1.8 cm"
    assert carry_span(first, upside_down, colon) is None
    assert reread_page(data, upside_down, 0, 0) == first


def test_repeated_headers_and_footers_are_told_from_the_report():
    bodies = ["DIAGNOSIS:\nTubular adenoma.\nThe stalk is free", "Tubular adenoma.\nof dysplasia."]
    pages = [
        f"Lakeside Hospital\nMRN: 4471902\n{body}\nPage {n} of 2"
        for n, body in enumerate(bodies, 1)
    ]
    for reading in (read(printed(*pages)), read("\f".join(pages).encode())):
        assert [span.quote(reading.text) for span in reading.furniture] == [
            *("Lakeside Hospital", "MRN: 4471902", "Page 1 of 2"),
            *("Lakeside Hospital", "MRN: 4471902", "Page 2 of 2"),
        ]


def test_a_tall_header_is_told_from_the_report_down_to_its_last_line():
    labels = "Ward Surgeon Account Clinic Room Insurer Phone Priority Service Provider"
    header = [*(f"{label}: given" for label in labels.split()), "Copy to: Tumor Registry"]
    pages = ["\n".join([*header, body]) for body in ("DIAGNOSIS:\nColon:", "Tubular adenoma.")]
    reading = read("\f".join(pages).encode())
    assert [span.quote(reading.text) for span in reading.furniture] == header * 2


def add_field(page, kind, box, value):
    field = pymupdf.Widget()
    field.field_type, field.field_name, field.field_value = kind, f"at {box}", value
    field.rect, field.text_fontsize, field.border_color = pymupdf.Rect(box), 10, (0, 0, 0)
    field.border_width = 1
    page.add_widget(field)


@pytest.mark.parametrize("rotation", [0, 90])
def test_a_forms_ticks_are_read_as_ticks(rotation):
    page = (pdf := printed("Laterality:"))[0]
    for left, side in ((130, "Right"), (220, "Left")):
        add_field(page, pymupdf.PDF_WIDGET_TYPE_CHECKBOX, (left, 70, left + 11, 81), side == "Left")
        page.insert_text((left + 16, 80), side)
    page.set_rotation(rotation)
    assert lines(read(pdf).text) == ["Laterality: ☐ Right ☒ Left"]


def test_an_answer_too_long_for_its_field_is_read_whole():
    answer = "A second pathologist agrees that the tumor measures 2.4 cm"
    pdf = printed("Comment:")
    add_field(pdf[0], pymupdf.PDF_WIDGET_TYPE_TEXT, (125, 69, 220, 83), answer)
    assert lines(read(pdf).text)[-1] == answer
