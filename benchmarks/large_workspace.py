"""Fills a large workspace with fictional reports, and times the store's answers on it.

python -m benchmarks.large_workspace FOLDER --reports 100000

The folder is kept, so that a second run, or another benchmark, need not fill it again.
"""

import argparse
import random
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

from annotator.domain.results import ImportedLabels
from annotator.domain.review import labels_of
from annotator.domain.worklist import TO_REVIEW, Order, Query, State
from annotator.store import (
    bulk,
    dashboard,
    models,
    patients,
    results,
    review,
    undo,
    views,
    worklist,
)
from annotator.workflows.workspace import Workspace
from tests.filling import add_files, varied_file

_STEP = 1000
_SENTENCES = [
    "The specimen is received in formalin and labelled with the patient's name.",
    "Sectioning shows a firm, tan-white, ill-defined lesion without necrosis.",
    "The margins are inked, and representative sections are submitted in six cassettes.",
    "Lymphovascular invasion is not identified.",
    "Immunohistochemical stains were performed, with appropriate controls.",
    "The remaining parenchyma is unremarkable.",
    "The findings were discussed with the requesting clinician.",
]


def fill(workspace: Workspace, reports: int, sentences: int = 40, confirmed: float = 0.5) -> None:
    """Up to `reports` in all, with the earliest share of them confirmed."""
    for start in range(workspace.run(worklist.count), reports, _STEP):
        rng = random.Random(start)
        files = [
            varied_file(
                rng,
                " ".join(rng.choices(_SENTENCES, k=sentences)) + f" Block x{rng.randrange(5000)}.",
                layout=sentences > 0,
            )
            for _ in range(min(_STEP, reports - start))
        ]
        ids = add_files(workspace, files)[: max(0, round(confirmed * reports) - start)]
        labels = [ImportedLabels(i, labels_of(f.suggestions[0])) for i, f in zip(ids, files)]
        workspace.run(results.apply_labels, labels)
        print(f"\rFilled {start + len(files):,}", end="", file=sys.stderr)
    print(file=sys.stderr)


def _cases(workspace: Workspace) -> dict[str, Callable[[], object]]:
    run, total = workspace.run, workspace.run(worklist.count)

    def listing(query: Query, offset: int = 0) -> Callable[[], object]:
        return lambda: (run(worklist.count, query), run(worklist.rows, query, offset))

    def confirm_and_next() -> None:
        report_id = run(worklist.next_report)
        view = run(views.report, report_id)
        run(review.confirm_codes, view.id, view.shown, view.seen, 5)

    learn_most = Query(TO_REVIEW.states, order=Order.LEARN_MOST)
    return {
        "Confirm, and load the next report": confirm_and_next,
        "Undo": lambda: run(undo.undo),
        "Next in learn-most order": lambda: run(worklist.next_report, learn_most, total, False),
        "Counts by state": lambda: run(worklist.counts),
        "To review": listing(TO_REVIEW),
        "To review, learn most": listing(learn_most),
        "All, by date, from the middle": listing(Query(order=Order.DATE), total // 2),
        "Site and confidence": listing(
            Query(site="C50", max_confidence=0.7, order=Order.CONFIDENCE)
        ),
        "Coder and state": listing(Query((State.CONFIRMED,), coder=workspace.coder)),
        "Search, rare word": listing(Query(text="x1234")),
        "Search, word in every report": listing(Query(text="specimen")),
        "Search, three words": listing(Query(text="invasive lobular carc")),
        "Search, common phrase": listing(Query(text='"not identified"')),
        "Search, code": listing(Query(text="8140/3")),
        "Counts by state, searching": lambda: run(worklist.counts, Query(text="specimen")),
        "Row of a report": lambda: run(worklist.position, learn_most, total),
        "Filter choices": lambda: run(worklist.choices),
        "Find a patient": lambda: run(patients.find, "12345"),
        "New labels": lambda: run(models.labels_since_retraining),
        "Bulk preview": lambda: run(bulk.preview, 0.9),
        "Dashboard": lambda: run(dashboard.figures),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--reports", type=int, default=100_000)
    options = parser.parse_args()
    with Workspace.open(options.folder) as workspace:
        fill(workspace, options.reports)
    with Workspace.open(options.folder) as workspace:
        size = workspace.files.database.stat().st_size / 1e6
        print(f"{workspace.run(worklist.count):,} reports, {size:,.0f} MB")
        print(f"{'':36}{'first':>8}{'median':>8} ms")
        for name, case in _cases(workspace).items():
            times = []
            for _ in range(7):
                started = time.perf_counter()
                case()
                times.append(1000 * (time.perf_counter() - started))
            print(f"{name:36}{times[0]:8.0f}{statistics.median(times):8.0f}")


if __name__ == "__main__":
    main()
