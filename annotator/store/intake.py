"""New reports. A file goes in whole or not at all, so an interrupted import can be run again."""

from collections.abc import Sequence

from msgspec import Struct
from sqlalchemy import select

from annotator.domain.reading import Reading
from annotator.domain.suggestion import Suggestion
from annotator.store import batches, duplicates, patients, readings, tables
from annotator.store.patients import GivenPatient, identity_columns
from annotator.store.transaction import Presence, Transaction, read_only


class NewFile(Struct, frozen=True):
    name: str
    sha256: str
    data: bytes
    readings: tuple[Reading, ...]
    suggestions: tuple[Suggestion, ...] = ()  # None at all, when there was no model.
    patient: GivenPatient | None = None


def start_batch(tx: Transaction, name: str, undoable: bool = False) -> int:
    batch_id = tx.insert_one(tables.batches, name=name, at=tx.now, coder=tx.coder)
    if undoable:
        batches.make_undoable(tx, batch_id)
    return batch_id


@read_only
def has_file(tx: Transaction, sha256: str) -> bool:
    sources = tables.report_sources.c
    return bool(tx.first(select(sources.report_id).where(sources.sha256 == sha256).limit(1)))


@read_only
def wholly_deleted(tx: Transaction, sha256: str) -> list[int]:
    """The file's reports, if every one of them has been deleted."""
    reports = tables.reports.c
    rows = tx.all(select(reports.id, reports.presence).where(reports.sha256 == sha256))
    if any(row.presence == Presence.LISTED for row in rows):
        return []
    return [row.id for row in rows if row.presence == Presence.DELETED]


def add_again(tx: Transaction, batch_id: int, report_ids: Sequence[int]) -> None:
    """Deleted reports whose file is imported once more come back as part of that import."""
    batches.check_wanted(tx, batch_id)
    tx.begin_action(batches.IMPORT, report_ids, undoable=False)
    listed = {"presence": Presence.LISTED, "batch_id": batch_id}
    tx.write(tables.reports, [{"id": report_id, **listed} for report_id in report_ids])


def add_files(
    tx: Transaction, batch_id: int, files: Sequence[NewFile], compare: bool = True
) -> list[list[int]]:
    """The reports made from each file: none, if another process has just imported it."""
    batches.check_wanted(tx, batch_id)
    tx.begin_action(batches.IMPORT, undoable=False)
    made: list[list[int]] = []
    suggestions = {}
    for file in files:
        made.append([])
        if has_file(tx, file.sha256):
            continue
        tx.insert(tables.originals, [{"sha256": file.sha256, "data": file.data}])
        for number, reading in enumerate(file.readings):
            reading_id = readings.save(tx, reading, file.sha256)
            if file.suggestions:
                suggestions[reading_id] = file.suggestions[number]
            report_id = add_report(
                tx,
                reading,
                reading_id=reading_id,
                patient_id=patients.patient_for(tx, reading.identity, file.patient),
                grouped_by_hand=file.patient is not None,
                batch_id=batch_id,
                sha256=file.sha256,
                file=file.name,
            )
            note_sources(tx, report_id, reading_id, [file.sha256])
            made[-1].append(report_id)
            if compare:
                duplicates.look_for(tx, report_id, reading)
    readings.add_suggestions(tx, suggestions)
    tx.mention(report_id for ids in made for report_id in ids)
    return made


def add_report(tx: Transaction, reading: Reading, **columns: object) -> int:
    defaults = {
        "imported_at": tx.now,
        "episode_key": "",
        "reading_doubtful": is_doubtful(reading),
        "presence": Presence.LISTED,
        "flag": None,
        "assigned_to": "",
        "blind": False,
        "audited": False,
    }
    return tx.insert_one(tables.reports, **defaults | identity_columns(reading.identity) | columns)


def note_sources(tx: Transaction, report_id: int, reading_id: int, files: Sequence[str]) -> None:
    rows = [{"report_id": report_id, "reading_id": reading_id, "sha256": f} for f in set(files)]
    tx.insert(tables.report_sources, rows)


def is_doubtful(reading: Reading) -> bool:
    return bool(reading.warnings or reading.unread_pages)
