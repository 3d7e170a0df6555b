"""Takes labels from a spreadsheet or a JSONL export as confirmed, after checking them."""

import time
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from annotator.domain.errors import AnnotatorError, UnreadableFile
from annotator.domain.exchange import Format, ImportOptions, LabelPreview, ProblemKind
from annotator.domain.labels import Labels
from annotator.domain.progress import OnProgress, Progress, ignore_progress
from annotator.domain.results import ImportedLabels
from annotator.exchange import jsonl_reader
from annotator.exchange.jsonl_format import Record
from annotator.exchange.label_file import LabelFile
from annotator.exchange.matching import ReportIndex
from annotator.exchange.planning import LABELLED, UNCHANGED, Given, Plan
from annotator.jobs.inputs import load_file, shown_name
from annotator.store import results, settings, transfers
from annotator.store.transaction import chunks
from annotator.workflows.workspace import Workspace

LABEL_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".jsonl")
_DEFAULTS = ImportOptions()
_CHUNK = 500


def preview_labels(
    workspace: Workspace,
    path: Path,
    options: ImportOptions = _DEFAULTS,
    progress: OnProgress = ignore_progress,
) -> LabelPreview:
    """What `import_labels` would do. Changes nothing."""
    return _planned(workspace, path, options, progress)[1]


def import_labels(
    workspace: Workspace,
    path: Path,
    options: ImportOptions = _DEFAULTS,
    progress: OnProgress = ignore_progress,
) -> LabelPreview:
    """One step to undo. Reports with a problem are left alone, and the others are still done."""
    plan, preview = _planned(workspace, path, options, progress)
    name = shown_name(path.name)
    if preview.refusal:
        raise AnnotatorError(f"{name}: {preview.refusal}")
    if total := len(plan.arriving) + len(plan.imported):
        tick = _ticking(progress, "Saving")
        workspace.run(
            transfers.import_labels,
            name,
            plan.imported,
            plan.revisions,
            plan.arriving,
            lambda done: tick(done, total),
        )
    return preview


def _planned(
    workspace: Workspace, path: Path, options: ImportOptions, progress: OnProgress
) -> tuple[Plan, LabelPreview]:
    plan, name = Plan(options.overwrite), shown_name(path.name)
    tick = _ticking(progress, "Reading labels")
    if path.suffix.lower() == Format.JSONL:
        try:
            givens = _JsonlImport(workspace, plan).read(path, tick)
        except UnreadableFile as error:
            raise UnreadableFile(f"{name}: {error}") from None
        except OSError as error:
            raise UnreadableFile(f"{name}: it cannot be opened ({error.strerror}).") from None
        return plan, _checked(workspace, givens, plan, progress)
    loaded = load_file(path)
    if loaded.error:
        raise UnreadableFile(f"{name}: {loaded.error}.")
    if path.suffix.lower() in (Format.NAACCR, ".json", ".pdf"):
        raise UnreadableFile(f"{name}: labels are read from CSV, XLSX or JSONL.")
    file, index = (
        LabelFile(loaded.data, name, options),
        ReportIndex(workspace.run(results.report_keys)),
    )
    givens = (
        [] if file.refusal else file.read(index, workspace.run(settings.vocabulary), plan, tick)
    )
    return plan, file.described(_checked(workspace, givens, plan, progress), index, plan)


def _checked(
    workspace: Workspace, givens: list[Given], plan: Plan, progress: OnProgress
) -> LabelPreview:
    for number, chunk in enumerate(chunks(givens, _CHUNK)):
        progress(Progress("Checking labels", number * _CHUNK, len(givens)))
        found = workspace.run(transfers.standing, [given.report_id for given in chunk])
        by_id = {standing.report.id: standing for standing in found}
        for given in chunk:
            if standing := by_id.get(given.report_id):
                plan.add(given, standing)
            else:
                message = "Its report has just been deleted."
                plan.problem(given.rows[0], ProblemKind.UNKNOWN_REPORT, message)
    plan.finish()
    return LabelPreview(
        rows=plan.rows,
        reports=len(plan.imported),
        new_reports=len(plan.arriving),
        unchanged=sum(outcome == UNCHANGED for outcome in plan.outcomes.values()),
        skipped=plan.skipped,
        problems=tuple(plan.problems),
        notes=plan.notes(),
    )


class _JsonlImport:
    def __init__(self, workspace: Workspace, plan: Plan) -> None:
        self._workspace, self._plan = workspace, plan
        keys = workspace.run(results.report_keys)
        checksums: dict[int, str] = {}
        for chunk in chunks((key.id for key in keys), _CHUNK):
            checksums |= workspace.run(transfers.text_checksums, chunk)
        self._matcher = jsonl_reader.RecordMatcher(keys, checksums)
        self._givens: list[Given] = []
        self._first_rows: dict[int, int] = {}
        self._same_words: dict[int, int] = {}  # From the file's report ids to ours.
        self._patients_here: dict[int, int] = {}

    def read(self, path: Path, tick: Callable[[int, int], None]) -> list[Given]:
        """Returns the labels of reports that are here. The others go straight into the plan."""
        plan, size = self._plan, path.stat().st_size
        for row, record, position in jsonl_reader.records_in(path, plan):
            tick(position, size)
            if (first := self._first_rows.setdefault(record.report_id, row)) != row:
                message = f"Line {first} has this report_id too. Import one export at a time."
                plan.problem(row, ProblemKind.AMBIGUOUS, message)
            else:
                self._take(row, record)
        if not plan.rows:
            raise UnreadableFile("the file is empty.")
        plan.arriving = [
            replace(r, joins=self._patients_here.get(r.patient)) for r in plan.arriving
        ]
        for given in self._givens:
            if given.lesions:
                given.lesions = jsonl_reader.with_report_ids(given.lesions, self._same_words)
            if given.report_id < 0:
                plan.outcomes[given.report_id] = LABELLED
                plan.imported.append(
                    ImportedLabels(given.report_id, given.labels, given.status, given.lesions)
                )
        return [given for given in self._givens if given.report_id > 0]

    def _take(self, row: int, record: Record) -> None:
        plan, theirs = self._plan, record.text or ""
        report_id, ours = self._matcher.same_words(record), theirs
        if report_id is None and (other := self._matcher.same_file(record)):
            for result in self._workspace.run(results.results_of, [other], True):
                if jsonl_reader.is_same_report(theirs, result.text):
                    report_id, ours = other, result.text
        if report_id is None:
            report_id = -1 - len(plan.arriving)
            plan.arriving.append(jsonl_reader.arriving(record, report_id))
        else:
            self._matcher.take(report_id)
            self._patients_here[record.patient_id] = report_id
        given = jsonl_reader.given_in(record, row, report_id)
        if ours == theirs:
            self._same_words[record.report_id] = report_id
        else:
            given.labels, all_found = jsonl_reader.carried(given.labels, theirs, ours)
            if not all_found or given.lesions:
                plan.note("The scan was read differently here, so some spans are left out", row)
        if given.labels != Labels() or given.status:
            self._givens.append(given)
        else:
            plan.skipped += 1


def _ticking(progress: OnProgress, stage: str) -> Callable[[int, int], None]:
    """Can be called for every row, and passes on ten calls a second."""
    last = 0.0

    def tick(done: int, total: int) -> None:
        nonlocal last
        if (now := time.monotonic()) - last >= 0.1:
            last = now
            progress(Progress(stage, done, total))

    return tick
