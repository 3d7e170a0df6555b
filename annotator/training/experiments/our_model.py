"""Our whole pipeline as one of the methods: as it is bundled, and refitted on a fold."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from annotator.domain.labels import LabelledCase
from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.domain.models import RetrainSettings
from annotator.domain.reading import Reading
from annotator.suggesting.model_files import bundled_files, bundled_manifest
from annotator.suggesting.suggester import Suggester
from annotator.training.answers import Answer, answers_of
from annotator.training.examples import case_from
from annotator.training.experiments.items import Item, OnShare
from annotator.training.refit import refit


class OurModel:
    """Never the active model, which may have been retrained on the labels that test it."""

    def __init__(self, vocabulary: LocalVocabulary) -> None:
        self._vocabulary = vocabulary

    @cached_property
    def bundled(self) -> Suggester:
        return Suggester(None, self._vocabulary)

    def largest_mm(self, items: Iterable[Item]) -> dict[str, float]:
        """Of the lesion sizes that the bundled tagger finds in each item's reports."""
        largest = {}
        for item in items:
            found = self.bundled.suggest([Reading(text) for text in item.texts])
            largest[item.id] = max((size.mm for one in found for size in one.sizes), default=0)
        return largest

    def refitted(self, learned: Sequence[LabelledCase], seed: int, done: OnShare) -> Suggester:
        """As Retrain does it, but holding nobody back."""
        cases, settings = [case_from(case) for case in learned], RetrainSettings(seed=seed)
        result = refit(bundled_files(), cases, settings, self._vocabulary, lambda _, s: done(s))
        return Suggester(result.model.to_files(bundled_manifest()), self._vocabulary)


def answers_to(suggester: Suggester, cases: Sequence[LabelledCase], done: OnShare) -> list[Answer]:
    counts = iter(range(1, len(cases) + 1))
    asked = [case_from(case) for case in cases]
    return answers_of(suggester, asked, lambda: done(next(counts) / len(cases)))
