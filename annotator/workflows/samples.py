"""The fictional scans that come with the application."""

from annotator.bundled import sample_folder
from annotator.domain.progress import OnProgress, ignore_progress
from annotator.domain.results import PatientResult
from annotator.reading.tesseract import installation
from annotator.store.codec import sha256
from annotator.workflows.importing import import_paths
from annotator.workflows.refreshing import refresh_suggestions
from annotator.workflows.results import patient_results
from annotator.workflows.workspace import Workspace


def import_samples(
    workspace: Workspace, progress: OnProgress = ignore_progress
) -> list[PatientResult]:
    """Adds those that are not in yet, and returns the samples' patients and no others."""
    installation()  # One message for a missing Tesseract, not one a file.
    done = import_paths(workspace, [sample_folder()], by_patient=True, progress=progress)
    if done.problems:
        raise done.problems[0][1]
    refresh_suggestions(workspace, progress)
    samples = {sha256(file.read_bytes()) for file in sample_folder().glob("*/*.pdf")}
    patients = (
        p for p in patient_results(workspace) if any(r.sha256 in samples for r in p.reports)
    )
    return sorted(patients, key=lambda patient: patient.label)
