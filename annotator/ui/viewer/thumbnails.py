"""A strip of small pages."""

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QStyleOptionViewItem

from annotator.domain.review import ReportView
from annotator.ui import theme
from annotator.ui.painted_list import PaintedList
from annotator.ui.viewer.pictures import Pictures, Wanted

PAGE = QSize(68, 88)
CELL = QSize(88, 118)


class Thumbnails(PaintedList):
    def __init__(self, pictures: Pictures) -> None:
        super().__init__("Pages")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setFixedWidth(CELL.width() + 12)
        self.row_height = CELL.height()
        self.unread: set[int] = set()
        self.pictures = pictures
        self.view: ReportView | None = None
        pictures.arrived.connect(self.viewport().update)

    def show_report(self, view: ReportView | None) -> None:
        self.view = view
        pages = range(len(view.reading.pages) if view else 0)
        self.unread = set(view.reading.unread_pages if view else ())
        self.set_names([f"{n + 1}{', unread' * (n in self.unread)}" for n in pages])

    def paint_row(
        self, painter: QPainter, option: QStyleOptionViewItem, row: int, current: bool
    ) -> None:
        cell = option.rect
        if self.view is None:
            return
        page = self.view.reading.pages[row]
        shape = QSize(round(page.width), round(page.height))
        rect = QRect(cell.topLeft(), shape.scaled(PAGE, Qt.AspectRatioMode.KeepAspectRatio))
        rect.moveCenter(cell.adjusted(0, 0, 0, -14).center())
        width = round(2 * rect.width() * self.devicePixelRatioF())
        wanted = Wanted(self.view.id, self.view.seen.reading_id, row, width)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.fillRect(rect, Qt.GlobalColor.white)
        if image := self.pictures.get(wanted, urgent=False):
            painter.drawImage(rect, image)
        painter.setPen(QPen(theme.colour("accent" if current else "edge"), 3 if current else 1))
        painter.drawRect(rect)
        painter.setFont(theme.font(0.85, bold=current))
        painter.setPen(theme.colour("warning" if row in self.unread else "muted"))
        foot = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom
        painter.drawText(cell.adjusted(0, 0, 0, -3), foot, self.model().index(row, 0).data())
