"""Streams the workspace's results and its audit trail, a few at a time."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from annotator.domain.results import PatientResult
from annotator.domain.review import HistoryEntry
from annotator.domain.worklist import Query
from annotator.store import history, results
from annotator.store.transaction import chunks
from annotator.store.worklist import EVERYTHING
from annotator.workflows.workspace import Workspace


def patient_results(
    workspace: Workspace,
    query: Query = EVERYTHING,
    text: bool = False,
    changed_since_export: str = "",
) -> Iterator[PatientResult]:
    """`changed_since_export` names a kind of export, as given to `results.record_export`."""
    selected = workspace.run(results.selection, query, changed_since_export)
    by_patient = (list(pairs) for _, pairs in groupby(selected, itemgetter(0)))
    for patients in chunks(by_patient, 250):
        yield from workspace.run(
            results.of_patients, [p for pairs in patients for p in pairs], text
        )


def audit_trail(workspace: Workspace) -> Iterator[HistoryEntry]:
    """Oldest first."""
    after = 0
    while entries := workspace.run(history.page, after):
        yield from entries
        after = entries[-1].event_id
