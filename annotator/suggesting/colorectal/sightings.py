"""The polyps and masses that an endoscopist, surgeon or radiologist saw."""

import re
from dataclasses import dataclass, field

from annotator.domain.colorectal import Quote
from annotator.domain.text import SectionKind
from annotator.suggesting.colorectal.advice import names_no_sighting
from annotator.suggesting.colorectal.columns import PLACE_KEYS
from annotator.suggesting.colorectal.lengths import Length, Role
from annotator.suggesting.colorectal.pairing import apart, is_landmark, paired
from annotator.suggesting.colorectal.places import Place, PlaceMention, places_in
from annotator.suggesting.colorectal.statement import Statement
from annotator.suggesting.colorectal.terms import Assertion, Cue, Kind

UNTAGGED = "the size was read by rule, as the model did not mark it"

_COUNTS = {
    word: count
    for count, word in enumerate(
        ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"), start=2
    )
}
_ANOTHER = frozenset(
    {"another", "second", "third", "fourth", "additional", "further", "other", "also"}
)
_BY_SIZE = {"smaller": 1, "smallest": 1, "larger": -1, "largest": -1, "bigger": -1}
_BENIGN = ("OTHER", "benign")
_NUMBERED = re.compile(
    r"\W{0,3}(?:polyp|lesion|finding)s? ?(?:group|no\.?)? ?#? ?(?:\d|[A-H]\b)", re.I
)
_TIMES = re.compile(r"(?i:polyps?|polypectom\w+) ?\(?[x×] ?(\d\d?)\b|(?i:number): ?(\d\d?)\b")


@dataclass
class Sighting:
    """One lesion, or several that were described together."""

    report: int
    place: Place = Place()
    has_own_place: bool = False  # Not merely that of the lesion or heading before it.
    mm: float | None = None
    count: int = 1
    noun: str = ""  # "polyp", "mass", "vague", "benign", or blank in a table's row.
    labels: tuple[str, ...] = ()
    lost: bool = False  # No tissue went to the laboratory.
    second_hand: bool = False  # From a request form or an indication: good only for its size.
    in_summary: bool = False
    possible: bool = False  # As a radiologist says; another examination can refute it.
    spread: bool = False  # Its size is that of the largest of a group in several places.
    doubt: str = ""
    evidence: list[Quote] = field(default_factory=list)


def read_sightings(statements: list[Statement]) -> list[Sighting]:
    reader = _Reader()
    for statement in statements:
        reader.read(statement)
    return [
        sighting
        for sighting in reader.sightings
        if not sighting.place.elsewhere
        and (sighting.mm or sighting.noun in ("polyp", "mass", "benign"))
    ]


