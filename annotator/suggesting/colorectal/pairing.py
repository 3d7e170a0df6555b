"""Which of the sizes in a sentence goes with which of its places."""

from annotator.suggesting.colorectal.lengths import Length
from annotator.suggesting.colorectal.places import PlaceMention, agreement
from annotator.suggesting.colorectal.statement import Statement
from annotator.suggesting.colorectal.terms import Cue


def apart(stems: list[str], one: int, other: int) -> int:
    between = stems[min(one, other) : max(one, other)]
    weights = {";": 20, "then": 12, "and": 6, ",": 3, "while": 12, "another": 12}
    return len(between) + sum(weights.get(stem, 0) for stem in between)


def paired(
    sizes: list[Length], places: list[PlaceMention], nouns: list[Cue], statement: Statement
) -> list[tuple[Length | None, PlaceMention | None]]:
    """Each size with its place, and each further place where a lesion is named."""
    stems = statement.stems
    if not sizes or not places:
        return [(size, None) for size in sizes] or [(None, m) for m in places] or [(None, None)]
    if len(sizes) == len(places):
        return list(zip(sizes, places))

    places_lead = places[0].first < sizes[0].first

    def gap(size: Length, mention: PlaceMention) -> int:
        if mention.first < size.stop:
            return apart(stems, mention.stop, size.first) + 2 * (not places_lead)
        is_next_item = places_lead and bool({",", ")"} & set(stems[size.stop : mention.first]))
        return apart(stems, size.stop, mention.first) + 12 * is_next_item

    pairs: list[tuple[Length | None, PlaceMention | None]] = []
    for size in sizes:
        pairs.append((size, min(places, key=lambda mention: gap(size, mention))))
    for mention in places:
        # "The left colon" before its segments names no further lesion.
        taken = [other for _, other in pairs if other]
        is_summed_up = mention.place.is_region and any(
            agreement(mention.place, other.place) >= 3 for other in taken
        )
        if not (is_summed_up or any(mention is other for other in taken)):
            nearest = min(sizes, key=lambda size: gap(size, mention))
            low, high = sorted((nearest.first, mention.first))
            has_own_noun = len(nouns) > len(sizes) or "one" in stems[low:high]
            is_group = nearest.is_range or any(statement.is_plural(cue) for cue in nouns)
            if has_own_noun or is_group:
                pairs.append((None if has_own_noun else nearest, mention))
    return pairs


def is_landmark(mention: PlaceMention, statement: Statement) -> bool:
    """As in "advanced to the cecum" and "distal to the splenic flexure"."""
    before = [s for s in statement.stems[max(0, mention.first - 3) : mention.first] if s != "the"]
    if before[-1:] == ["to"]:
        return before[-2:-1] != ["withdrawn"]
    return before[-1:] in (["reached"], ["opposite"], ["near"], ["beyond"])
