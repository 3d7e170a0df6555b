"""From the network's letter probabilities to words.

The likeliest letters are taken, unless they spell no word and nearly as likely ones do. Numbers
are never changed to look more plausible.
"""

import re
from collections.abc import Container
from itertools import groupby

import numpy as np
from msgspec import Struct

_POSSIBLE = 0.004  # The least probability at which another letter is considered.
_LEAST_ODDS = 0.004  # Of a known word, against the likeliest spelling.
_LEAST_SHORT_ODDS = 0.1  # Most short strings are one letter from some word, and may be initials.
_SPELLINGS = 24
_MOST_DOUBTFUL = 3  # Letters. With more it is handwriting or noise, and any word would be a guess.
_PLAIN_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
# A lone digit inside a long word is a misread letter. Any other may be a size, a stage or a code.
_NUMBER = re.compile(r"\d.*\d|^\W*\d|\d\W*$|^(?=.*\d).{0,7}$")


class Decoded(Struct, gc=False):
    text: str
    first: int  # The steps of its first and last letters.
    last: int
    sureness: float  # The probability of its least sure letter.


def decode(letters: np.ndarray, alphabet: list[str], known: Container[str]) -> list[Decoded]:
    best = letters.argmax(1)
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    peaks = np.maximum.reduceat(letters.max(1), starts).tolist()
    words: list[Decoded] = []
    word, begins, doubtful = Decoded("", 0, 0, 1.0), 0, 0
    runs = [*zip(starts.tolist(), best[starts].tolist(), peaks), (len(best), 0, 1.0)]
    for step, code, peak in runs:
        if (letter := alphabet[code]) == " " or step == len(best):
            if word.text:
                if doubtful <= _MOST_DOUBTFUL:
                    word.text = _respelled(word.text, letters[begins:step], alphabet, known)
                words.append(word)
            word, begins, doubtful = Decoded("", 0, 0, 1.0), step, 0
        elif letter:
            doubtful += peak < 0.6
            word.first = word.first if word.text else step
            word.text, word.last, word.sureness = word.text + letter, step, min(word.sureness, peak)
    return words


def is_known(text: str, known: Container[str]) -> bool:
    if re.search(r"\d|[^\W\d][^\w\s/'’-][^\W\d]|[|!\[\]{}]", text):
        return False
    parts = re.findall(r"[^\W_]+", text)
    return bool(parts) and all(
        _PLAIN_WORD.fullmatch(part)
        and (part in known or part.lower() in known or part.capitalize() in known)
        for part in parts
    )


def _respelled(text: str, letters: np.ndarray, alphabet: list[str], known: Container[str]) -> str:
    if not 3 <= len(text) <= 40 or _NUMBER.search(text) or is_known(text, known):
        return text
    paths: dict[tuple[str, int], float] = {("", -1): 1.0}  # By spelling so far and last output.
    steps, codes = np.nonzero(letters > _POSSIBLE)
    choices = zip(steps.tolist(), codes.tolist(), letters[steps, codes].tolist())
    for _, options in groupby(choices, lambda choice: choice[0]):
        longer: dict[tuple[str, int], float] = {}
        for _, code, chance in options:
            for (spelling, last), so_far in paths.items():
                key = (spelling if code == last else spelling + alphabet[code], code)
                longer[key] = longer.get(key, 0) + so_far * chance
        floor = _LEAST_ODDS / 4 * max(longer.values())
        paths = {key: chance for key, chance in longer.items() if chance > floor}
        if len(paths) > _SPELLINGS:
            paths = dict(sorted(paths.items(), key=lambda path: -path[1])[:_SPELLINGS])
    totals: dict[str, float] = {}
    for (spelling, _), chance in paths.items():
        totals[spelling.strip()] = totals.get(spelling.strip(), 0) + chance
    ranked = sorted(totals, key=totals.__getitem__, reverse=True)
    odds = _LEAST_ODDS if sum(map(str.isalpha, text)) > 4 else _LEAST_SHORT_ODDS
    for spelling in ranked:
        if totals[spelling] < odds * totals[ranked[0]]:
            break
        if " " not in spelling and len(spelling) >= 3 and is_known(spelling, known):
            return spelling
    return text
