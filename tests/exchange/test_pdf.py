import io

import pymupdf
import pytest
from PIL import Image, ImageStat

from annotator.domain.errors import AnnotatorError
from annotator.reading.files import read_file
from annotator.store import intake, reports, results
from annotator.workflows import exchanging
from tests.exchange.cases import JANE, accept, add_polyp
from tests.filling import BREAST, add_files, suggestion_for


def highlighted(page):
    """Each highlight's label, and the words under it."""
    words = page.get_text("words")
    return {
        label: " ".join(
            word[4]
            for word in words
            if pymupdf.Point((word[0] + word[2]) / 2, (word[1] + word[3]) / 2) in note.rect
        )
        for note in page.annots()
        for label in note.info["content"].splitlines()
    }


def test_a_sideways_scan_comes_out_upright_searchable_and_highlighted(workspace, tmp_path):
    with pymupdf.open() as paper:
        paper.new_page().insert_text((72, 100), BREAST, fontsize=13, lineheight=1.8)
        scan = io.BytesIO()
        paper[0].get_pixmap(dpi=150).pil_image().rotate(90, expand=True).save(
            scan, "PNG", dpi=(150, 150)
        )
    (reading,) = read_file(scan.getvalue(), "scan.png")
    file = intake.NewFile(
        "<b>.png", "a", scan.getvalue(), (reading,), (suggestion_for(reading.text),)
    )
    report_id = accept(workspace, add_files(workspace, [file])[0])
    exchanging.export_pdf(workspace, report_id, tmp_path / "out.pdf")
    with pymupdf.open(tmp_path / "out.pdf") as pdf:
        summary, page = pdf[0].get_text(), pdf[1]
        assert all(words in summary for words in ("<b>.png", "C50.4", "by first", "NOT CONFIRMED"))
        assert pdf[0].search_for("confirmed by")
        (found,) = page.search_for("Invasive ductal carcinoma")
        assert abs(found.x0 - 72) < 3 and page.rect.height > page.rect.width
        ink = page.get_pixmap(clip=found, colorspace="gray", annots=False)
        assert ImageStat.Stat(Image.frombytes("L", (ink.w, ink.h), ink.samples)).mean[0] < 235
        assert highlighted(page)["Size, whole: 18 mm (not confirmed)"].startswith("1.8 cm")
    assert workspace.run(results.exports)[0].kind == "PDF"


def test_a_text_report_with_its_lesions(workspace, tmp_path):
    report_id = accept(workspace, add_polyp(workspace, identity=JANE), sizes=True, status=True)
    exchanging.export_pdf(workspace, report_id, tmp_path / "out.pdf")
    with pymupdf.open(tmp_path / "out.pdf") as pdf:
        summary = pdf[0].get_text()
        assert JANE.name in summary and "AA" in summary and "NOT CONFIRMED" not in summary
        label = "Index lesion: tubular adenoma, 12 mm, sigmoid (AA)"
        assert highlighted(pdf[1])[label] == "12 mm."
    workspace.run(reports.delete, [report_id])
    with pytest.raises(AnnotatorError, match="deleted"):
        exchanging.export_pdf(workspace, report_id, tmp_path / "out.pdf")
