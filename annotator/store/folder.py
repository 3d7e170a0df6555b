"""A workspace's folder: its private files, and which processes have it open."""

import os
import secrets
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from annotator.domain.errors import AnnotatorError
from annotator.store.failures import BUSY

DATABASE = "workspace.db"
BACKUPS = "backups"
_PARTIAL = ".partial"
_WAIT_SECONDS = 120


class Folder:
    """Held from opening to closing. Locks die with their process, so a kill leaves none."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.database = path / DATABASE
        self.backups = path / BACKUPS
        self.copying = threading.Lock()  # Keeps a backup and a change of passphrase apart.
        self._sessions = path / "sessions"
        if path.exists() and not path.is_dir():
            raise AnnotatorError("A workspace is a folder, but this is a file.")
        for folder in (path, self._sessions):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._name = secrets.token_hex(6)
        self._lock = FileLock(self._sessions / f"{self._name}.lock", mode=0o600, thread_local=False)
        with self.gate():
            self._lock.acquire()
            self.others()

    def owns(self, file: Path) -> bool:
        """Such a file is no report, and just opening the database would drop our locks on it."""
        if file.name.startswith(DATABASE):
            return file.parent.resolve() == self.path.resolve()
        if file.parent.name in (BACKUPS, self._sessions.name):
            return file.parent.parent.resolve() == self.path.resolve()
        return False

    @contextmanager
    def gate(self) -> Iterator[None]:
        """No other process can open the workspace meanwhile."""
        try:
            with FileLock(self._sessions / "gate", timeout=_WAIT_SECONDS, mode=0o600):
                yield
        except Timeout:
            raise AnnotatorError(BUSY) from None

    @contextmanager
    def alone(self) -> Iterator[None]:
        with self.gate():
            if self.others():
                raise AnnotatorError(
                    "Close the other windows and commands on this workspace first."
                )
            yield

    def others(self) -> int:
        """How many other processes have it open. Clears up after any that were killed."""
        alive = 0
        for name in {path.name.split(".")[0] for path in self._sessions.glob("*.*")} - {self._name}:
            try:
                with FileLock(self._sessions / f"{name}.lock", blocking=False, mode=0o600):
                    pass
            except Timeout:
                alive += 1
            else:
                self._clear(name)
        return alive

    @contextmanager
    def replacing(self, target: Path) -> Iterator[Path]:
        """A private file to fill, which then becomes `target`: whole, or not at all."""
        if target.is_dir():
            raise AnnotatorError("That is a folder. Give the name of a file.")
        with self.scratch(target.resolve().parent) as partial:
            yield partial
            with partial.open("rb+") as written:
                os.fsync(written.fileno())
            partial.replace(target.resolve())

    @contextmanager
    def scratch(self, folder: Path) -> Iterator[Path]:
        """A private file that is noted here, so that after a kill the next opening removes it."""
        token = secrets.token_hex(6)
        partial, note = folder / f".{token}{_PARTIAL}", self._sessions / f"{self._name}.{token}"
        try:
            note.touch(0o600)
            note.write_bytes(os.fsencode(partial))
            partial.touch(0o600, exist_ok=False)
            yield partial
        finally:
            _remove_partial(partial)
            note.unlink(missing_ok=True)

    @contextmanager
    def scratch_folder(self, parent: Path) -> Iterator[Path]:
        with self.scratch(parent) as partial:
            partial.unlink()
            partial.mkdir(mode=0o700)
            yield partial

    def close(self) -> None:
        self._lock.release()
        self._clear(self._name)

    def _clear(self, name: str) -> None:
        for path in self._sessions.glob(f"{name}.*"):
            with suppress(OSError):  # On a drive that is away, it waits for another day.
                if path.suffix != ".lock" and (noted := path.read_bytes()):
                    _remove_partial(Path(os.fsdecode(noted)))
                path.unlink()


def _remove_partial(path: Path) -> None:
    if path.suffix == _PARTIAL and path.is_dir():
        shutil.rmtree(path)
    elif path.suffix == _PARTIAL:
        path.unlink(missing_ok=True)
        path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
