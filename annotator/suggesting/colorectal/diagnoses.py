"""Weighs everything said about one specimen into its diagnoses."""

import re
from dataclasses import dataclass, field, replace

from annotator.domain.colorectal import Dysplasia, Quote
from annotator.domain.colorectal import LesionHistology as Histology
from annotator.domain.colorectal_rules import (
    ADVANCED_AT_ANY_SIZE,
    DENIED_FROM_AFAR,
    IN_PASSING,
    NOT_EXCLUDED,
    PLAIN_ADENOMAS,
    SERRATED,
)
from annotator.domain.text import SectionKind
from annotator.suggesting.colorectal.assertions import WORRIES
from annotator.suggesting.colorectal.statement import Statement
from annotator.suggesting.colorectal.terms import Assertion, Cue, Kind

_WORST_FIRST = list(Histology)
_CONVENTIONAL = PLAIN_ADENOMAS | {Histology.VILLOUS, Histology.TUBULOVILLOUS}
_CANCERS = (Histology.CARCINOMA, Histology.IN_SITU)
STAGE = re.compile(r"\b[yr]?p ?T ?[1-4]")
_MOST_QUOTES = 4
_LONGEST_PLAIN = 14  # Words in a line of diagnosis.
_FARTHEST_PLAIN_DENIAL = 4
_INVADING = ("inva", "infiltrat", "exten", "into")
_CONFINING = frozenset({"only", "confined", "limited", "restricted", "intramucosal"})
_BEFORE_A_GRADE = frozenset({":", "is", ",", "(", "grade"})
_GRADES = {"high": Dysplasia.HIGH, "severe": Dysplasia.HIGH, "low": Dysplasia.LOW}
_SHAPES = ("villous", "villiform", "tubular")
_NO = frozenset({"no", "not"})


@dataclass
class Diagnosis:
    histology: Histology
    dysplasia: Dysplasia = Dysplasia.NONE
    mm: float | None = None
    doubt: str = ""
    evidence: list[Quote] = field(default_factory=list)


