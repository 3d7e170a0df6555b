"""Model versions, and how a new one compares with the old."""

from enum import StrEnum

from msgspec import Struct

ModelFiles = dict[str, bytes]
"""A whole model, by file name: JSON and safetensors only. `MANIFEST` is among them."""

MANIFEST = "manifest.json"
MODEL_FORMAT = 1
MIN_LABELLED_CASES = 10
HELD_BACK_ONE_IN = 5  # Patients, for the gate.


class RetrainSettings(Struct, frozen=True):
    seed: int = 0
    epochs: int = 3
    learning_rate: float = 8e-5
    trained_layers: int = 2
    base_encoder: str | None = None  # A folder or a hub name, in place of the active model's.
    search_minutes: float = 0  # Time for a Bayesian search over these settings.


class Verdict(StrEnum):
    BETTER = "better"
    SAME = "no clear difference"
    WORSE = "worse"
    TOO_FEW = "too few labels to tell"


class FieldComparison(Struct, frozen=True):
    """Accuracy before and after, and a 95% interval for the change."""

    field: str
    count: int
    before: float
    after: float
    low: float
    high: float


class ChangedAnswer(Struct, frozen=True):
    report_id: str
    field: str
    label: str | None
    before: str | None
    after: str | None
    better: bool


class Comparison(Struct, frozen=True):
    verdict: Verdict
    explanation: str
    held_back: tuple[FieldComparison, ...]
    regression: tuple[FieldComparison, ...]  # On the built-in set, where forgetting shows.


class Manifest(Struct, frozen=True):
    """Travels with an exported model, so it holds nothing about any patient."""

    version: str
    created: str
    base_encoder: str
    parent: str | None = None
    labelled_reports: int = 0
    settings: RetrainSettings = RetrainSettings()
    comparison: Comparison | None = None
    checksums: dict[str, str] = {}
    format: int = MODEL_FORMAT
    seconds: int = 0  # That retraining took.


class DisputedLabel(Struct, frozen=True):
    """A confirmed label that a model which never saw it confidently disagrees with."""

    report_id: str
    field: str
    label: str | None
    suggested: str | None
    confidence: float


class Retrained(Struct, frozen=True):
    files: ModelFiles
    manifest: Manifest
    trained_on: tuple[str, ...]  # Report ids.
    changes: tuple[ChangedAnswer, ...]
    disputed: tuple[DisputedLabel, ...]
