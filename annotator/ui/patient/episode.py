"""One colorectal episode: its status, the reason, and the lesion table behind it."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from annotator.domain.colorectal import Lesion, Quote, Status
from annotator.domain.review import EpisodeView
from annotator.store import review as decisions
from annotator.ui.codes.looks import SURE
from annotator.ui.panel import signature
from annotator.ui.patient.lesion_table import LesionTable
from annotator.ui.review import Review
from annotator.ui.theme import Tone
from annotator.ui.widgets import STRETCH, Label, button, column, named, row
from annotator.ui.wording import counted, percent

MEANINGS = {
    Status.NEG: "negative",
    Status.NAA: "non-advanced adenoma",
    Status.AA: "advanced adenoma",
    Status.CRC: "colorectal cancer",
    Status.UNDETERMINED: "waiting for histology",
}


class Episode(QWidget):
    row_changed = Signal()
    evidence_wanted = Signal()

    def __init__(self, review: Review) -> None:
        super().__init__()
        self._review = review
        self.episode: EpisodeView | None = None
        self.scope = Label(kind="caption")
        self.status = named(QComboBox(), "Colorectal status")
        self.status.setPlaceholderText("Choose a status")
        self.status.addItems([f"{status}, {meaning}" for status, meaning in MEANINGS.items()])
        self.confidence = Label(kind="chip")
        self.reason = Label(wrap=True)
        self.doubts = Label(tone=Tone.WARNING, wrap=True)
        self.standing = Label(kind="caption", wrap=True)
        self.table = LesionTable()
        self.add_button = button("Add a lesion", self._add, "link")
        self.remove_button = button("Remove", self._remove, "link")
        self.evidence_button = button("Show evidence", self.evidence_wanted.emit, "link")
        self.reset_button = button("Drop my edits", lambda: self._save(None), "link")
        tools = (self.add_button, self.remove_button, self.evidence_button)
        self.setLayout(
            column(
                row(Label("Colorectal status", "strong"), self.scope, STRETCH),
                row(self.status, self.confidence, STRETCH),
                self.reason,
                self.doubts,
                self.standing,
                self.table,
                row(*tools, STRETCH, self.reset_button, gap=0),
                gap=5,
            )
        )
        self.status.activated.connect(self._choose)
        review.leaving.connect(self.table.finish_edit)
        self.table.edited.connect(self._save)
        self.table.refused.connect(review.notices.hint)
        self.table.currentCellChanged.connect(self._moved)

    @property
    def chosen(self) -> Status | None:
        at = self.status.currentIndex()
        return list(MEANINGS)[at] if at >= 0 else None

    @property
    def quotes(self) -> tuple[Quote, ...]:
        at = self.table.currentRow()
        return self.table.lesions[at].evidence if 0 <= at < len(self.table.lesions) else ()

    def show_episode(self, episode: EpisodeView | None) -> None:
        self.setVisible(episode is not None)
        if episode == self.episode:
            return
        before, self.episode = self.episode, episode
        if not (before and episode and before.id == episode.id):
            # This also drops a cell that is half typed, which must not land on another episode.
            self.table.show_lesions((), None)
        if episode is None:
            return
        suggestion, decision = episode.suggestion, episode.decision
        status, drafted = episode.status, episode.edited or episode.chosen is not None
        self.status.setCurrentIndex(list(MEANINGS).index(status) if status else -1)
        reports = counted(len(episode.report_ids), "report")
        self.scope.setText(f"{reports}, from {episode.date}" if episode.date else reports)
        if suggestion:
            said = f"Suggested {suggestion.code}, {percent(suggestion.confidence)}"
            self.confidence.say(said, Tone.MUTED if suggestion.confidence >= SURE else Tone.WARNING)
        else:
            self.confidence.say("")
        self.reason.say(suggestion.reason if suggestion else "")
        self.doubts.say("\n".join(f"Check: {d}" for d in suggestion.doubts) if suggestion else "")
        if decision:
            tone = Tone.GOOD if decision.confirmed and not drafted else Tone.WARNING
            edits = ". Your edits since are not yet confirmed." * drafted
            self.standing.say(f"{decision.status}: {signature(decision).rstrip('.')}{edits}", tone)
        elif drafted:
            self.standing.say("Edited, not yet confirmed", Tone.ACCENT)
        else:
            self.standing.say(
                "Not yet confirmed. The status is signed apart from codes.", Tone.MUTED
            )
        described = suggestion and suggestion.lesions == episode.lesions
        index_lesion = suggestion.index_lesion if suggestion and described else None
        self.table.show_lesions(episode.lesions, index_lesion)
        self.reset_button.setVisible(drafted)
        self._moved()

    def _moved(self) -> None:
        self.remove_button.setEnabled(self.table.currentRow() >= 0)
        self.evidence_button.setEnabled(bool(self.quotes))
        self.row_changed.emit()

    def _choose(self) -> None:
        if (view := self._review.view) and self.chosen:
            self._review.perform(decisions.choose_status, view.id, self.chosen, said="Draft saved")

    def _add(self) -> None:
        lesions = (*self.table.lesions, Lesion())
        self.table.show_lesions(lesions, None)
        self.table.setCurrentCell(len(lesions) - 1, 0)
        self.table.setFocus()
        self._save(lesions)

    def _remove(self) -> None:
        at, lesions = self.table.currentRow(), self.table.lesions
        self._save(lesions[:at] + lesions[at + 1 :])

    def _save(self, lesions: tuple[Lesion, ...] | None) -> None:
        if view := self._review.view:
            self._review.perform(decisions.edit_lesions, view.id, lesions, said="Draft saved")
