"""Undo and Redo say what they would do, since a step can be a whole import or a model switch."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from annotator.domain.review import Change, Step
from annotator.store import undo
from annotator.ui.background import Lane
from annotator.ui.command import set_title

if TYPE_CHECKING:
    from annotator.ui.window import MainWindow

PAUSE_MS = 200  # The next report is shown first.


class StepTitles(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._ask)
        window.workspace_changed.connect(self._ask)
        window.changed.connect(self._note_change)
        window.review.saved.connect(lambda _: self._pause.start())

    def _note_change(self, change: Change) -> None:
        if not (change.elsewhere or self._pause.isActive()):
            self._pause.start()

    def _ask(self) -> None:
        if workspace := self._window.workspace:
            self._window.background.run(
                lambda: workspace.run(undo.next_steps), self._show, lambda _: None, Lane.LISTS
            )
        else:
            self._show((None, None))

    def _show(self, steps: tuple[Step | None, Step | None]) -> None:
        commands = {command.name: command for command in self._window.commands}
        for name, step in zip(("undo", "redo"), steps):
            title = commands[name].title + (f": {step.action}" if step else "")
            set_title(self._window.action[name], commands[name], title)
