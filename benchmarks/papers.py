"""The papers' methods against the bundled model, trained and tested on the same reports.

    python benchmarks/papers.py CORPUS [--part codes|status] [--share 0.1] [--threads 1]

CORPUS holds tcga/ and fictional/. Every method learns from training files and from this project's
fictional patients, and is scored on dev files. Only the label's first code counts as right.
"""

import argparse
import random
import time
from collections import Counter
from functools import partial
from pathlib import Path

import torch
from threadpoolctl import threadpool_limits

from annotator.domain.colorectal import Status
from annotator.domain.evaluation import METHOD_NAMES, Method, Task
from annotator.domain.fields import Field
from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.domain.reading import Reading
from annotator.suggesting.judge.network import ABSENT
from annotator.suggesting.judge.windows import WindowCutter
from annotator.training.corpus import coded_case, read_rows, training_cases
from annotator.training.encoders import BUNDLED_ENCODER, new_network
from annotator.training.examples import Case, examples_of
from annotator.training.experiments.bags import Bags
from annotator.training.experiments.evaluate import words_by_item
from annotator.training.experiments.items import Item
from annotator.training.experiments.our_model import OurModel
from annotator.training.experiments.scoring import scores_of
from annotator.training.experiments.status_transformer import StatusTransformer, alone_and_with_size
from annotator.training.experiments.word_cnn import EPOCHS, cnn_probabilities
from annotator.training.experiments.word_vectors import learned_vectors
from annotator.training.fictional_cases import generated_cases, written_cases
from annotator.vocabulary.catalogue import default_catalogue

Shares = dict[str, float]
BAGS = (Method.NAIVE_BAYES, Method.LOGISTIC, Method.SVM, Method.WIDE_SVM)
VOTE_POWERS = (0.25, 0.5, 1)
UNSEEN = 0.001  # The CNN's share for a code that it never saw or rules out: a vote is no veto.


def quiet(_share: float) -> None:
    return None


def best(shares: Shares) -> str:
    return max(shares, key=shares.__getitem__)


def show(name: str, tested: list[Item], given: list[str]) -> None:
    answers = {item.id: answer for item, answer in zip(tested, given)}
    (score,) = scores_of(tested, {Method.BUNDLED: answers})
    micro, macro = (
        f"{f.value:.3f} ({f.low:.2f}-{f.high:.2f})" for f in (score.micro_f, score.macro_f)
    )
    line = f"  {name:<36} accuracy {micro}  macro F {macro}"
    if tested[0].label in list(Status):
        four = [c.f for c in score.classes if c.code != Status.UNDETERMINED]
        line += f"  over the paper's four statuses {sum(four) / len(four):.3f}"
    print(f"{line}  [{time.process_time():.0f} CPU-s]", flush=True)


def show_vote(tested: list[Item], ours: list[Shares], cnn: list[Shares]) -> None:
    """Our code and its alternatives, each times the CNN's probability to some power."""
    for power in VOTE_POWERS:
        voted = [
            best({code: p * (theirs.get(code, 0) + UNSEEN) ** power for code, p in own.items()})
            for own, theirs in zip(ours, cnn)
        ]
        change = Counter(
            (new == item.label) - (best(own) == item.label)
            for item, own, new in zip(tested, ours, voted)
        )
        show(f"Ours x CNN^{power}: {change[1]} gained, {change[-1]} lost", tested, voted)


def code_items(cases: list[Case], field: Field) -> list[Item]:
    coded = [(e, code) for e in examples_of(cases) if (code := e.code(field))]
    return [Item(example.id, example.id, (example.text,), code) for example, code in coded]


