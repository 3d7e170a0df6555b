"""Finds where a registry's labels overrule ours, and takes those labels off the built-in cases.

Otherwise replay would teach the old rule back, and the gate would call the new one forgetting.
"""

from collections import Counter, defaultdict
from copy import deepcopy

from msgspec import Struct

from annotator.domain.fields import Field
from annotator.suggesting.decide.reportability import NO, YES
from annotator.suggesting.decide.support import scaled_logit
from annotator.suggesting.judge.network import REPORTABLE
from annotator.suggesting.judge.skim import skim
from annotator.suggesting.model import SECTIONS, SIZES, Model
from annotator.suggesting.propose.proposal import Proposer
from annotator.suggesting.propose.sites import organ_of
from annotator.training.answers import STATUS_FIELD, Answer
from annotator.training.examples import Case, Example, examples_of, is_lesion_size
from annotator.training.fit_votes import LOOSE_SKIM, fit_skim

_LEAST_CORRECTIONS = 3
_LEAST_SHARE = 0.5  # Of one answer's uses, changed to one and the same other answer.
_CHANGED_MIND = 0.25  # In scaled logits, so that a sure answer can be seen to waver too.


class HouseRule(Struct, frozen=True):
    """An answer of ours that the registry's labels keep changing to one and the same other."""

    field: str
    organ: str  # Blank is any, or unknown.
    ours: str
    theirs: str
    reports: int

    def explains(self, answer: Answer) -> bool:
        setting = (self.field, self.organ, self.ours)
        return _setting(answer) == setting and answer.label == self.theirs


def _setting(answer: Answer) -> tuple[str, str, str]:
    organ = organ_of(answer.given) if answer.field == Field.SITE else answer.organ
    return answer.field, organ, answer.given


def house_rules(answers: list[Answer]) -> list[HouseRule]:
    """`answers` are the starting model's, to the registry's own cases. The commonest is first."""
    labels: dict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    for answer in answers:
        if answer.field not in (SIZES, SECTIONS):
            counts = labels[_setting(answer)]
            counts[answer.given if answer.right else answer.label] += 1
    rules = []
    for (field, organ, ours), counts in labels.items():
        theirs, count = counts.most_common(1)[0]
        if theirs != ours and count >= max(_LEAST_CORRECTIONS, _LEAST_SHARE * counts.total()):
            rules.append(HouseRule(field, organ, ours, theirs, count))
    return sorted(rules, key=lambda rule: -rule.reports)


def drop_overruled(
    built_in: list[Case], own: list[Case], rules: list[HouseRule], model: Model, proposer: Proposer
) -> None:
    overruled = {(rule.field, rule.organ, rule.ours) for rule in rules}
    for case in built_in:
        if any((STATUS_FIELD, organ, case.status) in overruled for organ in ("", "C18")):
            case.status = None
        for example in case.examples:
            organs = ("", example.organ)
            if any((REPORTABLE, o, YES if example.reportable else NO) in overruled for o in organs):
                example.reportable = None
            example.codes = {
                field: labels
                for field, labels in example.codes.items()
                if not any((field, organ, labels[0]) in overruled for organ in organs)
            }
    _drop_overruled_sizes(examples_of(built_in), examples_of(own), model, proposer)


def _drop_overruled_sizes(
    built_in: list[Example], own: list[Example], model: Model, proposer: Proposer
) -> None:
    """Where a skim that has learned only the registry's labels turns against a built-in one."""
    if not (own := [example for example in own if example.sizes is not None]):
        return
    house = deepcopy(model.skim_votes)
    fit_skim(house, own, proposer.catalogue, LOOSE_SKIM)
    for example in built_in:
        mentions, doubts = example.proposal.mentions[Field.TUMOR_SIZE], []
        for votes in (model.skim_votes, house):
            skim(example.proposal, votes)
            doubts.append(
                [scaled_logit(abs(m.skim_about - is_lesion_size(m, example))) for m in mentions]
            )
        if any(after - before > _CHANGED_MIND for before, after in zip(*doubts)):
            example.sizes = None
            example.codes.pop(Field.TUMOR_SIZE, None)
