"""Changes to which reports there are, and to which pages each one shows."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from annotator.domain.labels import Labels
from annotator.domain.reading import Identity, Reading
from annotator.domain.review import Conflict, Origin, Part
from annotator.domain.suggestion import Suggestion
from annotator.store import duplicates, intake, patients, readings, tables
from annotator.store.codec import from_json, to_json
from annotator.store.readings import PageOrigin
from annotator.store.records import load_report, load_reports
from annotator.store.signing import quotes_of
from annotator.store.standing import ReportRecord
from annotator.store.transaction import Presence, Transaction

Carry = Callable[[Any], Any]
"""Takes a span of the old text to the same words in the new, or to None."""

_INHERITED = ("grouped_by_hand", "batch_id", "file", "assigned_to")  # By a part that is split off.


class NewPages(Struct, frozen=True):
    reading: Reading
    origins: tuple[PageOrigin, ...]
    suggestion: Suggestion | None
    whole: bool = False


def delete(tx: Transaction, report_ids: Sequence[int]) -> None:
    """They leave every list, figure and export, but can be restored. Only a purge erases."""
    tx.begin_action("Delete", report_ids)
    _set_presence(tx, list(load_reports(tx, report_ids)), Presence.DELETED)


def restore(tx: Transaction, report_ids: Sequence[int]) -> None:
    tx.begin_action("Restore", report_ids)
    _set_presence(tx, list(load_reports(tx, report_ids)), Presence.LISTED)


def dismiss_duplicate(tx: Transaction, report_id: int, other_id: int) -> None:
    tx.begin_action("Not a duplicate", [report_id, other_id])
    keys = [
        {"report_id": a, "other_id": b} for a, b in ((report_id, other_id), (other_id, report_id))
    ]
    found = [key for key, row in zip(keys, tx.existing(tables.near_duplicates, keys)) if row]
    tx.write(tables.near_duplicates, [key | {"dismissed": True} for key in found])


def replace_pages(
    tx: Transaction, action: str, report_id: int, reading_id: int, pages: NewPages, carry: Carry
) -> None:
    """Decisions and drafts are kept, on the same words, and the decisions become "recheck"."""
    tx.begin_action(action, [report_id])
    _show(tx, _unchanged(tx, report_id, reading_id), pages, carry)


def split(
    tx: Transaction, report_id: int, reading_id: int, parts: Sequence[NewPages], carry: Carry
) -> list[int]:
    """The first part stays this report. The others join the patient whom their pages name."""
    tx.begin_action("Split", [report_id])
    report = _unchanged(tx, report_id, reading_id)
    row, made = report.row, []
    _show(tx, report, parts[0], carry, keep_identity=False)
    for part in parts[1:]:
        identity = part.reading.identity
        anonymous = not (identity.name or identity.record_number or identity.birth_date)
        stays = row.grouped_by_hand or anonymous
        new_reading = _save(tx, part)
        made.append(
            intake.add_report(
                tx,
                part.reading,
                reading_id=new_reading,
                patient_id=row.patient_id if stays else patients.patient_for(tx, identity),
                presence=Presence.ABSORBED,  # Undo only has to put this back.
                sha256=part.origins[0][0],
                **{name: row._mapping[name] for name in _INHERITED},
            )
        )
        intake.note_sources(tx, made[-1], new_reading, [sha256 for sha256, _ in part.origins])
        _set_presence(tx, made[-1:], Presence.LISTED)
        duplicates.look_for(tx, made[-1], part.reading)
    return [report_id, *made]


def merge(
    tx: Transaction, reading_ids: dict[int, int], pages: NewPages, carries: Mapping[int, Carry]
) -> int:
    """Into the first report. It takes their flags, and each decision or draft that it lacks."""
    tx.begin_action("Merge", list(reading_ids))
    first, *others = (_unchanged(tx, *pair) for pair in reading_ids.items())
    _show(tx, first, pages, carries[first.id])
    signed = {part for part, _ in _signed_by_people(first)}
    drafted = set(first.draft_bodies)
    for other in others:
        carry = carries[other.id]
        for (part, coder), body in other.draft_bodies.items():
            if part not in (Part.STATUS, *signed) and (part, coder) not in drafted:
                drafted.add((part, coder))
                _write_draft(tx, first.id, part, coder, body, carry)
        for part, row in _signed_by_people(other):
            if part not in (Part.STATUS, *signed):
                signed.add(part)
                moved = _moved_decision(row, pages.reading.text, carry)
                tx.write(tables.decisions, [row._asdict() | moved | {"report_id": first.id}])
    flags = [report.row.flag for report in (first, *others) if report.row.flag is not None]
    if flags:
        note = "\n".join(dict.fromkeys(filter(None, flags)))
        tx.write(tables.reports, [{"id": first.id, "flag": note}])
    _set_presence(tx, [other.id for other in others], Presence.ABSORBED)
    return first.id


def _signed_by_people(report: ReportRecord) -> list[tuple[str, Any]]:
    rows = report.decision_rows.items()
    return [
        (part, row) for (part, holder), row in rows if not holder and row.origin != Origin.MACHINE
    ]


def _unchanged(tx: Transaction, report_id: int, reading_id: int) -> ReportRecord:
    _, report = load_report(tx, report_id)
    if report.row.reading_id != reading_id or report.row.presence != Presence.LISTED:
        raise Conflict("This report was changed or deleted meanwhile. Look at it again.")
    return report


def _set_presence(tx: Transaction, report_ids: Sequence[int], presence: Presence) -> None:
    tx.write(tables.reports, [{"id": report_id, "presence": presence} for report_id in report_ids])


def _save(tx: Transaction, pages: NewPages) -> int:
    origins = () if pages.whole else pages.origins
    reading_id = readings.save(tx, pages.reading, pages.origins[0][0], origins)
    if pages.suggestion:
        readings.add_suggestions(tx, {reading_id: pages.suggestion})
    return reading_id


def _show(
    tx: Transaction, report: ReportRecord, pages: NewPages, carry: Carry, keep_identity: bool = True
) -> None:
    reading, before = pages.reading, readings.by_id(tx, report.row.reading_id).reading.identity
    reading_id = _save(tx, pages)
    intake.note_sources(tx, report.id, reading_id, [sha256 for sha256, _ in pages.origins])
    # What a person typed stays. What was read is read anew.
    details = zip(*(asdict(i).values() for i in (report.identity, before, reading.identity)))
    identity = Identity(
        *(now if now != old else new or now * keep_identity for now, old, new in details)
    )
    shown = {"reading_id": reading_id, "reading_doubtful": intake.is_doubtful(reading)}
    tx.write(tables.reports, [{"id": report.id, **shown, **patients.identity_columns(identity)}])
    for (part, holder), row in report.decision_rows.items():
        if part != Part.STATUS:
            key = {"report_id": report.id, "part": part, "holder": holder}
            tx.write(tables.decisions, [key | _moved_decision(row, reading.text, carry)])
    for (part, coder), body in report.draft_bodies.items():
        if part != Part.STATUS:
            _write_draft(tx, report.id, part, coder, body, carry)


def _write_draft(
    tx: Transaction, report_id: int, part: str, coder: str, body: str, carry: Carry
) -> None:
    moved = to_json(_carried(from_json(body, Labels), carry))
    key = {"report_id": report_id, "part": part, "coder": coder}
    tx.write(tables.drafts, [key | {"body": moved}], always=True)


def _moved_decision(row: Any, text: str, carry: Carry) -> dict[str, str]:
    labels = _carried(from_json(row.body, Labels), carry)
    return {"body": to_json(labels), "quotes": quotes_of(labels, text)}


def _carried(labels: Labels, carry: Carry) -> Labels:
    def kept(spans: Any) -> Any:
        return spans and tuple(moved for span in spans if (moved := carry(span)) is not None)

    tumours = labels.tumours and tuple(
        replace(tumour, evidence={field: kept(spans) for field, spans in tumour.evidence.items()})
        for tumour in labels.tumours
    )
    return Labels(labels.reportable, tumours, kept(labels.sizes), kept(labels.sections))
