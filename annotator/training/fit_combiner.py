"""Fits a combiner by maximum likelihood, which is also what calibrates it."""

from collections.abc import Callable, Sequence

import torch
from msgspec import Struct
from torch import Tensor, nn

from annotator.suggesting.decide.combiner import Choice, Combiner, handicaps


class Stiffness(Struct, frozen=True):
    """How hard the parameters are pulled back: to zero when new, else to where they started."""

    features: float
    tags: float
    iterations: int


FRESH = Stiffness(features=7.0, tags=2.0, iterations=150)
# The features carry what thousands of reports taught; the tags are free to learn house rules.
REFIT = Stiffness(features=60.0, tags=0.3, iterations=50)
_MAIN_CODE_SHARE = 0.25  # Of the loss; the rest accepts any equally defensible code.


class Question(Struct):
    choices: Sequence[Choice]
    right: list[int]  # Positions in `choices`, the main answer first.
    weight: float
    agreed: bool  # Already answered rightly, so the present probabilities are the target.


def new_combiner(choices: Sequence[Choice]) -> Combiner:
    return Combiner(sorted({name for choice in choices for name in choice.features}))


def fit_ranking(combiner: Combiner, questions: Sequence[Question], stiffness: Stiffness) -> None:
    choices = [choice for question in questions for choice in question.choices]
    (features, tags), against = combiner.encode(choices), handicaps(choices)
    counts = torch.tensor([len(question.choices) for question in questions])
    offered = torch.arange(int(counts.max())) < counts[:, None]
    right = torch.zeros_like(offered)
    for row, question in enumerate(questions):
        right[row, question.right] = True
    main = torch.tensor([question.right[:1] for question in questions])
    weights = torch.tensor([question.weight for question in questions])

    agreed = torch.tensor([question.agreed for question in questions])

    def log_probabilities() -> Tensor:
        scores = combiner(features, tags) - against
        return torch.full(offered.shape, -1e4).masked_scatter(offered, scores).log_softmax(1)

    present = log_probabilities().detach().exp()

    def loss() -> Tensor:
        logs = log_probabilities()
        any_right = logs.masked_fill(~right, -1e4).logsumexp(1)
        labelled = torch.lerp(any_right, logs.gather(1, main)[:, 0], _MAIN_CODE_SHARE)
        return -weights @ torch.where(agreed, (present * logs).sum(1), labelled)

    minimise(combiner, loss, stiffness)


def fit_accepting(combiner: Combiner, questions: Sequence[Question], stiffness: Stiffness) -> None:
    """Each choice stands alone, and is either right or not."""
    features, tags = combiner.encode([choice for q in questions for choice in q.choices])
    rows = [
        (float(n in q.right), q.weight, q.agreed) for q in questions for n in range(len(q.choices))
    ]
    labels, weights, agreed = torch.tensor(rows).T
    targets = torch.where(agreed > 0, combiner(features, tags).detach().sigmoid(), labels)

    def loss() -> Tensor:
        logits = combiner(features, tags)
        return nn.functional.binary_cross_entropy_with_logits(
            logits, targets, weights, reduction="sum"
        )

    minimise(combiner, loss, stiffness)


def minimise(combiner: Combiner, loss: Callable[[], Tensor], stiffness: Stiffness) -> None:
    anchors = {
        name: value.detach().clone() * (stiffness is not FRESH)
        for name, value in combiner.named_parameters()
    }
    optimiser = torch.optim.LBFGS(
        combiner.parameters(),
        max_iter=stiffness.iterations,
        history_size=12,
        line_search_fn="strong_wolfe",
    )

    def closure() -> Tensor:
        optimiser.zero_grad()
        total = loss()
        for name, value in combiner.named_parameters():
            pull = stiffness.tags if name.startswith("tags") else stiffness.features
            total = total + pull * (value - anchors[name]).square().sum()
        total.backward()
        return total

    optimiser.step(closure)
