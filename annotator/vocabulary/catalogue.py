"""Every site and histology code, with its name, its terms and its place among the others."""

import re
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from annotator.domain.fields import Field, Procedure
from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.vocabulary.code_ranges import CodeRanges, behaviour_of, site_ranges, year_or_current
from annotator.vocabulary.code_tables import table_rows

BEHAVIOURS = {
    "0": "benign",
    "1": "borderline",
    "2": "in situ",
    "3": "malignant",
    "6": "metastatic",
    "9": "primary or metastatic",
}

SMALL_FIELDS: dict[Field, dict[str, str]] = {
    Field.LATERALITY: {
        "0": "Not a paired site",
        "1": "Right",
        "2": "Left",
        "3": "One side, not stated which",
        "4": "Bilateral",
        "5": "Midline",
        "9": "Paired site, side unknown",
    },
    Field.GRADE: {"1": "Grade 1", "2": "Grade 2", "3": "Grade 3", "4": "Grade 4"},
    Field.PROCEDURE: {procedure.value: procedure.value.capitalize() for procedure in Procedure},
}

_SITE = r"C\d\d(?:\.\d)?"
_RESTRICTION = re.compile(rf"@({_SITE}(?:-{_SITE})?(?:, ?{_SITE}(?:-{_SITE})?)*)$", re.I | re.A)


class Term(Struct, frozen=True):
    text: str
    code: str
    sites: CodeRanges = CodeRanges()  # Where it has this meaning.
    dependent: bool = False  # Counts only where its organ, or a broader histology, is named too.

    def applies_at(self, site: str | None) -> bool:
        return site in self.sites


class Entry(Struct, frozen=True):
    code: str
    name: str
    terms: tuple[Term, ...]
    paired: str = "no"  # Of a site: yes, no or optional.
    broader: str = ""  # Of a histology: the next less specific code.
    usual_sites: CodeRanges = CodeRanges()


def parse_term(written: str, code: str) -> Term:
    """Reads `~term@C18-C20,C16`, in which both marks are optional."""
    text, sites = written.strip(), CodeRanges()
    if restriction := _RESTRICTION.search(text):
        text, sites = text[: restriction.start()], site_ranges(restriction[1])
    return Term(" ".join(text.lstrip("~").lower().split()), code, sites, text.startswith("~"))


class Catalogue:
    """The bundled tables, with a registry's synonyms added."""

    def __init__(self, local: LocalVocabulary | None = None) -> None:
        self.sites = dict(_bundled_entries("topography"))
        self.histologies = dict(_bundled_entries("morphology"))
        added: dict[str, list[Term]] = {}
        for code, written in local.synonyms if local else ():
            added.setdefault(code, []).append(parse_term(written, code))
        for code, terms in added.items():
            field = Field.SITE if code.startswith("C") else Field.HISTOLOGY
            if entry := self.entry(field, code):
                merged = tuple(dict.fromkeys([*entry.terms, *terms]))
                self.entries(field)[code] = replace(entry, terms=merged)

    def entries(self, field: Field) -> dict[str, Entry]:
        return {Field.SITE: self.sites, Field.HISTOLOGY: self.histologies}.get(field, {})

    def entry(self, field: Field, code: str | None) -> Entry | None:
        """ICD-O lets any histology take any behaviour, so an unlisted pair has an entry too."""
        if not code:
            return None
        if listed := self.entries(field).get(code):
            return listed
        behaviour = behaviour_of(code)
        if field != Field.HISTOLOGY or behaviour not in BEHAVIOURS:
            return None
        siblings = self.behaviours_of(code.partition("/")[0])
        if not siblings:
            return None
        nearest = self.histologies[min(siblings, key=lambda s: abs(int(s[-1]) - int(behaviour)))]
        name = f"{nearest.name}, coded as {BEHAVIOURS[behaviour]}"
        return Entry(code, name, (), broader=f"8000/{behaviour}", usual_sites=nearest.usual_sites)

    def behaviours_of(self, number: str) -> list[str]:
        """The listed codes of a four-digit histology."""
        codes = (f"{number}/{behaviour}" for behaviour in BEHAVIOURS)
        return [code for code in codes if code in self.histologies]

    def terms(self, field: Field) -> list[Term]:
        return [term for entry in self.entries(field).values() for term in entry.terms]

    def name_of(self, field: Field, code: str | None) -> str:
        """Blank for an unknown code or a free value. `allowed_grades` names registry grades."""
        if entry := self.entry(field, code):
            return entry.name
        return SMALL_FIELDS.get(field, {}).get(code or "", "")

    def pairing(self, site: str | None) -> str:
        entry = self.entry(Field.SITE, site)
        return entry.paired if entry else "no"

    def is_paired(self, site: str | None) -> bool:
        return self.pairing(site) != "no"

    def broader(self, histology: str | None) -> tuple[str, ...]:
        """Ever less specific codes, nearest first."""
        entry = self.entry(Field.HISTOLOGY, histology)
        return (entry.broader, *self.broader(entry.broader)) if entry and entry.broader else ()

    def usual_sites(self, histology: str | None) -> CodeRanges:
        entry = self.entry(Field.HISTOLOGY, histology)
        return entry.usual_sites if entry else CodeRanges()

    def suits(self, histology: str | None, site: str | None) -> bool:
        return site is None or site in self.usual_sites(histology)

    def code_for_year(self, histology: str, year: int | None) -> str:
        """The code that the same tumour takes when diagnosed in that year."""
        for old, new, since, both_ways in _year_changes():
            if histology == old and year_or_current(year) >= since:
                return new
            if histology == new and both_ways and year_or_current(year) < since:
                return old
        return histology


@cache
def default_catalogue() -> Catalogue:
    return Catalogue()


@cache
def _bundled_entries(table: str) -> dict[str, Entry]:
    return {
        row["code"]: Entry(
            code=row["code"],
            name=row["name"],
            terms=tuple(parse_term(term, row["code"]) for term in row["terms"].split("|")),
            paired=row.get("paired", "no"),
            broader=row.get("broader", ""),
            usual_sites=site_ranges(row.get("sites", "")),
        )
        for row in table_rows(table)
    }


@cache
def _year_changes() -> list[tuple[str, str, int, bool]]:
    rows = table_rows("years")
    return [(row["old"], row["new"], int(row["year"]), row["both_ways"] == "yes") for row in rows]
