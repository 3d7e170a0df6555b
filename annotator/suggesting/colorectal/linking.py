"""Which jar each polyp went into."""

from dataclasses import dataclass

from annotator.domain.colorectal import LesionHistology as Histology
from annotator.suggesting.colorectal.jars import Jar
from annotator.suggesting.colorectal.sightings import Sighting

_MOST_LINKED = 150  # Every pair is scored, so any more than these are listed unlinked.
_GOOD = 3  # The same segment, or better.
_NEVER = -20


@dataclass
class Link:
    sighting: Sighting | None
    jar: Jar | None
    doubt: str = ""
    is_first: bool = True  # The first of the sightings that share this jar.


def link(sightings: list[Sighting], jars: list[Jar]) -> list[Link]:
    scores = {
        (seen, jar): _score(sightings[seen], jars[jar])
        for seen in range(min(len(sightings), _MOST_LINKED))
        for jar in range(min(len(jars), _MOST_LINKED))
    }
    # Equal scores go in order, since jars are filled in the order that polyps are found.
    ranked = sorted(scores, key=lambda pair: -scores[pair])
    pairs: list[tuple[int, int]] = []
    placed: set[int] = set()
    filled: set[int] = set()

    def fills_another(seen: int, jar: int) -> bool:
        """One of a group, or a lesion that was sampled and later cut out or looked at again."""
        is_later = all(jars[own].report != jars[jar].report for at, own in pairs if at == seen)
        is_again = _is_cancer(jars[jar]) or (is_later and not jars[jar].stated_mm)
        return sightings[seen].count > 1 or (scores[seen, jar] >= _GOOD and is_again)

    def is_superseded(seen: int, jar: int) -> bool:
        """A history's polyp does not join a jar that today's findings account for."""
        return sightings[seen].second_hand and any(
            own == jar and sightings[at].mm and not sightings[at].second_hand for at, own in pairs
        )

    def take(
        least: float, share_jar: bool = False, share_sighting: bool = False, lost: bool = False
    ) -> None:
        for seen, jar in ranked:
            if scores[seen, jar] < least:
                break
            if sightings[seen].lost is not lost and jars[jar].label not in sightings[seen].labels:
                continue
            free_sighting = seen not in placed or (share_sighting and fills_another(seen, jar))
            free_jar = jar not in filled or (share_jar and not is_superseded(seen, jar))
            if free_sighting and free_jar:
                pairs.append((seen, jar))
                placed.add(seen)
                filled.add(jar)

    take(_GOOD)
    take(0)
    take(_GOOD - 1, share_jar=True)
    take(0, share_sighting=True)
    take(0, lost=True)  # A jar that nothing else explains: it was sampled after all.
    take(-4.5)
    take(0, share_jar=True)

    links, shown = [], set()
    for seen, jar in sorted(pairs):
        doubt = _doubt(seen, jar, scores, sightings, jars)
        links.append(Link(sightings[seen], jars[jar], doubt, jar not in shown))
        shown.add(jar)
    links += [Link(None, jar) for at, jar in enumerate(jars) if at not in filled]
    links += [Link(seen, None) for at, seen in enumerate(sightings) if at not in placed]
    return links


def _is_cancer(jar: Jar) -> bool:
    return jar.diagnoses[0].histology is Histology.CARCINOMA


def _score(seen: Sighting, jar: Jar) -> float:
    if jar.place.elsewhere:
        return _NEVER
    score = jar.agreement(seen.place)
    histology = jar.diagnoses[0].histology
    if seen.labels and jar.label:
        if jar.label in seen.labels:
            score += 6
        elif jar.label.isalpha() == seen.labels[0].isalpha():
            score -= 3.5
    if seen.mm and seen.mm == jar.stated_mm:
        score += 3
    if seen.noun == "benign":
        score += 1 if histology is Histology.OTHER else -9
    if seen.noun == "mass":
        score += 0.5 * (jar.noun == "mass") + 0.5 * _is_cancer(jar)
    elif jar.noun == "mass":
        score -= 0.5
    if histology is Histology.OTHER and (jar.random or not (jar.noun or jar.diagnoses[0].evidence)):
        score -= 5 if jar.random else 0.6
    if seen.second_hand and (score < 0 or (seen.noun == "vague" and not seen.place)):
        return _NEVER
    if seen.mm and (own := jar.diagnoses[0].mm or jar.measured_mm):
        score += 0.4 * min(own, seen.mm) / max(own, seen.mm)
    return score - 0.3 * seen.second_hand


def _doubt(
    seen: int,
    jar: int,
    scores: dict[tuple[int, int], float],
    sightings: list[Sighting],
    jars: list[Jar],
) -> str:
    score = scores[seen, jar]
    if score < 0:
        return "the endoscopist and the pathologist name different places"
    histology = jars[jar].diagnoses[0].histology
    rivals = (
        other
        for at, other in enumerate(jars[:_MOST_LINKED])
        if at != jar and scores[seen, at] >= score - 0.25
    )
    differ = any(other.diagnoses[0].histology is not histology for other in rivals)
    sizes = {sighting.mm for sighting in sightings[:_MOST_LINKED]}
    return "matched to its jar by order alone" if differ and len(sizes) > 1 else ""
