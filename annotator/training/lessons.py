"""A case as the transformer learns from it: windows of word pieces, and the targets for them."""

from math import isnan

import torch
from msgspec import Struct
from torch import Tensor, nn

from annotator.domain.fields import LEARNED_FIELDS, Field
from annotator.suggesting.decide.reportability import NO, YES
from annotator.suggesting.judge.network import QUANTITY_TAG, REPORTABLE, STATUS
from annotator.suggesting.judge.passages import choose_passages
from annotator.suggesting.judge.reader import places_of
from annotator.suggesting.judge.windows import Windows
from annotator.suggesting.model import Model
from annotator.suggesting.propose.sites import organ_of
from annotator.training.examples import Case, Example, mention_targets
from annotator.vocabulary.catalogue import Catalogue

_TAG_WEIGHTS = {
    Field.SITE: 0.25, Field.HISTOLOGY: 0.25, Field.LATERALITY: 0.2, Field.GRADE: 0.3,
    Field.TUMOR_SIZE: 0.6,
}  # fmt: skip
_HEAD_WEIGHT = 0.4
_QUANTITY_WEIGHT = 0.03


class TagTarget(Struct):
    """For the mean of one tag over a mention's words."""

    places: list[tuple[int, int]]
    tag: int
    value: float
    weight: float


class HeadTarget(Struct):
    """For a head max-pooled over some windows: a report's, or a whole patient's."""

    head: str
    windows: range
    right: list[int]
    weight: float


class Lesson(Struct):
    windows: list[list[int]] = []
    tags: list[TagTarget] = []
    heads: list[HeadTarget] = []
    states: list[Tensor] = []  # The frozen layers' output for each window, once cached.

    @property
    def length(self) -> int:
        return sum(map(len, self.windows))


def lesson_from(case: Case, model: Model, catalogue: Catalogue, quantities: bool = False) -> Lesson:
    """With `quantities`, every measurement that the patterns find is a target too."""
    lesson, classes = Lesson(), model.network.classes
    for example in case.examples:
        windows = model.cutter.cut(choose_passages(example.proposal))
        first = len(lesson.windows)
        lesson.windows += windows.pieces
        tags = _tag_targets(example, windows, catalogue) + (
            _quantities(example, windows) if quantities else []
        )
        for target in tags:
            target.places = [(first + window, piece) for window, piece in target.places]
        lesson.tags += tags
        for head, codes in _head_labels(example, classes).items():
            if right := [n for n, code in enumerate(classes[head]) if code in codes]:
                own = range(first, len(lesson.windows))
                lesson.heads.append(HeadTarget(head, own, right, _HEAD_WEIGHT * example.weight))
    if case.status and case.examples:
        right = [classes[STATUS].index(case.status)]
        lesson.heads.append(
            HeadTarget(STATUS, range(len(lesson.windows)), right, case.examples[0].weight)
        )
    return lesson


def _tag_targets(example: Example, windows: Windows, catalogue: Catalogue) -> list[TagTarget]:
    targets = []
    for mention, values in zip(
        example.proposal.all_mentions(), mention_targets(example, catalogue, example.anchors)
    ):
        if places := places_of(mention, windows):
            tag, weight = 2 * LEARNED_FIELDS.index(mention.field), _TAG_WEIGHTS[mention.field]
            targets += [
                TagTarget(places, tag + offset, value, weight * example.weight)
                for offset, value in enumerate(values)
                if not isnan(value)
            ]
    return targets


def _quantities(example: Example, windows: Windows) -> list[TagTarget]:
    proposal = example.proposal
    measured = {p for mention in proposal.mentions[Field.TUMOR_SIZE] for p in mention.positions}
    return [
        TagTarget([place], QUANTITY_TAG, float(position in measured), _QUANTITY_WEIGHT)
        for position, place in windows.places.items()
        if position in measured or proposal.words.forms[position][0].isdigit()
    ]


def _head_labels(example: Example, classes: dict[str, list[str]]) -> dict[str, tuple[str, ...]]:
    labels = {field.value: codes for field, codes in example.codes.items() if field in classes}
    if example.coarse and Field.SITE in labels:
        organs = set(map(organ_of, labels[Field.SITE]))
        labels[Field.SITE] = tuple(site for site in classes[Field.SITE] if organ_of(site) in organs)
    if example.reportable is not None:
        labels[REPORTABLE] = (YES if example.reportable else NO,)
    return labels


def lessons_loss(lessons: list[Lesson], tags: Tensor, heads: dict[str, Tensor]) -> Tensor:
    """`tags` and `heads` are the network's output for the lessons' windows, in order."""
    places: list[tuple[int, int, int, int]] = []
    targets: list[tuple[float, float, int]] = []
    total, first = tags.sum() * 0, 0
    for lesson in lessons:
        for target in lesson.tags:
            places += [(len(targets), first + w, piece, target.tag) for w, piece in target.places]
            targets.append((target.value, target.weight, len(target.places)))
        for wanted in lesson.heads:
            pooled = heads[wanted.head][
                first + wanted.windows.start : first + wanted.windows.stop
            ].amax(0)
            total = total + wanted.weight * (
                pooled.logsumexp(0) - pooled[wanted.right].logsumexp(0)
            )
        first += len(lesson.windows)
    if targets:
        owner, window, piece, tag = torch.tensor(places, device=tags.device).T
        values, weights, counts = torch.tensor(targets, device=tags.device).T
        means = torch.zeros_like(values).index_add(0, owner, tags[window, piece, tag]) / counts
        total = total + nn.functional.binary_cross_entropy_with_logits(
            means, values, weights, reduction="sum"
        )
    return total
