"""A coder's day on the fictional samples, with real OCR, the bundled model and a real retrain."""

import csv

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent

from annotator.bundled import sample_folder
from annotator.domain.fields import Field
from annotator.domain.review import Part
from annotator.domain.text import SectionKind
from annotator.domain.worklist import State
from annotator.store import worklist
from annotator.suggesting.model_files import WEIGHTS, bundled_files, bundled_manifest
from annotator.ui.codes.slots import Place
from annotator.workflows import model_versions
from annotator.workflows.workspace import Workspace
from tests.ui.driving import drag_over, notices, press, saved, wait_until, write
from tests.ui.forms import buttons, calm, form_of, keys, pick, push, words

CORRECTED, UNREVIEWED = "breast-lumpectomy.pdf", "hysterectomy.pdf"
RETRAIN_SECONDS = 1000  # Training yields the processor to every other test that is running.


def drop(window, path):
    files = QMimeData()
    files.setUrls([QUrl.fromLocalFile(str(path))])
    left, none = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    window.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, files, left, none))
    calm(window)


def open_report(window, report_id):
    window.open_report(report_id)
    calm(window, jobs=False)
    return window.review.view


def confirm(window, report_id):
    """Where not every tumour fits the screen, a press scrolls to the rest first."""
    open_report(window, report_id)
    for _ in range(4):
        if saved(window.desk, report_id).state is not State.CONFIRMED:
            press(window, "Ctrl+Return")
    assert saved(window.desk, report_id).state is State.CONFIRMED


def site_of(labels):
    return labels.tumours[0].values[Field.SITE]


@pytest.mark.timeout(RETRAIN_SECONDS + 500)
def test_import_read_review_correct_retrain_and_export(new_window, workspace_folder, tmp_path):
    workspace = Workspace.open(workspace_folder, coder="first", upkeep=True)
    window = new_window(workspace)
    desk, scans = window.desk, sorted(sample_folder().rglob("*.pdf"))

    # 1. Import. The same files again add nothing.
    push(window, "Try the fictional samples")
    drop(window, sample_folder())
    assert f"Skipped {len(scans)} files" in notices(window)
    ids = {
        row.file.rpartition("/")[2]: row.report_id
        for row in workspace.run(worklist.rows, window.query)
    }
    assert sorted(ids) == sorted(scan.name for scan in scans)

    # 2 and 3. The scan was read, and the suggestions point at their words on it.
    view = open_report(window, corrected := ids.pop(CORRECTED))
    assert "Invasive ductal carcinoma" in view.reading.text
    assert SectionKind.DIAGNOSIS in {section.kind for section in view.suggestion.sections}
    suggested = view.suggestion.tumours[0].fields
    assert suggested[Field.SITE].code.startswith("C50")
    assert suggested[Field.HISTOLOGY].code == "8500/3"
    evidence = suggested[Field.HISTOLOGY].evidence[0]
    assert evidence in [mark.span for mark in desk.viewer.marks]
    wait_until(lambda: desk.viewer.scan.is_drawn)
    assert desk.viewer.scan.rects_of(evidence)

    # 4. Correct a code, confirm, undo that, add a size, and confirm the rest.
    desk.codes.move_to(Place(0, Field.SITE))
    press(window, "Return")
    write("axillary tail")
    press(window, "Return", "Ctrl+Return")
    assert saved(desk, corrected).state is State.CONFIRMED and window.review.view.id != corrected
    press(window, "Ctrl+Z")
    assert (window.review.view.id, window.review.view.state) == (corrected, State.TO_REVIEW)
    drag_over(desk, "0.9 cm")
    press(window, "Ctrl+M", "Ctrl+2", "Ctrl+Shift+Return", "Ctrl+1")
    confirm(window, corrected)
    signed = saved(desk, corrected)
    assert site_of(signed.decisions[Part.CODES].labels) == "C50.6"
    assert 9 in [size.mm for size in signed.decisions[Part.SIZES].labels.sizes]
    assert signed.suggestion == view.suggestion
    unreviewed, meanwhile = ids.pop(UNREVIEWED), ids.pop("gallbladder.pdf")
    for report_id in ids.values():
        confirm(window, report_id)

    # 5. Retrain, with review going on, then compare and switch.
    assert keys(window, "Ctrl+Shift+R").labelled.figure.text() == str(len(scans) - 2)
    push(window, "Retrain", jobs=False)
    push(window, "Go on reviewing", jobs=False)
    confirm(window, meanwhile)
    assert window.jobs.is_running("Retraining")
    wait_until(lambda: not window.jobs.running, RETRAIN_SECONDS)
    calm(window)
    assert "Retraining has finished" in notices(window)
    page = push(window, "Compare", window.notices)
    assert page.comparison.held_back.rows and page.comparison.regression.rows
    assert model_versions.active_version(workspace) == bundled_manifest().version
    push(window, "Switch to this model")
    if form_of(window):  # So few labels may well make a worse model.
        push(window, "Switch anyway")
    assert "In use" in words(page) and not buttons(page, "Switch to this model")
    version = model_versions.active_version(workspace)
    assert model_versions.files_of(workspace, version)[WEIGHTS] != bundled_files()[WEIGHTS]
    wait_until(lambda: saved(desk, unreviewed).suggestion.model_version == version)
    assert saved(desk, corrected).decisions == signed.decisions

    # 6. Export what was confirmed.
    assert keys(window, "Esc") is desk
    keys(window, "Ctrl+E", "Return")
    pick(window, tmp_path / "cases.csv")
    with (tmp_path / "cases.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["file"].rpartition("/")[2]: row for row in csv.DictReader(file)}
    assert set(rows) == {scan.name for scan in scans} - {UNREVIEWED}
    assert {row["state"] for row in rows.values()} == {"confirmed"}
    assert (rows[CORRECTED]["site"], rows[CORRECTED]["histology"]) == ("C50.6", "8500")
