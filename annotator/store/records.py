"""Loads patients whole, in a fixed number of statements however many they are."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import select

from annotator.domain.errors import AnnotatorError
from annotator.domain.review import (
    NearDuplicate,
)
from annotator.store import tables
from annotator.store.standing import PatientRecord, ReportRecord
from annotator.store.transaction import Presence, Transaction


def _statements() -> dict[str, Any]:
    reports, suggestions = tables.reports, tables.suggestions
    current = (suggestions.c.reading_id == reports.c.reading_id) & suggestions.c.is_current
    pairs = tables.near_duplicates
    other = reports.alias()

    def pairs_with(far_side: Any) -> Any:
        listed = (other.c.id == far_side) & (other.c.presence == Presence.LISTED.value)
        return select(pairs, other.c.file).join(other, listed).where(~pairs.c.dismissed)

    return {
        "reports": select(
            reports,
            tables.patients.c.label,
            suggestions.c.id.label("suggestion_id"),
            suggestions.c.model_version,
            suggestions.c.learn_rank,
            suggestions.c.body.label("suggestion"),
        )
        .select_from(reports.join(tables.patients).outerjoin(suggestions, current))
        .where(reports.c.presence != Presence.ABSORBED.value)
        .order_by(reports.c.id),
        "earlier": pairs_with(pairs.c.other_id),
        "later": pairs_with(pairs.c.report_id),
    }


_STATEMENTS = _statements()


def load_patients(tx: Transaction, patient_ids: Iterable[int]) -> list[PatientRecord]:
    patients: dict[int, PatientRecord] = {}
    reports: dict[int, ReportRecord] = {}
    for row in tx.among(_STATEMENTS["reports"], tables.reports.c.patient_id, patient_ids):
        if row.patient_id not in patients:
            patients[row.patient_id] = PatientRecord(row.patient_id, row.label)
        reports[row.id] = ReportRecord(row)
        patients[row.patient_id].all_reports.append(reports[row.id])

    def rows_of(table: Any) -> list[Any]:
        return tx.among(select(table), table.c.report_id, reports)

    for row in rows_of(tables.decisions):
        reports[row.report_id].decision_rows[row.part, row.holder] = row
    for row in rows_of(tables.drafts):
        reports[row.report_id].draft_bodies[row.part, row.coder] = row.body
    for row in rows_of(tables.tumour_links):
        reports[row.report_id].links[row.position] = row.tumour_key
    for row in rows_of(tables.disputes):
        reports[row.report_id].dispute_rows.append(row)
    pairs = tables.near_duplicates.c
    for row in tx.among(_STATEMENTS["earlier"], pairs.report_id, reports):
        twin = NearDuplicate(row.other_id, row.file, row.similarity, row.amends)
        reports[row.report_id].near_duplicates.append(twin)
    for row in tx.among(_STATEMENTS["later"], pairs.other_id, reports):
        twin = NearDuplicate(row.report_id, row.file, row.similarity, row.amends)
        reports[row.other_id].near_duplicates.append(twin)
        reports[row.other_id].amended_by += [row.report_id] * row.amends
    several = (patient.id for patient in patients.values() if len(patient.all_reports) > 1)
    statuses = tables.status_suggestions
    for row in tx.among(select(statuses), statuses.c.patient_id, several):
        patients[row.patient_id].status_suggestions[row.inputs] = row.body
    return sorted(patients.values(), key=lambda patient: patient.id)


def load_reports(
    tx: Transaction, report_ids: Iterable[int]
) -> dict[int, tuple[PatientRecord, ReportRecord]]:
    """Those of these reports that exist, each with its patient."""
    wanted, reports = set(report_ids), tables.reports.c
    owners = tx.among(select(reports.patient_id), reports.id, wanted)
    return {
        report.id: (patient, report)
        for patient in load_patients(tx, (row.patient_id for row in owners))
        for report in patient.all_reports
        if report.id in wanted
    }


def load_report(tx: Transaction, report_id: int) -> tuple[PatientRecord, ReportRecord]:
    if found := load_reports(tx, [report_id]):
        return found[report_id]
    raise AnnotatorError("That report is no longer in the workspace.")
