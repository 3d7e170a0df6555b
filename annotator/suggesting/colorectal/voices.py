"""Tells a pathologist's statements from an endoscopist's, whose histology is only a guess.

One file can hold both, so this is the cheapest path through two states, with a price on changing.
"""

from annotator.domain.text import SectionKind
from annotator.suggesting.colorectal.lengths import Role
from annotator.suggesting.colorectal.statements import Statement
from annotator.suggesting.colorectal.terms import Assertion, Kind

_CHANGE_AT_SECTION = 1.5
_CHANGE_WITHIN = 2.5
_LABORATORY_SECTIONS = (SectionKind.GROSS, SectionKind.MICROSCOPIC, SectionKind.SYNOPTIC)


def assign_voices(statements: list[Statement]) -> None:
    seen, examined = 0.0, 0.0
    came_from = []
    for statement in statements:
        price = _CHANGE_AT_SECTION if statement.opens_section else _CHANGE_WITHIN
        came_from.append((examined - price > seen, examined >= seen - price))
        seen, examined = max(seen, examined - price), max(examined, seen - price)
        examined += _leaning(statement)
    by_pathologist = examined > seen
    for statement, choices in zip(reversed(statements), reversed(came_from)):
        statement.by_pathologist = by_pathologist or quotes_a_result(statement)
        by_pathologist = choices[by_pathologist]


def quotes_a_result(statement: Statement) -> bool:
    """As a letter does: "histology showed a tubular adenoma", "the polyp was hyperplastic"."""
    found = statement.present(Kind.HISTOLOGY)
    if not found or statement.all(Kind.PENDING, Kind.ADVICE):
        return False
    if statement.all(Kind.LABORATORY):
        return True
    lead_in = [
        stem for stem in statement.stems[: found[0].first] if stem not in ("a", "an", "benign")
    ]
    is_named = lead_in[-1:] in (["was"], ["were"]) and "polyp" in lead_in
    return is_named and not statement.all(Kind.GUESS)


def _leaning(statement: Statement) -> float:
    """Above 0 for a pathologist's words."""
    if statement.section is SectionKind.HISTORY:
        return 0
    seen = sum(int(cue.value) for cue in statement.all(Kind.SEEN))
    examined = sum(int(cue.value) for cue in statement.all(Kind.EXAMINED))
    if statement.all(Kind.PENDING, Kind.ADVICE):
        return -min(seen, 1)
    named = statement.all(Kind.HISTOLOGY, Kind.DYSPLASIA)
    if statement.all(Kind.GUESS) and not examined:
        seen += 1
    elif any(c.assertion is Assertion.PRESENT or c.kind is Kind.DYSPLASIA for c in named):
        examined += 2 if any(c.value not in ("CARCINOMA", "OTHER", "NONE") for c in named) else 1
    elif statement.measured(Role.SIZE) and statement.section not in _LABORATORY_SECTIONS:
        seen += not examined
    examined += 2 * any(cue.first < 2 for cue in statement.all(Kind.LABORATORY))
    examined += statement.section in _LABORATORY_SECTIONS
    return min(examined, 4) - min(seen, 3)
