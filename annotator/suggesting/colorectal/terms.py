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
_DIGIT_IN_WORD = re.compile(r"(?<=[a-z]{2})[015](?=[a-z]{2})(?![cem]m)", re.I)
_LETTERS = {"0": "o", "1": "l", "5": "s"}
_LONGEST_RUN = 30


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


class Tokens:
    """The stems of `Words`, without hyphens, which reports place at will."""

    def __init__(self, text: str, mend: bool = True) -> None:
        words = Words(_DIGIT_IN_WORD.sub(lambda digit: _LETTERS[digit[0]], text))
        self.stems: list[str] = []
        self.starts: list[int] = []
        self.ends: list[int] = []
        for word, start, end in zip(words.stems, words.starts, words.ends):
            if word == "-":
                continue
            is_adjacent = mend and self.ends and start - self.ends[-1] == 1
            if is_adjacent and (whole := _rejoined(self.stems[-1], word)):
                self.stems[-1], self.ends[-1] = whole, end
                continue
            for piece in _mended(word) if mend else (word,):
                self.stems.append(piece)
                self.starts.append(start)
                self.ends.append(end)


def find_cues(stems: list[str], spans: list[tuple[int, int]]) -> list[Cue]:
    phrases, openings = _phrases(), _openings()
    cues, first = [], 0
    while first < len(stems):
        end = longest = first
        while end < len(stems) and (key := tuple(stems[first : end + 1])) in openings:
            end += 1
            longest = end if key in phrases else longest
        is_month = stems[first] == "may" and any(
            stem.isdecimal() for stem in stems[max(0, first - 1) : first + 2]
        )
        for kind, value in phrases.get(() if is_month else tuple(stems[first:longest]), {}).items():
            cues.append(Cue(kind, value, first, longest, spans[first][0], spans[longest - 1][1]))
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
    decisive |= {Kind.PAST, Kind.ADVICE, Kind.HEDGE, Kind.DEPTH}
    keys = (key for key, kinds in _phrases().items() if decisive & kinds.keys())
    return sorted({stem for key in keys for stem in key if len(stem) > 3})


@cache
def _listed_words() -> frozenset[str]:
    return frozenset(stem for key in _phrases() for stem in key)


def _outline(stem: str) -> str:
    """One form for the letters that OCR confuses most."""
    return stem.replace("rn", "m").replace("i", "l")


@cache
def _lookalikes() -> dict[str, str]:
    """Long key words by their outline, also with two letters typed in the wrong order."""
    words = [word for word in _key_words() if len(word) > 4]
    swapped = {
        _outline(word[:at] + word[at + 1] + word[at] + word[at + 2 :]): word
        for word in words
        for at in range(1, len(word) - 2)
    }
    return swapped | {_outline(word): word for word in words}


def _is_word(stem: str) -> bool:
    known = speller().known
    return stem in _listed_words() or stem in known or f"{stem}s" in known


def _nearest(stem: str) -> str | None:
    edits = 1 if len(stem) < 8 else 2
    for reading in dict.fromkeys((stem, stem.replace("cl", "d").replace("rn", "m"))):
        found = process.extractOne(reading, _key_words(), scorer=OSA.distance, score_cutoff=edits)
        if found:
            return found[0]
    return None


@lru_cache(maxsize=20_000)
def _mended(stem: str) -> tuple[str, ...]:
    """A second, bolder mending than the speller's, towards the few words that decide a status."""
    if stem in _MISREAD:
        return (_MISREAD[stem],)
    if stem not in _listed_words() and (meant := _lookalikes().get(_outline(stem))):
        return (meant,)  # The speller's list is counted from reports, and holds common slips.
    if not 4 <= len(stem) <= _LONGEST_RUN or _is_word(stem):
        return (stem,)
    if nearest := _nearest(stem):
        return (nearest,)
    for cut in range(2, len(stem) - 1):  # Two words run together, of which one is misread.
        one, other = stem[:cut], stem[cut:]
        if one in _listed_words() and len(other) > 6 and (nearest := _nearest(other)):
            return one, nearest
        if other in _listed_words() and len(one) > 6 and (nearest := _nearest(one)):
            return nearest, other
    return (stem,)


@lru_cache(maxsize=20_000)
def _rejoined(one: str, other: str) -> str | None:
    """A key word that was both broken and misread. Its parts must not stand by themselves."""
    whole = one + other
    if len(whole) < 7 or not whole.isalpha() or (_is_word(one) and _is_word(other)):
        return None
    if any(len(part) > 3 and _mended(part)[0] in _key_words() for part in (one, other)):
        return None
    return _nearest(whole)
