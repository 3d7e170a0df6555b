"""Codes already assigned, from a table: map its columns, see what would happen, then import."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QWidget

from annotator.domain.exchange import Column, ImportOptions, LabelPreview
from annotator.domain.progress import OnProgress
from annotator.domain.review import Change
from annotator.ui.choosing import file_to_open
from annotator.ui.page import SPACE, Page, Tile, card, evenly
from annotator.ui.table import Cell, Table
from annotator.ui.theme import GAP, MARGIN, Tone
from annotator.ui.widgets import (
    STRETCH,
    Banner,
    ElidedLabel,
    EmptyState,
    Label,
    button,
    column,
    empty,
    frame,
    named,
    row,
    scrolling,
)
from annotator.ui.wording import counted, one_line, sentence

if TYPE_CHECKING:
    from annotator.ui.window import MainWindow

MAPPING_WIDTH = 330
DATE_ORDERS = {"Dates: tell from the file": None, "Day first": True, "Month first": False}


def choose(window: "MainWindow") -> None:
    from annotator.workflows.exchanging import LABEL_SUFFIXES

    file_to_open(
        window, "Import labels", LABEL_SUFFIXES, lambda path: LabelsPage(window, path).present()
    )


class LabelsPage(Page):
    def __init__(self, window: "MainWindow", path: Path) -> None:
        super().__init__(window, "Import labels", path.name)
        self._path = path
        self._options = ImportOptions()
        self._headings: tuple[str, ...] = ()
        self._imported = False
        self.meanings: list[QComboBox] = []
        self.tools.addWidget(button("Read the file again", self._start_again))
        self.tools.addWidget(button("Choose another file…", lambda: choose(window)))

        self._grid = QGridLayout()
        self._grid.setVerticalSpacing(6)
        about = Label("Say what each column of the file holds.", "caption", wrap=True)
        heading = column(Label("Columns", "strong"), about, gap=2)
        self._mapping = scrolling(column(heading, self._grid, STRETCH, gap=MARGIN, margin=SPACE))
        self._mapping.setFixedWidth(MAPPING_WIDTH)

        self.labelled, self.unchanged = Tile("Will be labelled"), Tile("Already the same")
        self.skipped, self.faulty = Tile("Skipped"), Tile("Problems")
        self._notes = column(gap=4)
        self.sample = Table("The first rows", empty="The file has no rows.")
        self.problems = Table("Problems", ("Row", "Kind", "What is wrong"), [2], fitted=5)
        note = "A report with a problem in any of its rows is left as it is"
        self._problem_card = card("Problems", note, self.problems)
        tiles = evenly(self.labelled, self.unchanged, self.skipped, self.faulty)
        right = column(tiles, self._notes, self._problem_card, gap=MARGIN, margin=SPACE)
        right.addWidget(card("The first rows", "", self.sample), 1)

        self.overwrite = QCheckBox("Let the file overrule a coder's decision")
        self.dates = named(QComboBox(), "Order of day and month")
        self.dates.addItems(list(DATE_ORDERS))
        self.status = Label(kind="muted")
        self.go = button("Import", self._import, "primary")
        footer = row(self.overwrite, self.dates, STRETCH, self.status, self.go, gap=SPACE)
        layout = column(gap=0)
        layout.addLayout(row(self._mapping, right, gap=0), 1)
        layout.addWidget(frame(footer, "footer", (SPACE, GAP)))
        self.content = self.keep(QWidget())
        self.content.setLayout(layout)
        self.overwrite.toggled.connect(self._preview_again)
        self.dates.currentIndexChanged.connect(self._preview_again)
        self.bind("Ctrl+Return", self.go.click)
        self.show_face(EmptyState("table-search", "Reading the file…"))

    def concerns(self, change: Change) -> bool:
        return False  # The import checks every row again.

    def fetch(self, progress: OnProgress) -> LabelPreview:
        from annotator.workflows import exchanging

        return exchanging.preview_labels(self.workspace, self._path, self._options, progress)

    def show_answer(self, preview: LabelPreview) -> None:
        if preview.headings != self._headings:
            self._show_mapping(preview)
        self._mapping.setVisible(bool(preview.headings))
        self.dates.setVisible(Column.DIAGNOSIS_DATE in preview.columns)
        added = f", {preview.new_reports:,} of them new" if preview.new_reports else ""
        self.labelled.caption.setText("Labelled" if self._imported else "Will be labelled")
        self.labelled.show_figure(
            f"{preview.reports:,}", f"reports{added}, from {counted(preview.rows, 'row')}"
        )
        self.unchanged.show_figure(f"{preview.unchanged:,}", "reports")
        self.skipped.show_figure(f"{preview.skipped:,}", "rows, empty or not confirmed")
        problems = preview.problems
        self.faulty.show_figure(
            f"{len(problems):,}", "listed below" if problems else "", "warning" if problems else ""
        )
        empty(self._notes)
        if preview.refusal:
            self._notes.addWidget(Banner(preview.refusal, Tone.DANGER))
        if preview.notes:
            self._notes.addWidget(Banner(" ".join(preview.notes), Tone.ACCENT))
        self._problem_card.setVisible(bool(problems))
        self.problems.fill([[str(p.row), sentence(p.kind), p.message] for p in problems])
        self._show_sample(preview)
        ready = bool(preview.reports or preview.new_reports) and not self._imported
        self.status.setText("They count as confirmed. Ctrl+Z undoes it all." if ready else "")
        self.go.setText(f"Import {counted(preview.reports, 'report')}" if ready else "Import")
        self.go.setEnabled(ready and not preview.refusal)
        self.show_face(self.content)

    def _show_sample(self, preview: LabelPreview) -> None:
        used, faulty = set(preview.columns.values()), {p.row for p in preview.problems}
        places = range(len(preview.headings))
        self.sample.set_headings(("Row", "Report", "Outcome", *preview.headings))
        self.sample.fill(
            [
                [
                    Cell(str(line.row), "muted"),
                    line.report,
                    Cell(sentence(line.outcome), "warning", "alert-outline")
                    if line.row in faulty
                    else sentence(line.outcome),
                    *(
                        Cell("".join(line.cells[at : at + 1]), "text" if at in used else "disabled")
                        for at in places
                    ),
                ]
                for line in preview.sample
            ]
        )

    def _show_mapping(self, preview: LabelPreview) -> None:
        from annotator.workflows.exchanging import COLUMN_NAMES

        empty(self._grid)
        self._headings, self.meanings = preview.headings, []
        meaning_at = {at: meaning for meaning, at in preview.columns.items()}
        for at, heading in enumerate(preview.headings):
            title = one_line(heading, 80) or f"Column {at + 1}"
            combo = named(QComboBox(maxVisibleItems=18), f"Meaning of {title}")
            combo.setFixedWidth(170)
            combo.addItem("Ignore", "")
            for meaning, name in COLUMN_NAMES.items():
                combo.addItem(name, str(meaning))
            combo.setCurrentIndex(combo.findData(str(meaning_at.get(at, ""))))
            combo.activated.connect(lambda _, chosen=combo: self._remap(chosen))
            self._grid.addWidget(ElidedLabel(title), at, 0)
            self._grid.addWidget(combo, at, 1)
            self.meanings.append(combo)

    def _remap(self, chosen: QComboBox) -> None:
        """A meaning belongs to one column, so the column that had it gives it up."""
        for other in self.meanings:
            if other is not chosen and other.currentData() == chosen.currentData():
                other.setCurrentIndex(0)
        given = ((combo.currentData(), at) for at, combo in enumerate(self.meanings))
        self._options = ImportOptions({Column(meaning): at for meaning, at in given if meaning})
        self._preview_again()

    def _start_again(self) -> None:
        self._options, self._headings = ImportOptions(), ()
        self._preview_again()

    def _preview_again(self) -> None:
        day_first = DATE_ORDERS[self.dates.currentText()]
        self._options = ImportOptions(self._options.columns, self.overwrite.isChecked(), day_first)
        self._imported = False
        self.go.setEnabled(False)
        self.status.setText("Checking…")
        self.reload()

    def _import(self) -> None:
        from annotator.workflows import exchanging

        window, workspace, path, options = self.main, self.workspace, self._path, self._options

        def done(result: LabelPreview) -> None:
            text = f"Imported labels for {counted(result.reports, 'report')}."
            if result.problems:
                window.notices.warn(f"{text} {counted(len(result.problems), 'problem')} left.")
            else:
                window.notices.tell(text)
            if self.is_shown:
                self._imported = True
                self.content.setEnabled(True)
                self.show_answer(result) if result.problems else self.leave()

        def failed(error: Exception) -> None:
            window.notices.report(error)
            if self.is_shown:
                self.content.setEnabled(True)

        self.setFocus()
        self.content.setEnabled(False)
        window.jobs.start(
            "Importing labels",
            lambda progress: exchanging.import_labels(workspace, path, options, progress),
            done,
            failed,
        )
