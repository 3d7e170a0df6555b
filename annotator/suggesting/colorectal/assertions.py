"""Whether a sentence affirms what it mentions, denies it, doubts it or tells of the past."""

import re

from annotator.suggesting.colorectal.lengths import Length, Role
from annotator.suggesting.colorectal.terms import Assertion, Cue, Kind

_JUDGED = frozenset({Kind.HISTOLOGY, Kind.DYSPLASIA, Kind.DEPTH, Kind.LESION, Kind.SPREAD})
_REACH = 8  # Tokens from a denial to the first thing denied, and from that to the next.
_REACH_OF_THE_PAST = 18
_TURNS = frozenset({";", ":", ")", "with", "in", "within", "there", "and a", "at"})
_LINKS = frozenset({",", "or", "and", "nor", "/"})
_FILLERS = frozenset(
    {
        "is", "are", "was", "were", "ha", "has", "have", "been", "feature", "component", "change",
        "architecture", "element", "pattern", "morphology", "histology", "epithelium", "present",
        "identified", "seen", "found", "a", "an", "the", "also", "itself", "definite", "focu",
        "focus", "area", "?", ":", "=", "(", ")", "s", "still", "therefore", "tissue", "stromal",
        "detected", "removed", "total", "count", "number", "retrieved", "noted", "of", "1", "ls",
    }
)  # fmt: skip
_POLYP_TYPES = frozenset({"TUBULAR", "SESSILE_SERRATED", "HYPERPLASTIC", "VILLOUS", "OTHER"})
_MONTH = re.compile(
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:\w*(?:ary|ber)|ch|il|e|y|ust|t)?"
)
_EDITIONS = frozenset(
    {"who", "ajcc", "uicc", "tnm", "cap", "edition", "classification", "version", "al"}
)
_PARIS_TYPE = re.compile(r"[il1]{1,3}[abcps]{0,2}|/")
_YEAR = re.compile(r"(?:19[89]|20[0-3])\d")


def mark_assertions(
    stems: list[str], cues: list[Cue], lengths: list[Length], this_year: int
) -> None:
    judged = [cue for cue in cues if cue.kind in _JUDGED]
    for cue in cues:
        if cue.kind in (Kind.ABSENT, Kind.UNSURE) or _is_answer(cue, stems):
            assertion = Assertion.HEDGED if cue.kind is Kind.UNSURE else Assertion.DENIED
            _reach_back(cue.first, assertion, stems, judged)
        elif cue.kind in (Kind.DENIAL, Kind.HEDGE):
            _reach_on(cue, stems, cues, lengths)
    for at, stem in enumerate(stems[1:], 1):
        if stem == "0" and not _PARIS_TYPE.fullmatch("".join(stems[at + 1 : at + 2])):
            _reach_back(at, Assertion.DENIED, stems, judged)
    parts: list[Cue | Length] = [*judged, *lengths]
    for first, stop in _past_stretches(stems, cues, lengths, this_year):
        for part in parts:
            if first <= part.first < stop:
                part.assertion = Assertion.PAST


def _is_answer(cue: Cue, stems: list[str]) -> bool:
    """The "No" of "Carcinoma present: No"."""
    ends = stems[cue.stop : cue.stop + 1] in ([], ["."], [";"], [","], [")"])
    return cue.kind is Kind.DENIAL and ends and cue.first > 0


def _reach_on(trigger: Cue, stems: list[str], cues: list[Cue], lengths: list[Length]) -> None:
    assertion = Assertion.DENIED if trigger.kind is Kind.DENIAL else Assertion.HEDGED
    word = stems[trigger.first]
    reach = {"non": 1, "pre": 1, "?": 2}.get(word, _REACH)
    edge, last = trigger.stop, None
    for cue in cues:
        if cue.first < trigger.stop:
            continue
        between = stems[edge : cue.first]
        describes = stems[cue.first] in ("residual", "recurrent") and stems[cue.first - 1] != ","
        if cue.kind is Kind.STOP and cue.first > trigger.stop and not describes:
            return
        if cue.kind not in _JUDGED:
            continue
        if len(between) > reach or _TURNS & set(between[between[:1] == [":"] and not last :]):
            return
        if any(edge <= n.first < cue.first and n.role is Role.SIZE for n in lengths):
            return
        is_listed = {"or", "nor", "and"} & set(stems[edge : cue.stop + _REACH])
        names_a_polyp = cue.value in _POLYP_TYPES or cue.kind is Kind.LESION or not last
        if "," in between and names_a_polyp and not is_listed:
            return
        if (
            last
            and not _LINKS & set(between)
            and cue.value in _POLYP_TYPES
            and last.kind is Kind.DYSPLASIA
        ):
            return
        if cue.assertion is Assertion.PRESENT:
            cue.assertion = assertion
        if reach == 1:
            return
        edge, last = max(edge, cue.stop), cue


def _reach_back(edge: int, assertion: Assertion, stems: list[str], judged: list[Cue]) -> None:
    """Only through a plain list: "carcinoma, vascular invasion not seen" affirms the cancer."""
    trigger, listed = edge, False
    for cue in reversed(judged):
        if cue.first >= trigger:
            continue
        between = set(stems[cue.stop : edge])
        if between - _FILLERS - _LINKS or (edge == trigger and between & _LINKS):
            return
        listed = listed or bool(between & {"and", "or", "/"})
        if edge < trigger and (between & {":", "("} or ("," in between and not listed)):
            return
        if edge < trigger and cue.value in _POLYP_TYPES and not between & {"and", "or"}:
            return
        cue.assertion, edge = assertion, cue.first


def _past_stretches(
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
            commas = (at for at in range(cue.stop, len(stems)) if stems[at] == ",")
            stretches.append((cue.first, next(commas, len(stems))))
        elif cue.kind is Kind.PAST and not cue.value:
            # In "site of the previous polyp there was a 6 mm polyp", the past is one noun phrase.
            later = range(cue.stop + 2, len(stems))
            ends = [
                at
                for at in later
                if stems[at] in ("there", ":") or stems[at - 1 : at + 1] == [",", "a"]
            ]
            if stems[: cue.first].count("(") > stems[: cue.first].count(")"):
                ends += [at for at, stem in enumerate(stems) if stem == ")"]
            stop = min((at for at in turns + ends if at > cue.first), default=len(stems))
            stretches.append((cue.first, min(stop, cue.stop + _REACH_OF_THE_PAST)))
    return stretches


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
