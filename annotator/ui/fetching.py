"""Asks the workspace on behalf of a page or a form, which may have gone before the answer."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QTimer
from shiboken6 import isValid

from annotator.domain.errors import Cancelled
from annotator.domain.progress import OnProgress, Progress
from annotator.ui.background import Lane

if TYPE_CHECKING:
    from annotator.ui.window import MainWindow

Question = Callable[[OnProgress], Any]
PAUSE_MS = 150


class Fetcher(QObject):
    """One question at a time, and only the answer to the latest is shown."""

    def __init__(
        self,
        window: "MainWindow",
        owner: QObject,
        then: Callable[[Any], object],
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        super().__init__(owner)
        self._background = window.background
        self._then, self._failed = then, failed or window.notices.report
        self._waiting: Question | None = None
        self._running = False
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._start)

    @property
    def busy(self) -> bool:
        return self._running or self._waiting is not None

    def ask(self, question: Question, pause: bool = False) -> None:
        """`pause` waits for more typing. The question's progress callback stops a stale one."""
        self._waiting = question
        if not pause:
            self._start()
        elif not self._pause.isActive():
            self._pause.start()

    def _start(self) -> None:
        question = self._waiting
        if question and not self._running:
            self._waiting, self._running = None, True
            self._background.run(
                lambda: question(self._stop_if_stale),
                lambda answer: self._finish(self._then, answer),
                lambda error: self._finish(self._failed, error),
                Lane.JOBS,
            )

    def _stop_if_stale(self, _step: Progress) -> None:
        if self._waiting or not isValid(self):
            raise Cancelled

    def _finish(self, show: Callable[[Any], object], answer: object) -> None:
        self._running = False
        if not isValid(self):
            return
        if self._waiting:
            self._pause.start()
        else:
            show(answer)
