import csv
import zipfile

import pytest
from PySide6.QtWidgets import QFileDialog

from annotator.domain.fields import Field
from annotator.domain.worklist import Query, State
from annotator.ui.table import Table
from tests.filling import codes
from tests.ui.driving import notices, saved
from tests.ui.forms import calm, cells, confirm_as, keys, pick, push, run, words


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def select(window, combo, text):
    combo.setCurrentText(text)
    assert combo.currentText() == text
    combo.activated.emit(combo.currentIndex())
    calm(window)


def test_only_confirmed_work_is_exported_unless_asked_and_then_only_what_changed(desk, tmp_path):
    window, path = desk.window(), tmp_path / "out.csv"
    form = keys(window, "Ctrl+E")
    assert "Nothing here is confirmed yet" in words(form) and not form.go.isEnabled()
    keys(window, "Esc", "Ctrl+Return")
    assert "1 report to export" in words(keys(window, "Ctrl+E"))
    keys(window, "Return")
    pick(window, path)
    assert [(row["file"], row["state"]) for row in rows_of(path)] == [("case-1.txt", "confirmed")]
    assert "Exported 1 report to out.csv" in notices(window)

    keys(window, "Ctrl+Return", "Ctrl+E")
    push(window, "Only what is new or changed since the last such export")
    push(window, "Export…")
    pick(window, tmp_path / "news")
    assert [row["file"] for row in rows_of(tmp_path / "news.csv")] == ["case-2.txt"]

    run(window, "export")
    push(window, "Add unreviewed reports, marked as such")
    push(window, "Leave out identifiers and free text")
    push(window, "Export…")
    pick(window, tmp_path / "all 2024.01")
    path = tmp_path / "all 2024.01.csv"
    assert [row["state"] == "confirmed" for row in rows_of(path)] == [True, True, False]
    assert "case-" not in path.read_text("utf-8")

    run(window, "export")
    table = push(window, "Earlier exports").findChild(Table)
    assert [line[2:] for line in cells(table)][1:] == [["news.csv", "1"], ["out.csv", "1"]]


@pytest.mark.parametrize(
    ("title", "suffix", "start"),
    [("Excel", ".xlsx", b"PK"), ("NAACCR XML", ".xml", b"<?xml"), ("JSON Lines", ".jsonl", b"{")],
)
def test_each_format_is_written_and_remembered(desk, tmp_path, title, suffix, start):
    window = desk.window()
    keys(window, "Ctrl+Return", "Ctrl+E")
    form = push(window, title)
    assert form.unreviewed.isEnabled() == (suffix != ".xml")
    assert form.rows.isEnabled() == (suffix == ".xlsx")
    push(window, "Export…")
    pick(window, tmp_path / "out")
    assert (tmp_path / f"out{suffix}").read_bytes().startswith(start)
    assert zipfile.is_zipfile(tmp_path / f"out{suffix}") == (suffix == ".xlsx")
    assert run(window, "export").format == suffix


def test_the_filter_and_the_kind_of_row_are_followed(desk, tmp_path):
    window = desk.window()
    keys(window, "Ctrl+Return", "Ctrl+Return")
    window.show_query(Query(text="case-2"))
    form = run(window, "export")
    select(window, form.scope, "The worklist, as it is filtered now")
    select(window, form.rows, "One for each patient")
    push(window, "Export…")
    pick(window, tmp_path / "patients.csv")
    [row] = rows_of(tmp_path / "patients.csv")
    assert "tumour" not in row


def test_adding_the_ending_never_replaces_a_file_unasked(desk, tmp_path):
    window, kept = desk.window(), tmp_path / "v1.2.csv"
    kept.write_text("mine")
    keys(window, "Ctrl+Return", "Ctrl+E", "Return")
    pick(window, tmp_path / "v1.2")
    assert kept.read_text() == "mine"
    assert any(dialog.isVisible() for dialog in window.findChildren(QFileDialog))


def test_the_open_report_and_the_audit_trail_are_exported(desk, tmp_path):
    window = desk.window()
    keys(window, "Ctrl+Shift+Return", "Ctrl+Shift+E")
    pick(window, tmp_path / "report.pdf")
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")
    run(window, "export_audit")
    push(window, "Export…")
    pick(window, tmp_path / "audit.csv")
    assert any("first" in row.values() for row in rows_of(tmp_path / "audit.csv"))


def site_of(desk, report_id):
    return saved(desk, report_id).shown.tumours[0].values[Field.SITE]


def test_labels_are_mapped_previewed_imported_and_undone(desk, tmp_path):
    window, path = desk.window(), tmp_path / "old.csv"
    path.write_text("Scan;Where;Morphology\ncase-1;c509;85203\ncase-2;C50.1;8500/3\nlost;C50.2;\n")
    keys(window, "Ctrl+Shift+L")
    page = pick(window, path)
    select(window, page.meanings[0], "Ignore")
    assert not page.go.isEnabled()
    select(window, page.meanings[0], page.meanings[0].itemText(1))
    select(window, page.meanings[2], "Site")
    select(window, page.meanings[1], "Site")
    assert page.meanings[2].currentText() == "Ignore"
    select(window, page.meanings[2], "Histology")
    assert [line[:2] for line in cells(page.problems)] == [["4", "Unknown report"]]
    assert cells(page.sample)[0][:2] == ["2", "case-1.txt"]
    assert saved(desk, 1).state is State.TO_REVIEW

    push(window, "Import 2 reports")
    assert (site_of(desk, 1), saved(desk, 2).state) == ("C50.9", State.CONFIRMED)
    assert page.problems.isVisible() and not page.go.isEnabled()
    keys(window, "Esc", "Ctrl+Z")
    assert [saved(desk, number).state for number in (1, 2)] == [State.TO_REVIEW] * 2


def test_a_coders_decision_is_overruled_only_when_that_is_ticked(desk, tmp_path):
    window, path = desk.window(), tmp_path / "old.csv"
    confirm_as(window.workspace, "second", 2, codes("C50.4"))
    path.write_text("file,site\ncase-2.txt,C50.2\n")
    run(window, "import_labels")
    page = pick(window, path)
    assert cells(page.problems)[0][1] == "Contradicts a decision" and not page.go.isEnabled()
    push(window, "Let the file overrule a coder's decision")
    push(window, "Import 1 report")
    assert window.at_desk and site_of(desk, 2) == "C50.2"


def test_a_label_file_that_cannot_be_read_is_named_with_the_cause(window, tmp_path):
    (tmp_path / "empty.xlsx").touch()
    run(window, "import_labels")
    assert "empty.xlsx: " in words(pick(window, tmp_path / "empty.xlsx").face)
