"""A worklist query as SQL. Full-text search is the one place where the databases differ."""

import re
from typing import Any

from sqlalchemy import ColumnElement, and_, column, exists, func, literal_column, or_, select, table

from annotator.domain.worklist import Order, Query, State
from annotator.store import tables
from annotator.store.codec import storable
from annotator.store.transaction import Transaction

MAX_TERMS = 20

_worklist = tables.worklist.c
_WORD = re.compile(r"[^\W_]+")
_TERM = re.compile(r'"([^"]+)"|(\S+)')
_CODE = re.compile(r"C\d\d(?:\.\d)?|[89]\d{3}(?:/\d)?")
_SORT_COLUMNS = {
    Order.LEARN_MOST: _worklist.learn_rank,
    Order.IMPORTED: _worklist.report_id,
}


def sort_keys(query: Query) -> list[Any]:
    first = _SORT_COLUMNS[query.order] if query.order in _SORT_COLUMNS else _worklist[query.order]
    return [first] if first is _worklist.report_id else [first, _worklist.report_id]


def ordering(keys: list[Any], descending: bool) -> list[Any]:
    return [key.desc() if descending else key for key in keys]


def states_of(query: Query) -> list[str]:
    wanted = query.states or set(State) - {State.DELETED}
    return [state.value for state in State if state in wanted]


def matching(tx: Transaction, query: Query) -> list[ColumnElement[bool]]:
    listed = _worklist.state != State.DELETED.value
    return [_worklist.state.in_(states_of(query)) if query.states else listed, *filters(tx, query)]


def filters(tx: Transaction, query: Query) -> list[ColumnElement[bool]]:
    """Everything but the states."""
    equal = ("status", "reportable", "coder", "assigned_to", "batch_id", "patient_id")
    found = [
        _worklist[name] == value
        for name in (*equal, "sizes_confirmed", "status_confirmed")
        if (value := getattr(query, name)) not in (None, "")
    ]
    found += [_worklist[name] for name in ("disputed", "near_duplicate") if getattr(query, name)]
    found += [_has_code(code) for code in (query.site, query.histology) if code]
    if query.min_confidence is not None:
        found.append(_worklist.confidence >= query.min_confidence)
    if query.max_confidence is not None:
        found.append(_worklist.confidence <= query.max_confidence)
    if query.date_from:
        found.append(_worklist.date >= query.date_from)
    if query.date_to:
        found.append(_worklist.date.between("0", query.date_to))
    if query.report_ids is not None:
        listed = ",".join(str(int(report_id)) for report_id in query.report_ids) or "NULL"
        # Written out, because there can be more ids than a statement may have parameters.
        found.append(_worklist.report_id.op("IN")(literal_column(f"({listed})")))
    terms = [quoted or bare for quoted, bare in _TERM.findall(storable(query.text[:1000]))]
    terms = [term for term in terms if _WORD.search(term)] or terms
    return found + _has_terms(tx, terms[:MAX_TERMS])


def _has_code(code: str) -> ColumnElement[bool]:
    return _worklist.codes.contains(" " + storable(code).strip().upper(), autoescape=True)


def _has_terms(tx: Transaction, terms: list[str]) -> list[ColumnElement[bool]]:
    if not any(map(_WORD.search, terms)):
        return list(map(_in_row, terms))
    each: list[ColumnElement[bool]] = [_in_row(term) | _in_text(tx, [term]) for term in terms]
    if tx.shared and len(terms) > 1:
        # The same, but a server then gathers each word's matches only if some name has a term.
        return [_in_text(tx, terms) | and_(or_(*map(_in_row, terms)), *each)]
    return each


def _in_row(term: str) -> ColumnElement[bool]:
    named = _worklist.names.contains(term.casefold(), autoescape=True)
    return named | _has_code(term) if _CODE.fullmatch(term.upper()) else named


def _in_text(tx: Transaction, terms: list[str]) -> ColumnElement[bool]:
    """A term's last word may be unfinished, since people search as they type."""
    # One or two letters begin too many words to be worth the wait.
    phrases = [(words, len(words[-1]) > 2) for words in map(_WORD.findall, terms)]
    if tx.shared:
        wanted = " & ".join(" <-> ".join(words) + ":*" * prefix for words, prefix in phrases)
        stored = table("reading_words", column("id"), column("words")).c
        matches = stored.words.op("@@")(func.to_tsquery(literal_column("'simple'"), wanted))
        # With IN, more matches than fit in the server's memory would take quadratic time.
        return exists().where(stored.id == _worklist.reading_id, matches)
    wanted = " ".join('"{}"'.format(" ".join(words)) + "*" * prefix for words, prefix in phrases)
    index = table("reading_words", column("rowid"), column("reading_words")).c
    return _worklist.reading_id.in_(
        select(index.rowid).where(index.reading_words.op("MATCH")(wanted))
    )
