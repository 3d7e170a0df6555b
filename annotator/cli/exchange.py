"""Commands that take labels in and write results out."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from annotator.cli.console import progress_bar, report
from annotator.cli.options import DatabaseOption, WorkspaceOption
from annotator.cli.workspace import File, opened
from annotator.domain.colorectal import Status
from annotator.domain.errors import AnnotatorError
from annotator.domain.exchange import (
    Column,
    ExportOptions,
    Format,
    ImportOptions,
    LabelPreview,
    ProblemKind,
    Rows,
)
from annotator.domain.worklist import Query
from annotator.ui.wording import counted

if TYPE_CHECKING:
    from annotator.workflows.workspace import Workspace

commands = typer.Typer()
NoIdentifiers = Annotated[
    bool, typer.Option("--no-identifiers", help="Leave out identifiers and free text.")
]
_DAY = {"formats": ["%Y-%m-%d"], "metavar": "DATE"}


@commands.command()
def export(
    file: File,
    everything: Annotated[
        bool, typer.Option("--all", help="Add unreviewed reports, marked as such.")
    ] = False,
    by: Annotated[Rows, typer.Option(help="What a row of a CSV or XLSX is.")] = Rows.TUMOUR,
    changed: Annotated[
        bool, typer.Option("--changed", help="Only what is new since the last such export.")
    ] = False,
    no_identifiers: NoIdentifiers = False,
    reports: Annotated[
        list[int] | None, typer.Option("--report", metavar="ID", help="Only this report.")
    ] = None,
    site: Annotated[str, typer.Option(help="Only this site, such as C50 or C50.4.")] = "",
    histology: Annotated[str, typer.Option(help="Only this histology, such as 8500.")] = "",
    status: Annotated[
        Status | None, typer.Option(case_sensitive=False, help="Only this colorectal status.")
    ] = None,
    coder: Annotated[str, typer.Option(help="Only this coder's reports.")] = "",
    search: Annotated[str, typer.Option(help="Only reports that this search finds.")] = "",
    first: Annotated[
        datetime | None, typer.Option("--from", help="Specimens from.", **_DAY)
    ] = None,
    last: Annotated[datetime | None, typer.Option("--to", help="Specimens up to.", **_DAY)] = None,
    workspace: WorkspaceOption = None,
    database: DatabaseOption = None,
) -> None:
    """Write confirmed work to .csv, .xlsx, .jsonl or .xml (NAACCR), or one report to .pdf."""
    from annotator.workflows import exchanging

    ending = file.suffix.lower()
    if ending not in (*Format, ".pdf"):
        raise typer.BadParameter(f"End the file's name with {', '.join(Format)} or .pdf.")
    if by is not Rows.TUMOUR and ending not in (Format.CSV, Format.XLSX):
        raise typer.BadParameter("--by is for .csv and .xlsx.")
    if ending == ".pdf":
        if not reports or len(reports) > 1 or no_identifiers:
            raise typer.BadParameter("A PDF shows one whole report. Give just --report ID.")
        with opened(workspace, database) as it, progress_bar() as progress:
            exchanging.export_pdf(it, reports[0], file, progress)
        print(f"Exported report {reports[0]}.")
        return
    query = Query(
        text=search,
        site=site,
        histology=histology,
        status=status.value if status else "",
        coder=coder,
        date_from=first.date().isoformat() if first else "",
        date_to=last.date().isoformat() if last else "",
        report_ids=tuple(reports) if reports else None,
    )
    options = ExportOptions(by, query, everything, changed, no_identifiers)
    with opened(workspace, database) as it, progress_bar() as progress:
        done = exchanging.export(it, file, options, progress)
    for note in done.notes:
        report(note)
    unit = {Format.JSONL: "line", Format.NAACCR: "tumour"}.get(Format(ending), "row")
    print(f"Exported {counted(done.reports, 'report')} as {counted(done.rows, unit)}.")


@commands.command("export-audit")
def export_audit(
    file: File,
    no_identifiers: NoIdentifiers = False,
    workspace: WorkspaceOption = None,
    database: DatabaseOption = None,
) -> None:
    """Write the audit trail, who changed what and when, to .csv or .xlsx."""
    from annotator.workflows import exchanging

    with opened(workspace, database) as it, progress_bar() as progress:
        rows = exchanging.export_audit_trail(it, file, no_identifiers, progress)
    print(f"Exported {counted(rows, 'row')}.")


@commands.command()
def exports(workspace: WorkspaceOption = None, database: DatabaseOption = None) -> None:
    """List what has been exported, the latest first."""
    from annotator.store import results

    with opened(workspace, database) as it:
        for record in it.run(results.exports):
            details = (record.coder, record.kind, counted(record.reports, "report"), record.name)
            shown = ("".join(filter(str.isprintable, detail)) for detail in details)
            print(f"{record.at[:19]}Z", *shown, sep="\t")


@commands.command("import-labels")
def import_labels(
    file: File,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the problems, and change nothing.")
    ] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Let the file replace decisions that differ.")
    ] = False,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=HEADING", help="Say what a column is, as in site=Topo."),
    ] = None,
    day_first: Annotated[
        bool | None, typer.Option("--day-first/--month-first", help="How to read 03/04/2024.")
    ] = None,
    workspace: WorkspaceOption = None,
    database: DatabaseOption = None,
) -> None:
    """Take codes already assigned (CSV, XLSX or a JSONL export) as confirmed."""
    from annotator.workflows import exchanging

    brings_reports = file.suffix.lower() == Format.JSONL and file.is_file() and not dry_run
    with opened(workspace, database, create=brings_reports) as it, progress_bar() as progress:
        columns = _mapped(it, file, column) if column else None
        workflow = exchanging.preview_labels if dry_run else exchanging.import_labels
        done = workflow(it, file, ImportOptions(columns, overwrite, day_first), progress)
    if done.refusal:
        raise AnnotatorError(f"{file.name}: {done.refusal}")
    unit = "row" if done.headings else "line"
    for problem in done.problems:
        report(f"{file.name}: {unit} {problem.row}: {problem.message}")
    for note in done.notes:
        report(f"{file.name}: {note}")
    if any(problem.kind is ProblemKind.CONTRADICTION for problem in done.problems):
        report("Earlier decisions were kept. To replace them, add --overwrite.")
    print(_outcome(done, unit, dry_run))
    if done.problems:
        raise typer.Exit(1)


def _mapped(workspace: "Workspace", file: Path, choices: list[str]) -> dict[Column, int]:
    """The columns found by their headings, changed as asked. A blank heading leaves one out."""
    from annotator.vocabulary.table_files import plain_heading
    from annotator.workflows.exchanging import preview_labels

    found = preview_labels(workspace, file)
    columns, headings = dict(found.columns), list(map(plain_heading, found.headings))
    for choice in choices:
        name, equals, heading = choice.partition("=")
        if not equals or name not in tuple(Column):
            raise typer.BadParameter(f"Give NAME=HEADING, with one of {', '.join(Column)}.")
        columns.pop(Column(name), None)
        if heading:
            if plain_heading(heading) not in headings:
                raise AnnotatorError(f"{file.name}: no column is headed “{heading}”.")
            place = headings.index(plain_heading(heading))
            columns = {key: at for key, at in columns.items() if at != place} | {
                Column(name): place
            }
    return columns


def _outcome(done: LabelPreview, unit: str, dry_run: bool) -> str:
    faulty = len({problem.row for problem in done.problems})
    others = [
        (done.new_reports, f"{counted(done.new_reports, 'report')} new to the workspace"),
        (done.unchanged, f"{counted(done.unchanged, 'report')} already so labelled"),
        (done.skipped, f"{counted(done.skipped, unit)} without confirmed labels"),
        (faulty, f"{counted(faulty, unit)} with a problem"),
    ]
    first = f"{'Would label' if dry_run else 'Labelled'} {counted(done.reports, 'report')}"
    return "; ".join([first, *(words for number, words in others if number)]) + "."
