"""`annotator suggest`: one JSON object a line. Users' scripts rely on the fields' names."""

import json
from pathlib import Path
from typing import Any

import typer
from msgspec import to_builtins

from annotator.cli.console import progress_bar, report_problem
from annotator.cli.options import (
    ByPatient,
    ClusterOption,
    DatabaseOption,
    PasswordOption,
    Paths,
    WorkspaceOption,
)
from annotator.domain.fields import Field
from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.domain.models import ModelFiles
from annotator.domain.suggestion import TumourSuggestion
from annotator.jobs.workers import Workers
from annotator.workflows.suggesting import (
    Problem,
    SuggestedPatient,
    SuggestedReport,
    suggest_patients,
    suggest_reports,
)

commands = typer.Typer()

# JSON allows these raw, but many readers of lines break at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


@commands.command()
def suggest(
    paths: Paths,
    by_patient: ByPatient = False,
    workspace: WorkspaceOption = None,
    database: DatabaseOption = None,
    cluster: ClusterOption = None,
    password: PasswordOption = None,
) -> None:
    """Read reports and print suggestions, one JSON object a line. Stores nothing."""
    files, vocabulary = _model_of(workspace, database)
    answered = failed = False
    with Workers(files, vocabulary, cluster) as workers, progress_bar() as progress:
        workflow = suggest_patients if by_patient else suggest_reports
        for item in workflow(workers, paths, password, progress):
            if isinstance(item, Problem):
                report_problem(item.file, item.cause)
                failed = True
                continue
            row = _patient(item) if isinstance(item, SuggestedPatient) else _report(item)
            line = json.dumps(to_builtins(row), ensure_ascii=False)
            print(line.translate(_LINE_BREAKS), flush=True)
            answered = True
    if not (answered or failed):
        report_problem(", ".join(map(str, paths)), "there are no files to read")
    if failed or not answered:
        raise typer.Exit(1)


def _model_of(
    folder: Path | None, database: str | None
) -> tuple[ModelFiles | None, LocalVocabulary | None]:
    if folder is None and database is None:
        return None, None
    from annotator.cli.workspace import opened
    from annotator.workflows.model_versions import active_model

    with opened(folder, database) as workspace:
        return active_model(workspace)


def _report(report: SuggestedReport) -> dict[str, Any]:
    reading, suggestion = report.reading, report.suggestion
    tumours = [_tumour(tumour) for tumour in suggestion.tumours]
    return {
        "file": report.file,
        "text": reading.text,
        "sections": suggestion.sections,
        "reportable": suggestion.reportable,
        "reportable_confidence": suggestion.reportable_confidence,
        "reportable_reason": suggestion.reportable_reason,
        **(tumours[0] if tumours else _tumour(TumourSuggestion({}))),
        "tumours": tumours,
        "sizes": suggestion.sizes,
        "crc_status": suggestion.crc_status,
        "identity": reading.identity,
        "pages": reading.pages,
        "read_whole": suggestion.read_whole,
        "warnings": list(dict.fromkeys([*reading.warnings, *suggestion.warnings])),
        "model_version": suggestion.model_version,
    }


def _tumour(tumour: TumourSuggestion) -> dict[str, Any]:
    row: dict[str, Any] = {
        field.value: None if tumour.code(field) is None else tumour.fields[field] for field in Field
    }
    size = tumour.code(Field.TUMOR_SIZE)
    mm = None if size is None else float(size)
    return row | {
        "tumor_size_mm": int(mm) if mm is not None and mm.is_integer() else mm,
        "tumor_size": row[Field.TUMOR_SIZE],
        "specimen_site": tumour.specimen_site,
    }


def _patient(patient: SuggestedPatient) -> dict[str, Any]:
    latest = patient.episodes[-1].status if patient.episodes else None
    return {
        "patient": patient.name,
        "crc_status": latest,
        "index_lesion_mm": latest.index_lesion_mm if latest else None,
        "episodes": [
            {
                "date": episode.date or None,
                "reports": episode.reports,
                "crc_status": episode.status,
                "index_lesion_mm": episode.status.index_lesion_mm,
            }
            for episode in patient.episodes
        ],
        "unread_files": patient.unread_files,
        "reports": [_report(report) for report in patient.reports],
    }
