"""Chooses what an export holds, and saves what a label file brings."""

from array import array
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import and_, func, select

from annotator.domain.exchange import ArrivingReport, Standing
from annotator.domain.reading import Reading
from annotator.domain.results import ImportedLabels, PatientResult
from annotator.domain.review import Conflict, Origin, Part
from annotator.domain.worklist import Query, State
from annotator.reading.typesetting import typeset
from annotator.store import intake, patients, readings, results, tables
from annotator.store.codec import digest, sha256
from annotator.store.records import load_reports
from annotator.store.search import matching
from annotator.store.standing import STANDING
from annotator.store.transaction import Presence, Transaction, chunks, read_only

_worklist, _exported = tables.worklist.c, tables.exported.c
_LISTED = _worklist.state != State.DELETED.value


class Selection(Struct, frozen=True):
    query: Query
    signed: tuple[Part, ...] = ()  # Only reports on which a person has signed one of these.
    reportable: bool = False
    changed_since: str = ""  # A kind of export.


@read_only
def count(tx: Transaction, selection: Selection) -> int:
    counted = select(func.count()).select_from(tables.worklist)
    return tx.scalar(counted.where(*_chosen(tx, selection)))


@read_only
def selected(tx: Transaction, selection: Selection) -> "tuple[array[int], array[int]]":
    """Patient ids in order, and beside each the id of one of the patient's reports."""
    keys = (_worklist.patient_id, _worklist.report_id)
    patient_ids, report_ids = array("q"), array("q")
    for row in tx.execute(select(*keys).where(*_chosen(tx, selection)).order_by(*keys)):
        patient_ids.append(row.patient_id)
        report_ids.append(row.report_id)
    return patient_ids, report_ids


@read_only
def whole_patients(tx: Transaction, patient_ids: Sequence[int], text: bool) -> list[PatientResult]:
    pairs = select(_worklist.patient_id, _worklist.report_id).where(_LISTED)
    return results.of_patients(tx, tx.among(pairs, _worklist.patient_id, patient_ids), text)


@read_only
def withdrawn(tx: Transaction, selection: Selection) -> list[int]:
    """Reports that an earlier export held, and that no longer belong in one."""
    earlier = select(_exported.report_id).join(
        tables.worklist, _worklist.report_id == _exported.report_id
    )
    changed = (_exported.kind == selection.changed_since, _exported.revision != _worklist.revision)
    gone = earlier.where(*changed, ~and_(*_eligible(selection)))
    return tx.column(gone.order_by(_exported.report_id))


def record_export(
    tx: Transaction, kind: str, name: str, revisions: Mapping[int, str], gone: Sequence[int]
) -> None:
    """Those that are `gone` have been named once, and are new if they come back."""
    results.record_export(tx, kind, name, revisions)
    tx.among(tables.exported.delete().where(_exported.kind == kind), _exported.report_id, gone)


def _eligible(selection: Selection) -> list[Any]:
    found: list[Any] = [_LISTED]
    if selection.signed:
        decisions = tables.decisions.c
        signed = select(decisions.report_id).where(
            decisions.report_id == _worklist.report_id,
            decisions.part.in_([part.value for part in selection.signed]),
            decisions.holder == STANDING,
            decisions.origin != Origin.MACHINE.value,
        )
        found += [_worklist.labelled, signed.exists()]
    if selection.reportable:
        found.append(_worklist.reportable.is_not(False))
    return found


def _chosen(tx: Transaction, selection: Selection) -> list[Any]:
    found = [*matching(tx, selection.query), *_eligible(selection)]
    if selection.changed_since:
        same = select(_exported.report_id).where(
            _exported.report_id == _worklist.report_id,
            _exported.kind == selection.changed_since,
            _exported.revision == _worklist.revision,
        )
        found.append(~same.exists())
    return found


@read_only
def standing(tx: Transaction, report_ids: Sequence[int]) -> list[Standing]:
    """Leaves out any that are no longer listed."""
    found = load_reports(tx, report_ids)
    return [
        Standing(results.result_of(patient, report, {}), episode.report_ids, episode.decision)
        for patient, report in found.values()
        if (episode := patient.episode_with(report))
    ]


@read_only
def text_checksums(tx: Transaction, report_ids: Sequence[int]) -> dict[int, str]:
    reports = tables.reports.c
    texts = select(reports.id, tables.readings.c.text).join(tables.readings)
    return {row.id: sha256(row.text.encode()) for row in tx.among(texts, reports.id, report_ids)}


