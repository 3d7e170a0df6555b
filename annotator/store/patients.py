"""Who each report belongs to, which episode it is in, and which tumours are one."""

import secrets
from collections.abc import Sequence
from datetime import date

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import func, select

from annotator.domain.errors import AnnotatorError
from annotator.domain.identity import combined, contradict, kept_apart, record_key, same_patient
from annotator.domain.reading import Identity
from annotator.domain.worklist import State
from annotator.store import tables
from annotator.store.codec import storable
from annotator.store.records import load_report, load_reports
from annotator.store.standing import identity_of
from annotator.store.transaction import Presence, Transaction, Values, read_only

MAX_DETAIL = 200
_reports, _patients = tables.reports.c, tables.patients.c


class GivenPatient(Struct, frozen=True):
    """A folder's name or a manifest's id, and a digest of which folder or manifest it was."""

    id: str
    by: str = ""


def identity_columns(identity: Identity) -> Values:
    columns = {name: value[:MAX_DETAIL] for name, value in asdict(identity).items()}
    return columns | {"record_key": record_key(identity)[:MAX_DETAIL]}


def patient_for(tx: Transaction, identity: Identity, given: GivenPatient | None = None) -> int:
    """The patient that a new report joins, made if need be."""
    if given is None:
        return _by_record_number(tx, identity) or _new_patient(tx)
    namesakes = select(tables.patients).where(_patients.given_id == storable(given.id))
    found = tx.all(namesakes.order_by(_patients.id))
    for patient in sorted(found, key=lambda patient: patient.given_by != given.by):
        # Folders called "1" in two deliveries need not be one person.
        theirs = select(tables.reports).where(_reports.patient_id == patient.id)
        if patient.given_by == given.by or not any(
            contradict(identity, identity_of(row)) for row in tx.all(theirs)
        ):
            return patient.id
    return _new_patient(tx, given.id, given.by)


def _new_patient(tx: Transaction, given_id: str = "", given_by: str = "") -> int:
    return tx.insert_one(tables.patients, label=given_id, given_id=given_id, given_by=given_by)


def _by_record_number(tx: Transaction, identity: Identity, but: int | None = None) -> int | None:
    rows = [row for row in same_record_number(tx, identity) if row.id != but]
    ruled_out = {row.patient_id for row in rows if kept_apart(identity, identity_of(row))}
    matches = (row.patient_id for row in rows if same_patient(identity, identity_of(row)))
    return next((patient_id for patient_id in matches if patient_id not in ruled_out), None)


def same_record_number(tx: Transaction, identity: Identity) -> Sequence:
    if not (key := record_key(identity)):
        return []
    listed = (_reports.record_key == key) & (_reports.presence == Presence.LISTED.value)
    return tx.all(select(tables.reports).where(listed).order_by(_reports.id).limit(200))


def edit_identity(tx: Transaction, report_id: int, identity: Identity) -> None:
    """A report that was grouped by its record number is grouped again."""
    tx.begin_action("Edit identity", [report_id])
    identity = Identity(*(value.strip() for value in asdict(identity).values()))
    patient, report = load_report(tx, report_id)
    for detail, name in (("birth_date", "birth date"), ("date", "date")):
        if (value := getattr(identity, detail)) != getattr(report.identity, detail):
            _check_date(value, name)
    tx.write(tables.reports, [{"id": report_id, **identity_columns(identity)}])
    if report.row.grouped_by_hand or combined([identity]) == combined([report.identity]):
        return
    match = _by_record_number(tx, identity, but=report_id)
    others = (other.identity for other in patient.reports if other.id != report_id)
    if match != patient.id and (match or any(kept_apart(identity, other) for other in others)):
        _move(tx, [report_id], match or _new_patient(tx), by_hand=False)


def _check_date(text: str, name: str) -> None:
    try:
        if text and date.fromisoformat(text).isoformat() != text:
            raise ValueError
    except ValueError:
        raise AnnotatorError(f"Give the {name} as year-month-day, such as 2024-03-09.") from None


