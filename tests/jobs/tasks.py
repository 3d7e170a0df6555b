"""Work for worker processes, which must be able to import it."""

import os
import time
from pathlib import Path

from annotator.domain.errors import TooFewLabels
from annotator.domain.progress import Progress


def crash():
    os._exit(3)


def announce_and_sleep(path, progress=None):
    Path(f"{path}.part").write_text(str(os.getpid()))
    Path(f"{path}.part").rename(path)
    time.sleep(600)


def count_to(total, progress):
    for done in range(total):
        progress(Progress("Counting", done + 1, total))
    return total, os.nice(0)


def refuse(progress):
    raise TooFewLabels("Ten are needed.")


def die(progress):
    crash()


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return value


def has_ended(pid):
    import psutil

    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
