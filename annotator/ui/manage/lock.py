"""Asks for the passphrase: to open an encrypted workspace, and again after the user was away."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication, QRegion, QShowEvent, QWindow
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from annotator.domain.review import Change
from annotator.store import settings
from annotator.ui.form import Form
from annotator.ui.theme import Tone
from annotator.ui.widgets import STRETCH, IconLabel, Label, button, column, frame, line_edit, row

if TYPE_CHECKING:
    from annotator.ui.window import MainWindow

LOCK_MINUTES = "lock after minutes"
DEFAULT_MINUTES = 10
WRONG = "That is not the right passphrase."
CHECK_MS = 5000
_ACTIVITY = {
    QEvent.Type.KeyPress,
    QEvent.Type.KeyRelease,
    QEvent.Type.MouseMove,
    QEvent.Type.MouseButtonPress,
    QEvent.Type.Wheel,
    QEvent.Type.TouchBegin,
}


class Unlock(QWidget):
    def __init__(self, name: str, text: str, attempt: Callable[[str], object]) -> None:
        super().__init__()
        self.setAutoFillBackground(True)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.box = line_edit("Passphrase", "Passphrase", secret=True)
        self.go = button("Unlock", lambda: attempt(self.box.text()), "primary")
        self.box.returnPressed.connect(self.go.click)
        self.error = Label(tone=Tone.DANGER, wrap=True)
        labels = (Label(f"{name} is locked", "heading", wrap=True), Label(text, "muted", wrap=True))
        for label in (*labels, self.error):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        picture = row(STRETCH, IconLabel("lock-outline", "accent", 48), STRETCH)
        inside = column(picture, *labels, row(self.box, self.go), self.error, gap=12, margin=32)
        card = frame(inside, "card")
        card.setFixedWidth(440)
        self.setLayout(column(STRETCH, row(STRETCH, card, STRETCH), STRETCH))
        self.error.hide()

    def refuse(self, reason: str) -> None:
        self.error.say(reason)
        self.box.clear()
        self.box.setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        self.box.setFocus()


class Lock(QObject):
    """Covers the window but keeps the workspace open, so that an import or a retrain goes on."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        self.minutes = DEFAULT_MINUTES
        self.cover: Unlock | None = None
        # The wall clock, because it also runs while the computer sleeps.
        self.last_used = time.time()
        self.timer = QTimer(self, interval=CHECK_MS)
        self.timer.timeout.connect(self._lock_if_idle)
        self.timer.start()
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        application.focusWindowChanged.connect(self._watch)
        window.workspace_changed.connect(self.read_setting)
        window.changed.connect(self._note_change)

    def read_setting(self) -> None:
        def take(minutes: int) -> None:
            self.minutes = minutes

        if (workspace := self._window.workspace) and workspace.encrypted:
            self._window.background.run(
                lambda: workspace.run(settings.get, LOCK_MINUTES, DEFAULT_MINUTES, int), take
            )

    def lock(self) -> None:
        window, workspace = self._window, self._window.workspace
        if self.cover or not workspace:
            return
        while popup := QApplication.activePopupWidget():
            popup.close()
        for dialog in window.findChildren(QDialog):
            dialog.dismiss() if isinstance(dialog, Form) else dialog.reject()
        window.close_prompt()
        self._show_workspace(False)
        text = "Work in the background goes on. Give the passphrase to carry on where you were."
        self.cover = Unlock(workspace.folder.name, text, self._unlock)
        self.cover.setParent(window)
        self.cover.setGeometry(window.rect())
        self.cover.show()
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _ACTIVITY and isinstance(watched, QWindow):
            self._lock_if_idle()
            self.last_used = time.time()
        elif event.type() == QEvent.Type.Resize and self.cover:
            self.cover.setGeometry(self._window.rect())
        return False

    def _watch(self, focused: QWindow | None) -> None:
        """Input passes through its window, where a filter costs less than on the application."""
        if focused:
            focused.installEventFilter(self)

    def _note_change(self, change: Change) -> None:
        if change.settings:
            self.read_setting()

    def _lock_if_idle(self) -> None:
        workspace, idle = self._window.workspace, time.time() - self.last_used
        if workspace and workspace.encrypted and 0 < 60 * self.minutes <= idle:
            self.lock()

    def _unlock(self, attempt: str) -> None:
        window, cover = self._window, self.cover
        assert cover is not None
        workspace = window.workspace
        if workspace and workspace.encrypted and not workspace.passphrase_matches(attempt):
            cover.refuse(WRONG)
            return
        self.cover, self.last_used = None, time.time()
        window.removeEventFilter(self)
        self._show_workspace(True)
        cover.hide()
        cover.deleteLater()
        if window.at_desk:
            window.desk.focus_work()
        elif page := window.pages.currentWidget():
            page.setFocus()

    def _show_workspace(self, shown: bool) -> None:
        """Hidden, not only covered, so that neither keys nor a screen reader reach it."""
        window = self._window
        for part in (window.pages, window.menuBar(), window.statusBar()):
            part.setVisible(shown)
            part.setEnabled(shown)
        # Notices show and raise themselves, so they are masked instead.
        window.notices.setMask(QRegion() if shown else QRegion(-1, -1, 1, 1))
        window.notices.setEnabled(shown)
        window.setAcceptDrops(shown)
        for name, action in window.action.items():
            action.setVisible(shown or name == "quit")
        window.update_commands()


def lock_of(window: "MainWindow") -> Lock:
    [lock] = window.findChildren(Lock)
    return lock
