import time
from importlib.util import find_spec

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from annotator.domain.progress import Progress
from annotator.domain.reading import Identity
from annotator.domain.review import Part, PassphraseNeeded
from annotator.domain.worklist import State
from annotator.store import settings, worklist
from annotator.ui.manage.lock import lock_of
from annotator.ui.table import Table
from annotator.workflows import safekeeping
from annotator.workflows.workspace import Workspace, last_folder, needs_passphrase
from tests import postgres
from tests.filling import BREAST
from tests.ui.driving import listed, notices, saved, wait_until, write
from tests.ui.forms import (
    buttons,
    calm,
    cells,
    fill_in,
    form_of,
    keys,
    pick,
    push,
    run,
    shown,
    words,
)

SECRET = "correct horse"


@pytest.fixture
def encrypted(desk):
    safekeeping.change_passphrase(desk.window().workspace, SECRET)
    desk.window().update_commands()
    return desk.window()


def test_the_first_screen_offers_a_passphrase_without_asking_for_one(window, workspace_folder):
    assert shown(window) is window.welcome and window.welcome.files_button.hasFocus()
    form = push(window, "Set a passphrase")
    fill_in(window, New_passphrase="short", Passphrase_again="short")
    assert "at least 8" in words(keys(window, "Return"))
    fill_in(window, New_passphrase=SECRET)
    assert "differ" in words(keys(window, "Return")) and form.is_open
    fill_in(window, Passphrase_again=SECRET)
    keys(window, "Return")
    assert not buttons(window, "Set a passphrase")
    window.close()
    assert needs_passphrase(workspace_folder)


def test_a_new_workspace_is_encrypted_unless_declined_and_others_open(desk, tmp_path):
    window, first = desk.window(), desk.window().workspace.folder
    keys(window, "Ctrl+Shift+N")
    fill_in(window, Folder=first, Passphrase=SECRET, Passphrase_again=SECRET)
    assert "already holds a workspace" in words(keys(window, "Return"))
    fill_in(window, Folder=f'"{tmp_path / "secret"}"')
    keys(window, "Return")
    assert window.workspace.encrypted and last_folder().name == "secret"

    run(window, "new_workspace")
    fill_in(window, Folder=tmp_path / "plain")
    push(window, "Encrypt it with a passphrase")
    push(window, "Create")
    assert window.workspace.folder.name == "plain" and not window.workspace.encrypted

    run(window, "open_workspace")
    pick(window, tmp_path)
    assert "There is no workspace" in notices(window)
    run(window, "open_workspace")
    pick(window, tmp_path / "secret")
    write("a guess")
    assert "not the right passphrase" in words(keys(window, "Return"))
    write(SECRET)
    keys(window, "Return")
    assert window.workspace.folder.name == "secret"
    run(window, "open_workspace")
    pick(window, first)
    assert len(listed(desk)) == 3


def test_an_encrypted_workspace_asks_at_the_start(encrypted, new_window, workspace_folder):
    encrypted.close()
    window = new_window()
    window.open_workspace(workspace_folder)
    calm(window)
    assert "workspace is locked" in words(shown(window))
    write("a guess")
    assert "not the right passphrase" in words(keys(window, "Return"))
    write(SECRET)
    keys(window, "Return")
    assert window.at_desk and len(listed(window.desk)) == 3


def test_the_passphrase_is_changed_kept_and_removed_only_by_who_knows_it(encrypted):
    window, workspace = encrypted, encrypted.workspace
    run(window, "passphrase")
    fill_in(window, New_passphrase="another one", Passphrase_again="another one")
    assert "not the right passphrase" in words(keys(window, "Return"))
    fill_in(window, Present_passphrase=SECRET)
    keys(window, "Return")
    with pytest.raises(PassphraseNeeded):
        Workspace.open(workspace.folder, passphrase=SECRET)

    run(window, "passphrase")
    fill_in(window, Present_passphrase="another one", Lock_after=3)
    keys(window, "Return")
    assert workspace.passphrase_matches("another one") and lock_of(window).minutes == 3

    run(window, "passphrase")
    fill_in(window, Present_passphrase="another one")
    push(window, "Encrypt it with a passphrase")
    push(window, "Save")
    assert not workspace.encrypted and not window.action["lock"].isEnabled()


def test_an_idle_window_locks_shows_nothing_takes_no_keys_and_lets_work_go_on(encrypted):
    window, lock = encrypted, lock_of(encrypted)

    def endless(progress):
        while not window.workspace.closing.wait(0.01):
            progress(Progress("Reading", 0, 1))

    lock.last_used = time.time() - 60 * lock.minutes + 30
    QTest.mouseMove(window.windowHandle(), QPoint(5, 5))
    assert lock.cover is None and time.time() - lock.last_used < 30

    run(window, "purge")
    job = window.jobs.start("Reading", endless)
    lock.last_used -= 60 * lock.minutes
    lock.timer.setInterval(0)
    wait_until(lambda: lock.cover and window.isActiveWindow())
    lock.timer.stop()
    before = window.grab().toImage()
    window.notices.warn("case-9.txt: it is empty", [("Show", window.notices.show_log)])
    keys(window, "Ctrl+Z", "Ctrl+E", "Ctrl+.", "Esc", "Ctrl+Return", jobs=False)
    lower = window.notices.geometry()
    assert window.grab().toImage().copy(lower) == before.copy(lower)
    assert not (form_of(window) or window.desk.isVisible() or window.acceptDrops())
    assert saved(window.desk).state is State.TO_REVIEW and job in window.jobs.running
    assert "not the right passphrase" in words(lock.cover)

    job.cancel()
    write(SECRET)
    keys(window, "Return", "Ctrl+Return")
    assert saved(window.desk, 1).state is State.CONFIRMED and "case-9" in words(window.notices)


