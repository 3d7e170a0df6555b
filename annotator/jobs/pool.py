"""`submit(task, timeout) -> Future`: the one seam between the work and where it runs."""

import multiprocessing
import threading
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import Any, Protocol, TypeVar

from pebble import ProcessExpired, ProcessPool

from annotator.domain.errors import AnnotatorError
from annotator.jobs.lifetime import become_worker, within
from annotator.reading.scratch import sweep_scratch

T = TypeVar("T")

GRACE_SECONDS = 5  # Between the pool's time limit and the one that a worker sets itself.


class WorkerLost(AnnotatorError):
    """A worker process died, or was stopped for taking too long."""


class WorkerTimedOut(WorkerLost):
    pass


class PoolLost(AnnotatorError):
    """No further task can run, so the whole batch stops."""


def worker_died() -> WorkerLost:
    return WorkerLost(
        "A background process stopped unexpectedly. If memory is short, close other programs "
        "and try again."
    )


class Pool(Protocol):
    @property
    def size(self) -> int: ...

    def submit(self, task: Callable[[], T], timeout: float) -> Future[T]:
        """The task must pickle. Its future can be cancelled at any time."""

    def close(self) -> None: ...


def settle(future: Future[T], outcome: Callable[[], T]) -> None:
    """Gives the future the call's result or error, unless it was cancelled meanwhile."""
    with suppress(InvalidStateError):
        try:
            result = outcome()
        except Exception as error:
            future.set_exception(error)
        else:
            future.set_result(result)


def finished(outcome: Callable[[], T]) -> Future[T]:
    future: Future[T] = Future()
    settle(future, outcome)
    return future


def retrying(first: Future[T], on: type[Exception], again: Callable[[], Future[T]]) -> Future[T]:
    """Follows `first`, or a second attempt if it fails with `on`."""
    outer: Future[T] = Future()

    def follow(inner: Future[T], last: bool) -> None:
        outer.add_done_callback(lambda _: inner.cancel() if outer.cancelled() else None)
        inner.add_done_callback(partial(conclude, last=last))

    def conclude(inner: Future[T], last: bool) -> None:
        if inner.cancelled():
            outer.cancel()
        elif not last and isinstance(inner.exception(), on):
            follow(again(), True)
        else:
            settle(outer, inner.result)

    follow(first, False)
    return outer


_Job = tuple[Callable[[], Any], float, Future[Any]]


class LocalPool:
    """Spawned processes, started as they are needed and replaced when they die.

    Each process has a Pebble pool of its own. In a shared one, a process killed while idle or
    while holding the channel's lock breaks the others too.
    """

    def __init__(
        self, size: int, prepare: Callable[[], None] = become_worker, interrupt: bool = False
    ) -> None:
        """With `interrupt`, cancelling a running task ends its process."""
        self.size = size
        self._prepare = prepare
        self._interrupt = interrupt
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._unfinished: set[Future[Any]] = set()
        self._lanes: list[threading.Thread] = []
        self._lock = threading.RLock()
        self._closed = False

    def submit(self, task: Callable[[], T], timeout: float) -> Future[T]:
        future: Future[T] = Future()
        with self._lock:
            if self._closed:
                future.cancel()
                return future
            self._unfinished.add(future)
            future.add_done_callback(self._unfinished.discard)
            self._jobs.put((task, timeout, future))
            if len(self._lanes) < min(self.size, len(self._unfinished)):
                self._lanes.append(threading.Thread(target=self._serve, daemon=True))
                self._lanes[-1].start()
        return future

    def close(self) -> None:
        """Cancels what is unfinished, and returns when the processes have ended."""
        with self._lock:
            self._closed = True
        for future in self._unfinished.copy():
            future.cancel()
        for _ in self._lanes:
            self._jobs.put(None)
        for lane in self._lanes:
            lane.join()

    def _serve(self) -> None:
        process = None
        while job := self._jobs.get():
            task, timeout, future = job
            if future.cancelled():
                continue
            if process and not process.active:
                _stop(process)
                process = None
            process = process or ProcessPool(
                1, initializer=self._prepare, context=multiprocessing.get_context("spawn")
            )
            settle(future, partial(self._run, process, task, timeout, future))
            if self._abandoned(future):
                _stop(process)
                process = None
            del job, task, future  # An idle lane should not keep a file in memory.
        if process:
            _stop(process)

    def _abandoned(self, future: Future[Any]) -> bool:
        return future.cancelled() and (self._interrupt or self._closed)

    def _run(
        self, process: ProcessPool, task: Callable[[], T], timeout: float, future: Future[T]
    ) -> T | None:
        running = process.schedule(within, (timeout + GRACE_SECONDS, task), timeout=timeout)
        ended = threading.Event()
        running.add_done_callback(lambda _: ended.set())
        while not ended.wait(0.05):
            if self._abandoned(future):
                return None
            if not process.active and not ended.is_set():
                raise worker_died()
        try:
            return running.result()
        except TimeoutError:
            sweep_scratch()
            raise WorkerTimedOut(f"The work was stopped after {timeout:.0f} seconds.") from None
        except (ProcessExpired, BrokenProcessPool):
            sweep_scratch()
            raise worker_died() from None


def _stop(process: ProcessPool) -> None:
    process.stop()
    process.join()
    sweep_scratch()
