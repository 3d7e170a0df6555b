"""The lesion table as numbers, for the status forest."""

from collections.abc import Sequence

from annotator.domain.colorectal import Dysplasia, Lesion, LesionHistology, Status
from annotator.domain.colorectal_rules import ADVANCED_MM, PLAIN_ADENOMAS, SERRATED, status_of

# A stored forest depends on this order: only ever add to the end.
STATUS_FEATURES = (
    *(f"rules_say_{status.value}" for status in Status),
    *(f"has_{histology.name.lower()}" for histology in LesionHistology),
    "has_high_grade_dysplasia",
    "rules_confidence",
    "index_lesion_mm",
    "index_lesion_is_large",
    "largest_adenoma_mm",
    "largest_serrated_mm",
    "largest_unexamined_mm",
    "largest_mm",
    "lesions",
    "lesions_without_size",
    "lesions_in_doubt",
)
_NOT_GIVEN = -1.0


def status_features(lesions: Sequence[Lesion]) -> list[float]:
    """One value for each of `STATUS_FEATURES`. A size that is not given is -1."""
    status = status_of(lesions)
    histologies = {lesion.histology for lesion in lesions}

    def largest(*wanted: LesionHistology) -> float:
        return max((row.mm or _NOT_GIVEN for row in lesions if row.histology in wanted), default=0)

    index_mm = _NOT_GIVEN if status.index_lesion_mm is None else status.index_lesion_mm
    values = (
        *(status.code is code for code in Status),
        *(histology in histologies for histology in LesionHistology),
        any(lesion.dysplasia is Dysplasia.HIGH for lesion in lesions),
        status.confidence,
        index_mm,
        index_mm >= ADVANCED_MM,
        largest(*PLAIN_ADENOMAS),
        largest(*SERRATED),
        largest(LesionHistology.UNKNOWN),
        largest(*LesionHistology),
        sum(lesion.count for lesion in lesions),
        sum(lesion.mm is None for lesion in lesions),
        sum(bool(lesion.doubt) for lesion in lesions),
    )
    return [float(value) for value in values]
