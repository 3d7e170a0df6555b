"""A dialog that the user asked for: some fields, one action, and what came of it."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractSpinBox, QDialog, QFormLayout, QLayout, QProgressBar, QWidget

from annotator.domain.errors import AnnotatorError, Cancelled
from annotator.domain.progress import OnProgress, Progress
from annotator.ui.job_bar import STEPS, Job
from annotator.ui.notices import explain
from annotator.ui.theme import GAP, MARGIN, Tone, colour
from annotator.ui.widgets import STRETCH, Label, button, column, field_label, frame, named, row
from annotator.ui.wording import duration
from annotator.workflows.workspace import Workspace

if TYPE_CHECKING:
    from annotator.ui.window import MainWindow

WIDTH = 540
PADDING = 20


def workspace_of(window: "MainWindow") -> Workspace:
    """For commands that are enabled only with a workspace."""
    assert window.workspace is not None
    return window.workspace


def fields(rows: Mapping[str, QWidget | QLayout]) -> QFormLayout:
    """A name that starts with a space is left out, for a check box or a hint."""
    form = QFormLayout(verticalSpacing=GAP, horizontalSpacing=MARGIN)
    form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for name, field in rows.items():
        if isinstance(field, QWidget) and not name.startswith(" "):
            field.setAccessibleName(field.accessibleName() or name)
        form.addRow(field_label("" if name.startswith(" ") else name), field)
    return form


class JobProgress(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.stage, self.left = Label(), Label(kind="muted")
        self.bar = named(QProgressBar(), "Progress")
        self.setLayout(column(row(self.stage, STRETCH, self.left), self.bar, gap=6))
        self.hide()

    def follow(self, job: Job) -> None:
        self.show_progress(Progress(f"{job.title}…", 0, 0))
        job.progressed.connect(self.show_progress)
        self.show()

    def show_progress(self, progress: Progress) -> None:
        left = progress.seconds_left
        self.stage.setText(progress.stage)
        self.left.setText("" if left is None else f"About {duration(left)} left")
        self.bar.setMaximum(STEPS if progress.total else 0)
        self.bar.setValue(round(STEPS * min(progress.done / (progress.total or 1), 1)))


class Form(QDialog):
    """`submit` may raise AnnotatorError, whose message is shown with the form still open."""

    def __init__(
        self,
        window: "MainWindow",
        title: str,
        text: str,
        verb: str,
        kind: str = "primary",
        width: int = WIDTH,
    ) -> None:
        super().__init__(window)
        self.main = window
        self.is_open = True
        self._job: Job | None = None
        self.setWindowTitle(title)
        self.setAccessibleName(title)
        self.setFixedWidth(width)
        self.heading, self.text = (
            Label(title, "heading", wrap=True),
            Label(text, "muted", wrap=True),
        )
        self.body = column(gap=MARGIN)
        self._inputs = frame(self.body)
        self.progress = JobProgress()
        self.error = Label(tone=Tone.DANGER, wrap=True)
        self.cancel, self.go = button("Cancel", self.reject), button(verb, self.accept, kind)
        # Enter never presses a button that destroys something.
        self.go.setDefault(kind != "danger")
        self.buttons = row(STRETCH, self.cancel, self.go)
        top = column(self.heading, self.text, gap=4)
        content = column(top, self._inputs, self.progress, self.error, gap=MARGIN, margin=PADDING)
        footer = frame(self.buttons, "footer", (PADDING, MARGIN))
        self.setLayout(column(frame(content), footer, gap=0, margin=1))
        self.text.setVisible(bool(text))
        self._inputs.hide()
        self.error.hide()
        window.workspace_changed.connect(self.dismiss)

    def add(self, *items: QWidget | QLayout) -> None:
        for item in items:
            self.body.addLayout(item) if isinstance(item, QLayout) else self.body.addWidget(item)
        self._inputs.show()

    def present(self, focus: QWidget | None = None) -> None:
        self._fit()
        self.open()
        self.activateWindow()
        first = self.go if self.go.isDefault() else self.cancel
        (focus or first).setFocus(Qt.FocusReason.TabFocusReason)
        if isinstance(focus, QAbstractSpinBox):
            focus.selectAll()

    def submit(self) -> None:
        self.dismiss()

    def attempt(
        self, title: str, work: Callable[[OnProgress], Any], then: Callable[[Any], object]
    ) -> None:
        """Does `work` with the form open, so that a failure can be put right in it."""
        focused = self.focusWidget()

        def succeeded(result: object) -> None:
            self.dismiss()
            then(result)

        def failed(error: Exception) -> None:
            if not self.is_open:
                self.main.notices.report(error)
            elif isinstance(error, Cancelled):
                self.dismiss()
            else:
                self._set_job(None)
                self.fail(error)
                (focused or self.go).setFocus(Qt.FocusReason.TabFocusReason)

        self._set_job(self.main.jobs.start(title, work, succeeded, failed))

    def fail(self, error: Exception) -> None:
        self.error.say(explain(error))

    def accept(self) -> None:
        if self.is_open and self.go.isEnabled():
            self.error.hide()
            try:
                self.submit()
            except AnnotatorError as error:
                self.fail(error)

    def reject(self) -> None:
        """Work under way is asked to stop, and the form stays until it has."""
        if self._job in self.main.jobs.running:
            self._job.cancel()
        else:
            self.dismiss()

    def dismiss(self) -> None:
        if self.is_open:
            self.is_open = False
            self.done(0)
            self.main.activateWindow()
            self.deleteLater()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self._fit()
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        """An outline, for desktops that draw none."""
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour("edge"))

    def _set_job(self, job: Job | None) -> None:
        self._job = job
        self._inputs.setEnabled(job is None)
        self.go.setEnabled(job is None)
        self.progress.follow(job) if job else self.progress.hide()

    def _fit(self) -> None:
        """Qt does not size a window to text that wraps."""
        layout = self.layout()
        assert layout is not None
        self.ensurePolished()
        self.setFixedHeight(layout.totalHeightForWidth(self.width()))


class SimpleForm(Form):
    """For a form with no behaviour of its own: `then` is given the form, and closes it."""

    def __init__(
        self,
        window: "MainWindow",
        title: str,
        text: str,
        verb: str,
        then: Callable[[Form], object],
        kind: str = "primary",
    ) -> None:
        super().__init__(window, title, text, verb, kind)
        self._then = then

    def submit(self) -> None:
        self._then(self)


def confirm(
    window: "MainWindow",
    title: str,
    text: str,
    verb: str,
    then: Callable[[], object],
    kind: str = "danger",
) -> None:
    def agreed(form: Form) -> None:
        form.dismiss()
        then()

    SimpleForm(window, title, text, verb, agreed, kind).present()


def inform(window: "MainWindow", title: str, text: str, *details: QWidget) -> None:
    form = Form(window, title, text, "Close")
    form.cancel.hide()
    if details:
        form.add(*details)
    form.present()
