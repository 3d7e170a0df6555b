"""Places in the large bowel, and how well two descriptions of a place agree."""

from msgspec import Struct

from annotator.suggesting.colorectal.lengths import Role
from annotator.suggesting.colorectal.statement import Statement
from annotator.suggesting.colorectal.terms import Kind

# First and last segment, counted from the cecum. A flexure is half a step from its neighbours.
_STRETCHES = {
    "cecum": (0, 0),
    "ascending colon": (2, 2),
    "hepatic flexure": (3, 3),
    "transverse colon": (4, 4),
    "splenic flexure": (5, 5),
    "descending colon": (6, 6),
    "sigmoid colon": (8, 8),
    "rectosigmoid": (9, 9),
    "rectum": (10, 10),
    "right colon": (0, 3),
    "left colon": (5, 9),
}
# A looped scope makes distances unreliable, the more so the farther in.
_STRETCH_UP_TO_CM = ((12, (10, 10)), (20, (8, 10)), (39, (8, 8)), (60, (5, 8)), (85, (2, 6)))
_FARTHEST = (0, 4)


class Place(Struct, frozen=True):
    segment: str = ""
    cm: float | None = None
    elsewhere: bool = False  # In another organ.

    def __bool__(self) -> bool:
        return bool(self.segment or self.cm or self.elsewhere)

    def __str__(self) -> str:
        distance = f"{self.cm:g} cm" if self.cm else ""
        return " at ".join(part for part in (self.segment, distance) if part)

    @property
    def is_region(self) -> bool:
        return self.segment in ("right colon", "left colon")

    def filled_from(self, other: "Place") -> "Place":
        return Place(self.segment or other.segment, self.cm or other.cm, self.elsewhere)


class PlaceMention(Struct):
    place: Place
    first: int
    stop: int


def agreement(one: Place, other: Place) -> float:
    """From -4 (far apart) to 6 (the same distance); 0 when either says nothing."""
    if one.elsewhere != other.elsewhere:
        return -4
    if not (one.segment or one.cm) or not (other.segment or other.cm):
        return 0
    if one.cm and one.cm == other.cm:
        return 6
    if one.cm and other.cm:
        return (
            2 if abs(one.cm - other.cm) <= 5 else 0.5 if one.segment == other.segment != "" else -2
        )
    if one.segment and one.segment == other.segment:
        return 4
    (first, last), (other_first, other_last) = _stretch(one), _stretch(other)
    gap = max(first - other_last, other_first - last, 0)
    return (3, 2, 1, -2)[gap] if gap < 4 else -4


def _stretch(place: Place) -> tuple[int, int]:
    if place.segment:
        return _STRETCHES[place.segment]
    return next((stretch for cm, stretch in _STRETCH_UP_TO_CM if (place.cm or 0) <= cm), _FARTHEST)


def places_in(statement: Statement) -> list[PlaceMention]:
    """In order. "Sigmoid at 25 cm" and "right colon, cecum" are one place each."""
    found = [
        PlaceMention(
            Place(cue.value) if cue.kind is Kind.SITE else Place(elsewhere=True),
            cue.first,
            cue.stop,
        )
        for cue in statement.all(Kind.SITE, Kind.ORGAN)
    ]
    found += [
        PlaceMention(Place(cm=length.mm / 10), length.first, length.stop)
        for length in statement.measured(Role.DISTANCE)
    ]
    mentions: list[PlaceMention] = []
    for mention in sorted(found, key=lambda mention: mention.first):
        last = mentions[-1] if mentions else None
        if last and _are_one(last, mention, statement):
            is_region = last.place.is_region and mention.place.segment
            one, other = (mention, last) if is_region else (last, mention)
            last.place, last.stop = one.place.filled_from(other.place), mention.stop
        else:
            mentions.append(mention)
    return mentions


def _are_one(one: PlaceMention, other: PlaceMention, statement: Statement) -> bool:
    between = statement.stems[one.stop : other.first]
    sizes = statement.measured(Role.SIZE)
    if (
        len(between) > 7
        or {"and", ";"} & set(between)
        or any(one.stop <= n.first < other.first for n in sizes)
    ):
        return False
    return agreement(one.place, other.place) >= 3 or (
        bool(one.place.cm) != bool(other.place.cm) and agreement(one.place, other.place) > -4
    )
