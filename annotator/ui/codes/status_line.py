"""The colorectal status in brief. It is signed in the patient's panel, beside its lesions."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame

from annotator.domain.review import EpisodeView
from annotator.ui.command import key_text
from annotator.ui.theme import GAP, Tone
from annotator.ui.widgets import ElidedLabel, button, column, restyle, row
from annotator.ui.wording import percent


class StatusLine(QFrame):
    opened = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("kind", "banner")
        self.standing, self.reason = ElidedLabel(kind="caption"), ElidedLabel(kind="strong")
        review = button(f"Open  {key_text('Ctrl+3')}", self.opened.emit, "link")
        review.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        line = row(gap=0)
        line.addLayout(column(self.standing, self.reason, gap=1), 1)
        line.addWidget(review)
        line.setContentsMargins(GAP, 4, 2, 5)
        self.setLayout(line)

    def show_episode(self, episode: EpisodeView | None) -> None:
        self.setVisible(episode is not None)
        decision, suggestion = (episode.decision, episode.suggestion) if episode else (None, None)
        signed = decision if decision and decision.confirmed else None
        if episode and episode.chosen:
            signed, standing, reason = None, "edited, not yet confirmed", str(episode.chosen)
        elif signed:
            standing, reason = f"confirmed by {signed.coder}", str(signed.status)
            if suggestion and suggestion.code is signed.status:
                reason = suggestion.reason or reason
        elif suggestion:
            wanted = "needs a recheck" if decision else "not yet confirmed"
            standing = f"{percent(suggestion.confidence)}, {wanted}"
            reason = suggestion.reason or str(suggestion.code)
        else:
            standing, reason = "not yet confirmed", "None suggested"
        self.standing.setText(f"Colorectal status, {standing}")
        self.reason.setText(reason)
        restyle(self, tone=Tone.GOOD if signed else Tone.ACCENT)
