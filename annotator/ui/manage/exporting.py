"""Results out: the export form, a report as a highlighted PDF, and the audit trail."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QButtonGroup, QCheckBox, QComboBox, QGridLayout, QRadioButton

from annotator.domain.exchange import Exported, ExportOptions, Format, Rows
from annotator.domain.progress import OnProgress
from annotator.domain.results import ExportRecord
from annotator.store import results
from annotator.ui.choosing import Scope, file_to_save
from annotator.ui.fetching import Fetcher
from annotator.ui.form import Form, SimpleForm, fields, inform, workspace_of
from annotator.ui.review import file_name
from annotator.ui.table import Table
from annotator.ui.widgets import Label, button, column
from annotator.ui.wording import counted, local_time

if TYPE_CHECKING:
    from annotator.ui.window import MainWindow

FORMATS = {
    Format.CSV: ("CSV", "Opens anywhere, and can be imported again as labels"),
    Format.XLSX: ("Excel", "A workbook that keeps codes and numbers as they are"),
    Format.NAACCR: ("NAACCR XML", "For registry software: one Tumor for each primary"),
    Format.JSONL: ("JSON Lines", "Text, sections, spans and labels, for machine learning"),
}
ABOUT = "Only what a person has confirmed is exported as confirmed."


class ExportForm(Form):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window, "Export results", ABOUT, "Export…", width=560)
        self.formats = QButtonGroup(self)
        grid = QGridLayout()
        grid.setColumnStretch(1, 1)
        grid.setHorizontalSpacing(16)
        grid.setVerticalSpacing(8)
        grid.setContentsMargins(0, 5, 0, 5)
        for number, (kind, (title, note)) in enumerate(FORMATS.items()):
            choice = QRadioButton(title)
            choice.setAccessibleDescription(note)
            choice.setChecked(kind == window.settings.value("export_format", "") or not number)
            self.formats.addButton(choice, number)
            grid.addWidget(choice, number, 0)
            grid.addWidget(Label(note, "caption"), number, 1)
        self.rows, self.scope = QComboBox(), Scope(window)
        self.rows.addItems([f"One for each {kind}" for kind in Rows])
        self.only_changed = QCheckBox("Only what is new or changed since the last such export")
        self.unreviewed = QCheckBox("Add unreviewed reports, marked as such")
        self.anonymous = QCheckBox("Leave out identifiers and free text")
        boxes = (self.only_changed, self.unreviewed, self.anonymous)
        self.count = Label(kind="strong", wrap=True)
        self.add(
            fields(
                {
                    "Format": grid,
                    "Rows": self.rows,
                    "From": self.scope,
                    " options": column(*boxes),
                    " count": self.count,
                }
            )
        )
        self.buttons.insertWidget(0, button("Earlier exports", self._show_history, "link"))
        self._counter = Fetcher(window, self, self._show_count, self.fail)
        self.formats.idToggled.connect(self._count)
        for combo in (self.rows, self.scope):
            combo.currentIndexChanged.connect(self._count)
        for box in boxes:
            box.toggled.connect(self._count)
        self._count()

    @property
    def format(self) -> Format:
        return list(FORMATS)[self.formats.checkedId()]

    @property
    def options(self) -> ExportOptions:
        return ExportOptions(
            rows=list(Rows)[self.rows.currentIndex()] if self.rows.isEnabled() else Rows.TUMOUR,
            query=self.scope.query,
            unreviewed=self.unreviewed.isEnabled() and self.unreviewed.isChecked(),
            only_changed=self.only_changed.isChecked(),
            without_identifiers=self.anonymous.isChecked(),
        )

    def submit(self) -> None:
        name = f"{self.options.rows}s-{date.today()}{self.format}"
        file_to_save(self, "Export results", name, self._export)

    def _count(self) -> None:
        self.rows.setEnabled(self.format in (Format.CSV, Format.XLSX))
        self.unreviewed.setEnabled(self.format is not Format.NAACCR)
        workspace, kind, options = workspace_of(self.main), self.format, self.options

        def count(_progress: OnProgress) -> int:
            from annotator.workflows import exchanging

            return exchanging.count_to_export(workspace, kind, options)

        self.count.setText("Counting…")
        self._counter.ask(count)

    def _show_count(self, count: int) -> None:
        if count:
            text = f"{counted(count, 'report')} to export."
        elif self.only_changed.isChecked():
            text = "Nothing has changed since the last such export."
        elif self.options.unreviewed:
            text = "There are no reports here."
        else:
            text = "Nothing here is confirmed yet."
        self.count.say(text, "" if count else "warning")
        self.go.setEnabled(count > 0)

    def _export(self, path: Path) -> None:
        from annotator.workflows import exchanging

        window, workspace, options = self.main, workspace_of(self.main), self.options

        def done(exported: Exported) -> None:
            text = f"Exported {counted(exported.reports, 'report')} to {path.name}."
            say = window.notices.warn if exported.notes else window.notices.tell
            say("\n".join([text, *exported.notes]))

        window.settings.setValue("export_format", str(self.format))
        window.jobs.start(
            "Exporting",
            lambda progress: exchanging.export(workspace, path, options, progress),
            done,
        )
        self.dismiss()

    def _show_history(self) -> None:
        window, workspace = self.main, workspace_of(self.main)

        def show(records: list[ExportRecord]) -> None:
            headings = ("When", "Who", "File", "Reports")
            table = Table("Earlier exports", headings, [2], "Nothing has been exported yet.", 10)
            table.fill(
                [[local_time(r.at), r.coder, r.name or r.kind, f"{r.reports:,}"] for r in records]
            )
            inform(window, "Earlier exports", "", table)

        self.dismiss()
        window.background.run(lambda: workspace.run(results.exports), show)


def export(window: "MainWindow") -> None:
    form = ExportForm(window)
    form.present(form.formats.checkedButton())


def export_pdf(window: "MainWindow") -> None:
    from annotator.workflows import exchanging

    workspace, view = workspace_of(window), window.review.view
    assert view is not None

    def chosen(path: Path) -> None:
        window.jobs.start(
            "Exporting the report",
            lambda progress: exchanging.export_pdf(workspace, view.id, path, progress=progress),
            lambda _: window.notices.tell(f"Saved {path.name}."),
        )

    name = f"{Path(file_name(view.file)).stem} highlighted.pdf"
    file_to_save(window, "Export this report with its highlights", name, chosen)


def export_audit_trail(window: "MainWindow") -> None:
    from annotator.workflows import exchanging

    workspace, anonymous = workspace_of(window), QCheckBox("Leave out identifiers and free text")

    def chosen(path: Path) -> None:
        without = anonymous.isChecked()
        window.jobs.start(
            "Exporting the audit trail",
            lambda progress: exchanging.export_audit_trail(workspace, path, without, progress),
            lambda rows: window.notices.tell(f"Exported {counted(rows, 'row')} to {path.name}."),
        )
        form.dismiss()

    def choose(over: Form) -> None:
        file_to_save(over, "Export the audit trail", f"audit-{date.today()}.csv", chosen)

    text = "Every change ever made here, as CSV: who, when, what, and what had been suggested."
    form = SimpleForm(window, "Export the audit trail", text, "Export…", choose)
    form.add(anonymous)
    form.present()
