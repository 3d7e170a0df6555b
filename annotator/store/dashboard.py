"""The figures on the lead's dashboard."""

from collections import Counter
from datetime import date, timedelta

from sqlalchemy import func, select

from annotator.domain.oversight import Acceptance, CoderFigures, Correction, Dashboard, Day, Share
from annotator.domain.worklist import State
from annotator.store import tables, worklist
from annotator.store.answers import MEASURED, SIZES
from annotator.store.transaction import Transaction, read_only

_worklist, _outcomes = tables.worklist.c, tables.outcomes.c
_LISTED = _worklist.state != State.DELETED.value
_BY_PERSON = _worklist.state == State.CONFIRMED.value


@read_only
def figures(tx: Transaction, days: int = 30) -> Dashboard:
    """Days, times and coders cover the last `days`; the rest covers all time."""
    today = date.fromisoformat(tx.now[:10])
    dates = [(today - timedelta(back)).isoformat() for back in reversed(range(max(days, 1)))]
    recent = _BY_PERSON & (_worklist.decided_on >= dates[0])
    by_coder = select(_worklist.coder, func.count(), func.avg(_worklist.seconds)).where(recent)
    times = sorted(tx.column(select(_worklist.seconds).where(recent, _worklist.seconds >= 0)))
    return Dashboard(
        states=worklist.counts(tx),
        days=_days(tx, dates),
        median_seconds=(times[len(times) // 2] + times[~(len(times) // 2)]) / 2 if times else None,
        coders=tuple(
            CoderFigures(*row)
            for row in tx.all(by_coder.group_by(_worklist.coder).order_by(_worklist.coder))
        ),
        acceptance=_acceptance(tx),
        corrections=_commonest_corrections(tx),
    )


def _days(tx: Transaction, dates: list[str]) -> tuple[Day, ...]:
    arrivals = select(_worklist.imported_on, func.count()).where(_LISTED)
    imported = dict(map(tuple, tx.all(arrivals.group_by(_worklist.imported_on))))
    keys = (_worklist.state, _worklist.decided_on)
    done = select(*keys, func.count(), func.avg(_worklist.seconds)).group_by(*keys)
    done = done.where(_worklist.state.in_((State.CONFIRMED.value, State.MACHINE_ACCEPTED.value)))
    finished = {(state, day): (count, seconds) for state, day, count, seconds in tx.all(done)}
    backlog = sum(count for day, count in imported.items() if day < dates[0])
    backlog -= sum(count for (_, day), (count, _) in finished.items() if day < dates[0])
    days = []
    for day in dates:
        confirmed, seconds = finished.get((State.CONFIRMED, day), (0, None))
        accepted, _ = finished.get((State.MACHINE_ACCEPTED, day), (0, None))
        backlog += imported.get(day, 0) - confirmed - accepted
        days.append(Day(day, imported.get(day, 0), confirmed, accepted, backlog, seconds))
    return tuple(days)


def _acceptance(tx: Transaction) -> tuple[Acceptance, ...]:
    keys = (_outcomes.field, _outcomes.model_version, _outcomes.corrected)
    rows = tx.all(select(*keys, func.count()).group_by(*keys))
    counts = Counter({(field, version, corrected): n for field, version, corrected, n in rows})
    pairs = sorted({key[:2] for key in counts}, key=lambda key: (key[1], MEASURED.index(key[0])))
    return tuple(
        Acceptance(*pair, Share(counts[*pair, False], counts[*pair, False] + counts[*pair, True]))
        for pair in pairs
    )


def _commonest_corrections(tx: Transaction, limit: int = 20) -> tuple[Correction, ...]:
    keys = (_outcomes.field, _outcomes.suggested, _outcomes.decided)
    corrected = select(*keys, func.count()).where(_outcomes.corrected, _outcomes.field != SIZES)
    rows = tx.all(corrected.group_by(*keys).order_by(func.count().desc(), *keys).limit(limit))
    return tuple(Correction(*row) for row in rows)
