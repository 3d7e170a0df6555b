import os
import random
import sqlite3
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from annotator.domain.errors import AnnotatorError, Cancelled
from annotator.domain.review import PassphraseNeeded
from annotator.domain.worklist import Query, State
from annotator.store import backups, copying, models, review, undo, worklist
from annotator.workflows import safekeeping
from annotator.workflows.pages import page_source
from annotator.workflows.results import audit_trail, patient_results
from annotator.workflows.workspace import Workspace, is_workspace, needs_passphrase
from tests.filling import BREAST, add_report, add_reports, codes
from tests.store.test_models import add_model

PASSPHRASE = "it's a café; --"
posix_only = pytest.mark.skipif(
    sys.platform == "win32", reason="needs POSIX permissions and limits"
)


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def readable(folder):
    return [path.name for path in files_in(folder) if b"ductal" in path.read_bytes()]


def test_a_backup_restores_originals_decisions_history_and_models(workspace, tmp_path):
    workspace.run(review.confirm_codes, report_id := add_report(workspace), codes())
    files = add_model(workspace, "one")
    expected = list(patient_results(workspace, text=True)), list(audit_trail(workspace))
    safekeeping.backup(workspace, tmp_path / "copy")
    safekeeping.restore(tmp_path / "copy", tmp_path / "new")
    with Workspace.open(tmp_path / "new", coder="first") as restored:
        assert (list(patient_results(restored, text=True)), list(audit_trail(restored))) == expected
        assert page_source(restored, report_id, 0).data == BREAST.encode()
        assert restored.run(models.files, "one") == files
        assert restored.run(worklist.count, Query(text="ductal")) == 1
        assert restored.run(undo.undo).report_id == report_id
    with pytest.raises(AnnotatorError, match="already holds"):
        safekeeping.restore(tmp_path / "copy", workspace.folder)
    with pytest.raises(AnnotatorError, match="own file"):
        safekeeping.backup(workspace, workspace.files.database)


def test_review_goes_on_during_a_backup_and_a_cancel_keeps_the_last_one(
    workspace, tmp_path, monkeypatch
):
    monkeypatch.setattr(copying, "_PAGES_A_STEP", 20)
    ids, saved = add_reports(workspace, 3), []

    def confirm_one(step):
        if ids:
            saved.append(workspace.submit(review.confirm_codes, ids.pop(), codes()))

    def cancel(_step):
        raise Cancelled

    (folder := tmp_path / "out").mkdir()
    safekeeping.backup(workspace, folder / "copy", confirm_one)
    with pytest.raises(Cancelled):
        safekeeping.backup(workspace, folder / "copy", cancel)
    assert files_in(folder) == [folder / "copy"]
    safekeeping.restore(folder / "copy", tmp_path / "new")
    with Workspace.open(tmp_path / "new") as restored:
        assert restored.run(worklist.counts)[State.CONFIRMED] == len(saved) == 3


