"""A report's words, with OCR damage mended towards those that decide a status."""

import re
from functools import cache, lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from annotator.suggesting.colorectal.terms import Kind, phrases
from annotator.suggesting.spelling import speller
from annotator.suggesting.words import Words

# Too short for the speller, or words in their own right. A lost denial reads as a cancer.
_MISREAD = {
    **dict.fromkeys(("nat", "nol", "nof", "mot"), "not"),
    "nq": "no",
    "seer": "seen",
    "ot": "of",
    "tor": "for",
    "ond": "and",
    "lo": "to",
}
_DIGIT_IN_WORD = re.compile(r"(?<=[a-z]{2})[015](?=[a-z]{2})(?![cem]m)", re.I)
_CAPITAL_IN_WORD = re.compile(r"\b[A-Za-z][a-z]{0,20}I[a-zI]{0,20}\b")
_LETTERS = {"0": "o", "1": "l", "5": "s"}
_LONGEST_RUN = 30


class Tokens:
    """The stems of `Words`, without hyphens, which reports place at will."""

    def __init__(self, text: str) -> None:
        text = _DIGIT_IN_WORD.sub(lambda digit: _LETTERS[digit[0]], text)
        words = Words(_CAPITAL_IN_WORD.sub(_with_small_l, text))
        self.stems: list[str] = []
        self.starts: list[int] = []
        self.ends: list[int] = []
        for word, start, end in zip(words.stems, words.starts, words.ends):
            if word == "-":
                continue
            is_adjacent = self.ends and start - self.ends[-1] == 1
            if is_adjacent and (whole := _rejoined(self.stems[-1], word)):
                self.stems[-1], self.ends[-1] = whole, end
                continue
            for piece in _mended(word):
                self.stems.append(piece)
                self.starts.append(start)
                self.ends.append(end)


def _with_small_l(word: re.Match[str]) -> str:
    """Left as it is, "dyspIasia" would be cut at its capital like two words run together."""
    mended = word[0][0] + word[0][1:].replace("I", "l")
    return mended if len(mended) > 3 and _is_word(mended.lower()) else word[0]


@cache
def _key_words() -> list[str]:
    decisive = {Kind.SITE, Kind.HISTOLOGY, Kind.DYSPLASIA, Kind.LESION, Kind.DENIAL, Kind.ABSENT}
    decisive |= {Kind.PAST, Kind.ADVICE, Kind.HEDGE, Kind.DEPTH}
    keys = (key for key, kinds in phrases().items() if decisive & kinds.keys())
    organs = (key[0] for key, kinds in phrases().items() if kinds.get(Kind.ORGAN) == "upper")
    words = {stem for key in keys for stem in key if len(stem) > 3}
    return sorted(words | {stem for stem in organs if len(stem) > 6})


@cache
def _listed_words() -> frozenset[str]:
    return frozenset(stem for key in phrases() for stem in key)


def _outline(stem: str) -> str:
    """One form for the letters that OCR confuses most."""
    return stem.replace("rn", "m").replace("in", "m").replace("i", "l")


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
