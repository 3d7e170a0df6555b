"""Values to choose from, each with its key."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from annotator.ui import theme
from annotator.ui.codes.slots import Option
from annotator.ui.painting import Line, box
from annotator.ui.wording import sentence


class OptionList(QListView):
    chosen = Signal(object)

    def __init__(self, name: str) -> None:
        super().__init__(uniformItemSizes=True)
        self.setAccessibleName(name)
        self.setMouseTracking(True)
        self.setProperty("kind", "bare")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.options: Sequence[Option] = ()
        self.ticked: str | None = None
        self.row_height = self.fontMetrics().height() + 8
        self._names = QStringListModel(self)
        self.setModel(self._names)
        self.setItemDelegate(_Delegate(self))
        self.clicked.connect(lambda index: self.chosen.emit(self.options[index.row()]))

    def show_options(self, options: Sequence[Option], ticked: str | None = None) -> None:
        self.options, self.ticked = options, ticked
        self._names.setStringList([f"{o.code} {o.name} {o.confidence}".strip() for o in options])

    @property
    def highlighted(self) -> Option | None:
        index = self.currentIndex()
        return self.options[index.row()] if index.isValid() else None

    def highlight(self, row: int) -> None:
        self.setCurrentIndex(self._names.index(min(max(row, 0), len(self.options) - 1)))


class _Delegate(QStyledItemDelegate):
    def __init__(self, options: OptionList) -> None:
        super().__init__(options)
        self._list = options

    def sizeHint(self, option: QStyleOptionViewItem, index: object) -> QSize:
        return QSize(40, self._list.row_height)

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        shown = self._list.options[index.row()]
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            box(painter, option.rect, theme.colour("accent_soft"), theme.colour("accent"))
        elif option.state & QStyle.StateFlag.State_MouseOver:
            box(painter, option.rect, theme.colour("hover"))
        line = Line(painter, option.rect.adjusted(5, 0, -6, 0))
        if any(other.key for other in self._list.options):
            line.key_cap(shown.key)
        line.text(shown.confidence, "muted", theme.font(0.87), right=True)
        if shown.value is not None and shown.value == self._list.ticked:
            line.icon("check", "accent", right=True)
        if shown.code != shown.key or not shown.name:
            code = sentence(shown.code) if shown.code.replace(" ", "").isalpha() else shown.code
            line.text(code, "text", theme.font(bold=bool(shown.name)))
        line.text(shown.name, "text", theme.font())
        line.text(shown.note, "muted", theme.font(0.87))
        painter.restore()
