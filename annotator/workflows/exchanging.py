"""Exports. Each is written whole or not at all, a few patients at a time."""

import time
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from annotator.domain.errors import AnnotatorError
from annotator.domain.exchange import Exported, ExportOptions, Format, Rows
from annotator.domain.progress import OnProgress, Progress, ignore_progress
from annotator.domain.review import HistoryEntry, Part
from annotator.domain.worklist import Query
from annotator.exchange import tables
from annotator.exchange.audit_trail import audit_header, audit_rows
from annotator.exchange.jsonl_writer import write_jsonl
from annotator.exchange.label_columns import COLUMN_NAMES
from annotator.exchange.naaccr import write_naaccr
from annotator.exchange.pdf_summary import summary_of
from annotator.exchange.sheets import Cell, write_csv, write_xlsx
from annotator.exchange.showing import ShownPatient, ShownReport, Tally, listed, shown_patient
from annotator.jobs.background import run_in_background
from annotator.jobs.inputs import shown_name
from annotator.store import history, readings, settings, transfers, views
from annotator.store.transfers import Selection
from annotator.workflows.label_import import LABEL_SUFFIXES, import_labels, preview_labels
from annotator.workflows.pages import source_of
from annotator.workflows.results import audit_trail
from annotator.workflows.workspace import Workspace

__all__ = [
    "COLUMN_NAMES",
    "LABEL_SUFFIXES",
    "confirmed_reports",
    "count_to_export",
    "export",
    "export_audit_trail",
    "export_pdf",
    "format_of",
    "import_labels",
    "preview_labels",
]

_DEFAULTS = ExportOptions()
_SHEETS = (Format.CSV, Format.XLSX)
_REPORTS_AT_A_TIME = 250


def format_of(path: Path) -> Format:
    try:
        return Format(path.suffix.lower())
    except ValueError:
        raise AnnotatorError(f"End the file's name with one of {', '.join(Format)}.") from None


def count_to_export(workspace: Workspace, format: Format, options: ExportOptions) -> int:
    """How many reports an export would look at."""
    return workspace.run(transfers.count, _selection(format, options))


def export(
    workspace: Workspace,
    path: Path,
    options: ExportOptions = _DEFAULTS,
    progress: OnProgress = ignore_progress,
) -> Exported:
    format, tally = format_of(path), Tally()
    selection, notes = _selection(format, options), []
    if format is Format.NAACCR and options.unreviewed:
        notes.append("NAACCR XML cannot mark work as unreviewed, so it holds confirmed work only.")
    gone = workspace.run(transfers.withdrawn, selection) if options.only_changed else []
    if gone:
        ids = listed("report", gone)
        notes.append(f"Exported before, but since deleted or no longer confirmed: {ids}.")
    quotes = format not in _SHEETS or options.rows is Rows.LESION
    patients = _patients(workspace, selection, quotes and not options.without_identifiers, progress)
    with _writing(workspace, path) as partial:
        if format is Format.JSONL:
            write_jsonl(partial, patients, options, tally)
        elif format is Format.NAACCR:
            write_naaccr(partial, patients, options, workspace.run(settings.vocabulary), tally)
        else:
            header, rows = tables.header_of(options), tables.rows_of(patients, options, tally)
            tally.rows = _write_sheet(
                workspace, partial, format, options.rows.title() + "s", header, rows
            )
    kind, name = _kind(format, options), shown_name(path.name)
    workspace.run(transfers.record_export, kind, name, tally.revisions, gone)
    return Exported(len(tally.revisions), tally.rows, (*notes, *tally.notes()))


def export_audit_trail(
    workspace: Workspace,
    path: Path,
    without_identifiers: bool = False,
    progress: OnProgress = ignore_progress,
) -> int:
    """Returns the number of rows."""
    if path.suffix.lower() not in _SHEETS:
        raise AnnotatorError("End the audit trail's name with .csv or .xlsx.")
    last = workspace.run(history.last_event)

    def entries() -> Iterator[HistoryEntry]:
        for number, entry in enumerate(audit_trail(workspace)):
            if number % 500 == 0:
                progress(Progress("Exporting", min(entry.event_id, last), last))
            yield entry

    header, rows = audit_header(without_identifiers), audit_rows(entries(), without_identifiers)
    with _writing(workspace, path) as partial:
        count = _write_sheet(workspace, partial, format_of(path), "Audit trail", header, rows)
    workspace.run(transfers.record_export, "audit trail", shown_name(path.name), {}, [])
    return count


