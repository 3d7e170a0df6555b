import os
import queue

import pymupdf
import pytest
from msgspec.structs import replace

from annotator.domain.errors import AnnotatorError, Cancelled, PasswordNeeded
from annotator.domain.worklist import Query
from annotator.jobs.watching import FolderWatcher
from annotator.jobs.workers import Workers
from annotator.store import refreshing, reports, settings, views, worklist
from annotator.store.codec import sha256
from annotator.workflows import safekeeping, upkeep
from annotator.workflows.importing import import_paths
from annotator.workflows.pages import page_source
from annotator.workflows.refreshing import refresh_suggestions
from annotator.workflows.workspace import Workspace
from tests.filling import BREAST, add_files, new_file
from tests.workflows.scans import page_of, write_pdf

COLONOSCOPY = "COLONOSCOPY\nFINDINGS:\nA 14 mm polyp in the sigmoid colon was removed by snare.\n"
PATHOLOGY = "FINAL DIAGNOSIS:\nSigmoid colon polyp, polypectomy:\nTubular adenoma.\n"


def write(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


def listed(workspace):
    return {row.file: row for row in workspace.run(worklist.rows, Query())}


def test_a_scan_comes_in_with_its_words_identity_and_suggestion(workspace, tmp_path):
    scan = write_pdf(tmp_path / "scan.pdf", [page_of("Example, Alpha", 4711234)], scanned=True)
    ready = []
    summary = import_paths(workspace, [scan], on_report=ready.append)
    view = workspace.run(views.report, *ready)
    assert (summary.report_ids, summary.problems, view.file) == (ready, [], "scan.pdf")
    assert "ductal carcinoma" in view.reading.text and view.identity.record_number == "4711234"
    assert listed(workspace)["scan.pdf"].site.startswith("C50")
    assert page_source(workspace, view.id, 0).data == scan.read_bytes()


def test_a_file_seen_before_adds_nothing_unless_it_was_deleted(workspace, tmp_path):
    folder = write(tmp_path / "in", {"a.txt": BREAST, "copy.txt": BREAST})
    first, again = import_paths(workspace, [folder]), import_paths(workspace, [folder])
    assert (len(first.report_ids), len(first.duplicates)) == (1, 1)
    assert (again.report_ids, len(again.duplicates)) == ([], 2)
    assert len(workspace.run(worklist.choices).batches) == 1
    workspace.run(reports.delete, first.report_ids)
    assert import_paths(workspace, [folder], watched=folder).report_ids == []
    assert import_paths(workspace, [folder]).report_ids == first.report_ids


def test_each_bad_file_gets_one_message_and_the_rest_come_in(workspace, tmp_path):
    folder = write(
        tmp_path / "in", {"good.txt": BREAST, "empty.pdf": "", "cut.pdf": "%PDF-1.4\n1 0"}
    )
    lock = {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "user_pw": "open", "owner_pw": "own"}
    locked = write_pdf(folder / "locked.pdf", [page_of("Example", 1)], **lock)
    problems = dict(import_paths(workspace, [folder, tmp_path / "missing.pdf"]).problems)
    assert sorted(map(os.path.basename, problems)) == [
        "cut.pdf",
        "empty.pdf",
        "locked.pdf",
        "missing.pdf",
    ]
    assert isinstance(problems[str(locked)], PasswordNeeded)
    import_paths(workspace, [locked], password="open")
    assert set(listed(workspace)) == {"good.txt", "locked.pdf"}
    assert import_paths(workspace, [locked]).duplicates


def test_a_cancelled_import_keeps_what_was_read_and_resumes(workspace, tmp_path):
    folder = write(tmp_path / "in", {f"{n}.txt": f"{BREAST}Block {n}." for n in range(16)})
    ready = []

    def cancel_once_some_are_in(_step):
        if ready:
            raise Cancelled

    with pytest.raises(Cancelled):
        import_paths(workspace, [folder], progress=cancel_once_some_are_in, on_report=ready.append)
    assert 0 < len(ready) == workspace.run(worklist.count) < 16
    assert len(import_paths(workspace, [folder]).duplicates) == len(ready)
    assert len(listed(workspace)) == 16


def test_by_patient_reads_each_folder_as_one_episode(workspace, tmp_path):
    texts = {"p1/scope.txt": COLONOSCOPY, "p1/lab/path.txt": PATHOLOGY, "p2/a.txt": BREAST}
    import_paths(workspace, [write(tmp_path / "in", texts)], by_patient=True)
    rows = listed(workspace)
    assert [rows[name].patient for name in texts] == ["p1", "p1", "p2"]
    episode = workspace.run(views.episode, rows["p1/scope.txt"].report_id)
    assert (len(episode.report_ids), episode.suggestion.code) == (2, "AA")
    assert workspace.run(refreshing.patients_awaiting_status) == []


def test_a_manifest_names_each_files_patient(workspace, tmp_path):
    texts = {"x/One.txt": BREAST + "1", "two.txt": BREAST + "2", "three.txt": BREAST + "3"}
    folder = write(
        tmp_path / "in", texts | {"list.csv": "File;Patient ID\nx\\one.txt;007\ntwo;007\n"}
    )
    assert not import_paths(workspace, [folder], manifest=folder / "list.csv").problems
    assert {name: row.patient for name, row in listed(workspace).items()} == dict(
        zip(texts, ["007", "007", ""])
    )
    write(folder, {"list.csv": "file,patient\ntwo.txt,1\ntwo.txt,2\n"})
    with pytest.raises(AnnotatorError, match="row 3"):
        import_paths(workspace, [folder], manifest=folder / "list.csv")


def test_a_manifest_must_name_a_file_however_it_is_typed(workspace, tmp_path):
    folder = write(tmp_path / "in", {"case one.txt": BREAST})
    manifest = tmp_path / "list.csv"
    manifest.write_text("file,patient\nanother.txt,7\n")
    with pytest.raises(AnnotatorError, match="none of these files"):
        import_paths(workspace, [folder], manifest=manifest)
    assert not listed(workspace)
    manifest.write_text("file,patient\n./case\N{NO-BREAK SPACE}one.txt,7\n", "utf-8")
    import_paths(workspace, [folder], manifest=manifest)
    assert listed(workspace)["case one.txt"].patient == "7"


def test_a_report_that_came_in_without_a_model_gets_its_suggestion_later(workspace, add_report):
    report_id = add_report(suggestion=False)
    assert (refresh_suggestions(workspace), refresh_suggestions(workspace)) == (1, 0)
    assert workspace.run(views.report, report_id).suggestion.reportable


def test_a_watched_folder_is_imported_and_other_processes_are_noticed(
    workspace, tmp_path, monkeypatch
):
    monkeypatch.setattr(upkeep, "TICK_SECONDS", 0.02)
    folder = write(tmp_path / "inbox", {"p7/new.txt": BREAST})
    workspace.run(settings.set_watched_folder, folder, by_patient=True)
    heard = queue.SimpleQueue()
    with Workspace.open(workspace.folder, upkeep=True) as window:
        window.subscribe(heard.put)
        while heard.get(timeout=120).action != "Import":
            pass
        assert listed(workspace)["p7/new.txt"].patient == "p7"
        workspace.run(reports.delete, [listed(workspace)["p7/new.txt"].report_id])
        while not heard.get(timeout=120).elsewhere:
            pass


def test_a_watched_folder_does_not_bring_a_purged_patient_back(workspace, tmp_path, monkeypatch):
    folder = write(tmp_path / "in", {"a.txt": BREAST})
    file = replace(new_file(), sha256=sha256((folder / "a.txt").read_bytes()))
    (report_id,) = add_files(workspace, [file])
    safekeeping.purge_patient(workspace, workspace.run(views.report, report_id).patient_id)
    offered = []

    def process(_workers, files, *_):
        offered.extend(files)
        yield from ()

    monkeypatch.setattr(Workers, "process", process)
    import_paths(workspace, [folder / "a.txt"], watched=folder)
    assert offered == []
    import_paths(workspace, [folder])
    assert len(offered) == 1


def test_a_workspace_inside_the_folder_is_not_taken_for_reports(workspace):
    write(workspace.folder, {"backups/a.backup": ""})
    summary = import_paths(workspace, [workspace.folder.parent])
    assert (summary.report_ids, summary.problems) == ([], [])
    watcher = FolderWatcher(workspace.folder, 0, 0, skip=workspace.files.owns)
    write(workspace.folder, {"a.txt": BREAST})
    assert watcher.scan() + watcher.scan() == [workspace.folder / "a.txt"]
