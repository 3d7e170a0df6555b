"""Helpers for the widgets and list rows that paint themselves."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen

from annotator.ui import theme


class Line:
    """Sets pieces along a line, from either end, each shortened to the room that is left."""

    def __init__(self, painter: QPainter, rect: QRect) -> None:
        self._painter = painter
        self.rest = QRect(rect)

    def text(self, text: str, tone: str, font: QFont, right: bool = False, gap: int = 6) -> None:
        if not text or self.rest.width() < 12:
            return
        self._painter.setFont(font)
        self._painter.setPen(theme.colour(tone))
        metrics = self._painter.fontMetrics()
        fitted = metrics.elidedText(text, Qt.TextElideMode.ElideRight, self.rest.width())
        place = self.take(metrics.horizontalAdvance(fitted), right, gap)
        flags = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip
        self._painter.drawText(place, flags | Qt.TextFlag.TextSingleLine, fitted)

    def caption(self, text: str, letter: str, font: QFont, gap: int = 6) -> None:
        """With the letter of its Alt key underlined, as in a menu."""
        start, at = self.rest.left(), text.upper().find(letter) if letter else -1
        self.text(text, "muted", font, gap=gap)
        metrics = self._painter.fontMetrics()
        left, right = (start + metrics.horizontalAdvance(text[:end]) for end in (at, at + 1))
        if at >= 0 and right <= self.rest.left() - gap:
            under = self.rest.top() + (self.rest.height() + metrics.height()) // 2 - 1
            self._painter.fillRect(left, under, right - left, 1, theme.colour("edge"))

    def text_before(self, text: str, tone: str, font: QFont, room: int) -> None:
        """Context that leads up to something, so that its start is what gives way."""
        self.text(whole_words(text, font, room, keep_end=True), tone, font, gap=0)

    def text_after(self, text: str, tone: str, font: QFont) -> None:
        self.text(whole_words(text, font, self.rest.width()), tone, font)

    def icon(self, name: str, tone: str, right: bool = False, size: int = 15) -> None:
        theme.icon(name, tone).paint(self._painter, self._square(size, right, 3))

    def swatch(self, colour: QColor) -> None:
        box(self._painter, self._square(8, False, 5), colour, radius=2)

    def key_cap(self, key: str) -> None:
        cap = self._square(18, False, 8)
        if key:
            box(self._painter, cap, theme.colour("window"), theme.colour("edge"), radius=4)
            self._painter.setFont(theme.font(0.85, bold=True))
            self._painter.setPen(theme.colour("text"))
            self._painter.drawText(cap, Qt.AlignmentFlag.AlignCenter, key)

    def take(self, width: int, right: bool = False, gap: int = 6) -> QRect:
        left = self.rest.right() - width + 1 if right else self.rest.left()
        piece = QRect(left, self.rest.top(), width, self.rest.height())
        self.rest.adjust(0 if right else width + gap, 0, -width - gap if right else 0, 0)
        return piece

    def _square(self, size: int, right: bool, gap: int) -> QRect:
        place = self.take(size, right, gap)
        return QRect(place.left(), place.top() + (place.height() - size) // 2, size, size)


def whole_words(text: str, font: QFont, room: int, keep_end: bool = False) -> str:
    """Shortened at a space: half a word reads as another word, and "…2.5 cm" may be 12.5."""
    width, words = QFontMetrics(font).horizontalAdvance, text.split(" ")
    while words and width(text) >= room:
        words.pop(0 if keep_end else -1)
        text = " ".join(["…", *words] if keep_end else [*words, "…"])
    return text


def two_lines(painter: QPainter, rect: QRect) -> tuple[Line, Line]:
    half = rect.height() // 2
    return Line(painter, rect.adjusted(0, 0, 0, -half)), Line(painter, rect.adjusted(0, half, 0, 0))


def box(
    painter: QPainter,
    rect: QRect,
    fill: QColor | None,
    outline: QColor | None = None,
    width: float = 1,
    radius: int = 6,
) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(Qt.BrushStyle.NoBrush if fill is None else fill)
    painter.setPen(Qt.PenStyle.NoPen if outline is None else QPen(outline, width))
    inset = 0 if outline is None else width / 2
    painter.drawRoundedRect(QRectF(rect).adjusted(inset, inset, -inset, -inset), radius, radius)
