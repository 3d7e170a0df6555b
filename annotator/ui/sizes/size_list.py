"""The sizes of a report, each beside the piece of the scan that it was read from."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from PySide6.QtCore import (
    QRect,
    QRectF,
    Qt,
    Signal,
)
from PySide6.QtGui import QKeyEvent, QPainter, QTransform
from PySide6.QtWidgets import QListView, QStyleOptionViewItem

from annotator.domain.fields import size_text
from annotator.domain.review import ReportView
from annotator.domain.sizes import Size
from annotator.ui import theme
from annotator.ui.codes.looks import SURE
from annotator.ui.painted_list import PaintedList
from annotator.ui.painting import Line, box
from annotator.ui.viewer.marks import GREEN, GREY, WordIndex
from annotator.ui.viewer.pictures import Pictures, Wanted
from annotator.ui.wording import one_line, percent

CROP_HEIGHT = 44
LINES_IN_CROP = 3.2  # In heights of the span's own words.


class Verdict(Enum):
    SUGGESTED = "Suggested"
    ACCEPTED = "Accepted"
    REJECTED = "Rejected"


@dataclass(frozen=True)
class Entry:
    size: Size
    verdict: Verdict

    @property
    def doubtful(self) -> bool:
        unsure = self.size.confidence < SURE or bool(self.size.doubt)
        return self.verdict is Verdict.SUGGESTED and unsure

    @property
    def description(self) -> str:
        return f"{self.size.kind.capitalize()}, lesion {self.size.lesion + 1}"

    @property
    def spoken(self) -> str:
        parts = (f"{size_text(self.size.mm)} mm", self.description, self.verdict.value)
        return ", ".join(filter(None, (*parts, self.size.doubt)))


class SizeList(PaintedList):
    typed = Signal(object)  # The QKeyEvent, which a handler accepts.

    def __init__(self, pictures: Pictures) -> None:
        super().__init__("Lesion sizes")
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self._line = self.fontMetrics().height() + 6
        self.row_height = self._line + CROP_HEIGHT + 18
        self.pictures = pictures
        self.view: ReportView | None = None
        self.entries: Sequence[Entry] = ()
        pictures.arrived.connect(self.viewport().update)

    def show_entries(self, view: ReportView | None, entries: Sequence[Entry]) -> None:
        self.view, self.entries = view, entries
        place = self.verticalScrollBar().value()
        self.set_names([entry.spoken for entry in entries])
        self.doItemsLayout()
        self.verticalScrollBar().setValue(place)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()
        self.typed.emit(event)
        if not event.isAccepted():
            super().keyPressEvent(event)

    def paint_row(
        self, painter: QPainter, option: QStyleOptionViewItem, row: int, current: bool
    ) -> None:
        entry, card = self.entries[row], option.rect.adjusted(10, 2, -10, -2)
        size, rejected = entry.size, entry.verdict is Verdict.REJECTED
        outline = theme.colour("accent" if self.hasFocus() else "edge") if current else None
        box(painter, card, theme.colour("warning_soft" if entry.doubtful else "window"), outline, 2)
        line = Line(painter, QRect(card.left() + 8, card.top() + 4, card.width() - 16, self._line))
        small, value = theme.font(0.87), theme.font(1.05, bold=True)
        if entry.verdict is Verdict.SUGGESTED:
            line.text(
                percent(size.confidence), "warning" if entry.doubtful else "muted", small, True
            )
            if entry.doubtful:
                line.icon("help-circle-outline", "warning", right=True)
        else:
            line.text(entry.verdict.value, "danger" if rejected else "good", small, True, gap=2)
            line.icon(*(("close", "danger") if rejected else ("check", "good")), right=True)
        value.setStrikeOut(rejected)
        line.text(f"{size_text(size.mm)} mm", "muted" if rejected else "text", value)
        line.text(entry.description, "muted", small)
        line.text(size.doubt, "warning", small)
        crop = QRect(card.left() + 8, line.rest.bottom() + 3, card.width() - 16, CROP_HEIGHT)
        painter.setOpacity(0.5 if rejected else 1)
        self._paint_crop(painter, crop, size)

    def _paint_crop(self, painter: QPainter, target: QRect, size: Size) -> None:
        view = self.view
        painter.fillRect(target, Qt.GlobalColor.white)
        if view is None:
            return
        lines = WordIndex(view.reading).boxes(size)
        if not lines:
            painter.setPen(GREY)
            quote = one_line(size.quote(view.reading.text))
            painter.drawText(target, Qt.AlignmentFlag.AlignCenter, quote)
            return
        number, first = lines[0]
        boxes = [rect for page, rect in lines if page == number]
        page, whole = view.reading.pages[number], first.united(boxes[-1])
        shape = target.width() / target.height() * page.height / page.width
        width = min(1.0, max(first.height() * LINES_IN_CROP * shape, whole.width() * 1.08, 0.42))
        area = QRectF(0, 0, width, min(1.0, width / shape))
        area.moveCenter(whole.center())
        # What a size measures is mostly said before it.
        area.translate(-max(0, area.width() - whole.width()) * 0.2, 0)
        area.moveLeft(min(max(area.left(), 0), 1 - area.width()))
        area.moveTop(min(max(area.top(), 0), 1 - area.height()))
        pixels = round(target.width() * self.devicePixelRatioF())
        edges = (area.left(), area.top(), area.right(), area.bottom())
        wanted = Wanted(view.id, view.seen.reading_id, number, pixels, edges)
        if image := self.pictures.get(wanted) or self.pictures.stand_in(wanted):
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(target, image)
        placing = QTransform().translate(target.left(), target.top())
        placing.scale(target.width() / area.width(), target.height() / area.height())
        placing.translate(-area.left(), -area.top())
        painter.setClipRect(target)
        for rect in boxes:
            around = placing.mapRect(rect).toRect().adjusted(-3, -3, 3, 3)
            box(painter, around, theme.translucent(GREEN, 24), GREEN, 1.4, radius=3)