def test_a_backup_finishes_though_another_process_keeps_writing(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(copying, "_PAGES_A_STEP", 5)
    with Workspace.open(workspace.folder) as other:
        safekeeping.backup(
            workspace, tmp_path / "copy", lambda step: step.stage == "Copying" and add_report(other)
        )
    safekeeping.restore(tmp_path / "copy", tmp_path / "new")
    with Workspace.open(tmp_path / "new") as restored:
        assert restored.run(worklist.count) == workspace.run(worklist.count) > 1


def test_a_damaged_or_foreign_backup_makes_no_workspace(workspace, tmp_path):
    add_reports(workspace, 20)
    safekeeping.backup(workspace, copy := tmp_path / "copy")
    whole = copy.read_bytes()
    for data in (
        b"",
        b"not a backup" * 999,
        whole[: len(whole) // 2],
        whole[:8192].ljust(len(whole), b"x"),
    ):
        copy.write_bytes(data)
        with pytest.raises(AnnotatorError, match="not a backup"):
            safekeeping.restore(copy, tmp_path / "new")
        assert not is_workspace(tmp_path / "new")


def test_no_sql_in_a_backup_reaches_the_new_workspace(workspace, tmp_path):
    report_id = add_report(workspace)
    safekeeping.backup(workspace, copy := tmp_path / "copy")
    with closing(sqlite3.connect(copy)) as altered:
        altered.execute(
            "CREATE TRIGGER t AFTER INSERT ON decisions BEGIN DELETE FROM decisions; END"
        )
    safekeeping.restore(copy, tmp_path / "new")
    with Workspace.open(tmp_path / "new") as restored:
        restored.run(review.confirm_codes, report_id, codes())
        assert restored.run(worklist.counts)[State.CONFIRMED] == 1


def test_automatic_backups_rotate_and_wait_for_a_change(workspace, monkeypatch):
    safekeeping.back_up_if_due(workspace)
    assert backups.kept_in(workspace.files) == []
    monkeypatch.setattr(backups, "INTERVAL_SECONDS", 0)
    made = []
    for _ in range(backups.KEPT + 2):
        add_report(workspace)
        safekeeping.back_up_if_due(workspace)
        made.append(backups.kept_in(workspace.files)[-1])
    safekeeping.back_up_if_due(workspace)
    assert backups.kept_in(workspace.files) == made[-backups.KEPT :]


def test_damage_never_pushes_out_a_good_backup(workspace, monkeypatch):
    monkeypatch.setattr(backups, "INTERVAL_SECONDS", 0)
    monkeypatch.setattr(backups, "KEPT", 1)
    add_reports(workspace, 20)
    safekeeping.back_up_if_due(workspace)
    good = backups.kept_in(workspace.files)
    workspace.close()
    data = bytearray(workspace.files.database.read_bytes())
    page = data.rindex(b"reportable_reason") // 4096 * 4096
    data[page : page + 4096] = bytes(4096)
    workspace.files.database.write_bytes(data)
    with (
        Workspace.open(workspace.folder) as damaged,
        pytest.raises(AnnotatorError, match="damaged"),
    ):
        safekeeping.back_up_if_due(damaged)
    assert files_in(workspace.files.backups) == good


def test_a_passphrase_encrypts_the_workspace_and_its_backups(tmp_path, monkeypatch):
    monkeypatch.setenv("ANNOTATOR_PASSPHRASE", PASSPHRASE)
    with Workspace.open(folder := tmp_path / "workspace") as workspace:
        add_report(workspace)
        safekeeping.back_up_if_due(workspace)
        safekeeping.backup(workspace, tmp_path / "copy")
        assert workspace.passphrase_matches("it's a cafe\u0301; --")
        assert not workspace.passphrase_matches("other")
    safekeeping.restore(tmp_path / "copy", tmp_path / "new")
    assert needs_passphrase(tmp_path / "new") and readable(tmp_path) == []
    for wrong in ("", "other"):
        with pytest.raises(PassphraseNeeded):
            Workspace.open(folder, passphrase=wrong)
    with pytest.raises(PassphraseNeeded):
        safekeeping.restore(tmp_path / "copy", tmp_path / "refused", "other")


def test_a_passphrase_can_be_set_changed_and_removed(workspace, tmp_path):
    add_report(workspace)
    safekeeping.back_up_if_due(workspace)
    with Workspace.open(workspace.folder), pytest.raises(AnnotatorError, match="other windows"):
        safekeeping.change_passphrase(workspace, "first")
    for new in ("first", PASSPHRASE):
        safekeeping.change_passphrase(workspace, new)
        assert workspace.encrypted and readable(workspace.folder) == []
    with pytest.raises(PassphraseNeeded):
        Workspace.open(workspace.folder, passphrase="first")
    safekeeping.restore(backups.kept_in(workspace.files)[0], tmp_path / "new", PASSPHRASE)
    safekeeping.change_passphrase(workspace, None)
    add_report(workspace)
    safekeeping.check(workspace)
    with Workspace.open(workspace.folder) as plain:
        assert plain.run(worklist.count, Query(text="ductal")) == 2


@posix_only
def test_files_are_private_to_the_user(tmp_path):
    with Workspace.open(folder := tmp_path / "new") as workspace:
        add_report(workspace)
        safekeeping.back_up_if_due(workspace)
        safekeeping.backup(workspace, tmp_path / "copy")
        made = [folder, tmp_path / "copy", *folder.rglob("*")]
        assert [path for path in made if path.stat().st_mode & 0o077] == []


def test_a_full_disk_says_so_and_loses_nothing(workspace):
    workspace.run(review.confirm_codes, add_report(workspace), codes())

    def limit_pages(tx, pages):
        tx.connection.exec_driver_sql(f"PRAGMA max_page_count = {pages}")

    workspace.run(limit_pages, 1)
    with pytest.raises(AnnotatorError, match="disk is full"):
        add_reports(workspace, 50)
    workspace.run(limit_pages, 10**6)
    safekeeping.check(workspace)
    assert workspace.run(worklist.count) == workspace.run(worklist.counts)[State.CONFIRMED] == 1
    add_reports(workspace, 50)


@contextmanager
def as_an_ordinary_user():
    """Permissions do not bind root."""
    user = os.geteuid()
    os.seteuid(user or 65534)
    try:
        yield
    finally:
        os.seteuid(user)


@posix_only
def test_a_read_only_folder_says_so(workspace):
    with tempfile.TemporaryDirectory() as name:
        (Path(name) / "workspace.db").write_bytes(workspace.files.database.read_bytes())
        Path(name).chmod(0o555)
        with as_an_ordinary_user(), pytest.raises(AnnotatorError, match="cannot be written"):
            Workspace.open(name)


@pytest.mark.parametrize("start, end", [(0, 100), (0, None), (4096 * 3, None)])
def test_a_damaged_database_names_the_remedy_and_is_left_alone(workspace, start, end):
    add_reports(workspace, 20)
    workspace.close()
    data = bytearray(workspace.files.database.read_bytes())
    data[start:end] = random.Random(0).randbytes(len(data[start:end])) if start or end else b""
    workspace.files.database.write_bytes(data)
    with (
        pytest.raises(AnnotatorError, match="annotator restore"),
        Workspace.open(workspace.folder) as opened,
    ):
        safekeeping.check(opened)
    assert workspace.files.database.read_bytes() == data


def test_a_missing_workspace_is_not_made_by_looking_for_it(tmp_path):
    with pytest.raises(AnnotatorError, match="no workspace"):
        Workspace.open(tmp_path / "typo", create=False)
    assert not (tmp_path / "typo").exists()
