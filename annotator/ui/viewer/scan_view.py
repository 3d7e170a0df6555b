"""The pages, one under another, with marks on the words themselves."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence

from PySide6.QtCore import QEvent, QMarginsF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QHelpEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QToolTip

from annotator.domain.reading import Legibility, Reading, Word
from annotator.domain.review import ReportView
from annotator.domain.text import Span
from annotator.ui import painting, theme
from annotator.ui.viewer.marks import BLUE, GREY, ORANGE, Mark, Style, WordIndex
from annotator.ui.viewer.pictures import Pictures, Wanted
from annotator.ui.viewer.print_size import Print, print_of
from annotator.ui.widgets import tooltip

EDGE = 10
ZOOM_LIMITS = (0.4, 4.0)  # In widths of the view.
WIDEST_PIXELS = 3200
NEAR_A_WORD = 0.02
PADDING = QMarginsF(2, 0.5, 2, 1)  # Any taller, and a mark would strike out the lines around it.
UNIT = QRectF(0, 0, 1, 1)

UNREAD = {
    Legibility.UNREAD_INK: "Some ink on this page gave no words",
    Legibility.POOR: "This page could not be read well",
}


class ScanView(QAbstractScrollArea):
    mark_clicked = Signal(object)
    selected = Signal(object)  # A Span, or None.
    moved = Signal()

    def __init__(self, pictures: Pictures) -> None:
        super().__init__()
        self.setAccessibleName("Scanned pages")
        self.setProperty("kind", "bare")
        # A click on the scan leaves the keyboard on the field that it concerns.
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.viewport().setMouseTracking(True)
        self._pictures = pictures
        pictures.arrived.connect(self.viewport().update)
        self.zoom = 1.0
        self.enlarges_print = True
        self.show_report(None)

    def show_report(self, view: ReportView | None) -> None:
        self._view = view
        self._reading = view.reading if view else Reading("")
        self._words = WordIndex(self._reading)
        self._print = print_of(self._reading)
        self._zoomed_by_hand = False
        self._boxes: dict[int, list[tuple[Mark, QRectF, bool]]] = {}
        self._selection: list[tuple[int, QRectF]] = []
        self._anchor: Word | None = None
        self._pressed: QPointF | None = None
        self._rects: list[QRectF] = []
        self._revealed: tuple[Span, bool] | None = None
        self._asked_for: tuple[int, int] | None = None  # A page, and the scroll that shows it.
        self.turns: dict[int, int] = {}
        self._lay_out()
        self.verticalScrollBar().setValue(0)

    def set_marks(self, marks: Sequence[Mark]) -> None:
        self._boxes = defaultdict(list)
        for mark in sorted(marks, key=lambda mark: mark.focused):
            for line, (page, box) in enumerate(self._words.boxes(mark.span)):
                self._boxes[page].append((mark, box, line == 0))
        self.viewport().update()

    def set_selection(self, span: Span | None) -> None:
        self._selection = self._words.boxes(span) if span else []
        self.viewport().update()

    def rects_of(self, span: Span) -> list[QRectF]:
        """In the viewport's coordinates."""
        return [self._placing(page).mapRect(box) for page, box in self._words.boxes(span)]

    def is_in_view(self, span: Span, clear_below: int = 24) -> bool:
        port = QRectF(self.viewport().rect()).adjusted(0, 0, 0, -clear_below)
        return all(port.contains(rect.topLeft()) for rect in self.rects_of(span)[:1])

    def reveal(self, span: Span, at_top: bool = False) -> None:
        """Scrolls only if it must, so that the page stays still while its evidence is in view."""
        rects = self.rects_of(Span(span.start, min(span.end, span.start + 300)))
        if not rects:
            return
        target, port = rects[0].united(rects[-1]), QRectF(self.viewport().rect())
        down, across = self.verticalScrollBar(), self.horizontalScrollBar()
        if at_top or target.top() < 24 or target.bottom() > port.height() - 24:
            above = 36 if at_top else port.height() / 3
            down.setValue(round(down.value() + rects[0].top() - above))
        if rects[0].left() < 0 or rects[0].right() > port.width():
            across.setValue(round(across.value() + rects[0].left() - port.width() / 4))
        self._revealed = span, at_top

    @property
    def page(self) -> int:
        bar = self.verticalScrollBar()
        if self._asked_for and self._asked_for[1] == bar.value():
            return self._asked_for[0]
        # The one in the middle, but for the two ends, where a short page might never get there.
        share = 0 if bar.value() == 0 else 1 if bar.value() == bar.maximum() else 0.5
        return self._page_at(self.viewport().height() * share)

    def go_to_page(self, page: int) -> None:
        if 0 <= page < len(self._rects):
            self.verticalScrollBar().setValue(round(self._rects[page].top() - EDGE))
            self._asked_for = page, self.verticalScrollBar().value()
            self.moved.emit()

    @property
    def scale(self) -> float:
        """The zoom as shown, which small print can raise until the user sets it."""
        return self.zoom if self._zoomed_by_hand else self._scale_for(self._print)

    def set_zoom(self, zoom: float) -> None:
        self.zoom, self._zoomed_by_hand = min(max(zoom, ZOOM_LIMITS[0]), ZOOM_LIMITS[1]), True
        self._lay_out()

    def enlarge_print(self, wanted: bool) -> None:
        self.enlarges_print, self._zoomed_by_hand = wanted, False
        self._lay_out()

    def turn_page(self) -> None:
        page = self.page
        self._zoomed_by_hand = True  # Turned, the print no longer lies where it was measured.
        self.turns[page] = (self.turns.get(page, 0) + 90) % 360
        self._lay_out()
        self.go_to_page(page)

    def prefetch(self, view: ReportView, offset: int) -> None:
        first = WordIndex(view.reading).page_of(offset)
        pixels = self._pixels(self._width(self._scale_for(print_of(view.reading))))
        for page in range(first, min(first + 2, len(view.reading.pages))):
            wanted = Wanted(view.id, view.seen.reading_id, page, pixels)
            self._pictures.get(wanted, urgent=False)

    @property
    def is_drawn(self) -> bool:
        return all(self._pictures.get(self._wanted(page)) for page in self._visible_pages())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), theme.colour("canvas"))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setFont(theme.font(0.8, bold=True))
            pages = list(self._visible_pages())
            # The top page is drawn first: at once if the drawer is idle, or else as the last asked.
            for page in pages[:1]:
                self._pictures.get(self._wanted(page))
            for page in reversed(pages):
                self._paint_page(painter, page)
                self._paint_marks(painter, page)
            if self.hasFocus():
                painting.box(
                    painter, self.viewport().rect(), None, theme.colour("accent"), 2, radius=0
                )
        if pages and pages[-1] + 1 < len(self._rects) and self.zoom <= 1.5:
            self._pictures.get(self._wanted(pages[-1] + 1), urgent=False)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.viewport().update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        revealed = self._revealed
        self._lay_out()
        if revealed:
            self.reveal(*revealed)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self._revealed = None
        self.viewport().update()
        self.moved.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.set_zoom(self.scale * 1.15 ** (event.angleDelta().y() / 120))
        else:
            super().wheelEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed = event.position()
            self._anchor = self._word_at(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if not event.buttons() & Qt.MouseButton.LeftButton:
            shape = Qt.CursorShape.IBeamCursor if self._word_at(point, NEAR_A_WORD) else None
            shape = Qt.CursorShape.PointingHandCursor if self._mark_at(point) else shape
            self.viewport().setCursor(shape or Qt.CursorShape.ArrowCursor)
            return
        if self._pressed is not None and (point - self._pressed).manhattanLength() < 5:
            return
        self._pressed = None
        if self._anchor and (word := self._word_at(point)):
            start, end = min(word.start, self._anchor.start), max(word.end, self._anchor.end)
            self.selected.emit(Span(start, end))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed is not None:
            self.selected.emit(None)
            if mark := self._mark_at(event.position()):
                self.mark_clicked.emit(mark.owner)
        self._pressed = self._anchor = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if word := self._word_at(event.position(), NEAR_A_WORD):
            self.selected.emit(Span(word.start, word.end))

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            mark = self._mark_at(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), tooltip(mark.label if mark else ""), self)
            return True
        return super().viewportEvent(event)

    def _scale_for(self, its_print: Print) -> float:
        if self.zoom < 1 or not self.enlarges_print:
            return self.zoom
        return max(self.zoom, its_print.enlargement(self._width(1)))

    def _width(self, scale: float) -> int:
        return max(50, round((self.viewport().width() - 2 * EDGE) * scale))

    def _pixels(self, width: float) -> int:
        return min(round(width * self.devicePixelRatioF()), WIDEST_PIXELS)

    def _lay_out(self) -> None:
        down, across, port = self.verticalScrollBar(), self.horizontalScrollBar(), self.viewport()
        height_before = self._rects[-1].bottom() if self._rects else 0
        share = (down.value() + port.height() / 3) / height_before if self._rects else 0
        width, top, scrolled = self._width(self.scale), float(EDGE), down.value()
        resized = not self._rects or self._rects[0].width() != width
        self._rects = []
        for number, page in enumerate(self._reading.pages):
            shape = page.height / page.width
            height = round(width * (1 / shape if self.turns.get(number, 0) % 180 else shape))
            self._rects.append(QRectF(max(EDGE, (port.width() - width) // 2), top, width, height))
            top += height + EDGE
        for bar, whole, seen in (
            (down, top, port.height()),
            (across, width + 2 * EDGE, port.width()),
        ):
            bar.setRange(0, max(0, round(whole - seen)))
            bar.setPageStep(round(seen * 0.85))
            bar.setSingleStep(40)
        if resized:  # To the middle of the print, or to the start of its lines if they do not fit.
            left, right = self._print.left * width, self._print.right * width
            across.setValue(round(EDGE + min(left, (left + right - port.width()) / 2)))
        if share and scrolled:
            down.setValue(round(share * self._rects[-1].bottom() - port.height() / 3))
        port.update()
        self.moved.emit()

    def _rect(self, page: int) -> QRectF:
        across, down = self.horizontalScrollBar().value(), self.verticalScrollBar().value()
        return self._rects[page].translated(-across, -down)

    def _placing(self, page: int) -> QTransform:
        """From fractions of the page as it was read to the viewport, with any turn of the view."""
        rect = self._rect(page)
        placing = QTransform().translate(rect.center().x(), rect.center().y())
        placing.scale(rect.width(), rect.height()).rotate(self.turns.get(page, 0))
        return placing.translate(-0.5, -0.5)

    def _page_at(self, y: float) -> int:
        y += self.verticalScrollBar().value()
        return max(0, bisect_right(self._rects, y, key=QRectF.top) - 1)

    def _visible_pages(self) -> Iterator[int]:
        if self._rects:
            yield from range(self._page_at(EDGE), self._page_at(self.viewport().height()) + 1)

    def _wanted(self, page: int) -> Wanted:
        assert self._view is not None
        rect = self._rects[page]
        width = rect.height() if self.turns.get(page, 0) % 180 else rect.width()
        return Wanted(self._view.id, self._view.seen.reading_id, page, self._pixels(width))

    def _word_at(self, point: QPointF, within: float = 9.0) -> Word | None:
        if not self._rects:
            return None
        page = self._page_at(point.y())
        found = self._words.nearest(page, self._placing(page).inverted()[0].map(point))
        return found[0] if found and found[1] <= within else None

    def _mark_at(self, point: QPointF) -> Mark | None:
        page = self._page_at(point.y())
        under = [
            mark
            for mark, box, _ in self._boxes.get(page, ())
            if mark.owner is not None
            and (self._placing(page).mapRect(box) + PADDING).contains(point)
        ]
        return min(under, key=lambda mark: mark.span.end - mark.span.start, default=None)

    def _paint_page(self, painter: QPainter, page: int) -> None:
        rect, wanted = self._rect(page), self._wanted(page)
        painter.fillRect(rect.adjusted(-1, -1, 1, 1), theme.colour("line"))
        painter.fillRect(rect, Qt.GlobalColor.white)
        if image := self._pictures.get(wanted) or self._pictures.stand_in(wanted):
            painter.save()
            painter.setTransform(self._placing(page))
            painter.drawImage(UNIT, image)
            painter.restore()
        elif failure := self._pictures.failures.get(wanted):
            painter.setPen(GREY)
            flags = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
            text = f"This page cannot be drawn, but its text can be shown. {failure}"
            painter.drawText(rect.adjusted(40, 60, -40, 0), flags, text)
        if theme.is_dark():
            painter.fillRect(rect, QColor(0, 0, 0, 26))
        top, bottom = self._reading.pages[page].band
        for start, end in ((0, top), (bottom, 1)):
            if start < end:
                other = self._placing(page).mapRect(QRectF(0, start, 1, end - start))
                painter.fillRect(other, theme.translucent(theme.colour("canvas"), 215))
                at_the_cut = other.top() + 24 if start else other.bottom() - 6
                corner = QPointF(max(other.left(), 0) + 6, at_the_cut)
                _paint_tag(painter, corner, "Another report", GREY)
        if warning := UNREAD.get(self._reading.pages[page].legibility):
            _paint_tag(painter, QPointF(max(rect.left(), 0) + 6, rect.top() + 24), warning, ORANGE)

    def _paint_marks(self, painter: QPainter, page: int) -> None:
        placing, tags = self._placing(page), []
        painter.save()
        # Multiplied like a highlighter's ink, so that the print stays as dark as it was.
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Multiply)
        for mark, box, first in self._boxes.get(page, ()):
            rect = placing.mapRect(box) + PADDING
            pen = QPen(mark.colour, 1.4)
            if mark.style is Style.DASHED:
                pen.setStyle(Qt.PenStyle.DashLine)
            elif not mark.focused:
                pen.setStyle(Qt.PenStyle.NoPen)
            painter.setPen(pen)
            painter.setBrush(theme.translucent(mark.colour, mark.alpha))
            painter.drawRoundedRect(rect, 3, 3)
            if mark.style is Style.FILLED and not mark.focused:
                painter.setPen(QPen(mark.colour, 1))
                painter.drawLine(rect.bottomLeft(), rect.bottomRight())
            if mark.focused and first and mark.label:
                tags.append((rect, mark))
        for _, box in (line for line in self._selection if line[0] == page):
            painter.fillRect(placing.mapRect(box) + PADDING, theme.translucent(BLUE, 95))
        painter.restore()
        # In the margin, where a tag covers no words.
        right = min(self._rect(page).right() + EDGE, self.viewport().width()) - 2
        floor, above = -math.inf, ""
        for rect, mark in sorted(tags, key=lambda tag: tag[0].center().y()):
            width = painter.fontMetrics().horizontalAdvance(mark.label) + 10
            bottom = rect.center().y() + 8
            place = QRectF(right - width, max(bottom, floor) - 14, width, 12)
            free = not self._words.any_within(page, placing.inverted()[0].mapRect(place))
            if free and (bottom >= floor or mark.label != above):
                bottom = max(bottom, floor)
                _paint_tag(painter, QPointF(right - width, bottom), mark.label, mark.colour)
                floor, above = bottom + painter.fontMetrics().height() + 4, mark.label


def _paint_tag(painter: QPainter, bottom_left: QPointF, text: str, colour: QColor) -> None:
    metrics = painter.fontMetrics()
    rect = QRectF(0, 0, metrics.horizontalAdvance(text) + 10, metrics.height() + 3)
    rect.moveBottomLeft(bottom_left)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawRoundedRect(rect, 3, 3)
    painter.setPen(Qt.GlobalColor.white)
    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, text)
