"""Builds the bundled model: `python -m annotator.training.build CORPUS`."""

import random
import sys
from datetime import date
from pathlib import Path
from typing import Annotated

import torch
import typer

from annotator.bundled import bundled
from annotator.domain.models import Manifest, RetrainSettings
from annotator.suggesting.model import Model
from annotator.suggesting.model_files import checksums
from annotator.suggesting.propose.proposal import Proposer
from annotator.training.corpus import training_cases
from annotator.training.encoders import BUNDLED_ENCODER, new_network
from annotator.training.examples import Case, examples_of
from annotator.training.fictional_cases import generated_cases, written_cases
from annotator.training.fit_recurrent import fit_recurrent
from annotator.training.fitting import Plan, fit, prepare
from annotator.vocabulary.catalogue import default_catalogue

EPOCHS, FINISHING_EPOCHS, LEARNING_RATE = 2, 1, 2.5e-4


def corpus_cases(corpus: Path, share: float = 1.0) -> tuple[list[Case], list[Case]]:
    """Those that the deciders are fitted on too, and those that only warm up the judges."""
    exact, coarse = training_cases(corpus)
    cases = exact + written_cases() + generated_cases(700, 350, seed=1, weight=0.4)
    warm_up = coarse[::3] + coarse[1::3] + generated_cases(3000, 600, seed=2, weight=1.0)
    rng = random.Random(0)
    return rng.sample(cases, int(share * len(cases))), rng.sample(
        warm_up, int(share * len(warm_up))
    )


def save(model: Model, reports: int, folder: Path) -> None:
    settings = RetrainSettings(epochs=EPOCHS, learning_rate=LEARNING_RATE, trained_layers=6)
    digest = "".join(c[:2] for c in checksums(model.to_files(Manifest("", "", ""))).values())
    today = date.today().isoformat()
    manifest = Manifest(f"bundled-{digest[-6:]}", today, BUNDLED_ENCODER, None, reports, settings)
    folder.mkdir(exist_ok=True)
    for name, data in model.to_files(manifest).items():
        (folder / name).write_bytes(data)


def build(
    corpus: Annotated[Path, typer.Argument(help="Holds train.jsonl.gz and train_coded.jsonl.")],
    output: Annotated[Path, typer.Option(help="Where the model is written.")] = bundled("models"),  # noqa: B008
    checkpoints: Annotated[Path | None, typer.Option(help="Resume from here.")] = None,
    share: Annotated[float, typer.Option(help="Of the corpus, for a trial run.")] = 1.0,
) -> None:
    torch.manual_seed(0)
    proposer = Proposer(default_catalogue())
    model = Model(*new_network(BUNDLED_ENCODER, proposer.catalogue))
    cases, warm_up = corpus_cases(corpus, share)
    examples = examples_of(cases + warm_up)
    prepare(model, examples, proposer, learn_sections=True)
    if checkpoints:
        checkpoints.mkdir(exist_ok=True)
    fit_recurrent(model, cases, warm_up, proposer.catalogue, checkpoints)
    plan = Plan(EPOCHS, FINISHING_EPOCHS, LEARNING_RATE, None, checkpoints=checkpoints)
    fit(model, cases, warm_up, proposer, plan, _show)
    save(model, len(examples), output)


def _show(stage: str, share: float) -> None:
    print(f"\r{share:6.1%} {stage:50}", end="", file=sys.stderr)


if __name__ == "__main__":
    typer.run(build)
