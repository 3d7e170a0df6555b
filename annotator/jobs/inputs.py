"""From the paths that a user gives to the bytes of each file."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from annotator.domain.errors import UnreadableFile
from annotator.reading.limits import check_size

_HOUSEKEEPING = {"thumbs.db", "desktop.ini", "__macosx", "$recycle.bin"}


class FileChanged(Exception):
    """The file on disk is gone, or is no longer the one that was loaded."""


class OnDisk(Struct, frozen=True):
    """Where a file's bytes came from, so that workers need not each be sent a copy."""

    path: Path
    stamp: tuple[int, ...]

    @contextmanager
    def unchanged(self) -> Iterator[Path]:
        """Raises FileChanged in place of whatever came of reading some other file."""
        self._check()
        try:
            yield self.path
        finally:
            self._check()

    def _check(self) -> None:
        with suppress(OSError):
            if _stamp(self.path.stat()) == self.stamp:
                return
        raise FileChanged


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


class InputFile(Struct, frozen=True):
    name: str
    data: bytes = b""
    password: str | None = None
    tag: Any = None  # The caller's own, handed back with the result.
    error: UnreadableFile | None = None
    on_disk: OnDisk | None = None


def find_files(paths: Iterable[Path]) -> list[Path]:
    """Each file once, by name. A path that cannot be listed is kept, so that it gets its error."""
    return list(dict.fromkeys(found for path in paths for found in _under(Path(path), set())))


def patient_folder(path: Path, roots: Iterable[Path]) -> Path:
    """The folder directly inside a root that holds `path`. A loose file is its own patient."""
    for root in roots:
        if path != root and path.is_relative_to(root):
            return root / path.relative_to(root).parts[0]
    return path


def shown_name(path: Path | str) -> str:
    """Bytes of a file name that are not valid Unicode could be neither printed nor stored."""
    return os.fsencode(path).decode("utf-8", "replace")


def load_file(path: Path, password: str | None = None, tag: Any = None) -> InputFile:
    name = shown_name(path)
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise UnreadableFile("the folder cannot be listed; check its permissions")
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableFile("it is not an ordinary file")
        check_size(status.st_size)
        on_disk = OnDisk(path.absolute(), _stamp(status))
        return InputFile(name, path.read_bytes(), password, tag, on_disk=on_disk)
    except FileNotFoundError:
        error = UnreadableFile("there is no such file or folder")
    except OSError as problem:
        error = UnreadableFile(f"it cannot be opened ({problem.strerror})")
    except UnreadableFile as problem:
        error = problem
    return InputFile(name, b"", password, tag, error)


def _under(path: Path, visited: set[Path]) -> Iterator[Path]:
    try:
        names = sorted(child.name for child in path.iterdir())
    except OSError:
        yield path
        return
    if path.resolve() in visited:  # A link back up the tree.
        return
    visited.add(path.resolve())
    for name in names:
        if not name.startswith((".", "~$")) and name.lower() not in _HOUSEKEEPING:
            yield from _under(path / name, visited)
