"""What exports and training read, and what label files write."""

from collections.abc import Mapping, Sequence

from sqlalchemy import select

from annotator.domain.errors import AnnotatorError
from annotator.domain.labels import LabelledCase, LabelledReport, Labels
from annotator.domain.results import (
    ExportRecord,
    ImportedLabels,
    PatientResult,
    ReportKey,
    ReportResult,
)
from annotator.domain.review import Origin, part_of
from annotator.store import readings, signing, tables
from annotator.store.records import load_patients, load_reports
from annotator.store.standing import LABEL_PARTS, PatientRecord, ReportRecord
from annotator.store.transaction import Presence, Transaction, Values, chunks, read_only
from annotator.store.views import episode_view

_worklist = tables.worklist.c


@read_only
def report_keys(tx: Transaction) -> list[ReportKey]:
    reports = tables.reports.c
    keys = select(*(reports[name] for name in ReportKey.__struct_fields__)).order_by(reports.id)
    return [
        ReportKey(*row) for row in tx.all(keys.where(reports.presence == Presence.LISTED.value))
    ]


@read_only
def results_of(
    tx: Transaction, report_ids: Sequence[int], text: bool = False
) -> list[ReportResult]:
    """In the order given, leaving out any that no longer exist."""
    found = load_reports(tx, report_ids)
    texts = readings.texts(tx, (r.row.reading_id for _, r in found.values() if text))
    return [result_of(*found[report_id], texts) for report_id in report_ids if report_id in found]


@read_only
def of_patients(
    tx: Transaction, selected: Sequence[tuple[int, int]], text: bool
) -> list[PatientResult]:
    wanted = {report_id for _, report_id in selected}
    patients = load_patients(tx, (patient_id for patient_id, _ in selected))
    chosen = {p.id: [r for r in p.all_reports if r.id in wanted] for p in patients}
    texts = readings.texts(tx, (r.row.reading_id for rs in chosen.values() for r in rs if text))
    return [
        PatientResult(
            patient.id,
            patient.label,
            patient.identity,
            tuple(
                result_of(patient, report, texts)
                for report in sorted(chosen[patient.id], key=lambda r: r.row.date or "9")
            ),
            patient.primaries,
            tuple(episode_view(episode, None) for episode in patient.episodes),
        )
        for patient in patients
        if chosen[patient.id]
    ]


def result_of(patient: PatientRecord, report: ReportRecord, texts: dict[int, str]) -> ReportResult:
    return ReportResult(
        id=report.id,
        file=report.row.file,
        sha256=report.row.sha256,
        state=report.state,
        identity=report.identity,
        text=texts.get(report.row.reading_id, ""),
        labels=report.decided,
        decisions=report.decisions,
        suggestion=report.visible_suggestion,
        revision=patient.revision(report),
    )


def apply_labels(tx: Transaction, imported: Sequence[ImportedLabels]) -> None:
    """All of them as one step to undo. A status goes to the report's whole episode."""
    tx.begin_action("Import labels", [labels.report_id for labels in imported])
    for chunk in chunks(imported, 500):
        found = load_reports(tx, (labels.report_id for labels in chunk))
        texts = readings.texts(tx, (report.row.reading_id for _, report in found.values()))
        rows: list[Values] = []
        for given in chunk:
            if given.report_id not in found:
                raise AnnotatorError(f"Report {given.report_id} is no longer in the workspace.")
            patient, report = found[given.report_id]
            text = texts[report.row.reading_id]
            rows += [
                signing.decision_row(tx, report, text, part, given.labels, Origin.IMPORTED, None)
                for part in LABEL_PARTS
                if part_of(given.labels, part) != Labels()
            ]
            if given.labels.tumours is not None:
                signing.keep_tumour_links(tx, report, given.labels)
            if given.status and (episode := patient.episode_with(report)):
                rows += signing.status_rows(
                    tx, episode, given.status, given.lesions, Origin.IMPORTED
                )
        tx.write(tables.decisions, list({(r["report_id"], r["part"]): r for r in rows}.values()))


def record_export(tx: Transaction, kind: str, name: str, revisions: Mapping[int, str]) -> None:
    tx.begin_action(f"Export {kind}", undoable=False)
    tx.insert_one(
        tables.exports, at=tx.now, coder=tx.coder, kind=kind, name=name, reports=len(revisions)
    )
    insert = tx.upsert(tables.exported)
    keep_latest = insert.on_conflict_do_update(
        index_elements=["report_id", "kind"], set_={"revision": insert.excluded.revision}
    )
    reports = tables.reports.c
    for chunk in chunks(revisions):
        present = tx.among(select(reports.id), reports.id, chunk)
        if rows := [{"report_id": i, "kind": kind, "revision": revisions[i]} for (i,) in present]:
            tx.execute(keep_latest, rows)


@read_only
def exports(tx: Transaction) -> list[ExportRecord]:
    """Newest first."""
    columns = (tables.exports.c[name] for name in ExportRecord.__struct_fields__)
    return [
        ExportRecord(*row) for row in tx.all(select(*columns).order_by(tables.exports.c.id.desc()))
    ]


@read_only
def labelled_patients(tx: Transaction) -> list[int]:
    found = select(_worklist.patient_id).where(_worklist.labelled).distinct()
    return tx.column(found.order_by(_worklist.patient_id))


@read_only
def labelled_cases(tx: Transaction, patient_ids: Sequence[int]) -> list[LabelledCase]:
    """Only what a person has signed: nothing machine-accepted, flagged or awaiting a recheck."""
    patients = load_patients(tx, patient_ids)
    texts = readings.texts(tx, (r.row.reading_id for p in patients for r in p.reports))

    def labelled(report: ReportRecord) -> LabelledReport:
        text = texts[report.row.reading_id]
        return LabelledReport(str(report.id), text, report.trainable, report.row.facility)

    cases = []
    for patient in patients:
        name, alone = str(patient.id), {report.id: report for report in patient.reports}
        for episode in patient.episodes:
            if episode.decision and episode.decision.confirmed and not episode.flagged:
                reports = tuple(labelled(alone.pop(report.id)) for report in episode.reports)
                cases.append(LabelledCase(name, reports, episode.decision.status))
        cases += [
            LabelledCase(name, (labelled(r),)) for r in alone.values() if r.trainable != Labels()
        ]
    return cases
