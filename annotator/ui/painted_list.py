"""A list whose rows are all one size, and are painted by the list itself."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, QStringListModel, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem


class PaintedList(QListView):
    """Each row also has a name, which is what a screen reader says."""

    def __init__(self, name: str) -> None:
        super().__init__(uniformItemSizes=True)
        self.setAccessibleName(name)
        self.setProperty("kind", "bare")
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.row_height = self.fontMetrics().height() + 8
        self._names = QStringListModel(self)
        self.setModel(self._names)
        self.setItemDelegate(_Delegate(self))

    def set_names(self, names: Sequence[str]) -> None:
        self._names.setStringList(list(names))

    def go_to(self, row: int) -> None:
        """Or as near to it as there is a row."""
        self.setCurrentIndex(self._names.index(min(max(row, 0), self._names.rowCount() - 1)))

    def paint_row(
        self, painter: QPainter, option: QStyleOptionViewItem, row: int, current: bool
    ) -> None:
        raise NotImplementedError


class _Delegate(QStyledItemDelegate):
    def __init__(self, rows: PaintedList) -> None:
        super().__init__(rows)
        self._rows = rows

    def sizeHint(self, option: QStyleOptionViewItem, index: object) -> QSize:
        return QSize(40, self._rows.row_height)

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        painter.save()
        current = bool(option.state & QStyle.StateFlag.State_Selected)
        self._rows.paint_row(painter, option, index.row(), current)
        painter.restore()
