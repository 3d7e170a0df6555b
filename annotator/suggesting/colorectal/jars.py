"""The specimens that a pathologist examined, gathered from every section that mentions them."""

from copy import deepcopy
from dataclasses import dataclass, field, replace

from annotator.domain.colorectal import LesionHistology as Histology
from annotator.domain.colorectal import Quote
from annotator.domain.colorectal_rules import ELSEWHERE, UNRECOGNISED
from annotator.domain.text import SectionKind
from annotator.suggesting.colorectal.advice import is_teaching, reports_a_finding
from annotator.suggesting.colorectal.columns import PLACE_KEYS
from annotator.suggesting.colorectal.diagnoses import Diagnosis, Evidence
from annotator.suggesting.colorectal.jar_sizes import Source, size_source
from annotator.suggesting.colorectal.lengths import Length
from annotator.suggesting.colorectal.places import Place, agreement
from annotator.suggesting.colorectal.statement import Statement
from annotator.suggesting.colorectal.terms import Assertion, Kind
from annotator.suggesting.colorectal.titles import (
    gives_an_answer,
    opens_with_colon,
    specimen_parts,
    specimen_places,
)

_GROSS = frozenset({"formalin", "cassette", "bisected", "trisected"})
_PROSE = frozenset({"is", "are", "was", "were", "show", "contain"})
_SAMPLES = frozenset({"biopsy", "specimen", "received", "core"})
_RECENT_JARS = 40  # How far back a later section is matched to a jar.


@dataclass
class Jar:
    report: int
    label: str = ""
    places: list[Place] = field(default_factory=list)
    in_colon: bool = False
    noun: str = ""  # What its title calls the lesion, if anything.
    random: bool = False
    is_answered: bool = False  # Its title is followed by a diagnosis, known to us or not.
    in_passing: bool = False  # Named by a sentence of prose, not by a title.
    stated_mm: float | None = None  # The endoscopist's size, copied into the title.
    measured_mm: float | None = None  # The pathologist's, of a lesion in one piece.
    amended: bool = False
    size_quotes: list[Quote] = field(default_factory=list)
    evidence: Evidence = field(default_factory=Evidence)
    diagnoses: list[Diagnosis] = field(default_factory=list)  # The worst first.

    @property
    def place(self) -> Place:
        return self.places[0] if self.places else Place()

    def agreement(self, place: Place) -> float:
        return max((agreement(own, place) for own in self.places), default=0)


def read_jars(statements: list[Statement]) -> list[Jar]:
    """Those from the colon and rectum that have a result."""
    reader = _Reader(statements[0].report if statements else 0)
    for statement in statements:
        if statement.by_pathologist:
            reader.read(statement)
    about_colon = any(
        s.all(Kind.SITE, Kind.COLON) for s in statements if s.section is not SectionKind.HISTORY
    )
    other_organ = any(s.all(Kind.ORGAN) for s in statements)
    jars = []
    for jar in reader.jars:
        jar.diagnoses = jar.evidence.diagnoses()
        if jar.noun and jar.is_answered and not jar.diagnoses:
            jar.diagnoses = [Diagnosis(Histology.OTHER, doubt=UNRECOGNISED)]
        if jar.evidence.colorectal_cancer:
            jar.places = [place for place in jar.places if not place.elsewhere]
        elif jar.place.elsewhere and about_colon and _may_be_the_colons(jar):
            jar.diagnoses = [replace(jar.diagnoses[0], histology=Histology.OTHER, doubt=ELSEWHERE)]
        elif jar.place.elsewhere or not (
            jar.places or jar.in_colon or about_colon or not other_organ
        ):
            continue
        if jar.diagnoses:
            jars.append(jar)
    return jars


