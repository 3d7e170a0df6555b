"""Backing up, restoring, checking, and erasing a patient."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QCheckBox

from annotator.domain.errors import AnnotatorError
from annotator.domain.progress import OnProgress
from annotator.domain.review import PatientView
from annotator.store import patients, views
from annotator.store.connections import is_encrypted
from annotator.store.folder import BACKUPS
from annotator.store.purge import Purged
from annotator.ui.choosing import FolderField, file_to_open, file_to_save
from annotator.ui.fetching import Fetcher
from annotator.ui.form import Form, SimpleForm, fields, inform, workspace_of
from annotator.ui.manage.lock import WRONG
from annotator.ui.manage.passphrase import NewPassphrase
from annotator.ui.manage.workspaces import opened, start_afresh, unused_folder
from annotator.ui.review import file_name
from annotator.ui.table import Cell, Table
from annotator.ui.widgets import Banner, Label, line_edit
from annotator.ui.wording import counted
from annotator.workflows import safekeeping
from annotator.workflows.workspace import Workspace, last_folder

if TYPE_CHECKING:
    from annotator.ui.window import MainWindow

SUFFIX = ".backup"
MOST_LISTED = 4


def back_up(window: "MainWindow") -> None:
    workspace = workspace_of(window)

    def chosen(path: Path) -> None:
        def done(_: None) -> None:
            if workspace.passphrase:
                window.notices.tell(f"Backed up to {path.name}, under the workspace's passphrase.")
            else:
                window.notices.warn(f"Backed up to {path.name}. It is not encrypted: keep it safe.")

        window.jobs.start(
            "Backing up", lambda progress: safekeeping.backup(workspace, path, progress), done
        )

    name = f"{workspace.name}-{date.today()}{SUFFIX}"
    file_to_save(window, "Back up the workspace", name, chosen)


def restore(window: "MainWindow") -> None:
    def look(file: Path) -> None:
        if window.workspace and file.resolve() == window.workspace.files.database.resolve():
            window.notices.hint("That is the open workspace, not a backup of it.")
        else:
            window.background.run(lambda: is_encrypted(file), lambda locked: ask(file, locked))

    def ask(file: Path, encrypted: bool) -> None:
        folder = FolderField("New folder", unused_folder("restored"))
        known, new = line_edit("Passphrase", "The backup's", secret=True), NewPassphrase(True)

        def submit(form: Form) -> None:
            path, key = folder.path, known.text() if encrypted else new.value
            if encrypted and not key:
                raise AnnotatorError(WRONG)

            def work(progress: OnProgress) -> Workspace:
                safekeeping.restore(file, path, key, progress)
                return opened(path, passphrase=key)

            form.attempt("Restoring", work, done)

        def done(workspace: Workspace) -> None:
            window.set_workspace(workspace)
            window.notices.tell(f"Restored {file.name}. You are now working in the restored copy.")

        text = f"{file.name} becomes a new workspace. Nothing that you have now is replaced."
        form = SimpleForm(window, "Restore a backup", text, "Restore", submit)
        form.add(
            fields({"New folder": folder, **({"Passphrase": known} if encrypted else new.rows)})
        )
        form.present(known if encrypted else folder)

    file_to_open(window, "Restore a backup", [SUFFIX], look, last_folder() / BACKUPS)


def check(window: "MainWindow") -> None:
    workspace = workspace_of(window)
    window.jobs.start(
        "Checking the workspace",
        lambda _: safekeeping.check(workspace),
        lambda _: window.notices.tell("The workspace's database is sound."),
    )


class PurgeForm(Form):
    def __init__(self, window: "MainWindow") -> None:
        text = (
            "Erases their reports, scans, decisions and history from the database for good. "
            "To put a report aside, delete it instead."
        )
        super().__init__(window, "Purge a patient", text, "Purge", "danger")
        self._workspace = workspace_of(window)
        self._found: list[tuple[int, str]] = []
        self._chosen: PatientView | None = None
        self.search = line_edit("Find a patient", "Name, record number or file name")
        self.list = Table("Patients", ("Patient",), [0], "No patient matches.")
        self.list.setFixedHeight(160)
        self.reports = Label(wrap=True)
        self.sure = QCheckBox("I understand that this cannot be undone")
        self.add(self.search, self.list, self.reports, self.sure)
        self._finder = Fetcher(window, self, self._show_found, self.fail)
        self._viewer = Fetcher(window, self, self._show_patient, self.fail)
        self.search.textChanged.connect(self._find)
        self.list.moved.connect(self._look_up)
        self.sure.toggled.connect(self.go.setEnabled)
        self._show_patient(None)
        if view := window.review.view:  # A deleted report's patient is found no other way.
            self._show_found([(view.patient_id, view.patient or view.file)])
        else:
            self._find()

    def submit(self) -> None:
        workspace, patient = self._workspace, self._chosen
        assert patient is not None
        self.attempt(
            "Purging", lambda _: safekeeping.purge_patient(workspace, patient.id), self._tell
        )

    def _find(self) -> None:
        workspace, text = self._workspace, self.search.text()
        self._finder.ask(lambda _: workspace.run(patients.find, text), pause=True)

    def _show_found(self, found: list[tuple[int, str]]) -> None:
        self.list.clearSelection()
        self._found = found
        self.list.fill([[label] for _, label in found])
        if len(found) == 1:
            self.list.selectRow(0)

    def _look_up(self) -> None:
        workspace, ids = self._workspace, [self._found[at][0] for at in self.list.selected]
        self._show_patient(None)
        self._viewer.ask(lambda _: workspace.run(views.patient, ids[0]) if ids else None)

    def _show_patient(self, patient: PatientView | None) -> None:
        self._chosen = patient
        self.sure.setChecked(False)
        self.sure.setEnabled(patient is not None)
        self.go.setEnabled(False)
        if patient is None:
            self.reports.setText("Choose the patient.")
            return
        who, files = patient.identity, [file_name(report.file) for report in patient.reports]
        facts = [
            who.name or patient.label or "This patient",
            who.birth_date and f"born {who.birth_date}",
            who.record_number and f"record {who.record_number}",
        ]
        listed = ", ".join(files[:MOST_LISTED]) + (", …" if files[MOST_LISTED:] else "")
        self.reports.setText(
            f"{', '.join(filter(None, facts))}: {counted(len(files), 'report')}. {listed}"
        )

    def _tell(self, purged: Purged) -> None:
        window = self.main
        start_afresh(window)  # Pictures and messages of the patient go too.
        holders = [
            [Cell("Backup", "muted"), Cell(file_name(p), note=str(Path(p).parent))]
            for p in purged.backups
        ]
        holders += [[Cell("Model", "muted"), Cell(version)] for version in purged.models]
        table = Table(
            "Still held by", ("", "Still holds the patient, or learned from them"), [1], fitted=8
        )
        table.fill(holders)
        text = f"{counted(purged.reports, 'report')} erased. "
        text += (
            "To finish, delete the backups and models below."
            if holders
            else "No backup or model that this workspace knows of holds them."
        )
        details = [table] if holders else []
        notes = [Banner("Files that were imported or exported are not touched.")]
        if lost := len(purged.lost_scans):
            shared = f"{counted(lost, 'report')} of other patients shared a file with them"
            notes.append(Banner(f"{shared}, and will show as text only."))
        inform(window, "The patient is purged", text, *details, *notes)


def purge(window: "MainWindow") -> None:
    form = PurgeForm(window)
    form.present(form.search)