def compare_codes(folder: Path, model: OurModel, share: float, epochs: int) -> None:
    exact, coarse = training_cases(folder)
    training = sampled(exact + coarse, share)
    reports = {row["id"]: row for row in read_rows(folder / "dev.jsonl.gz")}
    rows = sampled(list(read_rows(folder / "dev_coded.jsonl")), share)
    dev = [coded_case(reports[row["id"]], row) for row in rows]
    found = {e.id: model.bundled.suggest([Reading(e.text)])[0] for e in examples_of(dev)}
    every = [Item(e.id, e.id, (e.text,), "") for e in examples_of(training + dev)]
    words = words_by_item(every, Task.SITE)
    bags = Bags(words, pairs=True)

    def our_shares(item: Item, field: Field) -> Shares:
        for tumour in found[item.id].tumours[:1]:
            first = tumour.fields[field]
            return {one.code or ABSENT: one.confidence for one in (first, *first.alternatives)}
        return {ABSENT: 1}

    def compare(title: str, field: Field, organs: tuple[str, ...] = ("",)) -> None:
        learned, tested = (
            [item for item in code_items(cases, field) if item.label.startswith(organs)]
            for cases in (training, dev)
        )
        print(f"{title}: trained on {len(learned):,} reports, tested on {len(tested)}")
        ours = [our_shares(item, field) for item in tested]
        show(METHOD_NAMES[Method.BUNDLED], tested, [*map(best, ours)])
        for method in BAGS:
            show(METHOD_NAMES[method], tested, bags.classify(method, learned, tested))
        fit = partial(cnn_probabilities, words, learned, tested, seed=0, done=quiet)
        cnn = fit(None, epochs=epochs)
        show(METHOD_NAMES[Method.CNN], tested, [*map(best, cnn)])
        # Class weights cost accuracy where many codes are rare, so the CNN is also given its best.
        counts = Counter(item.label for item in learned)
        usual = [best({code: p * counts[code] for code, p in own.items()}) for own in cnn]
        show("The same, times each code's count", tested, usual)
        show_vote(tested, ours, cnn)
        if any(organs):
            cnn = fit(learned_vectors([item.texts[0] for item in learned]), epochs=epochs)
            show(METHOD_NAMES[Method.CNN_OWN_VECTORS], tested, [*map(best, cnn)])

    compare("Histology", Field.HISTOLOGY)
    compare("Site", Field.SITE)
    compare("Breast and lung site", Field.SITE, ("C34", "C50"))


def compare_statuses(folder: Path, model: OurModel, share: float, epochs: int) -> None:
    # The bundled model's patients: those that its deciders learn from, then those of its warm-up.
    cases = written_cases() + generated_cases(0, 350, 1, 1) + generated_cases(0, 600, 2, 1)
    cases = sampled([case for case in cases if case.status], share)
    learned = [
        Item(str(number), case.patient, tuple(e.text for e in case.examples), str(case.status))
        for number, case in enumerate(cases)
    ]
    tested = [
        Item(row["id"], row["id"], tuple(d["text"] for d in row["documents"]), row["status"])
        for row in sampled(list(read_rows(folder / "dev_crc.jsonl")), share)
    ]
    print(f"Status: trained on {len(learned):,} fictional patients, tested on {len(tested)}")
    ours = []
    for item in tested:
        found = model.bundled.suggest([Reading(text) for text in item.texts])
        status = model.bundled.suggest_status(list(zip(item.texts, found)))
        ours.append(status.code.value if status else ABSENT)
    show(METHOD_NAMES[Method.BUNDLED], tested, ours)
    words = words_by_item(learned + tested, Task.STATUS)
    given = Bags(words, pairs=False).classify(Method.BAG_OF_WORDS, learned, tested)
    show(METHOD_NAMES[Method.BAG_OF_WORDS], tested, given)
    cnn = cnn_probabilities(words, learned, tested, None, 0, quiet)
    show(METHOD_NAMES[Method.CNN], tested, [*map(best, cnn)])

    # As in the paper, the forest learns from labelled sizes and is tested on tagged ones.
    largest = model.largest_mm(tested) | {
        item.id: max((size.mm for e in case.examples for size in e.sizes or ()), default=0)
        for item, case in zip(learned, cases)
    }
    if epochs:
        network, tokenizer = new_network(BUNDLED_ENCODER, default_catalogue())
        transformer = StatusTransformer(network, WindowCutter(tokenizer), learned + tested, None)
        answers = transformer.classify(learned, tested, largest, epochs, 0, quiet)
    else:
        answers = alone_and_with_size(partial(head_shares, model), learned, tested, largest, 0)
    for method, given in answers.items():
        show(METHOD_NAMES[method], tested, given)


def head_shares(model: OurModel, item: Item) -> list[float]:
    """The bundled status head is the paper's transformer, already trained on these patients."""
    found = model.bundled.suggest([Reading(text) for text in item.texts])
    scores = [one.status_scores for one in found if one.status_scores] or [[0.0] * len(Status)]
    return torch.tensor(scores).amax(0).softmax(0).tolist()


def sampled(every: list, share: float) -> list:
    return random.Random(0).sample(every, round(share * len(every)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--part", choices=("codes", "status"), help="both, unless given")
    parser.add_argument("--share", type=float, default=1.0, help="of the reports, for a trial run")
    parser.add_argument("--cnn-epochs", type=int, default=EPOCHS)
    parser.add_argument(
        "--transformer-epochs",
        type=int,
        default=0,
        help="fine-tune the public encoder afresh, in place of using the bundled status head",
    )
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    threadpool_limits(options.threads)
    model = OurModel(LocalVocabulary())
    print(f"Model {model.bundled.version}")
    if options.part != "status":
        compare_codes(options.corpus / "tcga", model, options.share, options.cnn_epochs)
    if options.part != "codes":
        folder = options.corpus / "fictional"
        compare_statuses(folder, model, options.share, options.transformer_epochs)


if __name__ == "__main__":
    main()
