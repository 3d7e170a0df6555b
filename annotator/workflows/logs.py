"""A log that is safe to share: where a fault happened and its kind, but never its message.

Messages of exceptions quote whatever was being handled, which here is patients' text.
"""

import logging
import sys
import threading
import traceback
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

from platformdirs import user_log_path

from annotator.workflows.preferences import APPLICATION

_LOGGER = logging.getLogger("annotator")


def log_file() -> Path:
    return user_log_path(APPLICATION, appauthor=False) / "annotator.log"


def start_logging() -> None:
    """Also takes over uncaught exceptions, whose usual printout would end up in a script's log."""
    if not any(isinstance(handler, _PrivateFile) for handler in _LOGGER.handlers):
        handler = _PrivateFile(log_file(), maxBytes=1_000_000, backupCount=2, delay=True)
        handler.setFormatter(_WithoutMessages("%(asctime)s %(levelname)s %(name)s %(message)s"))
        _LOGGER.addHandler(handler)
        _LOGGER.propagate = False
    sys.excepthook = _uncaught
    threading.excepthook = lambda fault: _uncaught(fault.exc_type, fault.exc_value, None)


def describe_fault(error: BaseException | None) -> str:
    lines: list[str] = []
    while error is not None and len(lines) < 500:
        frames = traceback.extract_tb(error.__traceback__)
        lines.append(f"{type(error).__module__}.{type(error).__qualname__}")
        lines += [f"  {'/'.join(Path(f.filename).parts[-3:])}:{f.lineno} {f.name}" for f in frames]
        error = error.__cause__ or error.__context__
    return "\n".join(lines)


def _uncaught(kind: type[BaseException], error: BaseException | None, _traceback: Any) -> None:
    if not issubclass(kind, KeyboardInterrupt | SystemExit):
        _LOGGER.error("Uncaught fault", exc_info=error)
        print(
            f"A fault in the program. Please report this:\n{describe_fault(error)}", file=sys.stderr
        )


class _WithoutMessages(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        return describe_fault(ei[1])


class _PrivateFile(RotatingFileHandler):
    def _open(self) -> Any:
        path = Path(self.baseFilename)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(0o600)
        return path.open("a", encoding="utf-8")

    def handleError(self, record: logging.LogRecord) -> None:
        """A log that cannot be written is no reason to stop, or to print the record."""
