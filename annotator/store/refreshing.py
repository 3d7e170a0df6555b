"""Which suggestions are out of date, and saving their replacements."""

from collections.abc import Sequence

from sqlalchemy import select

from annotator.domain.suggestion import StatusSuggestion, Suggestion
from annotator.domain.worklist import State
from annotator.store import readings, settings, tables
from annotator.store.codec import digest, to_json
from annotator.store.records import load_patients
from annotator.store.transaction import Transaction, read_only

_REFRESHED_WITH = "vocabulary of the suggestions"
_worklist = tables.worklist.c


@read_only
def stale_reports(tx: Transaction, version: str) -> tuple[list[int], str]:
    """Reports due a suggestion from this model, and a token to give `finish` afterwards."""
    token = digest(settings.get(tx, settings.VOCABULARY))
    due = select(_worklist.report_id).where(_worklist.refreshable)
    if token == settings.get(tx, _REFRESHED_WITH, digest(None)):
        due = due.where(_worklist.model_version != version)
    return sorted({*tx.column(due), *_sample_to_measure(tx, version)}), token


def finish(tx: Transaction, token: str) -> None:
    if token != settings.get(tx, _REFRESHED_WITH, digest(None)):
        settings.put(tx, _REFRESHED_WITH, token, "Refresh suggestions")


def _sample_to_measure(tx: Transaction, version: str) -> list[int]:
    """Blind-coded reports measure each new model for bulk acceptance, unless one learned them."""
    reports, learned = tables.reports.c, tables.learned_from.c
    taught = select(learned.report_id).where(learned.report_id == reports.id).exists()
    sample = select(reports.id).join(tables.worklist).where(reports.blind, ~taught)
    stale = (_worklist.model_version != version) & (_worklist.state == State.CONFIRMED.value)
    return tx.column(sample.where(stale))


@read_only
def readings_of(tx: Transaction, report_ids: Sequence[int]) -> list[readings.StoredReading]:
    rows = tx.among(select(_worklist.reading_id), _worklist.report_id, report_ids)
    return [readings.by_id(tx, row.reading_id) for row in rows]


def save_suggestions(tx: Transaction, by_reading: dict[int, Suggestion]) -> None:
    """Leaves alone any report that someone has begun or decided while the model was at work."""
    reports = tables.reports.c
    showing = [row.id for row in tx.among(select(reports.id), reports.reading_id, by_reading)]
    tx.begin_action("Refresh suggestions", showing, undoable=False)
    still = select(_worklist.report_id, _worklist.reading_id).join(tables.reports)
    still = still.where(_worklist.refreshable | reports.blind, _worklist.reading_id.in_(by_reading))
    rows = tx.among(still, _worklist.report_id, showing)
    readings.add_suggestions(tx, {row.reading_id: by_reading[row.reading_id] for row in rows})
    tx.reports.update(row.report_id for row in rows)


@read_only
def patients_awaiting_status(tx: Transaction) -> list[int]:
    return tx.column(select(_worklist.patient_id).where(_worklist.status_pending).distinct())


@read_only
def status_inputs(
    tx: Transaction, patient_ids: Sequence[int]
) -> dict[tuple[int, str], list[tuple[str, Suggestion]]]:
    """What the model needs for each episode of several reports that has no status yet."""
    waiting = [e for p in load_patients(tx, patient_ids) for e in p.episodes if e.needs_suggestion]
    texts = readings.texts(tx, (reading_id for e in waiting for reading_id in e.reading_ids))
    return {
        (episode.patient.id, episode.inputs): [
            (texts[report.row.reading_id], report.suggestion)
            for report in episode.reports
            if report.suggestion
        ]
        for episode in waiting
    }


def save_statuses(
    tx: Transaction, statuses: dict[tuple[int, str], StatusSuggestion | None]
) -> None:
    tx.begin_action("Suggest statuses", undoable=False)
    patients = tables.patients.c
    found = tx.among(select(patients.id), patients.id, (patient_id for patient_id, _ in statuses))
    tx.patients.update(row.id for row in found)
    tx.lock_patients(tx.patients)
    for (patient_id, inputs), status in statuses.items():
        if patient_id in tx.patients:
            row = {"patient_id": patient_id, "inputs": inputs, "body": to_json(status)}
            tx.execute(tx.upsert(tables.status_suggestions).on_conflict_do_nothing(), row)
