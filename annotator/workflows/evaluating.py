"""Compares kinds of model on the confirmed labels, in another process, and writes the report."""

import random
from pathlib import Path

from annotator.domain.errors import AnnotatorError
from annotator.domain.evaluation import Evaluation, EvaluationSettings, Method
from annotator.domain.progress import OnProgress, Progress, ignore_progress
from annotator.jobs.background import run_in_background
from annotator.store import results, settings, worklist
from annotator.store.failures import plain_failures
from annotator.store.transaction import chunks
from annotator.training.experiments.planning import Plan, plan_for
from annotator.training.experiments.report import report_html
from annotator.vocabulary.catalogue import Catalogue
from annotator.workflows.retraining import labelled_cases
from annotator.workflows.workspace import Workspace

_MOST_TEXTS = 20_000  # For word vectors.


def plan(
    workspace: Workspace, wanted: EvaluationSettings, progress: OnProgress = ignore_progress
) -> Plan:
    """Quick, and knows how long `evaluate` will take. Raises `TooFewLabels`."""
    return plan_for(labelled_cases(workspace, progress), wanted)


def evaluate(
    workspace: Workspace, planned: Plan, path: Path, progress: OnProgress = ignore_progress
) -> Evaluation:
    """Changes nothing in the workspace, and keeps none of the models."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise AnnotatorError("End the report's name with .html.")
    vocabulary = workspace.run(settings.vocabulary)
    # Opened first, so that a folder which cannot be written to is found before the work.
    with plain_failures(), workspace.files.replacing(path) as partial:
        texts = _texts(workspace, progress) if planned.uses(Method.CNN_OWN_VECTORS) else []
        evaluation: Evaluation = run_in_background(
            "annotator.training.experiments.evaluate:evaluate",
            planned,
            texts,
            vocabulary,
            progress=progress,
        )
        partial.write_bytes(report_html(evaluation, Catalogue(vocabulary)))
    return evaluation


def _texts(workspace: Workspace, progress: OnProgress) -> list[str]:
    every = sorted(workspace.run(worklist.ids, worklist.EVERYTHING))
    chosen = random.Random(0).sample(every, min(len(every), _MOST_TEXTS))
    texts: list[str] = []
    for chunk in chunks(chosen, 250):
        progress(Progress("Gathering reports", len(texts), len(chosen)))
        texts += [result.text for result in workspace.run(results.results_of, chunk, True)]
    return texts
