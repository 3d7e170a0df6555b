"""Columns and tables as laboratories set them out, with what stands around them."""

import re

import pymupdf
import pytest

from tests.reading.forms import as_form, lines, printed, read
from tests.reading.test_pages import LEFT, RIGHT, TABLE

pytestmark = pytest.mark.parametrize("scan", [False, True])

LONG_CELLS = [
    (
        "Histologic type of the main invasive\ntumor",
        "Carcinoma of no special type with some\nnecrosis",
    ),
    (
        "Size of the largest focus of invasive\ncarcinoma",
        "Greatest dimension on the slide is\nabout 23 mm",
    ),
    (
        "Distance from the tumor to the closest\nmargin",
        "Less than 2 mm from the deep margin\nover a short length",
    ),
    (
        "Site within the breast as it was given\nby the surgeon",
        "Upper inner quadrant of the left side\nnear the chest wall",
    ),
]


def page_of(*placed):
    pdf = printed("")
    for left, top, text in placed:
        pdf[0].insert_text((left, top), text, fontsize=11, lineheight=1.3)
    return pdf


def test_a_section_and_a_footer_under_two_columns_come_after_both(scan):
    parts = [
        (60, 100, f"GROSS DESCRIPTION\n{LEFT}"),
        (300, 100, f"MICROSCOPIC DESCRIPTION\n{RIGHT}"),
        (60, 200, "FINAL DIAGNOSIS\nColon, resection:"),
        (60, 750, "Confidential"),
        (480, 750, "Page 3 of 5"),
    ]
    text = read(as_form(page_of(*parts), scan)).text
    assert text.split() == " ".join(text for _, _, text in parts).split()


def test_a_longer_left_column_runs_on_into_the_right_one(scan):
    parts = [(60, 100, f"{LEFT}\n\nCOMMENT\nThe slides were shown to a"), (300, 100, RIGHT.lower())]
    assert lines(read(as_form(page_of(*parts), scan)).text) == lines(parts[0][2]) + lines(
        parts[1][2]
    )


def test_a_centred_letterhead_stays_above_a_block_of_identity(scan):
    parts = [
        (230, 60, "Lakeside General Hospital"),
        (222, 75, "Department of Surgical Pathology"),
        (228, 90, "Twelve Shore Road, Lakeside"),
        (60, 108, "Patient: Quill, Marta\nMRN: 4471902\nDOB: 1961-04-02\nWard: West"),
        (390, 108, "Accession: S26-1182\nCollected: 2026-03-24\nReceived: 2026-03-25\nRoom: East"),
    ]
    reading = read(as_form(page_of(*parts), scan))
    assert lines(reading.text) == [line for _, _, text in parts for line in lines(text)]
    assert reading.identity.facility == "Lakeside General Hospital"


@pytest.mark.parametrize("drop", [0, 0.5, 1], ids=["top", "middle", "bottom"])
def test_a_label_comes_before_its_value_however_cells_are_aligned(scan, drop):
    records = [
        *TABLE[:2],
        ("Greatest dimension of the\ninvasive part", "2.6 cm"),
        ("Histologic type", "Adenocarcinoma with a large\nmucinous part"),
    ]
    placed = [
        (left, 100 + 36 * row + 14.3 * drop * ("\n" not in cell), cell)
        for row, record in enumerate(records)
        for left, cell in zip((60, 300), record)
    ]
    text = read(as_form(page_of(*placed), scan)).text
    assert "".join(text.split()) == "".join("".join(cell.split()) for _, _, cell in placed)


def test_a_table_of_long_cells_is_not_taken_for_two_columns(scan):
    placed = [
        (left, 100 + 36 * row, cell)
        for row, record in enumerate(LONG_CELLS)
        for left, cell in zip((60, 300), record)
    ]
    text = read(as_form(page_of(*placed), scan)).text
    assert lines(text) == [" ".join(" ".join(record).split()) for record in LONG_CELLS]


def test_a_gap_in_a_sentence_makes_no_table(scan):
    parts = [(60, 100, "The mass was"), (300, 100, "sent to the"), (60, 114, "laboratory")]
    assert lines(read(as_form(page_of(*parts), scan)).text) == [
        "The mass was sent to the",
        "laboratory",
    ]


def test_dotted_leaders_spoil_neither_label_nor_value(scan):
    placed = [(60, 100 + 18 * row, f"{a}{'.' * 45}{b}") for row, (a, b) in enumerate(TABLE)]
    found = lines(read(as_form(page_of(*placed), scan)).text)
    assert [re.sub(r"\.(?!4)|\s", "", line) for line in found] == [
        "".join(record).replace(" ", "") for record in TABLE
    ]


def test_a_watermark_does_not_cut_the_columns(scan):
    pdf = page_of((60, 300, LEFT), (300, 300, RIGHT))
    turn = pymupdf.Point(150, 420), pymupdf.Matrix(35)
    pdf[0].insert_text(turn[0], "DRAFT COPY", fontsize=50, color=0.85, morph=turn, overlay=False)
    assert lines(read(as_form(pdf, scan)).text)[:10] == lines(LEFT) + lines(RIGHT)
