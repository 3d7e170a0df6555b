"""Why the field in focus has its value, and what else it could be."""

import re
from collections.abc import Sequence

from PySide6.QtCore import QRect
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from annotator.domain.fields import Field
from annotator.domain.text import Span
from annotator.ui import theme
from annotator.ui.codes.asides import Aside
from annotator.ui.codes.option_list import OptionList
from annotator.ui.codes.slots import Slot
from annotator.ui.painting import Line
from annotator.ui.theme import GAP, MARGIN, Tone
from annotator.ui.widgets import ElidedLabel, Label, column, tooltip

ANY_VALUE = ("Type a value", "Delete for none")
HINTS = {
    None: (),
    Field.SITE: ("Type to search", ".4 for a subsite"),
    Field.HISTOLOGY: ("Type to search", "Delete for none"),
}
CONTEXT = 120  # More than a line holds, so that the words cut here never show.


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
    """What bears on the other fields and is not marked on the screen, as far as there is room."""

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.passages: dict[Aside, tuple[str, str, str]] = {}

    def show_asides(self, asides: Sequence[Aside], text: str) -> None:
        passages = {aside: _in_context(aside.span, text) for aside in asides}
        if passages != self.passages:
            self.passages = passages
            lines = (f"{a.lead}: {''.join(parts)} {a.note}" for a, parts in passages.items())
            self.setAccessibleName("\n".join(lines))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        step = self.fontMetrics().height() + 2
        shown = list(self.passages.items())[: max(self.height() - GAP, 0) // step]
        top = self.height() - len(shown) * step - 2
        with QPainter(self) as painter:
            if shown:
                painter.fillRect(0, top - 4, self.width(), 1, theme.colour("line"))
            for number, (aside, parts) in enumerate(shown):
                rect = QRect(0, top + number * step, self.width(), step)
                _paint_passage(painter, rect, aside.lead, aside.tone, *parts, aside.note)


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
    line.text(count, tone if tone == "danger" else "muted", small, right=True)
    line.text_before(before, "muted", small, (line.rest.width() - width(quote)) * 3 // 5)
    line.text(quote, "text", bold, gap=0)
    line.text_after(after, "muted", small)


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
        hints = [*HINTS.get(field, ANY_VALUE)]
        if slot.value is None:
            del hints[1:]
        if len(slot.evidence) + len(slot.against) > 1:
            hints.append("Space for more evidence")
        self.hint.setText("  ·  ".join(hints))
