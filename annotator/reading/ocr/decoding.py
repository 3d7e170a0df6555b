"""From the network's letter probabilities to words.

The likeliest letters are taken, unless they spell no word and nearly as likely ones do. Numbers
are never changed to look more plausible.
"""

import re
from collections.abc import Container
from itertools import accumulate, groupby

import numpy as np
from msgspec import Struct

_POSSIBLE = 0.004  # The least probability at which another letter is considered.
_LEAST_ODDS = 0.004  # Of a known word, against the likeliest spelling.
_LEAST_SHORT_ODDS = 0.1  # Most short strings are one letter from some word, and may be initials.
_LEAST_SPACE_ODDS = 0.05  # A compound that the list lacks must not fall into its halves.
_SPELLINGS = 24
_MOST_DOUBTFUL = 3  # Letters. With more it is handwriting or noise, and any word would be a guess.
_NEVER_PRINTED = frozenset("§$£¥€")
_JOINT = re.compile(r"(?:[a-z]{3}\d|\d[cmx]|x\d)$")
_MISREAD_CM = re.compile(r"(?:\d|\d[ .])(c?[eo]|(?<!\.)0)m\b")
_PLAIN_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
# A lone digit inside a long word is a misread letter. Any other may be a size, a stage or a code.
_NUMBER = re.compile(r"\d.*\d|^\W*\d|\d\W*$|^(?=.*\d).{0,7}$")


_Glyph = tuple[str, int, float]  # A letter, its step and its probability.


class Decoded(Struct, frozen=True, gc=False):
    text: str
    first: int  # The steps of its first and last letters.
    last: int
    sureness: float


def decode(letters: np.ndarray, alphabet: list[str], known: Container[str]) -> list[Decoded]:
    best = _likeliest(letters, alphabet)
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    peaks = np.maximum.reduceat(letters[np.arange(len(best)), best], starts).tolist()
    outputs = zip([alphabet[code] for code in best[starts].tolist()], starts.tolist(), peaks)
    runs = _with_units([run for run in outputs if run[0]], letters[:, alphabet.index("c")])
    words: list[Decoded] = []
    glyphs: list[_Glyph] = []
    begins, spaces = 0, letters[:, alphabet.index(" ")]
    for letter, step, peak in [*runs, (" ", len(best), 1.0)]:
        if letter == " " or _follows_a_missed_space(glyphs, letter, spaces, step):
            words += _word(glyphs, letters[begins:step], alphabet, known) if glyphs else []
            glyphs, begins = [], step
        if letter.strip():
            glyphs.append((letter, step, peak))
    return words


def _likeliest(letters: np.ndarray, alphabet: list[str]) -> np.ndarray:
    """A sign that reports do not use gives way to the letter or digit that came second."""
    best = letters.argmax(1)
    unused = np.array([letter in _NEVER_PRINTED for letter in alphabet])
    for step in np.flatnonzero(unused[best]):
        best[step] = next(code for code in np.argsort(-letters[step]) if alphabet[code].isalnum())
    return best


def _with_units(glyphs: list[_Glyph], chances_of_c: np.ndarray) -> list[_Glyph]:
    """After a number, "em", "om" and "0m" are "cm" if the network thought a "c" possible there."""
    text = "".join(letter[0] for letter, _, _ in glyphs)
    for first, stop in reversed([match.span(1) for match in _MISREAD_CM.finditer(text)]):
        _, step, peak = glyphs[first]
        if chances_of_c[step - 1 : glyphs[stop][1]].max() > _POSSIBLE:
            glyphs[first:stop] = [("c", step, peak)]
    return glyphs


def _follows_a_missed_space(
    glyphs: list[_Glyph], letter: str, spaces: np.ndarray, step: int
) -> bool:
    """Between a word and a number, as in "grade 2" or "3.4 cm", a hint of a space is enough."""
    if not glyphs or letter.isdigit() == glyphs[-1][0].isdigit():
        return False
    joint = _JOINT.search("".join(glyph[0] for glyph in glyphs[-3:]) + letter)
    return bool(joint) and spaces[glyphs[-1][1] : step].max() > _POSSIBLE


def _word(
    glyphs: list[_Glyph],
    letters: np.ndarray,
    alphabet: list[str],
    known: Container[str],
) -> list[Decoded]:
    """Several, where a space was missed."""
    characters, steps, peaks = zip(*glyphs)
    text, least, mean = "".join(characters).replace("¢m", "cm"), min(peaks), sum(peaks) / len(peaks)
    if _NUMBER.search(text):  # One wrong digit spoils a number, while a word survives a letter.
        return [Decoded(text, steps[0], steps[-1], least)]
    if len(text) >= 3 and _is_known(text, known):
        return [Decoded(text, steps[0], steps[-1], mean)]
    if 3 <= len(text) <= 40 and sum(peak < 0.6 for peak in peaks) <= _MOST_DOUBTFUL:
        text = _respelled(text, letters, alphabet, known)
    parts = text.split()
    stretch = (len(steps) - 1) / max(1, sum(map(len, parts)) - 1)
    return [
        Decoded(
            part,
            steps[round((end - len(part)) * stretch)],
            steps[round((end - 1) * stretch)],
            (least + mean) / 2,
        )
        for part, end in zip(parts, accumulate(map(len, parts)))
    ]


def _is_known(text: str, known: Container[str]) -> bool:
    if re.search(r"\d|[^\W\d][^\w\s/'’-][^\W\d]|[|!\[\]{}]", text):
        return False
    parts = re.findall(r"[^\W_]+", text)
    return bool(parts) and all(
        _PLAIN_WORD.fullmatch(part)
        and (part in known or part.lower() in known or part.capitalize() in known)
        for part in parts
    )


def _respelled(text: str, letters: np.ndarray, alphabet: list[str], known: Container[str]) -> str:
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
        likely = " " not in spelling or totals[spelling] > _LEAST_SPACE_ODDS * totals[ranked[0]]
        if likely and len(spelling) >= 3 and _is_known(spelling, known):
            return spelling
    return text
