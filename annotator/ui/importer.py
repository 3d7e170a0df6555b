"""Brings files in, in the background, and says what became of each."""

from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QFileDialog

from annotator.bundled import sample_folder
from annotator.domain.errors import AnnotatorError, Cancelled, PasswordNeeded, UnreadableFile
from annotator.domain.progress import OnProgress
from annotator.ui.background import Lane
from annotator.ui.review import file_name
from annotator.ui.widgets import Offer, line_edit
from annotator.ui.wording import counted

if TYPE_CHECKING:
    from annotator.ui.window import MainWindow
    from annotator.workflows.importing import ImportSummary

TITLE = "Reading"
MOST_NAMED = 3
WARM_UP_MS = 2000


@dataclass(frozen=True)
class Batch:
    paths: list[Path]
    by_patient: bool = False
    password: str | None = None
    manifest: Path | None = None


class Importer(QObject):
    """Batches run in turn, since each one keeps every core busy."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        self._waiting: deque[Batch] = deque()
        self._problems: list[str] = []
        self._locked: list[Path] = []
        self.running = False
        window.workspace_changed.connect(self._workspace_changed)

    def start(self, paths: list[Path], by_patient: bool = False, **options: Any) -> None:
        """Waits for a workspace, if none is open yet."""
        if paths:
            self._waiting.append(Batch(paths, by_patient, **options))
            self._start_next()

    def warm_up_soon(self) -> None:
        """Has OCR and the model ready for a dropped file, once the first report is on screen."""

        def warm_up() -> None:
            if workspace := self._window.workspace:
                # A failure here is told when there is a file to read.
                self._window.background.run(
                    lambda: workspace.workers.warm_up(), failed=lambda _: None, lane=Lane.JOBS
                )

        QTimer.singleShot(WARM_UP_MS, self, warm_up)

    def start_samples(self) -> None:
        self.start([sample_folder()], by_patient=True)

    def choose_files(self) -> None:
        from annotator.reading.formats import SUFFIXES

        kinds = f"Reports ({' '.join(f'*{suffix}' for suffix in sorted(SUFFIXES))});;All files (*)"
        names, _ = QFileDialog.getOpenFileNames(self._window, "Import reports", filter=kinds)
        self.start([Path(name) for name in names])

    def choose_folder(self, by_patient: bool = False) -> None:
        title = "Choose the folder that holds the patients" if by_patient else "Import a folder"
        if name := QFileDialog.getExistingDirectory(self._window, title):
            self.start([Path(name)], by_patient)

    def choose_manifest(self) -> None:
        window, kinds = self._window, "Tables (*.csv *.tsv *.xlsx *.xls *.ods)"
        title = "Choose the table of files and patients"
        manifest, _ = QFileDialog.getOpenFileName(window, title, filter=kinds)
        beside = str(Path(manifest).parent)
        if manifest and (
            name := QFileDialog.getExistingDirectory(window, "Import a folder", beside)
        ):
            self.start([Path(name)], manifest=Path(manifest))

    def _workspace_changed(self) -> None:
        if self.running:
            self._waiting.clear()
        self.running, self._problems, self._locked = False, [], []
        self._start_next()

    def _start_next(self) -> None:
        window, workspace = self._window, self._window.workspace
        if self.running or workspace is None or not self._waiting:
            return
        batch, self.running, self._problems = self._waiting.popleft(), True, []

        def on_problem(name: str, error: AnnotatorError) -> None:
            window.background.post(
                lambda: self._note(name, error) if window.workspace is workspace else None
            )

        def work(progress: OnProgress) -> "ImportSummary":
            from annotator.workflows.importing import import_paths

            return import_paths(
                workspace,
                batch.paths,
                by_patient=batch.by_patient,
                manifest=batch.manifest,
                password=batch.password,
                progress=progress,
                on_problem=on_problem,
            )

        window.jobs.start(TITLE, work, self._finished, self._failed)

    def _note(self, name: str, error: AnnotatorError) -> None:
        notices = self._window.notices
        line = f"{file_name(name)}: {error}"
        if not isinstance(error, UnreadableFile):
            notices.warn(line)
            return
        notices.record(f"{name}: {error}")
        if isinstance(error, PasswordNeeded):
            self._locked.append(Path(name))
            if len(self._locked) > 1:
                line = f"{len(self._locked)} files need a password, {file_name(name)} among them."
            notices.warn(line, [("Enter the password", self._ask_password)], key="password")
            return
        self._problems.append(line)
        lines, more = self._problems[:MOST_NAMED], len(self._problems) - MOST_NAMED
        if more > 0:
            lines.append(f"{counted(more, 'more file')} could not be read.")
        offers = [("Show all", notices.show_log)] if more > 0 else []
        notices.warn("\n".join(lines), offers, key="unreadable")

    def _ask_password(self) -> None:
        box, locked = line_edit("Password", secret=True), list(self._locked)

        def try_it() -> None:
            self._locked = [path for path in self._locked if path not in locked]
            self.start(locked, password=box.text())

        which = locked[0].name if len(locked) == 1 else f"each of {len(locked)} locked files"
        text = f"It is tried on {which}, and is not kept."
        self._window.ask(
            "Open a locked file", text, {"Password": box}, "Open", try_it, lasting=True
        )

    def _finished(self, summary: "ImportSummary") -> None:
        parts = [f"Imported {counted(len(summary.report_ids), 'report')}."]
        if duplicates := len(summary.duplicates):
            parts.append(f"Skipped {counted(duplicates, 'file')} already here.")
        if summary.report_ids or duplicates:
            self._window.notices.record(" ".join(parts))
            self._window.notices.tell(" ".join(parts), self._way_to(summary.report_ids), "imported")
        elif not summary.problems:
            self._window.notices.warn("There were no reports to import there.")
        self._go_on()

    def _way_to(self, report_ids: list[int]) -> list[Offer]:
        """New reports join the end of the list, which may be a long way off."""
        window, view = self._window, self._window.review.view
        if not report_ids or view is None or view.id in report_ids:
            return []
        title = "Open it" if len(report_ids) == 1 else "Open the first"
        return [(title, lambda: window.open_report(report_ids[0]))]

    def _failed(self, error: Exception) -> None:
        if isinstance(error, Cancelled):
            self._waiting.clear()
            self._window.notices.tell("Import stopped. Import the same files again to go on.")
        else:
            self._window.notices.report(error)
        self._go_on()

    def _go_on(self) -> None:
        self.running = False
        self._start_next()
        self._window.jobs.changed.emit()
