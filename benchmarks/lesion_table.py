"""Scores the lesion table alone, with no model, on the project's own fictional patients.

    python benchmarks/lesion_table.py [--patients 500]

The rules were developed on these texts, so the figures guard against regressions and show the
cost of OCR damage. They do not estimate accuracy on other hospitals' reports.
"""

import argparse
from random import Random

from sklearn.metrics import f1_score

from annotator.domain.colorectal import Status
from annotator.domain.colorectal_rules import status_of
from annotator.suggesting.colorectal import lesion_table
from annotator.suggesting.sections import find_sections
from annotator.training.fictional.colorectal import (
    colorectal_episodes,
    written_colorectal_episodes,
)
from annotator.training.fictional.colorectal.written import LabelledEpisode
from annotator.training.fictional.ocr_damage import damage

SCORED = [status.value for status in Status if status is not Status.UNDETERMINED]


def score(episodes: list[LabelledEpisode], damaged: bool, tagged: bool) -> str:
    rng = Random(0)
    wanted, given, sizes = [], [], []
    for episode in episodes:
        reports = [damage(report, rng) if damaged else report for report in episode.case.reports]
        read = [(r.text, find_sections(r.text), tagged and r.labels.sizes or ()) for r in reports]
        found = status_of(lesion_table(read))
        wanted.append(str(episode.case.status))
        given.append(found.code.value)
        if episode.case.status is not Status.UNDETERMINED:
            sizes.append(found.index_lesion_mm == episode.index_lesion_mm)
    macro = f1_score(wanted, given, labels=SCORED, average="macro")
    return f"macro-F1 {macro:.3f}  index lesion size {sum(sizes) / len(sizes):.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patients", type=int, default=500, help="how many to draw")
    count = parser.parse_args().patients
    sets = {
        "written": written_colorectal_episodes(),
        "drawn": colorectal_episodes(count, 100),
        "drawn, held-out phrases": colorectal_episodes(count, 100, held_out=True),
    }
    for name, episodes in sets.items():
        print(f"{name} ({len(episodes)} patients)")
        print("  labelled sizes              ", score(episodes, damaged=False, tagged=True))
        print("  sizes by rule               ", score(episodes, damaged=False, tagged=False))
        print("  labelled sizes, OCR damage  ", score(episodes, damaged=True, tagged=True))


if __name__ == "__main__":
    main()
