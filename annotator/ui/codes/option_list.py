"""Values to choose from, each with its key."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyle, QStyleOptionViewItem

from annotator.ui import theme
from annotator.ui.codes.slots import Option
from annotator.ui.painted_list import PaintedList
from annotator.ui.painting import Line, box, whole_words
from annotator.ui.wording import sentence


class OptionList(PaintedList):
    chosen = Signal(object)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.options: Sequence[Option] = ()
        self.ticked: str | None = None
        self.clicked.connect(lambda index: self.chosen.emit(self.options[index.row()]))

    def show_options(self, options: Sequence[Option], ticked: str | None = None) -> None:
        self.options, self.ticked = options, ticked
        self.set_names([f"{o.code} {o.name} {o.confidence}".strip() for o in options])

    @property
    def highlighted(self) -> Option | None:
        index = self.currentIndex()
        return self.options[index.row()] if index.isValid() else None

    def paint_row(
        self, painter: QPainter, option: QStyleOptionViewItem, row: int, current: bool
    ) -> None:
        shown = self.options[row]
        if current:
            box(painter, option.rect, theme.colour("accent_soft"), theme.colour("accent"))
        elif option.state & QStyle.StateFlag.State_MouseOver:
            box(painter, option.rect, theme.colour("hover"))
        line = Line(painter, option.rect.adjusted(5, 0, -6, 0))
        if any(other.key for other in self.options):
            line.key_cap(shown.key)
        line.text(shown.confidence, "muted", theme.font(0.87), right=True)
        if shown.value is not None and shown.value == self.ticked:
            line.icon("check", "accent", right=True)
        if shown.code != shown.key or not shown.name:
            code = sentence(shown.code) if shown.code.replace(" ", "").isalpha() else shown.code
            line.text(code, "text", theme.font(bold=bool(shown.name)))
        line.text(shown.name, "text", theme.font())
        if shown.evidence:
            line.take(0, gap=4)
            note = whole_words(shown.note, theme.font(0.87), line.rest.width(), keep_end=True)
            line.text(note if note.strip("… ") else "", "muted", theme.font(0.87))
        else:
            line.text(shown.note, "muted", theme.font(0.87))
