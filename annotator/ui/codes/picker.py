"""Finds a field's value by number, name, synonym or typo, or takes it as typed."""

import re
from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QWidget

from annotator.domain.errors import AnnotatorError
from annotator.domain.fields import Field
from annotator.ui.codes.looks import EXAMPLES, NAMES, value_text
from annotator.ui.codes.option_list import OptionList
from annotator.ui.codes.slots import Option
from annotator.ui.prompt import Floating
from annotator.ui.review import Review
from annotator.ui.widgets import Label, column, line_edit, restyle
from annotator.vocabulary.values import choices, parse_value

MOST_ROWS = 9
STEPS = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1}
HINT = "↑ ↓ to move, Enter to choose, Esc to leave"


class Picker(Floating):
    """Floats inside `parent`, and emits `chosen` with an Option."""

    chosen = Signal(object)

    def __init__(self, parent: QWidget, review: Review) -> None:
        super().__init__(parent)
        self._review = review
        self._field = Field.SITE
        self._site: str | None = None
        self._offered: Sequence[Option] = ()
        self._anchor = parent
        self.box = line_edit("Find a code")
        self.list = OptionList("Matching codes")
        self.hint = Label(HINT, "caption", wrap=True)
        self.setLayout(column(self.box, self.list, self.hint, gap=6, margin=8))
        self.take_keys_of(self.box)
        self.box.textChanged.connect(self._search)
        self.list.chosen.connect(self._choose)
        self.hide()

    def open(
        self,
        anchor: QWidget,
        field: Field,
        offered: Sequence[Option] = (),
        text: str = "",
        site: str | None = None,
    ) -> None:
        """`offered` is listed until something is typed. `site` puts its own histologies first."""
        self._anchor, self._field, self._site = anchor, field, site
        self._offered = [replace(option, key="") for option in offered]
        self.box.setAccessibleName(NAMES[field])
        self.box.setPlaceholderText(EXAMPLES.get(field, f"{NAMES[field]}: a code or words"))
        self.box.blockSignals(True)
        self.box.setText(text)
        self.box.blockSignals(False)
        self._search(text)
        self.show()
        self.raise_()
        self.box.setFocus()

    def accept(self) -> None:
        if option := self.list.highlighted:
            self._choose(option)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            if step := STEPS.get(Qt.Key(event.key())):
                self.list.go_to(self.list.currentIndex().row() + step)
                return True
        elif isinstance(event, QFocusEvent) and event.lostFocus():
            passing = (Qt.FocusReason.ActiveWindowFocusReason, Qt.FocusReason.PopupFocusReason)
            if event.reason() not in passing:
                self.hide()
        return super().eventFilter(watched, event)

    def _choose(self, option: Option) -> None:
        self.dismiss()
        self.chosen.emit(option)

    def _search(self, text: str) -> None:
        text, review, field = text.strip(), self._review, self._field
        options, problem = ([] if text else list(self._offered)), ""
        coded = field in (Field.SITE, Field.HISTOLOGY)
        if field is Field.SITE and self._site and re.fullmatch(r"\.\d?", text):
            text = self._site[:3] + text  # Most corrections are to another part of the organ.
        if text and not coded:
            try:
                options.append(self._as_typed(text))
            except AnnotatorError as error:
                problem = str(error)
        if review.search and (coded or (text and choices(field))):
            for match in review.search.search(field, text, self._site):
                also = f"as “{match.matched}”" if match.matched else ""
                options.append(Option(match.code, match.code, match.name, note=also))
        if "none".startswith(text.lower()):
            options.append(Option(None, "None", "The report gives none"))
        firsts = {option.value: option for option in reversed(options)}
        self.list.show_options([option for option in options if firsts[option.value] is option])
        self.list.go_to(0)
        self.hint.setText(HINT if options else "No code matches that." if coded else problem)
        restyle(self.hint, tone="" if options else "warning")
        self._place()

    def _as_typed(self, text: str) -> Option:
        review, field = self._review, self._field
        if field is Field.NODES_POSITIVE and (
            both := re.fullmatch(r"(\d+) ?(?:/|of) ?(\d+)", text)
        ):
            positive, examined = (parse_value(field, count) for count in both.groups())
            return Option(positive, f"{positive} positive", f"of {examined}", examined=examined)
        value = parse_value(field, text, review.catalogue)
        return Option(value, value_text(field, value), review.name_of(field, value))

    def _place(self) -> None:
        parent, layout = self.parentWidget(), self.layout()
        assert parent and layout
        rows = min(len(self.list.options), MOST_ROWS)
        self.list.setVisible(rows > 0)
        self.list.setFixedHeight(rows * self.list.row_height)
        width = min(parent.width() - 16, 560)
        height = layout.totalHeightForWidth(width)
        corner = self._anchor.mapTo(parent, QPoint(0, self._anchor.height() + 2))
        left = max(8, min(corner.x(), parent.width() - width - 8))
        self.setGeometry(left, max(0, min(corner.y(), parent.height() - height)), width, height)
