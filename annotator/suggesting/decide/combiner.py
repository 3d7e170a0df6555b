"""A small learned ranker. Its softmax over one field's choices is the confidence."""

from collections.abc import Sequence

import numpy as np
import torch
from msgspec import Struct
from torch import Tensor, nn

from annotator.suggesting.judge.word_votes import WordVotes, hashed

_HIDDEN = 64
_TAG_BUCKETS = 32_749
MOST_TAGS = 6


class Choice(Struct):
    """`features` are general evidence. `tags` name this very code in this setting, which is where
    a registry's house rules are learned."""

    code: str
    features: dict[str, float]
    tags: tuple[str, ...] = ()
    # In log odds, where a registry rule is against it. Labels can outweigh it.
    handicap: float = 0.0


def handicaps(choices: Sequence[Choice]) -> Tensor:
    return torch.tensor([choice.handicap for choice in choices])


class Combiner(nn.Module):
    def __init__(self, features: Sequence[str]) -> None:
        """Features go by name, so a stored model outlives additions to them."""
        super().__init__()
        self.features = {name: column for column, name in enumerate(features)}
        self.direct = nn.Linear(len(features), 1, bias=False)
        self.hidden = nn.Linear(len(features), _HIDDEN)
        self.output = nn.Linear(_HIDDEN, 1, bias=False)
        self.tags = WordVotes(_TAG_BUCKETS, 1)

    def forward(self, features: Tensor, tags: Tensor) -> Tensor:
        hidden = nn.functional.gelu(self.hidden(features))
        return (self.direct(features) + self.output(hidden) + self.tags(tags)).squeeze(1)

    def encode(self, choices: Sequence[Choice]) -> tuple[Tensor, Tensor]:
        features = np.zeros((len(choices), len(self.features)), np.float32)
        tags = np.zeros((len(choices), MOST_TAGS), np.int64)
        for row, choice in enumerate(choices):
            for name, value in choice.features.items():
                if name in self.features:
                    features[row, self.features[name]] = value
            tags[row, : len(choice.tags)] = [hashed(tag) for tag in choice.tags]
        return torch.from_numpy(features), torch.from_numpy(tags)

    @torch.inference_mode()
    def rank(self, choices: Sequence[Choice]) -> dict[str, float]:
        """Each code's probability, likeliest first."""
        probabilities = (self(*self.encode(choices)) - handicaps(choices)).softmax(0).tolist()
        ranked = zip((choice.code for choice in choices), probabilities)
        return dict(sorted(ranked, key=lambda item: -item[1]))

    @torch.inference_mode()
    def accept(self, choices: Sequence[Choice]) -> list[float]:
        """The probability of each choice on its own."""
        return self(*self.encode(choices)).sigmoid().tolist()
