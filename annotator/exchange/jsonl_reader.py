"""Reads a JSONL export back: as labels for the reports that are here, and as new reports."""

import hashlib
import io
import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace
from rapidfuzz.distance import Indel

from annotator.domain.colorectal import Lesion, Quote
from annotator.domain.errors import AnnotatorError, UnreadableFile
from annotator.domain.exchange import ArrivingReport, ProblemKind
from annotator.domain.fields import Field, size_text
from annotator.domain.labels import Labels, TumourLabels
from annotator.domain.reading import Identity, Page, PageSource, Reading
from annotator.domain.results import ReportKey
from annotator.domain.review import Part
from annotator.domain.sizes import Size
from annotator.domain.text import Span
from annotator.domain.worklist import State
from annotator.exchange.jsonl_format import FORMAT, LesionRecord, Record, TumourRecord
from annotator.exchange.label_cells import parsed
from annotator.exchange.planning import Given, Plan
from annotator.reading.limits import MAX_CHARACTERS
from annotator.reading.rereading import carry_span

MAX_LINE = 20 * MAX_CHARACTERS
_SAME_REPORT = 0.8  # Two readings of one scan are far more alike; two parts of a file, far less.
_MAX_COMPARED = 200_000


def records_in(path: Path, plan: Plan) -> Iterator[tuple[int, Record, int]]:
    """Each sound line's number and record, and how far into the file it ends."""
    decoder = msgspec.json.Decoder(Record, strict=False)  # pandas writes 12 back as 12.0.
    with path.open("rb") as raw, io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4))) as file:
        try:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), ""), 1):
                if len(line) == MAX_LINE:
                    raise UnreadableFile(f"line {number} has over {MAX_LINE:,} characters.")
                if not (line := line.strip().strip("\ufeff\x1a")):
                    continue
                plan.rows += 1
                try:
                    yield number, _checked(decoder.decode(line)), raw.tell()
                except msgspec.DecodeError as error:
                    plan.problem(number, ProblemKind.INVALID, f"Not a line of an export: {error}.")
                except AnnotatorError as error:
                    plan.problem(number, ProblemKind.INVALID, str(error))
        except UnicodeError:
            raise UnreadableFile("it is not UTF-8 text, as a JSONL export is.") from None


def _checked(record: Record) -> Record:
    text = record.text
    if record.format > FORMAT:
        raise AnnotatorError("A newer version of the program wrote this line. Update this one.")
    if text is None or not record.file:
        raise AnnotatorError("It has no text or no file name, as in an export without identifiers.")
    if len(text) > MAX_CHARACTERS:
        raise AnnotatorError(f"The text has over {MAX_CHARACTERS:,} characters.")
    for day in (record.birth_date, record.report_date):
        if day and not re.fullmatch(r"\d{4}(-\d\d){0,2}", day):
            raise AnnotatorError(f'"{day[:40]}" is not a date, such as 2024-03-18.')
    evidence = [span for tumour in record.tumours or () for span in tumour.evidence]
    own = [q for one in record.lesions or () for q in one.quotes if q.report_id == record.report_id]
    spans: list[Any] = [*evidence, *own, *(record.sizes or ()), *(record.sections or ())]
    for span in spans:
        inside = 0 <= span.start <= span.end <= len(text)
        quote = None if isinstance(span, Span) else span.quote
        if not inside or quote not in (None, text[span.start : span.end]):
            raise AnnotatorError(f"The span {span.start}-{span.end} does not fit the text.")
    sizes = [size.mm for size in record.sizes or ()]
    if any(
        not 0 <= mm < math.inf
        for mm in (*sizes, *(one.lesion_mm or 0 for one in record.lesions or ()))
    ):
        raise AnnotatorError("A size is not a number of millimetres.")
    for tumour in record.tumours or ():
        _tumour(tumour)
    return record


class RecordMatcher:
    """A line is about a report here if they share the words, and the file or its name."""

    def __init__(self, keys: Sequence[ReportKey], text_checksums: Mapping[int, str]) -> None:
        self._by_words: dict[tuple[str, str], list[int]] = defaultdict(list)
        self._by_file: dict[str, list[int]] = defaultdict(list)
        self._taken: set[int] = set()
        for key in keys:
            for name in (key.sha256, key.file):
                self._by_words[text_checksums.get(key.id, ""), name].append(key.id)
            self._by_file[key.sha256].append(key.id)

    def same_words(self, record: Record) -> int | None:
        words = _checksum(record.text or "")
        as_added = _checksum((record.text or "") + _origin(record))
        for name in (record.file_sha256, as_added, record.file):
            if free := [i for i in self._by_words.get((words, name or ""), ()) if self.free(i)]:
                return record.report_id if record.report_id in free else free[0]
        return None

    def same_file(self, record: Record) -> int | None:
        """The one report of that very file, which may have been read differently here."""
        found = self._by_file.get(record.file_sha256 or "", ())
        return found[0] if len(found) == 1 and self.free(found[0]) else None

    def free(self, report_id: int) -> bool:
        return report_id not in self._taken

    def take(self, report_id: int) -> None:
        self._taken.add(report_id)


