"""Who changed what on this report, when, and what had been suggested."""

from PySide6.QtWidgets import QListWidget, QListWidgetItem

from annotator.domain.fields import Field
from annotator.domain.review import FieldChange, HistoryEntry
from annotator.store import history
from annotator.ui import theme
from annotator.ui.codes.looks import NAMES
from annotator.ui.panel import Panel
from annotator.ui.review import Review
from annotator.ui.viewer.viewer import Viewer
from annotator.ui.widgets import column, named
from annotator.ui.wording import local_time, sentence


class HistoryPanel(Panel):
    title = "History"
    confirm_title = "Confirm and next"

    def __init__(self, review: Review, viewer: Viewer) -> None:
        super().__init__(review, viewer)
        self.list = named(QListWidget(), "History of this report")
        self.list.setWordWrap(True)
        self.list.setSpacing(2)
        self.list.setProperty("kind", "bare")
        self.list.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setLayout(column(self.list, margin=6))

    def start(self) -> None:
        self.list.clear()

    def refresh(self) -> None:
        if view := self.review.view:
            self.review.look_up(history.of_report, view.id, self._show)

    def focus_work(self) -> None:
        self.list.setFocus()

    def _show(self, entries: list[HistoryEntry]) -> None:
        self.list.clear()
        for entry in sorted(entries, key=lambda entry: -entry.event_id):
            model = f"  ·  model {entry.model_version}" if entry.model_version else ""
            lines = [
                sentence(entry.action) + " (undone)" * entry.undone,
                f"{entry.coder}  ·  {local_time(entry.at)}{model}",
                *map(_change_text, entry.changes),
            ]
            item = QListWidgetItem("\n".join(lines), self.list)
            if entry.undone:
                item.setForeground(theme.colour("muted"))


def _change_text(change: FieldChange) -> str:
    name = NAMES[Field(change.field)] if change.field in NAMES else sentence(change.field)
    values = f"{change.before} → {change.after or 'none'}" if change.before else change.after
    differs = change.suggested and change.suggested != change.after
    return f"{name}: {values}" + (f" (suggested: {change.suggested})" if differs else "")
