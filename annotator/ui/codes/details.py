"""Why the field in focus has its value, and what else it could be."""

import re

from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from annotator.domain.fields import Field
from annotator.domain.text import Span
from annotator.ui import theme
from annotator.ui.codes.option_list import OptionList
from annotator.ui.codes.slots import Slot
from annotator.ui.painting import Line
from annotator.ui.theme import MARGIN, Tone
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
            span = spans[at]
            before = text[max(0, span.start - CONTEXT) : span.start]
            pieces = (before, span.quote(text), text[span.end : span.end + CONTEXT])
            before, quote, after = (re.sub(r"\s+", " ", piece) for piece in pieces)
            self._parts = (before, quote, after, f"{at + 1}/{len(spans)}" * (len(spans) > 1))
        self.setAccessibleName(f"{self._lead}: {''.join(self._parts[:3])}")
        self.setToolTip(tooltip("".join(self._parts[:3])))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        before, quote, after, count = self._parts
        small, bold = theme.font(0.9), theme.font(0.9, bold=True)
        with QPainter(self) as painter:
            line = Line(painter, self.rect())
            lead = line.take(QFontMetrics(bold).horizontalAdvance("Against") + 2)
            Line(painter, lead).text(self._lead, self._tone, bold)
            line.text(count, "muted", small, right=True)
            spare = line.rest.width() - QFontMetrics(bold).horizontalAdvance(quote)
            line.text_before(before, "muted", small, spare * 3 // 5)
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
        self.options.setMinimumHeight(2 * self.options.row_height)
        self.hint = ElidedLabel(kind="caption")
        layout = column(self.warning, self.reason, self.evidence, self.against, gap=2)
        layout.addWidget(self.options, 1)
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
        hints = [HINTS.get(field, "Type a value"), "Delete for none" if field else ""]
        if len(slot.evidence) + len(slot.against) > 1:
            hints.append("Space for more evidence")
        self.hint.setText("  ·  ".join(filter(None, hints)))
