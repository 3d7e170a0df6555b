"""The audit trail in words: who changed what, when, and what had been suggested."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from sqlalchemy import func, select

from annotator.domain.colorectal_rules import describe
from annotator.domain.labels import Labels
from annotator.domain.review import Change, FieldChange, HistoryEntry, Part
from annotator.store import tables
from annotator.store.answers import NONE, STATUS, answers
from annotator.store.codec import from_json
from annotator.store.records import load_report
from annotator.store.standing import StatusBody
from annotator.store.transaction import Stack, Transaction, Values, read_only

_events, _changes = tables.events.c, tables.changes.c
_TRAIL = select(tables.events, *(c for c in _changes if c.name != "report_id")).add_columns(
    _changes.report_id.label("changed_report")
)
_UNSHOWN = {"record_key", "grouped_by_hand", "reading_doubtful", "sha256"}
_SHOWN_AS = {"reading_id": "reading", "patient_id": "patient", "episode_key": "episode"}


@read_only
def of_report(tx: Transaction, report_id: int) -> list[HistoryEntry]:
    """Oldest first. While the report is coded blind, others' answers are left out."""
    _, report = load_report(tx, report_id)
    its = _TRAIL.select_from(tables.changes.join(tables.events)).where(
        _changes.report_id == report_id
    )
    entries = _entries(tx.all(its.order_by(_events.id, _changes.number)))
    return [e for e in entries if not (report.blind and e.coder != tx.coder and e.changes)]


@read_only
def page(tx: Transaction, after: int, events: int = 500) -> list[HistoryEntry]:
    """The next events after that id, with one entry for each report that an event touched."""
    ids = tx.column(select(_events.id).where(_events.id > after).order_by(_events.id).limit(events))
    rows = _TRAIL.select_from(tables.events.outerjoin(tables.changes)).where(_events.id.in_(ids))
    return _entries(tx.all(rows.order_by(_events.id, _changes.report_id, _changes.number)))


@read_only
def last_event(tx: Transaction) -> int:
    return tx.scalar(select(func.max(_events.id))) or 0


@read_only
def changes_elsewhere(tx: Transaction, after: int) -> tuple[int, Change | None]:
    """What other processes have done since that event, and the latest event's id."""
    latest = last_event(tx)
    theirs = (_events.id > after) & (_events.id <= latest) & (_events.session != tx.session)
    touched = select(_events.action, _changes.report_id).distinct()
    rows = tx.all(touched.select_from(tables.events.outerjoin(tables.changes)).where(theirs))
    if not rows:
        return latest, None
    reports = frozenset(row.report_id for row in rows if row.report_id is not None)
    owners = tx.among(select(tables.reports.c.patient_id), tables.reports.c.id, reports)
    settings = any(row.report_id is None for row in rows)
    return latest, Change(rows[-1].action, reports, frozenset(r[0] for r in owners), settings, True)


def _entries(rows: Sequence[Any]) -> list[HistoryEntry]:
    entries = []
    for (_, report_id), group in groupby(rows, lambda row: (row.id, row.changed_report)):
        changed = list(group)
        event = changed[0]
        fields = tuple(field for row in changed if row.table_name for field in _described(row))
        signed = (from_json(r.row_after or "{}") for r in changed if r.table_name == "decisions")
        version = next(filter(None, (after.get("model_version") for after in signed)), "")
        undone = event.stack in (Stack.UNDONE, Stack.ABANDONED)
        entries.append(
            HistoryEntry(
                event.id, event.at, event.coder, event.action, report_id, fields, version, undone
            )
        )
    return entries


def _described(row: Any) -> Iterator[FieldChange]:
    key = from_json(row.row_key)
    before, after = from_json(row.row_before or "{}"), from_json(row.row_after or "{}")
    if row.table_name == "drafts" and row.action not in ("Edit", "Edit lesions", "Edit status"):
        return
    if row.table_name in ("decisions", "drafts"):
        old, new = _answers(key["part"], before), _answers(key["part"], after)
        suggested = from_json(after.get("suggested", "{}"))
        for name in new | old:
            # A signature lists all that it covers; an edit, only what it changed.
            if row.table_name == "decisions" or old.get(name) != new.get(name):
                yield FieldChange(
                    name, old.get(name, ""), new.get(name, ""), suggested.get(name, "")
                )
    elif row.table_name == "settings":
        yield FieldChange(key["name"], before.get("body", "")[:200], after.get("body", "")[:200])
    elif row.table_name != "batches":
        for name in sorted((after | before).keys() - _UNSHOWN):
            was, now = (_text(values.get(name)) for values in (before, after))
            yield FieldChange(_SHOWN_AS.get(name, name).replace("_", " "), was, now)


def _answers(part: str, row: Values) -> dict[str, str]:
    if "body" not in row:
        return {}
    if part != Part.STATUS:
        labels = from_json(row["body"], Labels)
        marked = {
            f"{field}{f' {number}' * (number > 1)} source": "not this report"
            for number, tumour in enumerate(labels.tumours or (), 1)
            for field in sorted(tumour.from_other_source)
        }
        return answers(labels) | marked
    body = from_json(row["body"], StatusBody)
    found = {STATUS: body.status.value} if body.status else {}
    if body.lesions is not None:
        found["lesions"] = "; ".join(map(describe, body.lesions)) or NONE
    return found


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else str(value)
