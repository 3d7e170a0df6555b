"""What a Word document holds besides runs of text."""

import io

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches

from annotator.domain.errors import UnreadableFile
from tests.reading.forms import REPORT, bilevel, lines, picture, printed, read, saved
from tests.reading.test_pages import PAPER, scribbled


def saved_document(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def with_picture(image, inches, text="Outside report:"):
    document = docx.Document()
    document.add_paragraph(text)
    document.add_picture(io.BytesIO(saved(bilevel(image), "PNG")), width=Inches(inches))
    return saved_document(document)


def test_a_pasted_scan_is_read_in_its_place():
    reading = read(with_picture(picture(), 6))
    assert lines(reading.text) == ["Outside report:", *lines(REPORT)]
    assert reading.warnings == ("The text includes that of a picture in this document.",)
    assert reading.unread_pages == []


def test_a_logo_is_passed_over():
    reading = read(with_picture(picture(printed("Lakeside")), 1))
    assert (lines(reading.text), reading.warnings) == (["Outside report:"], ())


def test_a_picture_that_gave_no_words_is_never_taken_for_no_finding():
    handwritten = scribbled(PAPER.copy(), [300, 400])
    reading = read(with_picture(handwritten, 6))
    assert reading.unread_pages == [0]
    assert "In a picture in this document: Page 1 " in reading.warnings[-1]
    with pytest.raises(UnreadableFile, match="its pictures gave no text"):
        read(with_picture(PAPER.point(lambda _: 0), 6, text=""))


def test_an_older_forms_ticks_and_choices_are_read():
    document = docx.Document()
    entries = "".join(f'<w:listEntry w:val="{grade}"/>' for grade in ("Low", "High"))
    for field, label in (
        ('<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>', " Right"),
        ('<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>', " Left"),
        (f'<w:ddList><w:result w:val="1"/>{entries}</w:ddList>', " grade"),
    ):
        paragraph = document.add_paragraph()
        begin = f'<w:fldChar {nsdecls("w")} w:fldCharType="begin">'
        paragraph.add_run()._r.append(parse_xml(f"{begin}<w:ffData>{field}</w:ffData></w:fldChar>"))
        paragraph.add_run(label)
    assert lines(read(saved_document(document)).text) == ["☐ Right", "☒ Left", "High grade"]
