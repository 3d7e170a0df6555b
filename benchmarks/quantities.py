"""Whether first learning to mark all measurements helps the transformer to find lesion sizes.

python -m benchmarks.quantities CORPUS [--labelled 300] [--unlabelled 600] [--seeds 2]

The public encoder learns lesion spans from the same reports twice: at once, and after a pass over
other reports in which its only task is to tell measurements from other numbers. Its own scores,
without the other judges', are tested on the coded dev reports.
"""

import argparse
import random
from copy import deepcopy
from pathlib import Path

import torch

from annotator.domain.fields import Field
from annotator.suggesting.judge.skim import skim
from annotator.suggesting.model import Model
from annotator.suggesting.model_files import bundled_files
from annotator.suggesting.propose.proposal import Proposer
from annotator.training.build import LEARNING_RATE
from annotator.training.corpus import training_cases
from annotator.training.encoders import BUNDLED_ENCODER, new_network
from annotator.training.examples import Case, Example, examples_of, is_lesion_size
from annotator.training.fit_network import fit_network
from annotator.training.fitting import judge, prepare
from annotator.training.lessons import lesson_from
from annotator.vocabulary.catalogue import default_catalogue
from benchmarks.dev_reports import dev_coded_cases


def with_sizes_alone(examples):
    return [Case(e.id, [Example(e.id, e.text, sizes=e.sizes)]) for e in examples]


def span_f1(model, network, examples):
    judge(model, network, examples, lambda _pieces: None)
    found = [
        is_lesion_size(mention, example)
        for example in examples
        for mention in example.proposal.mentions[Field.TUMOR_SIZE]
        if mention.transformer and mention.transformer[0] > 0.5
    ]
    return 2 * sum(found) / (len(found) + sum(len(example.sizes) for example in examples))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    for name, default in (("--labelled", 300), ("--unlabelled", 600), ("--seeds", 2)):
        parser.add_argument(name, type=int, default=default)
    options = parser.parse_args()
    torch.manual_seed(0)
    model, proposer = Model.from_files(bundled_files()), Proposer(default_catalogue())
    coded = examples_of(training_cases(options.corpus)[0])
    drawn = random.Random(0).sample(coded, options.labelled + options.unlabelled)
    labelled = with_sizes_alone(drawn[: options.labelled])
    unlabelled = [Case(e.id, [Example(e.id, e.text)]) for e in drawn[options.labelled :]]
    tests = examples_of(dev_coded_cases(options.corpus))
    every = examples_of(labelled + unlabelled) + tests
    prepare(model, every, proposer, learn_sections=False)
    for example in every:
        skim(example.proposal, model.skim_votes)

    def trained(network, cases, epochs, seed, quantities=False):
        lessons = [lesson_from(case, model, proposer.catalogue, quantities) for case in cases]
        network = deepcopy(network)
        fit_network(network, lessons, epochs, LEARNING_RATE, 0, seed, lambda _pieces: None)
        return network

    public, _ = new_network(BUNDLED_ENCODER, proposer.catalogue)
    starts = {"at once": public, "quantities first": trained(public, unlabelled, 1, 0, True)}
    for seed in range(options.seeds):
        for name, start in starts.items():
            f1 = span_f1(model, trained(start, labelled, 3, seed), tests)
            print(f"seed {seed}, {name}: span F1 {f1:.3f}", flush=True)


if __name__ == "__main__":
    main()
