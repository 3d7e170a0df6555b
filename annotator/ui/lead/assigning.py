"""Giving a batch of reports to one coder."""

from typing import TYPE_CHECKING

from msgspec.structs import replace
from PySide6.QtWidgets import QComboBox, QSpinBox

from annotator.domain.progress import OnProgress
from annotator.domain.worklist import OPEN_STATES, FilterChoices, Query
from annotator.store import claims, worklist
from annotator.ui.choosing import Scope
from annotator.ui.fetching import Fetcher
from annotator.ui.form import Form, fields, workspace_of
from annotator.ui.widgets import Label
from annotator.ui.wording import counted, local_time, one_line

if TYPE_CHECKING:
    from annotator.ui.window import MainWindow

ANYONE = "Anyone"
ABOUT = "Only that coder is then offered these reports as the next one. Anyone can still open them."


class AssignForm(Form):
    def __init__(self, window: "MainWindow", known: FilterChoices) -> None:
        super().__init__(window, "Assign reports", ABOUT, "Assign")
        self._workspace = workspace_of(window)
        self.scope = Scope(window)
        self.scope.setCurrentIndex(self.scope.count() - 1)
        for batch in known.batches:
            title = f"Batch: {one_line(batch.name, 40)}, {local_time(batch.at)}"
            self.scope.offer(title, Query(batch_id=batch.id))
        self.most = QSpinBox(maximum=1_000_000, singleStep=10, prefix="The first ")
        self.most.setSpecialValueText("All of them")
        self.coder = QComboBox(editable=True)
        self.coder.addItems([*known.coders, ANYONE])
        self.coder.setCurrentText(self._workspace.coder)
        self.count = Label("Counting…", "strong")
        rows = {"Reports": self.scope, "How many": self.most, "To": self.coder, " ": self.count}
        self.add(fields(rows))
        self._counter = Fetcher(window, self, self._show_count, self.fail)
        self.scope.currentIndexChanged.connect(self._count)
        self.most.valueChanged.connect(self._count)
        self._count()

    @property
    def _query(self) -> Query:
        query = self.scope.query
        return replace(query, states=query.states or OPEN_STATES)

    def submit(self) -> None:
        workspace, query, most = self._workspace, self._query, self.most.value()
        name = self.coder.currentText().strip() or ANYONE

        def work(_progress: OnProgress) -> int:
            ids = tuple(workspace.run(worklist.ids, query, 0, most)) if most else query.report_ids
            coder = "" if name == ANYONE else name
            return workspace.run(claims.assign, replace(query, report_ids=ids), coder)

        def done(count: int) -> None:
            whom = "anyone" if name == ANYONE else name
            self.main.notices.tell(f"Assigned {counted(count, 'report')} to {whom}.")

        self.attempt("Assigning", work, done)

    def _count(self) -> None:
        workspace, query = self._workspace, self._query
        self._counter.ask(lambda _: workspace.run(worklist.count, query))

    def _show_count(self, count: int) -> None:
        self.count.setText(
            f"{counted(min(count, self.most.value() or count), 'report')} to assign."
        )
        self.go.setEnabled(count > 0)


def show(window: "MainWindow") -> None:
    workspace = workspace_of(window)

    def ask(known: FilterChoices) -> None:
        form = AssignForm(window, known)
        form.present(form.coder)

    window.background.run(lambda: workspace.run(worklist.choices), ask)
