"""A cancer's confirmed values as NAACCR's coded items."""

import re
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache

from annotator.domain.fields import Field, Procedure
from annotator.exchange.primaries import Cancer, Specimen
from annotator.exchange.showing import Tally
from annotator.vocabulary.grades import UNKNOWN, allowed_grades, registry_grade

UNKNOWN_SIZE = "999"
_SITE_SPECIFIC_FROM = 2018  # The year in which today's grade and stage items began.
_MANY_NODES, _NONE_EXAMINED = 90, "98"
_STAGE = re.compile(r"y?p[TNM][^(]*(?:\((?:[DL]CIS|Paget|i[+-]|mol[+-])\))?")
_STAGE_FIELDS = {Field.PT: "T", Field.PN: "N", Field.PM: "M"}
_SIZED = (Field.GRADE, Field.REGISTRY_GRADE, Field.TUMOR_SIZE)

_registry_grade = lru_cache(4096)(registry_grade)


def year_of(cancer: Cancer) -> int | None:
    year = cancer.date[:4]
    return int(year) if year.isdecimal() else None


def coded_items(cancer: Cancer, tally: Tally) -> dict[str, str | None]:
    site, histology = cancer.value(Field.SITE) or "", cancer.value(Field.HISTOLOGY) or ""
    behaviour = histology[5:]
    if behaviour in ("6", "9"):
        behaviour, report = "3", cancer.specimens[0].report
        tally.note("Behaviour /6 or /9 is written as 3, as registries require", report.result.id)
    for specimen in cancer.specimens:
        if specimen.procedure_assumed and any(map(specimen.value, _SIZED)):
            message = (
                f"No procedure is confirmed, so grade and size are those of a {specimen.procedure}"
            )
            tally.note(message, specimen.report.result.id)
    return {
        "tumorRecordNumber": f"{cancer.number:02}" if cancer.number < 100 else None,
        "dateOfDiagnosis": cancer.date.replace("-", ""),
        "primarySite": site.replace(".", ""),
        "laterality": cancer.value(Field.LATERALITY),
        "histologicTypeIcdO3": histology[:4],
        "behaviorCodeIcdO3": behaviour,
        **_grades(cancer, site, histology, tally),
        **_sizes(cancer, site),
        **_nodes(cancer),
        **_stage(cancer),
    }


def size_code(mm: str, site: str) -> str:
    size = Decimal(mm)
    whole = int(size.to_integral_value(ROUND_HALF_UP))
    if size > 0:
        whole = max(whole, 2 if site.startswith("C50") and size > 1 else 1)
    return f"{min(whole, 989):03}"


def _sizes(cancer: Cancer, site: str) -> dict[str, str]:
    def largest(*procedures: Procedure) -> str | None:
        sizes = cancer.values(Field.TUMOR_SIZE, *procedures)
        return max((size_code(mm, site) for mm in sizes), default=None)

    clinical, untreated = largest(Procedure.BIOPSY), largest(Procedure.RESECTION)
    pathologic = untreated or largest(Procedure.RESECTION_AFTER_TREATMENT)
    return {
        "tumorSizeClinical": clinical or UNKNOWN_SIZE,
        "tumorSizePathologic": pathologic or UNKNOWN_SIZE,
        "tumorSizeSummary": untreated or clinical or UNKNOWN_SIZE,  # Never from after treatment.
    }


def _grades(cancer: Cancer, site: str, histology: str, tally: Tally) -> dict[str, str | None]:
    year = year_of(cancer)

    def code_of(specimen: Specimen) -> str:
        if code := specimen.value(Field.REGISTRY_GRADE):
            if code in allowed_grades(site, histology, year):
                return code
            message = "The registry grade is not one that the site and year allow, and is left out"
            tally.note(message, specimen.report.result.id)
        return _registry_grade(specimen.value(Field.GRADE), site, histology, year)

    graded = [(specimen.procedure, code_of(specimen)) for specimen in cancer.specimens]
    clinical, pathological, treated = (
        [code for of, code in graded if of is procedure] for procedure in Procedure
    )
    if year is not None and year < _SITE_SPECIFIC_FROM:
        return {"grade": _highest(clinical + pathological)}
    implied = _registry_grade(None, site, histology, year)
    return {
        "gradeClinical": _highest(clinical or [implied]),
        # The highest grade seen up to the resection counts, that of its biopsy included.
        "gradePathological": _highest(pathological + clinical if pathological else [implied]),
        "gradePostTherapy": _highest(treated) if treated else None,
    }


def _highest(codes: list[str]) -> str:
    """A site's own numbered system outranks the general letters."""
    return max(codes, key="98EABCDSLMH1234567".index, default=UNKNOWN)


def _nodes(cancer: Cancer) -> dict[str, str | None]:
    """Nodes add up over a cancer's specimens, as from a sentinel biopsy and a later dissection."""
    counts = {}
    for field in (Field.NODES_POSITIVE, Field.NODES_EXAMINED):
        # An amended report repeats its specimen's counts, and the later one stands.
        by_specimen = {
            s.report.result.identity.accession or s.report.result.id: int(count)
            for s in cancer.specimens
            if (count := s.value(field))
        }
        counts[field] = f"{min(sum(by_specimen.values()), _MANY_NODES):02}" if by_specimen else None
    positive, examined = counts.values()
    return {
        "regionalNodesPositive": _NONE_EXAMINED if examined == "00" else positive,
        "regionalNodesExamined": examined,
    }


def _stage(cancer: Cancer) -> dict[str, str]:
    """The items follow AJCC's 8th edition, which has no pM0 or pMX and keeps suffixes apart."""
    items = {}
    if (year_of(cancer) or _SITE_SPECIFIC_FROM) >= _SITE_SPECIFIC_FROM:
        for field, letter in _STAGE_FIELDS.items():
            for stated in cancer.values(field, *(p for p in Procedure if p != Procedure.BIOPSY)):
                if (match := _STAGE.match(stated)) and not stated.endswith(("M0", "MX")):
                    timing = "PostTherapy" if stated.startswith("y") else "Path"
                    items[f"ajccTnm{timing}{letter}"] = match[0]
    return items
