"""A value that a pattern found, and how often a finding of its kind has proved right."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto

from msgspec import Struct

from annotator.domain.suggestion import Alternative, Suggested
from annotator.domain.text import Span


class Kind(Enum):
    STAGE_PREFIXED = auto()  # pT2
    STAGE_BARE = auto()  # T2 N0, or T2 under a heading
    STAGE_CONTESTED = auto()
    STAGE_ABSENT = auto()
    STAGE_UNREAD = auto()  # None found, though the report has a heading for it.
    RESECTION = auto()
    RESECTION_ELSEWHERE = auto()  # Named outside the diagnosis.
    RESECTION_IMPLIED = auto()  # By a stage, or a word such as "excised".
    AFTER_TREATMENT = auto()
    BIOPSY = auto()
    BIOPSY_IN_PASSING = auto()
    PROCEDURE_ABSENT = auto()
    NODES_CONFIRMED = auto()  # Given twice, as by a total and its parts.
    NODES_TOTAL = auto()
    NODES_COUNTED = auto()
    NODES_ELSEWHERE = auto()  # Outside the diagnosis.
    NODES_CONTESTED = auto()
    NODES_INCOMPLETE = auto()  # Some specimen of nodes has no count.
    NODES_ABSENT = auto()
    NODES_UNREAD = auto()  # None counted, though nodes were examined.


# Right, and found, on the labelled training reports: `python -m benchmarks.stated CORPUS train`.
RECORD = {
    Kind.STAGE_PREFIXED: (622, 622),
    Kind.STAGE_BARE: (116, 116),
    Kind.STAGE_CONTESTED: (15, 15),
    Kind.STAGE_ABSENT: (610, 619),
    Kind.STAGE_UNREAD: (7, 9),
    Kind.RESECTION: (364, 365),
    Kind.RESECTION_ELSEWHERE: (41, 41),
    Kind.RESECTION_IMPLIED: (25, 26),
    Kind.AFTER_TREATMENT: (0, 0),
    Kind.BIOPSY: (22, 25),
    Kind.BIOPSY_IN_PASSING: (1, 7),
    Kind.PROCEDURE_ABSENT: (7, 8),
    Kind.NODES_CONFIRMED: (189, 191),
    Kind.NODES_TOTAL: (54, 56),
    Kind.NODES_COUNTED: (157, 175),
    Kind.NODES_ELSEWHERE: (12, 14),
    Kind.NODES_CONTESTED: (21, 23),
    Kind.NODES_INCOMPLETE: (15, 20),
    Kind.NODES_ABSENT: (386, 394),
    Kind.NODES_UNREAD: (21, 25),
}


class Finding(Struct, frozen=True):
    kind: Kind
    value: str | None = None
    evidence: tuple[Span, ...] = ()
    rivals: dict[str, tuple[Span, ...]] = {}  # Other values that the report gives.
    reason: str = ""

    def suggested(self, trust: float = 1.0) -> Suggested:
        right, found = RECORD[self.kind]
        confidence = (right + 1) / (found + 2)  # A short record cannot make a kind certain.
        share = round((1 - confidence) / (len(self.rivals) + 1), 3)
        rivals = list(self.rivals.items())[:3]
        return Suggested(
            self.value,
            round(confidence * trust, 3),
            self.evidence,
            tuple(spans[0] for _, spans in rivals),
            tuple(Alternative(value, share, spans) for value, spans in rivals),
            self.reason,
        )


def matches(pattern: re.Pattern[str], text: str, spans: Sequence[Span]) -> Iterator[re.Match[str]]:
    for span in spans:
        yield from pattern.finditer(text, span.start, span.end)


def before(text: str, position: int, length: int) -> str:
    return text[max(0, position - length) : position]


def lowered(text: str) -> str:
    """With every offset unchanged, which `lower` alone does not promise."""
    return text.replace("İ", "I").lower()
