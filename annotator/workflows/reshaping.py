"""Splits a report, merges parts, and reads a page again. Each makes a new frozen reading."""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate, pairwise

from msgspec.structs import replace

from annotator.domain.errors import AnnotatorError
from annotator.domain.reading import PageSource, Reading
from annotator.domain.suggestion import Suggestion
from annotator.domain.text import Section, Span
from annotator.reading.assembly import assemble, pages_of
from annotator.reading.rereading import carry_span
from annotator.store import readings, reports
from annotator.store.reports import NewPages
from annotator.workflows.pages import source_of
from annotator.workflows.workspace import Workspace


def split(workspace: Workspace, report_id: int, first_pages: Sequence[int]) -> list[int]:
    """Each of these pages, counted from 0, starts a new report. Returns all the parts."""
    stored = workspace.run(readings.of_report, report_id)
    pages, cuts = pages_of(stored.reading), sorted(set(first_pages) - {0})
    if not cuts or cuts[0] < 0 or cuts[-1] >= len(pages):
        raise AnnotatorError("To split a report, choose a page after its first.")
    ranges = [slice(*ends) for ends in pairwise([0, *cuts, len(pages)])]
    parts = [assemble(pages[its]) for its in ranges]
    made = [
        NewPages(part, stored.origins[its], suggestion)
        for part, its, suggestion in zip(parts, ranges, _suggested(workspace, parts))
    ]
    return workspace.run(
        reports.split, report_id, stored.id, made, partial(_within, len(parts[0].text))
    )


def merge(workspace: Workspace, report_ids: Sequence[int]) -> int:
    """Into the first, with the pages in the order given."""
    parts = {report_id: workspace.run(readings.of_report, report_id) for report_id in report_ids}
    if len(parts) < 2:
        raise AnnotatorError("To merge, choose at least two reports.")
    pages = [pages_of(part.reading) for part in parts.values()]
    if not all(pages):
        raise AnnotatorError("A report without pages cannot be merged.")
    for its in pages[:-1]:
        if not its[-1].text.endswith("\n"):
            its[-1] = replace(its[-1], text=its[-1].text + "\n")
    starts = accumulate((sum(len(page.text) for page in its) for its in pages), initial=0)
    carries = {report_id: partial(_shifted, start) for report_id, start in zip(parts, starts)}
    reading = assemble([page for its in pages for page in its])
    origins = tuple(origin for part in parts.values() for origin in part.origins)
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
    reading = workspace.workers.reread_page(*source[1:], rotation % 360).result()
    if not stored.whole:
        pages = pages_of(stored.reading)
        pages[page] = pages_of(reading)[source.page]
        reading = assemble(pages)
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
