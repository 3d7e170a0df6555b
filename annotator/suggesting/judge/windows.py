"""Cuts passages into overlapping windows of word pieces."""

from functools import lru_cache
from math import ceil

import torch
from msgspec import Struct
from tokenizers import Tokenizer
from torch import Tensor

from annotator.suggesting.judge.passages import Passages

_WINDOW, _OVERLAP = 222, 24
_MOST_PIECES = 6  # Of one word: more is noise.
_PAD_TO_MULTIPLE = 16  # The CPU kernels are compiled for each shape.


class Windows(Struct):
    pieces: list[list[int]]
    places: dict[int, tuple[int, int]]  # A word's position: its window, and its first piece there.


class WindowCutter:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self._opening, *_, self._closing = tokenizer.encode("").ids
        self.pieces_of = lru_cache(maxsize=100_000)(self._cut_word)

    def _cut_word(self, word: str) -> list[int]:
        return self.tokenizer.encode(f" {word}", add_special_tokens=False).ids[:_MOST_PIECES]

    def cut(self, passages: Passages) -> Windows:
        pieces: list[int] = []
        firsts = {}
        for position, word in passages:
            if position is not None and self.pieces_of(word):
                firsts[position] = len(pieces)
            pieces += self.pieces_of(word)
        count = max(1, ceil((len(pieces) - _OVERLAP) / (_WINDOW - _OVERLAP)))
        stride = max(1, ceil((len(pieces) - _OVERLAP) / count))
        windows = [
            [self._opening, *pieces[start : start + stride + _OVERLAP], self._closing]
            for start in range(0, count * stride, stride)
        ]
        places = {}
        for position, first in firsts.items():
            # A word in an overlap is scored where it has more context.
            window = min(count - 1, max(0, (first - _OVERLAP * 2 // 3) // stride))
            places[position] = (window, first - window * stride + 1)
        return Windows(windows, places)


def padded(windows: list[list[int]]) -> tuple[Tensor, Tensor]:
    """The pieces as one batch, and the mask of those that are real."""
    width = ceil(max(map(len, windows)) / _PAD_TO_MULTIPLE) * _PAD_TO_MULTIPLE
    pieces = torch.tensor([window + [0] * (width - len(window)) for window in windows])
    return pieces, torch.arange(width) < torch.tensor([len(window) for window in windows])[:, None]
