"""Commands that retrain, switch and move models."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from annotator.cli.console import progress_bar, report
from annotator.cli.options import DatabaseOption, WorkspaceOption
from annotator.cli.workspace import File, opened
from annotator.domain.models import ChangedAnswer, FieldComparison, RetrainSettings, Verdict
from annotator.domain.worklist import Query

if TYPE_CHECKING:
    from annotator.workflows.workspace import Workspace

commands = typer.Typer()
model = typer.Typer(help="List, switch, export and import models.", no_args_is_help=True)
commands.add_typer(model, name="model")

Version = Annotated[str, typer.Argument(metavar="VERSION", help="As listed, or “bundled”.")]
_DEFAULTS = RetrainSettings()
_MOST_CHANGES = 10


@commands.command()
def retrain(
    activate: Annotated[
        bool,
        typer.Option("--activate", help="Switch to the new model if it is shown to be better."),
    ] = False,
    search_minutes: Annotated[
        float, typer.Option(min=0, help="Spend this long searching for better settings first.")
    ] = 0,
    base_encoder: Annotated[
        str | None, typer.Option(metavar="NAME", help="Start from this folder or hub model.")
    ] = None,
    epochs: Annotated[int, typer.Option(min=1)] = _DEFAULTS.epochs,
    seed: Annotated[int, typer.Option(min=0, max=2**31)] = _DEFAULTS.seed,
    workspace: WorkspaceOption = None,
    database: DatabaseOption = None,
) -> None:
    """Fine-tune the model on the confirmed labels, and compare before and after."""
    from annotator.store import worklist
    from annotator.workflows import model_versions, retraining

    settings = RetrainSettings(
        seed, epochs, base_encoder=base_encoder, search_minutes=search_minutes
    )
    with opened(workspace, database) as it:
        with progress_bar() as progress:
            trained = retraining.retrain(it, settings, progress)
        manifest, used = trained.manifest, trained.manifest.settings
        print(f"Trained {manifest.version} on {manifest.labelled_reports:,} labelled reports.")
        if search_minutes:
            print(
                f"Settings after the search: learning rate {used.learning_rate:.2g}, "
                f"epochs {used.epochs}, layers trained {used.trained_layers}."
            )
        comparison = manifest.comparison
        if comparison:
            _print_table("Held-back patients", comparison.held_back)
            _print_table("Built-in regression set", comparison.regression)
            _print_changes("Got better", [change for change in trained.changes if change.better])
            _print_changes("Got worse", [change for change in trained.changes if not change.better])
            print(f"\nVerdict: {comparison.verdict.value}. {comparison.explanation}")
        if disputed := it.run(worklist.count, Query(disputed=True)):
            print(f"Reports with likely label mistakes, listed in the window: {disputed:,}.")
        if activate and comparison and comparison.verdict is Verdict.BETTER:
            model_versions.activate(it, manifest.version)
            _switched(it)
        else:
            print(f"Not activated. To switch to it: annotator model use {manifest.version}")


def _print_table(title: str, fields: Sequence[FieldComparison]) -> None:
    if fields:
        print(f"\n{title:<26}{'labels':>7}{'before':>8}{'after':>8}   change (95% interval)")
    for row in fields:
        change = f"{row.after - row.before:+.3f} ({row.low:+.3f} to {row.high:+.3f})"
        print(f"{row.field:<26}{row.count:>7}{row.before:>8.3f}{row.after:>8.3f}   {change}")


def _print_changes(title: str, changes: Sequence[ChangedAnswer]) -> None:
    if changes:
        print(f"\n{title}")
    for change in changes[:_MOST_CHANGES]:
        print(f"  report {change.report_id}, {change.field}: {change.before} -> {change.after}")
    if len(changes) > _MOST_CHANGES:
        print(f"  and {len(changes) - _MOST_CHANGES:,} more, on the window's Models page")


def _switched(workspace: "Workspace") -> None:
    from annotator.workflows.model_versions import active_version
    from annotator.workflows.refreshing import refresh_suggestions

    print(f"Activated {active_version(workspace)}.", flush=True)
    with progress_bar() as progress:
        print(f"Refreshed the suggestions on {refresh_suggestions(workspace, progress):,} reports.")


@model.command("list")
def list_models(workspace: WorkspaceOption = None, database: DatabaseOption = None) -> None:
    """Every version, newest first. A star marks the active one."""
    from annotator.workflows import model_versions

    with opened(workspace, database) as it:
        for version in model_versions.versions(it):
            manifest = version.manifest
            verdict = manifest.comparison.verdict.value if manifest.comparison else ""
            kind = "bundled" if version.bundled else "imported" if version.imported else verdict
            labels = f"{manifest.labelled_reports:,} labelled reports"
            print(f"{'*' if version.active else ' '} {manifest.version}  {labels}  {kind}")


@model.command()
def use(
    version: Version, workspace: WorkspaceOption = None, database: DatabaseOption = None
) -> None:
    """Switch to a version, and refresh the suggestions on unreviewed reports."""
    from annotator.workflows import model_versions

    with opened(workspace, database) as it:
        model_versions.activate(it, version)
        _switched(it)


@model.command("roll-back")
def roll_back(workspace: WorkspaceOption = None, database: DatabaseOption = None) -> None:
    """Go back to the version that was active before."""
    from annotator.workflows import model_versions

    with opened(workspace, database) as it:
        model_versions.roll_back(it)
        _switched(it)


@model.command()
def delete(
    version: Version, workspace: WorkspaceOption = None, database: DatabaseOption = None
) -> None:
    """Erase a version that is not in use."""
    from annotator.store import models

    with opened(workspace, database) as it:
        it.run(models.remove, version)


@model.command("export")
def export_model(
    file: File,
    version: Annotated[str | None, typer.Option(help="Instead of the active one.")] = None,
    workspace: WorkspaceOption = None,
    database: DatabaseOption = None,
) -> None:
    """Write a model as one file."""
    from annotator.workflows import model_versions

    with opened(workspace, database) as it:
        model_versions.export_model(it, version or model_versions.active_version(it), file)
    report(model_versions.SENSITIVE)


@model.command("import")
def import_model(
    file: File, workspace: WorkspaceOption = None, database: DatabaseOption = None
) -> None:
    """Add an exported model, without switching to it."""
    from annotator.workflows import model_versions

    with opened(workspace, database, create=True) as it:
        version = model_versions.import_model(it, file).manifest.version
    print(f"Imported {version}. To switch to it: annotator model use {version}")
