"""Splits a report, merges parts, and reads a page again. Each makes a new frozen reading."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import partial
from itertools import accumulate, pairwise

from msgspec.structs import replace

from annotator.domain.errors import AnnotatorError
from annotator.domain.reading import PageSource, Reading
from annotator.domain.suggestion import Suggestion
from annotator.domain.text import Section, Span
from annotator.reading.assembly import pages_of
from annotator.reading.rereading import carry_span
from annotator.store import readings, reports
from annotator.store.readings import StoredReading
from annotator.store.reports import NewPages
from annotator.workflows.leaves import Leaf, bind, cut, leaves_of
from annotator.workflows.pages import source_of
from annotator.workflows.workspace import Workspace

MOST_MERGED = 500


def split(workspace: Workspace, report_id: int, first_pages: Sequence[int]) -> list[int]:
    """Each of these pages, counted from 0, starts a new report. Returns all the parts."""
    stored = workspace.run(readings.of_report, report_id)
    leaves, cuts = leaves_of(stored), sorted(set(first_pages) - {0})
    if not cuts or cuts[0] < 0 or cuts[-1] >= len(leaves):
        raise AnnotatorError("To split a report, choose a page after its first.")
    parts = [leaves[start:end] for start, end in pairwise([0, *cuts, len(leaves)])]
    return _save_parts(workspace, report_id, stored, parts)


def split_at(workspace: Workspace, report_id: int, offset: int) -> list[int]:
    """The line that holds this offset starts a new report. Returns both parts."""
    stored = workspace.run(readings.of_report, report_id)
    text, pages = stored.reading.text, stored.reading.pages
    number = bisect_right(pages, offset, key=lambda page: page.start) - 1
    start = max(text.rfind("\n", 0, offset) + 1, pages[number].start) if number >= 0 else 0
    if not (text[:start].strip() and text[start:].strip()):
        raise AnnotatorError("To split a report, choose a line after its first.")
    leaves = leaves_of(stored)
    above, below = cut(leaves[number], start - pages[number].start)
    parts = [[*leaves[:number], *above], [*below, *leaves[number + 1 :]]]
    return _save_parts(workspace, report_id, stored, parts)


def _save_parts(
    workspace: Workspace, report_id: int, stored: StoredReading, parts: list[list[Leaf]]
) -> list[int]:
    bound = [bind(part) for part in parts]
    suggestions = _suggested(workspace, [reading for reading, _ in bound])
    made = [NewPages(*pages, suggestion) for pages, suggestion in zip(bound, suggestions)]
    carry = partial(_within, len(made[0].reading.text))
    return workspace.run(reports.split, report_id, stored.id, made, carry)


def merge(workspace: Workspace, report_ids: Sequence[int]) -> int:
    """Into the first, with the pages in the order given."""
    if len(report_ids) > MOST_MERGED:
        raise AnnotatorError(f"Up to {MOST_MERGED} reports can be merged at once.")
    parts = {report_id: workspace.run(readings.of_report, report_id) for report_id in report_ids}
    if len(parts) < 2:
        raise AnnotatorError("To merge, choose at least two reports.")
    leaves = [leaves_of(part) for part in parts.values()]
    if not all(leaves):
        raise AnnotatorError("A report without pages cannot be merged.")
    for its in leaves[:-1]:
        if not (last := its[-1].page).text.endswith("\n"):
            its[-1] = its[-1]._replace(page=replace(last, text=last.text + "\n"))
    starts = accumulate((sum(len(leaf.page.text) for leaf in its) for its in leaves), initial=0)
    carries = {report_id: partial(_shifted, start) for report_id, start in zip(parts, starts)}
    reading, origins = bind([leaf for its in leaves for leaf in its])
    merged = NewPages(reading, origins, _suggested(workspace, [reading])[0])
    return workspace.run(reports.merge, {i: part.id for i, part in parts.items()}, merged, carries)


def read_page_again(workspace: Workspace, report_id: int, page: int, rotation: int) -> None:
    """`rotation` is clockwise from how the file has the page."""
    stored = workspace.run(readings.of_report, report_id)
    if not 0 <= page < len(stored.origins) or rotation % 90:
        raise AnnotatorError("Choose one of the report's pages, and a quarter or half turn.")
    source = source_of(stored, page, workspace.run(readings.original, stored.origins[page][0]))
    if source.reading.pages[source.page].source is PageSource.TYPESET:
        raise AnnotatorError("This page is text, not a scan, so there is nothing to read again.")
    if stored.reading.pages[page].shared:
        raise AnnotatorError("Another report shares this page. Merge them to read it again.")
    reading = workspace.workers.reread_page(*source[1:], rotation % 360).result()
    if not stored.whole:
        leaves = leaves_of(stored)
        leaves[page] = leaves[page]._replace(page=pages_of(reading)[source.page])
        reading, _ = bind(leaves)
    (suggestion,) = _suggested(workspace, [reading])
    new = NewPages(reading, stored.origins, suggestion, stored.whole)
    carry = partial(carry_span, stored.reading, reading)
    workspace.run(reports.replace_pages, "Read a page again", report_id, stored.id, new, carry)


def _suggested(workspace: Workspace, parts: list[Reading]) -> Sequence[Suggestion | None]:
    """None for each if the model fails, since review works without one."""
    future = workspace.workers.model.suggest(parts)
    if (error := future.exception()) is None:
        return future.result()
    cause = error if isinstance(error, AnnotatorError) else type(error).__name__
    workspace.report_problem(AnnotatorError(f"The changed report has no suggestions: {cause}"))
    return [None] * len(parts)


def _within(length: int, span: Span) -> Span | None:
    if isinstance(span, Section) and span.start < length:
        return replace(span, end=min(span.end, length))
    return span if span.end <= length else None


def _shifted(by: int, span: Span) -> Span:
    return replace(span, start=span.start + by, end=span.end + by)
