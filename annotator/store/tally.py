"""How many reports are in each state on a server, where a team's windows ask all the time.

Triggers append each change in the numbers, so that no coder waits for another's counter.
"""

from sqlalchemy import func, select, text

from annotator.store.connections import Lock
from annotator.store.transaction import Transaction

_TOTALS = text("SELECT state, sum(reports)::bigint FROM tally GROUP BY state")
_FOLD = text(
    """WITH folded AS (DELETE FROM tally RETURNING *)
    INSERT INTO tally SELECT state, sum(reports) FROM folded GROUP BY state"""
)


def totals(tx: Transaction) -> dict[str, int]:
    return dict(map(tuple, tx.all(_TOTALS)))


def fold(tx: Transaction) -> None:
    """Adds up what has been appended, unless another coder is doing so."""
    if tx.shared and tx.scalar(select(func.pg_try_advisory_xact_lock(Lock.TALLY.value))):
        tx.execute(_FOLD)
