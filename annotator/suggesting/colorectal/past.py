"""The stretches of a sentence that tell of the past, by their wording or their date."""

import re

from annotator.suggesting.colorectal.lengths import Length
from annotator.suggesting.colorectal.terms import Cue, Kind

_REACH_OF_THE_PAST = 18
_OLD_RESULTS = frozenset({"diagnosis", "report", "result", "pathology", "histology", "read"})
_SEEN_BEFORE = frozenset({"known", "noted", "seen", "described", "identified", "biopsied"})
_SEEN_NOW = frozenset({"again", "removed", "resected", "identified", "seen", "found"})
_MONTH = re.compile(
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:\w*(?:ary|ber)|ch|il|e|y|ust|t)?"
)
_EDITIONS = frozenset(
    {"who", "ajcc", "uicc", "tnm", "cap", "edition", "classification", "version", "al"}
)
_YEAR = re.compile(r"(?:19[89]|20[0-3])\d")


def past_stretches(
    stems: list[str], cues: list[Cue], lengths: list[Length], this_year: int
) -> list[tuple[int, int]]:
    turns = [
        # The size in "7 mm of recurrent polyp" is today's.
        next((n.first for n in lengths if 0 <= cue.first - n.stop <= 1), cue.first)
        if stems[cue.first] in ("residual", "recurrent")
        else cue.first
        for cue in cues
        if cue.kind is Kind.STOP and _ends_the_past(stems[cue.first])
    ]
    turns += [
        at for at, stem in enumerate(stems) if stem == ";" or stems[at : at + 2] == ["there", "is"]
    ]
    dated = [at for at in range(len(stems)) if _is_past_year(stems, at, this_year)]
    stretches = []
    for at in dated + [c.first for c in cues if c.kind is Kind.PAST and c.value == "whole"]:
        first = max((turn for turn in turns if turn < at), default=0)
        stretches.append((first, min((turn for turn in turns if turn > at), default=len(stems))))
    for cue in cues:
        if cue.kind is Kind.PAST and cue.value == "clause":
            commas = (at for at in range(cue.stop, len(stems)) if stems[at] in (",", "but"))
            stretches.append((cue.first, next(commas, len(stems))))
        elif cue.kind is Kind.PAST and not cue.value and not _is_seen_again(cue, stems, cues):
            # In "site of the previous polyp there was a 6 mm polyp", the past is one noun phrase.
            later = range(cue.stop + 2, len(stems))
            ends = [
                at
                for at in later
                if stems[at] in ("there", ":") or stems[at - 1 : at + 1] == [",", "a"]
            ]
            heading = stems[cue.stop : cue.stop + 3]
            if ":" in heading and _OLD_RESULTS & set(heading):  # "Original diagnosis: Rectum: ..."
                ends = []
            if stems[: cue.first].count("(") > stems[: cue.first].count(")"):
                ends += [at for at, stem in enumerate(stems) if stem == ")"]
            stop = min((at for at in turns + ends if at > cue.first), default=len(stems))
            stretches.append((cue.first, min(stop, cue.stop + _REACH_OF_THE_PAST)))
    return stretches


def _is_seen_again(past: Cue, stems: list[str], cues: list[Cue]) -> bool:
    """As in "the previously noted polyp was removed"."""
    opens = stems[: past.first][-2:] in (["the"], [":", "the"])
    if not opens or not _SEEN_BEFORE & set(stems[past.first : past.stop + 1]):
        return False
    nouns = [cue for cue in cues if cue.kind in (Kind.LESION, Kind.HISTOLOGY, Kind.THING)]
    return bool(nouns and nouns[0].kind is Kind.LESION and _SEEN_NOW & set(stems[nouns[0].stop :]))


def _ends_the_past(stem: str) -> bool:
    return stem in ("today", "now", "currently", "residual", "recurrent", "but", "however")


def latest_year(stems: list[str]) -> int:
    """That of a report's latest full date, which is its own; 0 if it has none."""
    years = (at for at, stem in enumerate(stems) if _YEAR.fullmatch(stem))
    return max((int(stems[at]) for at in years if _is_full_date(stems, at)), default=0)


def _is_full_date(stems: list[str], at: int) -> bool:
    before = ["", "", "", *stems[max(0, at - 4) : at]]
    after = stems[at + 1 : at + 2]
    if before[-1] == "/":
        return before[-3] == "/"
    has_month = any(_MONTH.fullmatch(stem) for stem in before[-3:])
    return has_month or before[-1][:1].isdecimal() or bool(after and after[0].isdecimal())


def _is_past_year(stems: list[str], at: int, this_year: int) -> bool:
    if not _YEAR.fullmatch(stems[at]) or _EDITIONS & set(stems[max(0, at - 6) : at + 3]):
        return False
    if _is_full_date(stems, at):
        is_birth = {"dob", "birth", "born"} & set(stems[max(0, at - 8) : at])
        return int(stems[at]) < this_year - 1 and not is_birth
    return int(stems[at]) != this_year
