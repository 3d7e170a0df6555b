"""One lesion is described many times: in findings, impression, request form, scan and letter."""

from annotator.domain.colorectal import LesionHistology as Histology
from annotator.suggesting.colorectal.jars import Jar
from annotator.suggesting.colorectal.places import agreement
from annotator.suggesting.colorectal.sightings import Sighting

_COMPARED = 60  # More lesions than any episode has; the bound keeps the time linear.


def distinct_sightings(sightings: list[Sighting]) -> list[Sighting]:
    """The fullest first-hand description of each, in the order of the reports."""
    kept: list[Sighting] = []
    for sighting in sorted(sightings, key=_authority):
        same = [other for other in kept[-_COMPARED:] if _repeats(sighting, other)]
        if not same:
            kept.append(sighting)
            continue
        first = max(same, key=lambda other: agreement(other.place, sighting.place))
        first.place = first.place.filled_from(sighting.place)
        first.labels = first.labels or sighting.labels
        first.lost |= sighting.lost and len(same) == 1 and bool(sighting.place or sighting.mm)
        is_explained = sighting.noun == "benign" and first.noun != "polyp" and bool(sighting.place)
        first.noun = sighting.noun if is_explained else first.noun or sighting.noun
        if sighting.mm and not first.mm:
            first.mm, first.doubt = sighting.mm, sighting.doubt
            first.evidence += sighting.evidence
    # What a colonoscopy's own history adds to findings that are all measured is an older lesion.
    first_hand = [sighting for sighting in kept if not sighting.second_hand]
    measured = {s.report for s in first_hand} - {s.report for s in first_hand if not s.mm}
    kept = [s for s in kept if s.labels or not (s.second_hand and s.report in measured)]
    position = {id(sighting): at for at, sighting in enumerate(sightings)}
    return sorted(kept, key=lambda sighting: position[id(sighting)])


def _authority(sighting: Sighting) -> tuple[bool, bool, bool, bool]:
    return sighting.second_hand, not sighting.mm, not sighting.place, sighting.in_summary


def _repeats(later: Sighting, first: Sighting) -> bool:
    fit = agreement(later.place, first.place)
    if later.labels and first.labels:
        return later.labels == first.labels and later.mm in (None, first.mm) and fit >= 0
    retold = (
        later.in_summary != first.in_summary or later.second_hand or later.report != first.report
    )
    if not later.mm:
        return not later.place or fit >= (bool(first.place) if retold else 3)
    if not first.mm:
        return fit >= 3
    if later.mm == first.mm:
        return fit >= 0 if retold or not later.place else fit >= 4 and later.labels != first.labels
    if later.noun == "mass" == first.noun or (later.second_hand and fit >= 3):
        return fit >= 1 and retold
    return retold and later.spread and fit >= 3


def distinct_jars(jars: list[Jar]) -> list[Jar]:
    """A resection, a letter or an amended report goes over an earlier report's specimens."""
    kept: list[Jar] = []
    for jar in jars:
        first = next((other for other in kept[-_COMPARED:] if _same_specimen(jar, other)), None)
        if first is None:
            kept.append(jar)
            continue
        if jar.amended and not first.amended:
            first.diagnoses, first.amended = jar.diagnoses, True
        first.places = first.places or jar.places
        first.label = first.label or jar.label
        first.stated_mm = first.stated_mm or jar.stated_mm
        first.measured_mm = max(first.measured_mm or 0, jar.measured_mm or 0) or None
        first.size_quotes += jar.size_quotes
        worst, again = first.diagnoses[0], jar.diagnoses[0]
        if worst is not again and worst.histology is again.histology:
            worst.mm = worst.mm or again.mm
            worst.evidence += again.evidence[:1]
            first.diagnoses += jar.diagnoses[1:]
    return kept


def _same_specimen(jar: Jar, other: Jar) -> bool:
    one, two = jar.diagnoses[0], other.diagnoses[0]
    fit = other.agreement(jar.place)
    if one.histology is two.histology is Histology.CARCINOMA:
        return fit >= 0
    alike = one.histology is two.histology and one.dysplasia in (
        two.dysplasia,
        type(one.dysplasia).NONE,
    )
    if jar.report == other.report:
        return alike and not (jar.label or jar.places)
    if jar.amended != other.amended:
        return fit >= 4 and jar.label in ("", other.label) or fit == 0 and jar.label == other.label
    return (
        alike
        and (fit >= 3 or fit == 0)
        and (not jar.label or not other.label or jar.label == other.label)
    )
