"""Retrain: what is new, the progress, and the reminder when enough corrections have gathered."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from annotator.domain.errors import Cancelled
from annotator.domain.models import Verdict
from annotator.domain.oversight import ModelVersion, TrainingNews
from annotator.domain.review import Change
from annotator.ui.background import Lane
from annotator.ui.fetching import Fetcher
from annotator.ui.form import Form, workspace_of
from annotator.ui.job_bar import Job
from annotator.ui.manage import models
from annotator.ui.manage.comparison import VERDICTS
from annotator.ui.page import Tile, evenly
from annotator.ui.theme import Tone
from annotator.ui.widgets import Banner, Label, Offer, button, column, empty
from annotator.ui.wording import counted, duration
from annotator.workflows import retraining

if TYPE_CHECKING:
    from annotator.ui.window import MainWindow

TITLE = "Retraining"
NOTICE = "retraining"
REMINDER_MS = 10_000
ABOUT = (
    "A new model learns from everything that people have confirmed, and is then tested against "
    "the present one on patients that it never saw. Nothing changes until you switch to it."
)


def running_job(window: "MainWindow") -> Job | None:
    return next((job for job in window.jobs.running if job.title == TITLE), None)


class Retrainer(QObject):
    """Outlives the form, which can be closed and opened again while the training goes on."""

    ended = Signal()

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        self._reminded = False
        self.reminder = QTimer(self, singleShot=True, interval=REMINDER_MS)
        self.reminder.timeout.connect(self._look_for_corrections)
        window.changed.connect(self._note_change)
        window.workspace_changed.connect(self._start_afresh)

    def start(self) -> None:
        window, workspace = self._window, workspace_of(self._window)
        window.notices.dismiss(NOTICE)
        window.jobs.start(
            TITLE,
            lambda progress: retraining.retrain(workspace, progress=progress),
            self._finished,
            self._failed,
        )

    def _finished(self, model: ModelVersion) -> None:
        window, manifest = self._window, model.manifest
        watched = any(form.is_open for form in window.findChildren(RetrainForm))
        self._reminded = False
        self.ended.emit()
        if watched:
            models.show(window, manifest.version)
            return
        verdict = manifest.comparison.verdict if manifest.comparison else Verdict.TOO_FEW
        offers: list[Offer] = [("Compare", lambda: models.show(window, manifest.version))]
        if verdict is Verdict.BETTER:
            offers.append(("Switch to it", lambda: models.switch(window, model)))
        say = window.notices.warn if verdict is Verdict.WORSE else window.notices.tell
        say(f"Retraining has finished. {VERDICTS[verdict].headline}", offers, key=NOTICE)

    def _failed(self, error: Exception) -> None:
        self.ended.emit()
        if isinstance(error, Cancelled):
            self._window.notices.tell("Retraining was cancelled. The model is unchanged.")
        else:
            self._window.notices.report(error)

    def _start_afresh(self) -> None:
        self._reminded = False
        self.reminder.start()

    def _note_change(self, _change: Change) -> None:
        if not self.reminder.isActive():
            self.reminder.start()

    def _look_for_corrections(self) -> None:
        window, workspace = self._window, self._window.workspace
        if workspace and not self._reminded:
            # Nobody asked, so a failure here is nobody's news.
            window.background.run(
                lambda: retraining.is_due(workspace), self._remind, lambda _: None, Lane.LISTS
            )

    def _remind(self, due: bool) -> None:
        if due and not running_job(self._window):
            self._reminded = True
            text = "Enough corrections have gathered for the model to learn from."
            self._window.notices.tell(text, [("Retrain", lambda: show(self._window))], key=NOTICE)


class RetrainForm(Form):
    def __init__(self, window: "MainWindow", retrainer: Retrainer) -> None:
        super().__init__(window, "Retrain the model", ABOUT, "Retrain", width=560)
        self._retrainer = retrainer
        self.labelled, self.new = Tile("Confirmed reports"), Tile("New since last time")
        self.time = Tile("Should take")
        self.details = Label(kind="muted", wrap=True)
        self._advice = column()
        self.add(evenly(self.labelled, self.new, self.time), self.details, self._advice)
        self.details.hide()
        self.stop = button("Cancel retraining", self._stop, "danger")
        self.buttons.insertWidget(0, self.stop)
        self.go.setEnabled(False)
        self._show_job()
        retrainer.ended.connect(self.dismiss)
        workspace = workspace_of(window)
        Fetcher(window, self, self._show_news, self.fail).ask(lambda _: retraining.news(workspace))

    def submit(self) -> None:
        if running_job(self.main):
            self.dismiss()
        else:
            self._retrainer.start()
            self._show_job()

    def _stop(self) -> None:
        if job := running_job(self.main):
            job.cancel()
        self.dismiss()

    def _show_job(self) -> None:
        job = running_job(self.main)
        self.stop.setVisible(job is not None)
        if job:
            empty(self._advice)
            self.progress.follow(job)
            self.cancel.hide()
            self.go.setText("Go on reviewing")
            self.go.setEnabled(True)

    def _show_news(self, news: TrainingNews) -> None:
        self.labelled.show_figure(f"{news.labelled_reports:,}", "to learn from")
        self.new.show_figure(f"{news.new_reports:,}", f"{news.new_corrections:,} with corrections")
        if not news.more_needed:
            self.time.show_figure(duration(news.expected_seconds), "Review can go on")
        parts = {
            "lesion sizes": news.new_sizes,
            "colorectal status": news.new_statuses,
            "sections": news.new_sections,
        }
        new = [f"{part} on {counted(count, 'report')}" for part, count in parts.items() if count]
        self.details.say(f"Among the new labels: {', '.join(new)}." if new else "")
        if running_job(self.main):
            return
        if news.more_needed:
            more = counted(news.more_needed, "more report")
            text = f"Too few labels yet. Confirm {more}, or import labels from a table."
            self._advice.addWidget(Banner(text))
            return
        if not news.new_reports:
            text = "Nothing was confirmed since the last retraining, so expect little change."
            self._advice.addWidget(Banner(text, Tone.ACCENT))
        self.go.setEnabled(True)
        self.go.setFocus()


def show(window: "MainWindow") -> None:
    [retrainer] = window.findChildren(Retrainer)
    RetrainForm(window, retrainer).present()
