"""The code picker: finds codes by number, name, synonym or misspelling, as one types."""

import re
from collections import defaultdict
from functools import cache

from msgspec import Struct
from rapidfuzz import process
from rapidfuzz.distance import OSA

from annotator.domain.errors import AnnotatorError
from annotator.domain.fields import Field
from annotator.vocabulary.catalogue import Catalogue, Term, default_catalogue
from annotator.vocabulary.code_ranges import CodeRanges, behaviour_of, site_ranges
from annotator.vocabulary.code_tables import table_rows
from annotator.vocabulary.spelling import FILLERS, words_of
from annotator.vocabulary.values import MAX_TYPED, choices, parse_value

_SIDES = frozenset({"left", "right", "bilateral"})
_CODE_START = {Field.SITE: r"c?[ -]?\d[\d., ]*", Field.HISTOLOGY: r"m?[ -]?\d[\d/\\. -]*"}

# How well one typed word matches a word of a phrase.
_EXACT, _PREFIX, _MISSPELT = 1.0, 0.9, 0.75

_BEHAVIOUR_LIFTS = {"3": 0.03, "2": 0.02, "0": -0.12, "6": -0.2, "9": -0.2}
_SAME_ORGAN_LIFT = 0.25  # Most corrections of a site are to another part of the same organ.


class Match(Struct, frozen=True):
    code: str
    name: str
    matched: str = ""  # The synonym that was found, where the name itself was not.


class _Phrase(Struct, frozen=True):
    term: Term
    words: frozenset[str]
    is_name: bool


class Picker:
    def __init__(self, catalogue: Catalogue | None = None) -> None:
        self._catalogue = catalogue or default_catalogue()
        self._indexes: dict[Field, _WordIndex] = {}

    def search(
        self,
        field: Field,
        query: str,
        site: str | None = None,
        limit: int = 20,
        histology: str | None = None,
    ) -> list[Match]:
        """Best first. The tumour's `site` ranks histologies, and with `histology` picks grades."""
        query = query[:MAX_TYPED].strip().lower()
        if field not in _CODE_START:
            return self._among_choices(field, query, site, histology)[:limit]
        common = _common_codes(field, site)
        if not query:
            found = dict.fromkeys((c for c in common if self._suits(field, c, site)), "")
        elif re.fullmatch(_CODE_START[field], query):
            found = dict.fromkeys(self._by_number(field, query, site, common), "")
        else:
            found = self._by_words(field, query, site, common)
        if exact := self._exact(field, query):
            found = {exact: "", **found}
        return [
            Match(code, self._catalogue.name_of(field, code), matched)
            for code, matched in list(found.items())[:limit]
        ]

    def _exact(self, field: Field, query: str) -> str | None:
        try:
            return parse_value(field, query, self._catalogue)
        except AnnotatorError:
            return None

    def _among_choices(
        self, field: Field, query: str, site: str | None, histology: str | None
    ) -> list[Match]:
        exact, typed = self._exact(field, query), words_of(query)
        found = [
            Match(choice.code, choice.name)
            for choice in choices(field, site, histology)
            if choice.code == exact
            or all(any(w.startswith(start) for w in words_of(choice.name)) for start in typed)
        ]
        return sorted(found, key=lambda match: match.code != exact)

    def _by_number(
        self, field: Field, query: str, site: str | None, common: dict[str, float]
    ) -> list[str]:
        start = _digits(query)
        codes = [code for code in self._catalogue.entries(field) if _digits(code).startswith(start)]
        return sorted(codes, key=lambda code: -self._prior(field, code, site, common))

    def _by_words(
        self, field: Field, query: str, site: str | None, common: dict[str, float]
    ) -> dict[str, str]:
        if field not in self._indexes:
            self._indexes[field] = _WordIndex(self._catalogue, field)
        typed = _key_words(query)
        if field == Field.SITE:
            typed = typed - _SIDES or typed
        best: dict[str, tuple[float, str]] = {}
        for phrase, fit in self._indexes[field].fitting(typed or frozenset(words_of(query))):
            term = phrase.term
            if term.sites:
                # A site's own term leads only as far as it has been typed.
                lift = 0.1 * min(1, len(typed) / len(phrase.words)) ** 2
                fit += -0.02 if site is None else lift if term.applies_at(site) else -0.3
            if fit > best.get(term.code, (-1.0, ""))[0]:
                best[term.code] = fit, "" if phrase.is_name else term.text
        ranked = sorted(best, key=lambda c: (-best[c][0] - self._prior(field, c, site, common), c))
        return {code: best[code][1] for code in ranked}

    def _prior(self, field: Field, code: str, site: str | None, common: dict[str, float]) -> float:
        """What lifts or lowers a code whatever was typed, on the scale of a phrase's fit."""
        prior = common.get(code, 0.0)
        if field == Field.SITE and site and site[:3] == code[:3]:
            prior += _SAME_ORGAN_LIFT
        if field == Field.HISTOLOGY:
            prior += _BEHAVIOUR_LIFTS.get(behaviour_of(code), 0)
            prior -= 0.2 * (not self._suits(field, code, site))
            prior -= 0.1 * (self._catalogue.code_for_year(code, None) != code)
        return prior

    def _suits(self, field: Field, code: str, site: str | None) -> bool:
        return field != Field.HISTOLOGY or self._catalogue.suits(code, site)


