"""Mentions of a grade: in words, as a number, or as a Nottingham score."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate

from annotator.domain.fields import Field
from annotator.suggesting.propose.mention import Mention
from annotator.suggesting.words import Words

_NUMERALS = {
    "1": "1", "i": "1", "l": "1", "one": "1", "2": "2", "ii": "2", "il": "2", "ll": "2", "li": "2",
    "11": "2", "1 i": "2", "two": "2", "3": "3", "iii": "3", "ill": "3", "iil": "3", "lll": "3",
    "ili": "3", "111": "3", "three": "3", "4": "4", "iv": "4", "lv": "4", "four": "4",
}  # fmt: skip
_LEVELS = {"wel": "1", "hig": "1", "mod": "2", "poo": "3"}
_NUMERAL = rf"(?:{'|'.join(sorted(_NUMERALS, key=len, reverse=True))})(?= )"
_LEVEL = r"(?:well|highly|mod\w*|poor\w*)"
_MARKS = r"(?:[.,:;()=-] ){0,3}"
_ASIDE = r"(?:\( (?:[a-z,-]+ ){1,7}\) )?"

_IN_WORDS = re.compile(
    rf"(?<= )(?:(?:{_LEVEL} {_MARKS}(?:(?:to|and|/) )?{_MARKS})?({_LEVEL}) {_MARKS}(?:well )?"
    rf"{_MARKS}diff\w*|(?:grade|differentiation) {_ASIDE}{_MARKS}"
    rf"(?:{_LEVEL} (?:to|-|/) )?({_LEVEL})"
    r"|undifferentiated|anaplastic)"
)
_NUMBERED = re.compile(
    rf"(?<= )(?:(grade[ds]?|grading|(?<=grade / )differentiation"
    r"|nottingham|richardson|figo|who|fuhrman|isup|nhg|sbr|bloom|p?g) "
    rf"{_ASIDE}(?:of (?:the )?tumou?r )?{_MARKS}(?:is )?"
    rf"(?:{_NUMERAL} (?:-|to|and) (?:g )?)?({_NUMERAL})(?! [+%])|g(i{{2,3}}) )"
)
_SCORED = re.compile(
    rf"(?<= )(?:score|grade|total|points|nottingham|richardson|sbr) {_ASIDE}{_MARKS}(?:of |is )?"
    r"([3-9])(?= (?:/|of|out of) 9 )|(?<= )(?:score|total) (?:[.:=(-] |of )*([5-9]) (?!%)"
    r"|(?<= )([1-3]) \+ ([1-3]) \+ ([1-3]) "
)
_BARE = re.compile(
    rf"(?<= )(low|intermediate|high) {_MARKS}(?:nuclear |histologic )?grade"
    rf"|(?<= )grade {_ASIDE}{_MARKS}(low|intermediate|high)"
)
_NEXT_ITEM = re.compile(r"(?:low|intermediate|high) (?:- )?grade \. \d$")  # Of a numbered list.
_BARE_CODES = {"low": "1", "intermediate": "2", "high": "3"}
_QUALIFIERS = {
    "nuclear": re.compile(r"\b(?:nuclear|nuclei|cytologic\w*)\b"),
    "in situ": re.compile(r"\b(?:situ|dcis|intraductal|dysplasia|intraepithelial)\b"),
    "gleason": re.compile(r"\b(?:gleason|group|regression)\b"),
    "overall": re.compile(r"\b(?:overall|histologic\w*|nottingham|combined|who|figo|fuhrman)\b"),
}


def find_grades(words: Words) -> list[Mention]:
    line = f" {' '.join(words.forms)} "
    starts = list(accumulate((len(form) + 1 for form in words.forms), initial=1))
    mentions = []
    for found, code, cue, reason in _stated(line):
        first, stop = bisect_right(starts, found.start()) - 1, bisect_left(starts, found.end())
        around = line[max(0, found.start() - 24) : found.end() + 10]
        cues = {cue} | {name for name, pattern in _QUALIFIERS.items() if pattern.search(around)}
        mentions.append(Mention(Field.GRADE, tuple(range(first, stop)), (code,), cues, reason))
    return mentions


def _stated(line: str) -> Iterator[tuple[re.Match[str], str, str, str]]:
    for found in _IN_WORDS.finditer(line):
        level = found[1] or found[2]
        yield found, _LEVELS[level[:3]] if level else "4", "worded" if level else "bare", ""
    for found in _NUMBERED.finditer(line):
        if _NEXT_ITEM.search(line, max(0, found.start() - 16), found.end()):
            continue
        cue = "initial" if found[1] in ("g", "pg", None) else "numbered"
        yield found, _NUMERALS[found[2] or found[3]], cue, ""
    for found in _SCORED.finditer(line):
        score = sum(int(part) for part in found.groups() if part)
        code = "1" if score <= 5 else "2" if score <= 7 else "3"
        yield found, code, "scored", f"score {score} of 9: grade {code}"
    for found in _BARE.finditer(line):
        yield found, _BARE_CODES[found[1] or found[2]], "bare", ""
