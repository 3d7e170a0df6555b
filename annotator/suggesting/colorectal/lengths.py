"""What each measurement in a sentence measures: a lesion, a distance in the bowel, or neither."""

from bisect import bisect_left
from collections.abc import Sequence
from enum import Enum, auto

from msgspec import Struct

from annotator.domain.sizes import Size, SizeKind
from annotator.suggesting.colorectal.terms import Assertion, Cue, Kind
from annotator.suggesting.measurements import Measurement

_LARGEST_LESION_MM = 200
_AWAY = frozenset(
    {"from", "above", "beyond", "proximal", "distal", "below", "ab", "past", "short", "inside"}
)
_ESTIMATES = frozenset({"estimated", "measured", "sized", "put", "it", "largest", "judged"})
_ROUGHLY = frozenset({"about", "approximately", "approx", "around", "roughly", "."})
_ANUS = frozenset({"anal", "anus", "verge", "entry", "dentate", "av", "insertion"})
_ARTICLES = frozenset({"a", "an", "the", "with", "using", "by", "one", "two", "three"})
_LEADS_AWAY = frozenset({",", ";", "with", "by", "and", "in", "on"})
_EXTENT = frozenset({"long", "length", "size", "diameter", "across", "wide", "greatest"})
_MORE = frozenset({"larger", "greater", "more", "over", "above", "bigger"})
_NOT_A_SIZE_AFTER = frozenset(
    {
        "by", "for", "every", "within", "intubated", "inserted", "depth", "over", "least",
        "exceeding", "exceeded", "reaching", "reached",
    }
)  # fmt: skip


class Role(Enum):
    SIZE = auto()  # Tagged as a lesion's size, and nothing here says otherwise.
    UNTAGGED = auto()  # Could be one, where a lesion has no other.
    DISTANCE = auto()
    OTHER = auto()


class Length(Struct):
    mm: float
    role: Role
    first: int
    stop: int
    start: int
    end: int
    is_range: bool = False
    is_part: bool = False  # The size of the carcinoma within a polyp, say.
    doubt: str = ""
    assertion: Assertion = Assertion.PRESENT


def read_lengths(
    measurements: Sequence[Measurement],
    sizes: Sequence[Size],
    token_starts: list[int],
    stems: list[str],
    cues: list[Cue],
) -> list[Length]:
    def placed(span: Size | Measurement, mm: float, role: Role) -> Length:
        first, stop = (bisect_left(token_starts, at) for at in (span.start, span.end))
        return Length(mm, role, first, stop, span.start, span.end, doubt=span.doubt)

    lengths = []
    for size in sizes:
        length = placed(size, size.mm, Role.SIZE)
        length.is_part = size.kind is not SizeKind.WHOLE
        lengths.append(length)
    for measurement in measurements:
        tagged = [n for size, n in zip(sizes, lengths) if size.overlaps(measurement)]
        length = tagged[0] if tagged else placed(measurement, measurement.lesion_mm, Role.UNTAGGED)
        lengths += [] if tagged else [length]
        length.is_range = measurement.low_mm is not None
        length.role = _role(length, measurement, stems, cues)
    return sorted(lengths, key=lambda length: length.start)


def _role(length: Length, measurement: Measurement, stems: list[str], cues: list[Cue]) -> Role:
    near = stems[max(0, length.first - 4) : length.first]
    before = ["", "", *(stem for stem in near if stem not in _ROUGHLY)]
    after = [*stems[length.stop : length.stop + 6], "", ""]
    tagged = length.role is Role.SIZE
    in_mm = {"mm", "millimeter"} & set(stems[length.first : length.stop])
    is_single = measurement.dimensions == 1 + length.is_range
    whole_cm = is_single and length.mm % 10 == 0 and length.mm >= 20 and not in_mm
    from_anus = after[0] in _AWAY and _ANUS & set(after)
    is_stretch = (
        {"between", "from"} & set(near) and length.mm >= 50 and not _EXTENT & set(after[:2])
    )
    if (
        from_anus
        or (whole_cm and is_stretch)
        or (whole_cm and before[-1] == "at" and before[-2] not in _ESTIMATES)
    ):
        return Role.DISTANCE
    if whole_cm and length.mm >= (150 if tagged else 100):
        is_extent = (
            before[-1] in _NOT_A_SIZE_AFTER
            or "length" in before
            or after[0] in ("long", "segment", "length")
        )
        return Role.OTHER if is_extent else Role.DISTANCE
    if any(cue.value == "rest" and 0 <= length.first - cue.stop < 9 for cue in cues):
        return Role.OTHER  # "Additional dimensions", of the lesion measured just before.
    nouns = [cue for cue in cues if cue.kind in (Kind.THING, Kind.LESION, Kind.HISTOLOGY)]
    following = next((cue for cue in nouns if cue.first >= length.stop), None)
    if following and following.value == "tool":
        # "With a 10 mm snare", but not the terse "polyp 10 mm snare".
        words_between = stems[length.stop : following.first]
        is_adjacent = len(words_between) <= 2 * (not tagged) and not _LEADS_AWAY & set(
            words_between
        )
        if is_adjacent and _ARTICLES & set(before[-2:]):
            return Role.OTHER
        nouns.remove(following)
    if tagged:
        return Role.SIZE
    is_threshold = measurement.bound == ">" or (after[0] in ("or", "and") and after[1] in _MORE)
    is_away = after[0] == "from" or (after[0] in _AWAY and after[1] in ("to", "the"))
    is_unlikely = length.mm > _LARGEST_LESION_MM or (measurement.doubt and not measurement.has_unit)
    names_it = following and following.kind is Kind.LESION and following.first - length.stop < 3
    is_of_a_mass = length.mm >= 20 and any(cue.value in ("mass", "vague") for cue in nouns)
    is_excused = names_it or (is_of_a_mass and before[-1] in ("over", "least"))
    is_other = before[-1] in _NOT_A_SIZE_AFTER and not is_excused
    if is_threshold or is_away or is_unlikely or is_other:
        return Role.OTHER
    if before[-1] in ("at", "be") and _ESTIMATES & set(stems[: length.first]):
        nouns = [cue for cue in nouns if cue.value != "tool"]  # "Sized against the snare at 11 mm".
    nearest = min(nouns, key=lambda cue: gap(length, cue, stems), default=None)
    is_a_thing = nearest and nearest.kind is Kind.THING and gap(length, nearest, stems) < 5
    return Role.OTHER if is_a_thing else Role.UNTAGGED


def gap(length: Length, noun: Cue, stems: list[str]) -> int:
    """How far a noun is from a length. Commas and prepositions lead away to other nouns."""
    between = stems[length.stop : noun.first] or stems[noun.stop : length.first]
    return len(between) + 4 * sum(stem in _LEADS_AWAY for stem in between)
