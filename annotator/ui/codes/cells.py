"""A field's cell, and the card that holds one tumour's cells."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from annotator.domain.fields import LEARNED_FIELDS, Field
from annotator.ui import theme
from annotator.ui.codes.looks import COLOURS, ROWS
from annotator.ui.codes.slots import Place, Slot
from annotator.ui.painting import box, two_lines
from annotator.ui.widgets import STRETCH, Label, column, icon_button, row, tooltip
from annotator.ui.wording import percent, sentence


class Cell(QWidget):
    focused = Signal(object)
    activated = Signal()
    typed = Signal(object)  # The QKeyEvent, which a handler accepts.

    def __init__(self, place: Place) -> None:
        super().__init__()
        self.slot = Slot(place, "")
        self.current = False
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFixedHeight(2 * self.fontMetrics().height() + 11)

    def show_slot(self, slot: Slot, current: bool, prefix: str) -> None:
        if (slot, current) != (self.slot, self.current):
            self.slot, self.current = slot, current
            self.setAccessibleName(f"{prefix}{slot.caption}: {slot.spoken}")
            self.setToolTip(tooltip(slot.spoken))
            self.update()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if not self.current:
            self.focused.emit(self.slot.place)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.activated.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()
        self.typed.emit(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        slot, field = self.slot, self.slot.place.field
        fill = "warning_soft" if slot.needs_a_look else "hover" if self.underMouse() else "window"
        outline = theme.colour("accent" if self.hasFocus() else "edge") if self.current else None
        main = field is None or field in LEARNED_FIELDS
        small, plain = theme.font(0.87), theme.font()
        with QPainter(self) as painter:
            box(painter, self.rect(), theme.colour(fill), outline, width=2)
            upper, lower = two_lines(painter, self.rect().adjusted(8, 4, -7, -5))
            if slot.other_source:
                upper.icon("file-move-outline", "accent", right=True)
            if slot.changed:
                upper.icon("pencil", "accent", right=True, size=13)
            elif slot.confidence is not None and main:
                tone = "warning" if slot.doubtful else "muted"
                font = theme.font(0.87, bold=slot.doubtful)
                upper.text(percent(slot.confidence), tone, font, right=True, gap=2)
                if slot.doubtful:
                    upper.icon("help-circle-outline", tone, right=True, size=14)
            if slot.warnings:
                lower.icon("alert-outline", "warning", right=True)
            if field in LEARNED_FIELDS:
                upper.swatch(COLOURS[field])
            upper.text(slot.caption, "muted", small)
            if slot.quote and field in (Field.SITE, Field.HISTOLOGY):
                upper.text(f"“{slot.quote}”", "muted", small)
            given = slot.value is not None
            code = sentence(slot.code) if field is Field.PROCEDURE else slot.code
            lower.text(code, "text" if given else "muted", theme.font(bold=given and main))
            lower.text(slot.name, "text" if main and field else "muted", plain)


class TumourCard(QWidget):
    removed = Signal()

    def __init__(self, position: int) -> None:
        super().__init__()
        self.rows = [[Cell(Place(position, field)) for field in line] for line in ROWS]
        self.heading = Label(f"Tumour {position + 1}", "strong")
        remove = icon_button("close", f"Remove tumour {position + 1}", self.removed.emit)
        remove.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        title = row(self.heading, STRETCH, remove)
        title.setContentsMargins(2, 0, 0, 0)
        self.setLayout(column(title, *(row(*line, gap=4) for line in self.rows), gap=4))
