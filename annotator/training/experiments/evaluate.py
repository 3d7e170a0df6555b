"""Carries out a plan: every method on every fold, and then the scores."""

import time
import warnings
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from annotator.domain.evaluation import METHOD_NAMES, OUR_METHODS, Evaluation, Method, Outcome, Task
from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.domain.models import RetrainSettings
from annotator.domain.progress import OnProgress, Progress
from annotator.suggesting.model import Model
from annotator.suggesting.model_files import bundled_files, bundled_manifest
from annotator.training.answers import Answer
from annotator.training.experiments.bags import BAG_METHODS, Bags
from annotator.training.experiments.items import Item, OnShare, words_of
from annotator.training.experiments.keyword_passages import keyword_passages
from annotator.training.experiments.our_model import OurModel, answers_to
from annotator.training.experiments.planning import TASK_NAMES, Plan, Trial, fitting_seconds
from annotator.training.experiments.scoring import scores_of
from annotator.training.experiments.status_transformer import StatusTransformer
from annotator.training.experiments.word_cnn import cnn_probabilities
from annotator.training.experiments.word_vectors import WordVectors, learned_vectors, read_vectors

_TRANSFORMER_EPOCHS = 4


def evaluate(
    plan: Plan, texts: Sequence[str], vocabulary: LocalVocabulary, progress: OnProgress
) -> Evaluation:
    """`texts` are the reports, labelled or not, that word vectors are learned from."""
    # Many rare codes are normal here, and the warning would spoil the progress bar.
    warnings.filterwarnings("ignore", "The number of unique classes is greater")
    pace, model = _Pace(progress, plan.seconds), OurModel(vocabulary)
    pace.step("Preparing word vectors", 0)
    vectors = _word_vectors(plan, texts)  # First, as a bad file must not cost an hour.
    ours = _our_answers(plan, model, pace)
    outcomes, telling_words = [], {}
    for trial in plan.trials:
        papers = _Papers(trial, model, vectors, plan.settings.seed)
        answers = _cross_validated(plan, trial, papers, pace)
        for method, own in ours.items():
            answers[method] = {a.report_id: a.given for a in own if a.field == trial.task}
        for title, items in trial.parts.items():
            scores = scores_of(items, {method: answers[method] for method in trial.methods})
            patients = len({item.patient for item in items})
            outcomes.append(Outcome(trial.topic, trial.task, title, len(items), patients, scores))
        if trial.task is Task.STATUS:
            telling_words = papers.bags.telling_words(trial.items)
    version, notes = bundled_manifest().version, tuple(plan.notes)
    return Evaluation(
        plan.settings, plan.fold_count, version, tuple(outcomes), telling_words, notes
    )


def words_by_item(items: list[Item], task: Task) -> dict[str, list[str]]:
    """Qiu reads the whole report, and Zhong the passages after keywords."""
    if task is Task.STATUS:
        chosen = {i.id: [w for words in keyword_passages(i.texts) for w in words] for i in items}
        return {item_id: words_of(" ".join(words)) for item_id, words in chosen.items()}
    return {item.id: words_of(item.texts[0]) for item in items}


class _Pace:
    """Progress in expected seconds, with the time left at the pace so far."""

    def __init__(self, progress: OnProgress, total: float) -> None:
        self._progress, self._total, self._spent = progress, total, 0.0
        self._started = time.monotonic()

    def step(self, stage: str, seconds: float) -> OnShare:
        before, self._spent = self._spent, self._spent + seconds

        def done(share: float) -> None:
            spent, trust = before + share * seconds, 0.1 * self._total
            pace = (time.monotonic() - self._started + trust) / (spent + trust)
            left = pace * (self._total - spent)
            self._progress(Progress(stage, 100 * spent / self._total, 100, left))

        done(0)
        return done


