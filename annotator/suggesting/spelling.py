"""Mends words that OCR has misspelt or run together, against a list of known words."""

from collections import defaultdict
from functools import cache, lru_cache
from math import log

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from annotator.bundled import bundled

_LONGEST_WORD = 28
_SHORT_WORDS = frozenset(
    ["a", "an", "as", "at", "by", "cm", "in", "is", "mm", "no", "of", "on", "or", "to", "x"]
)
_LOOKALIKES = str.maketrans("015", "ols")


class Speller:
    def __init__(self, clinical: list[str], general: list[str]) -> None:
        """`clinical` words, commonest first, are what damage is mended to; `general` ones are
        only left alone."""
        self.cost = {word: log(rank + 20) for rank, word in enumerate(clinical)}
        self.known = frozenset(clinical) | frozenset(general)
        self._near_length: dict[int, list[str]] = defaultdict(list)
        for word in clinical:
            for length in range(len(word) - 1, len(word) + 2):
                self._near_length[length].append(word)
        self.mend = lru_cache(maxsize=50_000)(self._mend)

    def _mend(self, word: str) -> tuple[str, ...]:
        """One word, or several whose lengths add up to that of `word`."""
        if word in self.known or not 5 <= len(word) <= 3 * _LONGEST_WORD:
            return (word,)
        plain = word.translate(_LOOKALIKES)
        for reading in (plain, plain.replace("rn", "m"), plain.replace("ii", "ll")):
            if reading in self.cost:
                return (reading,)
        pieces = self._split(plain)
        if len(pieces) > 1 and min(map(len, pieces)) > 1:
            return pieces
        nearest = process.extractOne(
            plain,
            self._near_length.get(len(plain), ()),
            scorer=Levenshtein.distance,
            score_cutoff=1 if len(plain) < 10 else 2,
        )
        return (nearest[0],) if nearest else pieces or (word,)

    def _split(self, word: str) -> tuple[str, ...]:
        best: dict[int, tuple[float, tuple[str, ...]]] = {0: (0.0, ())}
        for start in range(len(word)):
            if start not in best:
                continue
            spent, pieces = best[start]
            for end in range(start + 1, min(len(word), start + _LONGEST_WORD) + 1):
                piece = word[start:end]
                if piece in self.cost and (len(piece) > 2 or piece in _SHORT_WORDS):
                    option = (spent + self.cost[piece] + 12 / len(piece), (*pieces, piece))
                    best[end] = min(best.get(end, option), option)
        spent, pieces = best.get(len(word), (0.0, ()))
        # Many rare short pieces are a misspelling or a word that we lack, not a run-on.
        return pieces if spent < 2.4 * len(word) + 4 and spent < 11.5 * len(pieces) else ()


@cache
def speller() -> Speller:
    folder = bundled("resources") / "words"
    clinical, general = (
        [line for line in (folder / name).read_text("utf-8").splitlines() if line[:1] != "#"]
        for name in ("clinical.txt", "general.txt")
    )
    return Speller(clinical, general)