class _Reader:
    def __init__(self) -> None:
        self.sightings: list[Sighting] = []
        self._last: list[Sighting] = []  # What "it" and "the polyps" refer to.
        self._heading = Place()  # The place that the report is going through.
        self._is_keyed = False  # The heading is a form's "Site:", which the next one replaces.
        self._in_upper_gut = False
        self._in_summary = False

    def read(self, statement: Statement) -> None:
        if statement.opens_section:
            self._last, self._heading = [], Place()
        if statement.stems[0] in ("finding", "description"):
            self._in_summary = False
        if _opens_a_summary(statement):
            self._in_summary = True
            self._last, self._heading, self._in_upper_gut = [], Place(), False
        if statement.by_pathologist and statement.section is not SectionKind.HISTORY:
            return
        places = places_in(statement)
        self._follow_the_scope(statement, places)
        nouns = _nouns(statement)
        sizes = self._sizes(statement, nouns, places)
        is_recalled = statement.section is SectionKind.HISTORY and (
            statement.all(Kind.PAST) or "surveillance" in statement.stems
        )
        if (is_recalled and not sizes) or names_no_sighting(statement, nouns, sizes):
            return
        if self._goes_on(statement, nouns, sizes, places):
            self._add_details(statement, nouns, sizes, places)
        elif nouns or sizes:
            self._last = self._new(statement, nouns, sizes, places)
            self.sightings += self._last
        elif places:
            is_heading = not statement.all(Kind.BENIGN, Kind.THING, Kind.DENIAL, Kind.ORGAN)
            self._heading = places[-1].place if is_heading else Place()
            self._is_keyed = is_heading and bool(PLACE_KEYS & set(statement.stems[:3]))
            self._last = self._last if statement.all(Kind.THING) else []
        for sighting in self._last if statement.all(Kind.LOST) else ():
            sighting.lost = len(self._last) == 1 or not sizes or sighting is self._last[-1]

    def _follow_the_scope(self, statement: Statement, places: list[PlaceMention]) -> None:
        lower = {"colonoscopy", "colonoscope", "sigmoidoscopy"} & set(statement.stems)
        if lower or statement.all(Kind.COLON) or any(not m.place.elsewhere for m in places):
            self._in_upper_gut = False
            self._heading = Place() if self._heading.elsewhere else self._heading
        elif any(cue.value for cue in statement.all(Kind.ORGAN)):
            self._in_upper_gut = True

    def _sizes(
        self, statement: Statement, nouns: list[Cue], places: list[PlaceMention]
    ) -> list[Length]:
        named = statement.all(Kind.LESION, Kind.HISTOLOGY)
        if named and not nouns:
            return []
        goes_on = statement.all(Kind.POINTER) or len(statement.stems) < 6
        is_field = bool(self._heading) and len(statement.stems) < 7  # A form's "Size: 6 mm".
        wants_one = self._last and goes_on and (self._last[-1].mm is None or places)
        wants_one = wants_one or (not self._last and (statement.stems[0] == "it" or is_field))
        is_row = places and (statement.is_row or statement.all(Kind.SEEN))
        roles = (Role.SIZE, Role.UNTAGGED) if nouns or wants_one or is_row else (Role.SIZE,)
        sizes = [
            n for n in statement.lengths if n.role in roles and n.assertion is Assertion.PRESENT
        ]
        tagged = [size for size in sizes if size.role is Role.SIZE]
        if tagged and len(sizes) > len(places) and not any(map(statement.is_plural, nouns)):
            sizes = tagged
        things = [cue.first for cue in statement.all(Kind.THING) if not cue.value]
        sizes = [n for n in sizes if n.stop not in things] or sizes
        # With no lesion named, a size beside "ulcer" or after "tattoo" is that thing's.
        return [n for n in sizes if nouns or not any(-8 < at - n.stop < 4 for at in things)]

    def _goes_on(
        self,
        statement: Statement,
        nouns: list[Cue],
        sizes: list[Length],
        places: list[PlaceMention],
    ) -> bool:
        """Whether this says more about the lesions last mentioned."""
        if not self._last or _NUMBERED.match(statement.text) or _ANOTHER & set(statement.stems[:4]):
            return False
        last = self._last[-1]
        points_back = any(cue.first < 3 for cue in statement.all(Kind.POINTER))
        if places:
            is_key = bool(PLACE_KEYS & set(statement.stems[:4])) and not (nouns and last.place)
            return not last.has_own_place and (is_key or points_back) and not (sizes and last.mm)
        if sizes:
            return last.mm is None and (points_back or not nouns or not last.noun or last.count > 1)
        return True

    def _add_details(
        self,
        statement: Statement,
        nouns: list[Cue],
        sizes: list[Length],
        places: list[PlaceMention],
    ) -> None:
        if len(sizes) > 1 and len(sizes) == len(self._last):
            for sighting, size in zip(self._last, sizes):
                _set_size(sighting, size, statement)
        elif len(sizes) > 1 and len(self._last) == 1 and self._last[0].count > 1:
            group = self._last[0]
            self._last = self._new(statement, nouns, sizes, [PlaceMention(group.place, 0, 0)])
            self.sightings += self._last
        elif sizes:
            for sighting in self._last:
                _set_size(sighting, max(sizes, key=lambda size: size.mm), statement)
                sighting.spread = len(self._last) > 1
        if len(self._last) == 1 and sizes and (statement.labels or "first" in statement.stems[:3]):
            self._last[0].count = 1  # The rest of the group are described after it.
        labels = tuple(label for _, found in statement.mentioned_labels() for label in found)
        for at, sighting in enumerate(_in_order_named(self._last, statement)):
            if places and not sighting.has_own_place:
                mention = places[at if len(places) == len(self._last) else 0]
                sighting.place, sighting.has_own_place = mention.place, True
            own = labels[at : at + 1] if len(labels) == len(self._last) else labels
            sighting.labels = sighting.labels or own
            if any(cue.value in _BENIGN for cue in nouns):
                sighting.noun = "benign"
        if counted := _TIMES.search(statement.text):
            self._last[-1].count = int(counted[1] or counted[2])

    def _new(
        self,
        statement: Statement,
        nouns: list[Cue],
        sizes: list[Length],
        places: list[PlaceMention],
    ) -> list[Sighting]:
        if len(places) > 1:
            places = [m for m in places if not is_landmark(m, statement)] or places
        inherited = Place(elsewhere=True) if self._in_upper_gut else self._heading
        follows = _ANOTHER & set(statement.stems) or statement.all(Kind.POINTER) or not nouns
        if self._last and (follows or "first" in statement.stems[:3]):
            inherited = self._last[-1].place
        if places and ":" in statement.stems[places[0].stop : places[0].stop + 3]:
            self._heading = places[0].place
        elif places:
            self._heading = Place()
        found = []
        pairs = paired(sizes, places, nouns, statement)
        for size, mention in pairs:
            sighting = Sighting(statement.report, mention.place if mention else inherited)
            sighting.second_hand = statement.section is SectionKind.HISTORY
            sighting.in_summary, sighting.has_own_place = self._in_summary, bool(mention)
            sighting.has_own_place |= self._is_keyed and bool(self._heading)
            at = size.first if size else mention.first if mention else 0
            if noun := min(
                nouns, key=lambda cue: apart(statement.stems, at, cue.first), default=None
            ):
                sighting.noun = _noun_kind(noun, nouns, len(sizes))
                sighting.possible = any(h.first < noun.first for h in statement.all(Kind.HEDGE))
                sighting.evidence.append(statement.quote(noun))
                sighting.count = _count(statement, noun) if len(pairs) == 1 else 1
            if size:
                _set_size(sighting, size, statement)
                sighting.spread = sum(other is size for other, _ in pairs) > 1
            found.append(sighting)
        _give_labels(found, [size for size, _ in pairs], statement)
        return found


