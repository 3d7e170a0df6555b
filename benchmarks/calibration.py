"""The model card's calibration, reliability plot and ablation, on the coded dev reports.

python -m benchmarks.calibration CORPUS
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import average_precision_score

from annotator.bundled import bundled
from annotator.domain.fields import LEARNED_FIELDS, Field
from annotator.domain.text import SectionKind
from annotator.suggesting.decide.histology import outermost
from annotator.suggesting.judge.network import ABSENT
from annotator.suggesting.judge.skim import skim
from annotator.suggesting.propose.proposal import Proposer
from annotator.suggesting.propose.sites import organ_of
from annotator.suggesting.suggester import Suggester
from annotator.training.answers import answers_of
from annotator.training.examples import examples_of, mention_targets
from annotator.training.fitting import judge, prepare
from annotator.vocabulary.catalogue import default_catalogue
from benchmarks.dev_reports import dev_coded_cases

VOTES = {SectionKind.DIAGNOSIS: 4, SectionKind.SYNOPTIC: 4, SectionKind.COMMENT: 2}
JUDGES = {
    "skim": lambda m: (m.skim_about, m.skim_exact),
    "recurrent": lambda m: m.recurrent,
    "transformer": lambda m: m.transformer or (0, 0),
    "together": lambda m: (m.about, m.exact),
}


def binned(answers, bins=10):
    """(mean confidence, accuracy, count) for each tenth of the confidence scale."""
    groups = defaultdict(list)
    for answer in answers:
        groups[min(bins - 1, int(answer.confidence * bins))].append(
            (answer.confidence, answer.right)
        )
    return np.array([(*np.mean(groups[n], axis=0), len(groups[n])) for n in sorted(groups)])


def by_rules_alone(proposal, catalogue):
    """Affirmed mentions vote, weighted by section; the most specific code in the lead wins."""

    def tally(mentions, site=None):
        votes = Counter()
        for mention in mentions:
            if mention.affirmed and mention.cues.isdisjoint(("margin", "node", "in situ", "bare")):
                votes.update(dict.fromkeys(mention.codes_at(site), VOTES.get(mention.section, 1)))
        return votes

    sites = {
        c: n for c, n in tally(proposal.mentions[Field.SITE]).items() if c[:3] not in ("C76", "C77")
    }
    organs = Counter()
    for code, count in sites.items():
        organs[organ_of(code)] += count
    site = max(
        sites,
        key=lambda c: (organs[organ_of(c)], c[-2:] != ".9" or c[:3] in ("C19", "C20"), sites[c]),
        default="C80.9",
    )
    named = tally(outermost(proposal.mentions[Field.HISTOLOGY], site), site)
    histology = max(
        named,
        key=lambda c: (c[-1] == "3", len(catalogue.broader(c)) > 1, named[c]),
        default="8000/3",
    )
    sides, grades = (tally(proposal.mentions[f]) for f in (Field.LATERALITY, Field.GRADE))
    side = max(sides, key=sides.get, default="9") if catalogue.is_paired(site) else "0"
    return dict(
        zip(LEARNED_FIELDS, (site, histology, side, max(grades, key=grades.get, default=ABSENT)))
    )


def compare_judges(examples, catalogue):
    """On whether a measurement is a lesion's size, and whether a term gives the very code."""
    print("average precision of mentions", *JUDGES, sep=", ")
    for field, column in ((Field.SITE, 1), (Field.HISTOLOGY, 1), (Field.TUMOR_SIZE, 0)):
        labelled = {
            mention: target[column]
            for e in examples
            for mention, target in zip(e.proposal.all_mentions(), mention_targets(e, catalogue, []))
            if mention.field is field and not np.isnan(target[column])
        }
        scores = ([score(m)[column] for m in labelled] for score in JUDGES.values())
        figures = (average_precision_score(list(labelled.values()), own) for own in scores)
        print(field.value, *(f"{figure:.3f}" for figure in figures), sep=", ")


def plot(curves, path):
    figure = Figure(figsize=(5.2, 4.4), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="0.7", linewidth=1)
    for (field, points), marker in zip(curves.items(), "os^Dv"):
        points = points[points[:, 2] >= 5]
        axes.scatter(*points.T[:2], s=12 + points[:, 2], marker=marker, alpha=0.7, label=field)
    axes.set(
        xlabel="Confidence", ylabel="Share right", title="Bins of 5 reports or more, sized by count"
    )
    axes.legend(markerscale=0.6, loc="lower right")
    figure.savefig(path, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    cases, suggester = dev_coded_cases(parser.parse_args().corpus), Suggester()
    answers, examples, model = answers_of(suggester, cases), examples_of(cases), suggester.model
    proposer = Proposer(default_catalogue())
    prepare(model, examples, proposer, learn_sections=False)
    for example in examples:
        skim(example.proposal, model.skim_votes)
    judge(model, model.network, examples, lambda _pieces: None)
    ruled = [by_rules_alone(example.proposal, proposer.catalogue) for example in examples]
    curves = {}
    print("field, rules alone, transformer alone, both, calibration error")
    for field in LEARNED_FIELDS:
        own = [answer for answer in answers if answer.field == field]
        confidence, right, count = (points := binned(own)).T
        curves[field.value], alone = points, ["-", "-"]
        if field is not Field.TUMOR_SIZE:
            guesses = (
                [r[field] for r in ruled],
                [next(iter(e.proposal.heads[field])) for e in examples],
            )
            alone = [
                f"{np.mean([g in e.codes[field] for g, e in zip(own, examples)]):.3f}"
                for own in guesses
            ]
        error = np.average(abs(confidence - right), weights=count)
        print(
            field.value, *alone, f"{np.average(right, weights=count):.3f}", f"{error:.3f}", sep=", "
        )
    compare_judges(examples, proposer.catalogue)
    plot(curves, bundled("models") / "reliability.png")


if __name__ == "__main__":
    main()
