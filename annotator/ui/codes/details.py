"""Why the field in focus has its value, and what else it could be."""

import re
from collections.abc import Sequence

from PySide6.QtCore import QRect
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from annotator.domain.fields import Field
from annotator.domain.text import Span
from annotator.ui import theme
from annotator.ui.codes.option_list import OptionList
from annotator.ui.codes.slots import Slot
from annotator.ui.painting import Line
from annotator.ui.theme import GAP, MARGIN, Tone
from annotator.ui.widgets import ElidedLabel, Label, column, tooltip

HINTS = {
    None: "",
    Field.SITE: "Type to search",
    Field.HISTOLOGY: "Type to search",
}


CONTEXT = 70


class Passage(QWidget):
    """Evidence with the words around it, which often spares a look at another page."""

    def __init__(self, lead: str, tone: str) -> None:
        super().__init__()
        self._lead, self._tone = lead, tone
        self._parts = ("", "", "", "")
        self.setFixedHeight(self.fontMetrics().height() + 2)

    def show_spans(self, spans: tuple[Span, ...], at: int, text: str) -> None:
        self.setVisible(bool(spans))
        self._parts = ("", "", "", "")
        if spans:
            count = f"{at + 1}/{len(spans)}" * (len(spans) > 1)
            self._parts = (*_in_context(spans[at], text), count)
        self.setAccessibleName(f"{self._lead}: {''.join(self._parts[:3])}")
        self.setToolTip(tooltip("".join(self._parts[:3])))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            _paint_passage(painter, self.rect(), self._lead, self._tone, *self._parts)


class Elsewhere(QWidget):
    """The other fields' evidence that is off the screen, as far as there is room to spare."""

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.passages: dict[str, tuple[str, str, str]] = {}

    def show_slots(self, slots: Sequence[Slot], text: str) -> None:
        passages = {slot.caption: _in_context(slot.evidence[0], text) for slot in slots}
        if passages != self.passages:
            self.passages = passages
            lines = (f"{name}: {''.join(parts)}" for name, parts in passages.items())
            self.setAccessibleName("\n".join(lines))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        step = self.fontMetrics().height() + 2
        # From the last, since the cells of site and histology already quote their words.
        shown = list(self.passages.items())[::-1][: max(self.height() - GAP, 0) // step][::-1]
        top = self.height() - len(shown) * step - 2
        with QPainter(self) as painter:
            if shown:
                painter.fillRect(0, top - 4, self.width(), 1, theme.colour("line"))
            for number, (name, parts) in enumerate(shown):
                rect = QRect(0, top + number * step, self.width(), step)
                _paint_passage(painter, rect, name, "muted", *parts)


def _in_context(span: Span, text: str) -> tuple[str, str, str]:
    before = text[max(0, span.start - CONTEXT) : span.start]
    pieces = (before, span.quote(text), text[span.end : span.end + CONTEXT])
    before, quote, after = (re.sub(r"\s+", " ", piece) for piece in pieces)
    return before, quote, after


def _paint_passage(
    painter: QPainter,
    rect: QRect,
    lead: str,
    tone: str,
    before: str,
    quote: str,
    after: str,
    count: str = "",
) -> None:
    small, bold = theme.font(0.9), theme.font(0.9, bold=True)
    line, width = Line(painter, rect), QFontMetrics(bold).horizontalAdvance
    Line(painter, line.take(width("Histology") + 2)).text(lead, tone, bold)
    line.text(count, "muted", small, right=True)
    line.text_before(before, "muted", small, (line.rest.width() - width(quote)) * 3 // 5)
    line.text(quote, "text", bold, gap=0)
    line.text(after, "muted", small)


class Details(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("kind", "footer")
        self.reason = Label(wrap=True)
        self.evidence = Passage("For", "good")
        self.against = Passage("Against", "danger")
        self.warning = Label(tone=Tone.WARNING, wrap=True)
        self.options = OptionList("Alternatives")
        self.options.setSelectionMode(OptionList.SelectionMode.NoSelection)
        self.options.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.elsewhere = Elsewhere()
        self.hint = ElidedLabel(kind="caption")
        layout = column(self.warning, self.reason, self.evidence, self.against, gap=2)
        layout.addWidget(self.options, 100)
        layout.addWidget(self.elsewhere, 1)
        layout.addWidget(self.hint)
        layout.setContentsMargins(MARGIN, 6, MARGIN, 4)
        self.setLayout(layout)

    def show_slot(self, slot: Slot, text: str, passage: int) -> None:
        """`passage` counts through the evidence, and then what speaks against it."""
        field = slot.place.field
        source = "From another source: exported, but not trained on." * slot.other_source
        self.warning.say("\n".join(f"Check: {warning}" for warning in slot.warnings))
        self.reason.say(f"{slot.reason if field else slot.name} {source}".strip())
        at = passage % max(len(slot.evidence) + len(slot.against), 1)
        self.evidence.show_spans(slot.evidence, min(at, len(slot.evidence) - 1), text)
        self.against.show_spans(slot.against, max(at - len(slot.evidence), 0), text)
        self.options.show_options(slot.options, slot.value)
        rows, height = len(slot.options), self.options.row_height
        self.options.setMinimumHeight(min(rows, 2) * height)
        self.options.setMaximumHeight(rows * height)
        hints = [HINTS.get(field, "Type a value"), "Delete for none" if field else ""]
        if len(slot.evidence) + len(slot.against) > 1:
            hints.append("Space for more evidence")
        self.hint.setText("  ·  ".join(filter(None, hints)))
