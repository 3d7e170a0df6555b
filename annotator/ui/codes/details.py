"""Why the field in focus has its value, and what else it could be."""

from PySide6.QtWidgets import QFrame, QSizePolicy

from annotator.domain.fields import Field
from annotator.domain.text import Span
from annotator.ui.codes.option_list import OptionList
from annotator.ui.codes.slots import Slot
from annotator.ui.theme import MARGIN, Tone
from annotator.ui.widgets import ElidedLabel, Label, column
from annotator.ui.wording import one_line

HINTS = {
    None: "",
    Field.SITE: "Type to search all sites",
    Field.HISTOLOGY: "Type to search all histologies",
}


class Details(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("kind", "footer")
        self.reason = Label(wrap=True)
        self.evidence = ElidedLabel(kind="muted")
        self.against = ElidedLabel(tone=Tone.DANGER)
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

    def show_slot(self, slot: Slot, text: str) -> None:
        field = slot.place.field
        source = "From another source: exported, but not trained on." * slot.other_source
        self.warning.say("\n".join(f"Check: {warning}" for warning in slot.warnings))
        self.reason.say(f"{slot.reason if field else slot.name} {source}".strip())
        self.evidence.say(_quoted("For", slot.evidence, text))
        self.against.say(_quoted("Against", slot.against, text))
        self.options.show_options(slot.options, slot.value)
        hints = [HINTS.get(field, "Type a value"), "Delete for none" if field else ""]
        if len(slot.evidence) + len(slot.against) > 1:
            hints.append("Space for more evidence")
        self.hint.setText("  ·  ".join(filter(None, hints)))


def _quoted(lead: str, spans: tuple[Span, ...], text: str) -> str:
    quotes = dict.fromkeys(f"“{one_line(span.quote(text), 90)}”" for span in spans)
    return f"{lead}: {', '.join(quotes)}" if quotes else ""
