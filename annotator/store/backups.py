"""The backups that a workspace keeps in its own folder."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import Engine

from annotator.domain.progress import OnProgress, ignore_progress
from annotator.store.copying import check_file, copy_pages
from annotator.store.folder import Folder

KEPT = 5
INTERVAL_SECONDS = 20 * 3600  # Under a day, so that each working day starts with one.
_AUTOMATIC, _SUFFIX = "automatic", ".backup"


def kept_in(files: Folder) -> list[Path]:
    """Oldest first."""
    return sorted(files.backups.glob(f"*{_SUFFIX}"))


def is_due(files: Folder) -> bool:
    latest = max((path.stat().st_mtime for path in _automatic(files)), default=0)
    return time.time() - latest > INTERVAL_SECONDS and files.database.stat().st_mtime > latest


def rotate(
    files: Folder, passphrase: str | None, copy_to: Callable[[Path], object], progress: OnProgress
) -> None:
    """The oldest goes only once the newest is whole and sound, so damage cannot push them out."""
    with _new(files, _AUTOMATIC) as copy:
        copy_to(copy)
        check_file(copy, passphrase, progress)
    for old in _automatic(files)[:-KEPT]:
        old.unlink(missing_ok=True)


def before_upgrade(engine: Engine, files: Folder, passphrase: str | None) -> None:
    with _new(files, "before upgrade") as copy:
        copy_pages(engine, copy, passphrase, ignore_progress)


def _automatic(files: Folder) -> list[Path]:
    return [path for path in kept_in(files) if path.stem.endswith(_AUTOMATIC)]


def _new(files: Folder, kind: str) -> AbstractContextManager[Path]:
    files.backups.mkdir(mode=0o700, exist_ok=True)
    return files.replacing(
        files.backups / f"{datetime.now(UTC):%Y-%m-%d %H%M%S.%f} {kind}{_SUFFIX}"
    )
