"""Accepting sure suggestions without review, and how often that would be wrong."""

import math
import random
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace
from sqlalchemy import select

from annotator.domain.errors import AnnotatorError
from annotator.domain.fields import Field
from annotator.domain.oversight import BulkOutcome, BulkPreview, Share
from annotator.domain.review import Origin, Part
from annotator.domain.worklist import Query, State
from annotator.store import blind, claims, readings, signing, tables
from annotator.store.answers import NONE, REPORTABLE, TUMOURS, answers
from annotator.store.derived import is_plain, vocabulary_of
from annotator.store.records import load_reports
from annotator.store.search import matching
from annotator.store.transaction import Transaction, chunks, read_only
from annotator.store.worklist import EVERYTHING

_JUDGED = (REPORTABLE, TUMOURS, Field.SITE.value, Field.HISTOLOGY.value, Field.LATERALITY.value)


@read_only
def preview(
    tx: Transaction, threshold: float, reportable: bool = True, query: Query = EVERYTHING
) -> BulkPreview:
    """Only blind-coded reports count, and only those with a suggestion from the same model."""
    sure = _sure_enough(tx, threshold, reportable, query)
    eligible = [row for row in sure if row.plain]
    versions = {row.model_version for row in eligible}
    right, missed, local = [], [], vocabulary_of(tx)
    for report in blind.sample(tx):
        coded, suggestion = report.blind_decisions(Part.CODES), report.suggestion
        # Two coders who disagree give no answer until the report is adjudicated.
        truth = report.decisions.get(Part.CODES) or (coded[0] if len(coded) == 1 else None)
        if not (coded and truth and truth.confirmed and suggestion):
            continue
        if versions and suggestion.model_version not in versions:
            continue
        accepted = suggestion.reportable == reportable and suggestion.confidence >= threshold
        accepted = accepted and is_plain(report, suggestion, local)
        if accepted:
            ours, theirs = answers(report.suggested), answers(truth.labels)
            judged = [f for f in _JUDGED if f in theirs] if reportable else [REPORTABLE]
            right.append(all(ours.get(f, NONE) == theirs.get(f, NONE) for f in judged))
        if not reportable and truth.labels.reportable:
            missed.append(accepted)
    shares = (Share(sum(outcomes), len(outcomes)) for outcomes in (right, missed))
    return BulkPreview(len(eligible), len(sure) - len(eligible), *shares)


def accept(
    tx: Transaction,
    threshold: float,
    reportable: bool = True,
    audit_share: float = 0.05,
    query: Query = EVERYTHING,
    seed: int | None = None,
) -> BulkOutcome:
    """Marks them machine-accepted, but for a random share that stays for a person."""
    if not (0 <= audit_share <= 1 and 0 <= threshold <= 1):
        raise AnnotatorError("The confidence and the share to review must be from 0% to 100%.")

    def eligible() -> list[int]:
        return [
            row.report_id for row in _sure_enough(tx, threshold, reportable, query) if row.plain
        ]

    locked = eligible()
    tx.begin_action("Accept in bulk" if reportable else "Clear non-reportable in bulk", locked)
    ids = sorted(set(locked) & set(eligible()))  # A coder may have finished one while we waited.
    audited = set(random.Random(seed).sample(ids, math.ceil(round(audit_share * len(ids), 6))))
    tx.write(tables.reports, [{"id": report_id, "audited": True} for report_id in sorted(audited)])
    for chunk in chunks((report_id for report_id in ids if report_id not in audited), 500):
        reports = [report for _, report in load_reports(tx, chunk).values()]
        texts = readings.texts(tx, (report.row.reading_id for report in reports))
        rows = [
            signing.decision_row(
                tx,
                r,
                texts[r.row.reading_id],
                Part.CODES,
                r.suggested,
                Origin.MACHINE,
                r.suggestion,
            )
            for r in reports
        ]
        tx.write(tables.decisions, rows)
    return BulkOutcome(len(ids) - len(audited), len(audited))


def _sure_enough(
    tx: Transaction, threshold: float, reportable: bool, query: Query
) -> Sequence[Any]:
    worklist = tables.worklist.c
    waiting = replace(query, states=(State.TO_REVIEW,), reportable=reportable)
    return tx.all(
        select(worklist.report_id, worklist.plain, worklist.model_version).where(
            *matching(tx, waiting), worklist.confidence >= threshold, ~claims.held_by_another(tx)
        )
    )
