"""Keeps two coders off one report. A claim lapses unless its coder's program renews it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Double, Engine, cast, exists, extract, func, select

from annotator.domain.worklist import Query
from annotator.store import tables
from annotator.store.connections import Lock
from annotator.store.failures import plain_failures
from annotator.store.search import matching
from annotator.store.transaction import Transaction

CLAIM_SECONDS = 300
_claims = tables.claims.c
# The database's clock, because coders' own clocks differ.
_NOW = cast(extract("epoch", func.current_timestamp()), Double)


def claim(tx: Transaction, report_id: int) -> str:
    """Lets go of the report held before. Returns who has this one, if it is another coder."""
    release(tx)
    mine = {"coder": tx.coder, "expires": _NOW + CLAIM_SECONDS}
    insert = tx.upsert(tables.claims).values(report_id=report_id, **mine)
    lapsed = _claims.expires < _NOW
    tx.execute(insert.on_conflict_do_update(index_elements=["report_id"], set_=mine, where=lapsed))
    return other_holder(tx, report_id)


def renew(tx: Transaction) -> None:
    mine = tables.claims.update().where(_claims.coder == tx.coder)
    tx.execute(mine.values(expires=_NOW + CLAIM_SECONDS))


def release(tx: Transaction) -> None:
    tx.execute(tables.claims.delete().where(_claims.coder == tx.coder))


def other_holder(tx: Transaction, report_id: int) -> str:
    return tx.scalar(select(_claims.coder).where(_claims.report_id == report_id, *_live(tx))) or ""


def held_by_another(tx: Transaction) -> Any:
    """A condition on the worklist."""
    return exists().where(_claims.report_id == tables.worklist.c.report_id, *_live(tx))


def _live(tx: Transaction) -> list[Any]:
    return [_claims.coder != tx.coder, _claims.expires >= _NOW]


def assign(tx: Transaction, query: Query, coder: str) -> int:
    """Only that coder is then offered these reports. A blank name returns them to everyone."""
    ids = tx.column(select(tables.worklist.c.report_id).where(*matching(tx, query)))
    tx.begin_action("Assign", ids)
    tx.write(tables.reports, [{"id": report_id, "assigned_to": coder.strip()} for report_id in ids])
    return len(ids)


@contextmanager
def turn_to_refresh(engine: Engine) -> Iterator[bool]:
    """On a server, one PC at a time has it, until the block or its connection ends."""
    if engine.dialect.name == "sqlite":
        yield True
        return
    with plain_failures(), engine.begin() as connection:
        yield bool(connection.scalar(select(func.pg_try_advisory_xact_lock(Lock.REFRESH.value))))
