"""Checks on a tumour's codes. They warn and never block: the pathologist outranks the tables."""

import re
from collections.abc import Iterator, Mapping
from datetime import date

from annotator.domain.fields import Field
from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.vocabulary.catalogue import default_catalogue
from annotator.vocabulary.code_ranges import Scope, behaviour_of, site_ranges, year_or_current
from annotator.vocabulary.grades import allowed_grades

Values = Mapping[Field, str | None]
Warnings = Iterator[tuple[Field, str]]

UNUSUAL_SIZE_MM = 300

_MIDLINE_SITES = site_ranges("C44.3-C44.5, C70.0, C71.0-C71.4, C72.2-C72.5")
_PAIRED_FROM_2004 = site_ranges("C70-C72")
_OFTEN_BILATERAL = (Scope(sites="C56"), Scope(histologies="8530, 8960, 9510-9513"))

# Pairs that are valid codes, yet nearly always a slip.
_SLIPS = (
    (
        Scope("C77", "8000-9589"),
        Field.SITE,
        "A solid tumour in a lymph node is a metastasis. Code its primary site, or C80.9.",
    ),
    (
        Scope("C42, C70-C72, C40, C41", "8010-8231, 8250-8269", "3"),
        Field.SITE,
        "A carcinoma at this site is usually a metastasis. Code its primary site, or C80.9.",
    ),
    (
        Scope("C22.0", "8140"),
        Field.SITE,
        "Adenocarcinoma in the liver is usually a metastasis or a cholangiocarcinoma (C22.1).",
    ),
    (
        Scope("C76, C80", "8720-8790"),
        Field.SITE,
        "A melanoma takes a skin site: C44.9 when the primary is unknown.",
    ),
    (
        Scope("C76", "8800-8921, 9040-9044"),
        Field.SITE,
        "A sarcoma takes a soft tissue site (C49), not an ill-defined one.",
    ),
    (
        Scope("C80", behaviours="2"),
        Field.HISTOLOGY,
        "An in situ tumour cannot have an unknown primary site.",
    ),
    (
        Scope("C18-C20", "8210, 8261, 8263", "3", 2018),
        Field.HISTOLOGY,
        "From 2018, adenocarcinoma in a colorectal polyp is coded 8140.",
    ),
    (
        Scope("C61", "8550", from_year=2007),
        Field.HISTOLOGY,
        "Acinar adenocarcinoma of the prostate is coded 8140.",
    ),
    (
        Scope("C73", "8050", from_year=2007),
        Field.HISTOLOGY,
        "Papillary carcinoma of the thyroid is coded 8260.",
    ),
    (
        Scope("C73", "8510", from_year=2018),
        Field.HISTOLOGY,
        "From 2018, medullary carcinoma of the thyroid is coded 8345.",
    ),
)


def warnings_for(
    values: Values, year: int | None = None, local: LocalVocabulary | None = None
) -> list[tuple[Field, str]]:
    """`values` are as `parse_value` gives them. The diagnosis date's year outranks `year`."""
    if diagnosed := re.match(r"\d{4}", values.get(Field.DIAGNOSIS_DATE) or ""):
        year = int(diagnosed[0])
    year = year_or_current(year)
    return [
        *_unknown_codes(values),
        *_site_against_histology(values, year, local),
        *_behaviour(values, year),
        *_laterality(values, year),
        *_grade(values, year),
        *_stage_and_size(values),
    ]


def _unknown_codes(values: Values) -> Warnings:
    for field in (Field.SITE, Field.HISTOLOGY):
        if (code := values.get(field)) and not default_catalogue().entry(field, code):
            yield field, f"{code} is not an ICD-O-3 {field} code."


def _site_against_histology(values: Values, year: int, local: LocalVocabulary | None) -> Warnings:
    catalogue = default_catalogue()
    site, histology = values.get(Field.SITE), values.get(Field.HISTOLOGY)
    if not site or site not in catalogue.sites or not histology:
        return
    for scope, field, message in _SLIPS:
        if scope.covers(site, histology, year):
            yield field, message
            return
    # PathCHART lists today's codes only.
    status = _pathchart_status(site, catalogue.code_for_year(histology, None), local)
    if status in ("impossible", "unlikely"):
        yield Field.HISTOLOGY, f"PathCHART rates {histology} as {status} at {site}."
    elif status is None and site != "C80.9" and not catalogue.suits(histology, site):
        usual = catalogue.usual_sites(histology)
        yield Field.HISTOLOGY, f"{histology} is unusual at {site}. It usually arises in {usual}."


