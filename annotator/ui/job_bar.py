"""Long work in the status bar: progress, time left and cancel."""

import threading
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from annotator.domain.errors import Cancelled
from annotator.domain.progress import OnProgress, Progress
from annotator.ui.background import Background, Lane
from annotator.ui.widgets import Label, icon_button, named, row
from annotator.ui.wording import duration

T = TypeVar("T")

STEPS = 1000


class Job(QWidget):
    progressed = Signal(object)

    def __init__(self, title: str) -> None:
        super().__init__()
        self.title = title
        self.label = Label(f"{title}…", "muted")
        self.bar = named(QProgressBar(minimum=0, maximum=0), title)
        self.bar.setFixedWidth(110)
        self.cancel_button = icon_button("close", f"Cancel: {title}", self.cancel)
        self.cancel_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(row(self.label, self.bar, self.cancel_button))
        self._cancelled = threading.Event()
        self._latest: Progress | None = None
        # Polled, so that a flood of progress cannot fill the event queue.
        timer = QTimer(self, interval=200)
        timer.timeout.connect(self._show_progress)
        timer.start()

    def cancel(self) -> None:
        self._cancelled.set()
        self.label.setText(f"{self.title}: stopping…")
        self.cancel_button.setEnabled(False)

    def on_progress(self, progress: Progress) -> None:
        """Called on the job's own thread."""
        if self._cancelled.is_set():
            raise Cancelled
        self._latest = progress

    def _show_progress(self) -> None:
        progress, self._latest = self._latest, None
        if progress is None or self._cancelled.is_set():
            return
        text = progress.stage
        if progress.total > 1:
            text += f", {int(progress.done):,} of {int(progress.total):,}"
        if progress.seconds_left is not None:
            text += f", {duration(progress.seconds_left)} left"
        self.label.setText(text)
        if progress.total:
            self.bar.setMaximum(STEPS)
            self.bar.setValue(round(STEPS * min(progress.done / progress.total, 1)))
        self.progressed.emit(progress)


class JobBar(QWidget):
    changed = Signal()

    def __init__(self, background: Background) -> None:
        super().__init__()
        self._background = background
        self._line = row(gap=16)
        self.setLayout(self._line)
        self.running: list[Job] = []

    def start(
        self,
        title: str,
        work: Callable[[OnProgress], T],
        then: Callable[[T], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
    ) -> Job:
        """`work` is given a progress callback, which raises `Cancelled` once the user cancels."""
        job = Job(title)
        self.running.append(job)
        self._line.addWidget(job)
        self.changed.emit()

        def attempt() -> T:
            try:
                return work(job.on_progress)
            finally:
                self._background.post(lambda: self._remove(job))

        self._background.run(attempt, then, failed, Lane.JOBS)
        return job

    def is_running(self, title: str) -> bool:
        return any(job.title == title for job in self.running)

    def cancel_all(self) -> None:
        for job in self.running:
            job.cancel()

    def _remove(self, job: Job) -> None:
        self.running.remove(job)
        job.hide()
        job.deleteLater()
        self.changed.emit()
