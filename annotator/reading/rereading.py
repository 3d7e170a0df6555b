"""Carries positions from one reading of a file to a later one."""

from bisect import bisect_right
from operator import attrgetter
from typing import TypeVar

from msgspec.structs import replace
from rapidfuzz.distance import Levenshtein

from annotator.domain.reading import Reading
from annotator.domain.text import Span

S = TypeVar("S", bound=Span)


def carry_span(old: Reading, new: Reading, span: S) -> S | None:
    """The same place in the new text, or None if either end was read differently."""
    start = _carried(old, new, span.start)
    last = _carried(old, new, max(span.start, span.end - 1))
    if start is None or last is None or last < start:
        return None
    return replace(span, start=start, end=last + (span.end > span.start))


def _carried(old: Reading, new: Reading, offset: int) -> int | None:
    number = bisect_right(old.pages, offset, key=attrgetter("start")) - 1
    before, after = old.pages[number], new.pages[number]
    offset -= before.start
    for block in Levenshtein.opcodes(before.quote(old.text), after.quote(new.text)):
        if block.tag == "equal" and block.src_start <= offset < block.src_end:
            # A few letters match by chance in any two texts.
            real = block.src_end - block.src_start >= min(8, before.end - before.start)
            return after.start + block.dest_start + offset - block.src_start if real else None
    return None
