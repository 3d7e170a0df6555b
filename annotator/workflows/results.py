"""Streams the workspace's results and its audit trail, a few at a time."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from annotator.domain.results import PatientResult
from annotator.domain.review import HistoryEntry
from annotator.domain.worklist import Query
from annotator.store import history, results, transfers
from annotator.store.transaction import chunks
from annotator.store.worklist import EVERYTHING
from annotator.workflows.workspace import Workspace


def patient_results(
    workspace: Workspace, query: Query = EVERYTHING, text: bool = False
) -> Iterator[PatientResult]:
    selected = zip(*workspace.run(transfers.selected, transfers.Selection(query)))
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
