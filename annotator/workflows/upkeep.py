"""The background work of an open window. Each chore has a thread, so none waits for another."""

import logging
import threading
import time
from collections.abc import Callable
from pathlib import Path

from annotator.domain.errors import AnnotatorError, Cancelled
from annotator.domain.progress import OnProgress, Progress
from annotator.domain.review import RECONNECTED, Change, ConnectionLost
from annotator.jobs.watching import FolderWatcher
from annotator.store import claims, history, settings, tally
from annotator.workflows.workspace import Workspace

TICK_SECONDS = 1.0
FIRST_BACKUP_SECONDS = 30
log = logging.getLogger(__name__)


def start_upkeep(workspace: Workspace) -> list[threading.Thread]:
    chores = _Chores(workspace)
    schedule = [
        (chores.notice_others, TICK_SECONDS),
        (chores.refresh, TICK_SECONDS / 2),
        (chores.watch, 2 * TICK_SECONDS),
        (chores.back_up, FIRST_BACKUP_SECONDS),
        (lambda: workspace.run(claims.renew), claims.CLAIM_SECONDS / 5),
        (lambda: workspace.run(tally.fold), 60),
    ]
    threads = [
        threading.Thread(target=_repeat, args=(workspace, *entry), name="upkeep", daemon=True)
        for entry in schedule
    ]
    for thread in threads:
        thread.start()
    return threads


def _repeat(workspace: Workspace, chore: Callable[[], object], seconds: float) -> None:
    """A failure that repeats is reported once."""
    last_problem = ""
    while not workspace.closing.wait(seconds):
        try:
            chore()
            last_problem = ""
        except Cancelled:
            pass
        except AnnotatorError as error:
            if str(error) != last_problem and not workspace.closing.is_set():
                workspace.report_problem(error)
            last_problem = str(error)
        except Exception:
            if not workspace.closing.is_set():
                log.exception("Background work failed")


class _Chores:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._last_event = workspace.run(history.last_event)
        self._reconnecting = False
        self._everything_due, self._statuses_due = threading.Event(), threading.Event()
        self._everything_due.set()
        self._watcher: FolderWatcher | None = None
        self._next_backup = 0.0
        workspace.subscribe(self._changed)

    def _changed(self, change: Change) -> None:
        if change.elsewhere and self._workspace.shared:
            return  # Whoever made the change does the work that follows from it.
        if change.settings:
            self._everything_due.set()
        self._statuses_due.set()

    def _stop_when_closing(self, _step: Progress) -> None:
        if self._workspace.closing.is_set():
            raise Cancelled

    def notice_others(self) -> None:
        try:
            self._last_event, change = self._workspace.run(
                history.changes_elsewhere, self._last_event
            )
        except ConnectionLost:
            self._reconnecting = True
            raise
        if self._reconnecting:
            self._reconnecting = False
            self._workspace.store.announce(RECONNECTED)
        if change:
            self._workspace.store.announce(change)

    def refresh(self) -> None:
        from annotator.workflows.refreshing import refresh_suggestions, suggest_statuses

        if self._everything_due.is_set():
            # Every window that opens finds the same reports due. The others wait their turn.
            with claims.turn_to_refresh(self._workspace.store.engine) as ours:
                if ours:
                    self._do(self._everything_due, refresh_suggestions)
        if self._statuses_due.is_set():
            self._do(self._statuses_due, suggest_statuses)

    def _do(self, due: threading.Event, work: Callable[[Workspace, OnProgress], object]) -> None:
        due.clear()
        try:
            work(self._workspace, self._stop_when_closing)
        except ConnectionLost:
            due.set()
            raise

    def watch(self) -> None:
        folder, by_patient = self._workspace.run(settings.watching)
        if not folder:
            self._watcher = None
            return
        from annotator.workflows.importing import import_paths

        if not Path(folder).is_dir():
            raise AnnotatorError(
                "The watched folder cannot be reached. Reconnect it, or choose another."
            )
        watcher = self._watcher
        if watcher is None or watcher.folder != Path(folder):
            watcher = FolderWatcher(Path(folder), 3 * TICK_SECONDS, skip=self._workspace.files.owns)
        self._watcher = None  # If the import fails, a new watcher offers its files again.
        if arrived := watcher.scan():
            import_paths(
                self._workspace,
                arrived,
                by_patient,
                progress=self._stop_when_closing,
                on_problem=lambda name, error: self._workspace.report_problem(
                    AnnotatorError(f"{name}: {error}")
                ),
                watched=watcher.folder,
            )
        self._watcher = watcher

    def back_up(self) -> None:
        from annotator.workflows.safekeeping import back_up_if_due

        if time.monotonic() >= self._next_backup:
            self._next_backup = time.monotonic() + 3600
            back_up_if_due(self._workspace, self._stop_when_closing)