def export_pdf(
    workspace: Workspace, report_id: int, path: Path, progress: OnProgress = ignore_progress
) -> None:
    """A summary page, then the report's own pages, searchable and highlighted."""
    if path.suffix.lower() != ".pdf":
        raise AnnotatorError("End the file's name with .pdf.")
    patient_id = workspace.run(views.report, report_id).patient_id
    stored = workspace.run(readings.of_report, report_id)
    found = workspace.run(transfers.whole_patients, [patient_id], True)
    patient = shown_patient(found[0], [report_id], unreviewed=True) if found else None
    if not (patient and report_id in patient.reports):
        raise AnnotatorError("That report is deleted. Restore it first.")
    report = patient.reports[report_id]
    if report.result.text != stored.reading.text:
        raise AnnotatorError("The report has just been changed. Export it again.")
    files = {key: workspace.run(readings.original, key) for key in dict(stored.origins)}
    pages = [source_of(stored, n, files[key])[1:] for n, (key, _) in enumerate(stored.origins)]
    with _writing(workspace, path) as partial:
        # PyMuPDF holds the interpreter's lock, so in this process it would freeze the window.
        function = "annotator.exchange.pdf_report:highlighted_pdf"
        summary = summary_of(patient, report)
        partial.write_bytes(
            run_in_background(function, stored.reading, pages, summary, progress=progress)
        )
    revision = {report_id: report.result.revision}
    workspace.run(transfers.record_export, "PDF", shown_name(path.name), revision, [])


def confirmed_reports(workspace: Workspace, query: Query) -> Iterator[ShownReport]:
    """Each report of which a person has confirmed any part, with its text."""
    for patient in _patients(workspace, Selection(query, tuple(Part)), True, ignore_progress):
        yield from (r for r in patient.reports.values() if r.asked_for and r.confirms(*Part))


def _kind(format: Format, options: ExportOptions) -> str:
    """Each kind keeps its own record, so sharing figures does not use up the registry's news."""
    rows = f" by {options.rows}" if format in _SHEETS else ""
    return format.name + rows + " without identifiers" * options.without_identifiers


def _selection(format: Format, options: ExportOptions) -> Selection:
    signed: tuple[Part, ...] = (Part.CODES, Part.STATUS)
    if format is Format.NAACCR:
        signed = (Part.CODES,)
    elif options.unreviewed:
        signed = ()
    elif format is Format.JSONL:
        signed = tuple(Part)
    elif options.rows is Rows.LESION:
        signed = (Part.SIZES, Part.STATUS)
    since = _kind(format, options) * options.only_changed
    return Selection(options.query, signed, format is Format.NAACCR, since)


def _patients(
    workspace: Workspace, selection: Selection, text: bool, progress: OnProgress
) -> Iterator[ShownPatient]:
    patient_ids, report_ids = workspace.run(transfers.selected, selection)
    done, total, started = 0, len(report_ids), time.monotonic()
    while done < total:
        left = (time.monotonic() - started) * (total - done) / done if done else None
        progress(Progress("Exporting", done, total, left))
        last = patient_ids[min(done + _REPORTS_AT_A_TIME, total) - 1]
        end = bisect_right(patient_ids, last)
        asked_for = set(report_ids[done:end])
        for patient in workspace.run(transfers.whole_patients, patient_ids[done:end], text):
            yield shown_patient(patient, asked_for, unreviewed=not selection.signed)
        done = end
    progress(Progress("Exporting", total, total, 0))


def _write_sheet(
    workspace: Workspace,
    path: Path,
    format: Format,
    title: str,
    header: list[str],
    rows: Iterable[list[Cell]],
) -> int:
    if format is Format.CSV:
        return write_csv(path, header, rows)
    with workspace.files.scratch_folder(path.parent) as scratch:
        return write_xlsx(path, header, rows, title, scratch)


@contextmanager
def _writing(workspace: Workspace, path: Path) -> Iterator[Path]:
    try:
        with workspace.files.replacing(path) as partial:
            yield partial
    except OSError as error:
        cause = error.strerror or type(error).__name__
        if isinstance(error, FileNotFoundError):
            cause = "its folder does not exist"
        elif isinstance(error, PermissionError):
            cause = "it is open in another program, or its folder cannot be written to"
        raise AnnotatorError(f"{shown_name(path.name)} was not written: {cause}.") from None