def _opens_a_summary(statement: Statement) -> bool:
    is_field = statement.mentioned_labels() and not statement.all(Kind.SITE, Kind.LESION)
    is_headed = any(cue.first < 3 for cue in statement.all(Kind.SUMMARY))
    return is_headed and not (statement.labels or is_field)  # A form's "Specimen: jar 1".


def _nouns(statement: Statement) -> list[Cue]:
    """A "possible polyp" that was measured was seen."""
    doubted = [cue for cue in statement.all(Kind.LESION) if cue.assertion is Assertion.HEDGED]
    measured = [
        cue for cue in doubted if any(n.stop < cue.first for n in statement.measured(Role.SIZE))
    ]
    nouns = statement.present(Kind.LESION, Kind.HISTOLOGY) or measured
    if any(not cue.value for cue in statement.all(Kind.THING)):  # "Flat lesions: an angioectasia".
        return [c for c in nouns if c.value != "vague" or statement.stems[c.stop :][:1] != [":"]]
    return nouns


def _in_order_named(sightings: list[Sighting], statement: Statement) -> list[Sighting]:
    """As in "the larger went into jar 1 and the smaller into jar 2"."""
    first = next((stem for stem in statement.stems if stem in _BY_SIZE), None)
    if first is None:
        return sightings
    return sorted(sightings, key=lambda sighting: _BY_SIZE[first] * (sighting.mm or 0))


def _noun_kind(noun: Cue, nouns: list[Cue], sizes: int) -> str:
    if any(cue.value in _BENIGN for cue in (nouns if sizes < 2 else [noun])):
        return "benign"
    if noun.kind is Kind.LESION:
        return noun.value
    return "mass" if noun.value == "CARCINOMA" else "vague"


def _set_size(sighting: Sighting, size: Length, statement: Statement) -> None:
    sighting.mm = size.mm
    sighting.doubt = size.doubt or (UNTAGGED if size.role is Role.UNTAGGED else "")
    sighting.evidence.append(statement.quote(size))


def _count(statement: Statement, noun: Cue) -> int:
    if counted := _TIMES.search(statement.text):
        return int(counted[1] or counted[2])
    if not statement.is_plural(noun) or noun.value == "mass":
        return 1
    for at in reversed(range(max(0, noun.first - 9), noun.first)):
        stem = statement.stems[at]
        if not any(length.first <= at < length.stop for length in statement.lengths):
            count = int(stem) if stem.isdecimal() and len(stem) < 3 else _COUNTS.get(stem, 0)
            if count > 1:
                return count
    return 2  # "Several": at least.


def _give_labels(found: list[Sighting], sizes: list[Length | None], statement: Statement) -> None:
    mentioned = statement.mentioned_labels()
    flat = [label for _, labels in mentioned for label in labels]
    if len(flat) == len(found):
        for sighting, label in zip(found, flat):
            sighting.labels = (label,)
    elif flat:
        for sighting, size in zip(found, sizes):
            after = (labels for at, labels in mentioned if not size or at > size.start)
            sighting.labels = next(after, mentioned[-1][1])
    elif last_cell := re.search(r"(?:[|\t]| {2}) ?([A-L])[ |]*$", statement.text.rstrip()):
        found[0].labels = (last_cell[1],)
    elif statement.labels and statement.labels[0].isalpha():
        for sighting in found:
            sighting.labels = statement.labels
