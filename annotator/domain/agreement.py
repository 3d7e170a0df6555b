"""How far two coders agree."""

from collections import Counter
from collections.abc import Sequence

from annotator.domain.text import Span


def cohens_kappa(pairs: Sequence[tuple[str, str]]) -> float | None:
    """None where chance alone would give full agreement."""
    first, second = Counter(a for a, _ in pairs), Counter(b for _, b in pairs)
    by_chance = sum(count * second[answer] for answer, count in first.items())
    if by_chance == len(pairs) ** 2:
        return None
    observed = sum(a == b for a, b in pairs) * len(pairs)
    return (observed - by_chance) / (len(pairs) ** 2 - by_chance)


def span_f1(pairs: Sequence[tuple[Sequence[Span], Sequence[Span]]]) -> float | None:
    """Spans match when they overlap, each at most once. None when nobody marked any."""
    matched = total = 0
    for ours, theirs in pairs:
        total += len(ours) + len(theirs)
        left = sorted(theirs, key=lambda span: span.end)
        for span in sorted(ours, key=lambda span: span.end):
            if match := next(filter(span.overlaps, left), None):
                left.remove(match)
                matched += 1
    return 2 * matched / total if total else None
