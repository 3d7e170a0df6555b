"""Which reports are selected. Their rows move as others come and go, and most are not loaded."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from itertools import groupby

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QObject, Signal
from PySide6.QtWidgets import QTableView

from annotator.store import worklist
from annotator.ui.review import Review
from annotator.ui.worklist.model import WorklistModel

Ids = Callable[[], list[int]]
Flag = QItemSelectionModel.SelectionFlag


class Selection(QObject):
    changed = Signal()  # By the user.

    def __init__(self, table: QTableView, model: WorklistModel, review: Review) -> None:
        super().__init__(table)
        self._table, self._model, self._review = table, model, review
        self.placing = False
        self.set(())
        table.selectionModel().selectionChanged.connect(self._note)

    def set(self, report_ids: Iterable[int]) -> None:
        known = list(report_ids)
        self.ids: Ids = lambda: known  # In the list's order. If `wide`, it may wait for the store.
        self.count, self.wide = len(known), False

    def show(self, positions: Mapping[int, int]) -> None:
        """`positions` gives rows by report id."""
        wanted = _runs(sorted(positions[one] for one in self.ids() if one in positions))
        if wanted != _runs(self._rows()):
            chosen, model = QItemSelection(), self._model
            for run in wanted:
                chosen.select(model.index(run[0]), model.index(run[-1]))
            self.placing = True
            self._table.setAutoScroll(False)
            self._table.selectionModel().select(chosen, Flag.ClearAndSelect)
            current = model.index(wanted[-1][-1] if wanted else -1)
            self._table.selectionModel().setCurrentIndex(current, Flag.NoUpdate)
            self._table.setAutoScroll(True)
            self.placing = False
        self._table.viewport().update()

    def _rows(self) -> list[int]:
        parts = self._table.selectionModel().selection().toList()
        return sorted({row for part in parts for row in range(part.top(), part.bottom() + 1)})

    def _note(self) -> None:
        if self.placing or self._review.workspace is None:
            return
        rows = self._rows()
        loaded = {row: report_id for report_id, row in self._model.positions().items()}
        self.set(loaded[row] for row in rows if row in loaded)
        if self.count < len(rows):
            first, length = rows[0], rows[-1] - rows[0] + 1
            asked = self._review.workspace.submit(worklist.ids, self._model.query, first, length)

            def ids() -> list[int]:
                found = dict(enumerate(asked.result(), first)) | loaded
                return list(dict.fromkeys(found[row] for row in rows if row in found))

            self.ids, self.count, self.wide = cache(ids), len(rows), True
        self.changed.emit()


def _runs(rows: list[int]) -> list[list[int]]:
    together = groupby(enumerate(rows), lambda pair: pair[1] - pair[0])
    return [[row for _, row in run] for _, run in together]
