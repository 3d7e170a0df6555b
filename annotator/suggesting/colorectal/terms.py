"""Finds the phrases of `resources/colorectal_terms.tsv` in a text, despite OCR damage."""

import re
from enum import StrEnum, auto
from functools import cache, lru_cache
from itertools import product

from msgspec import Struct
from rapidfuzz import process
from rapidfuzz.distance import OSA

from annotator.bundled import bundled
from annotator.suggesting.spelling import speller
from annotator.suggesting.words import Words

# Too short for the speller, or words in their own right. A lost denial reads as a cancer.
_MISREAD = {"nat": "not", "nol": "not", "nof": "not", "seer": "seen", "ot": "of", "tor": "for"}


class Kind(StrEnum):
    SITE = auto()  # A segment of the large bowel.
    COLON = auto()  # The large bowel, no segment named.
    ORGAN = auto()  # Any other.
    NEUTRAL = auto()  # Only there to hide the shorter phrases inside it.
    HISTOLOGY = auto()
    BENIGN = auto()
    DYSPLASIA = auto()
    DEPTH = auto()
    SPREAD = auto()
    LESION = auto()
    THING = auto()  # Measured, but no lesion.
    DENIAL = auto()  # Denies what follows.
    HEDGE = auto()  # Doubts what follows.
    ABSENT = auto()  # Denies what came before.
    UNSURE = auto()  # Doubts what came before.
    PAST = auto()
    ADVICE = auto()
    STOP = auto()  # Ends the reach of a denial, a hedge or the past.
    POINTER = auto()  # Goes on about the lesion last mentioned.
    GUESS = auto()
    SEEN = auto()  # An endoscopist's, surgeon's or radiologist's word; the value is its weight.
    EXAMINED = auto()  # A pathologist's word, likewise.
    LABORATORY = auto()  # Quotes a pathology result, unless that is pending.
    PENDING = auto()
    AFFIRMS = auto()
    AMENDMENT = auto()
    LOST = auto()
    INADEQUATE = auto()
    PIECES = auto()
    WHOLE = auto()
    RANDOM = auto()
    SUMMARY = auto()


class Assertion(StrEnum):
    PRESENT = auto()
    DENIED = auto()
    HEDGED = auto()
    PAST = auto()


class Cue(Struct):
    """A phrase, at tokens `first` up to `stop` and characters `start` up to `end`."""

    kind: Kind
    value: str
    first: int
    stop: int
    start: int
    end: int
    assertion: Assertion = Assertion.PRESENT


class Tokens:
    """The stems of `Words`, without hyphens, which reports place at will."""

    def __init__(self, text: str, mend: bool = True) -> None:
        words = Words(text)
        kept = [at for at, stem in enumerate(words.stems) if stem != "-"]
        self.stems = [_nearest(words.stems[at]) if mend else words.stems[at] for at in kept]
        self.starts = [words.starts[at] for at in kept]
        self.ends = [words.ends[at] for at in kept]


def find_cues(tokens: Tokens, first: int, stop: int) -> list[Cue]:
    phrases, openings = _phrases(), _openings()
    cues = []
    while first < stop:
        end = longest = first
        while end < stop and (key := tuple(tokens.stems[first : end + 1])) in openings:
            end += 1
            longest = end if key in phrases else longest
        for kind, value in phrases.get(tuple(tokens.stems[first:longest]), {}).items():
            start = tokens.starts[first]
            cues.append(Cue(kind, value, first, longest, start, tokens.ends[longest - 1]))
        first = max(longest, first + 1)
    return cues


@cache
def _phrases() -> dict[tuple[str, ...], dict[Kind, str]]:
    lines = (bundled("resources") / "colorectal_terms.tsv").read_text("utf-8").splitlines()
    phrases: dict[tuple[str, ...], dict[Kind, str]] = {}
    for line in [line for line in lines if line[0] != "#"][1:]:
        kind, value, listed = line.split("\t")
        for pattern in listed.split("|"):
            for phrase in _spelled_out(pattern):
                stems = tuple(Tokens(phrase, mend=False).stems)
                phrases.setdefault(stems, {})[Kind(kind)] = value
    return phrases


def _spelled_out(pattern: str) -> list[str]:
    parts = re.split(r"\[(.*?)\]", pattern)
    options = [re.split(r"(?<!\\),", part) if at % 2 else [part] for at, part in enumerate(parts)]
    return ["".join(choice).replace("\\", "") for choice in product(*options)]


@cache
def _openings() -> frozenset[tuple[str, ...]]:
    return frozenset(key[:length] for key in _phrases() for length in range(1, len(key) + 1))


@cache
def _key_words() -> list[str]:
    decisive = {Kind.SITE, Kind.HISTOLOGY, Kind.DYSPLASIA, Kind.LESION, Kind.DENIAL, Kind.ABSENT}
    decisive |= {Kind.PAST, Kind.ADVICE, Kind.HEDGE}
    keys = (key for key, kinds in _phrases().items() if decisive & kinds.keys())
    return sorted({stem for key in keys for stem in key if len(stem) > 3})


@cache
def _listed_words() -> frozenset[str]:
    return frozenset(stem for key in _phrases() for stem in key)


@lru_cache(maxsize=20_000)
def _nearest(stem: str) -> str:
    """A second, bolder mending than the speller's, towards the few words that decide a status."""
    if stem in _MISREAD:
        return _MISREAD[stem]
    known = speller().known
    if len(stem) < 4 or stem in _listed_words() or stem in known or f"{stem}s" in known:
        return stem
    edits = 1 if len(stem) < 8 else 2
    found = process.extractOne(stem, _key_words(), scorer=OSA.distance, score_cutoff=edits)
    return found[0] if found else stem
