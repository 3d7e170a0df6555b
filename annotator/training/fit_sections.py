"""Fits the section decider, from labelled sections and from the lines just under clear headings."""

from collections import Counter
from copy import deepcopy

import numpy as np
import torch
from torch import Tensor, nn

from annotator.domain.text import SectionKind
from annotator.suggesting.decide.combiner import Combiner
from annotator.suggesting.decide.sections import KINDS, SECTION_FEATURES, Lines
from annotator.suggesting.judge.word_votes import WordVotes
from annotator.suggesting.model import SECTIONS, Model
from annotator.training.examples import Example
from annotator.training.fit_combiner import FRESH, REFIT, minimise
from annotator.training.fit_votes import fit_classes

_TRUSTED_CHARACTERS = {SectionKind.GROSS: 700, SectionKind.HISTORY: 100, SectionKind.OTHER: 120}
_TRUSTED_OTHERWISE = 280
_HEADING_WEIGHT = 0.1
_OTHER_WEIGHT = 0.25  # Findings taken for paperwork cost more than the reverse.
_MOST_LINES_FOR_COMBINER = 4  # Of one labelled section.

LineLabels = dict[int, tuple[int, float]]
"""A line's kind and its weight."""


def fit_sections(model: Model, reports: list[tuple[Example, Lines]]) -> None:
    fresh = SECTIONS not in model.combiners
    labelled = [
        (lines, _labelled_lines(example, lines), _headed_lines(lines) if fresh else {})
        for example, lines in reports
        if lines.ranges and (fresh or example.sections)
    ]
    if not labelled:
        return
    if fresh:
        model.combiners[SECTIONS] = Combiner(SECTION_FEATURES)
    combiner = model.combiner(SECTIONS)
    rows, classes, weights = [], [], []
    for fold in (0, 1):
        votes = deepcopy(model.section_votes)
        _fit_words(votes, labelled[1 - fold :: 2])
        for lines, stated, headed in labelled[fold::2]:
            if stated:
                # Labels seldom say "other", so the headings stand in for that kind.
                others = {
                    n: label for n, label in headed.items() if KINDS[label[0]] is SectionKind.OTHER
                }
                chosen = others | stated
                features, tags = (
                    part.reshape(len(lines.ranges), len(KINDS), -1)
                    for part in lines.features(votes, combiner)
                )
                rows.append((features[list(chosen)], tags[list(chosen)]))
                classes += [kind for kind, _ in chosen.values()]
                weights += [weight for _, weight in chosen.values()]
    _fit_words(model.section_votes, labelled)
    if rows:
        features, tags = (torch.cat(part).flatten(0, 1) for part in zip(*rows))
        targets, scale = torch.tensor(classes), torch.tensor(weights)

        def loss() -> Tensor:
            scores = combiner(features, tags).reshape(-1, len(KINDS))
            return scale @ nn.functional.cross_entropy(scores, targets, reduction="none")

        minimise(combiner, loss, FRESH if fresh else REFIT)


def _fit_words(votes: WordVotes, labelled: list[tuple[Lines, LineLabels, LineLabels]]) -> None:
    merged = [(lines, headed | stated) for lines, stated, headed in labelled]
    if merged:
        features = np.vstack(
            [lines.word_features().numpy()[list(chosen)] for lines, chosen in merged]
        )
        labels = [label for _, chosen in merged for label in chosen.values()]
        fit_classes(
            votes, features, [kind for kind, _ in labels], [min(1, 4 * w) for _, w in labels]
        )


def _labelled_lines(example: Example, lines: Lines) -> LineLabels:
    """Each kind of section counts once in a report."""
    labels: LineLabels = {}
    sections, lengths = example.sections or (), Counter[SectionKind]()
    for section in sections:
        lengths[section.kind] += section.end - section.start
    for section in sections:
        weight = example.weight * (section.end - section.start) / lengths[section.kind]
        weight *= _OTHER_WEIGHT if section.kind is SectionKind.OTHER else 1
        within = range(lines.at(section.start), lines.at(section.end - 1) + 1)
        sampled = within[:: 1 + len(within) // _MOST_LINES_FOR_COMBINER]
        labels |= dict.fromkeys(sampled, (KINDS.index(section.kind), weight / len(sampled)))
    return labels


def _headed_lines(lines: Lines) -> LineLabels:
    labels = {}
    strong = [heading for heading in lines.headings if heading.strong]
    for line, (start, number) in enumerate(zip(lines.starts, lines.last_of(strong))):
        if number == 0:
            # A short stretch before the first of several headings is the letterhead.
            if len(strong) > 2 and strong[0].start < 400:
                labels[line] = (KINDS.index(SectionKind.OTHER), _HEADING_WEIGHT)
            continue
        heading = strong[number - 1]
        if start - heading.start < _TRUSTED_CHARACTERS.get(heading.kind, _TRUSTED_OTHERWISE):
            labels[line] = (KINDS.index(heading.kind), _HEADING_WEIGHT)
    return labels
