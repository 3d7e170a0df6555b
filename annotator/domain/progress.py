"""Progress is a plain callback, so that work runs the same in a test, a command and the window."""

from collections.abc import Callable

from msgspec import Struct


class Progress(Struct, frozen=True):
    stage: str
    done: float
    total: float
    seconds_left: float | None = None


OnProgress = Callable[[Progress], None]
"""May raise `Cancelled`."""


def ignore_progress(_progress: Progress) -> None:
    return None
