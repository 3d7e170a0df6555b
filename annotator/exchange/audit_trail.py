"""The audit trail as rows: one for each field that an action set or changed."""

from collections.abc import Iterable, Iterator

from annotator.domain.fields import Field
from annotator.domain.review import FieldChange, HistoryEntry
from annotator.exchange.sheets import Cell

_COLUMNS = "event_id saved_at coder action report_id field before after suggested model_version"
_CODED = {*Field, "reportable", "tumours", "sizes", "sections", "crc_status"} - {
    Field.DIAGNOSIS_DATE
}


def audit_header(without_identifiers: bool) -> list[str]:
    hidden = ("saved_at", "coder") if without_identifiers else ()
    return [name for name in (*_COLUMNS.split(), "undone") if name not in hidden]


def audit_rows(entries: Iterable[HistoryEntry], without_identifiers: bool) -> Iterator[list[Cell]]:
    for entry in entries:
        signed = [] if without_identifiers else [f"{entry.at[:19]}Z", entry.coder]
        for change in entry.changes or (FieldChange("", "", ""),):
            values = [change.before, change.after, change.suggested]
            if without_identifiers and change.field.rstrip("0123456789 ") not in _CODED:
                values = [""] * 3
            yield [
                entry.event_id,
                *signed,
                entry.action,
                entry.report_id,
                change.field,
                *values,
                entry.model_version,
                "yes" if entry.undone else "no",
            ]
