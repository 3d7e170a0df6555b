"""The one thread that changes the database."""

import logging
import queue
import secrets
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError

from annotator.domain.errors import AnnotatorError
from annotator.domain.review import Change
from annotator.store import derived
from annotator.store.failures import lost_a_race, plain_failures
from annotator.store.transaction import READ_ONLY, Transaction

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Operation = Callable[Concatenate[Transaction, Arguments], Result]

ATTEMPTS = 5
log = logging.getLogger(__name__)


class Store:
    """Runs operations in the order given, each in its own transaction."""

    def __init__(self, engine: Engine, coder: str) -> None:
        self.engine, self.coder = engine, coder
        self.session = secrets.token_hex(6)
        self._listeners: list[Callable[[Change], object]] = []
        self._tasks: queue.SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None]
        self._tasks = queue.SimpleQueue()
        self._closed = False
        self._closing, self._whole_database = threading.Lock(), threading.Lock()
        self._thread = threading.Thread(target=self._serve, name="store", daemon=True)
        self._thread.start()

    def submit(
        self,
        operation: Operation[Arguments, Result],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Future[Result]:
        """The future is done once the change is safely on disk."""
        return self._enqueue(partial(self._transact, operation, args, kwargs))

    def run(
        self,
        operation: Operation[Arguments, Result],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """On a server, reading takes a connection of its own, so a slow search holds up nobody."""
        beside = operation in READ_ONLY and self.engine.dialect.name != "sqlite"
        # On the store's own thread, a listener would wait for itself.
        if (beside and not self._closed) or threading.current_thread() is self._thread:
            with plain_failures():
                return self._transact(operation, args, kwargs)
        return self.submit(operation, *args, **kwargs).result()

    def between_transactions(self, task: Callable[[], Result]) -> Result:
        """For work on the database as a whole, such as a backup: one such task at a time."""
        with self._whole_database:
            return self._enqueue(task).result()

    def serve_waiting(self) -> None:
        """Lets waiting operations through, from inside a long `between_transactions` task."""
        for _ in range(self._tasks.qsize()):
            if (waiting := self._tasks.get()) is None:
                self._tasks.put(None)
            else:
                _settle(*waiting)

    def subscribe(self, listener: Callable[[Change], object]) -> Callable[[], None]:
        """The listener is called after each commit, on this thread. Returns how to stop."""
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    def announce(self, change: Change) -> None:
        for listener in list(self._listeners):
            try:
                listener(change)
            except Exception as error:  # The change is saved, so its caller must not see a failure.
                log.error("A listener failed with %s", type(error).__name__)

    def close(self) -> None:
        """Finishes what is waiting first."""
        with self._closing:
            self._closed = True
            self._tasks.put(None)
        self._thread.join()
        self.engine.dispose()

    def _enqueue(self, task: Callable[[], Result]) -> Future[Result]:
        future: Future[Result] = Future()
        with self._closing:
            if self._closed:
                future.set_exception(AnnotatorError("The workspace is closed."))
            else:
                self._tasks.put((future, task))
        return future

    def _serve(self) -> None:
        while (waiting := self._tasks.get()) is not None:
            _settle(*waiting)
            del waiting  # It may hold a whole file or model.

    def _transact(self, operation: Callable[..., Result], args: Any, kwargs: Any) -> Result:
        attempts = 0
        while True:
            try:
                result, change = self._attempt(operation, args, kwargs)
                break
            except DBAPIError as error:
                attempts += 1
                if attempts == ATTEMPTS or not lost_a_race(error):
                    raise
        if change:
            self.announce(change)
        return result

    def _attempt(
        self, operation: Callable[..., Result], args: Any, kwargs: Any
    ) -> tuple[Result, Change | None]:
        with self.engine.begin() as connection:
            if connection.dialect.name == "sqlite":
                # A transaction that reads and then writes fails at once instead of waiting.
                connection.exec_driver_sql("BEGIN" if operation in READ_ONLY else "BEGIN IMMEDIATE")
            tx = Transaction(connection, self.coder, self.session)
            result = operation(tx, *args, **kwargs)
            if saved := tx.save_event():
                derived.refresh(tx)
        if tx.refusal:
            raise tx.refusal
        if not saved:
            return result, None
        reports, patients = frozenset(tx.reports), frozenset(tx.patients)
        return result, Change(tx.action, reports, patients, tx.settings_changed)


def _settle(future: Future[Any], task: Callable[[], Any]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            with plain_failures():
                result = task()
        except BaseException as error:
            future.set_exception(error)
        else:
            future.set_result(result)
