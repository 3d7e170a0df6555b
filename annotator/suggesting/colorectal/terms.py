"""Finds the phrases of `resources/colorectal_terms.tsv` among a sentence's stems."""

import re
from enum import StrEnum, auto
from functools import cache
from itertools import product

from msgspec import Struct

from annotator.bundled import bundled
from annotator.suggesting.words import Words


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
    SAME = auto()  # Repeats the diagnosis of the specimen before.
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


def find_cues(stems: list[str], spans: list[tuple[int, int]]) -> list[Cue]:
    known, openings = phrases(), _openings()
    cues, first = [], 0
    while first < len(stems):
        end = longest = first
        while end < len(stems) and (key := tuple(stems[first : end + 1])) in openings:
            end += 1
            longest = end if key in known else longest
        is_month = stems[first] == "may" and any(
            stem.isdecimal() for stem in stems[max(0, first - 1) : first + 2]
        )
        for kind, value in known.get(() if is_month else tuple(stems[first:longest]), {}).items():
            cues.append(Cue(kind, value, first, longest, spans[first][0], spans[longest - 1][1]))
        first = max(longest, first + 1)
    return cues


@cache
def phrases() -> dict[tuple[str, ...], dict[Kind, str]]:
    lines = (bundled("resources") / "colorectal_terms.tsv").read_text("utf-8").splitlines()
    known: dict[tuple[str, ...], dict[Kind, str]] = {}
    for line in [line for line in lines if line[0] != "#"][1:]:
        kind, value, listed = line.split("\t")
        for pattern in listed.split("|"):
            for phrase in _spelled_out(pattern):
                stems = tuple(stem for stem in Words(phrase).stems if stem != "-")
                known.setdefault(stems, {})[Kind(kind)] = value
    return known


def _spelled_out(pattern: str) -> list[str]:
    parts = re.split(r"\[(.*?)\]", pattern)
    options = [re.split(r"(?<!\\),", part) if at % 2 else [part] for at, part in enumerate(parts)]
    return ["".join(choice).replace("\\", "") for choice in product(*options)]


@cache
def _openings() -> frozenset[tuple[str, ...]]:
    return frozenset(key[:length] for key in phrases() for length in range(1, len(key) + 1))
