"""Figures by day, as stacked bars or a line. Painted here, so that they follow the theme."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QHelpEvent, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QToolTip, QWidget

from annotator.ui import theme
from annotator.ui.painting import Line
from annotator.ui.widgets import tooltip

HEIGHT = 150
DATE_WIDTH = 64


@dataclass(frozen=True)
class Series:
    name: str
    values: Sequence[float | None]
    tone: str = "accent"


def ticks(highest: float) -> list[int]:
    """Round whole numbers from 0 to at least `highest`, in at most four steps."""
    power = 10 ** math.floor(math.log10(max(highest / 4, 1)))
    step = next(m * power for m in (1, 2, 5, 10) if 4 * m * power >= highest)
    return [step * number for number in range(max(math.ceil(highest / step), 1) + 1)]


def _day(iso: str) -> str:
    day = date.fromisoformat(iso)
    return f"{day.day} {day:%b}"


class Plot(QWidget):
    def __init__(self, name: str, bars: bool = False, empty: str = "") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFixedHeight(HEIGHT)
        self._bars, self._empty = bars, empty
        self.dates: Sequence[str] = ()
        self.series: Sequence[Series] = ()
        self._ticks = [0, 1]

    def show_series(self, dates: Sequence[str], *series: Series) -> None:
        self.dates, self.series = dates, series
        totals = (sum(value or 0 for value in day) for day in zip(*(s.values for s in series)))
        self._ticks = ticks(max(totals, default=0))
        self.setAccessibleDescription(" ".join(map(self._described, range(len(dates))[-7:])))
        self.update()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.dates:
            area = self._area()
            at = int((event.x() - area.left()) / area.width() * len(self.dates))
            text = self._described(min(max(at, 0), len(self.dates) - 1))
            QToolTip.showText(event.globalPos(), tooltip(text), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if not any(any(series.values) for series in self.series):
                painter.setPen(theme.colour("muted"))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self._empty)
                return
            self._paint_axes(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_bars(painter) if self._bars else self._paint_line(painter)

    def _described(self, at: int) -> str:
        values = ((series.name, series.values[at]) for series in self.series)
        lines = (f"{name}: {'none' if v is None else f'{v:,.0f}'}" for name, v in values)
        return "\n".join([_day(self.dates[at]), *lines])

    def _area(self) -> QRectF:
        metrics = self.fontMetrics()
        left = metrics.horizontalAdvance(f"{self._ticks[-1]:,}") + 8
        top = metrics.height() + 8 if len(self.series) > 1 else 8
        return QRectF(self.rect().adjusted(left, top, -4, -metrics.height() - 4))

    def _place(self, at: int, value: float) -> QPointF:
        area = self._area()
        x = area.left() + area.width() * (at + 0.5) / len(self.dates)
        return QPointF(x, area.bottom() - area.height() * value / self._ticks[-1])

    def _paint_axes(self, painter: QPainter) -> None:
        area, small, align = self._area(), theme.font(0.85), Qt.AlignmentFlag
        painter.setFont(small)
        for tick in self._ticks:
            y = round(self._place(0, tick).y())
            painter.setPen(theme.colour("line" if tick else "edge"))
            painter.drawLine(round(area.left()), y, round(area.right()), y)
            painter.setPen(theme.colour("muted"))
            beside = QRectF(0, y - 10, area.left() - 6, 20)
            painter.drawText(beside, align.AlignRight | align.AlignVCenter, f"{tick:,}")
        every = math.ceil(len(self.dates) * DATE_WIDTH / max(area.width(), 1))
        for at in range(every // 2, len(self.dates), every):
            below = QRectF(
                self._place(at, 0).x() - DATE_WIDTH / 2, area.bottom() + 4, DATE_WIDTH, 18
            )
            if below.right() <= self.width() + 12:
                painter.drawText(below, align.AlignHCenter, _day(self.dates[at]))
        if len(self.series) > 1:
            legend = Line(painter, QRect(round(area.left()), 0, self.width(), 16))
            for series in self.series:
                legend.swatch(theme.colour(series.tone))
                legend.text(series.name, "muted", small, gap=12)

    def _paint_bars(self, painter: QPainter) -> None:
        half = min(0.36 * self._area().width() / len(self.dates), 14)
        for at in range(len(self.dates)):
            base = 0.0
            for series in self.series:
                low, base = self._place(at, base), base + (series.values[at] or 0)
                bar = QRectF(self._place(at, base) - QPointF(half, 0), low + QPointF(half, 0))
                painter.fillRect(bar, theme.colour(series.tone))

    def _paint_line(self, painter: QPainter) -> None:
        for series in self.series:
            ink = theme.colour(series.tone)
            painter.setPen(QPen(ink, 2, j=Qt.PenJoinStyle.RoundJoin))
            painter.setBrush(ink)
            for run in self._runs(series):
                painter.drawPolyline(QPolygonF(run))
                painter.drawEllipse(run[-1], 1.5, 1.5)

    def _runs(self, series: Series) -> Iterator[list[QPointF]]:
        """A day without a value breaks the line."""
        run: list[QPointF] = []
        for at, value in enumerate([*series.values, None]):
            if value is not None:
                run.append(self._place(at, value))
            elif run:
                yield run
                run = []
