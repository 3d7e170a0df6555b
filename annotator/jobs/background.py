"""One long function in a process of its own, at low priority, so that review goes on."""

import multiprocessing
import os
import pickle
import pkgutil
import sys
import traceback
from multiprocessing.connection import Connection
from types import SimpleNamespace
from typing import Any

from annotator.domain.progress import OnProgress, Progress, ignore_progress
from annotator.jobs.lifetime import become_worker
from annotator.jobs.pool import worker_died

_BELOW_NORMAL_PRIORITY_CLASS = 0x4000


def run_in_background(
    function: str, *arguments: Any, progress: OnProgress = ignore_progress, **options: Any
) -> Any:
    """Calls `module:function` there, and returns its result or raises its error.

    The function is named, not passed, so that this process need not import torch. `progress` is
    called in this thread several times a second; raising from it ends the other process.
    """
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs,), daemon=True)
    process.start()
    theirs.close()
    latest = Progress("Starting", 0, 1)
    try:
        _exchange(ours.send_bytes, _pickled((function, arguments, options)))
        while True:
            progress(latest)
            if not ours.poll(0.15):
                continue
            kind, value = _exchange(ours.recv)
            if kind == "result":
                return value
            if kind == "error":
                raise value
            latest = value
    finally:
        process.kill()
        process.join()
        ours.close()


def _pickled(message: object) -> bytes:
    """In pieces: one call would hold the GIL, and freeze the window, on a large workspace."""
    pieces: list[bytes] = []
    pickle.dump(message, SimpleNamespace(write=lambda piece: pieces.append(piece)))
    return b"".join(pieces)


def _exchange(operation: Any, *message: Any) -> Any:
    try:
        return operation(*message)
    except (EOFError, OSError):
        raise worker_died() from None


def _serve(connection: Connection) -> None:
    become_worker()
    _lower_priority()
    function, arguments, options = connection.recv()
    try:
        result = pkgutil.resolve_name(function)(
            *arguments, progress=lambda step: connection.send(("progress", step)), **options
        )
    except Exception as error:
        error.add_note("".join(traceback.format_tb(error.__traceback__)))
        connection.send(("error", error))
    else:
        connection.send(("result", result))


def _lower_priority() -> None:
    if sys.platform == "win32":
        from ctypes import c_void_p, windll

        this_process = c_void_p(-1)
        windll.kernel32.SetPriorityClass(this_process, _BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(10)
