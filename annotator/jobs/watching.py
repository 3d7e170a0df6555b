"""A watched folder: which files have arrived, and are completely written."""

import time
from collections.abc import Callable
from pathlib import Path

from annotator.jobs.inputs import find_files

_UNFINISHED_SUFFIXES = {".tmp", ".part", ".partial", ".crdownload", ".filepart", ".lock"}
_ENDINGS = {
    b"%PDF": b"%%EOF",
    b"\x89PNG": b"IEND",
    b"\xff\xd8\xff": b"\xff\xd9",
    b"PK": b"PK\x05\x06",
}

_State = tuple[int, int]  # Size, and time of change.


class FolderWatcher:
    """Polls, because change notices are unreliable on the shares that scanners write to."""

    def __init__(
        self,
        folder: Path,
        quiet_seconds: float = 3,
        patience: float = 120,
        skip: Callable[[Path], bool] = lambda _: False,
    ) -> None:
        """A file that is empty or lacks its format's ending gets `patience` to be finished."""
        self.folder = folder
        self._quiet_seconds = quiet_seconds
        self._patience = patience
        self._skip = skip
        self._seen: dict[Path, tuple[_State, float]] = {}
        self._reported: dict[Path, _State] = {}

    def scan(self) -> list[Path]:
        """Files that have stopped changing since an earlier scan: each once, until it changes."""
        now = time.monotonic()
        earlier, self._seen, ready = self._seen, {}, []
        for path in find_files([self.folder]):
            if self._skip(path) or not (state := _state(path)):
                continue
            if path not in earlier or earlier[path][0] != state:
                self._seen[path] = (state, now)
                continue
            self._seen[path] = earlier[path]
            if self._reported.get(path) != state and self._settled(path, now - earlier[path][1]):
                self._reported[path] = state
                ready.append(path)
        self._reported = {path: s for path, s in self._reported.items() if path in self._seen}
        return ready

    def _settled(self, path: Path, unchanged_for: float) -> bool:
        if unchanged_for < self._quiet_seconds:
            return False
        return unchanged_for >= self._patience or _looks_whole(path)


def _state(path: Path) -> _State | None:
    try:
        if path.suffix.lower() in _UNFINISHED_SUFFIXES or not path.is_file():
            return None
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def _looks_whole(path: Path) -> bool:
    try:
        with path.open("rb") as file:  # Windows refuses while the writer holds it.
            head = file.read(8)
            file.seek(max(0, file.seek(0, 2) - 2048))
            tail = file.read()
    except OSError:
        return False
    endings = (ending for start, ending in _ENDINGS.items() if head.startswith(start))
    return bool(head) and all(ending in tail for ending in endings)
