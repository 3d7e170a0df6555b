"""Fine-tunes a new model on the confirmed labels, in another process."""

from annotator.domain.labels import LabelledCase
from annotator.domain.models import MIN_LABELLED_CASES, Retrained, RetrainSettings
from annotator.domain.oversight import ModelVersion, TrainingNews
from annotator.domain.packed_cases import PackedCases
from annotator.domain.progress import OnProgress, Progress, ignore_progress
from annotator.domain.review import Part
from annotator.jobs.background import run_in_background
from annotator.store import models, results
from annotator.store.transaction import chunks
from annotator.workflows import model_versions
from annotator.workflows.workspace import Workspace

CORRECTIONS_FOR_A_REMINDER = 25
_DEFAULTS = RetrainSettings()


def is_due(workspace: Workspace) -> bool:
    """Quick enough to ask after every confirmation, which `news` is not."""
    enough = CORRECTIONS_FOR_A_REMINDER
    return workspace.run(models.corrected_since_retraining, enough) >= enough


def news(workspace: Workspace) -> TrainingNews:
    from annotator.training.estimate import expected_seconds

    counts = workspace.run(models.labels_since_retraining)
    # The reports of one episode are one case, which matters only near the minimum.
    few = counts["labelled"] < 10 * MIN_LABELLED_CASES
    more_needed = max(0, MIN_LABELLED_CASES - len(labelled_cases(workspace))) if few else 0
    earlier = [v.manifest for v in workspace.run(models.versions) if not v.imported]
    return TrainingNews(
        labelled_reports=counts["labelled"],
        new_reports=counts["any"],
        new_corrections=counts["corrected"],
        new_sizes=counts[Part.SIZES],
        new_statuses=counts[Part.STATUS],
        new_sections=counts[Part.SECTIONS],
        more_needed=more_needed,
        expected_seconds=expected_seconds(counts["labelled"], earlier),
        due=is_due(workspace),
    )


def labelled_cases(
    workspace: Workspace, progress: OnProgress = ignore_progress
) -> list[LabelledCase]:
    return list(_packed_cases(workspace, progress))


def _packed_cases(workspace: Workspace, progress: OnProgress) -> PackedCases:
    """Read a few at a time, so that review goes on meanwhile."""
    patient_ids = workspace.run(results.labelled_patients)
    cases = PackedCases()
    for number, chunk in enumerate(chunks(patient_ids, 100)):
        progress(Progress("Gathering labels", number * 100, len(patient_ids)))
        cases.extend(workspace.run(results.labelled_cases, chunk))
    return cases


def retrain(
    workspace: Workspace,
    settings: RetrainSettings = _DEFAULTS,
    progress: OnProgress = ignore_progress,
) -> ModelVersion:
    """The result is saved in one transaction at the end, and is not activated."""
    started = workspace.run(models.clock)
    cases = _packed_cases(workspace, progress)
    base, vocabulary = model_versions.active_model(workspace)
    retrained: Retrained = run_in_background(
        "annotator.training.retrain:retrain",
        base,
        cases,
        settings,
        vocabulary,
        progress=progress,
        seen=workspace.run(models.known_to_active),
    )
    workspace.run(models.add, retrained, started)
    return model_versions.described(workspace, retrained.manifest.version)
