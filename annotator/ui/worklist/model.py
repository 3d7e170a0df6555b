"""The rows of a query, fetched a page at a time as they come into view."""

from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, Qt, Signal

from annotator.domain.worklist import Query, Row
from annotator.store import worklist
from annotator.ui.background import Lane
from annotator.ui.review import Review
from annotator.ui.widgets import tooltip
from annotator.ui.worklist.rows import finding_of, title_of_row
from annotator.workflows.listing import PAGE

KEPT_PAGES = 20

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()


class WorklistModel(QAbstractListModel):
    loaded = Signal()

    def __init__(self, review: Review) -> None:
        super().__init__(review)
        self._review = review
        self.query = Query()
        self._count = 0
        self._pages: dict[int, list[Row]] = {}
        self._fetching = False
        self._edition = 0

    def show_rows(self, query: Query, count: int, pages: dict[int, list[Row]]) -> None:
        """Rows come and go at the end, which spares the view a reset and keeps its place."""
        self._edition += 1
        self.query, self._pages, self._fetching = query, pages, False
        if count > self._count:
            self.beginInsertRows(ROOT, self._count, count - 1)
            self._count = count
            self.endInsertRows()
        elif count < self._count:
            self.beginRemoveRows(ROOT, count, self._count - 1)
            self._count = count
            self.endRemoveRows()
        self.loaded.emit()

    def row_at(self, number: int) -> Row | None:
        page = self._pages.get(number // PAGE, ())
        return page[number % PAGE] if 0 <= number % PAGE < len(page) else None

    def positions(self) -> dict[int, int]:
        """By report id, for the rows at hand."""
        pages = self._pages.items()
        return {row.report_id: n * PAGE + at for n, rows in pages for at, row in enumerate(rows)}

    def rowCount(self, parent: Index = ROOT) -> int:
        return self._count

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        row = self.row_at(index.row())
        if role == Qt.ItemDataRole.UserRole:
            if index.row() // PAGE not in self._pages:
                self._fetch(index.row() // PAGE)
            return row
        if row and role in (Qt.ItemDataRole.AccessibleTextRole, Qt.ItemDataRole.ToolTipRole):
            who = f"{row.state} by {row.coder}" if row.coder else row.state
            assigned = row.assigned_to and f"Assigned to {row.assigned_to}"
            parts = [title_of_row(row), row.patient, row.date, finding_of(row, self._review), who]
            text = "\n".join(dict.fromkeys(filter(None, [*parts, assigned, row.note])))
            return tooltip(text) if role == Qt.ItemDataRole.ToolTipRole else text
        return None

    def _fetch(self, page: int) -> None:
        """One at a time: the repaint that follows asks for whatever is in view by then."""
        workspace, query, edition = self._review.workspace, self.query, self._edition
        if self._fetching or workspace is None:
            return
        self._fetching = True

        def arrived(rows: list[Row]) -> None:
            if edition == self._edition:
                self._fetching = False
                self._pages[page] = rows
                for oldest in list(self._pages)[:-KEPT_PAGES]:
                    del self._pages[oldest]
                self.loaded.emit()

        self._review.background.run(
            lambda: workspace.run(worklist.rows, query, page * PAGE, PAGE), arrived, lane=Lane.LISTS
        )