def _word_vectors(plan: Plan, texts: Sequence[str]) -> dict[Method, WordVectors]:
    reports = (report for case in plan.cases for report in case.reports)
    wanted = {word for report in reports for word in words_of(report.text)}
    vectors = {}
    if plan.settings.word_vectors and plan.uses(Method.CNN_FILE_VECTORS):
        vectors[Method.CNN_FILE_VECTORS] = read_vectors(plan.settings.word_vectors, wanted)
    if plan.uses(Method.CNN_OWN_VECTORS):
        own = learned_vectors(texts)
        vectors[Method.CNN_OWN_VECTORS] = {word: own[word] for word in own if word in wanted}
    return vectors


def _our_answers(plan: Plan, model: OurModel, pace: _Pace) -> dict[Method, list[Answer]]:
    if not plan.uses(*OUR_METHODS):
        return {}
    done = pace.step(METHOD_NAMES[Method.BUNDLED], plan.suggesting_seconds)
    bundled, refitted = answers_to(model.bundled, plan.cases, done), []
    for fold in range(plan.fold_count if plan.uses(Method.REFITTED) else 0):
        stage = f"{METHOD_NAMES[Method.REFITTED]}: fold {fold + 1} of {plan.fold_count}"
        done = pace.step(stage, plan.refitting_seconds / plan.fold_count)
        learned = [case for case in plan.cases if plan.folds[case.patient] != fold]
        tested = [case for case in plan.cases if plan.folds[case.patient] == fold]
        suggester = model.refitted(learned, plan.settings.seed, done)
        refitted += answers_to(suggester, tested, lambda _: None)
    return {Method.BUNDLED: bundled, Method.REFITTED: refitted}


class _Papers:
    """The papers' methods on one trial's items, sharing what no label goes into."""

    def __init__(
        self, trial: Trial, model: OurModel, vectors: dict[Method, WordVectors], seed: int
    ) -> None:
        self._trial, self._model, self._vectors, self._seed = trial, model, vectors, seed
        self._words = words_by_item(trial.items, trial.task)

    @cached_property
    def bags(self) -> Bags:
        return Bags(self._words, pairs=self._trial.task is not Task.STATUS)

    @cached_property
    def _transformer(self) -> StatusTransformer:
        start, layers = Model.from_files(bundled_files()), RetrainSettings().trained_layers
        return StatusTransformer(start.network, start.cutter, self._trial.items, layers)

    @cached_property
    def _largest_mm(self) -> dict[str, float]:
        return self._model.largest_mm(self._trial.items)

    def classify(
        self, method: Method, learned: list[Item], tested: list[Item], done: OnShare
    ) -> dict[Method, list[str]]:
        """With the answers of any other method that the same fit gives."""
        if len(labels := Counter(item.label for item in learned)) == 1:
            return {method: [*labels] * len(tested)}
        if method in BAG_METHODS:
            return {method: self.bags.classify(method, learned, tested)}
        if method in (Method.TRANSFORMER, Method.TRANSFORMER_WITH_SIZE):
            return self._transformer.classify(
                learned, tested, self._largest_mm, _TRANSFORMER_EPOCHS, self._seed, done
            )
        vectors = self._vectors.get(method)
        shares = cnn_probabilities(self._words, learned, tested, vectors, self._seed, done)
        return {method: [max(own, key=own.__getitem__) for own in shares]}


def _cross_validated(
    plan: Plan, trial: Trial, papers: _Papers, pace: _Pace
) -> dict[Method, dict[str, str]]:
    answers: dict[Method, dict[str, str]] = defaultdict(dict)
    methods = [m for m in trial.methods if m not in OUR_METHODS]
    for fold, (learned, tested) in enumerate(plan.splits(trial.items), 1):
        for method in methods:
            stage = f"{TASK_NAMES[trial.task]}, fold {fold}: {METHOD_NAMES[method]}"
            done = pace.step(stage, fitting_seconds(method, learned))
            if tested[0].id not in answers[method]:
                for fitted, given in papers.classify(method, learned, tested, done).items():
                    answers[fitted].update(zip((item.id for item in tested), given))
    return answers
