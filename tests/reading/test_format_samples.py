"""Other projects' test files, which are not ours to ship."""

import re
from collections import Counter
from pathlib import Path

import pytest

from tests.reading.forms import read

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="needs the samples in ../shared/data")


def sample(name):
    return read((DATA / name).read_bytes(), name, "openpassword")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        *(
            (name, "linn.txt")
            for name in ("ccitt.pdf", "jbig2.pdf", "skew.pdf", "rotated_skew.pdf", "cardinal.pdf")
        ),
        ("phototestrot.tif", "phototest.txt"),
        ("9874562_notext.pdf", "9874562_text.pdf"),
        ("9874562_misleading_text.pdf", "9874562_text.pdf"),
    ],
)
def test_the_words_are_found(name, expected):
    reading = sample(f"formats/{name}")
    pages = (
        [p.quote(reading.text) for p in reading.pages] if expected == "linn.txt" else [reading.text]
    )
    wanted, *found = (
        Counter(re.findall("[a-z]{3,}", text.lower()))
        for text in (sample(f"formats/{expected}").text, *pages)
    )
    assert min((wanted & page).total() for page in found) > 0.98 * wanted.total()


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("multi-page.tif", "Page 1\nPage 2\nPage 3\n"),
        ("truetype_font_nomapping.pdf", "Phone\n"),
        ("libreoffice-writer-password.pdf", "Lorem ipsum"),
    ],
)
def test_the_text_begins_right(name, start):
    assert sample(f"formats/{name}").text.startswith(start)


def test_a_page_that_is_not_prose_is_marked_and_the_prose_is_read():
    assert sample("formats/blank.pdf").warnings == ("Every page is blank.",)
    assert sample("formats/graph_ocred.pdf").unread_pages == [0]
    assert "WE went tip-toeing along a path" in sample("formats/c02-22.pdf").text
    mixed = sample("formats/multipage.pdf")
    assert (len(mixed.pages), mixed.unread_pages) == (6, [2, 3])


@pytest.mark.parametrize("number", range(1, 5))
def test_naaccr_sample_messages(number):
    reading = sample(f"standards/hl7/volv_sample_{number}.hl7")
    assert reading.identity.birth_date == "1957-07-06"
    assert {"diagnosis", "history"} <= {section.kind for section in reading.stated_sections}
