"""A strip of small pages."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, QStringListModel, Qt
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from annotator.domain.review import ReportView
from annotator.ui import theme
from annotator.ui.viewer.pictures import Pictures, Wanted

PAGE = QSize(68, 88)
CELL = QSize(88, 118)


class Thumbnails(QListView):
    def __init__(self, pictures: Pictures) -> None:
        super().__init__(uniformItemSizes=True)
        self.setAccessibleName("Pages")
        self.setProperty("kind", "bare")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedWidth(CELL.width() + 12)
        self.pictures = pictures
        self.view: ReportView | None = None
        self._names = QStringListModel(self)
        self.setModel(self._names)
        self.setItemDelegate(_Delegate(self))
        pictures.arrived.connect(self.viewport().update)

    def show_report(self, view: ReportView | None) -> None:
        self.view = view
        pages = range(len(view.reading.pages) if view else 0)
        self.unread = set(view.reading.unread_pages if view else ())
        self._names.setStringList([f"{n + 1}{', unread' * (n in self.unread)}" for n in pages])

    def show_page(self, page: int) -> None:
        self.setCurrentIndex(self._names.index(page))


class _Delegate(QStyledItemDelegate):
    def __init__(self, strip: Thumbnails) -> None:
        super().__init__(strip)
        self._strip = strip

    def sizeHint(self, option: QStyleOptionViewItem, index: object) -> QSize:
        return CELL

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        strip, number, cell = self._strip, index.row(), option.rect
        if strip.view is None:
            return
        page = strip.view.reading.pages[number]
        shape = QSize(round(page.width), round(page.height))
        rect = QRect(cell.topLeft(), shape.scaled(PAGE, Qt.AspectRatioMode.KeepAspectRatio))
        rect.moveCenter(cell.adjusted(0, 0, 0, -14).center())
        width = round(2 * rect.width() * strip.devicePixelRatioF())
        wanted = Wanted(strip.view.id, strip.view.seen.reading_id, number, width)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.fillRect(rect, Qt.GlobalColor.white)
        if image := strip.pictures.get(wanted, urgent=False):
            painter.drawImage(rect, image)
        current = bool(option.state & QStyle.StateFlag.State_Selected)
        painter.setPen(QPen(theme.colour("accent" if current else "edge"), 3 if current else 1))
        painter.drawRect(rect)
        painter.setFont(theme.font(0.85, bold=current))
        painter.setPen(theme.colour("warning" if number in strip.unread else "muted"))
        foot = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom
        painter.drawText(cell.adjusted(0, 0, 0, -3), foot, index.data())
        painter.restore()