def import_labels(
    tx: Transaction,
    name: str,
    imported: Sequence[ImportedLabels],
    revisions: Mapping[int, str],
    arriving: Sequence[ArrivingReport],
    tick: Callable[[int], object],
) -> None:
    """One step to undo. Here a lesion's `Quote.report` is a report's id, not its position.

    `revisions` are those of the reports as they were when the labels were checked.
    """
    tx.begin_action("Import labels", list(revisions))
    revision = select(_worklist.report_id, _worklist.revision)
    if dict(map(tuple, tx.among(revision, _worklist.report_id, revisions))) != revisions:
        raise Conflict("A report was changed while the labels were checked. Import them again.")
    ids = _add_reports(tx, name, arriving, tick)
    for number, chunk in enumerate(chunks(imported, 500)):
        tick(len(arriving) + 500 * number)
        results.apply_labels(tx, _placed(tx, chunk, ids))
    _link_primaries(tx, arriving, ids)
    tx.begin_action("Import labels", [*revisions, *ids.values()][:1])


def _add_reports(
    tx: Transaction, name: str, arriving: Sequence[ArrivingReport], tick: Callable[[int], object]
) -> dict[int, int]:
    if not arriving:
        return {}
    batch_id, reports = intake.start_batch(tx, name), tables.reports.c
    joined = (report.joins for report in arriving if report.joins)
    owners = dict(map(tuple, tx.among(select(reports.id, reports.patient_id), reports.id, joined)))
    ids: dict[int, int] = {}
    patient_ids: dict[int, int] = {}
    for number, report in enumerate(arriving):
        tick(number)
        if report.patient not in patient_ids:
            patient_ids[report.patient] = owners.get(report.joins) or _patient_for(tx, report)
        data = (report.text + report.origin).encode()
        key = sha256(data)
        original = tx.upsert(tables.originals).on_conflict_do_nothing()
        tx.execute(original, {"sha256": key, "data": data})
        reading = Reading(report.text, *typeset(report.text), report.identity)
        reading_id = readings.save(tx, reading, key)
        ids[report.id] = intake.add_report(
            tx,
            reading,
            reading_id=reading_id,
            patient_id=patient_ids[report.patient],
            grouped_by_hand=True,
            batch_id=batch_id,
            sha256=key,
            file=report.file,
            episode_key=digest(batch_id, report.episode) if report.episode else "",
            presence=Presence.DELETED,  # Undo only has to put this back.
        )
        intake.note_sources(tx, ids[report.id], reading_id, [key])
    tx.write(tables.reports, [{"id": new, "presence": Presence.LISTED} for new in ids.values()])
    return ids


def _patient_for(tx: Transaction, report: ArrivingReport) -> int:
    patient_id = patients.patient_for(tx, report.identity)
    table = tables.patients
    unnamed = table.update().where(table.c.id == patient_id, table.c.label == "")
    if report.patient_label not in ("", report.identity.name, report.identity.record_number):
        tx.execute(unnamed.values(label=report.patient_label[: patients.MAX_DETAIL]))
    return patient_id


def _placed(
    tx: Transaction, imported: Sequence[ImportedLabels], ids: Mapping[int, int]
) -> list[ImportedLabels]:
    """With the ids of the reports just added, and each lesion's evidence counted in its episode."""
    placed = [replace(one, report_id=ids.get(one.report_id, one.report_id)) for one in imported]
    found = load_reports(tx, (one.report_id for one in placed if one.status))
    for at, one in enumerate(placed):
        if not one.status:
            continue
        patient, report = found[one.report_id]
        episode = patient.episode_with(report)
        if episode is None or (episode.decision and imported[at].report_id < 0):
            placed[at] = replace(one, status=None)  # A new report never overrules a decision.
        elif one.lesions:
            positions = {report_id: n for n, report_id in enumerate(episode.report_ids)}
            lesions = tuple(
                replace(
                    lesion,
                    evidence=tuple(
                        replace(quote, report=positions[source])
                        for quote in lesion.evidence
                        if (source := ids.get(quote.report, quote.report)) in positions
                    ),
                )
                for lesion in one.lesions
            )
            placed[at] = replace(one, lesions=lesions)
    return placed


def _link_primaries(
    tx: Transaction, arriving: Sequence[ArrivingReport], ids: Mapping[int, int]
) -> None:
    """Where the rules alone would group a patient's tumours otherwise than the source did."""
    by_patient: dict[int, dict[tuple[int, int], int]] = {}
    for report in arriving:
        for position, primary in enumerate(report.primaries):
            if primary is not None:
                by_patient.setdefault(report.patient, {})[ids[report.id], position] = primary
    for chunk in chunks((given for given in by_patient.values() if len(given) > 1), 500):
        found = load_reports(tx, (min(given)[0] for given in chunk))
        for given in chunk:
            patient, _ = found[min(given)[0]]
            pairs = {
                (primary.number, given[key])
                for primary in patient.primaries
                for mention in primary.mentions
                if (key := (mention.report_id, mention.position)) in given
            }
            if not len(pairs) == len(dict(pairs)) == len({theirs for _, theirs in pairs}):
                rows = [
                    {"report_id": report_id, "position": at, "tumour_key": digest(min(given), n)}
                    for (report_id, at), n in given.items()
                ]
                tx.write(tables.tumour_links, rows)
