"""Retraining on real reports: house rules, time and memory, the gate, and learning curves.

python -m benchmarks.retraining CORPUS [site] [histology] [sizes] [shuffled] [large] [curves]

A simulated coder confirms the bundled model's suggestions on dev reports, except where the house
rule applies. Forgetting is measured against the labels of the coded dev reports, which are never
among those retrained on. The curves use TCGA's case labels as the registry's. No model is kept.
"""

import argparse
import random
import resource
import time
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from annotator.domain.fields import LEARNED_FIELDS, Field
from annotator.domain.labels import LabelledCase, LabelledReport, Labels, TumourLabels
from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.domain.models import RetrainSettings
from annotator.domain.reading import Reading
from annotator.domain.text import SectionKind
from annotator.jobs.background import run_in_background
from annotator.suggesting.model_files import bundled_files
from annotator.suggesting.propose.sites import organ_of
from annotator.suggesting.suggester import Suggester
from annotator.training.answers import answers_of
from annotator.training.examples import case_from
from benchmarks.dev_reports import dev_coded_cases, dev_rows

LABELLED, TOUCHED_AMONG_THEM, UNSEEN = 200, 24, 40


def recoding(field, organ, old, new):
    def rule(labels, _suggestion):
        values = labels.tumours[0].values if labels.tumours else {}
        if organ_of(values.get(Field.SITE) or "") != organ or values[field] not in old:
            return labels
        return replace(labels, tumours=(TumourLabels(values | {field: new}),))

    return rule


def no_gross_sizes(labels, suggestion):
    gross = [section for section in suggestion.sections if section.kind is SectionKind.GROSS]
    return replace(labels, sizes=tuple(s for s in labels.sizes if not any(map(s.overlaps, gross))))


RULES = {  # What it says, the rule, the field that it touches, and the organ.
    "site": (
        "caecum and hepatic flexure are C18.2",
        recoding(Field.SITE, "C18", ("C18.0", "C18.3"), "C18.2"),
        "site",
        "C18",
    ),
    "histology": (
        "colorectal adenocarcinoma is 8144/3",
        recoding(Field.HISTOLOGY, "C18", ("8140/3",), "8144/3"),
        "histology",
        "C18",
    ),
    "sizes": ("sizes in the gross description do not count", no_gross_sizes, "sizes", None),
}


def accepted(suggestion):
    tumours = [TumourLabels({f: t.code(f) for f in LEARNED_FIELDS}) for t in suggestion.tumours[:1]]
    return Labels(suggestion.reportable, tuple(tumours), suggestion.sizes)


def case(name, text, labels):
    return LabelledCase(name, (LabelledReport(name, text, labels),))


def retrained(cases):
    started = time.perf_counter()
    arguments = bundled_files(), cases, RetrainSettings(), LocalVocabulary()
    result = run_in_background("annotator.training.retrain:retrain", *arguments)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024**2
    gate = result.manifest.comparison
    print(
        f"  {len(cases)} reports: {time.perf_counter() - started:.0f} s, peak so far {peak:.1f} GB"
    )
    print(f"  Gate: {gate.verdict}. {gate.explanation}", flush=True)
    return Suggester(result.files)


def accuracies(suggester, cases):
    answers = answers_of(suggester, cases)
    fields = dict.fromkeys(answer.field for answer in answers)
    return {field: np.mean([a.right for a in answers if a.field == field]) for field in fields}


def house_rule(name, pool, coded, old):
    title, rule, field, organ = RULES[name]
    print(f"House rule: {title}")
    touched, others = [], []
    for report, text, suggestion in pool:
        labels = rule(accepted(suggestion), suggestion)
        (others if labels == accepted(suggestion) else touched).append(case(report, text, labels))
    count = max(min(TOUCHED_AMONG_THEM, len(touched) // 2), LABELLED * len(touched) // len(pool))
    new = retrained(touched[:count] + others[: LABELLED - count])
    unseen = [case_from(labelled) for labelled in touched[count : count + UNSEEN]]
    before, after = (1 - accuracies(model, unseen)[field] for model in (old, new))
    print(f"  It touched {count}. Errors on {len(unseen)} unseen ones: {before:.2f} to {after:.2f}")
    elsewhere = [c for c in coded if organ_of(c.examples[0].code(Field.SITE)) != organ]
    before, after = (accuracies(model, elsewhere) for model in (old, new))
    changes = [f"{f} {after[f] - before[f]:+.3f}" for f in before if organ or f != field]
    print(f"  On {len(elsewhere)} others:", ", ".join(changes), flush=True)


def curves(pool, rows, old):
    def by_case_labels(report, text, _suggestion):
        values = {Field.SITE: rows[report]["site"], Field.HISTOLOGY: rows[report]["histology"]}
        return case(report, text, Labels(True, (TumourLabels(values),)))

    def score(model):
        figures = accuracies(model, tested)
        return (figures["site"] + figures["histology"]) / 2

    tested, pool = [case_from(by_case_labels(*entry)) for entry in pool[:300]], pool[300:]
    print(f"Mean of site and histology with no labels: {score(old):.3f}")
    for order, entries in (
        ("random", pool),
        ("learn most", sorted(pool, key=lambda e: -e[2].learning_value)),
    ):
        for count in (30, 90):
            model = retrained([by_case_labels(*entry) for entry in entries[:count]])
            print(f"{order}, {count} labels: {score(model):.3f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("cases", nargs="*", default=[*RULES, "shuffled", "large", "curves"])
    options = parser.parse_args()
    rows, coded, old = dev_rows(options.corpus), dev_coded_cases(options.corpus), Suggester()
    names = sorted(rows.keys() - {c.examples[0].id for c in coded})
    random.Random(0).shuffle(names)
    texts = [next(iter(rows[name]["texts"].values())) for name in names]
    pool = list(zip(names, texts, old.suggest([Reading(text) for text in texts])))
    for name in options.cases:
        if name in RULES:
            house_rule(name, pool, coded, old)
        elif name == "shuffled":
            print("Each report with the next one's codes")
            moved = [replace(accepted(suggestion), sizes=None) for _, _, suggestion in pool[1:]]
            retrained([case(*entry[:2], labels) for entry, labels in zip(pool[:100], moved)])
        elif name == "large":
            print("Ten times as many, some reports twice")
            twice = enumerate((pool * 2)[: 10 * LABELLED])
            retrained([case(str(n), text, accepted(found)) for n, (_, text, found) in twice])
        else:
            curves(pool, rows, old)


if __name__ == "__main__":
    main()
