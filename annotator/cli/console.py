"""Progress and problems go to standard error, which leaves standard output for results."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from annotator.domain.errors import PasswordNeeded
from annotator.domain.progress import OnProgress, Progress, ignore_progress


def report_problem(name: str, cause: object) -> None:
    remedy = "; give the right one with --password" * isinstance(cause, PasswordNeeded)
    report(f"{name}: {cause}{remedy}")


def report(message: object) -> None:
    """One line, whatever a file's name holds: control characters could drive the terminal."""
    print("".join(c if c.isprintable() else " " for c in str(message)), file=sys.stderr)


@contextmanager
def progress_bar() -> Iterator[OnProgress]:
    """Shown only on a terminal, so that a script's log holds nothing but problems."""
    if not sys.stderr.isatty():
        yield ignore_progress
        return
    from rich import progress as rich_progress
    from rich.console import Console

    with rich_progress.Progress(
        rich_progress.TextColumn("{task.description}", markup=False),
        rich_progress.BarColumn(),
        rich_progress.MofNCompleteColumn(),
        rich_progress.TextColumn("{task.fields[left]}"),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task("Starting", total=None, left="")

        def show(step: Progress) -> None:
            left = _time_left(step.seconds_left)
            bar.update(
                task, description=step.stage, completed=step.done, total=step.total, left=left
            )

        yield show


def _time_left(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{seconds:.0f} s left" if seconds < 90 else f"{seconds / 60:.0f} min left"
