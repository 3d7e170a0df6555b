"""Runs workflows off the GUI thread, and brings their results back to it."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from enum import Enum
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

T = TypeVar("T")


class Lane(Enum):
    """Which threads do the work."""

    REVIEW = "review"  # Short calls, in the order given: a read sees the edits before it.
    LISTS = "lists"  # Queries that may be slow, in order, and never in the way of REVIEW.
    PAGES = "pages"  # Fetching an original for the page drawer.
    JOBS = "jobs"  # Long work, side by side.


class Background(QObject):
    """Owns the window's threads. Its methods are for the GUI thread, but for `post`."""

    failed = Signal(object)
    _posted = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._pools = {
            lane: ThreadPoolExecutor(16 if lane is Lane.JOBS else 1, lane.value) for lane in Lane
        }
        self._pending = dict.fromkeys(Lane, 0)
        self._generation = 0
        self._closed = False
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def run(
        self,
        work: Callable[[], T],
        then: Callable[[T], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
        lane: Lane = Lane.REVIEW,
    ) -> None:
        """Calls `then` or `failed` on the GUI thread. By default a failure becomes a notice."""
        if self._closed:
            return
        generation = self._generation
        self._pending[lane] += 1

        def finish(callback: Callable[[Any], object] | None, value: object) -> None:
            self._pending[lane] -= 1
            if callback and generation == self._generation:
                callback(value)

        def attempt() -> None:
            try:
                self.post(partial(finish, then, work()))
            except Exception as error:
                self.post(partial(finish, failed or self.failed.emit, error))

        self._pools[lane].submit(attempt)

    def post(self, call: Callable[[], object]) -> None:
        """From any thread: runs `call` on the GUI thread."""
        if not self._closed:
            self._posted.emit(call)

    def busy(self, *lanes: Lane) -> bool:
        return any(self._pending[lane] for lane in lanes or Lane)

    def disown(self) -> None:
        """Work under way still finishes, but its results are dropped as another workspace's."""
        self._generation += 1

    def close(self) -> None:
        """Waits, so that every edit which was handed over is saved."""
        self._closed = True
        for pool in self._pools.values():
            pool.shutdown()

    def _deliver(self, call: Callable[[], object]) -> None:
        if not self._closed:
            call()
