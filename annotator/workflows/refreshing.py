"""Brings suggestions up to date with the active model. Decisions and drafts are never touched."""

from concurrent.futures import CancelledError, Future
from typing import TypeVar

from annotator.domain.errors import Cancelled
from annotator.domain.progress import OnProgress, Progress, ignore_progress
from annotator.store import refreshing
from annotator.store.transaction import chunks
from annotator.workflows.model_versions import active_version
from annotator.workflows.workspace import Workspace

Result = TypeVar("Result")
_REPORTS_A_STEP = 16


def refresh_suggestions(workspace: Workspace, progress: OnProgress = ignore_progress) -> int:
    """Returns how many reports were due. Those that an interruption missed stay due."""
    stale, token = workspace.run(refreshing.stale_reports, active_version(workspace))
    for number, ids in enumerate(chunks(stale, _REPORTS_A_STEP)):
        step = Progress("Refreshing suggestions", number * _REPORTS_A_STEP, len(stale))
        stored = workspace.run(refreshing.readings_of, ids)
        made = awaited(workspace.workers.model.suggest([s.reading for s in stored]), progress, step)
        workspace.run(refreshing.save_suggestions, {s.id: new for s, new in zip(stored, made)})
    workspace.run(refreshing.finish, token)
    suggest_statuses(workspace, progress)
    return len(stale)


def suggest_statuses(workspace: Workspace, progress: OnProgress = ignore_progress) -> None:
    """For episodes of several reports, which the model reads together."""
    waiting = workspace.run(refreshing.patients_awaiting_status)
    for number, ids in enumerate(chunks(waiting, _REPORTS_A_STEP)):
        step = Progress("Suggesting statuses", number * _REPORTS_A_STEP, len(waiting))
        episodes, model = workspace.run(refreshing.status_inputs, ids), workspace.workers.model
        futures = {key: model.suggest_status(reports) for key, reports in episodes.items()}
        statuses = {key: awaited(future, progress, step) for key, future in futures.items()}
        if statuses:
            workspace.run(refreshing.save_statuses, statuses)


def awaited(future: Future[Result], progress: OnProgress, step: Progress) -> Result:
    """Reports progress while it waits, which is the caller's chance to cancel."""
    while True:
        progress(step)
        try:
            return future.result(0.2)
        except TimeoutError:
            if future.done():
                return future.result()
        except CancelledError:
            raise Cancelled from None
