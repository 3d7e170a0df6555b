"""Tells the machine's failures, which get a plain message, from the program's own."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import DBAPIError
from sqlcipher3 import dbapi2 as sqlcipher

from annotator.domain.errors import AnnotatorError
from annotator.domain.review import ConnectionLost

FULL = "The disk is full, so the last change was not saved. Free some space and try again."
READ_ONLY = (
    "The folder cannot be written to. Ask for write permission, or copy the workspace to a "
    "folder of your own."
)
DAMAGED = (
    "The workspace's database is damaged. Keep the folder as it is, and restore the newest file "
    "in its backups folder: annotator restore FILE --workspace NEW_FOLDER"
)
BUSY = "Another window or command is keeping the workspace busy. Try again when it has finished."
DISK = (
    "The disk could not be read or written, so the last change was not saved. Check that it is "
    "connected and has free space, and try again."
)
LOST = (
    "The database server is not answering, so the last change may not be saved. Check the network "
    "and try again."
)
NOT_ALLOWED = "Your database login is not allowed to do this. Ask the database's owner."

_BY_SQLITE_CODE = {3: READ_ONLY, 5: BUSY, 8: READ_ONLY, 10: DISK, 11: DAMAGED, 13: FULL}
_BY_SQLITE_CODE |= {14: READ_ONLY, 26: DAMAGED}
_BY_SQLSTATE = {"53100": FULL, "42501": NOT_ALLOWED, "25006": NOT_ALLOWED, "55P03": BUSY}
_BY_ERRNO = {errno.ENOSPC: FULL, errno.EDQUOT: FULL, errno.EFBIG: FULL}
_BY_ERRNO |= dict.fromkeys((errno.EACCES, errno.EPERM, errno.EROFS), READ_ONLY)
_BY_ERRNO[errno.ENOENT] = "That file, or the folder for it, does not exist. Check the path."


@contextmanager
def plain_failures() -> Iterator[None]:
    try:
        yield
    except (DBAPIError, sqlcipher.Error) as error:
        cause = getattr(error, "orig", error)
        state = getattr(cause, "sqlstate", "")
        message = _BY_SQLITE_CODE.get(getattr(cause, "sqlite_errorcode", 0) & 0xFF)
        if message := message or _BY_SQLSTATE.get(state):
            raise AnnotatorError(message) from None
        # psycopg gives no state when the server never replied.
        unanswered = state is None and type(cause).__name__ != "ProgrammingError"
        if unanswered or getattr(error, "connection_invalidated", False):
            raise ConnectionLost(LOST) from None
        raise
    except OSError as error:
        cause = f"A file could not be used: {error.strerror or type(error).__name__}."
        raise AnnotatorError(_BY_ERRNO.get(error.errno or 0, cause)) from None


def lost_a_race(error: DBAPIError) -> bool:
    """A deadlock, or two coders inserting one key: running again sees the other's work."""
    return getattr(error.orig, "sqlstate", None) in ("40001", "40P01", "23505")
