"""Links what was seen to what was examined, and writes the rows of the lesion table."""

from collections.abc import Sequence

from annotator.domain.colorectal import Lesion
from annotator.domain.colorectal import LesionHistology as Histology
from annotator.domain.colorectal_rules import ADVANCED_MM, UNMATCHED
from annotator.domain.sizes import Size
from annotator.domain.text import Section, SectionKind
from annotator.suggesting.colorectal.asides import correct_asides
from annotator.suggesting.colorectal.jars import Jar, read_jars
from annotator.suggesting.colorectal.linking import Link, link
from annotator.suggesting.colorectal.repeats import distinct_jars, distinct_sightings
from annotator.suggesting.colorectal.sightings import UNTAGGED, Sighting, read_sightings
from annotator.suggesting.colorectal.statement import Statement
from annotator.suggesting.colorectal.statements import read_statements
from annotator.suggesting.colorectal.terms import Assertion, Kind
from annotator.suggesting.colorectal.voices import assign_voices


def lesion_table(
    reports: Sequence[tuple[str, Sequence[Section], Sequence[Size]]],
) -> tuple[Lesion, ...]:
    """The lesions of one episode. Each report is its text, its sections and its lesion sizes."""
    sightings: list[Sighting] = []
    jars: list[Jar] = []
    has_results = False
    found_nothing: set[int] = set()
    for number, report in enumerate(reports):
        statements = read_statements(number, *report)
        correct_asides(statements)
        assign_voices(statements)
        sightings += read_sightings(statements)
        jars += read_jars(statements)
        has_results |= any(map(_may_be_a_result, statements))
        found_nothing |= {number} if any(map(_denies_a_lesion, statements)) else set()
    found_nothing -= {seen.report for seen in sightings if not seen.second_hand}
    for seen in sightings:
        seen.second_hand |= seen.possible and bool(found_nothing)
    links = link(distinct_sightings(sightings), distinct_jars(jars))
    return tuple(row for found in links for row in _rows(found, has_results))


def _denies_a_lesion(statement: Statement) -> bool:
    denied = any(cue.assertion is Assertion.DENIED for cue in statement.all(Kind.LESION))
    return denied and not statement.by_pathologist


def _may_be_a_result(statement: Statement) -> bool:
    is_guess = statement.section is SectionKind.HISTORY or statement.all(Kind.GUESS, Kind.ADVICE)
    return statement.by_pathologist or (bool(statement.present(Kind.HISTOLOGY)) and not is_guess)


def _rows(found: Link, has_results: bool) -> list[Lesion]:
    seen, jar = found.sighting, found.jar
    if jar is None:
        return [_unexamined(seen, has_results)] if seen and not seen.second_hand else []
    worst, *others = jar.diagnoses
    if (
        not seen
        and worst.histology is Histology.OTHER
        and not (jar.noun or worst.evidence or worst.doubt)
    ):
        return []  # Biopsies of flat mucosa.
    seen_mm = seen.mm if seen else None
    mm = seen_mm or jar.stated_mm or worst.mm or jar.measured_mm
    if worst.histology is Histology.CARCINOMA and not (seen_mm or jar.stated_mm):
        mm = max(worst.mm or 0, jar.measured_mm or 0) or None
    is_mixed = any(other.histology is Histology.OTHER for other in others)
    doubt = worst.doubt or found.doubt or (_size_doubt(seen) if seen else "")
    if is_mixed and not doubt and (mm or 0) >= ADVANCED_MM:
        doubt = "the jar also holds a benign polyp, which may be the large one"
    place = (seen.place if seen else None) or jar.place
    sizes = (
        seen.evidence if seen and seen.mm else (seen.evidence if seen else []) + jar.size_quotes[:2]
    )
    rows = []
    for diagnosis in (worst, *(others if found.is_first else ())):
        rows.append(
            Lesion(
                location=str(place),
                mm=mm if diagnosis is worst else diagnosis.mm or mm,
                histology=diagnosis.histology,
                dysplasia=diagnosis.dysplasia,
                count=max(1, seen.count - len(others)) if seen and diagnosis is worst else 1,
                jar=jar.label,
                evidence=(*sizes, *diagnosis.evidence),
                doubt=doubt,
            )
        )
    return rows


def _unexamined(seen: Sighting, has_results: bool) -> Lesion:
    # A lipoma is recognised by eye and left alone, so no result is awaited.
    histology = Histology.OTHER if seen.noun == "benign" else Histology.UNKNOWN
    doubt = UNMATCHED if has_results and histology is Histology.UNKNOWN and not seen.lost else ""
    evidence = tuple(seen.evidence)
    return Lesion(
        str(seen.place), seen.mm, histology, count=seen.count, evidence=evidence, doubt=doubt
    )


def _size_doubt(seen: Sighting) -> str:
    is_large = (seen.mm or 0) >= ADVANCED_MM
    if seen.spread and is_large:
        return "the size is that of the largest of several polyps"
    return seen.doubt if is_large or seen.doubt != UNTAGGED else ""
