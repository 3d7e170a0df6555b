"""Pages of the worklist, and which report comes next."""

from typing import Any

from sqlalchemy import exists, func, select, tuple_, union_all

from annotator.domain.review import Part
from annotator.domain.worklist import TO_REVIEW, Batch, FilterChoices, Query, Row, State
from annotator.store import claims, tables, tally
from annotator.store.search import filters, matching, ordering, sort_keys, states_of
from annotator.store.transaction import Transaction, read_only

EVERYTHING = Query()
_CLOSE_BY = 1000
_worklist = tables.worklist.c
_ROWS = select(*(_worklist[name] for name in Row.__struct_fields__))


@read_only
def ids(tx: Transaction, query: Query, offset: int = 0, limit: int | None = None) -> list[int]:
    if tx.shared and limit:
        return _first(tx, query, query.descending, [], offset, limit)
    return tx.column(
        _sorted(query, query.descending, matching(tx, query)).offset(offset).limit(limit)
    )


@read_only
def rows(tx: Transaction, query: Query, offset: int = 0, limit: int = 200) -> list[Row]:
    page = ids(tx, query, offset, limit)
    found = {row.report_id: Row(*row) for row in tx.among(_ROWS, _worklist.report_id, page)}
    return [found[report_id] for report_id in page if report_id in found]


@read_only
def count(tx: Transaction, query: Query = EVERYTHING) -> int:
    if tx.shared and not filters(tx, query):
        totals = tally.totals(tx)
        return sum(totals.get(state, 0) for state in states_of(query))
    return tx.scalar(select(func.count()).select_from(tables.worklist).where(*matching(tx, query)))


@read_only
def counts(tx: Transaction, query: Query = EVERYTHING) -> dict[State, int]:
    """For every state, whichever the query names."""
    narrowed = filters(tx, query)
    by_state = select(_worklist.state, func.count()).where(*narrowed).group_by(_worklist.state)
    found = tally.totals(tx) if tx.shared and not narrowed else dict(map(tuple, tx.all(by_state)))
    return {state: found.get(state.value, 0) for state in State}


@read_only
def position(tx: Transaction, query: Query, report_id: int) -> int | None:
    """The report's row number from 0, if the query lists it."""
    conditions, keys = matching(tx, query), sort_keys(query)
    place = tx.first(select(*keys).where(_worklist.report_id == report_id, *conditions))
    if place is None:
        return None
    earlier = _beyond(keys, place, not query.descending)
    return tx.scalar(select(func.count()).select_from(tables.worklist).where(earlier, *conditions))


def next_report(
    tx: Transaction, query: Query = TO_REVIEW, after: int | None = None, claim: bool = True
) -> int | None:
    """The next that is this coder's to take, going round to the start at the end."""
    decisions = tables.decisions.c
    coded_blind = exists().where(
        decisions.report_id == _worklist.report_id,
        decisions.part == Part.CODES.value,
        decisions.holder == tx.coder,
    )
    free = [(_worklist.state != State.BLIND.value) | ~coded_blind, ~claims.held_by_another(tx)]
    if not query.assigned_to:
        free.append(_worklist.assigned_to.in_(("", tx.coder)))
    while True:
        found = _neighbour(tx, query, after, query.descending, free)
        if found is None and after is not None:
            found = _neighbour(
                tx, query, None, query.descending, [*free, _worklist.report_id != after]
            )
        if found is None or not claim:
            return found
        # Another coder may have claimed it, or even finished it, since it was chosen.
        still_open = select(_worklist.report_id).where(
            _worklist.report_id == found, _worklist.state.in_(states_of(query))
        )
        if not claims.claim(tx, found) and tx.first(still_open):
            return found


@read_only
def previous_report(tx: Transaction, query: Query, before: int) -> int | None:
    return _neighbour(tx, query, before, not query.descending, [])


def _neighbour(
    tx: Transaction, query: Query, start: int | None, descending: bool, conditions: list[Any]
) -> int | None:
    keys = sort_keys(query)
    if place := start and tx.first(select(*keys).where(_worklist.report_id == start)):
        conditions = [*conditions, _beyond(keys, place, descending)]
    return next(iter(_first(tx, query, descending, conditions, 0, 1)), None)


def _first(
    tx: Transaction, query: Query, descending: bool, conditions: list[Any], offset: int, limit: int
) -> list[int]:
    # Every state in one index, such as by date, is quicker for a page than a merge of them.
    if (query.states or limit == 1) and not filters(tx, query):
        return tx.column(
            _leading(query, descending, conditions, offset + limit).offset(offset).limit(limit)
        )
    wanted = (
        _sorted(query, descending, [*conditions, *matching(tx, query)]).offset(offset).limit(limit)
    )
    if tx.shared and query.text:
        # A server would gather every match of a common word, though enough are surely close by.
        close_by = _leading(query, descending, conditions, _CLOSE_BY)
        if len(found := tx.column(wanted.where(_worklist.report_id.in_(close_by)))) == limit:
            return found
    return tx.column(wanted)


def _sorted(query: Query, descending: bool, conditions: list[Any]) -> Any:
    order = ordering(sort_keys(query), descending)
    return select(_worklist.report_id).where(*conditions).order_by(*order)


def _leading(query: Query, descending: bool, conditions: list[Any], limit: int) -> Any:
    """Unfiltered. An index leads straight to each state's first, past any number of finished."""
    keys = sort_keys(query)
    first = select(*keys).where(*conditions).order_by(*ordering(keys, descending)).limit(limit)
    each = (first.where(_worklist.state == s).subquery().select() for s in states_of(query))
    firsts = union_all(*each).subquery()
    return select(firsts.c.report_id).order_by(*ordering(list(firsts.c), descending)).limit(limit)


def _beyond(keys: list[Any], place: Any, descending: bool) -> Any:
    return tuple_(*keys) < tuple(place) if descending else tuple_(*keys) > tuple(place)


@read_only
def choices(tx: Transaction) -> FilterChoices:
    found = tx.all(select(_worklist.coder, _worklist.assigned_to, _worklist.site).distinct())
    coders = {tx.coder, *(name for row in found for name in (row.coder, row.assigned_to))}
    batches = tx.all(select(tables.batches).order_by(tables.batches.c.id.desc()).limit(1000))
    return FilterChoices(
        tuple(sorted(coders - {""})),
        tuple(Batch(*row) for row in batches),
        tuple(sorted({row.site for row in found} - {""})),
    )
