"""Two coders' answers side by side, next to the scan, for a third person to settle."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QSplitter

from annotator.domain.errors import AnnotatorError
from annotator.domain.fields import Field, size_text
from annotator.domain.labels import Labels
from annotator.domain.oversight import Adjudication
from annotator.domain.progress import OnProgress
from annotator.domain.review import Change
from annotator.domain.text import Span
from annotator.domain.worklist import Query, State
from annotator.store import blind, worklist
from annotator.store.answers import SIZES
from annotator.ui.codes.looks import COLOURS, value_text
from annotator.ui.codes.picker import Picker
from annotator.ui.codes.slots import Option
from annotator.ui.command import key_text
from annotator.ui.page import Page
from annotator.ui.review import title_of
from annotator.ui.table import Cell, Table, field_name
from annotator.ui.theme import GAP, MARGIN
from annotator.ui.viewer.marks import GREEN, Mark
from annotator.ui.viewer.viewer import Viewer
from annotator.ui.widgets import STRETCH, EmptyState, Label, button, column, frame, icon_button, row
from annotator.ui.wording import counted
from annotator.workflows import adjudicating, editing
from annotator.workflows.adjudicating import FINDING, Own, Point

if TYPE_CHECKING:
    from annotator.ui.window import MainWindow

WAITING = Query(states=(State.ADJUDICATE,))
PANEL_WIDTH = 660
ZOOM_STEP = 1.2
KEYS = "1 or 2 takes that coder's answer, as does a click on it. Enter gives another value."


class Waiting(NamedTuple):
    case: Adjudication | None
    left: int


def show(window: "MainWindow") -> None:
    view = window.review.view if window.at_desk else None
    AdjudicationPage(window, view.id if view else 0).present()


class AdjudicationPage(Page):
    def __init__(self, window: "MainWindow", start_at: int = 0) -> None:
        super().__init__(window, "Adjudicate")
        self._start_at = start_at
        self.case: Adjudication | None = None
        self._points: list[Point] = []
        self._choices: dict[Point, int | Own] = {}
        self.count = Label(kind="muted")
        self.tools.addWidget(self.count)

        self.viewer = viewer = Viewer(window.desk.pictures)
        for icon, name, keys, run in (
            ("magnify-minus-outline", "Zoom out", "Ctrl+-", partial(self._zoom, -1)),
            ("magnify-plus-outline", "Zoom in", "Ctrl+=", partial(self._zoom, 1)),
            ("magnify", "Find in the report", "Ctrl+F", viewer.open_find),
        ):
            viewer.tools.addWidget(icon_button(icon, name, run))
            self.bind(keys, run)
        self.table = Table("The coders' answers")
        self.detail = Label(wrap=True)
        self.go = button(f"Sign and next   {key_text('Ctrl+Return')}", self._sign, "primary")
        self.left = Label(kind="muted")
        footer = row(button("Skip", self._move_on), STRETCH, self.left, self.go, gap=MARGIN)
        answers = column(self.table, self.detail, Label(KEYS, "caption", wrap=True), margin=MARGIN)
        self._panel = frame(column(answers, frame(footer, "footer", (MARGIN, GAP)), gap=0))
        self.picker = Picker(self._panel, window.review)
        self.content = halves = QSplitter(childrenCollapsible=False, handleWidth=1)
        halves.addWidget(viewer)
        halves.addWidget(self._panel)
        halves.setSizes([window.width() - PANEL_WIDTH, PANEL_WIDTH])
        self.keep(halves)

        self.table.moved.connect(self._show_point)
        self.table.clicked.connect(self._clicked)
        self.table.chosen.connect(self._open_picker)
        self.picker.chosen.connect(self._picked)
        self.picker.closed.connect(self.table.setFocus)
        for coder in range(9):
            key = QShortcut(QKeySequence(str(coder + 1)), self.table, autoRepeat=False)
            key.setContext(Qt.ShortcutContext.WidgetShortcut)
            key.activated.connect(partial(self._take, coder))
        for keys, action in (
            ("Ctrl+Return", self._sign),
            ("Ctrl+Enter", self._sign),
            ("Ctrl+Down", self._move_on),
            ("F4", viewer.toggle_text),
            ("PgDown", partial(self._scroll, 1)),
            ("PgUp", partial(self._scroll, -1)),
        ):
            self.bind(keys, action)

    def leave(self) -> None:
        if self.viewer.find_bar.isVisible():
            self.viewer.close_find()
            self.table.setFocus()
        else:
            super().leave()

    def concerns(self, change: Change) -> bool:
        if change.action.startswith("Undo") and len(change.reports) == 1 and not change.elsewhere:
            [self._start_at] = change.reports
            return True
        return self.case is None

    def fetch(self, progress: OnProgress) -> Waiting:
        ids = self.workspace.run(worklist.ids, WAITING)
        if not ids:
            return Waiting(None, 0)
        report_id = min((i for i in ids if i >= self._start_at), default=ids[0])
        return Waiting(self.workspace.run(blind.adjudication, report_id), len(ids))

    def show_answer(self, waiting: Waiting) -> None:
        self.case, self._choices = waiting.case, {}
        self.count.setText(f"{waiting.left:,} to settle" if waiting.left else "")
        self.subtitle.setText("")
        if (case := self.case) is None:
            text = "A report comes here when its two blind codings differ."
            offer = ("See the agreement", self.main.action["double_coding"].trigger)
            self.show_face(EmptyState("scale-balance", "Nothing to adjudicate", text, [offer]))
            return
        view, self._points = case.report, adjudicating.points(case)
        self.subtitle.setText("  ·  ".join(filter(None, [view.identity.name, title_of(view)])))
        self.show_face(self.content)
        self.viewer.show_report(view)
        self.viewer.set_sections(editing.sections_to_show(view))
        self.viewer.open_at_diagnosis()
        coders = [f"{made.coder} (key {number})" for number, made in enumerate(case.codes, 1)]
        self.table.set_headings(("", *coders, "Final"), range(1, len(coders) + 2))
        self._show_answers()
        self._go_to_undecided()
        self.table.setFocus()

    @property
    def _point(self) -> Point | None:
        return next((self._points[at] for at in self.table.selected if self.case), None)

    def _answer(self, point: Point, labels: Labels) -> Cell:
        if point.subject == FINDING:
            count = len(labels.tumours or ())
            verdict = "Reportable" if labels.reportable else "Not reportable"
            return Cell(verdict, note=counted(count, "tumour") if count > 1 else "")
        if point.subject == SIZES:
            sizes = ", ".join(size_text(size.mm) for size in labels.sizes or ())
            return Cell(f"{sizes} mm" if sizes else "None")
        tumour, field = adjudicating.tumour_of(labels, point.tumour), Field(point.subject)
        return self._value(field, tumour.values.get(field)) if tumour else Cell("–", "muted")

    def _value(self, field: Field, value: str | None) -> Cell:
        name = self.main.review.name_of(field, value)
        if name and field in (Field.GRADE, Field.PROCEDURE):  # The name says the code again.
            return Cell(name)
        return Cell(value_text(field, value), note=name)

    def _name(self, point: Point) -> str:
        name = field_name(point.subject)
        return f"{name} {point.tumour + 1}" if point.tumour else name

    def _cells(self, case: Adjudication, point: Point) -> list[Cell]:
        made = adjudicating.decisions(case, point)
        chosen = adjudicating.outcome(case, self._choices, point)
        differs = adjudicating.outcome(case, {}, point) is None
        by_coder = {one.coder: self._answer(point, one.labels) for one in made}
        given = [by_coder.get(one.coder, Cell("–")) for one in case.codes]
        if not adjudicating.applies(case, self._choices, point):
            final = Cell("Left out", "muted")
        elif chosen is None:
            final = Cell("Choose", "warning", "help-circle-outline", bold=True)
        else:
            value = (
                self._value(Field(point.subject), chosen.value)
                if isinstance(chosen, Own)
                else self._answer(point, made[chosen].labels)
            )
            decided = point in self._choices
            tone, icon = ("good", "check") if decided else ("muted", "")
            final = Cell(value.text, tone, icon, decided, value.note)
        tone = "text" if differs else "muted"
        name = Cell(self._name(point), tone, "not-equal-variant" if differs else "", differs)
        return [name, *(Cell(c.text, tone, bold=differs, note=c.note) for c in given), final]

    def _show_answers(self) -> None:
        assert self.case is not None
        self.table.fill([self._cells(self.case, point) for point in self._points])
        left = len(adjudicating.undecided(self.case, self._choices))
        self.left.setText(f"{counted(left, 'difference')} left" if left else "")
        self.go.setEnabled(not left)

    def _go_to_undecided(self) -> None:
        assert self.case is not None
        for point in adjudicating.undecided(self.case, self._choices)[:1]:
            self.table.selectRow(self._points.index(point))

    def _evidence(self, point: Point, labels: Labels) -> Sequence[Span]:
        if point.subject == SIZES:
            return labels.sizes or ()
        tumour = adjudicating.tumour_of(labels, point.tumour)
        field = point.subject if isinstance(point.subject, Field) else Field.HISTOLOGY
        return tumour.evidence.get(field, ()) if tumour else ()

    def _show_point(self) -> None:
        """The coders' evidence, or where they marked none the model's."""
        case, point = self.case, self._point
        if not (case and point):
            return
        made = adjudicating.decisions(case, point)
        marked: dict[Span, list[str]] = {}
        for one in made:
            for span in self._evidence(point, one.labels):
                marked.setdefault(Span(span.start, span.end), []).append(one.coder)
        if not marked and point.subject != SIZES:
            marked = {span: ["Model"] for span in self._evidence(point, case.report.shown)}
        colour = COLOURS[point.subject] if isinstance(point.subject, Field) else GREEN
        marks = [Mark(span, colour, ", ".join(who), focused=True) for span, who in marked.items()]
        self.viewer.set_marks(marks)
        if marks and not self.viewer.is_in_view(marks[0].span):
            self.viewer.reveal(marks[0].span)
        cells = ((one.coder, self._answer(point, one.labels)) for one in made)
        self.detail.setText("\n".join(f"{who}:  {c.text}  {c.note}" for who, c in cells))

    def _clicked(self, index: QModelIndex) -> None:
        self._take(index.column() - 1)

    def _take(self, number: int) -> None:
        case, point = self.case, self._point
        if case and point and 0 <= number < len(case.codes):
            coders = [one.coder for one in adjudicating.decisions(case, point)]
            for at in adjudicating.candidates(case, point):
                if coders[at] == case.codes[number].coder:
                    self._choose(point, at)

    def _open_picker(self) -> None:
        point = self._point
        if point and isinstance(point.subject, Field):
            self.picker.open(self.table.horizontalHeader(), point.subject)
        else:
            self.main.notices.hint("Take one coder's answer here. The desk can change it later.")

    def _picked(self, option: Option) -> None:
        if point := self._point:
            examined = point._replace(subject=Field.NODES_EXAMINED)
            if option.examined and examined in self._points:
                self._choices[examined] = Own(option.examined)
            self._choose(point, Own(option.value))

    def _choose(self, point: Point, choice: int | Own) -> None:
        self._choices[point] = choice
        self._show_answers()
        self._go_to_undecided()

    def _zoom(self, step: int) -> None:
        self.viewer.set_zoom(self.viewer.scan.scale * ZOOM_STEP**step)

    def _scroll(self, screens: int) -> None:
        bar = self.viewer.face.verticalScrollBar()
        bar.setValue(bar.value() + screens * bar.pageStep())

    def _move_on(self) -> None:
        if self.case:
            self._start_at = self.case.report.id + 1
            self.reload()

    def _sign(self) -> None:
        window, workspace, case = self.main, self.workspace, self.case
        if case is None or self.fetcher.busy:
            return
        try:
            labels = adjudicating.final_labels(case, self._choices)
        except AnnotatorError as error:
            window.notices.hint(str(error))
            return

        def signed(_: None) -> None:
            window.review.saved.emit(f"Adjudicated {title_of(case.report)}")
            if self.is_shown:
                self._start_at = case.report.id + 1
                self.reload()

        def failed(error: Exception) -> None:
            window.notices.report(error)
            self.case = case  # The choices stay, to be signed again.

        self.case = None  # So that a second press cannot sign it twice.
        window.background.run(
            lambda: workspace.run(blind.adjudicate, case.report.id, labels), signed, failed
        )
