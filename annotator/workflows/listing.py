"""What a window shows of the worklist, and how soon it may ask again."""

import time
from dataclasses import dataclass

from annotator.domain.worklist import Query, Row, State
from annotator.store import worklist
from annotator.workflows.workspace import Workspace

PAGE = 100
_LONGEST_REST = 60.0
# A team's changes never stop, so a window spends at most 2% of its time on following them.
_RESTS_A_LISTING = 50


@dataclass(frozen=True)
class Listing:
    query: Query
    count: int
    counts: dict[State, int]
    position: int | None
    pages: dict[int, list[Row]]
    rest: float  # Seconds between hearing of another coder's change and listing again.


def list_reports(
    workspace: Workspace, query: Query, sought: int | None = None, top: int = 0
) -> Listing:
    """The pages around the `sought` report if it is listed, and otherwise around row `top`."""
    started = time.monotonic()
    position = None if sought is None else workspace.run(worklist.position, query, sought)
    around = top if position is None else position
    numbers = {max(around - 20, 0) // PAGE, (around + 30) // PAGE}
    pages = {n: workspace.run(worklist.rows, query, n * PAGE, PAGE) for n in sorted(numbers)}
    count, counts = workspace.run(worklist.count, query), workspace.run(worklist.counts)
    rest = _RESTS_A_LISTING * (time.monotonic() - started) if workspace.shared else 0
    return Listing(query, count, counts, position, pages, min(rest, _LONGEST_REST))
