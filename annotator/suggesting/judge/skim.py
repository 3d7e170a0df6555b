"""Scores every mention from the words around it. Quick to refit, so it follows house rules."""

import numpy as np
import torch

from annotator.suggesting.judge.word_votes import Hashes, WordVotes, hash_words, hashed
from annotator.suggesting.propose.mention import Mention
from annotator.suggesting.propose.proposal import Proposal

SKIM_BUCKETS = 262_139

_BEFORE, _AFTER, _PAIRS = 14, 8, 3
_OWN_FEATURES = 12
# A word votes differently by its side and its distance, in bands.
_BANDS_BEFORE = np.array([1, 2, 3, 3, 3, 4, 4, 4, 4, 5, 5, 5, 5, 5])
_BANDS_AFTER = np.array([6, 7, 8, 8, 9, 9, 9, 9])


def skim_features(proposal: Proposal, mentions: list[Mention]) -> Hashes:
    edge = np.full(_BEFORE, hashed("edge"))
    words = np.concatenate([edge, hash_words(proposal.words.stems), edge])
    firsts = np.array([mention.first for mention in mentions], np.int64)[:, None] + _BEFORE
    stops = np.array([mention.stop for mention in mentions], np.int64)[:, None] + _BEFORE
    before, after = words[firsts - 1 - np.arange(_BEFORE)], words[stops + np.arange(_AFTER)]
    pairs = [side[:, :_PAIRS] * 31 + side[:, 1 : _PAIRS + 1] for side in (before, after)]
    context = np.hstack(
        [before + 7919 * _BANDS_BEFORE, after + 7919 * _BANDS_AFTER, pairs[0], pairs[1] + 104_729]
    )
    fields = np.array([hashed(mention.field) for mention in mentions], np.int64)[:, None]
    own = np.zeros((len(mentions), _OWN_FEATURES), np.int64)
    for row, mention in zip(own, mentions):
        stems = proposal.words.stems
        said = "" if mention.measurement else " ".join(stems[p] for p in mention.positions)
        features = ["", mention.section, said, f"{said} {mention.section}", *sorted(mention.cues)]
        hashes = [hashed(f"{mention.field} {feature}") for feature in features[:_OWN_FEATURES]]
        row[: len(hashes)] = hashes
    return np.hstack([context + fields, own])


@torch.inference_mode()
def skim(proposal: Proposal, votes: WordVotes) -> None:
    mentions = proposal.all_mentions()
    scores = votes(torch.from_numpy(skim_features(proposal, mentions))).sigmoid().tolist()
    for mention, (about, exact) in zip(mentions, scores):
        mention.skim_about, mention.skim_exact = about, exact
        mention.settle(None)
