"""The classifiers that count words: Qiu's three on TF-IDF, and Zhong's bag of words."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import partial

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from annotator.domain.evaluation import Method
from annotator.training.experiments.items import Item
from annotator.training.experiments.planning import LEAST_PATIENTS_OF_A_WORD

_LISTED_WORDS = 12

_svm = partial(LinearSVC, class_weight="balanced", dual=True, tol=0.05, random_state=0)
_logistic = partial(LogisticRegression, C=10, class_weight="balanced", tol=1e-3, max_iter=300)
_RECIPES = {  # The classifier, and how many of the most widespread terms it is given.
    Method.NAIVE_BAYES: (partial(MultinomialNB, alpha=0.01), 400),
    Method.LOGISTIC: (_logistic, 400),
    Method.SVM: (_svm, 400),
    Method.WIDE_SVM: (_svm, 20_000),
    Method.BAG_OF_WORDS: (_svm, 2500),
}
BAG_METHODS = frozenset(_RECIPES)


def words_and_pairs(words: list[str]) -> list[str]:
    kept = [word for word in words if word not in ENGLISH_STOP_WORDS]
    return kept + [f"{first} {second}" for first, second in zip(kept, kept[1:])]


class Bags:
    """Counted once. Each fold chooses and weighs the terms by its own training items."""

    def __init__(self, words: Mapping[str, list[str]], pairs: bool) -> None:
        terms = words_and_pairs if pairs else list
        # The blank term keeps a set of empty reports from having no vocabulary.
        counter = CountVectorizer(analyzer=lambda own: terms(own) or [""], dtype=np.float32)
        self._counts = counter.fit_transform(words.values())
        self._terms = counter.get_feature_names_out()
        self._rows = {item_id: row for row, item_id in enumerate(words)}

    def _of(self, items: list[Item]) -> csr_matrix:
        return self._counts[[self._rows[item.id] for item in items]]

    def classify(self, method: Method, learned: list[Item], tested: list[Item]) -> list[str]:
        classifier, most = _RECIPES[method]
        counts, labels = self._of(learned), [item.label for item in learned]
        spread = counts.getnnz(axis=0)
        kept = np.argsort(-spread, kind="stable")[: min(most, np.count_nonzero(spread))]
        model = make_pipeline(TfidfTransformer(sublinear_tf=True), classifier())
        return model.fit(counts[:, kept], labels).predict(self._of(tested)[:, kept]).tolist()

    def telling_words(self, items: list[Item]) -> dict[str, tuple[str, ...]]:
        """For each label, the terms that a linear SVM weighs most in its favour."""
        counts, labels = self._of(items), np.array([item.label for item in items])
        used = defaultdict(set)
        for item, row in zip(items, counts):
            used[item.patient].update(row.indices.tolist())
        patients = Counter(term for terms in used.values() for term in terms)
        kept = [
            term
            for term, count in sorted(patients.items())
            if count >= LEAST_PATIENTS_OF_A_WORD and _may_be_shown(self._terms[term])
        ]
        if not kept:
            return {}
        weighted = TfidfTransformer(sublinear_tf=True).fit_transform(counts[:, kept])
        lists = {}
        for label, _ in Counter(labels.tolist()).most_common():
            weights = _svm().fit(weighted, labels == label).coef_[0]
            best = np.argsort(-weights)[:_LISTED_WORDS]
            lists[label] = tuple(self._terms[kept[n]] for n in best if weights[n] > 0)
        return lists


def _may_be_shown(term: str) -> bool:
    """A longer number may be a year, a telephone number or part of an address."""
    return term.isalpha() or 0 < len(term) <= 2
