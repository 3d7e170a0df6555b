"""A misread size looks as plausible as the right one, so each known slip is checked."""

import pymupdf
import pytest
from PIL import ImageFilter

from annotator.reading.ocr.digits import as_printed
from annotator.reading.ocr.scan import Scan
from annotator.reading.page_text import Token
from tests.reading.forms import bilevel, lines, picture, printed, read, scanned


@pytest.mark.parametrize("font", ["helv", "hebo"])
@pytest.mark.parametrize(
    ("on_page", "misread"),
    [("3.8", "38"), ("12.5", "125"), ("1.8cm", "4.8cm"), ("3.1", "3.4"), ("41", "44")],
)
def test_the_ink_corrects_a_lost_point_and_a_1_taken_for_a_4(on_page, misread, font):
    assert held_against_ink(on_page, misread, font) == on_page


@pytest.mark.parametrize("font", ["helv", "hebo", "tiro", "cour"])
@pytest.mark.parametrize("number", ["11", "14", "4.4", "44", "41mm", "104", "17.", "0.4,"])
def test_a_number_that_was_read_right_is_left_alone(number, font):
    assert held_against_ink(number, number, font) == number


def held_against_ink(on_page, as_read, font):
    before = "Measuring about "
    scan = Scan(picture(printed(f"{before}{on_page} in all", font=font)).crop((0, 0, 900, 300)), 1)
    left, right = (
        (60 + pymupdf.get_text_length(text, font, 11)) * 200 / 72
        for text in (before, before + on_page)
    )
    return as_printed(scan.image, scan.lines()[0], Token(as_read, left, 0, right, 0))


@pytest.mark.parametrize(("font", "size"), [("helv", 9), ("helv", 11), ("tiro", 11)])
def test_a_size_alone_in_its_cell_is_read(font, size):
    sizes = ["4.1 cm", "1.1 cm", "7.1 cm", "5.1 cm", "1.4 cm", "3.1 cm"]
    pdf = printed("Greatest dimension\n" * len(sizes), font=font, size=size)
    pdf[0].insert_text((330, 80), sizes, fontname=font, fontsize=size, lineheight=1.35)
    text = read(scanned(bilevel(picture(pdf).filter(ImageFilter.GaussianBlur(0.6))))).text
    assert lines(text.replace(" ", "")) == [f"Greatestdimension{s.replace(' ', '')}" for s in sizes]


def test_a_box_that_cuts_through_a_4_does_not_make_it_a_1():
    scan = Scan(picture(printed("4 cm in all")).crop((0, 0, 900, 300)), 1)
    (line,) = scan.lines()
    assert as_printed(scan.image, line, Token("4", line.left + 9, 0, line.left + 13, 0)) == "4"


def test_a_highlight_of_one_letter_lands_on_that_letter():
    pdf = printed(
        "\n".join(f"A piece of 15 x {n} x {n + 1} cm and a mass" for n in range(2, 9)), size=8
    )
    reading = read(scanned(picture(pdf)))
    lone = [word for word in reading.words if word.end - word.start == 1]
    assert len(lone) > 30
    for word in lone:
        box = 612 * word.left, 792 * word.top + 3, 612 * word.right, 792 * word.bottom - 3
        assert pdf[0].get_textbox(box).strip() == reading.text[word.start]


def test_sizes_in_smaller_print_than_the_page_are_read():
    sizes = ["4.3 cm", "3.6 cm", "2.3 cm", "4.5 cm", "2.6 cm"]
    pdf = printed(size=11.5)
    pdf[0].insert_text((200, 300), sizes, fontsize=8, lineheight=1.1)
    text = read(scanned(bilevel(picture(pdf).filter(ImageFilter.GaussianBlur(0.7))))).text
    assert text.replace(" ", "").split()[-5:] == [size.replace(" ", "") for size in sizes]
