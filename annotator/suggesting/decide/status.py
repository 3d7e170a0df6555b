"""An episode's colorectal status, from its lesion table and the forest."""

from collections.abc import Sequence

from msgspec.structs import replace

from annotator.domain.colorectal_rules import status_of
from annotator.domain.suggestion import Alternative, StatusSuggestion, Suggestion
from annotator.suggesting.colorectal import lesion_table
from annotator.suggesting.decide.forest import Forest, forest_features

# The table shows its reasons and a coder can mend it, so the forest must be sure to overrule it.
_OVERRULES_FROM = 0.75
_MOST_WITH_UNREAD_PAGE = 0.7


def decide_status(
    reports: Sequence[tuple[str, Suggestion]], forest: Forest
) -> StatusSuggestion | None:
    scores = [found.status_scores for _, found in reports if found.status_scores]
    if not scores:
        return None
    lesions = lesion_table([(text, found.sections, found.sizes) for text, found in reports])
    status = status_of(lesions)
    shares = forest.probabilities(forest_features(scores, lesions))
    ranked = sorted(shares, key=lambda code: -shares[code])
    if ranked[0] is not status.code and shares[ranked[0]] >= _OVERRULES_FROM:
        doubts = (*status.doubts, f"The lesion table alone gives {status.reason}.")
        status = replace(
            status, code=ranked[0], reason=f"{ranked[0]}: from the wording", doubts=doubts
        )
    if not all(found.read_whole for _, found in reports):
        doubts = (*status.doubts, "A report of this episode was not read whole: look at the scan.")
        status = replace(
            status, confidence=min(status.confidence, _MOST_WITH_UNREAD_PAGE), doubts=doubts
        )
    confidence = min(shares[status.code], status.confidence)
    others = {other.code: other.confidence for other in status.alternatives}
    others = {code: max(share, others.get(code, 0)) for code, share in shares.items()}
    alternatives = [
        Alternative(code, round(min(share, 1 - confidence), 3))
        for code, share in sorted(others.items(), key=lambda item: -item[1])
        if code != status.code and share > 0.005
    ]
    return replace(status, confidence=round(confidence, 3), alternatives=tuple(alternatives))
