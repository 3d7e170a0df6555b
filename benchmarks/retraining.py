"""Retraining on real reports: time and memory, house rules, the gate, and learning curves.

python -m benchmarks.retraining CORPUS [small large site histology sizes shuffled curves]

A simulated coder confirms the bundled model's suggestions on dev reports, except where a house
rule applies. Forgetting is measured against the labels of the coded dev reports, which are never
among those retrained on. In the curves, the registry is TCGA itself, with the codes that it
recorded for each patient. No model is kept.
"""

import argparse
import random
import resource
import time
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from annotator.domain.fields import LEARNED_FIELDS, Field
from annotator.domain.labels import LabelledCase, LabelledReport, Labels, TumourLabels
from annotator.domain.learning_order import learning_ranks, main_site
from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.domain.models import RetrainSettings
from annotator.domain.reading import Reading
from annotator.domain.suggestion import Suggestion
from annotator.domain.text import SectionKind
from annotator.jobs.background import run_in_background
from annotator.suggesting.propose.sites import organ_of
from annotator.suggesting.suggester import Suggester
from annotator.training.answers import answers_of, marked
from annotator.training.estimate import expected_seconds
from annotator.training.examples import case_from
from annotator.training.experiments.our_model import OurModel
from benchmarks.dev_reports import dev_coded_cases, dev_rows

LABELLED, TOUCHED_AMONG_THEM, UNSEEN = 200, 24, 40
CURVE_SEEDS, CURVE_LABELS, CURVE_TESTED = 3, (20, 40, 80), 250


class Report(NamedTuple):
    name: str
    text: str
    suggestion: Suggestion

    def labelled(self, labels):
        return LabelledCase(self.name, (LabelledReport(self.name, self.text, labels),))

    @property
    def accepted(self):
        found = self.suggestion
        tumours = [TumourLabels({f: t.code(f) for f in LEARNED_FIELDS}) for t in found.tumours[:1]]
        return Labels(found.reportable, tuple(tumours), found.sizes)


class Corpus:
    """With the bundled model's one reading of each report."""

    def __init__(self, folder):
        self.rows, self.coded, self.old = dev_rows(folder), dev_coded_cases(folder), Suggester()

    @cached_property
    def pool(self):
        names = sorted(self.rows.keys() - {case.examples[0].id for case in self.coded})
        random.Random(0).shuffle(names)
        texts = [next(iter(self.rows[name]["texts"].values())) for name in names]
        found = self.old.suggest([Reading(text) for text in texts])
        return [Report(*parts) for parts in zip(names, texts, found)]

    @cached_property
    def coded_answers(self):
        return answers_of(self.old, self.coded)

    def old_answers(self, cases):
        found = {report.name: [report.suggestion] for report in self.pool}
        return [answer for case in cases for answer in marked(self.old, case, found[case.patient])]


def recoding(field, organ, old, new):
    def rule(report):
        labels = report.accepted
        values = labels.tumours[0].values if labels.tumours else {}
        if organ_of(values.get(Field.SITE) or "") != organ or values[field] not in old:
            return labels
        return replace(labels, tumours=(TumourLabels(values | {field: new}),))

    return rule


def no_gross_sizes(report):
    found = report.suggestion
    gross = [section for section in found.sections if section.kind is SectionKind.GROSS]
    kept = tuple(size for size in found.sizes if not any(map(size.overlaps, gross)))
    return replace(report.accepted, sizes=kept)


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


def retrained(cases):
    """In a new process, as the application does it, so that starting it is timed too."""
    started, before, promises = time.perf_counter(), children_seconds(), {}

    def note_promise(step):
        if step.seconds_left is not None:
            end = time.perf_counter() - started + step.seconds_left
            promises.setdefault(int(4 * step.done / step.total), round(end))

    arguments = None, cases, RetrainSettings(), LocalVocabulary()
    result = run_in_background(
        "annotator.training.retrain:retrain", *arguments, progress=note_promise
    )
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024**2
    print(
        f"  {len(cases)} reports: {time.perf_counter() - started:.0f} s, "
        f"{children_seconds() - before:.0f} CPU s, peak so far {peak:.2f} GB. "
        f"Estimated at {expected_seconds(len(cases)):.0f} s; by quarters {[*promises.values()][:4]}"
    )
    gate = result.manifest.comparison
    print(f"  Gate: {gate.verdict}. {gate.explanation}")
    print(f"  Disputed labels: {len(result.disputed)}", flush=True)
    return result.files


