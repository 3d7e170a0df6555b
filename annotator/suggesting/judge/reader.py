"""Has the transformer read a report's passages, and writes its scores onto the proposal."""

import numpy as np
import torch

from annotator.domain.fields import LEARNED_FIELDS
from annotator.suggesting.judge.network import Network
from annotator.suggesting.judge.windows import Windows, padded
from annotator.suggesting.propose.mention import Mention
from annotator.suggesting.propose.proposal import Proposal

_KEPT_CLASSES = 12


def places_of(mention: Mention, windows: Windows) -> list[tuple[int, int]]:
    """Empty unless the mention is in the passages, or most of it."""
    places = [windows.places[p] for p in mention.positions if p in windows.places]
    return places if 2 * len(places) > len(mention.positions) else []


@torch.inference_mode()
def read(proposal: Proposal, windows: Windows, network: Network) -> None:
    """One report a pass, so that its result never depends on what was imported beside it."""
    device = network.tagger.weight.device
    tags, heads = network(*(tensor.to(device) for tensor in padded(windows.pieces)))
    logits = tags.cpu().numpy()
    for mention in proposal.all_mentions():
        if places := places_of(mention, windows):
            tag = 2 * LEARNED_FIELDS.index(mention.field)
            mean = sum(logits[window, piece, tag : tag + 2] for window, piece in places) / len(
                places
            )
            about, exact = (1 / (1 + np.exp(-mean))).tolist()
            mention.settle((about, exact))
    proposal.heads = {}
    for name, scores in heads.items():
        likeliest = scores.amax(0).log_softmax(0).topk(min(_KEPT_CLASSES, scores.shape[1]))
        classes = [network.classes[name][index] for index in likeliest.indices.tolist()]
        proposal.heads[name] = dict(zip(classes, likeliest.values.tolist()))
