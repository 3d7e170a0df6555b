"""The screening scale's criteria (Zhong et al., appendix A.1), and what makes one episode."""

from collections.abc import Sequence
from datetime import date

from msgspec.structs import replace

from annotator.domain.colorectal import Dysplasia, Lesion, LesionHistology, Status
from annotator.domain.fields import size_text
from annotator.domain.suggestion import Alternative, StatusSuggestion

ADVANCED_MM = 10
# Long enough for treatment before a resection, shorter than the earliest routine surveillance.
EPISODE_GAP_DAYS = 270

ADVANCED_AT_ANY_SIZE = frozenset(
    {
        LesionHistology.IN_SITU,
        LesionHistology.VILLOUS,
        LesionHistology.TUBULOVILLOUS,
        LesionHistology.TRADITIONAL_SERRATED,
    }
)
PLAIN_ADENOMAS = frozenset({LesionHistology.TUBULAR, LesionHistology.ADENOMA})
SERRATED = frozenset({LesionHistology.SESSILE_SERRATED, LesionHistology.HYPERPLASTIC})

# Doubts about a row's histology. Any other is about its size or its link to a jar.
NOT_EXCLUDED = "the pathologist could not exclude a worse lesion"
DENIED_FROM_AFAR = "a carcinoma is named, and was read as denied"
ELSEWHERE = "a carcinoma in another organ is named, and was not read as colorectal"
IN_PASSING = "the finding that sets the status is named only in passing"
UNRECOGNISED = "its diagnosis was not recognised, and is taken as benign"
UNMATCHED = "the record names a histology, but none was matched to this lesion"

_COULD_BE_CANCER = (NOT_EXCLUDED, DENIED_FROM_AFAR, ELSEWHERE)
_SEVERITY = (Status.NEG, Status.UNDETERMINED, Status.NAA, Status.AA, Status.CRC)
_SURE = 0.98
_KEPT_PER_DOUBT = 0.75


def lesion_status(lesion: Lesion) -> Status:
    """A polyp of unknown size counts as small; `status_of` says when that matters."""
    if lesion.histology is LesionHistology.CARCINOMA:
        return Status.CRC
    if lesion.histology in ADVANCED_AT_ANY_SIZE:
        return Status.AA
    if lesion.histology is LesionHistology.UNKNOWN:
        return Status.UNDETERMINED
    if lesion.histology is LesionHistology.OTHER:
        return Status.NEG
    if lesion.dysplasia is Dysplasia.HIGH or _is_large(lesion):
        return Status.AA
    return Status.NAA if lesion.histology in PLAIN_ADENOMAS else Status.NEG


def status_of(lesions: Sequence[Lesion]) -> StatusSuggestion:
    """The worst lesion sets the status. Only doubts that could change it lower the confidence."""
    if all(lesion.histology is LesionHistology.OTHER for lesion in lesions):
        # Lipomas, lymphoid aggregates and the like are not on the scale, so none is the index.
        position, status = None, Status.NEG
        reason = "benign findings only" if lesions else "no lesion"
    else:
        position = max(range(len(lesions)), key=lambda at: _precedence(lesions[at]))
        status, reason = lesion_status(lesions[position]), describe(lesions[position])
    doubts = dict(doubt for lesion in lesions for doubt in _doubts(lesion, status))
    confidence = _SURE * _KEPT_PER_DOUBT ** min(len(doubts), 2)
    others = list(dict.fromkeys(doubts.values()))
    return StatusSuggestion(
        code=status,
        confidence=confidence,
        alternatives=tuple(Alternative(o.value, (1 - confidence) / len(others)) for o in others),
        reason=f"{status.value}: {reason}",
        doubts=tuple(doubts),
        lesions=tuple(lesions),
        index_lesion=position,
        index_lesion_mm=0 if position is None else lesions[position].mm,
    )


def describe(lesion: Lesion) -> str:
    """As in "tubular adenoma, 12 mm, ascending colon"."""
    name = lesion.histology.value
    if lesion.dysplasia is Dysplasia.HIGH:
        name += " with high-grade dysplasia"
    size = "size not given" if lesion.mm is None else f"{size_text(lesion.mm)} mm"
    return ", ".join(part for part in (name, size, lesion.location) if part)


def group_episodes(dates: Sequence[str]) -> list[list[int]]:
    """Positions of one patient's reports, by episode, earliest first. Dates are ISO, or blank.

    An undated report joins the dated one given before it, or failing that the one after it.
    """
    days = {at: day for at, text in enumerate(dates) if (day := _day(text)) is not None}
    if not days:
        return [list(range(len(dates)))] if dates else []
    episode_of: dict[int, int] = {}
    episode, previous = 0, min(days.values())
    for at in sorted(days, key=days.__getitem__):
        episode += days[at] - previous > EPISODE_GAP_DAYS
        episode_of[at], previous = episode, days[at]
    episodes: list[list[int]] = [[] for _ in range(episode + 1)]
    episode = episode_of[min(days)]
    for at in range(len(dates)):
        episode = episode_of.get(at, episode)
        episodes[episode].append(at)
    return episodes


def _day(text: str) -> int | None:
    try:
        return date.fromisoformat(text[:10]).toordinal()
    except ValueError:
        return None


def _is_large(lesion: Lesion) -> bool:
    return lesion.mm is not None and lesion.mm >= ADVANCED_MM


def _precedence(lesion: Lesion) -> tuple[float, bool, float]:
    status = lesion_status(lesion)
    severity: float = _SEVERITY.index(status)
    if status is Status.UNDETERMINED and _is_large(lesion):
        # Almost any histology would make it advanced, so small adenomas do not settle the episode.
        severity = _SEVERITY.index(Status.NAA) + 0.5
    return severity, lesion.histology is not LesionHistology.OTHER, lesion.mm or 0


def _doubts(lesion: Lesion, status: Status) -> list[tuple[str, Status]]:
    """Each doubt about this lesion that could change `status`, with what it could become."""
    name, found = describe(lesion), []
    if status in (Status.CRC, Status.UNDETERMINED):
        sets_it = lesion.doubt and lesion_status(lesion) is status
        other = Status.AA if status is Status.CRC or _is_large(lesion) else Status.NAA
        return [(f"{name}: {lesion.doubt}", other)] if sets_it else []
    if lesion.histology is LesionHistology.UNKNOWN and (
        status is not Status.AA or _is_large(lesion)
    ):
        worse = Status.CRC if status is Status.AA else Status.AA
        found.append((f"{name}: its histology could raise the status", worse))
    hangs_on_size = lesion.histology in PLAIN_ADENOMAS | SERRATED
    if hangs_on_size and lesion.mm is None and status is not Status.AA:
        found.append((f"{name}: it is advanced if {ADVANCED_MM} mm or more", Status.AA))
    if lesion.doubt and (other_status := _status_if_misread(lesion, status)):
        found.append((f"{name}: {lesion.doubt}", other_status))
    return found


def _status_if_misread(lesion: Lesion, status: Status) -> Status | None:
    if lesion.doubt in _COULD_BE_CANCER:
        return Status.CRC
    if lesion.doubt == UNMATCHED:
        return None  # That its histology could raise the status is said already.
    if status is not Status.AA:
        return Status.AA
    if lesion_status(lesion) is not Status.AA:
        return None
    if lesion.doubt == IN_PASSING:
        return None if _is_large(lesion) else Status.NAA
    if_small = lesion_status(replace(lesion, mm=None))
    return None if if_small is status else if_small
