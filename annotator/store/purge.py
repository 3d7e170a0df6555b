"""Erases a patient. This alone deletes history, and it cannot be undone."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct
from sqlalchemy import exists, select, text

from annotator.domain.errors import AnnotatorError
from annotator.store import models, settings, tables
from annotator.store.codec import from_json, to_json
from annotator.store.transaction import Presence, Stack, Transaction, read_only

_reports, _sources, _changes = tables.reports.c, tables.report_sources.c, tables.changes.c
_ERASED = "purged file "


class Purged(Struct, frozen=True):
    reports: int
    first_imported: str
    models: tuple[str, ...]  # Versions that learned from the patient.
    lost_scans: tuple[int, ...]  # Others' reports from the same files, now shown as text only.
    backups: tuple[str, ...] = ()  # Those made since the patient's first report came in.


def purge(tx: Transaction, patient_id: int) -> Purged:
    theirs = tx.all(select(tables.reports).where(_reports.patient_id == patient_id))
    if not theirs:
        raise AnnotatorError("That patient is no longer in the workspace.")
    if tx.shared and tx.scalar(text("SELECT row_security_active('events')")):
        raise AnnotatorError("Only the database's owner can purge a patient.")
    tx.begin_action("Purge a patient", undoable=False)
    tx.lock_patients([patient_id])
    ids = {row.id for row in theirs}
    files = _values(tx, _sources.sha256, _sources.report_id, ids)
    sources = select(tables.report_sources, _reports.presence, _reports.reading_id.label("shown"))
    sharing = tx.among(sources.join(tables.reports), _sources.sha256, files)
    # A part that was merged away, or split off and undone, still holds its pages.
    gone = ids | {row.report_id for row in sharing if row.presence == Presence.ABSORBED}
    others = {row.report_id for row in sharing} - gone
    # Another report's reading from before a split holds this patient's pages too.
    outdated = [row for row in sharing if row.report_id in others and row.reading_id != row.shown]
    readings = _values(tx, _sources.reading_id, _sources.report_id, gone)
    readings.update(row.reading_id for row in outdated)
    taught = models.taught_by(tx, sorted(gone))

    moves = _moves(tx)
    # They may have been filed under other names before a regrouping.
    aliases = _values(tx, _reports.patient_id, _reports.id, gone)
    aliases.update(one for _, report_id, between in moves if report_id in gone for one in between)
    pairs = tables.near_duplicates.c
    tx.reports |= gone | _values(tx, pairs.other_id, pairs.report_id, gone)
    tx.reports |= _values(tx, pairs.report_id, pairs.other_id, gone)
    tx.patients |= aliases
    kinds = _values(tx, tables.exported.c.kind, tables.exported.c.report_id, gone)
    _forget_names(tx, {row.batch_id for row in theirs}, kinds)

    tx.among(tables.reports.delete(), _reports.id, gone)
    tx.among(tables.readings.delete(), tables.readings.c.id, readings)
    tx.among(tables.originals.delete(), tables.originals.c.sha256, files)
    statuses = tables.status_suggestions  # A former patient's may describe these reports' lesions.
    tx.among(statuses.delete(), statuses.c.patient_id, aliases)
    remembered = tx.upsert(tables.settings).on_conflict_do_nothing()
    tx.execute(remembered, [{"name": _ERASED + sha256, "body": "true"} for sha256 in files])
    emptied = aliases - _values(tx, _reports.patient_id, _reports.patient_id, aliases)
    tx.among(tables.patients.delete(), tables.patients.c.id, emptied)
    # Undoing one of these would put a report back with a patient who has gone.
    stranded = {event_id for event_id, _, between in moves if between & emptied}
    _forget_history(tx, gone, {row.report_id for row in outdated}, emptied, stranded)
    first_imported = min(row.imported_at for row in theirs)
    return Purged(len(ids), first_imported, tuple(taught), tuple(sorted(others)))


@read_only
def was_purged(tx: Transaction, sha256: str) -> bool:
    return settings.get(tx, _ERASED + sha256, False)


def _values(tx: Transaction, wanted: Any, key: Any, keys: Iterable[Any]) -> set[Any]:
    return {row[0] for row in tx.among(select(wanted), key, keys)}


def _moves(tx: Transaction) -> list[tuple[int, int, set[int]]]:
    """Every move of a report between patients: the event, the report, and the two patients."""
    moved = (_changes.table_name == "reports") & _changes.row_after.contains('"patient_id"')
    return [
        (
            row.event_id,
            row.report_id,
            {from_json(side)["patient_id"] for side in (row.row_before, row.row_after)},
        )
        for row in tx.all(select(tables.changes).where(moved))
    ]


def _forget_history(
    tx: Transaction, gone: set[int], reshaped: set[int], patient_ids: set[int], stranded: set[int]
) -> None:
    keys = [to_json({"id": patient_id}) for patient_id in patient_ids]
    renamings = (_changes.table_name == "patients") & _changes.row_key.in_(keys)
    touched = stranded | set(tx.column(select(_changes.event_id).where(renamings)))
    touched |= _values(tx, _changes.event_id, _changes.report_id, gone | reshaped)
    tx.execute(tables.changes.delete().where(renamings))
    tx.among(tables.changes.delete(), _changes.report_id, gone)
    # Up to the split, these hold the whole file's identity and quoted words.
    holds_text = _changes.table_name.in_(("reports", "decisions")) & (
        _changes.row_after.is_distinct_from("{}")
    )
    splits = select(_changes.report_id, _changes.event_id).where(
        _changes.row_after.contains('"reading_id"')
    )
    for report_id, event_id in tx.among(splits, _changes.report_id, reshaped):
        earlier = (_changes.report_id == report_id) & (_changes.event_id <= event_id)
        tx.execute(tables.changes.delete().where(earlier, holds_text))
    events = tables.events
    tx.among(
        events.delete().where(~exists().where(_changes.event_id == events.c.id)),
        events.c.id,
        touched,
    )
    tx.among(events.update().values(stack=Stack.NONE.value), events.c.id, touched)
    tx.among(events.update().values(report_id=None), events.c.report_id, gone)


def _forget_names(tx: Transaction, batch_ids: set[int], export_kinds: set[str]) -> None:
    """A batch is named after a file or folder, and an export may be named after a patient."""
    batches, exports = tables.batches.c, tables.exports.c
    tx.among(tables.batches.update().values(name="Import"), batches.id, batch_ids)
    tx.among(tables.exports.update().values(name=""), exports.kind, export_kinds)
