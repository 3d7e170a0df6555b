"""Labelled cases, compressed, so that the window can pass on a whole registry's without a stall."""

import zlib
from collections.abc import Iterator

import msgspec

from annotator.domain.labels import LabelledCase


class PackedCases:
    def __init__(self) -> None:
        self._chunks: list[bytes] = []

    def extend(self, cases: list[LabelledCase]) -> None:
        self._chunks.append(zlib.compress(msgspec.json.encode(cases), level=1))

    def __iter__(self) -> Iterator[LabelledCase]:
        for chunk in self._chunks:
            yield from msgspec.json.decode(zlib.decompress(chunk), type=list[LabelledCase])
