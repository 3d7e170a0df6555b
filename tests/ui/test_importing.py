"""With real files, Tesseract and the bundled model."""

import pymupdf
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from annotator.domain.fields import Field
from annotator.domain.review import Part
from annotator.ui.viewer.marks import Style
from annotator.workflows.workspace import Workspace
from tests.filling import BREAST
from tests.ui.driving import banners, click, command, listed, notices, press, saved, settle, write

LUNG = "FINAL DIAGNOSIS:\nRight lung, upper lobe, lobectomy:\nSquamous cell carcinoma, 3.2 cm.\n"


def pdf(path, *texts, scanned=False, **options):
    document = pymupdf.open()
    for text in texts:
        page = document.new_page(width=420, height=300)
        page.insert_text((30, 50), text, fontsize=12)
        if scanned:
            image = page.get_pixmap(dpi=200)
            document.delete_page(-1)
            page = document.new_page(width=420, height=300)
            page.insert_image(page.rect, pixmap=image)
    document.save(path, **options)
    return path


def drop(window, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    how = (
        Qt.DropAction.CopyAction,
        data,
        Qt.MouseButton.LeftButton,
        Qt.KeyboardModifier.NoModifier,
    )
    point = QPointF(600, 300)
    QApplication.sendEvent(window, QDragEnterEvent(point, *how))
    QApplication.sendEvent(window, QDropEvent(point, *how))
    finish(window)


def finish(window):
    settle(window, jobs=True)
    settle(window)


def site(desk):
    return desk.review.labels.tumours[0].values[Field.SITE]


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


def test_a_dropped_folder_with_bad_and_locked_files(window, inbox):
    assert window.welcome.isVisible()
    (inbox / "good.txt").write_text(BREAST)
    (inbox / "empty <b>.pdf").touch()
    pdf(inbox / "locked.pdf", LUNG, encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="sesame")
    drop(window, inbox)
    assert window.desk.review.view.file == "good.txt"
    assert "Site: C50.4" in QApplication.focusWidget().accessibleName()
    assert "empty <b>.pdf: " in notices(window) and "locked.pdf: " in notices(window)

    for password, files in ("wrong", ["good.txt"]), ("sesame", ["good.txt", "locked.pdf"]):
        click(window.notices, "Enter the password")
        write(password)
        press(window, "Return")
        finish(window)
        assert listed(window.desk) == files
    click(window.notices, "Open it")
    assert window.desk.review.view.file == "locked.pdf"
    drop(window, inbox / "good.txt")
    assert "already here" in notices(window) and len(listed(window.desk)) == 2


def test_a_scan_is_split_merged_read_again_and_shaded(window, inbox):
    desk = window.desk
    drop(window, pdf(inbox / "two.pdf", BREAST, LUNG, scanned=True))
    command(desk, "split")
    write("9")
    press(desk, "Return")
    assert "from 2 to 2" in window.prompt.error.text()
    press(desk, "Backspace", "2", "Return")
    finish(window)
    assert (len(listed(desk)), site(desk)) == (2, "C50.4")

    press(desk, "F7")
    finish(window)
    shaded = [mark for mark in desk.viewer.marks if mark.style is Style.SHADE]
    text = desk.review.view.reading.text
    assert any("breast" in mark.span.quote(text).lower() for mark in shaded)
    press(desk, "Esc")
    assert not desk.viewer.has_overlay

    press(desk, "F6", "Shift+Down")
    command(desk, "merge")
    finish(window)
    assert (len(listed(desk)), len(desk.review.view.reading.pages)) == (1, 2)
    assert desk.worklist.selected_ids() == [desk.review.view.id]

    press(desk, "Ctrl+Z")
    assert len(listed(desk)) == 2
    press(desk, "Ctrl+Y")
    finish(window)
    assert len(listed(desk)) == 1

    desk.focus_work()
    while Part.CODES not in saved(desk).decisions:
        press(desk, "Ctrl+Shift+Return")
    signed = saved(desk).decisions[Part.CODES].labels.tumours[0].values
    press(desk, "Ctrl+PgUp", "Ctrl+R", "Ctrl+R", "Ctrl+.")
    finish(window)
    assert desk.review.view.reading.pages[0].rotation == 180
    assert desk.viewer.scan.turns == {}
    assert saved(desk).decisions[Part.CODES].labels.tumours[0].values == signed


def test_an_import_is_undone_and_redone_across_a_restart(window, new_window, inbox):
    folder = window.workspace.folder
    (inbox / "breast.txt").write_text(BREAST)
    (inbox / "lung.txt").write_text(LUNG)
    drop(window, inbox)
    window.close()
    window = new_window(Workspace.open(folder, coder="first"))
    assert window.action["undo"].text() == "Undo: Import"
    press(window, "Ctrl+Z")
    assert (listed(window.desk), window.review.view) == ([], None)
    assert "2 reports moved to Deleted" in notices(window)
    assert window.desk.idle.title.text() == "No reports"
    press(window, "Ctrl+.")
    assert len(listed(window.desk)) == 2 and window.review.view
    press(window, "Ctrl+Z")
    drop(window, inbox)
    assert len(listed(window.desk)) == 2
    press(window, "Ctrl+Z")
    assert listed(window.desk) == []


def test_a_page_is_split_at_words_that_were_found(window, inbox):
    desk = window.desk
    drop(window, pdf(inbox / "two.pdf", f"{BREAST}\nSECOND REPORT\n{LUNG}", scanned=True))
    press(desk, "Ctrl+Shift+X")
    assert "first words of the next report" in notices(window)
    press(desk, "Ctrl+F")
    write("second rep")
    press(desk, "Ctrl+Shift+X", "Return")
    finish(window)
    assert site(desk) == "C50.4"
    press(desk, "Ctrl+Down")
    assert site(desk) == "C34.1" and desk.review.view.reading.pages[0].shared


def test_the_identity_is_read_from_the_page_and_a_change_of_it_is_pointed_out(window, inbox):
    heading = "Patient: Quill, Marta\nMRN: 4471902\nAccession: S26-1182\nCollected: 2026-02-16\n"
    drop(window, pdf(inbox / "mixed.pdf", heading + BREAST, f"Patient: Reed, Tom\n{LUNG}"))
    header = window.desk.header
    assert header.name.text() == "Quill, Marta"
    assert "Record 4471902  ·  S26-1182  ·  2026-02-16" in header.details.text()
    assert "name changes on page 2" in banners(window.desk)
    press(window, "Esc", "Ctrl+.")
    assert window.desk.viewer.scan.page == 1


def test_the_words_behind_a_status_are_shaded(window, inbox):
    text = "FINAL DIAGNOSIS:\nAscending colon polyp, polypectomy:\nTubular adenoma, 12 mm.\n"
    (inbox / "polyp.txt").write_text(text)
    drop(window, inbox)
    press(window, "Ctrl+3", "F7")
    finish(window)
    assert "towards status AA" in notices(window) and window.desk.viewer.has_overlay
