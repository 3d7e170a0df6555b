"""Commands that fill a workspace and keep it safe."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from annotator.cli.console import progress_bar, report, report_problem
from annotator.cli.options import (
    ByPatient,
    ClusterOption,
    DatabaseOption,
    PasswordOption,
    Paths,
    WorkspaceOption,
)
from annotator.domain.errors import AnnotatorError
from annotator.ui.wording import counted

if TYPE_CHECKING:
    from annotator.workflows.workspace import Workspace

commands = typer.Typer()
Result = TypeVar("Result")
File = Annotated[Path, typer.Argument(metavar="FILE", readable=False)]


def opened(
    folder: Path | None,
    database: str | None = None,
    create: bool = False,
    cluster: str | None = None,
) -> "Workspace":
    """Asks for a passphrase or password that is needed, if there is a terminal to ask at."""
    from annotator.domain.review import PassphraseNeeded
    from annotator.workflows.workspace import Workspace

    opening = partial(Workspace.open, folder, create, database=database, cluster=cluster)
    try:
        workspace = _asking_for_password(opening)
    except PassphraseNeeded:
        if not sys.stdin.isatty():
            raise
        workspace = opening(passphrase=typer.prompt("Passphrase", hide_input=True, err=True))
    workspace.on_problem(report)
    return workspace


def _asking_for_password(connect: Callable[..., Result]) -> Result:
    from annotator.domain.review import DatabasePasswordNeeded

    try:
        return connect()
    except DatabasePasswordNeeded as error:
        if not sys.stdin.isatty():
            raise AnnotatorError(f"{error} Give it in PGPASSWORD or a .pgpass file.") from None
        return connect(password=typer.prompt("Database password", hide_input=True, err=True))


@commands.command("import")
def import_reports(
    paths: Paths,
    by_patient: ByPatient = False,
    manifest: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A CSV or XLSX with a file and a patient column."),
    ] = None,
    password: PasswordOption = None,
    workspace: WorkspaceOption = None,
    database: DatabaseOption = None,
    cluster: ClusterOption = None,
) -> None:
    """Read reports into the workspace, with suggestions."""
    from annotator.workflows.importing import import_paths
    from annotator.workflows.safekeeping import back_up_if_due

    with (
        opened(workspace, database, create=True, cluster=cluster) as it,
        progress_bar() as progress,
    ):
        try:
            if not it.files.others():  # An open window makes its own.
                back_up_if_due(it, progress)
        except AnnotatorError as error:
            report(error)
        done = import_paths(
            it, paths, by_patient, manifest, password, progress, on_problem=report_problem
        )
    skipped = f"; {counted(len(done.duplicates), 'file')} already in the workspace"
    print(f"Imported {counted(len(done.report_ids), 'report')}{skipped * bool(done.duplicates)}.")
    if done.problems:
        raise typer.Exit(1)


@commands.command()
def backup(file: File, workspace: WorkspaceOption = None, database: DatabaseOption = None) -> None:
    """Copy the whole workspace to one file."""
    from annotator.workflows import safekeeping

    with opened(workspace, database) as it, progress_bar() as progress:
        safekeeping.backup(it, file, progress)
        print("Backed up, encrypted." if it.passphrase else "Backed up. The file is not encrypted.")


@commands.command()
def restore(file: File, workspace: WorkspaceOption = None) -> None:
    """Make a new workspace from a backup."""
    from annotator.workflows import safekeeping
    from annotator.workflows.workspace import default_folder

    folder = workspace or default_folder()
    with progress_bar() as progress:
        safekeeping.restore(file, folder, progress=progress)
    print(f"Restored to {folder}")


@commands.command()
def check(workspace: WorkspaceOption = None) -> None:
    """Read the whole workspace, and say whether any of it is damaged."""
    from annotator.workflows import safekeeping

    with opened(workspace) as it:
        safekeeping.check(it)
    print("The workspace is sound.")


@commands.command()
def passphrase(
    remove: Annotated[bool, typer.Option("--remove", help="Decrypt the workspace.")] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Encrypt the workspace and its backups, or change their passphrase. Asks for the new one."""
    from annotator.workflows import safekeeping

    with opened(workspace) as it:
        new = None
        if not remove:
            new = typer.prompt(
                "New passphrase", hide_input=True, confirmation_prompt=True, err=True
            )
        with progress_bar() as progress:
            safekeeping.change_passphrase(it, new, progress)
    print("Encrypted. A lost passphrase cannot be recovered." if new else "No longer encrypted.")


@commands.command()
def purge(
    report_id: Annotated[
        int, typer.Argument(help="Any one of the patient's reports, as in exports.")
    ],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    workspace: WorkspaceOption = None,
    database: DatabaseOption = None,
) -> None:
    """Erase a patient for good: every report, scan, decision and line of history."""
    from annotator.store import views
    from annotator.workflows import safekeeping

    with opened(workspace, database) as it:
        view = it.run(views.report, report_id)
        if not yes:
            whose = "".join(filter(str.isprintable, view.patient or view.file))
            typer.confirm(f"Erase everything about {whose}?", abort=True, err=True)
        purged = safekeeping.purge_patient(it, view.patient_id)
    print(f"Erased {counted(purged.reports, 'report')}.")
    for path in purged.backups:
        print(f"Still in this backup: {path}")
    for version in purged.models:
        print(f"This model learned from them: {version}")
    for other in purged.lost_scans:
        print(f"Report {other} came in the same file, and now has its text but no scan.")


@commands.command()
def move(
    database: Annotated[str, typer.Option(metavar="URL", help="An empty PostgreSQL database.")],
    workspace: WorkspaceOption = None,
) -> None:
    """Copy the whole workspace into PostgreSQL, for a team to share."""
    from annotator.workflows import safekeeping

    def copy(password: str | None = None) -> None:
        with progress_bar() as progress:
            safekeeping.move_to_database(it, database, password, progress)

    with opened(workspace) as it:
        _asking_for_password(copy)
    print("Moved. Use --database from now on; the folder stays as it was, and can be archived.")
