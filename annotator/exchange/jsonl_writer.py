"""Writes JSONL: the exact copy of each report's text, spans and labels."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
from msgspec import Struct
from msgspec.structs import astuple, replace

from annotator.domain.colorectal import Lesion
from annotator.domain.exchange import ExportOptions
from annotator.domain.fields import Field
from annotator.domain.labels import TumourLabels
from annotator.domain.review import Part
from annotator.domain.sizes import Size
from annotator.domain.text import Span
from annotator.exchange.jsonl_format import (
    EvidenceRecord,
    LesionRecord,
    QuoteRecord,
    Record,
    Review,
    SizeRecord,
    TumourRecord,
)
from annotator.exchange.showing import ShownPatient, ShownReport, Tally

# Arrow takes each field's type from the start of a file, 10 MB of it in `datasets` and 1 MB
# elsewhere, and then fails on a field that was empty all that way.
SAMPLED_BYTES = 500_000
_BLOCK = 1 << 20
_NUMBERS = {Field.TUMOR_SIZE: float, Field.NODES_POSITIVE: int, Field.NODES_EXAMINED: int}
# JSON allows these raw, but many readers of lines break at them.
_LINE_BREAKS = {chr(code).encode(): b"\\u%04x" % code for code in (0x85, 0x2028, 0x2029)}

_Seen = dict[int, Any]


def write_jsonl(
    path: Path, patients: Iterable[ShownPatient], options: ExportOptions, tally: Tally
) -> None:
    """In order of patient, except that a late line which first fills some field goes on top."""
    encoder, on_top = msgspec.json.Encoder(), bytearray()
    seen: _Seen = {}
    with path.open("w+b") as file:
        for record in records_of(patients, options, tally):
            line = encoder.encode(record) + b"\n"
            if not line.isascii():
                for raw, escaped in _LINE_BREAKS.items():
                    line = line.replace(raw, escaped)
            if _fills_new_field(record, seen) and file.tell() + len(line) > SAMPLED_BYTES:
                on_top += line
            else:
                file.write(line)
            tally.rows += 1
        if on_top:
            _prepend(file, on_top)


def records_of(
    patients: Iterable[ShownPatient], options: ExportOptions, tally: Tally
) -> Iterator[Record]:
    for patient in patients:
        primaries = patient.primary_numbers()
        for report in patient.reports.values():
            if report.asked_for and (options.unreviewed or report.confirms(*Part)):
                tally.wrote([report])
                yield _Builder(patient, report, options).record(primaries)


class _Builder:
    def __init__(self, patient: ShownPatient, report: ShownReport, options: ExportOptions) -> None:
        self._patient, self._report, self._options = patient, report, options
        self._named = not options.without_identifiers

    def record(self, primaries: dict[tuple[int, int], int]) -> Record:
        report, result, labels = self._report, self._report.result, self._report.labels
        signatures = [report.signatures[part] for part in Part]
        if not self._named:
            signatures = [replace(s, confirmed_by=None, confirmed_at=None) for s in signatures]
        record = Record(
            report_id=result.id,
            patient_id=self._patient.result.id,
            state=report.state,
            sections=report.best.sections,  # Seldom confirmed, and `review` says whether they are.
            reportable=labels.reportable,
            sizes=self._sizes(labels.sizes),
            episode_id=report.episode.view.id if report.episode else None,
            review=Review(*signatures),
            report_year=_year(result.identity.date),
        )
        if labels.tumours is not None:
            record.tumours = tuple(
                self._tumour(tumour, primaries.get((result.id, position)))
                for position, tumour in enumerate(labels.tumours)
            )
        if episode := report.shown_episode:
            record.crc_status, record.index_lesion_mm = episode.status, _mm(episode.index_lesion_mm)
            if episode.lesions is not None:
                ids = episode.view.report_ids
                record.lesions = tuple(self._lesion(lesion, ids) for lesion in episode.lesions)
        if self._options.unreviewed:
            if not report.shows(Part.SIZES):
                record.suggested_sizes = self._sizes(report.best.sizes)
            if report.episode and not episode:
                record.suggested_crc_status = report.episode.status
        if self._named:
            identity = result.identity
            record.file, record.text, record.file_sha256 = result.file, result.text, result.sha256
            record.patient, record.name = self._patient.result.label, identity.name
            record.facility, record.record_number = identity.facility, identity.record_number
            record.accession = identity.accession
            record.birth_date = identity.birth_date or None
            record.report_date = identity.date or None
        return record

    def _tumour(self, tumour: TumourLabels, primary: int | None) -> TumourRecord:
        record = TumourRecord(
            primary,
            absent=tuple(field for field, value in tumour.values.items() if value is None),
            from_other_source=tuple(sorted(tumour.from_other_source)),
            evidence=tuple(
                EvidenceRecord(field, span.start, span.end, self._quote(span))
                for field, spans in tumour.evidence.items()
                for span in spans
            ),
        )
        for field, value in tumour.values.items():
            if value is not None:
                setattr(record, field.value, _NUMBERS.get(field, str)(value))
        record.diagnosis_year = _year(record.diagnosis_date or "")
        if not self._named:
            record.diagnosis_date = None
        return record

    def _sizes(self, sizes: tuple[Size, ...] | None) -> tuple[SizeRecord, ...] | None:
        if sizes is None:
            return None
        return tuple(
            SizeRecord(
                size.start,
                size.end,
                float(size.mm),
                self._quote(size),
                size.kind,
                size.lesion,
                float(size.confidence),
                size.doubt * self._named,
            )
            for size in sizes
        )

    def _lesion(self, lesion: Lesion, report_ids: tuple[int, ...]) -> LesionRecord:
        quotes = tuple(
            QuoteRecord(id_, quote.start, quote.end, self._quote(quote, id_))
            for quote in lesion.evidence
            for id_ in [report_ids[quote.report]]
        )
        return LesionRecord(
            lesion.location * self._named,
            _mm(lesion.mm),
            lesion.histology,
            lesion.dysplasia,
            lesion.count,
            lesion.jar * self._named,
            lesion.doubt * self._named,
            quotes,
        )

    def _quote(self, span: Span, report_id: int | None = None) -> str | None:
        report = self._report if report_id is None else self._patient.reports[report_id]
        return span.quote(report.result.text) if self._named else None


def _mm(mm: float | None) -> float | None:
    return None if mm is None else float(mm)


def _year(date: str) -> int | None:
    return int(date[:4]) if date[:4].isdecimal() else None


def _fills_new_field(record: Struct, seen: _Seen) -> bool:
    """Whether some field, at any depth, has its first value here. `seen` remembers."""
    new = False
    for position, value in enumerate(astuple(record)):
        if value is None or seen.get(position) is True:
            continue
        items = value if isinstance(value, tuple) else (value,)
        if items and isinstance(items[0], Struct):
            inner = seen.setdefault(position, {})
            for item in items:
                new |= _fills_new_field(item, inner)
        elif items:
            seen[position] = new = True
    return new


def _prepend(file: BinaryIO, lines: bytearray) -> None:
    end = file.seek(0, os.SEEK_END)
    while end:
        start = max(end - _BLOCK, 0)
        file.seek(start)
        block = file.read(end - start)
        file.seek(start + len(lines))
        file.write(block)
        end = start
    file.seek(0)
    file.write(lines)
