"""From a grade as a report states it to the code that the tumour's site takes in a registry."""

import re
from functools import cache

from msgspec import Struct

from annotator.vocabulary.code_ranges import Scope
from annotator.vocabulary.code_tables import table_rows

UNKNOWN = "9"

# Highest first, since a range takes its higher grade.
_WORDS = {
    "undifferentiated": r"undiff|anaplastic",
    "poor": r"\bpoor",
    "high": r"\bhigh|\bhg\b",
    "moderate": r"\bmod(erate|\b)",
    "intermediate": r"\bintermediate|\bmedium",
    "well": r"\bwell",
    "low": r"\blow|\blg\b",
    "borderline": r"\bborderline",
}
_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}
_NUMERAL = r"(?:[1-4]|iv|i{1,3})"


class _System(Struct):
    names: dict[str, str] = {}
    codes_by_statement: dict[str, str] = {}


def registry_grade(
    stated: str | None, site: str | None, histology: str | None, year: int | None = None
) -> str:
    """`stated` is "2", "G2", "high grade", "poorly differentiated", "Gleason 3+4" or the like."""
    system, implied = _system_for(site, histology, year)
    return system.codes_by_statement.get(statement_of(stated or ""), implied or UNKNOWN)


def allowed_grades(
    site: str | None, histology: str | None, year: int | None = None
) -> dict[str, str]:
    """Codes and their names, in the order of the grade manual."""
    return dict(_system_for(site, histology, year)[0].names)


def every_grade() -> set[str]:
    return {code for system in _systems().values() for code in system.names}


def statement_of(stated: str) -> str:
    """A grade's wording reduced to a key of the grade table; blank if it states none."""
    text = stated.lower()
    if group := re.search(r"\b(?:group|gg) ?([1-5])\b", text):
        return f"group{group[1]}"
    if patterns := re.search(r"\b([1-5]) ?\+ ?([1-5])\b", text):
        return _gleason(int(patterns[1]) + int(patterns[2]), primary=int(patterns[1]))
    if score := re.search(r"gleason\D{0,20}(10|[2-9])\b", text):
        return _gleason(int(score[1]), primary=None)
    if score := re.search(r"\b([3-9]) ?(?:/|of|out of) ?9\b", text):  # A Nottingham score.
        return "1" if score[1] <= "5" else "2" if score[1] <= "7" else "3"
    text = re.sub(rf"(?:/|\bof|\bout of) ?{_NUMERAL}\b", "", text)  # The scale in "2 of 3".
    if numerals := re.findall(rf"(?:\b|\bg|\bgrade)({_NUMERAL})\b", text):
        return max(_ROMAN.get(numeral, numeral) for numeral in numerals)
    return next((word for word, pattern in _WORDS.items() if re.search(pattern, text)), "")


def _gleason(score: int, primary: int | None) -> str:
    if score == 7:
        return "gleason7" if primary is None else "group2" if primary <= 3 else "group3"
    return "group1" if score < 7 else "group4" if score == 8 else "group5"


def _system_for(site: str | None, histology: str | None, year: int | None) -> tuple[_System, str]:
    return next(
        (_systems()[name], implied)
        for scope, name, implied in _scopes()
        if scope.covers(site, histology, year)
    )


@cache
def _scopes() -> list[tuple[Scope, str, str]]:
    return [
        (
            Scope(row["sites"], row["histologies"], row["behaviours"], int(row["from_year"] or 0)),
            row["system"],
            row["implied"],
        )
        for row in table_rows("grade_systems")
    ]


@cache
def _systems() -> dict[str, _System]:
    systems: dict[str, _System] = {}
    for row in table_rows("grade_codes"):
        if row["system"] not in systems:
            lender = systems.get(row["extends"], _System())
            systems[row["system"]] = _System(dict(lender.names), dict(lender.codes_by_statement))
        system = systems[row["system"]]
        system.names[row["code"]] = row["name"]
        system.codes_by_statement.update(dict.fromkeys(row["stated"].split(), row["code"]))
    for name, system in systems.items():
        system.names = dict(sorted(system.names.items(), key=lambda item: _order(item[0])))
        if name != "none":
            system.names[UNKNOWN] = "Unknown"
    return systems


def _order(code: str) -> int:
    return "12345678LMHSABCDE".index(code)
