"""Tells a pathologist's statements from an endoscopist's, whose histology is only a guess.

One file can hold both, so this is the cheapest path through two states, with a price on changing.
"""

import re

from annotator.domain.text import SectionKind
from annotator.suggesting.colorectal.advice import is_only_advice
from annotator.suggesting.colorectal.diagnoses import STAGE
from annotator.suggesting.colorectal.lengths import Role
from annotator.suggesting.colorectal.statement import Statement
from annotator.suggesting.colorectal.terms import Assertion, Cue, Kind

_SPECIMEN_TITLE = re.compile(r", [\w ]{0,20}(?:biops\w+|ectom\w+|resection|excision) ?:", re.I)
_BEFORE_A_NAME = frozenset({"a", "an", "benign", "both", "all", "also", "small", "simple"})
_POLYPS = frozenset({"polyp", "larger", "largest", "smaller", "smallest"})
_CHANGE_AT_SECTION = 1.5
_CHANGE_WITHIN = 2.5
_LABORATORY_SECTIONS = (SectionKind.GROSS, SectionKind.MICROSCOPIC, SectionKind.SYNOPTIC)


def assign_voices(statements: list[Statement]) -> None:
    seen, examined = 0.0, 0.0
    came_from = []
    has_pathology = any(s.all(Kind.EXAMINED, Kind.HISTOLOGY, Kind.BENIGN) for s in statements)
    for statement in statements:
        price = _CHANGE_AT_SECTION if statement.opens_section else _CHANGE_WITHIN
        came_from.append((examined - price > seen, examined >= seen - price))
        seen, examined = max(seen, examined - price), max(examined, seen - price)
        examined += _leaning(statement) if has_pathology else -1
    by_pathologist = examined > seen
    for statement, choices in zip(reversed(statements), reversed(came_from)):
        statement.by_pathologist = by_pathologist or quotes_a_result(statement)
        by_pathologist = choices[by_pathologist]


def quotes_a_result(statement: Statement) -> bool:
    """As a letter does: "histology showed a tubular adenoma", "the polyp was hyperplastic"."""
    found = statement.present(Kind.HISTOLOGY)
    quoting = statement.all(Kind.LABORATORY)
    if not found and quoting and (statement.is_row or "for" not in statement.stems):
        benign = statement.all(Kind.BENIGN)
        found = [cue for cue in benign if statement.is_row or 0 <= cue.first - quoting[0].stop < 5]
    if not found or statement.all(Kind.PENDING):
        return False
    if any(cue.first < found[0].first for cue in statement.all(Kind.ADVICE)):
        return False
    if quoting:
        return True
    lead_in = [stem for stem in statement.stems[: found[0].first] if stem not in _BEFORE_A_NAME]
    is_named = lead_in[-1:] in (["was"], ["were"]) and bool(_POLYPS & set(lead_in))
    return is_named and not statement.all(Kind.GUESS)


def _leaning(statement: Statement) -> float:
    """Above 0 for a pathologist's words."""
    if statement.section is SectionKind.HISTORY:
        return 0
    seen = sum(int(cue.value) for cue in statement.all(Kind.SEEN))
    examined: float = sum(int(cue.value) for cue in statement.all(Kind.EXAMINED))
    if (statement.all(Kind.PENDING) or is_only_advice(statement)) and not statement.labels:
        return -min(seen, 1)
    seen += len(statement.stems) < 4 and "colonoscopy" in statement.stems  # The report's title.
    named = statement.all(Kind.HISTOLOGY, Kind.DYSPLASIA)
    judged = [c for c in named if c.assertion is Assertion.PRESENT or c.kind is Kind.DYSPLASIA]
    if statement.all(Kind.GUESS) and examined < 2:
        seen, examined = seen + 1, 0
    elif judged:
        examined += 2 if any(map(_needs_a_microscope, judged)) else 1
    elif _calls_it_benign(statement):
        examined += 1
    elif statement.measured(Role.SIZE) and statement.section not in _LABORATORY_SECTIONS:
        seen += not examined
    if statement.all(Kind.SITE, Kind.COLON) and _SPECIMEN_TITLE.search(statement.text):
        seen, examined = 0, examined + 1.5
    examined += 2 * any(cue.first < 2 for cue in statement.all(Kind.LABORATORY))
    examined += (statement.section in _LABORATORY_SECTIONS) + bool(STAGE.search(statement.text))
    return min(examined, 4) - min(seen, 3)


def _calls_it_benign(statement: Statement) -> bool:
    """As in "Sigmoid polyp: normal mucosa"."""
    lesions, benign = statement.present(Kind.LESION), statement.all(Kind.BENIGN)
    return bool(lesions and benign) and ":" in statement.stems[lesions[0].stop : benign[-1].first]


def _needs_a_microscope(cue: Cue) -> bool:
    """An endoscopist says "cancer" and "lipoma" too, but seldom "adenocarcinoma"."""
    if cue.value == "CARCINOMA":
        return cue.end - cue.start > len("carcinomas")
    return cue.value not in ("OTHER", "NONE")
