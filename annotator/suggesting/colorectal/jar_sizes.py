"""Whose size a length in a pathology report is. That of fragments is nobody's."""

from enum import Enum, auto

from annotator.domain.text import SectionKind
from annotator.suggesting.colorectal.lengths import Length, Role, gap
from annotator.suggesting.colorectal.statement import Statement
from annotator.suggesting.colorectal.terms import Cue, Kind

_ENDOSCOPIC = frozenset(
    {"endoscopist", "endoscopic", "endoscopically", "endoscopy", "requisition", "clinician"}
)
_TISSUE = frozenset({"tissue", "piece", "mucosa", "biopsy", "specimen", "portion"})
_HOLDING = frozenset({"bearing", "containing", "carrying", "bear", "contain"})
_NEAR = 6  # As `gap` counts: a few words, or one comma.


class Source(Enum):
    ENDOSCOPIST = auto()
    PATHOLOGIST = auto()


def size_source(
    statement: Statement, length: Length, title_end: int, is_gross: bool
) -> Source | None:
    """`title_end` is the token at which the specimen's name gives way to its diagnosis."""
    if length.role not in (Role.SIZE, Role.UNTAGGED):
        return None
    around = statement.stems[max(0, length.first - 6) : length.stop + 3]
    in_title = length.first < title_end and _is_in_title(statement, length, is_gross)
    if (in_title or _ENDOSCOPIC & set(around)) and not length.is_part:
        return Source.ENDOSCOPIST
    pieces = _pieces(statement)
    of_pieces = any(cue.first - length.stop < 3 for cue in pieces)
    is_whole = bool(statement.all(Kind.WHOLE))
    if length.role is Role.SIZE:
        is_aggregate = of_pieces and not is_whole and (is_gross or "aggregate" in around)
        return None if is_aggregate else Source.PATHOLOGIST
    if of_pieces:
        return None
    is_named = _is_near(statement, length, Kind.LESION, Kind.HISTOLOGY)
    is_tissue = bool(_TISSUE & set(around)) or _holds_the_lesion(statement, length)
    return Source.PATHOLOGIST if is_whole or (is_named and not is_tissue) else None


def _is_in_title(statement: Statement, length: Length, is_gross: bool) -> bool:
    """As in `A. Sigmoid polyp, 12 mm:`, or inside the quoted label of a gross description."""
    before = statement.text[: length.start - statement.start]
    if before.count('"') % 2 == 1 or before.count("“") > before.count("”"):
        return True
    if is_gross or statement.section in (SectionKind.SYNOPTIC, SectionKind.MICROSCOPIC):
        return False
    has_place = statement.all(Kind.SITE) or statement.measured(Role.DISTANCE)
    is_trusted = length.role is Role.SIZE or _is_near(statement, length, Kind.LESION, Kind.SITE)
    of_pieces = any(cue.first < length.first for cue in _pieces(statement))
    return bool(has_place) and is_trusted and not of_pieces


def _holds_the_lesion(statement: Statement, length: Length) -> bool:
    """As in "a disc 45 x 38 mm bearing a polyp"."""
    return bool(_HOLDING & set(statement.stems[length.stop : length.stop + 2]))


def _pieces(statement: Statement) -> list[Cue]:
    """One "piece" or "biopsy" may be a whole polyp."""
    return [
        cue
        for cue in statement.all(Kind.PIECES)
        if statement.is_plural(cue) or statement.stems[cue.first] not in _TISSUE
    ]


def _is_near(statement: Statement, length: Length, *kinds: Kind) -> bool:
    return any(gap(length, cue, statement.stems) <= _NEAR for cue in statement.all(*kinds))