class Evidence:
    def __init__(self) -> None:
        self.has_result = False
        self.colorectal_cancer = False  # Named as such, so it counts in any organ.
        self._named: dict[Histology, Diagnosis] = {}
        self._dysplasia = Dysplasia.NONE
        self._dysplasia_quotes: list[Quote] = []
        self._is_graded_plainly = False
        self._depths: set[str] = set()
        self._invades = False  # Said plainly enough to upgrade a mucosal carcinoma.
        self._has_adenoma = False
        self._lacks_dysplasia = False
        self.has_spread = False
        self.foreign = False
        self._is_aside = False  # The statement in hand; see `_is_in_passing`.
        self._inadequate = False
        self._doubt = ""

    @property
    def has_cancer(self) -> bool:
        return Histology.CARCINOMA in self._named

    @property
    def names_a_lesion(self) -> bool:
        return bool(self._named)

    def add(self, statement: Statement, cues: list[Cue], mm: float | None, overrules: bool) -> None:
        """`overrules` lets a denial, in an addendum, withdraw what was said before."""
        judged = (Kind.HISTOLOGY, Kind.DYSPLASIA, Kind.BENIGN)
        self.has_result |= any(c.kind in judged and c.assertion is not Assertion.PAST for c in cues)
        self._inadequate |= any(cue.kind is Kind.INADEQUATE for cue in cues)
        named = [cue for cue in cues if cue.kind is Kind.HISTOLOGY]
        present = [c for c in named if c.assertion is Assertion.PRESENT and _counts(c, statement)]
        self._is_aside = bool(self._named) and _is_in_passing(statement)
        for cue in present:
            histology = Histology[cue.value]
            is_shape = _word(cue, statement) in _SHAPES
            self._has_adenoma |= histology in _CONVENTIONAL and not is_shape
            diagnosis = self._named.setdefault(histology, Diagnosis(histology, doubt=IN_PASSING))
            diagnosis.doubt = diagnosis.doubt if self._is_aside else ""
            diagnosis.evidence = [*diagnosis.evidence, statement.quote(cue)][:_MOST_QUOTES]
        if mm and present:
            worst = min((Histology[cue.value] for cue in present), key=_WORST_FIRST.index)
            self._named[worst].mm = max(self._named[worst].mm or 0, mm)
        tumours = [cue for cue in named if cue.value in ("CARCINOMA", "OTHER")]
        for cue in cues:
            grades_a_cancer = _word(cue, statement) in ("highgrade", "lowgrade") and (
                tumours == named != [] or any(0 <= t.first - cue.stop <= 1 for t in tumours)
            )
            if cue.kind is Kind.DYSPLASIA and not grades_a_cancer:
                self._grade(statement, cue, overrules)
            if cue.assertion is Assertion.HEDGED and cue.value in WORRIES:
                self._doubt = NOT_EXCLUDED
            elif cue.value == "CARCINOMA" and _is_denied_from_afar(cue, statement):
                self._doubt = self._doubt or DENIED_FROM_AFAR
        self._weigh_cancer(statement, cues, {Histology[cue.value] for cue in present})

    def _grade(self, statement: Statement, cue: Cue, overrules: bool) -> None:
        grade, is_denied = Dysplasia[cue.value], cue.assertion is Assertion.DENIED
        self._lacks_dysplasia |= is_denied and _word(cue, statement) == "dysplasia"
        after = statement.stems[cue.stop : cue.stop + 3]
        if grade is Dysplasia.NONE and _BEFORE_A_GRADE & set(after[:1]) and not _NO & set(after):
            grade = next((_GRADES[stem] for stem in after if stem in _GRADES), grade)
        if cue.assertion is Assertion.PRESENT and grade is Dysplasia.HIGH:
            self._dysplasia, self._dysplasia_quotes = grade, [statement.quote(cue)]
            self._is_graded_plainly |= not self._is_aside
        elif cue.assertion is Assertion.PRESENT and self._dysplasia is Dysplasia.NONE:
            self._dysplasia = grade
        elif overrules and is_denied and grade is self._dysplasia is Dysplasia.HIGH:
            self._dysplasia, self._dysplasia_quotes = Dysplasia.LOW, []

    def _weigh_cancer(self, statement: Statement, cues: list[Cue], named: set[Histology]) -> None:
        depths = [cue for cue in cues if cue.kind is Kind.DEPTH]
        present = {cue.value for cue in depths if cue.assertion is Assertion.PRESENT}
        invades = any(stem.startswith(_INVADING) for stem in statement.stems)
        invading = [stem for stem in _affirmed_stems(statement) if stem.startswith(_INVADING)]
        is_carcinoma = Histology.CARCINOMA in named
        is_confined = "mucosal" in present and bool(_CONFINING & set(statement.stems))
        spares_submucosa = invades and any(
            cue.assertion is Assertion.DENIED and statement.stems[cue.first].startswith("submucosa")
            for cue in depths
        )
        if (
            Histology.IN_SITU in named
            or (is_carcinoma and "mucosal" in present)
            or spares_submucosa
        ):
            self._depths.add("mucosal")
        is_invasive = is_carcinoma and "invasive" in present and not is_confined
        is_deep = "deep" in present and bool(invading) and "false" not in present
        self._invades |= is_deep and (not named or any(_is_invaded(c, statement) for c in depths))
        is_explicit = any(stem.startswith("inva") for stem in invading)
        if is_deep and is_explicit and self._has_adenoma and not self._named.keys() & set(_CANCERS):
            # An adenoma that invades the submucosa is a carcinoma, whatever it is called.
            quotes = [statement.quote(cue) for cue in depths]
            self._named[Histology.CARCINOMA] = Diagnosis(
                Histology.CARCINOMA, doubt=IN_PASSING, evidence=quotes
            )
        if is_invasive or is_deep or STAGE.search(statement.text):
            self._depths.add("deep")
        self.has_spread |= is_carcinoma and bool(statement.present(Kind.SPREAD))
        if is_carcinoma or (self.has_cancer and statement.all(Kind.SPREAD, Kind.AFFIRMS)):
            origins = {cue.kind for cue in cues if _names_the_origin(cue, statement)}
            self.colorectal_cancer |= bool(origins & {Kind.SITE, Kind.COLON})
            self.foreign |= Kind.ORGAN in origins

    def _reconciled(self) -> dict[Histology, Diagnosis]:
        named = dict(self._named)
        is_foreign = self.foreign and not self.colorectal_cancer
        if self.has_cancer and (is_foreign or self._depths == {"mucosal"}):
            lesser = Histology.OTHER if is_foreign else Histology.IN_SITU
            named.setdefault(lesser, replace(named.pop(Histology.CARCINOMA), histology=lesser))
        elif self._invades and Histology.IN_SITU in named and not self.has_cancer:
            upgraded = replace(named.pop(Histology.IN_SITU), histology=Histology.CARCINOMA)
            named[Histology.CARCINOMA] = upgraded
        if Histology.TRADITIONAL_SERRATED in named:  # Its villous shape is part of its definition.
            for histology in _CONVENTIONAL - {Histology.TUBULAR}:
                named.pop(histology, None)
        if not self._has_adenoma and (self._lacks_dysplasia or SERRATED & named.keys()):
            named.pop(Histology.TUBULOVILLOUS, None)  # Other surfaces can be villiform too.
        if Histology.SESSILE_SERRATED in named:
            named.pop(Histology.ADENOMA, None)  # Its older name, or its dysplasia.
        is_bare = not named or (
            set(named) == {Histology.OTHER} and self._dysplasia is Dysplasia.HIGH
        )
        if self._dysplasia is not Dysplasia.NONE and is_bare and not is_foreign:
            return {Histology.ADENOMA: Diagnosis(Histology.ADENOMA)}  # Dysplasia is an adenoma's.
        return named

    def diagnoses(self) -> list[Diagnosis]:
        """The worst first. Several only where a specimen holds lesions of different families."""
        named = self._reconciled()
        self.colorectal_cancer &= Histology.CARCINOMA in named
        if not named:
            if self._inadequate:
                return [Diagnosis(Histology.UNKNOWN)]
            return [Diagnosis(Histology.OTHER, doubt=self._doubt)] if self.has_result else []
        worst, *others = (named[histology] for histology in _WORST_FIRST if histology in named)
        if worst.histology not in (*_CANCERS, Histology.OTHER):
            worst.dysplasia = self._dysplasia
            worst.evidence += self._dysplasia_quotes
        if worst.histology not in (Histology.CARCINOMA, *ADVANCED_AT_ANY_SIZE):
            is_unsure = worst.dysplasia is Dysplasia.HIGH and not self._is_graded_plainly
            worst.doubt = IN_PASSING if is_unsure else ""
        if worst.histology is not Histology.CARCINOMA:
            worst.doubt = self._doubt or worst.doubt
        return [worst, *(other for other in others if _is_separate(other, worst))]


