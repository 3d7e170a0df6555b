"""A read-only table of text and figures, and how a measured figure is put."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QPointF,
    QRect,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QFontMetrics, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from annotator.domain.fields import Field
from annotator.domain.oversight import Share
from annotator.ui import theme
from annotator.ui.codes.looks import NAMES
from annotator.ui.painting import Line, box
from annotator.ui.widgets import ENTER_KEYS, tooltip
from annotator.ui.wording import one_line, sentence

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole

PAD = 8
WIDEST = 300
_FIELD_NAMES = {str(field): name for field, name in NAMES.items()} | {
    "crc_status": "Colorectal status",
    "sizes": "Lesion sizes",
    Field.TUMOR_SIZE: "Tumour size",
}


def field_name(field: str) -> str:
    return _FIELD_NAMES.get(field) or sentence(field.replace("_", " "))


def rate(share: float) -> str:
    """A measured share. It never rounds to all or to none."""
    text = f"{100 * share:.1f}".removesuffix(".0")
    return {"100": ">99.9%", "0": "<0.1%"}.get(text, f"{text}%") if 0 < share < 1 else f"{text}%"


def interval(share: Share) -> str:
    low, high = (rate(round(end, 6)) for end in share.interval)
    return f"{low} to {high}"


@dataclass(frozen=True)
class Bar:
    """A value and its interval: from 0 to 1, or if `centred` from -1 to 1."""

    value: float
    low: float
    high: float
    centred: bool = False


@dataclass(frozen=True)
class Cell:
    text: str = ""
    tone: str = "text"
    icon: str = ""
    bold: bool = False
    note: str = ""  # Follows the text, more quietly.
    bar: Bar | None = None  # Drawn in place of the text, which is still read out.


def share_bar(share: Share) -> Cell:
    bar = Bar(share.rate or 0, *share.interval)
    return Cell(f"95% interval: {interval(share)}", "accent", bar=bar)


class Table(QTableView):
    """With `fitted`, it is as tall as its rows, up to that many."""

    chosen = Signal(int)  # A row, by Enter or a double click.
    moved = Signal()

    def __init__(
        self,
        name: str,
        headings: Sequence[str] = (),
        stretched: Sequence[int] = (),
        empty: str = "",
        fitted: int = 0,
    ) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName(name)
        self.setProperty("kind", "bare")
        self.empty_text, self._fitted = empty, fitted
        self._model = _Model(self)
        self.setModel(self._model)
        self.setItemDelegate(_Delegate(self))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 11)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setHighlightSections(False)
        header.setSectionsClickable(False)
        header.setResizeContentsPrecision(60)
        self.doubleClicked.connect(lambda index: self.chosen.emit(index.row()))
        self.selectionModel().selectionChanged.connect(self.moved)
        self.set_headings(headings, stretched)

    @property
    def rows(self) -> list[list[Cell]]:
        return self._model.rows

    @property
    def selected(self) -> list[int]:
        return sorted(index.row() for index in self.selectionModel().selectedRows())

    def set_headings(self, headings: Sequence[str], stretched: Sequence[int] = ()) -> None:
        self._model.reset(list(headings), [])
        self._stretched = stretched
        self.fill([])

    def fill(self, rows: Sequence[Sequence[Cell | str]]) -> None:
        """The same position stays selected."""
        at, scrolled = self.selected[:1], self.verticalScrollBar().value()
        cells = [[Cell(c) if isinstance(c, str) else c for c in line] for line in rows]
        self._model.reset(self._model.headings, cells)
        header, modes = self.horizontalHeader(), QHeaderView.ResizeMode
        for number in range(len(self._model.headings)):
            stretch = number in self._stretched
            header.setSectionResizeMode(number, modes.Stretch if stretch else modes.Fixed)
            if not stretch:
                self.resizeColumnToContents(number)
        header.setVisible(bool(rows))
        if self._fitted:
            shown = min(len(rows), self._fitted) if rows else 1
            height = shown * self.verticalHeader().defaultSectionSize()
            self.setFixedHeight(height + header.sizeHint().height() + 2)
        if at and rows:
            self.selectRow(min(at[0], len(rows) - 1))
        self.verticalScrollBar().setValue(scrolled)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS and self.selected:
            self.chosen.emit(self.selected[0])
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.rows:
            with QPainter(self.viewport()) as painter:
                painter.setPen(theme.colour("muted"))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect(), flags, self.empty_text)


class _Model(QAbstractTableModel):
    def __init__(self, parent: Table) -> None:
        super().__init__(parent)
        self.headings: list[str] = []
        self.rows: list[list[Cell]] = []

    def reset(self, headings: list[str], rows: list[list[Cell]]) -> None:
        self.beginResetModel()
        self.headings, self.rows = headings, rows
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        wanted = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return one_line(self.headings[section], 40) if wanted else None

    def data(self, index: Index, role: int = 0) -> Any:
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        cell = self.rows[index.row()][index.column()]
        text = f"{cell.text} {cell.note}".strip()
        return text if role == Role.DisplayRole else tooltip(one_line(text, 600))


class _Delegate(QStyledItemDelegate):
    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self._table = table

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        cell = self._table.rows[index.row()][index.column()]
        text = "" if cell.bar else one_line(f"{cell.text} {cell.note}")
        width = QFontMetrics(theme.font(bold=cell.bold)).horizontalAdvance(text)
        return QSize(min(width + 2 * PAD + 4 + 18 * bool(cell.icon), WIDEST), 20)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        cell = self._table.rows[index.row()][index.column()]
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            fill = "accent_soft" if self._table.hasFocus() else "hover"
            painter.fillRect(option.rect, theme.colour(fill))
        inside = option.rect.adjusted(PAD - 1, 0, -PAD + 2, 0)
        if cell.bar:
            _paint_bar(painter, inside, cell.bar, cell.tone)
        else:
            line = Line(painter, inside)
            if cell.icon:
                line.icon(cell.icon, cell.tone)
            line.text(one_line(cell.text), cell.tone, theme.font(bold=cell.bold), gap=4)
            line.text(one_line(cell.note), "muted", theme.font())
        painter.restore()


def _paint_bar(painter: QPainter, rect: QRect, bar: Bar, tone: str) -> None:
    middle, ink = rect.center().y() + 1, theme.colour(tone)

    def at(value: float) -> QPointF:
        along = (value + 1) / 2 if bar.centred else value
        return QPointF(rect.left() + 4 + along * (rect.width() - 8), middle)

    if bar.centred:
        zero = round(at(0).x())
        painter.setPen(theme.colour("edge"))
        painter.drawLine(zero, rect.top(), zero, rect.bottom())
    else:
        track = QRect(rect.left() + 4, middle - 1, rect.width() - 8, 2)
        box(painter, track, theme.colour("line"), radius=1)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(theme.translucent(ink, 90), 6, c=Qt.PenCapStyle.RoundCap))
    painter.drawLine(at(bar.low), at(bar.high))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(ink)
    painter.drawEllipse(at(bar.value), 4, 4)