def move_reports(tx: Transaction, report_ids: Sequence[int], patient_id: int | None = None) -> int:
    """To that patient, or to a new one. Returns the patient."""
    tx.begin_action("Move to another patient", report_ids)
    if patient_id is None:
        patient_id = _new_patient(tx)
    else:
        _check_exists(tx, patient_id)
    _move(tx, report_ids, patient_id, by_hand=True)
    return patient_id


def _move(tx: Transaction, report_ids: Sequence[int], patient_id: int, by_hand: bool) -> None:
    moved = {"patient_id": patient_id, "grouped_by_hand": by_hand}
    tx.write(tables.reports, [{"id": report_id, **moved} for report_id in set(report_ids)])


def _check_exists(tx: Transaction, patient_id: int) -> None:
    if not tx.first(select(_patients.id).where(_patients.id == patient_id)):
        raise AnnotatorError("That patient is no longer in the workspace.")


def rename(tx: Transaction, patient_id: int, label: str) -> None:
    ids = tx.column(select(_reports.id).where(_reports.patient_id == patient_id))
    tx.begin_action("Rename patient", ids)
    _check_exists(tx, patient_id)
    tx.write(tables.patients, [{"id": patient_id, "label": label.strip()[:MAX_DETAIL]}])


def move_to_episode(tx: Transaction, report_id: int, with_report_id: int | None = None) -> None:
    """Into the episode of another of the patient's reports, or into one of its own."""
    tx.begin_action("Move to another episode", [report_id])
    patient, report = load_report(tx, report_id)
    partner = next((other for other in patient.reports if other.id == with_report_id), None)
    if with_report_id is not None and partner is None:
        raise AnnotatorError("An episode holds the reports of one patient only.")
    left, joined = (patient.episode_with(one) if one else None for one in (report, partner))
    # Those left behind are fixed too, or their dates would draw them after it.
    for members in (
        left.report_ids if left else (),
        (report_id, *(joined.report_ids if joined else ())),
    ):
        key = secrets.token_hex(8)
        tx.write(tables.reports, [{"id": member, "episode_key": key} for member in set(members)])


def link_tumours(tx: Transaction, mentions: Sequence[tuple[int, int]]) -> None:
    """Makes these tumours, by report and position, one primary, with those already linked."""
    ids = [report_id for report_id, _ in mentions]
    tx.begin_action("Link tumours" if len(mentions) > 1 else "Unlink tumour", ids)
    found = load_reports(tx, ids)
    if len({patient.id for patient, _ in found.values()}) != 1:
        raise AnnotatorError("Only the tumours of one patient can be linked.")
    chosen = {(report_id, position) for report_id, position in mentions}
    groups = [
        {(mention.report_id, mention.position) for mention in primary.mentions}
        for primary in found[ids[0]][0].primaries
    ]
    if not chosen <= set().union(*groups):
        raise AnnotatorError("That tumour is no longer on its report.")
    if len(mentions) > 1:
        chosen = chosen.union(*(group for group in groups if group & chosen))
    key = secrets.token_hex(8)
    rows = [{"report_id": r, "position": at, "tumour_key": key} for r, at in sorted(chosen)]
    tx.write(tables.tumour_links, rows)


def unlink_tumour(tx: Transaction, report_id: int, position: int) -> None:
    link_tumours(tx, [(report_id, position)])


@read_only
def find(tx: Transaction, text: str, limit: int = 30) -> list[tuple[int, str]]:
    """Patients, with a label, by any part of a name, number or file name."""
    worklist = tables.worklist.c
    words = [worklist.names.contains(w, autoescape=True) for w in storable(text).casefold().split()]
    found = (
        select(worklist.patient_id, func.max(worklist.patient), func.min(worklist.file))
        .where(worklist.state != State.DELETED.value, *words)
        .group_by(worklist.patient_id)
        .order_by(worklist.patient_id.desc())
        .limit(limit)
    )
    return [(patient_id, label or file) for patient_id, label, file in tx.all(found)]
