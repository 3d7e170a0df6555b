"""The text as it was read, with its sections named in the margin."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QTextCursor
from PySide6.QtGui import QTextCharFormat as Format
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QWidget

from annotator.domain.text import Section, SectionKind, Span
from annotator.ui import theme
from annotator.ui.viewer.marks import Mark, Style

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
# Qt would drop or merge these, which would shift every mark after them.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\ufdd0\ufdd1\ufeff\ufffc]")


class Offsets:
    """Between code points, which spans count, and the UTF-16 units that Qt counts."""

    def __init__(self, text: str) -> None:
        self._wide = [match.start() for match in _ASTRAL.finditer(text)]
        self._wide_in_units = [at + number for number, at in enumerate(self._wide)]

    def to_qt(self, offset: int) -> int:
        return offset + bisect_left(self._wide, offset)

    def from_qt(self, position: int) -> int:
        return position - bisect_left(self._wide_in_units, position)


def section_name(section: Section) -> str:
    return "Addendum" if section.addendum else section.kind.capitalize()


class TextView(QPlainTextEdit):
    mark_clicked = Signal(object)
    selected = Signal(object)  # A Span, or None.

    def __init__(self) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        self.setAccessibleName("Text of the report")
        self.setProperty("kind", "bare")
        self.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse
            | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.document().setDocumentMargin(10)
        self._text = ""
        self._offsets = Offsets("")
        self._marks: Sequence[Mark] = ()
        self._sections: Sequence[Section] = ()
        self._margin = _Margin(self)
        self.setViewportMargins(self._margin.width(), 0, 0, 0)
        self.updateRequest.connect(lambda: self._margin.update())
        self.selectionChanged.connect(self._tell_selection)

    def show_text(self, text: str) -> None:
        if text is not self._text:
            self._text, self._offsets = text, Offsets(text)
            self.blockSignals(True)
            self.setPlainText(_CONTROLS.sub(" ", text))
            self.blockSignals(False)

    def set_sections(self, sections: Sequence[Section]) -> None:
        self._sections = sections
        self._margin.update()

    def set_marks(self, marks: Sequence[Mark]) -> None:
        self._marks = marks
        self.setExtraSelections(
            [self._selection_for(mark) for mark in sorted(marks, key=lambda mark: mark.focused)]
        )

    def set_selection(self, span: Span | None) -> None:
        if span != self._selected_span():
            cursor = self._cursor(span) if span else self.textCursor()
            if span is None:
                cursor.clearSelection()
            self._move_cursor(cursor)

    def is_in_view(self, span: Span, clear_below: int = 24) -> bool:
        start = self.cursorRect(self._cursor(Span(span.start, span.start)))
        return self.viewport().rect().adjusted(0, 0, 0, -clear_below).contains(start)

    def reveal(self, span: Span, at_top: bool = False) -> None:
        cursor = self._cursor(Span(span.start, span.start))
        in_view = self.is_in_view(span)
        if not self.textCursor().hasSelection():
            self._move_cursor(cursor)
        if at_top or not in_view:
            bar = self.verticalScrollBar()
            bar.setValue(cursor.block().firstLineNumber() - (1 if at_top else bar.pageStep() // 3))

    def set_zoom(self, zoom: float) -> None:
        self.setFont(theme.font(1.05 * min(max(zoom, 0.8), 2)))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        at = self._offsets.from_qt(self.textCursor().position())
        under = [m for m in self._marks if m.owner is not None and m.span.start <= at < m.span.end]
        if under and not self.textCursor().hasSelection():
            self.mark_clicked.emit(min(under, key=lambda m: m.span.end - m.span.start).owner)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._margin.resize(self._margin.width(), self.height())

    def paint_sections(self, painter: QPainter, width: int) -> None:
        corner = self.viewport().rect()
        ends = (self.cursorForPosition(point) for point in (corner.topLeft(), corner.bottomRight()))
        first, last = (self._offsets.from_qt(cursor.position()) for cursor in ends)
        painter.setFont(theme.font(0.85, bold=True))
        for section in self._sections:
            if section.end <= first or section.start > last:
                continue
            start, end = max(section.start, first), min(section.end - 1, last)
            top = max(self.cursorRect(self._cursor(Span(start, start))).top(), 2)
            bottom = self.cursorRect(self._cursor(Span(end, end))).bottom()
            main = section.kind in (SectionKind.DIAGNOSIS, SectionKind.SYNOPTIC)
            tone = "warning" if section.addendum else "accent" if main else "muted"
            painter.fillRect(width - 3, top, 3, bottom - top - 2, theme.colour(tone))
            painter.setPen(theme.colour(tone))
            label = QRect(0, top + 1, width - 9, 20)
            painter.drawText(label, Qt.AlignmentFlag.AlignRight, section_name(section))

    def _cursor(self, span: Span) -> QTextCursor:
        cursor, last = QTextCursor(self.document()), self.document().characterCount() - 1
        cursor.setPosition(min(self._offsets.to_qt(span.start), last))
        keep = QTextCursor.MoveMode.KeepAnchor
        cursor.setPosition(min(self._offsets.to_qt(span.end), last), keep)
        return cursor

    def _move_cursor(self, cursor: QTextCursor) -> None:
        place = self.verticalScrollBar().value()
        self.blockSignals(True)
        self.setTextCursor(cursor)
        self.blockSignals(False)
        self.verticalScrollBar().setValue(place)

    def _selection_for(self, mark: Mark) -> QTextEdit.ExtraSelection:
        look = Format()
        depth = min(255, round(mark.alpha * (2.2 if theme.is_dark() else 1.2)))
        look.setBackground(theme.translucent(mark.colour, depth))
        if mark.focused or mark.style is Style.DASHED:
            dashed = mark.style is Style.DASHED
            lines = Format.UnderlineStyle
            look.setUnderlineStyle(lines.DashUnderline if dashed else lines.SingleUnderline)
            look.setUnderlineColor(mark.colour.lighter(150) if theme.is_dark() else mark.colour)
        selection = QTextEdit.ExtraSelection()
        selection.cursor, selection.format = self._cursor(mark.span), look
        return selection

    def _selected_span(self) -> Span | None:
        cursor = self.textCursor()
        start, end = map(self._offsets.from_qt, (cursor.selectionStart(), cursor.selectionEnd()))
        quote = self._text[start:end]
        start, end = end - len(quote.lstrip()), start + len(quote.rstrip())
        return Span(start, end) if start < end else None

    def _tell_selection(self) -> None:
        self.selected.emit(self._selected_span())


class _Margin(QWidget):
    def __init__(self, view: TextView) -> None:
        super().__init__(view)
        self._view = view
        self.setFixedWidth(view.fontMetrics().horizontalAdvance("Microscopic") + 14)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("surface"))
            self._view.paint_sections(painter, self.width())
