import io
import random
import struct
import zipfile
import zlib
from contextlib import suppress

import pymupdf
import pytest

from annotator.domain.errors import PasswordNeeded, UnreadableFile
from annotator.reading import limits
from annotator.reading.files import read_file
from annotator.reading.tesseract import PROGRAM_VARIABLE, parse_table
from tests.reading.forms import REPORT, bilevel, lines, picture, printed, read, saved, scanned
from tests.reading.test_every_form import word_document


def archive(name, content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        packed.writestr(name, content)
    return file.getvalue()


def vast_png():
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", 60_000, 60_000, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT" + zlib.compress(b"\0" * 99))


def vast_image_in_pdf():
    pdf = scanned(picture(dpi=20))
    for key in ("Width", "Height"):
        pdf.xref_set_key(pdf[0].get_images()[0][0], key, "60000")
    return pdf.tobytes()


def too_many_pages():
    return printed(*[""] * (limits.MAX_PAGES + 1)).tobytes()


REFUSED = {
    "empty.pdf": (bytes, "is empty"),
    "letter.pdf": (REPORT.encode, "named as a PDF file but is not one"),
    "cut.pdf": (lambda: printed().tobytes()[:60], "damaged or incomplete PDF"),
    "cut.png": (lambda: saved(picture(), "PNG")[:3000], "damaged or incomplete image"),
    "cut.docx": (lambda: word_document()[:3000], "damaged DOCX"),
    "program.exe": (lambda: random.Random(0).randbytes(3000), "is not a PDF, TIFF"),
    "spaces.txt": (lambda: b" \r\n\r\n", "holds no text"),
    "old.doc": (lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "save it as PDF"),
    "note.txt": (lambda: rb"{\rtf1 carcinoma}", "RTF"),
    "batch.zip": (lambda: archive("a.txt", REPORT), "unpack it"),
    "codes.csv": (lambda: b"file,site\n", "Import labels"),
    "bomb.docx": (
        lambda: archive("word/document.xml", bytes(limits.MAX_UNPACKED_BYTES + 1)),
        "limit",
    ),
    "vast.png": (vast_png, "60,000 by 60,000 pixels"),
    "vast.pdf": (vast_image_in_pdf, "60,000 by 60,000 pixels"),
    "long.pdf": (too_many_pages, "2,001 pages and the limit is 2,000"),
    "long.hl7": (lambda: b"MSH|^~\\&\rOBX|1|TX|||" + b"a " * 8_000_000, "limit is 15,000,000"),
    "long.txt": (lambda: b"a " * limits.MAX_CHARACTERS, "the limit is 2,000,000"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_bad_file_is_refused_with_its_cause(name):
    make, cause = REFUSED[name]
    with pytest.raises(UnreadableFile, match=cause):
        read_file(make(), name)


def test_a_locked_pdf_needs_its_password():
    data = printed().tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="sésame", owner_pw="o")
    with pytest.raises(PasswordNeeded, match="locked"):
        read(data)
    with pytest.raises(PasswordNeeded, match="wrong"):
        read(data, password="other")
    assert lines(read(data, password="sésame").text) == lines(REPORT)


def test_a_repaired_pdf_says_so():
    data = printed().tobytes()
    reading = read(data[: data.rindex(b"xref\n0")])
    assert lines(reading.text) == lines(REPORT)
    assert "repaired" in reading.warnings[0]


def test_the_contents_decide_the_format_and_not_the_name():
    assert lines(read(saved(picture(), "PNG"), "scan.pdf").text) == lines(REPORT)


@pytest.mark.parametrize("size", [(14_000, 14_000), (14_000, 3), (3, 3)])
def test_a_page_of_any_size_is_read(size):
    pdf = pymupdf.open()
    pdf.new_page(width=size[0], height=size[1])
    assert read(pdf).warnings == ("Every page is blank.",)


def test_without_tesseract_only_scans_are_refused(monkeypatch, tmp_path):
    monkeypatch.setenv(PROGRAM_VARIABLE, str(tmp_path / "absent"))
    assert lines(read(printed()).text) == lines(REPORT)
    with pytest.raises(UnreadableFile, match="scans need Tesseract"):
        read(scanned())


def test_tesseracts_table_keeps_words_that_look_like_missing_values():
    rows = [
        f"5\t1\t1\t1\t1\t{n}\t{n}0\t0\t9\t9\t91.5\t{word}"
        for n, word in enumerate(["None", '"A', "2", " "])
    ]
    (line,) = parse_table("level\tpage_num\n" + "\r\n".join(rows))
    assert [token.text for token in line] == ["None", '"A', "2"]


@pytest.mark.parametrize("kind", ["PDF", "TIFF", "JPEG", "DOCX"])
def test_damaged_bytes_are_read_or_refused_and_nothing_else(kind):
    small = picture(printed("Colon, biopsy"), dpi=100).crop((0, 60, 300, 160))
    makers = {
        "PDF": lambda: printed("Colon, biopsy").tobytes(),
        "TIFF": lambda: saved(bilevel(small), "TIFF", compression="group4", dpi=(100, 100)),
        "JPEG": lambda: saved(small, "JPEG", dpi=(100, 100)),
        "DOCX": word_document,
    }
    whole, rng = makers[kind](), random.Random(1)
    for _ in range(15):
        data = bytearray(whole)
        for _ in range(4):
            data[rng.randrange(8, len(data))] = rng.randrange(256)
        with suppress(UnreadableFile):
            reading = read(bytes(data))
            assert all(word.end <= len(reading.text) for word in reading.words)
