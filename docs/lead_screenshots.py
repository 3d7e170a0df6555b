"""Makes the lead guide's screenshots: python -m docs.lead_screenshots

The workspace is a simulated month of fictional reports, so its figures measure nothing.
"""

import random
from datetime import UTC, datetime, timedelta
from itertools import cycle
from unittest.mock import patch

from annotator.bundled import bundled
from annotator.domain.fields import Field
from annotator.domain.models import (
    ChangedAnswer,
    Comparison,
    FieldComparison,
    RetrainSettings,
    Verdict,
)
from annotator.domain.review import labels_of
from annotator.domain.worklist import TO_REVIEW, Query, State
from annotator.store import blind, bulk, views, worklist
from annotator.workflows.editing import with_value
from annotator.workflows.importing import import_paths
from docs.screenshots import empty_window, shoot
from tests.filling import add_reports
from tests.ui.forms import add_model, calm, confirm_as, keys, pick, recorded_model, run

CODERS = ("coder", "second coder", "third coder")
SLIPS = {"C50.4": "C50.8", "C34.1": "C34.9", "C18.7": "C19.9", "C50.1": "C50.9"}


def suggested(workspace, report_id, slip=False):
    labels = labels_of(workspace.run(views.report, report_id).suggestion)
    site = labels.tumours[0].values[Field.SITE]
    if slip and site not in SLIPS:
        return with_value(labels, 0, Field.HISTOLOGY, "8312/3")
    return with_value(labels, 0, Field.SITE, SLIPS[site]) if slip else labels


def simulate_a_month(workspace, rng):
    waiting = []
    for back in reversed(range(30)):
        day = datetime.now(UTC) - timedelta(back, minutes=5)
        if day.weekday() > 4:
            continue
        with patch("annotator.store.transaction.datetime") as clock:
            clock.now.side_effect = lambda _, day=day: day + timedelta(0, 0, clock.now.call_count)
            waiting += add_reports(workspace, rng.randint(8, 16) if waiting else 160, back)
            for _ in range(rng.randint(9, 15)):
                report_id = waiting.pop(0)
                labels = suggested(workspace, report_id, rng.random() < 0.12)
                seconds = rng.uniform(8, 20) + back * 0.7
                confirm_as(workspace, rng.choice(CODERS), report_id, labels, seconds=seconds)
            if back in (24, 17, 10):
                workspace.run(bulk.accept, 0.96, audit_share=0)
                waiting = [i for i in waiting if not workspace.run(views.report, i).decisions]


def code_twice(workspace, rng):
    # A blind report's suggestion is withheld, so the answers are taken first.
    answers = {
        report_id: [suggested(workspace, report_id, slip) for slip in (False, rng.random() < 0.1)]
        for report_id in workspace.run(worklist.ids, TO_REVIEW)
    }
    for report_id in workspace.run(blind.start_sample, 70, seed=1)[:62]:
        for coder, labels in zip(CODERS[1:], answers[report_id]):
            confirm_as(workspace, coder, report_id, labels)


def add_retrained_model(workspace):
    def measured(*rows):
        return tuple(FieldComparison(*row) for row in rows)

    comparison = Comparison(
        Verdict.BETTER,
        "7 of 50 held-back patients got better and 1 got worse.",
        measured(
            ("reportable", 52, 0.981, 0.981, 0, 0),
            ("site", 50, 0.84, 0.94, 0.02, 0.2),
            ("histology", 50, 0.92, 0.94, -0.04, 0.08),
            ("laterality", 50, 0.98, 0.98, 0, 0),
            ("tumor_size_mm", 44, 0.909, 0.932, -0.02, 0.07),
        ),
        measured(
            ("reportable", 120, 0.975, 0.975, 0, 0),
            ("site", 80, 0.925, 0.912, -0.04, 0.02),
            ("histology", 80, 0.912, 0.925, -0.02, 0.04),
            ("crc_status", 40, 0.95, 0.95, 0, 0),
        ),
    )
    changes = [
        ChangedAnswer(str(at), "site", new, old, new, True)
        for at, (old, new) in zip(range(1, 8), cycle(SLIPS.items()))
    ]
    changes.append(ChangedAnswer("9", "histology", "8310/3", "8310/3", "8312/3", False))
    now = datetime.now(UTC)
    facts = {"comparison": comparison, "created": now.isoformat(), "settings": RetrainSettings()}
    add_model(workspace, recorded_model(f"retrained-{now:%Y%m%d-%H%M%S}", changes=changes, **facts))


def add_disputed_sample(workspace):
    sample = bundled("resources") / "samples" / "sample-a" / "breast-lumpectomy.pdf"
    [report_id] = import_paths(workspace, [sample]).report_ids
    labels = suggested(workspace, report_id)
    other = with_value(with_value(labels, 0, Field.SITE, "C50.9"), 0, Field.TUMOR_SIZE, "25")
    workspace.run(blind.start_sample, 1, Query(report_ids=(report_id,)))
    confirm_as(workspace, CODERS[1], report_id, labels)
    confirm_as(workspace, CODERS[2], report_id, other)
    return report_id


def main():
    with empty_window() as window:
        workspace, rng = window.workspace, random.Random(0)
        simulate_a_month(workspace, rng)
        code_twice(workspace, rng)
        disputed = add_disputed_sample(workspace)
        window.settings.setValue("accept_threshold", 70.0)
        calm(window)

        for name, command in (
            ("retrain", "retrain"),
            ("export", "export"),
            ("bulk", "bulk_accept"),
        ):
            shoot(window, f"lead-{name}", run(window, command))
            keys(window, "Esc")
        add_retrained_model(workspace)
        run(window, "models")
        keys(window, "Up")
        shoot(window, "lead-models")
        run(window, "dashboard")
        shoot(window, "lead-dashboard")
        run(window, "double_coding")
        shoot(window, "lead-agreement")
        window.open_report(disputed)
        calm(window)
        run(window, "adjudicate")
        shoot(window, "lead-adjudicate")

        labels = workspace.folder / "cases 2024.csv"
        waiting = workspace.run(worklist.rows, Query(states=(State.TO_REVIEW,)), limit=12)
        rows = [f"{r.file};{r.site};{r.histology.replace('/', '')};Left;1,8;" for r in waiting]
        rows[2], rows[5] = rows[2].replace(";C", ";X"), rows[5].replace("report-", "scan-")
        labels.write_text("\n".join(["File;Primary Site;Morphology;Side;Size (cm);Remarks", *rows]))
        run(window, "import_labels")
        pick(window, labels)
        shoot(window, "lead-labels")
        window.set_theme("dark")
        run(window, "vocabulary").tabs.setCurrentIndex(1)
        shoot(window, "lead-reportability")


if __name__ == "__main__":
    main()
