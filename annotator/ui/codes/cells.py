"""A field's cell, and the card that holds one tumour's cells."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from annotator.domain.fields import LEARNED_FIELDS, Field
from annotator.ui import theme
from annotator.ui.codes.looks import COLOURS, KEYS, ROWS, SHORT_NAMES, SHORT_SIDES
from annotator.ui.codes.slots import Place, Slot
from annotator.ui.painting import Line, box, two_lines
from annotator.ui.widgets import STRETCH, Label, column, icon_button, row, tooltip
from annotator.ui.wording import percent, sentence

MAIN = (None, *LEARNED_FIELDS)
WIDE = (None, Field.SITE, Field.HISTOLOGY)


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
        self.set_compact(False)

    def set_compact(self, compact: bool) -> None:
        """On one line, so that several tumours fit a small screen."""
        self._compact = compact
        self.setFixedHeight(self.fontMetrics().height() * (1 if compact else 2) + 11 - 3 * compact)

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
        slot = self.slot
        fill = "warning_soft" if slot.needs_a_look else "hover" if self.underMouse() else "window"
        outline = theme.colour("accent" if self.hasFocus() else "edge") if self.current else None
        with QPainter(self) as painter:
            box(painter, self.rect(), theme.colour(fill), outline, width=2)
            if self._compact:
                upper = lower = Line(painter, self.rect().adjusted(6, 0, -4, 0))
            else:
                upper, lower = two_lines(painter, self.rect().adjusted(8, 4, -7, -5))
            self._paint_signs(upper, lower)
            self._paint_words(upper, lower)

    def _paint_signs(self, upper: Line, lower: Line) -> None:
        slot, field = self.slot, self.slot.place.field
        roomy = field in WIDE or not self._compact
        if slot.other_source:
            lower.icon("file-move-outline", "accent", right=True)
        if slot.warnings:
            lower.icon("alert-outline", "warning", right=True)
        if slot.changed:
            (upper if field in MAIN else lower).icon("pencil", "accent", right=True, size=13)
        elif slot.confidence is not None and field in MAIN:
            tone = "warning" if slot.doubtful else "muted"
            if roomy:
                font = theme.font(0.87, bold=slot.doubtful)
                upper.text(percent(slot.confidence), tone, font, right=True, gap=2)
            if slot.doubtful:
                upper.icon("help-circle-outline", tone, right=True, size=14)
        elif slot.unsure:
            lower.icon("help-circle-outline", "warning", right=True, size=13)

    def _paint_words(self, upper: Line, lower: Line) -> None:
        slot, field, small = self.slot, self.slot.place.field, theme.font(0.87)
        if field in LEARNED_FIELDS:
            upper.swatch(COLOURS[field])
        caption = SHORT_NAMES.get(field, slot.caption) if self._compact else slot.caption
        upper.caption(caption, KEYS[field][-1] if field else "", small, 4 if self._compact else 6)
        if slot.quote and field in WIDE and not self._compact:
            upper.text(f"“{slot.quote}”", "muted", small)
        given = slot.value is not None
        code = sentence(slot.code) if field is Field.PROCEDURE else slot.code
        lower.text(code, "text" if given else "muted", theme.font(bold=given and field in MAIN))
        name = SHORT_SIDES.get(slot.code, slot.name) if field is Field.LATERALITY else slot.name
        if field is Field.REGISTRY_GRADE:
            name = name.partition(",")[0]  # "G2, moderately differentiated" does not fit.
        lower.text(name, "text" if field in LEARNED_FIELDS else "muted", theme.font())


class TumourCard(QWidget):
    removed = Signal()

    def __init__(self, position: int) -> None:
        super().__init__()
        self.rows = [[Cell(Place(position, field)) for field in line] for line in ROWS]
        self.heading = Label(f"Tumour {position + 1}", "strong")
        remove = icon_button("close", f"Remove tumour {position + 1}", self.removed.emit)
        remove.setIconSize(QSize(14, 14))
        remove.setFixedSize(24, 22)
        remove.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        title = row(self.heading, STRETCH, remove)
        title.setContentsMargins(2, 0, 0, 0)
        self.setLayout(column(title, *(row(*line, gap=4) for line in self.rows), gap=4))