class _Reader:
    def __init__(self, report: int) -> None:
        self.jars: list[Jar] = []
        self._report = report
        self._current: list[Jar] = []
        self._in_this_section: list[Jar] = []
        self._aside = False  # In a history or a comment, until a jar's title shows that it ended.
        self._amending = False

    def read(self, statement: Statement) -> None:
        if statement.opens_section:
            self._aside = statement.section in (SectionKind.HISTORY, SectionKind.COMMENT)
            self._aside &= not statement.addendum
            self._in_this_section = []
        self._amending |= bool(statement.all(Kind.AMENDMENT))
        mentions = specimen_places(statement)
        found = statement.all(Kind.HISTOLOGY, Kind.BENIGN)
        if statement.labels and found and (mentions or statement.all(Kind.COLON)):
            self._aside = self._aside and statement.opens_section
        if self._aside and not reports_a_finding(statement):
            return
        parts = specimen_parts(statement, mentions)
        for first, stop, titled in parts:
            self._turn_to(statement, titled, first, stop)
            for jar in self._current:
                self._note(jar, statement, first, stop)

    def _turn_to(self, statement: Statement, places: list[Place], first: int, stop: int) -> None:
        mentioned = [label for _, labels in statement.mentioned_labels() for label in labels]
        is_whole = first == 0 and stop == len(statement.stems)
        labels = (statement.labels if first == 0 else ()) or (tuple(mentioned) if is_whole else ())
        names_colon = any(first <= cue.first < stop for cue in statement.all(Kind.COLON))
        outer = self._current[0].label if self._current else ""
        is_sub_item = outer and labels and outer.isalpha() != labels[0].isalpha()
        is_known = any(jar.label in labels for jar in self.jars[-_RECENT_JARS:])
        if is_sub_item and not is_known and not places:
            labels = ()
        if len(labels) > 1:
            own = (
                [[place] for place in places] if len(places) == len(labels) else [[]] * len(labels)
            )
            self._current = [self._labelled(label, at) for label, at in zip(labels, own)]
        elif labels:
            self._current = [self._labelled(labels[0], places)]
        elif places:
            self._current = [jar := self._placed(places, statement)]
            if jar.place.is_region and not places[0].is_region:  # A colectomy's tumour site.
                jar.places = [places[0], *jar.places]
        elif not self._current or (
            names_colon and self._current[0].place.elsewhere and opens_with_colon(statement)
        ):
            self._current = [self._added(Jar(self._report))]
        elif tumour := self._tumour_returned_to(statement):
            self._current = [tumour]
        elif (
            statement.opens_section
            and len(self.jars) > 1
            and statement.section is SectionKind.SYNOPTIC
        ):
            self._current = [
                max(self.jars[-_RECENT_JARS:], key=lambda jar: jar.evidence.has_cancer)
            ]
        for jar in self._current:
            jar.in_colon |= names_colon
        self._in_this_section = [*self._in_this_section[-_RECENT_JARS:], *self._current]

    def _tumour_returned_to(self, statement: Statement) -> Jar | None:
        """After "the appendix is normal", a carcinoma is that of the colon's tumour again."""
        left = self._current[0]
        is_done = left.evidence.has_result or left.in_passing
        if left.label or left.evidence.names_a_lesion or not (left.place.elsewhere and is_done):
            return None
        if not any(cue.value == "CARCINOMA" for cue in statement.present(Kind.HISTOLOGY)):
            return None
        inside = [jar for jar in self.jars[-_RECENT_JARS:] if not jar.place.elsewhere]
        waiting = [jar for jar in inside if jar.noun == "mass" or not jar.evidence.has_result]
        return max(waiting, key=lambda jar: jar.noun == "mass", default=None)

    def _labelled(self, label: str, places: list[Place]) -> Jar:
        recent = self.jars[-_RECENT_JARS:]
        for jar in reversed(recent):
            if jar.label == label and (
                not places
                or jar.agreement(places[0]) >= 0
                or jar.place.elsewhere == places[0].elsewhere is True
            ):
                jar.places = jar.places or places
                return jar
        for jar in recent:
            if (
                not jar.label
                and places
                and jar.agreement(places[0]) >= 4
                and not self._just_read(jar)
            ):
                jar.label = label
                return jar
        return self._added(Jar(self._report, label, places))

    def _placed(self, places: list[Place], statement: Statement) -> Jar:
        place = places[0]
        is_title = ":" in statement.stems and statement.section is SectionKind.DIAGNOSIS
        for current in self._current[:1]:
            is_open = self._just_read(current)
            may_be_there = current.label or not place.elsewhere
            if not current.places and may_be_there and (is_open or len(self.jars) == 1):
                current.places = places
                return current
            if is_open and current.place.is_region and _locates_the_tumour(statement):
                return current
            starts_another = is_title and current.evidence.has_result and not self._amending
            if is_open and current.agreement(place) >= 3 and not starts_another:
                return current
        matches = [jar for jar in self.jars[-_RECENT_JARS:] if jar.agreement(place) >= 3]
        fresh = [jar for jar in matches if not self._just_read(jar)]
        candidates = fresh if fresh or is_title else matches
        best = max(candidates, key=lambda jar: jar.agreement(place), default=None)
        in_passing = bool(_PROSE & set(statement.stems)) and not _SAMPLES & set(statement.stems)
        return best or self._added(Jar(self._report, places=places, in_passing=in_passing))

    def _just_read(self, jar: Jar) -> bool:
        return any(jar is other for other in self._in_this_section)

    def _added(self, jar: Jar) -> Jar:
        self.jars.append(jar)
        return jar

    def _note(self, jar: Jar, statement: Statement, first: int, stop: int) -> None:
        cues = [cue for cue in statement.cues if first <= cue.first < stop]
        kinds = {cue.kind for cue in cues}
        jar.random |= Kind.RANDOM in kinds
        jar.noun = jar.noun or next((c.value for c in cues if c.kind is Kind.LESION), "")
        results = [cue for cue in cues if cue.kind in (Kind.HISTOLOGY, Kind.BENIGN)]
        is_gross = statement.section is SectionKind.GROSS or bool(_GROSS & set(statement.stems))
        is_gross = is_gross and not _is_microscopic(statement)
        sizes = [
            n
            for n in statement.lengths
            if first <= n.first < stop and n.assertion is Assertion.PRESENT
        ]
        own = self._note_sizes(
            jar, statement, sizes, results[0].first if results else stop, is_gross
        )
        if is_gross or is_teaching(statement):
            return
        jar.is_answered |= gives_an_answer(statement)
        if Kind.SAME in kinds and not (results or jar.evidence.has_result):
            earlier = [other for other in self._in_this_section if other.evidence.has_result]
            jar.evidence = deepcopy(earlier[-1].evidence) if earlier else jar.evidence
        restates = any(c.kind is Kind.HISTOLOGY and c.assertion is Assertion.PRESENT for c in cues)
        if self._amending and restates and not jar.amended:
            jar.evidence, jar.amended = Evidence(), True
        jar.evidence.add(statement, cues, own, overrules=statement.addendum or self._amending)

    def _note_sizes(
        self, jar: Jar, statement: Statement, lengths: list[Length], title_end: int, is_gross: bool
    ) -> float | None:
        """Returns the size that this statement gives to the lesion that it diagnoses."""
        own = None
        for length in lengths:
            source = size_source(statement, length, title_end, is_gross)
            if source is Source.ENDOSCOPIST:
                jar.stated_mm = max(jar.stated_mm or 0, length.mm)
            elif source and (is_gross or title_end == len(statement.stems)):
                jar.measured_mm = max(jar.measured_mm or 0, length.mm)
            elif source:
                own = max(own or 0, length.mm)
            jar.size_quotes += [statement.quote(length)] if source else []
        return own


def _may_be_the_colons(jar: Jar) -> bool:
    evidence = jar.evidence
    return evidence.has_cancer and not evidence.foreign and (evidence.has_spread or jar.in_passing)


def _locates_the_tumour(statement: Statement) -> bool:
    return statement.stems[0] == "tumor" and bool(PLACE_KEYS & set(statement.stems[1:2]))


def _is_microscopic(statement: Statement) -> bool:
    """A diagnosis under a gross heading, where the next heading is missing or was not read."""
    named = statement.all(Kind.HISTOLOGY)
    return any(cue.stop - cue.first > 1 or cue.end - cue.start > 12 for cue in named) and not (
        {"labeled", "labelled", "designated", "received"} & set(statement.stems)
    )
