"""Whether a sentence affirms what it mentions, denies it, doubts it or tells of the past."""

import re
from itertools import pairwise

from annotator.suggesting.colorectal.lengths import Length, Role
from annotator.suggesting.colorectal.past import past_stretches
from annotator.suggesting.colorectal.terms import Assertion, Cue, Kind

WORRIES = frozenset({"CARCINOMA", "invasive", "deep", "HIGH"})
_JUDGED = frozenset({Kind.HISTOLOGY, Kind.DYSPLASIA, Kind.DEPTH, Kind.LESION, Kind.SPREAD})
_REACH = 8  # Tokens from a denial to the first thing denied, and from that to the next.
_LONGEST_QUALIFIER = 2  # Words between "and" and the next item of a list.
_TURNS = frozenset({";", ":", ")", "with", "in", "within", "there", "and a", "at"})
_VERBS = frozenset({"is", "are", "was", "were", "contain", "represent", "consist", "reveal"})
_AFTER_A_BRACKET = ([")", ":"], [")", "is"], [")", "are"])
_BOUNDS = frozenset({"larger", "greater", "more", "over", ">", "≥"})
_LINKS = frozenset({",", "or", "and", "nor", "/"})
_FILLERS = frozenset(
    {
        "is", "are", "was", "were", "ha", "has", "have", "been", "feature", "component", "change",
        "architecture", "element", "pattern", "morphology", "histology", "epithelium", "present",
        "identified", "seen", "found", "a", "an", "the", "also", "itself", "definite", "focu",
        "focus", "area", "?", ":", "=", "(", ")", "s", "still", "therefore", "tissue", "stromal",
        "detected", "removed", "total", "count", "number", "retrieved", "noted", "of", "1", "ls",
        "both", "all", "specifically",
    }
)  # fmt: skip
_POLYP_TYPES = frozenset({"TUBULAR", "SESSILE_SERRATED", "HYPERPLASTIC", "VILLOUS", "OTHER"})
_OFTEN_ADJECTIVES = frozenset({"TUBULOVILLOUS", "TRADITIONAL_SERRATED"})
_WHOLE_DIAGNOSES = frozenset({"CARCINOMA", "IN_SITU", "ADENOMA"})
_PARIS_TYPE = re.compile(r"[il1]{1,3}[abcps]{0,2}|/")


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
        is_nought = stem == "0" and not any(n.first <= at < n.stop for n in lengths)
        after = "".join(stems[at + 1 : at + 2])
        counts_nodes = after == "/" and "node" in stems[:at]
        if is_nought and (counts_nodes or not _PARIS_TYPE.fullmatch(after)):
            _reach_back(at, Assertion.DENIED, stems, judged)
    _doubt_alternatives(stems, judged)
    parts: list[Cue | Length] = [*judged, *lengths]
    for first, stop in past_stretches(stems, cues, lengths, this_year):
        for part in parts:
            if first <= part.first < stop:
                part.assertion = Assertion.PAST


def _doubt_alternatives(stems: list[str], judged: list[Cue]) -> None:
    """Nobody diagnoses "high-grade dysplasia or carcinoma": its denial was lost or not known."""
    for one, other in pairwise(judged):
        is_pair = stems[one.stop : other.first] == ["or"] and one.value != other.value
        is_open = one.assertion is other.assertion is Assertion.PRESENT and "least" not in stems
        if not (is_pair and is_open) or Kind.LESION in (one.kind, other.kind):
            continue
        if {one.value, other.value} & {"CARCINOMA", "invasive", "NONE"}:
            named = [cue for cue in judged if cue is one or 0 <= cue.first - other.first <= 1]
            for cue in named:
                cue.assertion = Assertion.HEDGED


def _is_answer(cue: Cue, stems: list[str]) -> bool:
    """The "No" of "Carcinoma present: No"."""
    ends = stems[cue.stop : cue.stop + 1] in ([], ["."], [";"], [","], [")"])
    return cue.kind is Kind.DENIAL and ends and cue.first > 0


