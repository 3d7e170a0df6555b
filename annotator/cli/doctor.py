"""`annotator doctor`: checks the installation, in a report that is safe to share."""

from itertools import chain

import typer

from annotator.cli.options import WorkspaceOption

commands = typer.Typer()


@commands.command()
def doctor(workspace: WorkspaceOption = None) -> None:
    """Check the installation. The report names no patient, user or path, so it can be shared."""
    from annotator.workflows.diagnosing import Outcome, diagnose, examine
    from annotator.workflows.preferences import last_folder

    failed = 0
    for finding in chain(diagnose(workspace or last_folder()), [examine("Window", _window)]):
        print(f"{finding.outcome:<7}{finding.subject:<13}{finding.detail}", flush=True)
        failed += finding.outcome is Outcome.FAILED
    print(f"\nFailed checks: {failed}" if failed else "\nThe installation works.")
    raise typer.Exit(1 if failed else 0)


def _window() -> str:
    from importlib import import_module

    from annotator.ui.display import NoDisplay, check_display
    from annotator.workflows.diagnosing import Note

    try:
        check_display()
    except NoDisplay as error:
        raise Note(f"{error} The commands work without one.") from None
    import_module("annotator.ui.app")
    return "Qt loads, and there is a display"
