"""Turns labels into decision rows, checking them first. Every kind of decision comes this way."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from annotator.domain.colorectal import Lesion, Status
from annotator.domain.errors import AnnotatorError
from annotator.domain.fields import Field
from annotator.domain.labels import Labels
from annotator.domain.review import Origin, Part, labels_of, part_of
from annotator.domain.suggestion import Suggestion
from annotator.domain.text import Span
from annotator.store import tables
from annotator.store.answers import STATUS, answers
from annotator.store.codec import from_json, to_json
from annotator.store.standing import STANDING, EpisodeRecord, ReportRecord, StatusBody
from annotator.store.transaction import Transaction, Values

# Longer than this, the coder was away from the desk.
MAX_SECONDS = 1800


def spans_in(labels: Labels) -> Iterator[Span]:
    for tumour in labels.tumours or ():
        for spans in tumour.evidence.values():
            yield from spans
    yield from labels.sizes or ()


def checked_json(value: Any, kind: Any) -> str:
    """A value that could not be read back must never be saved."""
    body = to_json(value)
    from_json(body, kind)
    return body


def check_labels(labels: Labels, text: str) -> None:
    for span in (*spans_in(labels), *(labels.sections or ())):
        if not 0 <= span.start <= span.end <= len(text):
            raise AnnotatorError("A highlighted passage lies outside the report's text.")
    if any(not (math.isfinite(size.mm) and size.mm >= 0) for size in labels.sizes or ()):
        raise AnnotatorError("A size must be a number of millimetres, and not negative.")


def quotes_of(labels: Labels, text: str) -> str:
    return to_json({f"{span.start}-{span.end}": span.quote(text) for span in spans_in(labels)})


def decision_row(
    tx: Transaction,
    report: ReportRecord,
    text: str,
    part: Part,
    labels: Labels,
    origin: Origin,
    suggestion: Suggestion | None,
    holder: str = STANDING,
    seconds: float | None = None,
) -> Values:
    labels = part_of(labels, part)
    check_labels(labels, text)
    return {
        "report_id": report.id,
        "part": part,
        "holder": holder,
        "coder": tx.coder,
        "at": tx.now,
        "origin": origin,
        "model_version": suggestion.model_version if suggestion else "",
        "body": checked_json(labels, Labels),
        "basis": report.basis(part),
        "quotes": quotes_of(labels, text),
        "suggested": to_json(answers(part_of(labels_of(suggestion), part)) if suggestion else {}),
        "seconds": seconds if seconds is not None and 0 <= seconds <= MAX_SECONDS else None,
    }


def status_rows(
    tx: Transaction,
    episode: EpisodeRecord,
    status: Status,
    lesions: Sequence[Lesion] | None,
    origin: Origin,
) -> list[Values]:
    body = StatusBody(status, None if lesions is None else tuple(lesions), episode.reading_ids)
    suggested = episode.suggestion
    shared = {
        "part": Part.STATUS,
        "holder": STANDING,
        "coder": tx.coder,
        "at": tx.now,
        "origin": origin,
        "model_version": episode.reports[0].row.model_version if suggested else "",
        "body": checked_json(body, StatusBody),
        "basis": episode.basis,
        "quotes": "{}",
        "suggested": to_json({STATUS: suggested.code} if suggested else {}),
        "seconds": None,
    }
    return [{"report_id": report.id, **shared} for report in episode.reports]


def keep_tumour_links(tx: Transaction, report: ReportRecord, labels: Labels) -> None:
    """Links name a tumour by position, so they follow it when others are added or removed."""
    old, new = (
        [(t.values.get(Field.SITE), t.values.get(Field.LATERALITY)) for t in given.tumours or ()]
        for given in (report.labels, labels)
    )
    if not report.links or (len(old) == len(new) and (old == new or set(old) != set(new))):
        return
    kept = {
        new.index(old[at]): key
        for at, key in report.links.items()
        if at < len(old) and old[at] in new
    }
    keys = [{"report_id": report.id, "position": at} for at in report.links if at not in kept]
    tx.remove(tables.tumour_links, keys)
    rows = [{"report_id": report.id, "position": at, "tumour_key": key} for at, key in kept.items()]
    tx.write(tables.tumour_links, rows)
