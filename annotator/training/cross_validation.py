"""What a retrained model would say of the patients that it learned from, had it not seen them."""

from collections import defaultdict
from collections.abc import Callable

from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.domain.models import ModelFiles
from annotator.suggesting.propose.proposal import Proposer
from annotator.suggesting.suggester import Suggester
from annotator.training.answers import Answer, decided_answers
from annotator.training.examples import Case
from annotator.training.fit_deciders import fit_deciders
from annotator.training.refit import Refitted
from annotator.vocabulary.catalogue import Catalogue

_FOLDS = 3


def cross_validated_answers(
    start: ModelFiles, refitted: Refitted, vocabulary: LocalVocabulary, done: Callable[[], None]
) -> list[Answer]:
    """The judges' scores are already of that kind, so only the deciders are fitted again."""
    proposer, folds = Proposer(Catalogue(vocabulary)), _folds(refitted)
    answers: dict[Case, list[Answer]] = {}
    for fold in set(folds.values()):
        suggester = Suggester(start, vocabulary)
        learned = [case for case in refitted.own if folds[case.patient] != fold]
        fit_deciders(suggester.model, learned + refitted.replay, proposer)
        for case in refitted.own:
            if folds[case.patient] == fold:
                answers[case] = decided_answers(suggester, case)
                done()
    return [answer for case in refitted.own for answer in answers[case]]


def _folds(refitted: Refitted) -> dict[str, int]:
    """Patients with like corrections are dealt out in turn, so each fold can learn a rare rule."""
    corrections: dict[str, list[tuple[bool, str, str, str]]] = defaultdict(list)
    for a in refitted.starting_answers:
        if not a.right:
            by_rule = any(rule.explains(a) for rule in refitted.rules)
            corrections[a.patient].append((not by_rule, a.field, a.label, a.given))
    patients = {case.patient for case in refitted.own}
    ordered = sorted(patients, key=lambda patient: (sorted(corrections[patient]), patient))
    return {patient: place % _FOLDS for place, patient in enumerate(ordered)}