def _pathchart_status(site: str, histology: str, local: LocalVocabulary | None) -> str | None:
    """None where no loaded table speaks of this pair. PathCHART leaves out unlikely pairs."""
    table = local.site_histologies if local else {}
    if site not in table:
        return None
    if histology in table[site]:
        return table[site][histology]
    rated = behaviour_of(histology) in ("2", "3") and any(histology in t for t in table.values())
    return "unlikely" if rated else None


def _behaviour(values: Values, year: int) -> Warnings:
    catalogue = default_catalogue()
    histology = values.get(Field.HISTOLOGY)
    if not histology or not catalogue.entry(Field.HISTOLOGY, histology):
        return
    behaviour = behaviour_of(histology)
    if behaviour in ("6", "9"):
        yield Field.HISTOLOGY, f"Registries do not use /{behaviour}. Code the primary, with /3."
    elif histology not in catalogue.histologies:
        yield Field.HISTOLOGY, f"ICD-O does not list {histology}. Keep it if the report says so."
    elif (current := catalogue.code_for_year(histology, year)) != histology:
        yield Field.HISTOLOGY, f"For a diagnosis in {year}, {histology} is coded {current}."

    pt = values.get(Field.PT) or ""
    spread = re.search("p[NM][1-3]", f"{values.get(Field.PN)} {values.get(Field.PM)}")
    invades = re.search("pT[1-4]", pt) or spread or _number(values, Field.NODES_POSITIVE)
    if behaviour == "2" and invades:
        yield Field.HISTOLOGY, "The stage or nodes show invasion or spread, which makes this /3."
    # Intramucosal colorectal carcinoma is pTis, yet /3.
    colorectal = values.get(Field.SITE) in site_ranges("C18-C20")
    if behaviour == "3" and re.match(r"pT(is|a)\b", pt) and not colorectal and not invades:
        yield Field.HISTOLOGY, f"{pt} is not invasive, but the behaviour is /3."


def _laterality(values: Values, year: int) -> Warnings:
    site, side = values.get(Field.SITE), values.get(Field.LATERALITY)
    if Field.LATERALITY not in values or site not in default_catalogue().sites:
        return
    pairing = default_catalogue().pairing(site)
    if pairing == "yes" and year < 2004 and site in _PAIRED_FROM_2004:
        pairing = "optional"
    bilateral = any(s.covers(site, values.get(Field.HISTOLOGY), year) for s in _OFTEN_BILATERAL)
    if pairing == "yes" and side in (None, "0"):
        yield Field.LATERALITY, f"{site} is a paired site. Give the side, or 9 if it is unknown."
    elif pairing == "no" and side not in (None, "0"):
        yield Field.LATERALITY, f"{site} is not a paired site, so its laterality is usually 0."
    elif site == "C34.2" and side != "1":
        yield Field.LATERALITY, "Only the right lung has a middle lobe."
    elif side == "4" and not bilateral:
        yield Field.LATERALITY, "Bilateral is rare here: a tumour on each side is two primaries."
    elif side == "5" and site not in _MIDLINE_SITES:
        yield Field.LATERALITY, "Midline is used only for the brain and skin of head or trunk."


def _grade(values: Values, year: int) -> Warnings:
    site, grade = values.get(Field.SITE), values.get(Field.REGISTRY_GRADE)
    allowed = allowed_grades(site, values.get(Field.HISTOLOGY), year)
    if site and grade and grade not in allowed:
        yield Field.REGISTRY_GRADE, f"This tumour's grade codes in {year} are {', '.join(allowed)}."


def _stage_and_size(values: Values) -> Warnings:
    positive = _number(values, Field.NODES_POSITIVE)
    examined = _number(values, Field.NODES_EXAMINED)
    if positive is not None and examined is not None and positive > examined:
        yield Field.NODES_POSITIVE, "More nodes are positive than were examined."
    if positive and "pN0" in (values.get(Field.PN) or ""):
        yield Field.PN, "pN0 is stated, but some nodes are positive."
    if (_number(values, Field.TUMOR_SIZE) or 0) > UNUSUAL_SIZE_MM:
        yield Field.TUMOR_SIZE, f"Over {UNUSUAL_SIZE_MM} mm is rare. Check the decimal point."
    if (values.get(Field.DIAGNOSIS_DATE) or "") > date.today().isoformat():
        yield Field.DIAGNOSIS_DATE, "The diagnosis date is in the future."


def _number(values: Values, field: Field) -> float | None:
    text = values.get(field) or ""
    return float(text) if re.fullmatch(r"\d+(\.\d+)?", text) else None