def given_in(record: Record, row: int, report_id: int) -> Given:
    """Its confirmed parts. A lesion's evidence still names reports by the file's own ids."""

    def confirmed(part: Part) -> bool:
        signature = record.review and getattr(record.review, part.value)
        return (signature or record).state is State.CONFIRMED

    given = Given(report_id, [row], whole=True)
    if confirmed(Part.CODES):
        tumours = None if record.tumours is None else tuple(map(_tumour, record.tumours))
        given.labels = Labels(record.reportable, tumours)
    if confirmed(Part.SIZES) and record.sizes is not None:
        sizes = (
            Size(s.start, s.end, s.mm, s.kind, s.lesion, s.confidence, s.doubt)
            for s in record.sizes
        )
        given.labels = replace(given.labels, sizes=tuple(sizes))
    if confirmed(Part.SECTIONS):
        given.labels = replace(given.labels, sections=record.sections)
    if confirmed(Part.STATUS) and record.crc_status:
        given.status = record.crc_status
        given.lesions = None if record.lesions is None else tuple(map(_lesion, record.lesions))
    return given


def arriving(record: Record, report_id: int) -> ArrivingReport:
    details = (record.name, record.birth_date, record.facility, record.record_number)
    identity = Identity(*(d or "" for d in (*details, record.accession, record.report_date)))
    return ArrivingReport(
        id=report_id,
        file=record.file or "",
        text=record.text or "",
        origin=_origin(record),
        identity=identity,
        patient=record.patient_id,
        episode=record.episode_id,
        primaries=tuple(tumour.primary for tumour in record.tumours or ()),
        patient_label=record.patient or "",
    )


def is_same_report(theirs: str, ours: str) -> bool:
    short = max(len(theirs), len(ours)) <= _MAX_COMPARED
    return short and Indel.normalized_similarity(theirs, ours) >= _SAME_REPORT


def carried(labels: Labels, theirs: str, ours: str) -> tuple[Labels, bool]:
    """The labels on the same words of another reading, and whether every span found its place."""
    old, new = (Reading(t, (Page(0, len(t), 1, 1, PageSource.OCR),)) for t in (theirs, ours))
    lost = []

    def moved(spans: Sequence[Span] | None, all_or_none: bool = False) -> tuple | None:
        found = [carry_span(old, new, span) for span in spans or ()]
        lost.append(None in found)
        return None if spans is None or (all_or_none and lost[-1]) else tuple(filter(None, found))

    tumours = labels.tumours and tuple(
        replace(tumour, evidence={f: s for f, its in tumour.evidence.items() if (s := moved(its))})
        for tumour in labels.tumours
    )
    # A list of sizes with one missing would teach the model that it is not a size.
    sizes, sections = moved(labels.sizes, all_or_none=True), moved(labels.sections)
    return Labels(labels.reportable, tumours, sizes, sections), not any(lost)


def with_report_ids(lesions: Sequence[Lesion], ids: Mapping[int, int]) -> tuple[Lesion, ...]:
    return tuple(
        replace(
            lesion,
            evidence=tuple(
                replace(quote, report=ids[quote.report])
                for quote in lesion.evidence
                if quote.report in ids
            ),
        )
        for lesion in lesions
    )


def _tumour(record: TumourRecord) -> TumourLabels:
    values: dict[Field, str | None] = dict.fromkeys(record.absent)
    for field in Field:
        if (value := getattr(record, field.value)) is not None:
            values[field] = parsed(field, size_text(value) if type(value) is float else str(value))
    evidence: dict[Field, tuple[Span, ...]] = {}
    for span in record.evidence:
        evidence[span.field] = (*evidence.get(span.field, ()), Span(span.start, span.end))
    return TumourLabels(values, evidence, frozenset(record.from_other_source))


def _lesion(record: LesionRecord) -> Lesion:
    return Lesion(
        record.location,
        record.lesion_mm,
        record.lesion_histology,
        record.dysplasia,
        record.count,
        record.jar,
        tuple(Quote(quote.start, quote.end, quote.report_id) for quote in record.quotes),
        record.doubt,
    )


def _origin(record: Record) -> str:
    """A report that came as a plain text file keeps that file's checksum."""
    plain = _checksum(record.text or "") == record.file_sha256
    return "" if plain else f"\f{record.file_sha256} {record.report_id}"


def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
