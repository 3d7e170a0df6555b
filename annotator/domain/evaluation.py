"""A comparison of kinds of model on confirmed labels: what is asked for, and what is found."""

from enum import StrEnum
from pathlib import Path

from msgspec import Struct


class Task(StrEnum):
    SITE = "site"
    HISTOLOGY = "histology"
    STATUS = "crc_status"


class Split(StrEnum):
    STRATIFIED = "stratified"
    HOSPITAL = "hospital"


class Method(StrEnum):
    NAIVE_BAYES = "naive-bayes"
    LOGISTIC = "logistic"
    SVM = "svm"
    WIDE_SVM = "wide-svm"
    BAG_OF_WORDS = "bag-of-words"
    CNN = "cnn"
    CNN_OWN_VECTORS = "cnn-own-vectors"
    CNN_FILE_VECTORS = "cnn-file-vectors"
    TRANSFORMER = "transformer"
    TRANSFORMER_WITH_SIZE = "transformer-with-size"
    BUNDLED = "bundled"
    REFITTED = "refitted"


OUR_METHODS = (Method.BUNDLED, Method.REFITTED)
METHOD_NAMES = {
    Method.NAIVE_BAYES: "TF-IDF, naive Bayes",
    Method.LOGISTIC: "TF-IDF, logistic regression",
    Method.SVM: "TF-IDF, SVM",
    Method.WIDE_SVM: "TF-IDF, SVM, 20,000 n-grams",
    Method.BAG_OF_WORDS: "Bag of words",
    Method.CNN: "CNN, random vectors",
    Method.CNN_OWN_VECTORS: "CNN, vectors from these reports",
    Method.CNN_FILE_VECTORS: "CNN, vectors from a file",
    Method.TRANSFORMER: "Transformer",
    Method.TRANSFORMER_WITH_SIZE: "Transformer with size",
    Method.BUNDLED: "Our model, as bundled",
    Method.REFITTED: "Our model, refitted",
}


class EvaluationSettings(Struct, frozen=True):
    tasks: tuple[Task, ...] = tuple(Task)
    without: frozenset[Method] = frozenset()
    split: Split = Split.STRATIFIED
    folds: int = 10
    word_vectors: Path | None = None
    experiments: bool = False
    rare_from: int = 10  # Reports that a code needs to take part in the experiments.
    common_from: int = 50
    seed: int = 0


class Figure(Struct, frozen=True):
    """With its 95% interval."""

    value: float
    low: float
    high: float


class ClassFigures(Struct, frozen=True):
    code: str
    count: int
    precision: float
    recall: float
    f: float


class Score(Struct, frozen=True):
    method: Method
    micro_f: Figure
    macro_f: Figure
    macro_precision: float
    macro_recall: float
    against_bundled: Figure | None  # The difference in micro F, on the same resamples.
    classes: tuple[ClassFigures, ...]  # Commonest first.
    confusions: dict[tuple[str, str], int]  # By label and answer.


class Topic(StrEnum):
    METHODS = "methods"
    PREVALENCE = "prevalence"
    TRANSFER = "transfer"


class Outcome(Struct, frozen=True):
    """Every method's score on one set of labels."""

    topic: Topic
    task: Task
    title: str
    count: int
    patients: int
    scores: tuple[Score, ...]


class Evaluation(Struct, frozen=True):
    """Holds nothing from any report but `telling_words`."""

    settings: EvaluationSettings
    folds: int
    model_version: str
    outcomes: tuple[Outcome, ...]
    telling_words: dict[str, tuple[str, ...]]  # By status.
    notes: tuple[str, ...]
