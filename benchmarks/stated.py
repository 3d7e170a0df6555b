"""Accuracy and calibration of the procedure, stage and node counts, on model-labelled reports.

python -m benchmarks.stated CORPUS train|dev

Each report was labelled from its passages about these fields, as a wide keyword search finds them.
A label lists the values that a careful coder could give, with null for "not stated". A field that
the text leaves undecidable has no label. `train` also prints the record that confidences come from.
"""

import argparse
from collections import defaultdict
from pathlib import Path
from time import process_time
from types import SimpleNamespace

import numpy as np

from annotator.bundled import bundled
from annotator.domain.reading import Reading
from annotator.suggesting.stated import findings
from annotator.suggesting.stated.finding import Kind
from annotator.suggesting.suggester import Suggester
from annotator.suggesting.words import Words
from annotator.training.corpus import read_rows
from benchmarks.calibration import binned

LABELS = {
    "train": bundled("resources") / "training" / "tcga_stated.jsonl",
    "dev": Path(__file__).with_name("stated_dev.jsonl"),
}


def answers_on(corpus, split):
    """Each labelled field's answer, and the mean time for a report in milliseconds."""
    texts = {row["id"]: row["texts"] for row in read_rows(corpus / f"{split}.jsonl.gz")}
    suggester, answers, seconds = Suggester(), [], []
    for labels in read_rows(LABELS[split]):
        text = texts[labels["id"]][labels["ocr"]]
        sections = suggester._sections(Words(text), Reading(text))
        started = process_time()
        found = findings(text, sections)
        seconds.append(process_time() - started)
        answers += [
            SimpleNamespace(
                field=field,
                kind=finding.kind,
                right=finding.value in labels[field],
                stated=None not in labels[field],
                confidence=finding.suggested().confidence,
            )
            for field, finding in found.items()
            if field in labels
        ]
    return answers, 1000 * np.mean(seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("split", choices=LABELS)
    arguments = parser.parse_args()
    answers, milliseconds = answers_on(arguments.corpus, arguments.split)
    groups = defaultdict(list)
    for answer in answers:
        groups[answer.field.value].append(answer)
    print("field, labels, accuracy, stated, accuracy where stated, calibration error")
    for name, own in (groups | {"all": answers}).items():
        confidence, right, count = binned(own).T
        stated = [answer.right for answer in own if answer.stated]
        print(
            f"{name}, {len(own)}, {np.average(right, weights=count):.3f}, {len(stated)}, "
            f"{np.mean(stated):.3f}, {np.average(abs(confidence - right), weights=count):.3f}"
        )
    print(f"{milliseconds:.2f} ms a report")
    if arguments.split == "train":
        for kind in Kind:
            rights = [answer.right for answer in answers if answer.kind is kind]
            print(f"Kind.{kind.name}: ({sum(rights)}, {len(rights)}),")


if __name__ == "__main__":
    main()
