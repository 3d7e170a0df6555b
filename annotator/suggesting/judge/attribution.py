"""Integrated gradients: how much each word that was read pushed a head toward one answer."""

from copy import deepcopy

import torch
from captum.attr import LayerIntegratedGradients
from torch import Tensor

from annotator.domain.errors import AnnotatorError
from annotator.domain.text import Span
from annotator.suggesting.judge.network import Network
from annotator.suggesting.judge.windows import Windows, padded
from annotator.suggesting.propose.proposal import Proposal

_STEPS = 16


def attribute(
    network: Network, proposal: Proposal, windows: Windows, target: str
) -> list[tuple[Span, float]]:
    """Scores run from -1 to 1."""
    head, _, code = target.partition(":")
    if code not in network.classes.get(head, ()):
        raise AnnotatorError("The model has no score for this value, so there is nothing to shade.")
    network = deepcopy(network).to("cpu", torch.float32).requires_grad_(False)
    pieces, mask = padded(windows.pieces)

    index = network.classes[head].index(code)

    def score(batch: Tensor) -> Tensor:
        logits = network(batch, mask.repeat(len(batch) // len(mask), 1))[1][head]
        return logits[:, index] - logits.mean(1)

    gradients = LayerIntegratedGradients(score, network.encoder.get_input_embeddings())
    by_piece = gradients.attribute(
        pieces, torch.zeros_like(pieces), n_steps=_STEPS, internal_batch_size=2 * len(pieces)
    ).sum(-1)
    scores = {}
    for position, (window, first) in windows.places.items():
        following = windows.places.get(position + 1, (-1, 0))
        stop = following[1] if following[0] == window else first + 1
        scores[position] = float(by_piece[window, first:stop].sum())
    largest = max(map(abs, scores.values()), default=0) or 1
    return [
        (proposal.words.span(p, p + 1), round(value / largest, 3)) for p, value in scores.items()
    ]
