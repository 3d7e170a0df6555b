"""A linear model over hashed words: quick enough to run on everything."""

from collections.abc import Sequence
from functools import lru_cache
from zlib import crc32

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

Hashes = NDArray[np.int64]


@lru_cache(maxsize=200_000)
def hashed(feature: str) -> int:
    """Never 0, which pads."""
    return crc32(feature.encode("utf-8", "replace")) or 1


def hash_words(stems: Sequence[str]) -> Hashes:
    """All decimals are one word, and so are all long whole numbers."""
    shapes = (
        stem if not stem[0].isdigit() or len(stem) == 1 else "0.0" if "." in stem else "00"
        for stem in stems
    )
    return np.fromiter(map(hashed, shapes), np.int64, len(stems))


class WordVotes(nn.Module):
    def __init__(self, buckets: int, outputs: int) -> None:
        super().__init__()
        self.votes = nn.Parameter(torch.zeros(buckets, outputs))

    def forward(self, features: Tensor) -> Tensor:
        """One row of hashes for each thing to score."""
        buckets = features % len(self.votes)
        counted = (features != 0).float()
        return nn.functional.embedding_bag(
            buckets, self.votes, mode="sum", per_sample_weights=counted
        )
