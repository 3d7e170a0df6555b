"""The courses that a report can take. Each gives a draft and the header line that labels it."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from annotator.training.fictional.everyday_findings import (
    Finding,
    Organ,
    Place,
    common_finding,
    finding_in,
    place_in,
    rare_histology_finding,
    rare_site_finding,
    rows,
    unstated_side,
)
from annotator.training.fictional.everyday_layout import Draft, Part
from annotator.training.fictional.everyday_phrases import Voice, bank
from annotator.training.fictional.markup import NOT_REPORTABLE
from annotator.vocabulary.reportability import reportable

Story = tuple[str, Draft]


class Specimen:
    """One finding as sampled, and the sentences that can be said of it."""

    def __init__(self, voice: Voice, finding: Finding, number: int = 0, cells: bool = True) -> None:
        self.voice, self.finding, self.number = voice, finding, number
        organ = finding.organ
        ways = {"biopsy": 6, "resection": 3, "cytology": 2 if cells else 0}
        offered = [way for way in ways if getattr(organ, way)]
        self.way = voice.rng.choices(offered, [ways[way] for way in offered])[0]
        self.procedure = voice.say(getattr(organ, self.way))
        self.mm = max(2, round(voice.rng.lognormvariate(3.05, 0.5) * organ.scale))
        self.measured = self.way == "resection" and organ.scale > 0 and voice.chance(0.9)
        self.benign = voice.say(organ.benign)
        self.facts: dict[str, str | Callable[[], str]] = {
            "site": finding.place.words,
            "type": finding.words,
            "suspect": _bare(finding.words),
            "procedure": self.procedure,
            "benign": self.benign,
            "grade": finding.grade_words,
            "grade_or_none": finding.grade_words or "Not applicable",
            "stains": finding.stains,
            "appearance": finding.appearance,
            "side": lambda: voice.say("[left|right]"),
            "size": lambda: self.size(self.mm, 1),
            "sizes": lambda: self.size(self.mm, voice.rng.choice((1, 2, 3, 3))),
            "dimensions": lambda: voice.measure(self.mm + voice.rng.randint(10, 70), 3),
        }
        if not finding.grade_words:
            self.facts["graded"] = lambda: self.say("$type")

    def say(self, template: str, **facts: str) -> str:
        return self.voice.say(template, self.facts | facts)

    def maybe(self, probability: object, template: str, **facts: str) -> list[str]:
        """`probability` may be `fact and 0.5`, for a sentence that needs that fact."""
        wanted = isinstance(probability, float) and self.voice.chance(probability)
        return [self.say(template, **facts)] if wanted else []

    def size(self, mm: int, dimensions: int) -> str:
        kind = "s" if self.finding.histology.endswith("/2") else ""
        return f"{{{self.voice.measure(mm, dimensions)}|{mm}{kind}#{self.number}}}"

    def mark_evidence(self) -> None:
        self.facts["site"] = f"{{{self.finding.place.words}|site#{self.number}}}"
        self.facts["type"] = f"{{{self.finding.words}|histology#{self.number}}}"

    def codes(self) -> str:
        finding, size = self.finding, self.mm if self.measured else "-"
        place = finding.place
        return f"{place.code} {finding.histology} {place.laterality} {finding.grade} {size}"

    def part(self, diagnosis: list[str]) -> Part:
        if self.way == "resection":
            gross = [self.say("$large_gross"), *self.maybe(self.measured and 1.0, "$lesion_gross")]
            gross += [self.say("$other_gross") for _ in range(self.voice.rng.randint(0, 3))]
        elif self.way == "cytology":
            gross = self.maybe(0.5, "$cell_gross")
        else:
            cores = re.search("core|needle|treph", self.procedure)
            gross = self.maybe(0.6, "$core_gross" if cores else "$small_gross")
        # "Suspicious" counts on tissue but not on cells, so cytology always names its procedure.
        label = "$site, $procedure" if self.way == "cytology" else "$specimen"
        return Part(self.say(label), diagnosis, list(dict.fromkeys(gross)))

    def history(self, suspicion: float) -> list[str]:
        other = common_finding(self.voice, lambda organ: organ is not self.finding.organ)
        imaged = self.size(max(2, self.mm + self.voice.rng.randint(-4, 6)), 1)
        return [
            *self.maybe(0.7, self.finding.organ.history + "."),
            *self.maybe(self.finding.organ.scale > 0 and 0.25, "$imaging", size=imaged),
            *self.maybe(suspicion, "$suspicion"),
            *self.maybe(
                0.22, "$unrelated_history", other_type=other.words, other_site=other.place.words
            ),
        ]

    def description(self) -> list[str]:
        finding = self.finding
        other = finding_in(self.voice, finding.organ, finding.place)
        distinct = other.histology[:3] != finding.histology[:3] and not (
            _bare(other.words) in finding.words or _bare(finding.words) in other.words
        )
        return [
            *self.maybe(finding.appearance and 0.45, "$pattern"),
            *self.maybe(0.15, "$named_pattern"),
            *self.maybe(finding.stains and 0.4, "$staining"),
            *self.maybe(distinct and 0.2, "$excluded", other_type=_bare(other.words)),
        ]

    def diagnosis(self) -> list[str]:
        finding = self.finding
        if self.way == "cytology":
            return [self.say("$firm_on_cells")]
        invasive = finding.histology.endswith("/3") and finding.histology < "9380"
        resected = self.way == "resection"
        detail = finding.organ.detail
        return [
            self.say("$firm_on_tissue" if not resected and self.voice.chance(0.02) else "$firm"),
            *self.maybe(self.measured and 0.6, "$stated_size"),
            *self.maybe(detail and finding.histology.endswith("/3") and 0.7, detail),
            *self.maybe(invasive and 0.3, "$invasive_detail"),
            *self.maybe(invasive and not resected and 0.12, "$core_detail"),
            *self.maybe(resected and 0.7, "$margin"),
            *self.maybe(resected and invasive and 0.4, "$nodes"),
            *self.maybe(0.1, "[Background|Adjacent|Also present:] $benign"),
        ]


def primary(voice: Voice, finding: Finding | None = None) -> Story:
    specimen = Specimen(voice, finding or common_finding(voice))
    finding = specimen.finding
    is_reportable = reportable(finding.place.code, finding.histology)[0]
    coded = is_reportable or finding.histology[-1] in "23"
    draft = Draft(history=specimen.history(0.2), microscopic=specimen.description())
    if coded:
        specimen.mark_evidence()
    draft.parts = [specimen.part(specimen.diagnosis())]
    draft.synoptic = specimen.maybe(specimen.measured and is_reportable and 0.3, "$synoptic")
    _add_benign_parts(draft, specimen)
    _add_remarks(draft, specimen)
    if specimen.way == "resection" and voice.chance(0.12):
        draft.frozen = [specimen.say("$frozen", frozen_opinion=specimen.benign)]
        draft.comment += specimen.maybe(0.5, "$overruled")
    codes = specimen.codes() if coded else ""
    return (codes if is_reportable else f"{NOT_REPORTABLE} {codes}"), draft


def rare_site(voice: Voice) -> Story:
    return primary(voice, rare_site_finding(voice))


def rare_histology(voice: Voice) -> Story:
    return primary(voice, rare_histology_finding(voice))


def two_primaries(voice: Voice) -> Story:
    first = _cancer(voice, lambda organ: organ.scale)
    while True:
        second = _cancer(voice, lambda organ: organ is first.organ or voice.chance(0.03))
        sides = {first.place.laterality, second.place.laterality}
        both_sides = sides == {"1", "2"} and first.place.code[:3] in ("C50", "C34", "C44", "C64")
        systemic = min(first.histology, second.histology) >= "9590"
        if not systemic and (both_sides or second.organ is not first.organ):
            break
    specimens = [Specimen(voice, finding, number) for number, finding in enumerate((first, second))]
    draft = Draft(history=specimens[0].history(0.1))
    for specimen in specimens:
        specimen.mark_evidence()
        draft.parts.append(specimen.part(specimen.diagnosis()))
    return " + ".join(specimen.codes() for specimen in specimens), draft


def revised_to_cancer(voice: Voice) -> Story:
    specimen = Specimen(voice, _cancer(voice), cells=False)
    finding = specimen.finding
    other = finding_in(voice, finding.organ, finding.place)
    first = specimen.say("[$pending|$pending|$doubtful|Favor $benign|$other]", other=other.words)
    draft = Draft(history=specimen.history(0.2))
    specimen.mark_evidence()
    draft.parts = [specimen.part([first])]
    draft.addendum = specimen.say("$revised", final=specimen.say("$graded"))
    return specimen.codes(), draft


def revised_to_benign(voice: Voice) -> Story:
    specimen = Specimen(voice, _cancer(voice), cells=False)
    draft = Draft([specimen.part([specimen.say("[$pending|$doubtful|Favor $suspect]")])])
    draft.history = specimen.history(0.3)
    draft.addendum = specimen.say("$revised[| $negative.]", final=specimen.benign)
    return NOT_REPORTABLE, draft


def metastasis_of_known_cancer(voice: Voice) -> Story:
    specimen = _deposit(voice, _spreading_cancer(voice))
    history = specimen.say("$known_cancer", site=f"{{{specimen.finding.place.words}|site}}")
    specimen.facts["type"] = f"{{{specimen.finding.words}|histology}}"
    draft = Draft([specimen.part([specimen.say("[$spread_known|$spread_known|$spread_traced]")])])
    draft.history = [history, *specimen.maybe(0.6, "$spread_history")]
    draft.comment = specimen.maybe(specimen.finding.stains and 0.6, "$staining")
    return specimen.codes(), draft


def metastasis_traced_by_stains(voice: Voice) -> Story:
    finding = _spreading_cancer(voice)
    site = rows(finding.organ.origin)[0][0]
    specimen = _deposit(voice, replace(finding, place=Place(site, unstated_side(site), "")))
    specimen.facts["type"] = f"{{{specimen.finding.words}|histology}}"
    specimen.facts["origin"] = f"{{{specimen.facts['origin']}|site}}"
    in_comment = voice.chance(0.35)
    draft = Draft(
        [specimen.part([specimen.say("$spread_bare" if in_comment else "$spread_traced")])]
    )
    draft.history = specimen.maybe(0.6, "$spread_history")
    draft.comment = specimen.maybe(finding.stains and 0.8, "$staining")
    draft.comment += specimen.maybe(in_comment and 1.0, "$traced_comment")
    return specimen.codes(), draft


def metastasis_of_unknown_primary(voice: Voice) -> Story:
    histology, words = voice.say("$untraced_type").split(" ", 1)
    grade, grade_words = voice.rng.choice((("-", ""), ("3", "poorly differentiated ")))
    finding = Finding(_spreading_cancer(voice).organ, Place("C80.9", "0", ""), histology, words)
    specimen = _deposit(voice, finding)
    specimen.finding = replace(finding, grade=grade)
    specimen.facts["type"] = f"{grade_words}{{{words}|histology}}"
    diagnosis = specimen.say("$spread_bare[||, primary site unknown| of unknown primary]")
    draft = Draft([specimen.part([diagnosis])], comment=specimen.maybe(0.7, "$untraced_comment"))
    draft.history = specimen.maybe(0.6, "$spread_history") + specimen.maybe(
        0.3, "No known primary."
    )
    return specimen.codes(), draft


def benign(voice: Voice) -> Story:
    specimen = Specimen(voice, common_finding(voice))
    specimen.measured &= voice.chance(0.6)
    draft = Draft([specimen.part([specimen.benign, *specimen.maybe(0.6, "$negative")])])
    draft.history = specimen.history(0.45)
    draft.microscopic = specimen.maybe(0.4, "$benign_pattern[| $negative.]")
    draft.microscopic += specimen.maybe(0.15, "$excluded", other_type=specimen.say("$suspect"))
    if specimen.way == "resection" and voice.chance(0.1):
        draft.frozen = [specimen.say("$frozen", frozen_opinion=specimen.say("$suspect"))]
        draft.comment = specimen.maybe(0.6, "$overruled")
    _add_benign_parts(draft, specimen)
    _add_remarks(draft, specimen)
    return NOT_REPORTABLE, draft


def clear_after_cancer(voice: Voice) -> Story:
    specimen = Specimen(voice, _cancer(voice))
    specimen.measured = False
    if specimen.way == "resection":
        specimen.facts["procedure"] = specimen.say("[re-excision|$procedure]")
        diagnosis = [specimen.say("$no_residual")]
    else:
        diagnosis = [specimen.benign, specimen.say("[$negative|$negative_after_cancer]")]
    history = [specimen.say("$known_cancer"), *specimen.maybe(0.3, "[Surveillance|?Recurrence].")]
    if specimen.finding.organ.origin and voice.chance(0.35):
        specimen = _deposit(voice, specimen.finding)
        tissue = "[Reactive changes|Benign tissue|Fibrosis and inflammation|Granulomas]"
        diagnosis = [specimen.say(tissue), specimen.say("$negative_after_cancer")]
    draft = Draft([specimen.part(diagnosis)], history)
    _add_remarks(draft, specimen)
    return NOT_REPORTABLE, draft


def inconclusive(voice: Voice) -> Story:
    """Terms that do not make a diagnosis, and cytology that is only suspicious."""
    cells = voice.chance(0.3)
    finding = _cancer(voice, lambda organ: organ.cytology if cells else organ.biopsy)
    only = {"biopsy": ""} if cells else {"cytology": ""}
    organ = replace(finding.organ, resection="", **only)
    specimen = Specimen(voice, replace(finding, organ=organ))
    draft = Draft([specimen.part([specimen.say("$doubtful_cells" if cells else "$doubtful")])])
    draft.history, draft.comment = specimen.history(0.3), specimen.maybe(0.7, "$follow_up")
    return NOT_REPORTABLE, draft


def _cancer(voice: Voice, wanted: Callable[[Organ], object] = lambda _: True) -> Finding:
    while True:
        finding = common_finding(voice, wanted)
        if reportable(finding.place.code, finding.histology)[0]:
            return finding


def _spreading_cancer(voice: Voice) -> Finding:
    while True:
        finding = _cancer(voice, lambda organ: organ.origin)
        local = re.search("invading|arising|intramucosal|favor|consistent|predom", finding.words)
        if finding.histology.endswith("/3") and not local:
            words = re.sub(r"^(invasive|infiltrating) ", "", finding.words)
            named_grade = "-" if finding.grade_words else finding.grade
            return replace(finding, words=words, grade=named_grade, grade_words="")


def _deposit(voice: Voice, finding: Finding) -> Specimen:
    """A sample from somewhere that the cancer may have spread to."""
    specimen = Specimen(voice, finding)
    places = [line.split(" ", 1) for line in bank("spread_site", voice.held_out)]
    away = [words for organ, words in places if not finding.place.code.startswith(organ)]
    fluid = voice.chance(0.15)
    specimen.way, specimen.measured = "cytology" if fluid else "biopsy", False
    specimen.procedure = voice.say("[cytology|cell block]" if fluid else "$spread_procedure")
    specimen.facts |= {
        "site": specimen.say("$spread_fluid" if fluid else voice.rng.choice(away)),
        "procedure": specimen.procedure,
        "origin": voice.say(rows(finding.organ.origin)[0][1]),
    }
    return specimen


def _add_benign_parts(draft: Draft, specimen: Specimen) -> None:
    voice, finding = specimen.voice, specimen.finding
    extra = voice.rng.choices((0, 1, 2, 3), (14, 4, 1.5, 0.5))[0] if finding.organ.scale else 0
    for _ in range(extra):
        other = Specimen(voice, replace(finding, place=place_in(voice, finding.organ)), cells=False)
        other.measured = False
        part = other.part([other.benign, *other.maybe(0.4, "$negative")])
        draft.parts.insert(voice.rng.randint(0, len(draft.parts)), part)


def _add_remarks(draft: Draft, specimen: Specimen) -> None:
    if specimen.voice.chance(0.4):
        draft.comment, draft.microscopic = draft.comment + draft.microscopic, []
    draft.comment += specimen.maybe(0.2, "$filler_comment")
    if specimen.voice.chance(0.05):
        draft.addendum, draft.addendum_mark = specimen.say("$unchanged"), "C"


def _bare(words: str) -> str:
    """A tumour's name as a clinician would query it, without its qualifiers."""
    return re.split(r",| \(| with | invading | arising ", words)[0]
