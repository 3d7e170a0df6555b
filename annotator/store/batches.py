"""An import as one step to undo, though it is saved a few files at a time.

The step stands where the import began, so whatever a coder does meanwhile is undone before it.
"""

from typing import Any

from sqlalchemy import select

from annotator.domain.errors import AnnotatorError
from annotator.store import claims, tables
from annotator.store.codec import to_json
from annotator.store.transaction import Presence, Stack, Transaction

IMPORT = "Import"
_reports, _events, _changes = tables.reports.c, tables.events.c, tables.changes.c


def make_undoable(tx: Transaction, batch_id: int) -> None:
    tx.begin_action(IMPORT)
    _mention(tx, batch_id)


def check_wanted(tx: Transaction, batch_id: int) -> None:
    """Undoing an import stops it, in whichever process it runs."""
    _lock(tx, batch_id)
    if any(e.stack in (Stack.UNDONE, Stack.ABANDONED) for e in _events_of(tx, batch_id)):
        raise AnnotatorError("The import was undone, so its other files were not read.")


def take_back(tx: Transaction, batch_id: int, action: str) -> tuple[int, int]:
    """Deletes the reports that nobody has worked on. Returns how many went, and how many stay."""
    _lock(tx, batch_id)
    its = (_reports.batch_id == batch_id) & (_reports.presence == Presence.LISTED.value)
    listed = tx.column(select(_reports.id).where(its).order_by(_reports.id))
    tx.begin_action(action, listed, undoable=False)
    began = _events_of(tx, batch_id)[0].id
    in_use = _worked_on(tx, listed, began)
    going = [report_id for report_id in listed if report_id not in in_use]
    _mention(tx, batch_id)
    tx.write(tables.reports, [{"id": i, "presence": Presence.DELETED} for i in going])
    return len(going), len(listed) - len(going)


def bring_back(tx: Transaction, batch_id: int, action: str) -> int:
    """Restores those that `take_back` last deleted, and returns how many."""
    taken = select(_changes.report_id).where(_changes.event_id == _events_of(tx, batch_id)[-1].id)
    deleted = _reports.id.in_(taken) & (_reports.presence == Presence.DELETED.value)
    coming = tx.column(select(_reports.id).where(deleted).order_by(_reports.id))
    tx.begin_action(action, coming, undoable=False)
    _mention(tx, batch_id)
    tx.write(tables.reports, [{"id": i, "presence": Presence.LISTED} for i in coming])
    return len(coming)


def _worked_on(tx: Transaction, report_ids: list[int], since_event: int) -> set[int]:
    worklist = tables.worklist.c
    acted_on = (
        select(_changes.report_id)
        .join(tables.events)
        .where(_events.id > since_event, _events.stack == Stack.DONE.value)
    )
    signs = (
        (acted_on, _changes.report_id),
        (select(tables.decisions.c.report_id), tables.decisions.c.report_id),
        (select(tables.drafts.c.report_id), tables.drafts.c.report_id),
        (select(_reports.id).where(_reports.flag.is_not(None)), _reports.id),
        (select(worklist.report_id).where(claims.held_by_another(tx)), worklist.report_id),
    )
    return {row[0] for found, key in signs for row in tx.among(found, key, report_ids)}


def _lock(tx: Transaction, batch_id: int) -> None:
    """On a server, files that were being saved during the undo would otherwise stay."""
    key = tables.batches.c.id
    tx.execute(select(key).where(key == batch_id).with_for_update())


def _mention(tx: Transaction, batch_id: int) -> None:
    """Ties the event to the batch. Not by its name, which a purge may have to erase."""
    tx.write(tables.batches, [{"id": batch_id, "coder": tx.coder}], always=True)


def _events_of(tx: Transaction, batch_id: int) -> list[Any]:
    mentions = select(_events.id, _events.stack).join(tables.changes)
    mentions = mentions.where(
        _changes.report_id.is_(None),
        _changes.table_name == tables.batches.name,
        _changes.row_key == to_json({"id": batch_id}),
    )
    return list(tx.all(mentions.order_by(_events.id)))
