"""One set of codes for a cancer that several reports describe."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from annotator.domain.fields import Field, Procedure
from annotator.domain.labels import TumourLabels
from annotator.domain.review import Part
from annotator.exchange.showing import ShownPatient, ShownReport
from annotator.vocabulary.catalogue import default_catalogue

_UNKNOWN_SIDES = ("3", "9")
# Codes come from before any treatment, and from the specimen with the most tumour.
_PREFERRED = (Procedure.RESECTION, Procedure.BIOPSY, Procedure.RESECTION_AFTER_TREATMENT)


class Specimen(Struct, frozen=True):
    """A tumour as one report describes it."""

    report: ShownReport
    labels: TumourLabels
    procedure: Procedure
    procedure_assumed: bool

    def value(self, field: Field) -> str | None:
        return self.labels.values.get(field)


class Cancer(Struct, frozen=True):
    number: int
    specimens: tuple[Specimen, ...]  # In date order.

    def best(self, field: Field) -> Specimen | None:
        """The specimen whose site, histology or laterality stands for the cancer."""
        giving = [specimen for specimen in self.specimens if specimen.value(field)]
        giving.sort(key=lambda specimen: _PREFERRED.index(specimen.procedure))
        best = giving[0] if giving else None
        for other in giving[1:]:
            if best and _refines(field, other.value(field) or "", best.value(field) or ""):
                best = other
        return best

    def value(self, field: Field) -> str | None:
        best = self.best(field)
        return best.value(field) if best else None

    def values(self, field: Field, *procedures: Procedure) -> list[str]:
        among = (s for s in self.specimens if not procedures or s.procedure in procedures)
        return [value for specimen in among if (value := specimen.value(field))]

    @property
    def date(self) -> str:
        """Of diagnosis: the earliest that was coded, or else that of the earliest specimen."""
        dates = (
            s.value(Field.DIAGNOSIS_DATE) or s.report.result.identity.date for s in self.specimens
        )
        return min(filter(None, dates), default="")


def cancers_of(patient: ShownPatient) -> Iterator[Cancer]:
    """Each primary, from just those of its reports whose codes may be shown."""
    for primary in patient.result.primaries:
        specimens = tuple(
            _specimen(report, mention.position, mention.labels)
            for mention in primary.mentions
            if (report := patient.reports.get(mention.report_id)) and report.shows(Part.CODES)
        )
        if specimens:
            yield Cancer(primary.number, specimens)


def reports_of(specimens: Sequence[Specimen]) -> list[ShownReport]:
    return list({specimen.report.result.id: specimen.report for specimen in specimens}.values())


def _specimen(report: ShownReport, position: int, labels: TumourLabels) -> Specimen:
    """Labels from a spreadsheet seldom give the procedure, yet it decides where a grade belongs."""
    if stated := labels.values.get(Field.PROCEDURE):
        return Specimen(report, labels, Procedure(stated), False)
    stage = labels.values.get(Field.PT) or ""
    if stage.startswith("y"):
        return Specimen(report, labels, Procedure.RESECTION_AFTER_TREATMENT, False)
    tumours = report.result.suggestion.tumours if report.result.suggestion else ()
    suggested = tumours[min(position, len(tumours) - 1)].code(Field.PROCEDURE) if tumours else None
    return Specimen(report, labels, Procedure(suggested or Procedure.RESECTION), True)


def _refines(field: Field, other: str, best: str) -> bool:
    if field is Field.LATERALITY:
        return best in _UNKNOWN_SIDES and other not in _UNKNOWN_SIDES
    if field is Field.SITE:
        return best == "C80.9" or (best == f"{other[:4]}9" and other != best)
    # Any invasion decides the behaviour, even where the resection shows none left.
    if (ours := _rank(best)) != (theirs := _rank(other)):
        return theirs > ours
    return best in default_catalogue().broader(other)


def _rank(histology: str) -> int:
    return min(int(histology[-1]), 3)
