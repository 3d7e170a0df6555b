"""Where the starting model is already right, its own scores become the targets.

Most confirmed labels are suggestions that a coder accepted. As hard targets they would push every
borderline score about, and change answers that nobody corrected.
"""

from collections import defaultdict

from annotator.domain.fields import LEARNED_FIELDS
from annotator.suggesting.judge.network import REPORTABLE
from annotator.suggesting.judge.skim import skim
from annotator.suggesting.model import SIZES, Model
from annotator.training.answers import Answer
from annotator.training.examples import Case, examples_of
from annotator.training.fitting import judge


def anchor(model: Model, own: list[Case], answers: list[Answer], replay: list[Case]) -> None:
    """`answers` are the starting model's, to the registry's own prepared cases."""
    right: dict[str, set[str]] = defaultdict(set)
    for answer in answers:
        if answer.right:
            right[answer.report_id].add(answer.field)
    for example in examples_of(own):
        example.agreed = right[example.id]
    for example in examples_of(replay):
        example.agreed = {*LEARNED_FIELDS, SIZES, REPORTABLE}
    examples = examples_of(own + replay)
    for example in examples:
        skim(example.proposal, model.skim_votes)
    judge(model, model.network, examples, lambda _pieces: None)
    for example in examples:
        mentions = example.proposal.all_mentions()
        example.skim_anchors = [(m.skim_about, m.skim_exact) for m in mentions]
        example.anchors = [(m.about, m.exact) for m in mentions]
