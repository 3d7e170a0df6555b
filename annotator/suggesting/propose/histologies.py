"""Mentions of a histology. A term's words may come in any order, with a few others between."""

from collections import Counter, defaultdict

from annotator.domain.fields import Field
from annotator.suggesting.propose.mention import Mention
from annotator.suggesting.words import TOKEN, Words, stem
from annotator.vocabulary.catalogue import Catalogue, Term

_IGNORED = frozenset(
    ["of", "the", "with", "type", "subtype", "variant", "nos", "and", "in", *",-/():"]
)
_SAME = {
    "infiltrating": "invasive", "infiltrative": "invasive", "duct": "ductal", "neoplasm": "tumor",
    "invasivum": "invasive", "ductale": "ductal", "lobulare": "lobular",
    "mucinosum": "mucinous", "serosum": "serous",
    "spindled": "spindle", "fusiform": "spindle", "adenoca": "adenocarcinoma",
}  # fmt: skip
_ALSO = dict.fromkeys(["adenocarcinoma", "microcarcinoma", "cancer", "ca"], "carcinoma")
# These often stand inside a term ("squamous, poorly differentiated, carcinoma") and cost nothing.
_FILLERS = frozenset(
    ["well", "moderately", "poorly", "to", "differentiated", "invasive", "grade", "high", "low"]
    + ["cell", "predominant", "predominantly", "histologic", "phenotype", "a", "an"]
)
_STOPS = frozenset(["no", "not", "without", "negative", "versus", "or"])
_IN_PART = frozenset(["partly", "partially", "partim", "focal", "focally"])
_REACH = 12
_MOST_BETWEEN = 4


def _key(word: str) -> str:
    return _SAME.get(word, word)


class HistologyFinder:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._terms: dict[frozenset[str], list[Term]] = defaultdict(list)
        for term in catalogue.terms(Field.HISTOLOGY):
            parts = [stem(part) for part in TOKEN.findall(term.text.lower())]
            needed = frozenset(_key(part) for part in parts if part not in _IGNORED)
            if term.dependent:
                needed |= {"type", "variant"} & set(parts)
            # Registries reject behaviours 6 and 9, and a bare "tumour" says nothing.
            if term.code[-1] in "0123" and needed - {"tumor"}:
                self._terms[needed].append(term)
        counts = Counter(word for needed in self._terms for word in needed)
        self._by_rarest_word: dict[str, list[frozenset[str]]] = defaultdict(list)
        for needed in self._terms:
            anchor = min(needed, key=lambda word: (len(word) < 3, counts[word], word))
            self._by_rarest_word[anchor].append(needed)

    def find(self, words: Words) -> list[Mention]:
        keys = [_key(word) for word in words.stems]
        found: dict[tuple[tuple[int, ...], frozenset[str]], Mention] = {}
        for position, key in enumerate(keys):
            wanted = self._by_rarest_word.get(key, [])
            if key in _ALSO:
                wanted = wanted + self._by_rarest_word.get(_ALSO[key], [])
            nearest = _nearest(keys, position) if wanted else {}
            for needed in wanted:
                if needed <= nearest.keys():
                    positions = tuple(sorted({nearest[word] for word in needed}))
                    if mention := self._mention(keys, positions, needed):
                        found[positions, needed] = mention
        return self._without_lone_qualifiers(sorted(found.values(), key=lambda m: m.positions))

    def _mention(
        self, keys: list[str], positions: tuple[int, ...], needed: frozenset[str]
    ) -> Mention | None:
        between = [keys[p] for p in range(positions[0], positions[-1]) if p not in positions]
        others = [word for word in between if word not in _IGNORED and word not in _FILLERS]
        if len(others) > _MOST_BETWEEN or not _STOPS.isdisjoint(others):
            return None
        if others and min(map(len, needed)) < 3:
            return None  # A stray "B" or "2" is not part of "type B2".
        following = keys[positions[-1] + 1 : positions[-1] + 4]
        if "invasive" in between if "situ" in needed else others and "situ" in following:
            return None
        terms = self._terms[needed]
        if others and all(term.dependent for term in terms):
            return None
        cues = {
            "gapped": bool(others),
            "scattered": len(others) > 2 or any(word.endswith("oma") for word in others),
            "dependent": all(term.dependent for term in terms),
            "loose": any(keys[p] not in needed for p in positions),
            "minor": not _IN_PART.isdisjoint(between),
            "with": "with" in between,
        }
        codes = tuple(dict.fromkeys(term.code for term in terms))
        held = {cue for cue, holds in cues.items() if holds}
        return Mention(Field.HISTOLOGY, positions, codes, held, terms=tuple(terms))

    def _without_lone_qualifiers(self, mentions: list[Mention]) -> list[Mention]:
        named = {code for m in mentions if "dependent" not in m.cues for code in m.codes}
        named -= {"8000/3"}

        def qualifies(code: str) -> bool:
            return code in named or not named.isdisjoint(self._catalogue.broader(code))

        return [m for m in mentions if "dependent" not in m.cues or any(map(qualifies, m.codes))]


def _nearest(keys: list[str], position: int) -> dict[str, int]:
    """Where each word stands closest to the position."""
    nearest = {}
    for distance in range(_REACH, -1, -1):
        for other in (position - distance, position + distance):
            if 0 <= other < len(keys):
                nearest[keys[other]] = nearest[_ALSO.get(keys[other], keys[other])] = other
    return nearest
