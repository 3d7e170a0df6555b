"""Zhong's choice of text: what follows a keyword, even one that OCR has misspelt."""

from collections.abc import Iterable
from functools import lru_cache

from rapidfuzz import fuzz

from annotator.training.experiments.items import words_of

_KEYWORDS = ("diagnosis", "diagnoses", "finding", "findings", "impression", "impressions", "polyp")
_LEAST_LIKENESS = 80
_BEFORE, _AFTER = 10, 100  # Words. The paper keeps the keyword's whole block of text.


def keyword_passages(texts: Iterable[str]) -> list[list[str]]:
    """For each report, its chosen words with their marks; all of them, where no keyword is."""
    passages = []
    for words in map(str.split, texts):
        chosen: set[int] = set()
        for position, word in enumerate(words):
            if _is_keyword(word):
                chosen.update(range(position - _BEFORE, position + _AFTER + 1))
        passages.append([word for n, word in enumerate(words) if n in chosen or not chosen])
    return passages


@lru_cache(maxsize=100_000)
def _is_keyword(word: str) -> bool:
    likeness = (fuzz.ratio(part, keyword) for part in words_of(word) for keyword in _KEYWORDS)
    return max(likeness, default=0) >= _LEAST_LIKENESS
