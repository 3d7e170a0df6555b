"""A private folder for the page images and text that pytesseract insists on putting in files."""

import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

from filelock import FileLock, Timeout

_PREFIX = "annotator-ocr-"
_LOCK = "in-use"
_MEMORY = Path("/dev/shm")  # Never written to disk, and empty after a power cut.


def scratch_folder() -> Path:
    """This process's own. It stays locked, which is how a sweep tells it from an orphan."""
    return _claimed()[0]


def remove_scratch() -> None:
    if _claimed.cache_info().currsize:
        folder, lock = _claimed()
        _claimed.cache_clear()
        lock.release()
        shutil.rmtree(folder, ignore_errors=True)


def sweep_scratch() -> None:
    """Removes what killed processes left."""
    for path in _root().glob(f"{_PREFIX}*/{_LOCK}"):
        try:
            with FileLock(path, blocking=False):
                pass
        except (Timeout, OSError):
            continue
        shutil.rmtree(path.parent, ignore_errors=True)


@cache
def _root() -> Path:
    if "TMPDIR" not in os.environ and os.access(_MEMORY, os.W_OK):
        return _MEMORY
    return Path(tempfile.gettempdir())


@cache
def _claimed() -> tuple[Path, FileLock]:
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=_root()))
    lock = FileLock(folder / _LOCK, thread_local=False)
    lock.acquire()
    return folder, lock