def test_the_first_key_after_the_computer_slept_locks_and_signs_nothing(encrypted):
    lock = lock_of(encrypted)
    lock.last_used -= 3600
    QTest.keyClick(encrypted.windowHandle(), Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
    calm(encrypted)
    assert lock.cover and saved(encrypted.desk, 1).state is State.TO_REVIEW


def test_a_backup_is_restored_into_a_new_workspace(encrypted, tmp_path):
    window = encrypted
    keys(window, "Ctrl+Return")
    run(window, "back_up")
    pick(window, tmp_path / "monday")
    keys(window, "Ctrl+Return")
    run(window, "restore")
    pick(window, tmp_path / "monday.backup")
    fill_in(window, New_folder=tmp_path / "restored", Passphrase="a guess")
    assert "not the right passphrase" in words(keys(window, "Return"))
    fill_in(window, Passphrase=SECRET)
    keys(window, "Return")
    assert window.workspace.folder.name == "restored" and window.workspace.encrypted
    assert listed(window.desk) == ["case-2.txt", "case-3.txt"]
    run(window, "check")
    assert "is sound" in notices(window)


def test_purging_takes_a_tick_and_names_the_backups_that_still_hold_the_patient(
    desk, add_report, tmp_path
):
    window = desk.window()
    purged = add_report(identity=Identity("ASH, Rowan", record_number="4471"), file="ash.txt")
    safekeeping.backup(window.workspace, tmp_path / "monday.backup")
    window.open_report(purged)
    calm(window)
    form = run(window, "purge")
    write("case")
    calm(window)
    assert len(form.list.rows) == 3 and not form.sure.isEnabled()
    fill_in(window, Find_a_patient="4471")
    assert "1 report. ash.txt" in words(form) and not form.go.isEnabled()
    push(window, "I understand that this cannot be undone")
    result = push(window, "Purge")
    assert cells(result.findChild(Table)) == [["Backup", "monday.backup"]]
    keys(window, "Return")
    assert window.workspace.run(worklist.count) == 3 and window.review.view.id == 1
    assert "ASH" not in words(window) and not notices(window)


def test_signing_as_another_puts_that_name_on_the_next_decision(desk):
    window = desk.window()
    run(window, "sign_as")
    fill_in(window, Name=" ")
    assert "Give the name" in words(keys(window, "Return"))
    fill_in(window, Name="<b>second</b>")
    keys(window, "Return", "Ctrl+Return")
    assert saved(desk, 1).decisions[Part.CODES].coder == "<b>second</b>"
    assert "Signing as <b>second</b>" in words(window)


def test_a_watched_folder_brings_reports_in_until_it_is_stopped(
    new_window, workspace_folder, tmp_path
):
    window, inbox = new_window(Workspace.open(workspace_folder, upkeep=True)), tmp_path / "inbox"
    run(window, "watch")
    fill_in(window, Folder=inbox)
    assert "no such folder" in words(keys(window, "Return"))
    inbox.mkdir()
    (inbox / "new.txt").write_text(BREAST)
    keys(window, "Return")
    wait_until(lambda: window.review.view)
    assert window.review.view.file == "new.txt"
    run(window, "watch")
    push(window, "Stop watching")
    assert window.workspace.run(settings.watched_folder) == ""


def test_leaving_a_workspace_asks_before_it_stops_work_in_progress(window):
    window.jobs.start("Reading", lambda _: window.workspace.closing.wait())
    assert "stops the work in progress: reading" in words(run(window, "new_workspace", jobs=False))
    keys(window, "Esc", jobs=False)
    assert window.jobs.running


@pytest.mark.skipif(not (postgres.binaries() and find_spec("psycopg")), reason="needs PostgreSQL")
def test_a_workspace_moves_to_a_server_where_a_coder_connects(desk, new_window, tmp_path, request):
    server, window = postgres.Server(["second"]), desk.window()
    request.addfinalizer(server.remove)
    name = server.new_database()
    run(window, "move_to_database")
    fill_in(window, Address=server.url(name))
    keys(window, "Return")
    assert window.workspace.shared and len(listed(desk)) == 3
    assert not window.action["sign_as"].isEnabled()
    window.close()

    window = new_window(Workspace.open(tmp_path / "own"))
    form = push(window, "Connect", window.notices)
    assert form.address.text() == f"postgresql://owner@127.0.0.1:{server.port}/{name}"
    fill_in(window, Address=form.address.text().replace("owner", "second"), Password="a guess")
    assert "Could not connect" in words(keys(window, "Return"))
    fill_in(window, Password=postgres.PASSWORD)
    offered = keys(window, "Return").review.view.id
    keys(window, "Ctrl+Return")
    assert saved(window.desk, offered).decisions[Part.CODES].coder == "second"
    window.close()
    window.settings.sync()
    assert postgres.PASSWORD not in (tmp_path / "window.ini").read_text()
