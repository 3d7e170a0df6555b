"""Weighs everything said about one specimen into its diagnoses."""

import re
from dataclasses import dataclass, field

from annotator.domain.colorectal import Dysplasia, Quote
from annotator.domain.colorectal import LesionHistology as Histology
from annotator.domain.colorectal_rules import PLAIN_ADENOMAS
from annotator.suggesting.colorectal.statements import Statement
from annotator.suggesting.colorectal.terms import Assertion, Cue, Kind

_WORST_FIRST = list(Histology)
_CONVENTIONAL = PLAIN_ADENOMAS | {Histology.VILLOUS, Histology.TUBULOVILLOUS}
_CANCERS = (Histology.CARCINOMA, Histology.IN_SITU)
STAGE = re.compile(r"\b[yr]?p ?T ?[1-4]")
_MOST_QUOTES = 4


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
        self._depths: set[str] = set()
        self._foreign = False
        self._inadequate = False
        self._doubt = ""

    @property
    def has_cancer(self) -> bool:
        return Histology.CARCINOMA in self._named

    def add(self, statement: Statement, cues: list[Cue], mm: float | None, overrules: bool) -> None:
        """`overrules` lets a denial, in an addendum, withdraw what was said before."""
        judged = (Kind.HISTOLOGY, Kind.DYSPLASIA, Kind.BENIGN)
        self.has_result |= any(c.kind in judged and c.assertion is not Assertion.PAST for c in cues)
        self._inadequate |= any(cue.kind is Kind.INADEQUATE for cue in cues)
        named = [cue for cue in cues if cue.kind is Kind.HISTOLOGY]
        present = [c for c in named if c.assertion is Assertion.PRESENT and _counts(c, statement)]
        for cue in present:
            histology = Histology[cue.value]
            diagnosis = self._named.setdefault(histology, Diagnosis(histology))
            diagnosis.evidence = [*diagnosis.evidence, statement.quote(cue)][:_MOST_QUOTES]
        if mm and present:
            worst = min((Histology[cue.value] for cue in present), key=_WORST_FIRST.index)
            self._named[worst].mm = max(self._named[worst].mm or 0, mm)
        for cue in cues:
            grades_a_cancer = cue.stop - cue.first == 2 and any(
                0 <= other.first - cue.stop <= 1 and other.value in ("CARCINOMA", "OTHER")
                for other in named
            )
            if cue.kind is Kind.DYSPLASIA and not grades_a_cancer:
                self._grade(statement, cue, overrules)
            if cue.assertion is Assertion.HEDGED and cue.value in (
                "CARCINOMA",
                "invasive",
                "deep",
                "HIGH",
            ):
                self._doubt = "the pathologist could not exclude a worse lesion"
        self._weigh_cancer(statement, cues, {Histology[cue.value] for cue in present})

    def _grade(self, statement: Statement, cue: Cue, overrules: bool) -> None:
        grade = Dysplasia[cue.value]
        answer = statement.stems[cue.stop : cue.stop + 4]
        if grade is Dysplasia.NONE and answer[:1] in ([":"], ["is"], [","], ["("], ["grade"]):
            grade = (
                Dysplasia.HIGH
                if {"high", "severe"} & set(answer[:3])
                and "no" not in answer
                and "not" not in answer
                else grade
            )
            grade = Dysplasia.LOW if "low" in answer else grade
        if cue.assertion is Assertion.PRESENT and grade is not Dysplasia.NONE:
            if grade is Dysplasia.HIGH:
                self._dysplasia_quotes = [statement.quote(cue)]
            if self._dysplasia is not Dysplasia.HIGH:
                self._dysplasia = grade
        elif overrules and grade is Dysplasia.HIGH and cue.assertion is Assertion.DENIED:
            self._dysplasia, self._dysplasia_quotes = Dysplasia.LOW, []

    def _weigh_cancer(self, statement: Statement, cues: list[Cue], named: set[Histology]) -> None:
        depths = [cue for cue in cues if cue.kind is Kind.DEPTH]
        present = {cue.value for cue in depths if cue.assertion is Assertion.PRESENT}
        is_cancer = bool(named & set(_CANCERS))
        invades = any(
            stem.startswith(("inva", "infiltrat", "exten", "into")) for stem in statement.stems
        )
        if Histology.IN_SITU in named or ("mucosal" in present and is_cancer):
            self._depths.add("mucosal")
        if STAGE.search(statement.text) or ("deep" in present and invades):
            self._depths.add("deep")
        elif Histology.CARCINOMA in named and "invasive" in present and "mucosal" not in present:
            self._depths.add("deep")
        elif any(
            cue.value == "deep"
            and cue.assertion is Assertion.DENIED
            and statement.stems[cue.first].startswith("submucosa")
            for cue in depths
        ):
            self._depths.add("mucosal")
        if Histology.CARCINOMA in named or (self.has_cancer and statement.present(Kind.SPREAD)):
            self._weigh_origin(statement, cues)

    def _weigh_origin(self, statement: Statement, cues: list[Cue]) -> None:
        """Reads "metastatic colonic adenocarcinoma" and "consistent with an ovarian primary"."""
        anchors = [
            cue
            for cue in cues
            if cue.assertion is Assertion.PRESENT
            and (cue.value == "CARCINOMA" or statement.stems[cue.first] in ("primary", "origin"))
        ]
        for cue in cues:
            after = any(
                0 <= anchor.first - cue.stop <= 1
                and ":" not in statement.stems[cue.stop : anchor.first]
                for anchor in anchors
            )
            source = "from" in statement.stems[
                max(0, cue.first - 4) : cue.first
            ] and statement.present(Kind.SPREAD)
            if (
                (after or source)
                and cue.kind in (Kind.SITE, Kind.COLON)
                and "type" not in statement.stems[cue.stop : cue.stop + 1]
            ):
                self.colorectal_cancer = True
            elif (after or source) and cue.kind is Kind.ORGAN:
                self._foreign = True

    def diagnoses(self) -> list[Diagnosis]:
        """The worst first. Several only where a specimen holds lesions of different families."""
        named = dict(self._named)
        if self.has_cancer and self._foreign and not self.colorectal_cancer:
            named[Histology.OTHER] = Diagnosis(
                Histology.OTHER, evidence=named.pop(Histology.CARCINOMA).evidence
            )
        elif self.has_cancer and self._depths == {"mucosal"}:
            named.setdefault(
                Histology.IN_SITU, named.pop(Histology.CARCINOMA)
            ).histology = Histology.IN_SITU
        self.colorectal_cancer &= Histology.CARCINOMA in named
        if Histology.TRADITIONAL_SERRATED in named:  # Its villous shape is part of its definition.
            named = {
                h: d for h, d in named.items() if h not in _CONVENTIONAL or h is Histology.TUBULAR
            }
        if named.keys() & {Histology.SESSILE_SERRATED}:
            named.pop(Histology.ADENOMA, None)  # Its older name, or its dysplasia.
        is_dysplastic = self._dysplasia is not Dysplasia.NONE
        if (
            is_dysplastic
            and named.keys() <= {Histology.OTHER}
            and not self._foreign
            and (self._dysplasia is Dysplasia.HIGH or not named)
        ):
            named = {Histology.ADENOMA: Diagnosis(Histology.ADENOMA)}
        if not named:
            if self._inadequate:
                return [Diagnosis(Histology.UNKNOWN)]
            return [Diagnosis(Histology.OTHER, doubt=self._doubt)] if self.has_result else []
        worst, *others = (named[histology] for histology in _WORST_FIRST if histology in named)
        if worst.histology not in (*_CANCERS, Histology.OTHER):
            worst.dysplasia = self._dysplasia
            worst.evidence += self._dysplasia_quotes
        if worst.histology is not Histology.CARCINOMA:
            worst.doubt = self._doubt
        return [worst, *(other for other in others if _is_separate(other, worst))]


def _counts(cue: Cue, statement: Statement) -> bool:
    """Alone, "cancer" is a word of letterheads and leaflets, and "villous" describes a shape."""
    words = statement.stems[cue.first : cue.stop]
    if words == ["cancer"]:
        return bool(statement.present(Kind.DEPTH, Kind.LABORATORY))
    if words in (["villous"], ["villiform"], ["tubular"]):
        others = {other.value for other in statement.present(Kind.HISTOLOGY)} - {cue.value}
        return others != {"OTHER"}
    return True


def _is_separate(other: Diagnosis, worst: Diagnosis) -> bool:
    if other.mm and worst.mm and other.mm != worst.mm:
        return True
    if worst.histology in _CANCERS:
        return False
    return not (other.histology in _CONVENTIONAL and worst.histology in _CONVENTIONAL)