def _is_invaded(depth: Cue, statement: Statement) -> bool:
    words = statement.stems[max(0, depth.first - 3) : depth.stop]
    is_deep = depth.value == "deep" and depth.assertion is Assertion.PRESENT
    return is_deep and any(stem.startswith("inva") for stem in words)


def _affirmed_stems(statement: Statement) -> list[str]:
    others = [cue for cue in statement.cues if cue.assertion is not Assertion.PRESENT]
    hidden = {at for cue in others for at in range(cue.first, cue.stop)}
    return [stem for at, stem in enumerate(statement.stems) if at not in hidden]


def _names_the_origin(organ: Cue, statement: Statement) -> bool:
    """As in "colonic adenocarcinoma", "ovarian primary" and "metastatic from the stomach"."""
    stems = statement.stems
    if stems[organ.stop : organ.stop + 1] in ([":"], ["type"]):
        return False
    if "from" in stems[max(0, organ.first - 4) : organ.first] and statement.present(Kind.SPREAD):
        return True
    cancers = [cue for cue in statement.present(Kind.HISTOLOGY) if cue.value == "CARCINOMA"]
    if any(stems[cue.stop : organ.first] in (["of"], ["of", "the"]) for cue in cancers):
        return True
    # "Consistent with the known colonic primary" speaks of the past, and of this specimen too.
    is_matched = any(0 <= organ.first - cue.stop < 7 for cue in statement.all(Kind.AFFIRMS))
    accepted = (Assertion.PRESENT, Assertion.PAST) if is_matched else (Assertion.PRESENT,)
    for cue in statement.all(Kind.HISTOLOGY, Kind.SPREAD):
        is_source = stems[cue.first] in ("primary", "origin")
        follows = 0 <= cue.first - organ.stop <= 1 and (is_source or cue.value == "CARCINOMA")
        leads = is_source and stems[cue.stop : organ.first] in (["in"], ["in", "the"])
        if cue.assertion in accepted and (follows or leads):
            return True
    return False


def _is_in_passing(statement: Statement) -> bool:
    """Prose in which a denial, a doubt or a lesson may have been misread."""
    if statement.addendum or statement.labels:
        return False
    is_mixed = statement.all(Kind.DENIAL, Kind.ABSENT, Kind.HEDGE, Kind.ADVICE, Kind.PAST)
    is_prose = statement.section is SectionKind.COMMENT or len(statement.stems) > _LONGEST_PLAIN
    return bool(is_mixed) or is_prose


def _is_denied_from_afar(cue: Cue, statement: Statement) -> bool:
    if cue.assertion is not Assertion.DENIED or statement.all(Kind.ABSENT):
        return False
    before = [other for other in statement.cues if other.stop <= cue.first]
    links = [c.stop for c in before if c.kind is Kind.DENIAL or c.assertion is Assertion.DENIED]
    return bool(links) and cue.first - max(links) > _FARTHEST_PLAIN_DENIAL


def _word(cue: Cue, statement: Statement) -> str:
    return "".join(statement.stems[cue.first : cue.stop])


def _counts(cue: Cue, statement: Statement) -> bool:
    """Alone, "cancer" is a word of letterheads and leaflets, and "villous" describes a shape."""
    word = _word(cue, statement)
    if word == "cancer":
        return bool(statement.present(Kind.DEPTH, Kind.LABORATORY))
    if word in _SHAPES:
        others = {other.value for other in statement.present(Kind.HISTOLOGY)} - {cue.value}
        return others != {"OTHER"}
    return True


def _is_separate(other: Diagnosis, worst: Diagnosis) -> bool:
    if other.mm and worst.mm and other.mm != worst.mm:
        return True
    if worst.histology in _CANCERS:
        return False
    return not (other.histology in _CONVENTIONAL and worst.histology in _CONVENTIONAL)
