import base64
import io
from contextlib import suppress

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.domain.errors import UnreadableFile
from annotator.domain.reading import Identity
from annotator.reading.files import read_file
from annotator.reading.typesetting import typeset
from tests.reading.forms import REPORT, lines, printed, read

TEXT = "Patient: Müller, Zoë\nPolyp – 1.2 × 0.8 cm, the patient’s “second”.\n"
HEADER = "MSH|^~\\&|LIS|Lakeside Lab|||20260325||ORU^R01|1|P|2.5.1"
MESSAGE = [
    HEADER,
    "PID|1||123456789^^^^SS~0044719^^^^MR||Quill^Marta^J||19610402|F",
    "OBR|1||S26-1182|11529-5^Surgical pathology^LN|||202603241030",
    r"OBX|1|FT|22637-3^Dx^LN||Colon, biopsy:\.br\Adenocarcinoma \T\ adenoma.||||||F",
    "OBX|2|TX|22637-3^Dx^LN||H&E reviewed.~Second line.||||||F",
    "OBX|3|TX|22637-3^Dx^LN||Entered in error.||||||W",
    "OBX|4|TX|22634-0^Gross^LN||Two fragments.||||||F",
    "OBR|2||S26-1182|60568-3^Synoptic^LN",
    "OBX|1|CWE|1^Tumor Site^CAPECC||2^Sigmoid colon^CAPECC||||||F",
    "OBX|2|NM|3^Tumor Size^CAPECC||3.4|cm^centimeter^UCUM|||||F",
    "OBR|3||S26-1182|35265-8^Addendum^LN",
    "OBX|1|TX|22637-3^Dx^LN||Mismatch repair is intact.||||||F",
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_text_as_windows_tools_write_it(encoding, end):
    assert read(TEXT.replace("\n", end).encode(encoding), "a.txt").text == TEXT


@settings(derandomize=True, deadline=None)
@given(st.text("ab1 \t\n\f漢😀", max_size=300), st.integers(1, 40))
def test_typeset_words_cover_the_text_and_stay_on_their_pages(piece, times):
    text = piece * times
    pages, words = typeset(text)
    assert "".join(page.quote(text) for page in pages) == text
    assert "".join(text[word.start : word.end] for word in words) == "".join(text.split())
    for word in words:
        assert pages[word.page].start <= word.start < word.end <= pages[word.page].end
        assert 0 < word.left < word.right < 1 and 0 < word.top < word.bottom < 1


@pytest.mark.parametrize(
    "piece", ["1", "1/", "Name: ", "MRN ", " a", "a\f", "DOB:\n", "A.", "Date 1 "]
)
def test_a_megabyte_of_anything_finishes(piece):
    text = piece * (1_000_000 // len(piece))
    with suppress(UnreadableFile):
        assert read(text.encode(), "a.txt").text == text


def test_docx_is_read_as_word_shows_it():
    document, file = docx.Document(), io.BytesIO()
    document.sections[0].header.paragraphs[0].text = "Patient: Quill, Marta"
    size = document.add_paragraph("Tumor of ")._p
    size.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>9</w:delText></w:r></w:del>"))
    size.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>2 cm</w:t></w:r></w:ins>"))
    document.add_paragraph().add_run("Template hint").font.hidden = True
    for part in ("Cecum", "Rectum"):
        numbering = document.add_paragraph(part)._p.get_or_add_pPr().get_or_add_numPr()
        numbering.get_or_add_numId().val = document.styles[
            "List Number"
        ].element.pPr.numPr.numId.val
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ("Margins", "Free")):
        cell.text = text
    document.save(file)
    reading = read(file.getvalue())
    assert lines(reading.text) == [
        "Patient: Quill, Marta",
        "Tumor of 2 cm",
        "1. Cecum",
        "2. Rectum",
        "Margins Free",
    ]


def test_hl7_keeps_its_sections_and_identifiers():
    reading = read("\r".join(MESSAGE).encode())
    assert reading.identity == Identity(
        "Quill, Marta J", "1961-04-02", "Lakeside Lab", "0044719", "S26-1182", "2026-03-24"
    )
    assert "123456789" not in reading.text
    assert [
        (s.kind, s.addendum, lines(s.quote(reading.text))[1:]) for s in reading.stated_sections
    ] == [
        (
            "diagnosis",
            False,
            ["Colon, biopsy:", "Adenocarcinoma & adenoma.", "H&E reviewed.", "Second line."],
        ),
        ("gross", False, ["Two fragments."]),
        ("synoptic", False, ["Tumor Site: Sigmoid colon", "Tumor Size: 3.4 cm"]),
        ("comment", True, ["Mismatch repair is intact."]),
    ]


@pytest.mark.parametrize(
    "pack",
    [
        lambda messages: "\r\n\r\n".join(messages).replace("\r", "\r\n").encode("utf-16"),
        lambda messages: "".join(f"\x0b{message}\r\x1c\r" for message in messages).encode(),
        lambda messages: "\n".join(
            ["FHS|^~\\&", "BHS|^~\\&", *messages, "BTS|3", "FTS|1"]
        ).encode(),
        lambda messages: "\r".join(messages).replace("|", "#").encode(),
    ],
    ids=["saved by Notepad", "as sent over a socket", "a batch", "other separators"],
)
def test_many_messages_to_a_file(pack):
    first = "\r".join(MESSAGE)
    messages = [first, f"{HEADER}\rMSA|AA|1", first.replace("Quill", "Reed")]
    readings = read_file(pack(messages), "feed.txt")
    assert [reading.identity.name for reading in readings] == ["Quill, Marta J", "Reed, Marta J"]
    assert readings[0].text == read(first.encode()).text
    assert readings[0].warnings == ("1 of this file's 3 HL7 messages held no report.",)


def test_two_patients_in_one_message_are_never_mixed():
    second = ["PID|2||77||Reed^Tom", "OBR|1||S26-9", "OBX|1|TX|22637-3||Benign."]
    first, other = read_file("\r".join(MESSAGE + second).encode(), "a.hl7")
    assert "Benign" not in first.text
    assert (other.identity.name, other.identity.birth_date) == ("Reed, Tom", "")


def test_a_report_sent_as_an_attached_pdf_is_read():
    attached = f"OBX|1|ED|PDF||^AP^PDF^Base64^{base64.b64encode(printed().tobytes()).decode()}"
    assert REPORT in read("\r".join([*MESSAGE[:3], attached]).encode()).text


@pytest.mark.parametrize("attached", [False, True])
def test_a_result_in_rtf_becomes_plain_text(attached):
    start, end = r"{\rtf1\ansi{\fonttbl{\f0 Arial;}}\b Colon:\b0\par ", r"Polyp, 4 \'d7 3 mm}"
    results = [f"OBX|1|FT|22637-3||{part}".replace("\\", "\\E\\") for part in (start, end)]
    if attached:
        results = [
            f"OBX|1|ED|RTF||^TEXT^RTF^Base64^{base64.b64encode((start + end).encode()).decode()}"
        ]
    text = read("\r".join([*MESSAGE[:3], *results]).encode()).text
    assert lines(text)[-2:] == ["Colon:", "Polyp, 4 × 3 mm"]


def rtf(words, fonts=1):
    return r"{\rtf1\ansi{\fonttbl" + r"{\f0 Arial;}" * fonts + "}" + words + "}"


def result(text):
    return "OBX|1|FT|11529-5||" + text.replace("\\", "\\E\\")


def attachment(text):
    return f"OBX|1|ED|RTF||^TEXT^RTF^Base64^{base64.b64encode(text.encode()).decode()}"


@pytest.mark.parametrize(
    "segments",
    [
        [result(rtf("A. Polyp.")), result(rtf("B. Carcinoma."))],
        [result(rtf("A. Polyp.")), result("B. Carcinoma.")],
        [result("A. Polyp."), result(rtf("B. Carcinoma."))],
        [result("A. Polyp."), attachment(rtf("B. Carcinoma."))],
        [attachment(rtf("A. Polyp.")), attachment(rtf("B. Carcinoma."))],
        [result(rtf("A. Polyp.", fonts=30)), attachment(rtf("B. Carcinoma."))],
    ],
)
def test_nothing_beside_rtf_is_lost(segments):
    text = read("\r".join([*MESSAGE[:3], *segments]).encode()).text
    assert lines(text)[-2:] == ["A. Polyp.", "B. Carcinoma."]


def test_an_attachment_that_cannot_be_read_marks_the_report():
    attached = f"OBX|2|ED|PDF||^AP^PDF^Base64^{base64.b64encode(b'%PDF-1.4 cut').decode()}"
    reading = read("\r".join([*MESSAGE[:3], "OBX|1|TX|22637-3||See attached.", attached]).encode())
    assert reading.unread_pages == [0]
    assert "was not read: it is a damaged or incomplete PDF" in reading.warnings[-1]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(
        st.tuples(st.integers(0, 700), st.integers(0, 30), st.text("|^~\\&\rXMSH.br09", max_size=5))
    )
)
def test_mangled_hl7_is_read_or_refused(edits):
    text = "\r".join(MESSAGE)
    for at, length, inserted in edits:
        text = text[:at] + inserted + text[at + length :]
    with suppress(UnreadableFile):
        for reading in read_file(text.encode(), "a.hl7"):
            assert all(0 <= s.start < s.end <= len(reading.text) for s in reading.stated_sections)
