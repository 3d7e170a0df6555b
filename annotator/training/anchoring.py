"""Where the starting model is already right, its own scores become the targets.

Most confirmed labels are suggestions that a coder accepted. As hard targets they would push every
borderline score about, and change answers that nobody corrected.
"""

from collections import defaultdict
from collections.abc import Callable

from annotator.domain.fields import LEARNED_FIELDS
from annotator.suggesting.judge.network import REPORTABLE
from annotator.suggesting.judge.skim import skim
from annotator.suggesting.model import SECTIONS, SIZES, Model
from annotator.training.answers import Answer
from annotator.training.examples import Case, Example, examples_of
from annotator.training.fitting import judge

_CORRECTIONS_FOR_FULL_STEPS, _LEAST_STEP = 100, 0.1


def note_scores(model: Model, examples: list[Example], done: Callable[[], None]) -> None:
    """The starting model's one reading of the prepared examples."""
    for example in examples:
        skim(example.proposal, model.skim_votes)
    judge(model, model.network, examples, lambda _pieces: done())
    for example in examples:
        mentions = example.proposal.all_mentions()
        example.skim_anchors = [(m.skim_about, m.skim_exact) for m in mentions]
        example.anchors = [m.transformer or (m.about, m.exact) for m in mentions]


def anchor(own: list[Case], answers: list[Answer], replay: list[Case]) -> None:
    """Says in which fields the noted scores stand. `answers` are those that they lead to."""
    right: dict[str, set[str]] = defaultdict(set)
    for answer in answers:
        if answer.right:
            right[answer.report_id].add(answer.field)
    for example in examples_of(own):
        example.agreed = right[example.id]
    for example in examples_of(replay):
        example.agreed = {*LEARNED_FIELDS, SIZES, REPORTABLE}


def step_share(answers: list[Answer]) -> float:
    """Of the learning rate. Adam takes steps of one size however little there is to learn, and
    answers that nobody corrected flip in proportion to that size."""
    corrected = {a.report_id for a in answers if not a.right and a.field != SECTIONS}
    return min(1, _LEAST_STEP + len(corrected) / _CORRECTIONS_FOR_FULL_STEPS)