def children_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def accuracies(answers):
    fields = dict.fromkeys(answer.field for answer in answers)
    return {field: np.mean([a.right for a in answers if a.field == field]) for field in fields}


def timing(corpus, count):
    """Past the pool's size, reports are used twice."""
    print("Time and memory")
    reports = [r._replace(name=str(n)) for n, r in enumerate((corpus.pool * 2)[:count])]
    retrained([report.labelled(no_gross_sizes(report)) for report in reports])


def house_rule(corpus, title, rule, field, organ):
    print(f"House rule: {title}")
    touched, others = [], []
    for report in corpus.pool:
        (others if rule(report) == report.accepted else touched).append(report)
    usual = LABELLED * len(touched) // len(corpus.pool)
    count = max(min(TOUCHED_AMONG_THEM, len(touched) // 2), usual)
    labelled = touched[:count] + others[: LABELLED - count]
    new = Suggester(retrained([report.labelled(rule(report)) for report in labelled]))

    unseen = [case_from(r.labelled(rule(r))) for r in touched[count : count + UNSEEN]]
    before, after = (
        sum(not answer.right for answer in answers if answer.field == field)
        for answers in (corpus.old_answers(unseen), answers_of(new, unseen))
    )
    print(f"  It touched {count}. Errors on {len(unseen)} unseen ones: {before}, then {after}")
    elsewhere = [c for c in corpus.coded if organ_of(c.examples[0].code(Field.SITE)) != organ]
    names = {case.examples[0].id for case in elsewhere}
    before = accuracies([answer for answer in corpus.coded_answers if answer.report_id in names])
    after = accuracies(answers_of(new, elsewhere))
    changes = [f"{f} {after[f] - before[f]:+.3f}" for f in before if organ or f != field]
    print(f"  On {len(elsewhere)} others:", ", ".join(changes), flush=True)


def shuffled(corpus):
    print("Each report with the next one's codes")
    moved = [replace(report.accepted, sizes=None) for report in corpus.pool[1:]]
    retrained([report.labelled(labels) for report, labels in zip(corpus.pool[:100], moved)])


def curves(corpus):
    """Each seed draws its own test reports, and the rest are the worklist. That is sorted once,
    by the bundled model's score. Every point is a whole refit, with nobody held back."""

    def as_recorded(report):
        row = corpus.rows[report.name]
        values = {Field.SITE: row["tcga_site"], Field.HISTOLOGY: row["histology"]}
        return report.labelled(Labels(tumours=(TumourLabels(values),)))

    def score(answers):
        return np.mean([answer.right for answer in answers])

    print(f"Accuracy of site and histology, after 0 and {CURVE_LABELS} labels")
    model, scores = OurModel(LocalVocabulary()), {"random": [], "learn most": []}
    for seed in range(CURVE_SEEDS):
        drawn = random.Random(seed).sample(corpus.pool, len(corpus.pool))
        tested = [case_from(as_recorded(report)) for report in drawn[:CURVE_TESTED]]
        worklist = drawn[CURVE_TESTED:]
        found = {10_000 * seed + n: report.suggestion for n, report in enumerate(worklist)}
        ranks = learning_ranks(found, map(main_site, found.values()))
        ranked = [report for _, report in sorted(zip(ranks.values(), worklist))]
        for order, reports in zip(scores, (worklist, ranked)):
            curve = [score(corpus.old_answers(tested))]
            for count in CURVE_LABELS:
                cases = [as_recorded(report) for report in reports[:count]]
                curve.append(score(answers_of(model.refitted(cases, seed, lambda _: None), tested)))
            scores[order].append(curve)
            print(f"  Seed {seed}, {order}: {np.round(curve, 3)}", flush=True)
    for order, found in scores.items():
        print(f"  Mean, {order}: {np.mean(found, axis=0).round(3)}")


CASES = {
    "small": lambda corpus: timing(corpus, LABELLED),
    **{name: lambda corpus, rule=rule: house_rule(corpus, *rule) for name, rule in RULES.items()},
    "shuffled": shuffled,
    "large": lambda corpus: timing(corpus, 10 * LABELLED),
    "curves": curves,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("cases", nargs="*", default=CASES)
    options = parser.parse_args()
    chosen, corpus = [CASES[name] for name in options.cases], Corpus(options.corpus)
    print(f"Model {corpus.old.version}")
    for run in chosen:
        run(corpus)


if __name__ == "__main__":
    main()
