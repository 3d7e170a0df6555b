"""Undo and redo, from the audit trail: they survive a restart, and touch only one's own work."""

from typing import Any

from sqlalchemy import select

from annotator.domain.review import Conflict, Step
from annotator.store import batches, models, tables
from annotator.store.codec import from_json
from annotator.store.transaction import RowChange, Stack, Transaction, read_only

_events = tables.events.c


def undo(tx: Transaction) -> Step | None:
    return _replay(tx, Stack.DONE)


def redo(tx: Transaction) -> Step | None:
    return _replay(tx, Stack.UNDONE)


@read_only
def next_steps(tx: Transaction) -> tuple[Step | None, Step | None]:
    """What undo would take back, and what redo would do again."""
    last, undone = _top(tx, Stack.DONE), _top(tx, Stack.UNDONE)
    return (
        last and Step(last.action, last.report_id),
        undone and Step(undone.action, undone.report_id),
    )


def _top(tx: Transaction, stack: Stack) -> Any:
    own = select(tables.events).where(_events.coder == tx.coder, _events.stack == stack.value)
    order = _events.id.desc() if stack is Stack.DONE else _events.id
    return tx.first(own.order_by(order).limit(1).with_for_update())


def _replay(tx: Transaction, stack: Stack) -> Step | None:
    if (event := _top(tx, stack)) is None:
        return None
    undoing = stack is Stack.DONE
    verb = "Undo" if undoing else "Redo"
    action, changes = f"{verb}: {event.action}", _changes_of(tx, event.id)
    mark = tables.events.update().where(_events.id == event.id)
    replayed = mark.values(stack=(Stack.UNDONE if undoing else Stack.DONE).value)
    if changes and changes[0].table is tables.batches:
        tx.execute(replayed)
        return Step(event.action, None, _replay_import(tx, changes[0].key["id"], action, undoing))
    if undoing:
        changes = [c._replace(before=c.after, after=c.before) for c in reversed(changes)]
    ids = [event.report_id, *(change.report_id for change in changes)]
    tx.begin_action(action, [i for i in ids if i is not None], undoable=False)
    if not _still_applies(tx, changes):
        # It leaves the stack, or it would block every step behind it for good.
        tx.execute(mark.values(stack=(Stack.NONE if undoing else Stack.ABANDONED).value))
        tx.commit_then_raise(
            Conflict(f"Cannot {verb.lower()} “{event.action}”: it has been changed again since.")
        )
        return None
    tx.apply(changes)
    tx.execute(replayed)
    if any(map(models.is_switch, changes)):
        return Step(event.action, None, f"Now using {models.active(tx) or 'the bundled model'}.")
    return Step(event.action, event.report_id)


def _replay_import(tx: Transaction, batch_id: int, action: str, undoing: bool) -> str:
    if not undoing:
        return f"The import is back: {_reports(batches.bring_back(tx, batch_id, action))}."
    gone, kept = batches.take_back(tx, batch_id, action)
    spared = f" Kept {_reports(kept)} that someone has worked on." if kept else ""
    return f"The import is undone: {_reports(gone)} moved to Deleted.{spared}"


def _reports(count: int) -> str:
    return f"{count:,} report{'s' * (count != 1)}"


def _changes_of(tx: Transaction, event_id: int) -> list[RowChange]:
    rows = select(tables.changes).where(tables.changes.c.event_id == event_id)
    return [
        RowChange(
            tables.metadata.tables[row.table_name],
            from_json(row.row_key),
            row.row_before and from_json(row.row_before),
            row.row_after and from_json(row.row_after),
        )
        for row in tx.all(rows.order_by(tables.changes.c.number))
    ]


def _still_applies(tx: Transaction, changes: list[RowChange]) -> bool:
    """Whether every row is as these changes expect to find it."""
    for table in {change.table for change in changes}:
        its = [change for change in changes if change.table is table]
        rows: dict[tuple[Any, ...], Any] = {}
        for change, stored in zip(its, tx.existing(table, [change.key for change in its])):
            key = tuple(sorted(change.key.items()))
            row = rows.get(key, stored)
            if (row is None) != (change.before is None):
                return False
            if row and any(row[name] != value for name, value in (change.before or {}).items()):
                return False
            rows[key] = None if change.after is None else (row or {}) | change.after
    return not (_strands_spans(tx, changes) or any(models.is_lost(tx, c) for c in changes))


def _strands_spans(tx: Transaction, changes: list[RowChange]) -> bool:
    """Changing a report's reading back must not leave someone's newer spans on other words."""
    reread = {c.report_id for c in changes if "reading_id" in (c.after or ())}
    for table in (tables.decisions, tables.drafts):
        moved = [change.key for change in changes if change.table is table]
        keys = select(*table.primary_key).where(table.c.part != "status")
        if any(row._asdict() not in moved for row in tx.among(keys, table.c.report_id, reread)):
            return True
    return False
