"""Edits that a lost connection kept from being saved."""

from collections import deque
from collections.abc import Callable
from typing import Any

from annotator.domain.review import ConnectionLost
from annotator.workflows.workspace import Workspace

Work = Callable[[Workspace], Any]


class InHand:
    """They are saved ahead of whatever the coder does next, so moving on cannot drop them."""

    def __init__(self) -> None:
        self.edits: deque[Work] = deque()

    def do(self, work: Work, workspace: Workspace, is_edit: bool) -> Any:
        """For the review lane's thread."""
        try:
            self._catch_up(workspace)
            return work(workspace)
        except ConnectionLost:
            if is_edit:
                self.edits.append(work)
            raise

    def _catch_up(self, workspace: Workspace) -> None:
        while self.edits:
            try:
                self.edits[0](workspace)
            except ConnectionLost:
                raise
            except Exception:
                self.edits.clear()  # Refused, and the later ones build on it.
                raise
            self.edits.popleft()
