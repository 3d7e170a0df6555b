"""The episode's lesions, as a table that can be edited in place."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from annotator.domain.colorectal import Dysplasia, Lesion, LesionHistology
from annotator.domain.colorectal_rules import lesion_status
from annotator.domain.errors import AnnotatorError
from annotator.domain.fields import size_text
from annotator.ui import theme
from annotator.ui.patient.tables import fit_rows, plain_table
from annotator.ui.sizes.panel import typed_mm
from annotator.ui.widgets import tooltip

COLUMNS = {
    "location": "Location",
    "mm": "mm",
    "histology": "Histology",
    "dysplasia": "Dysplasia",
    "count": "Polyps",
    "jar": "Jar",
    "status": "Gives",
}
LISTS: dict[str, Any] = {"histology": LesionHistology, "dysplasia": Dysplasia}

Index = QModelIndex | QPersistentModelIndex


class LesionTable(QTableWidget):
    edited = Signal(object)  # All the lesions.
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        plain_table(self, "Lesions", list(COLUMNS.values()), stretched=2)
        self.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        self.setEditTriggers(
            self.EditTrigger.DoubleClicked
            | self.EditTrigger.SelectedClicked
            | self.EditTrigger.EditKeyPressed
            | self.EditTrigger.AnyKeyPressed
        )
        self.setItemDelegate(_Editors(self))
        self.lesions: tuple[Lesion, ...] = ()
        self._index_lesion: int | None = None
        self.activated.connect(self.edit)
        self.cellChanged.connect(self._take, Qt.ConnectionType.QueuedConnection)

    def show_lesions(self, lesions: Sequence[Lesion], index_lesion: int | None) -> None:
        self.lesions, self._index_lesion = tuple(lesions), index_lesion
        self.blockSignals(True)
        self.setRowCount(len(lesions))
        for row, lesion in enumerate(lesions):
            for column, name in enumerate(COLUMNS):
                item = self.item(row, column) or QTableWidgetItem()
                item.setText(_text(lesion, name, row == index_lesion))
                item.setFont(theme.font(bold=row == index_lesion))
                item.setToolTip(tooltip(lesion.doubt or item.text()))
                if name == "status":
                    item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
                if item.tableWidget() is None:
                    self.setItem(row, column, item)
        self.blockSignals(False)
        fit_rows(self)

    def finish_edit(self) -> None:
        """Keeps a cell that is still being typed in."""
        if self.state() is self.State.EditingState:
            self.setFocus()

    def _take(self, row: int, column: int) -> None:
        item, name = self.item(row, column), list(COLUMNS)[column]
        if item is None or item.text() == _text(self.lesions[row], name, False):
            return
        try:
            value = _parsed(name, item.text().strip())
        except AnnotatorError as error:
            self.refused.emit(str(error))
            self.show_lesions(self.lesions, self._index_lesion)
            return
        # A person has looked at the row, which settles the model's doubt about it.
        lesion = replace(self.lesions[row], doubt="", **{name: value})
        self.lesions = (*self.lesions[:row], lesion, *self.lesions[row + 1 :])
        self.edited.emit(self.lesions)


def _text(lesion: Lesion, name: str, is_index: bool) -> str:
    if name == "status":
        status = lesion_status(lesion).replace("UNDETERMINED", "waiting")
        return f"{status}{', index' * is_index}{' ?' * bool(lesion.doubt)}"
    if name == "mm":
        return "" if lesion.mm is None else size_text(lesion.mm)
    return str(getattr(lesion, name))


def _parsed(name: str, text: str) -> object:
    if name == "mm":
        return typed_mm(text) if text else None
    if name == "count":
        if not (text.isdecimal() and len(text) < 5 and int(text) > 0):
            raise AnnotatorError("Give the number of polyps that this row stands for.")
        return int(text)
    return LISTS[name](text) if name in LISTS else text


class _Editors(QStyledItemDelegate):
    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        name = list(COLUMNS)[index.column()]
        if name not in LISTS:
            editor = super().createEditor(parent, option, index)
        else:
            editor = choices = QComboBox(parent, maxVisibleItems=12)
            choices.addItems(list(map(str, LISTS[name])))
            choices.view().pressed.connect(lambda chosen: self._pick(choices, chosen.row()))
        editor.setAccessibleName(COLUMNS[name])
        return editor

    def _pick(self, choices: QComboBox, row: int) -> None:
        choices.setCurrentIndex(row)
        self.commitData.emit(choices)
