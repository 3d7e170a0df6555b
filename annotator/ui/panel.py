"""What the panels beside the report have in common."""

from collections.abc import Hashable

from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from annotator.domain.review import Decision, Origin
from annotator.ui.review import Review
from annotator.ui.viewer.marks import Mark
from annotator.ui.viewer.viewer import Viewer
from annotator.ui.wording import local_time


class Panel(QFrame):
    """Only the panel in view is kept up to date, and only its part is signed by Confirm."""

    title = ""
    confirm_title = ""

    def __init__(self, review: Review, viewer: Viewer) -> None:
        super().__init__()
        self.setProperty("kind", "panel")
        self.setAccessibleName(self.title)
        self.review = review
        self.viewer = viewer

    def start(self) -> None:
        """A report has been opened. `refresh` follows."""

    def refresh(self) -> None:
        raise NotImplementedError

    def focus_work(self) -> None:
        raise NotImplementedError

    def marks(self) -> list[Mark]:
        return []

    def show_marks(self) -> None:
        if self.isVisible():
            self.viewer.set_marks(self.marks())

    def choose(self, owner: Hashable) -> None:
        """One of this panel's marks was clicked."""

    @property
    def can_confirm(self) -> bool:
        return False

    def confirm(self, move_on: bool) -> None:
        return None


class Unseen:
    """Confirming signs only what has been on the screen, so it first scrolls to the rest."""

    SLACK = 14  # Margins, which hold nothing to read.

    def __init__(self, area: QAbstractScrollArea) -> None:
        self._bar = area.verticalScrollBar()
        self._bar.valueChanged.connect(self._note)
        self._reached = 0

    def reset(self) -> None:
        self._bar.setValue(0)
        self._reached = 0

    def bring_into_view(self, unsigned: int = 0) -> bool:
        """Whether there was more to show. The last `unsigned` pixels hold nothing to sign."""
        if self._reached >= self._bar.maximum() - self.SLACK - unsigned:
            return False
        self._bar.setValue(self._reached + self._bar.pageStep() * 9 // 10)
        return True

    def _note(self, value: int) -> None:
        self._reached = max(self._reached, value)


def signature(decision: Decision) -> str:
    when = local_time(decision.at)
    if decision.origin is Origin.MACHINE:
        return f"Machine-accepted {when}. No person has reviewed it."
    verb = "Confirmed" if decision.origin is Origin.PERSON else decision.origin.capitalize()
    return f"{verb} by {decision.coder}, {when}" + (". Needs a recheck." * decision.recheck)
