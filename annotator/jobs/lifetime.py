"""What every worker process does first, so that none outlives the program."""

import faulthandler
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from functools import cache
from multiprocessing.connection import wait
from typing import TextIO, TypeVar

from annotator.reading.scratch import remove_scratch

T = TypeVar("T")

_BRIEF_SPINNING = {"GOMP_SPINCOUNT": "3000", "KMP_BLOCKTIME": "0", "OPENBLAS_THREAD_TIMEOUT": "16"}


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def become_worker() -> None:
    """Ends this process when its parent ends, however that happens."""
    # Ctrl+C is the parent's to handle, and a Python handler would wait for C code to return.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", TOKENIZERS_PARALLELISM="false")
    # Threads that spin while they wait make the model several times slower on a busy machine.
    for name, value in _BRIEF_SPINNING.items():
        os.environ.setdefault(name, value)
    if parent := multiprocessing.parent_process():
        threading.Thread(target=_exit_after, args=(parent.sentinel,), daemon=True).start()


def within(seconds: float, task: Callable[[], T]) -> T:
    """Runs the task, and ends the process if it overruns: even an orphan stuck in C code."""
    faulthandler.dump_traceback_later(seconds, exit=True, file=_nowhere())
    try:
        return task()
    finally:
        faulthandler.cancel_dump_traceback_later()


def _exit_after(sentinel: int) -> None:
    wait([sentinel])
    remove_scratch()
    os._exit(1)


@cache
def _nowhere() -> TextIO:
    return open(os.devnull, "w")  # noqa: PTH123
