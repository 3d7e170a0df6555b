"""Blind double coding: a sample, each coder's own answers, their agreement, and adjudication."""

import random

from msgspec.structs import replace
from sqlalchemy import select

from annotator.domain.agreement import cohens_kappa, span_f1
from annotator.domain.errors import AnnotatorError
from annotator.domain.labels import Labels
from annotator.domain.oversight import Adjudication, Agreement, FieldAgreement, Share
from annotator.domain.review import Conflict, Decision, Origin, Part, part_of
from annotator.domain.worklist import Query, State
from annotator.store import readings, signing, tables, views
from annotator.store.answers import MEASURED, NONE, REPORTABLE, SIZES, STATUS, TUMOURS, answers
from annotator.store.records import load_report, load_reports
from annotator.store.search import matching
from annotator.store.standing import STANDING, ReportRecord
from annotator.store.transaction import Transaction, read_only
from annotator.store.worklist import EVERYTHING

_COMPARED = (REPORTABLE, TUMOURS, *(f for f in MEASURED if f not in (REPORTABLE, SIZES, STATUS)))


def start_sample(
    tx: Transaction, size: int, query: Query = EVERYTHING, seed: int | None = None
) -> list[int]:
    """Drawn at random from reports that nobody has begun, whatever the model's confidence."""
    worklist = tables.worklist.c
    untouched = select(worklist.report_id).where(
        *matching(tx, replace(query, states=(State.TO_REVIEW,))),
        ~worklist.has_draft,
        ~worklist.sizes_confirmed,
    )
    pool = tx.column(untouched.order_by(worklist.report_id))
    if not pool or size < 1:
        raise AnnotatorError("There are no unreviewed reports to draw a sample from.")
    chosen = sorted(random.Random(seed).sample(pool, min(size, len(pool))))
    tx.begin_action("Start double coding", chosen)
    tx.write(tables.reports, [{"id": i, "blind": True, "assigned_to": ""} for i in chosen])
    return chosen


def end_sample(tx: Transaction) -> None:
    """Reports that nobody has coded go back to ordinary review. A single coding stands."""
    waiting = [report.id for report in sample(tx) if report.state is State.BLIND]
    tx.begin_action("End double coding", waiting)
    for _, report in load_reports(tx, waiting).values():
        for part in (Part.CODES, Part.SIZES):
            if len(made := report.blind_decisions(part)) == 1 and part not in report.decisions:
                row = report.decision_rows[part, made[0].coder]._asdict()
                tx.write(tables.decisions, [row | {"holder": STANDING}])
        if not report.blind_decisions(Part.CODES):
            tx.write(tables.reports, [{"id": report.id, "blind": False}])


def sample(tx: Transaction) -> list[ReportRecord]:
    ids = tx.column(select(tables.reports.c.id).where(tables.reports.c.blind))
    return [report for _, report in load_reports(tx, ids).values() if report.state != State.DELETED]


def holder(report: ReportRecord, part: Part, coder: str) -> str:
    """Whose decision this coder's signature makes: their own, or the one that stands."""
    if part not in (Part.CODES, Part.SIZES) or not report.row.blind or part in report.decisions:
        return STANDING
    # Sizes stay blind for a second coder who happened to confirm the codes first.
    marked = [made.coder for made in report.blind_decisions(part)]
    second = len(marked) == 1 and marked != [coder]
    return coder if report.blind or second else STANDING


def settle_if_agreed(tx: Transaction, report_id: int, part: Part, text: str) -> None:
    _, report = load_report(tx, report_id)
    made = report.blind_decisions(part)
    if len(made) > 1 and not _differences(made):
        row = signing.decision_row(tx, report, text, part, made[0].labels, Origin.AGREED, None)
        tx.write(tables.decisions, [row])


@read_only
def adjudication(tx: Transaction, report_id: int) -> Adjudication:
    _, report = load_report(tx, report_id)
    codes, sizes = report.blind_decisions(Part.CODES), report.blind_decisions(Part.SIZES)
    if len(codes) < 2:
        raise AnnotatorError("This report has not been coded by two people yet.")
    sizes = sizes if len(sizes) > 1 or not report.blind else []
    differences = (*_differences(codes), *_differences(sizes))
    return Adjudication(views.report(tx, report_id), tuple(codes), tuple(sizes), differences)


def adjudicate(tx: Transaction, report_id: int, labels: Labels) -> None:
    """Signs the codes, and the sizes if given. The coders' own answers stay, for the figures."""
    tx.begin_action("Adjudicate", [report_id])
    _, report = load_report(tx, report_id)
    standing = report.decisions.get(Part.CODES)
    if standing and standing.origin is Origin.ADJUDICATED and standing.coder != tx.coder:
        raise Conflict(f"{standing.coder} has already adjudicated this report.")
    text = readings.texts(tx, [report.row.reading_id])[report.row.reading_id]
    rows = [
        signing.decision_row(tx, report, text, part, labels, Origin.ADJUDICATED, None)
        for part in (Part.CODES, Part.SIZES)
        if part_of(labels, part) != Labels()
    ]
    tx.write(tables.decisions, rows)


@read_only
def agreement(tx: Transaction) -> Agreement:
    """Between the first two coders of each report."""
    reports = sample(tx)
    codes, sizes = (
        [
            [
                one.labels
                for one in sorted(sorted(made, key=lambda d: d.at)[:2], key=lambda d: d.coder)
            ]
            for report in reports
            if len(made := report.blind_decisions(part)) > 1
        ]
        for part in (Part.CODES, Part.SIZES)
    )
    given = [(answers(one), answers(other)) for one, other in codes]
    fields = []
    for field in _COMPARED:
        pairs = [(a.get(field, NONE), b.get(field, NONE)) for a, b in given if field in a | b]
        if pairs:
            agreed = Share(sum(a == b for a, b in pairs), len(pairs))
            fields.append(FieldAgreement(field, agreed, cohens_kappa(pairs)))
    f1 = span_f1([(one.sizes or (), other.sizes or ()) for one, other in sizes])
    return Agreement(len(reports), len(codes), tuple(fields), len(sizes), f1)


def _differences(decisions: list[Decision]) -> list[str]:
    given = [answers(decision.labels) for decision in decisions]
    fields = dict.fromkeys(field for one in given for field in one)
    return [field for field in fields if len({one.get(field, NONE) for one in given}) > 1]
