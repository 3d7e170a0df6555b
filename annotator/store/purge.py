"""Erases a patient. This alone deletes history, and it cannot be undone."""

from msgspec import Struct
from sqlalchemy import exists, select, text

from annotator.domain.errors import AnnotatorError
from annotator.store import models, tables
from annotator.store.codec import from_json, to_json
from annotator.store.transaction import Presence, Stack, Transaction


class Purged(Struct, frozen=True):
    reports: int
    first_imported: str
    models: tuple[str, ...]  # Versions that learned from the patient.
    lost_scans: tuple[int, ...]  # Others' reports from the same files, now shown as text only.
    backups: tuple[str, ...] = ()  # Those made since the patient's first report came in.


def purge(tx: Transaction, patient_id: int) -> Purged:
    reports, sources = tables.reports.c, tables.report_sources.c
    theirs = tx.all(select(tables.reports).where(reports.patient_id == patient_id))
    if not theirs:
        raise AnnotatorError("That patient is no longer in the workspace.")
    if tx.shared and tx.scalar(text("SELECT row_security_active('events')")):
        raise AnnotatorError("Only the database's owner can purge a patient.")
    ids = [row.id for row in theirs]
    tx.begin_action("Purge a patient", undoable=False)
    tx.lock_patients([patient_id])
    files = {row.sha256 for row in tx.among(select(sources.sha256), sources.report_id, ids)}
    sharing = select(tables.report_sources, reports.presence, reports.reading_id.label("shown"))
    sharing_rows = tx.among(sharing.join(tables.reports), sources.sha256, files)
    # A part that was merged away, or split off and undone, still holds its pages.
    gone = set(ids) | {row.report_id for row in sharing_rows if row.presence == Presence.ABSORBED}
    others = {row.report_id for row in sharing_rows} - gone
    # Another report's reading from before a split holds this patient's pages too.
    outdated = [
        row for row in sharing_rows if row.report_id in others and row.reading_id != row.shown
    ]
    old_readings = {
        row.reading_id for row in tx.among(select(sources.reading_id), sources.report_id, gone)
    }
    taught = models.taught_by(tx, ids)
    pairs = tables.near_duplicates.c
    for near, far in ((pairs.report_id, pairs.other_id), (pairs.other_id, pairs.report_id)):
        tx.reports.update(row[0] for row in tx.among(select(far), near, gone))
    _forget_history(tx, gone, {row.report_id for row in outdated}, patient_id)
    exported = tx.among(select(tables.exported.c.kind), tables.exported.c.report_id, ids)
    _forget_names(tx, {row.batch_id for row in theirs}, {row.kind for row in exported})
    tx.among(tables.reports.delete(), reports.id, gone)
    readings = old_readings | {row.reading_id for row in outdated}
    tx.among(tables.readings.delete(), tables.readings.c.id, readings)
    tx.among(tables.originals.delete(), tables.originals.c.sha256, files)
    tx.execute(tables.patients.delete().where(tables.patients.c.id == patient_id))
    tx.reports |= gone
    tx.patients.add(patient_id)
    return Purged(
        len(ids), min(row.imported_at for row in theirs), tuple(taught), tuple(sorted(others))
    )


def _forget_history(tx: Transaction, gone: set[int], reshaped: set[int], patient_id: int) -> None:
    events, changes = tables.events.c, tables.changes.c
    of_patient = (changes.table_name == "patients") & (
        changes.row_key == to_json({"id": patient_id})
    )
    # Undoing a move could put another report back with the patient who has gone.
    moved = select(changes.event_id, changes.row_before, changes.row_after).where(
        changes.table_name == "reports", changes.row_after.contains('"patient_id"')
    )
    named = {
        row.event_id
        for row in tx.all(moved)
        if any(from_json(side).get("patient_id") == patient_id for side in row[1:])
    }
    touched = named | set(tx.column(select(changes.event_id).where(of_patient)))
    touched.update(
        row[0] for row in tx.among(select(changes.event_id), changes.report_id, gone | reshaped)
    )
    tx.execute(tables.changes.delete().where(of_patient))
    tx.among(tables.changes.delete(), changes.report_id, gone)
    # From before the split, these hold the whole file's identity and quoted words.
    holds_text = changes.table_name.in_(("reports", "decisions")) & (changes.row_after != "{}")
    reshaping = select(changes.report_id, changes.event_id).where(
        changes.row_after.contains('"reading_id"')
    )
    for report_id, event_id in tx.among(reshaping, changes.report_id, reshaped):
        earlier = (changes.report_id == report_id) & (changes.event_id <= event_id)
        tx.execute(tables.changes.delete().where(earlier, holds_text))
    emptied = ~exists().where(changes.event_id == events.id)
    tx.among(tables.events.delete().where(emptied), events.id, touched)
    tx.among(tables.events.update().values(stack=Stack.NONE.value), events.id, touched)
    tx.among(tables.events.update().values(report_id=None), events.report_id, gone)


def _forget_names(tx: Transaction, batch_ids: set[int], export_kinds: set[str]) -> None:
    """A batch is named after a file or folder, and an export may be named after a patient."""
    batches, exports = tables.batches.c, tables.exports.c
    tx.among(tables.batches.update().values(name="Import"), batches.id, batch_ids)
    tx.among(tables.exports.update().values(name=""), exports.kind, export_kinds)
