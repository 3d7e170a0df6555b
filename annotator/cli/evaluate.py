"""The command that compares kinds of model on the confirmed labels."""

from math import ceil
from pathlib import Path
from typing import Annotated

import typer

from annotator.cli.console import progress_bar, report
from annotator.cli.options import DatabaseOption, WorkspaceOption
from annotator.cli.workspace import opened
from annotator.domain.evaluation import (
    METHOD_NAMES,
    EvaluationSettings,
    Method,
    Outcome,
    Split,
    Task,
)

commands = typer.Typer()

_DEFAULTS = EvaluationSettings()
_OUTPUT = Path("evaluation.html")


@commands.command()
def evaluate(
    output: Annotated[Path, typer.Option(metavar="FILE", help="The HTML report.")] = _OUTPUT,
    field: Annotated[
        list[Task] | None, typer.Option(help="Compare on this alone. May be repeated.")
    ] = None,
    split: Annotated[Split, typer.Option(help="How patients are dealt.")] = _DEFAULTS.split,
    folds: Annotated[int, typer.Option(min=2, max=100)] = _DEFAULTS.folds,
    refit: Annotated[
        bool, typer.Option(help="Also refit our model on each fold, which is the slow part.")
    ] = True,
    without: Annotated[
        list[Method] | None,
        typer.Option(metavar="METHOD", help=f"Leave out any of: {', '.join(Method)}."),
    ] = None,
    word_vectors: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", exists=True, dir_okay=False, help="word2vec or GloVe, for the CNN."
        ),
    ] = None,
    experiments: Annotated[
        bool,
        typer.Option(
            "--experiments",
            help="Also compare common with rare sites, and joint with per-organ training.",
        ),
    ] = False,
    rare_from: Annotated[
        int, typer.Option(min=1, help="Reports that a site needs to be in the experiments.")
    ] = _DEFAULTS.rare_from,
    common_from: Annotated[
        int, typer.Option(min=2, help="Reports that make a site common.")
    ] = _DEFAULTS.common_from,
    seed: Annotated[int, typer.Option(min=0, max=2**31)] = _DEFAULTS.seed,
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Say how long it would take, and stop.")
    ] = False,
    workspace: WorkspaceOption = None,
    database: DatabaseOption = None,
) -> None:
    """Compare kinds of model on the confirmed labels, and write a report."""
    from annotator.workflows import evaluating

    left_out = frozenset([*(without or []), *([] if refit else [Method.REFITTED])])
    tasks = tuple(field or Task)
    settings = EvaluationSettings(
        tasks, left_out, split, folds, word_vectors, experiments, rare_from, common_from, seed
    )
    with opened(workspace, database) as it:
        with progress_bar() as progress:
            plan = evaluating.plan(it, settings, progress)
        for note in plan.notes:
            report(note)
        (print if estimate else report)(_expected(plan.seconds, plan.refitting_seconds))
        if estimate:
            return
        with progress_bar() as progress:
            evaluation = evaluating.evaluate(it, plan, output, progress)
    for outcome in evaluation.outcomes:
        _print_table(outcome)
    print(f"Wrote {output}")


def _expected(seconds: float, refitting: float) -> str:
    whole = f"This will take about {_duration(seconds)}"
    if not refitting:
        return f"{whole}."
    return f"{whole}, or {_duration(seconds - refitting)} with --no-refit."


def _duration(seconds: float) -> str:
    return f"{ceil(seconds / 60)} min" if seconds < 5400 else f"{seconds / 3600:.1f} hours"


def _print_table(outcome: Outcome) -> None:
    title = f"{outcome.title} ({outcome.count:,})"
    print(f"{title:<42}{'micro F (95% interval)':<26}macro F (95% interval)")
    for score in outcome.scores:
        micro, macro = (
            f"{f.value:.3f} ({f.low:.3f} to {f.high:.3f})" for f in (score.micro_f, score.macro_f)
        )
        print(f"  {METHOD_NAMES[score.method]:<40}{micro:<26}{macro}")
    print()