def _reach_on(trigger: Cue, stems: list[str], cues: list[Cue], lengths: list[Length]) -> None:
    assertion = Assertion.DENIED if trigger.kind is Kind.DENIAL else Assertion.HEDGED
    word = stems[trigger.first]
    reach = {"non": 0, "pre": 0, "?": 2}.get(word, _REACH)
    edge, last = trigger.stop, None
    for cue in cues:
        if cue.first < trigger.stop:
            continue
        between = stems[edge : cue.first]
        if between[-2:] in (["of", ","], ["for", ","]):  # "But not diagnostic of, carcinoma".
            between = between[:-1]
        if not last and between[:1] == [":"]:
            between = between[1:]
        describes = stems[cue.first] in ("residual", "recurrent") and stems[cue.first - 1] != ","
        if cue.kind is Kind.STOP and cue.first > trigger.stop and not describes:
            return
        if cue.kind not in _JUDGED:
            continue
        turns = _TURNS - {")"} if "(" in stems[trigger.stop : cue.first] else _TURNS
        if len(between) > reach or turns & set(between):
            return
        if _starts_a_clause(between) or between[-2:] == ["by", "the"]:
            return
        if any(edge <= n.first < cue.first and n.role is Role.SIZE for n in lengths):
            return
        is_listed = {"or", "nor", "and"} & set(stems[edge : cue.stop + _REACH])
        is_new = _names_a_polyp(cue, stems) or not last or Kind.LESION in (cue.kind, last.kind)
        if "," in between and is_new and not is_listed:
            return
        follows_a_grade = last and last.kind is Kind.DYSPLASIA and not _LINKS & set(between)
        if follows_a_grade and _names_a_polyp(cue, stems):
            return
        if cue.assertion is Assertion.PRESENT and (not trigger.value or cue.value in WORRIES):
            cue.assertion = assertion
        if not reach:
            return
        edge, last = max(edge, cue.stop), cue


def _starts_a_clause(words: list[str]) -> bool:
    """As in "no normal mucosa and the appearances are those of"."""
    joint = next((at for at, word in enumerate(words) if word in ("and", ",")), len(words))
    if _VERBS & set(words[joint:]) and "that" not in words:
        return True
    after_and = words[len(words) - words[::-1].index("and") :] if "and" in words else []
    return (len(after_and) > _LONGEST_QUALIFIER or "the" in after_and) and "or" not in words


def _names_a_polyp(cue: Cue, stems: list[str]) -> bool:
    is_noun = stems[cue.stop - 1] in ("adenoma", "polyp", "tva", "tsa")
    return cue.value in _POLYP_TYPES or (is_noun and cue.value in _OFTEN_ADJECTIVES)


def _reach_back(edge: int, assertion: Assertion, stems: list[str], judged: list[Cue]) -> None:
    """Only through a plain list: "carcinoma, vascular invasion not seen" affirms the cancer."""
    if stems[max(0, edge - 2) : edge] in _AFTER_A_BRACKET and "(" in stems[:edge]:
        # "Carcinoma (into submucosa): No" answers for the bracket too.
        closing, edge = edge, max(at for at in range(edge) if stems[at] == "(")
        for cue in judged:
            cue.assertion = assertion if edge < cue.first < closing else cue.assertion
    trigger, listed = edge, False
    for cue in reversed(judged):
        if cue.first >= trigger:
            continue
        if cue.first == edge:  # One phrase of two kinds.
            cue.assertion = assertion
            continue
        between = set(stems[cue.stop : edge])
        if cue.kind is Kind.LESION and edge == trigger and between & _BOUNDS and ":" in between:
            between = {":"}  # "Polyps 10 mm or larger: none".
        if between - _FILLERS - _LINKS or (edge == trigger and between & _LINKS):
            return
        listed = listed or bool(between & {"and", "or", "/"})
        if edge < trigger and (between & {":", "("} or ("," in between and not listed)):
            return
        if edge < trigger and _names_a_polyp(cue, stems) and not between & {"and", "or"}:
            return
        if edge < trigger and cue.value in _WHOLE_DIAGNOSES and not between & _LINKS:
            return  # "Adenoma - high-grade dysplasia not seen".
        cue.assertion, edge = assertion, cue.first
