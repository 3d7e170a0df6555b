"""A Dask cluster in place of the local processes. It runs the same tasks, unchanged."""

import ctypes
import os
import pickle
import sys
import threading
import time
import uuid
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache, partial
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any, TypeVar

from annotator.domain.errors import AnnotatorError
from annotator.jobs.lifetime import within
from annotator.jobs.pool import PoolLost, WorkerLost, finished, settle
from annotator.reading.scratch import sweep_scratch

T = TypeVar("T")

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60
_COUNT_EVERY_SECONDS = 5
_PACKAGE = "pathology-annotator"
_M_TRIM_THRESHOLD, _M_TOP_PAD, _M_MMAP_THRESHOLD = -1, -2, -3  # From glibc's malloc.h.

_one_at_a_time = threading.Lock()  # PyMuPDF and the time limit are both process-wide.


class _KeepsKilling(WorkerLost):
    """Dask has already tried the task on several workers, so it is not tried again."""


class ClusterPool:
    """A file's bytes travel with its task, so workers need no shared disk."""

    def __init__(self, address: str) -> None:
        if not find_spec("distributed"):
            raise AnnotatorError(f"A cluster needs Dask: pip install '{_PACKAGE}[cluster]'")
        from distributed import Client

        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError):
            raise AnnotatorError(
                f"No Dask scheduler answers at {address}. Check the address, and for tls:// the "
                "certificates."
            ) from None
        self._unfinished: set[Future[Any]] = set()
        self._size, self._counted = 1, -float("inf")
        try:
            self._check_workers()
        except BaseException:
            self.close()
            raise

    @property
    def size(self) -> int:
        """Workers may join and leave during a run."""
        if time.monotonic() - self._counted > _COUNT_EVERY_SECONDS:
            self._counted = time.monotonic()
            try:
                self._size = max(1, len(self._client.nthreads()))
            except Exception:
                raise _connection_lost() from None
        return self._size

    def submit(self, task: Callable[[], T], timeout: float) -> Future[T]:
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                key = f"annotator-{uuid.uuid4().hex}"
                remote = self._client.submit(_run, _Sealed(task), timeout, key=key)
        except Exception:
            return finished(_raise_lost)
        future: Future[T] = Future()
        self._unfinished.add(future)
        future.add_done_callback(partial(self._release, remote))
        remote.add_done_callback(lambda _: settle(future, partial(_outcome, remote)))
        return future

    def close(self) -> None:
        for future in self._unfinished.copy():
            future.cancel()
        self._client.close()

    def _release(self, remote: Any, future: Future[Any]) -> None:
        self._unfinished.discard(future)
        remote.release()  # The cluster drops the task if it is waiting, and forgets its data.

    def _check_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError:
            raise AnnotatorError(
                "The cluster has no workers. Start some with `dask worker`."
            ) from None
        theirs = self._client.run(version, _PACKAGE, on_error="return")
        if wrong := [worker for worker, found in theirs.items() if found != version(_PACKAGE)]:
            raise AnnotatorError(
                f"Install {_PACKAGE} {version(_PACKAGE)} on the worker {wrong[0]}."
            )


class _Sealed:
    """Dask logs the arguments of a task that fails, and these hold reports and their names."""

    def __init__(self, task: Callable[[], Any]) -> None:
        self.pickled = pickle.dumps(task)


def _run(sealed: _Sealed, timeout: float) -> bytes:
    """Errors come back as values, for the same reason."""
    with _one_at_a_time:
        _prepare_worker()
        try:
            return pickle.dumps((within(timeout, pickle.loads(sealed.pickled)), None))
        except Exception as error:
            return pickle.dumps((None, error))


@cache
def _prepare_worker() -> None:
    sweep_scratch()  # It may be the replacement for one that was killed in the middle of a page.
    os.environ.update(OMP_THREAD_LIMIT="1", TOKENIZERS_PARALLELISM="false")
    if sys.platform == "linux":
        # Dask has freed memory returned at once, and faulting it in again took 28% of the time.
        for option, megabytes in {
            _M_TRIM_THRESHOLD: 128,
            _M_TOP_PAD: 64,
            _M_MMAP_THRESHOLD: 32,
        }.items():
            ctypes.CDLL(None).mallopt(option, megabytes << 20)


def _outcome(remote: Any) -> Any:
    from distributed import KilledWorker

    try:
        answer = remote.result()
    except KilledWorker:
        raise _KeepsKilling("The work stopped several of the cluster's workers.") from None
    except BaseException:
        raise _connection_lost() from None
    result, error = pickle.loads(answer)
    if error:
        raise error
    return result


def _connection_lost() -> PoolLost:
    return PoolLost("The connection to the cluster was lost. Run the same command again to go on.")


def _raise_lost() -> Any:
    raise _connection_lost()
