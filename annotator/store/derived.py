"""Keeps the worklist and the outcomes in step with whatever a transaction touched."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from sqlalchemy import select

from annotator.domain.fields import Field
from annotator.domain.identity import contradict
from annotator.domain.labels import Labels
from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.domain.review import Origin, Part
from annotator.domain.suggestion import Suggestion
from annotator.domain.worklist import State
from annotator.store import settings, tables
from annotator.store.answers import MEASURED, NONE, STATUS, answers
from annotator.store.codec import from_json
from annotator.store.records import load_patients
from annotator.store.standing import STANDING, PatientRecord, ReportRecord
from annotator.store.transaction import Transaction, Values, chunks
from annotator.vocabulary.checks import warnings_for

_LAST = 1e30

# Read only when it is needed: with PathCHART loaded it is large.
Vocabulary = Callable[[], LocalVocabulary]


def refresh(tx: Transaction) -> None:
    """Widens `tx.reports` and `tx.patients` to everything that may now look different."""
    reports, worklist, pairs = tables.reports.c, tables.worklist.c, tables.near_duplicates.c
    touched = set(tx.reports)
    for near, far in ((pairs.report_id, pairs.other_id), (pairs.other_id, pairs.report_id)):
        touched.update(row[0] for row in tx.among(select(far), near, tx.reports))
    for patient_id, key in (
        (reports.patient_id, reports.id),
        (worklist.patient_id, worklist.report_id),
    ):
        tx.patients.update(row[0] for row in tx.among(select(patient_id), key, touched))
    tx.lock_patients(tx.patients)
    _clear(tx, touched)
    local = vocabulary_of(tx)
    for patient_ids in chunks(sorted(tx.patients), 500):
        patients = load_patients(tx, patient_ids)
        pairs_here = [(patient, report) for patient in patients for report in patient.all_reports]
        ids = {report.id for _, report in pairs_here}
        _clear(tx, ids - touched)
        tx.insert(tables.worklist, [_worklist_row(*pair, local) for pair in pairs_here])
        tx.insert(tables.outcomes, [row for pair in pairs_here for row in _outcomes(*pair)])
        tx.reports |= ids


def _clear(tx: Transaction, report_ids: set[int]) -> None:
    for table in (tables.worklist, tables.outcomes):
        tx.among(table.delete(), table.c.report_id, report_ids)


def is_plain(report: ReportRecord, suggestion: Suggestion, local: Vocabulary) -> bool:
    """Whether nothing about the report itself calls for a person."""
    year = int(report.row.date[:4]) if report.row.date else None
    return not (
        len(suggestion.tumours) > 1
        or (suggestion.reportable and not suggestion.tumours)
        or any(section.addendum for section in suggestion.sections)
        or suggestion.warnings
        or report.row.reading_doubtful
        or report.near_duplicates
        or any(warnings_for(t.values, year, local()) for t in report.suggested.tumours or ())
    )


def vocabulary_of(tx: Transaction) -> Vocabulary:
    return cache(lambda: settings.vocabulary(tx))


def _worklist_row(patient: PatientRecord, report: ReportRecord, local: Vocabulary) -> Values:
    row, labels, suggestion = report.row, report.labels, report.visible_suggestion
    tumours = [tumour.values for tumour in labels.tumours or ()] or [{}]
    codes, sizes = report.decisions.get(Part.CODES), report.decisions.get(Part.SIZES)
    episode = patient.episode_of.get(report.id)
    status: Any = None
    status_confirmed = None
    if episode and report.colorectal and not report.blind:
        suggested = episode.suggestion and episode.suggestion.code
        status = episode.decision.status if episode.decision else suggested
        status_confirmed = episode.state is State.CONFIRMED
    signed, state = patient.signed(report), patient.listed_state(report)
    untouched = codes is None and not report.draft_bodies
    names = (row.file, patient.given_label, row.name, row.record_number, row.accession)
    return {
        "report_id": report.id,
        "reading_id": row.reading_id,
        "patient_id": patient.id,
        "batch_id": row.batch_id,
        "state": state,
        "file": row.file,
        "patient": patient.label,
        "accession": row.accession,
        "date": row.date,
        "site": tumours[0].get(Field.SITE) or "",
        "histology": tumours[0].get(Field.HISTOLOGY) or "",
        "status": status or "",
        "coder": codes.coder if codes else "",
        "assigned_to": row.assigned_to,
        "note": row.flag or "",
        "reportable": labels.reportable,
        "confidence": suggestion.confidence if suggestion else 0.0,
        "learn_rank": row.learn_rank if suggestion else _LAST,
        "sizes_confirmed": bool(sizes and sizes.confirmed),
        "status_confirmed": status_confirmed,
        "has_draft": bool(report.draft_bodies),
        "disputed": bool(report.disputed),
        "near_duplicate": bool(report.near_duplicates),
        "labelled": state not in (State.FLAGGED, State.DELETED)
        and any(d.confirmed for d in signed),
        "plain": bool(
            untouched
            and suggestion
            and not row.audited
            and is_plain(report, suggestion, local)
            and not any(contradict(report.identity, other.identity) for other in patient.reports)
        ),
        "refreshable": state is not State.DELETED and (untouched or not row.suggestion),
        "status_pending": bool(episode and episode.needs_suggestion),
        "model_version": row.model_version or "",
        "imported_on": row.imported_at[:10],
        "decided_on": codes.at[:10] if codes else "",
        "revision": patient.revision(report),
        "seconds": report.decision_rows[Part.CODES, STANDING].seconds if codes else None,
        "codes": "".join(
            f" {code}"
            for values in tumours
            for code in (values.get(Field.SITE), values.get(Field.HISTOLOGY))
            if code
        ),
        "names": "\n".join(names).casefold(),
    }


def _outcomes(patient: PatientRecord, report: ReportRecord) -> Iterator[Values]:
    """What a reviewer made of each suggestion that they saw."""
    if report.state is State.DELETED:
        return
    for (part, holder), row in report.decision_rows.items():
        if holder or row.origin != Origin.PERSON or not row.model_version:
            continue
        if part != Part.STATUS:
            decided = answers(from_json(row.body, Labels))
        elif (episode := patient.episode_of[report.id]).decision_row is row and episode.decision:
            decided = {STATUS: str(episode.decision.status)}
        else:
            continue
        suggested = from_json(row.suggested)
        for field in MEASURED:
            if field in decided:
                yield {
                    "report_id": report.id,
                    "field": field,
                    "model_version": row.model_version,
                    "suggested": suggested.get(field, NONE),
                    "decided": decided[field],
                    "corrected": suggested.get(field, NONE) != decided[field],
                    "at": row.at,
                }