@cache
def default_picker() -> Picker:
    return Picker()


class _WordIndex:
    """Finds the names and terms that hold the typed words, in any order."""

    def __init__(self, catalogue: Catalogue, field: Field) -> None:
        self._phrases: list[_Phrase] = []
        self._holding: dict[str, list[int]] = defaultdict(list)
        for entry in catalogue.entries(field).values():
            name = Term(re.sub(r"\(.*?\)", "", entry.name), entry.code)
            for term in (name, *entry.terms):
                words = _key_words(term.text)
                if term.dependent:  # "thigh" is a skin site only together with "skin".
                    words |= _key_words(name.text)
                for word in words:
                    self._holding[word].append(len(self._phrases))
                self._phrases.append(_Phrase(term, words, term is name))
        self._words = list(self._holding)

    def fitting(self, typed: frozenset[str]) -> list[tuple[_Phrase, float]]:
        """Phrases holding at least half of the words, with a fit of 1 for the very same words."""
        qualities: dict[int, dict[str, float]] = defaultdict(dict)
        for word in typed:
            for known, quality in self._spellings(word).items():
                for number in self._holding[known]:
                    qualities[number][word] = max(quality, qualities[number].get(word, 0))
        most = max(map(len, qualities.values()), default=0)
        if most * 2 < len(typed):
            return []
        fits = []
        for number, found in qualities.items():
            if len(found) == most:
                phrase = self._phrases[number]
                untyped = max(0, len(phrase.words) - most) / len(phrase.words)
                fits.append((phrase, sum(found.values()) / most - 0.35 * untyped))
        return fits

    def _spellings(self, word: str) -> dict[str, float]:
        found = {known: _PREFIX for known in self._words if known.startswith(word)}
        if word in self._holding:
            return found | {word: _EXACT}
        slips = 0 if len(word) < 4 else 1 if len(word) < 8 else 2
        near = process.extract(word, self._words, scorer=OSA.distance, score_cutoff=slips, limit=8)
        return {known: _MISSPELT - 0.1 * (edits - 1) for known, edits, _ in near} | found


def _key_words(text: str) -> frozenset[str]:
    return frozenset(words_of(text)) - FILLERS


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _common_codes(field: Field, site: str | None) -> dict[str, float]:
    """Commonest first, each with its lift in the ranking; the site's own lead."""
    lifts: dict[str, float] = {}
    for row_field, sites, codes in sorted(_common_rows(), key=lambda row: not row[1]):
        if row_field == field and site in sites:
            for rank, code in enumerate(codes):
                lifts.setdefault(code, (0.2 if sites else 0.1) - 0.002 * rank)
    return lifts


@cache
def _common_rows() -> list[tuple[Field, CodeRanges, list[str]]]:
    return [
        (Field(row["field"]), site_ranges(row["sites"]), row["codes"].split())
        for row in table_rows("common")
    ]
