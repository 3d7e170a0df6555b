"""Everything needed to show one report, episode or patient."""

from itertools import combinations

from annotator.domain.colorectal_rules import status_of
from annotator.domain.errors import AnnotatorError
from annotator.domain.identity import contradict
from annotator.domain.labels import Labels
from annotator.domain.review import (
    Decision,
    EpisodeView,
    Part,
    PatientView,
    ReportView,
    Seen,
    overlaid,
)
from annotator.domain.worklist import Query
from annotator.store import claims, patients, readings, worklist
from annotator.store.codec import from_json
from annotator.store.records import load_patients, load_report
from annotator.store.standing import (
    LABEL_PARTS,
    EpisodeRecord,
    PatientRecord,
    ReportRecord,
    StatusBody,
    identity_of,
)
from annotator.store.transaction import Transaction, read_only

_OTHER_PERSON = "The name or birth date differs between this patient's reports."


@read_only
def report(tx: Transaction, report_id: int) -> ReportView:
    owner, record = load_report(tx, report_id)
    reading = readings.by_id(tx, record.row.reading_id).reading
    decisions, suggestion = decisions_for(record, tx.coder), record.visible_suggestion
    bodies = (record.draft_bodies.get((part, tx.coder)) for part in LABEL_PARTS)
    drafts = [from_json(body, Labels) for body in bodies if body]
    suggested = record.visible_suggested
    its_episode = None if record.blind else owner.episode_of.get(report_id)
    warnings = (*reading.warnings, *(suggestion.warnings if suggestion else ()))
    return ReportView(
        id=report_id,
        file=record.row.file,
        state=owner.listed_state(record),
        patient_id=owner.id,
        patient=owner.label,
        identity=record.identity,
        reading=reading,
        suggestion=suggestion,
        shown=overlaid(*drafts, *(made.labels for made in decisions.values()), suggested),
        draft=overlaid(*drafts) if drafts else None,
        decisions=decisions,
        seen=Seen(
            record.row.reading_id,
            record.row.suggestion_id,
            {part: made.at for part, made in record.decisions.items()},
        ),
        blind=record.blind,
        flag=record.row.flag,
        warnings=tuple(dict.fromkeys((*warnings, *_identity_warnings(tx, owner, record)))),
        near_duplicates=tuple(record.near_duplicates),
        disputed=record.disputed,
        episode=episode_view(its_episode, tx.coder) if its_episode else None,
        claimed_by=claims.other_holder(tx, report_id),
    )


@read_only
def episode(tx: Transaction, report_id: int) -> EpisodeView | None:
    """Also for a report that the model did not take for colorectal, so that a person can."""
    owner, record = load_report(tx, report_id)
    found = owner.episode_with(record)
    return episode_view(found, tx.coder) if found else None


@read_only
def patient(tx: Transaction, patient_id: int) -> PatientView:
    if not (found := load_patients(tx, [patient_id])):
        raise AnnotatorError("That patient has no reports.")
    record = found[0]
    rows = worklist.rows(tx, Query(patient_id=patient_id), limit=len(record.reports))
    by_id = {row.report_id: row for row in rows}
    people = {report.identity for report in record.reports[:200]}
    return PatientView(
        id=patient_id,
        label=record.label,
        identity=record.identity,
        reports=tuple(by_id[report.id] for report in record.reports if report.id in by_id),
        primaries=record.primaries,
        episodes=tuple(episode_view(one, tx.coder) for one in record.episodes),
        warnings=(_OTHER_PERSON,) * any(contradict(*pair) for pair in combinations(people, 2)),
    )


def decisions_for(record: ReportRecord, coder: str) -> dict[Part, Decision]:
    """Those that stand, and this coder's blind ones where none stands yet."""
    own = {part: made for part in LABEL_PARTS if (made := record.decision(part, coder))}
    return own | record.decisions


def episode_view(record: EpisodeRecord, coder: str | None) -> EpisodeView:
    bodies = (r.draft_bodies.get((Part.STATUS, coder or "")) for r in record.reports)
    draft = next((from_json(body, StatusBody) for body in bodies if body), None)
    edited = record.lesions_in(draft) if draft else None
    suggestion = record.suggestion if edited is None else status_of(edited)
    decision = record.decision
    signed = decision.lesions if decision else None
    suggested = suggestion.lesions if suggestion else None
    # After a change of reports, the signed table is the one that is out of date.
    tables = (
        (edited, suggested, signed)
        if decision and decision.recheck
        else (edited, signed, suggested)
    )
    return EpisodeView(
        id=record.reports[0].id,
        patient_id=record.patient.id,
        date=record.reports[0].row.date,
        report_ids=record.report_ids,
        state=record.state,
        suggestion=suggestion,
        lesions=next((table for table in tables if table is not None), ()),
        edited=edited is not None,
        decision=decision,
        basis=episode_basis(record),
        # A choice made before another report joined the episode must not hide what that one says.
        chosen=draft.status if draft and {*draft.reading_ids} == {*record.reading_ids} else None,
    )


def episode_basis(record: EpisodeRecord) -> str:
    return f"{record.basis} {record.decision.at if record.decision else ''}"


def _identity_warnings(tx: Transaction, owner: PatientRecord, record: ReportRecord) -> list[str]:
    warnings = []
    if any(contradict(record.identity, other.identity) for other in owner.reports):
        warnings.append(_OTHER_PERSON)
    for row in patients.same_record_number(tx, record.identity):
        same_place = row.facility == record.row.facility and row.patient_id != owner.id
        if same_place and contradict(record.identity, identity_of(row)):
            warnings.append(
                f"{row.file} has this record number but another name or birth date, so it was "
                "not grouped with this report."
            )
            break
    return warnings
