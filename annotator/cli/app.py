"""Gathers the commands, opens the window when none is named, and turns errors into a status."""

import io
import os
import sys
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer

from annotator.cli.console import report
from annotator.cli.options import DatabaseOption, WorkspaceOption
from annotator.domain.errors import AnnotatorError
from annotator.workflows.logs import start_logging

# Each module has `commands = typer.Typer()`, and imports what is slow inside its commands.
COMMAND_MODULES = [
    "annotator.cli.suggest",
    "annotator.cli.workspace",
    "annotator.cli.models",
    "annotator.cli.exchange",
    "annotator.cli.evaluate",
    "annotator.cli.demo",
    "annotator.cli.doctor",
]

_HELP = """Reads pathology reports and suggests registry codes for people to confirm.

With no command, opens the window and imports any paths given."""


def run(argv: list[str]) -> None:
    """Ends with SystemExit: 0 when all was done, 1 after a problem, 2 for wrong usage."""
    start_logging()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        group = typer.main.get_group(_application(argv))
        opens_window = not argv or (argv[0] not in group.commands and _is_for_window(argv[0]))
        group(args=["window", *argv] if opens_window else argv, prog_name="annotator")
    except AnnotatorError as error:
        report(error)
        sys.exit(1)


def window(
    paths: Annotated[list[Path] | None, typer.Argument(metavar="[PATH...]", readable=False)] = None,
    workspace: WorkspaceOption = None,
    database: DatabaseOption = None,
) -> None:
    """Open the window, importing any paths given. The same as giving no command."""
    from annotator.ui.display import check_display

    check_display()
    from annotator.ui.app import open_window

    open_window(workspace, paths or [], database)


def _application(argv: list[str]) -> typer.Typer:
    application = typer.Typer(
        help=_HELP, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
    )
    application.callback()(_options)
    application.command()(window)
    for module in COMMAND_MODULES:
        commands = import_module(module).commands
        application.add_typer(commands)
        if argv and argv[0] in typer.main.get_group(commands).commands:
            break  # The other modules would only slow the start.
    return application


def _is_for_window(argument: str) -> bool:
    """A bare word that names no file is more likely a mistyped command."""
    if argument.startswith("-"):
        return argument not in ("--help", "--version")
    return os.path.lexists(argument) or not argument.replace("-", "").isalpha()


def _show_version(asked: bool) -> None:
    if asked:
        print(version("pathology-annotator"))
        raise typer.Exit


def _options(
    _version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    return None
