"""Zhong's Bayesian search over the settings, with Hyperband pruning, within a time budget."""

import time
from collections.abc import Callable
from copy import deepcopy

import optuna
from msgspec.structs import replace

from annotator.domain.models import RetrainSettings
from annotator.suggesting.judge.skim import skim
from annotator.suggesting.model import Model
from annotator.training.examples import Case, examples_of
from annotator.training.fit_network import cache_lower_layers, fit_network, layers_of, mean_loss
from annotator.training.lessons import lesson_from
from annotator.vocabulary.catalogue import Catalogue

_MOST_EPOCHS = 6


def search_settings(
    model: Model,
    cases: list[Case],
    catalogue: Catalogue,
    settings: RetrainSettings,
    step: float,
    report: Callable[[float], None],
) -> RetrainSettings:
    """Learns from one half of the prepared cases and scores on the other. The patients held back
    for the gate take no part. The given settings are tried first, and stand if time runs out.
    `step` is the share of each learning rate that training will use."""
    for example in examples_of(cases):
        skim(example.proposal, model.skim_votes)
    learned, scored = (
        [lesson_from(case, model, catalogue) for case in cases if case.fold == fold]
        for fold in (0, 1)
    )
    started, depth = time.monotonic(), len(layers_of(model.network))
    results: list[tuple[float, RetrainSettings]] = []

    def on_time(_pieces: int) -> None:
        share = (time.monotonic() - started) / (60 * settings.search_minutes)
        report(min(1, share))
        if share > 1:
            raise optuna.TrialPruned

    def objective(trial: optuna.Trial) -> float:
        rate = trial.suggest_float("learning_rate", 1e-5, 1e-3, log=True)
        layers = trial.suggest_int("trained_layers", 1, depth)
        network, frozen = deepcopy(model.network), depth - layers
        if frozen:
            cache_lower_layers(network, learned, frozen, on_time)
        losses = []
        for epoch in range(1, _MOST_EPOCHS + 1):
            fit_network(network, learned, 1, step * rate, frozen, settings.seed + epoch, on_time)
            losses.append(mean_loss(network, scored))
            tried = replace(settings, epochs=epoch, learning_rate=rate, trained_layers=layers)
            results.append((losses[-1], tried))
            trial.report(losses[-1], epoch)
            if trial.should_prune():
                raise optuna.TrialPruned
        return min(losses)

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(
        study_name="retrain",  # Hyperband's brackets hash the name, so a fixed one repeats.
        sampler=optuna.samplers.TPESampler(seed=settings.seed, n_startup_trials=4),
        pruner=optuna.pruners.HyperbandPruner(1, _MOST_EPOCHS, reduction_factor=2),
    )
    study.enqueue_trial(
        {
            "learning_rate": settings.learning_rate,
            "trained_layers": min(depth, settings.trained_layers),
        }
    )
    if learned and scored:
        study.optimize(objective, timeout=60 * settings.search_minutes)
    return min(results, key=lambda result: result[0])[1] if len(results) > 1 else settings
