"""Draws the facts of a tumour, from the curated scenarios or from the whole catalogue."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Callable
from functools import cache

import msgspec
from msgspec import Struct

from annotator.bundled import bundled
from annotator.domain.fields import Field
from annotator.training.fictional.everyday_phrases import Voice, phrase_tables
from annotator.vocabulary.catalogue import Term, default_catalogue

_CODING_YEAR = 2024
_SIDES = {"1": "[right|right|right|right|Rt|R]", "2": "[left|left|left|left|Lt|L]", "5": "", "": ""}
# Where a morphology with no usual site is put, by the lowest code of its chapter.
_HOMES = {
    "9800": "C42.1",
    "9590": "C77.0 C77.2 C77.3 C77.4",
    "9350": "C49.2 C49.1",
    "8800": "C49.1 C49.2 C49.3 C49.5 C48.0",
    "8720": "C44.3 C44.5 C44.6 C44.7",
    "8000": "C34.1 C34.3 C16.9 C18.7 C25.0 C53.9 C67.9 C23.9 C15.5 C07.9",
}


class Organ(Struct, frozen=True):
    """A table of everyday_organs.toml, which explains the columns."""

    weight: float
    history: str
    benign: str
    sites: str
    tumours: str
    region: str = ""
    origin: str = ""
    biopsy: str = ""
    resection: str = ""
    cytology: str = ""
    detail: str = ""
    scale: float = 1.0  # Of its tumours' sizes; 0 where they are not measured.


class Place(Struct, frozen=True):
    code: str
    laterality: str
    words: str


class Finding(Struct, frozen=True):
    organ: Organ
    place: Place
    histology: str
    words: str
    grade: str = "-"
    grade_words: str = ""
    stains: str = ""
    appearance: str = ""


@cache
def organs() -> dict[str, Organ]:
    file = bundled("resources") / "training" / "everyday_organs.toml"
    return msgspec.convert(tomllib.loads(file.read_text(encoding="utf-8")), dict[str, Organ])


@cache
def rows(table: str) -> list[list[str]]:
    return [[cell.strip() for cell in line.split(";")] for line in table.splitlines()]


def common_finding(voice: Voice, wanted: Callable[[Organ], object] = lambda _: True) -> Finding:
    choices = [organ for organ in organs().values() if wanted(organ)]
    organ = voice.rng.choices(choices, [organ.weight for organ in choices])[0]
    return finding_in(voice, organ, place_in(voice, organ))


def finding_in(voice: Voice, organ: Organ, place: Place) -> Finding:
    histology, _, words, grading, stains, appearance = _weighted_row(voice, organ.tumours)
    gradings = phrase_tables()["gradings"]
    grade, grade_words = voice.rng.choice(rows(gradings[grading])) if grading else ("-", "")
    said = map(voice.say, (grade_words, stains, appearance))
    return Finding(organ, place, histology, voice.say(words), grade, *said)


def place_in(voice: Voice, organ: Organ) -> Place:
    code, _, words = _weighted_row(voice, organ.sites)
    code, _, side = code.partition(":")
    return _place(voice, code, words, side)


def rare_site_finding(voice: Voice) -> Finding:
    """Any topography code, with a tumour that is usual in its organ."""
    catalogue = default_catalogue()
    while True:
        site = voice.rng.choice(list(catalogue.sites))
        if not site.startswith(("C42", "C76", "C80")) and (place := _named_place(voice, site)):
            finding = finding_in(voice, _organ_of(site), place)
            if catalogue.suits(finding.histology, site):
                return finding


def rare_histology_finding(voice: Voice) -> Finding:
    """Any morphology code, at a site where it arises."""
    while True:
        histology = voice.rng.choice(_current_histologies())
        site = voice.rng.choice(_sites_for(histology))
        organ = _organ_of(site)
        usual = place_in(voice, organ)
        fits = usual.code in _sites_for(histology)
        place = usual if fits else _named_place(voice, site)
        if place and (wordings := _wordings(Field.HISTOLOGY, histology, place.code)):
            return Finding(organ, place, histology, voice.rng.choice(wordings))


def unstated_side(site: str) -> str:
    return "9" if default_catalogue().pairing(site) == "yes" else "0"


def _weighted_row(voice: Voice, table: str) -> list[str]:
    return voice.rng.choices(rows(table), [float(row[1]) for row in rows(table)])[0]


def _place(voice: Voice, code: str, words: str, side: str = "") -> Place:
    if not side and "$side" in words and voice.chance(0.96):
        side = voice.rng.choice("12")
    words = re.sub(r" +(?=[, ])|(?<=,) *,", "", voice.say(words, {"side": voice.say(_SIDES[side])}))
    paired = default_catalogue().pairing(code) != "no"
    return Place(code, side if side and paired else unstated_side(code), words.strip(", "))


def _named_place(voice: Voice, site: str) -> Place | None:
    # Operations name a site but make no specimen label, and abbreviations may hide a side.
    wordings = [
        words
        for words in _wordings(Field.SITE, site, site)
        if len(words) > 3 and not re.search(r"tomy|\b(left|right|both)\b", words)
    ]
    if not wordings:
        return None
    side = "$side " if unstated_side(site) == "9" else ""
    return _place(voice, site, side + voice.rng.choice(wordings), "1" if site == "C34.2" else "")


def _wordings(field: Field, code: str, site: str) -> list[str]:
    """The terms that, at this site, can only mean this code."""
    terms = _terms_by_text(field)
    return [
        term.text
        for term in default_catalogue().entries(field)[code].terms
        if not term.dependent
        and "metasta" not in term.text
        and {same.code for same in terms[term.text] if same.applies_at(site)} == {code}
    ]


@cache
def _terms_by_text(field: Field) -> dict[str, list[Term]]:
    terms = defaultdict(list)
    for term in default_catalogue().terms(field):
        if not term.dependent:
            terms[term.text].append(term)
    return terms


@cache
def _current_histologies() -> list[str]:
    catalogue = default_catalogue()
    listed = (code for code in catalogue.histologies if code[-1] in "0123")
    return [code for code in listed if catalogue.code_for_year(code, _CODING_YEAR) == code]


@cache
def _sites_for(histology: str) -> list[str]:
    catalogue = default_catalogue()
    usual = catalogue.usual_sites(histology)
    sites = [site for site in catalogue.sites if usual and site in usual]
    if histology >= "9590" and "C42.1" in sites:
        return ["C42.1"]  # Leukaemias are coded to the marrow, wherever they are found.
    return sites or next(home for lowest, home in _HOMES.items() if histology >= lowest).split()


@cache
def _organ_of(site: str) -> Organ:
    covering = (o for o in organs().values() if site.startswith(tuple(o.region.split())))
    return next(covering, organs()["elsewhere"])
