"""Files in, readings with suggestions out: reading and suggesting overlap, in bounded memory."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from annotator.domain.errors import AnnotatorError, Cancelled, DamagedModel, UnreadableFile
from annotator.domain.progress import OnProgress, Progress
from annotator.domain.reading import Reading
from annotator.domain.suggestion import Suggestion
from annotator.jobs import reading_tasks
from annotator.jobs.inputs import FileChanged, InputFile, OnDisk
from annotator.jobs.model_worker import ModelWorker
from annotator.jobs.pool import Pool, PoolLost, WorkerLost, WorkerTimedOut
from annotator.jobs.reading_tasks import Opened, Source, page_ranges, seconds_for
from annotator.reading.assembly import with_words
from annotator.reading.formats import Format, is_paged, sniff
from annotator.reading.page_text import PageText
from annotator.reading.plain_text import read_text

MAX_FILES_IN_FLIGHT = 128
MAX_BYTES_IN_FLIGHT = 200_000_000
BATCH_CHARACTERS = 50_000  # Enough to batch well, and short enough not to keep a person waiting.
_BATCH_REPORTS = 16
_WHOLE_FILE_PAGES = 6
_LOCAL_TEXT_BYTES = 200_000  # Reading less here is quicker than sending it to a worker.
_SENT_BYTES = 2_000_000  # Workers read a larger scan from its disk, a page at a time.
_TICK_SECONDS = 0.15


class FileResult(Struct, frozen=True):
    """`error` means no readings. `model_error` means readings without suggestions."""

    file: InputFile
    original: bytes  # What to keep: the file, or its unlocked copy.
    readings: tuple[Reading, ...] = ()
    suggestions: tuple[Suggestion, ...] = ()
    error: UnreadableFile | None = None
    model_error: AnnotatorError | None = None


@dataclass(eq=False)
class _Work:
    file: InputFile
    original: bytes
    on_disk: OnDisk | None = None
    opened: Opened = field(default_factory=Opened)
    pages: dict[int, PageText] = field(default_factory=dict)
    readings: list[Reading] = field(default_factory=list)
    suggestions: dict[int, Suggestion] = field(default_factory=dict)
    share_done: float = 0.0
    model_retried: bool = False

    @property
    def source(self) -> Source:
        return self.on_disk or self.original


@dataclass
class _ReadingStep:
    work: _Work
    task: Callable[[Source], Callable[[], Any]]  # Made when it starts, from the source then.
    pages: int
    then: Callable[[Any], None]
    retried: bool = False


_Batch = list[tuple[_Work, int]]


class Pipeline:
    """One run over a stream of files. Its state changes only in the thread that iterates it."""

    def __init__(self, readers: Pool, model: ModelWorker, cores: int, layout: bool) -> None:
        """Reading and the model share `cores`. Without `layout`, text files get no pages."""
        self._readers = readers
        self._model = model
        self._cores = cores
        self._layout = layout
        self._in_flight: set[_Work] = set()
        self._to_read: deque[_ReadingStep] = deque()
        self._to_suggest: deque[tuple[_Work, int]] = deque()
        self._suspects: deque[_Batch] = deque()
        self._reading: dict[Future[Any], _ReadingStep] = {}
        self._suggesting: dict[Future[Any], _Batch] = {}
        self._ended: SimpleQueue[Future[Any]] = SimpleQueue()
        self._results: deque[FileResult] = deque()
        self._damage: DamagedModel | None = None
        self._warmed = False

    def run(
        self, files: Iterable[InputFile], total: int, progress: OnProgress
    ) -> Iterator[FileResult]:
        waiting = iter(files)
        started = time.monotonic()
        taken = 0

        def report() -> None:
            done = taken - sum(1 - work.share_done for work in self._in_flight)
            progress(_progress(done, max(total, taken), time.monotonic() - started))

        try:
            while True:
                while self._has_room() and (file := next(waiting, None)) is not None:
                    taken += 1
                    self._take(file, total - taken)
                self._start_reading()
                self._start_suggesting()
                report()
                if self._results:
                    yield self._results.popleft()
                    self._collect(wait=False)
                elif self._in_flight:
                    self._collect(wait=True)
                else:
                    return
        finally:
            for future in [*self._reading, *self._suggesting]:
                future.cancel()

    def _has_room(self) -> bool:
        workers = self._readers.size
        held = sum(len(work.original) for work in self._in_flight)
        held += sum(len(result.original) for result in self._results)
        return (
            len(self._results) < _BATCH_REPORTS
            and len(self._to_read) + len(self._reading) < 2 * workers
            and len(self._in_flight) < max(MAX_FILES_IN_FLIGHT, 4 * workers)
            and held < max(MAX_BYTES_IN_FLIGHT, 5_000_000 * workers)
        )

    def _take(self, file: InputFile, files_to_come: int) -> None:
        work = _Work(file, file.data)
        self._in_flight.add(work)
        try:
            if file.error:
                raise file.error
            kind = sniff(file.data, file.name)
            if kind is Format.TEXT and len(file.data) < _LOCAL_TEXT_BYTES:
                self._opened(work, Opened([read_text(file.data, self._layout)]))
                return
        except UnreadableFile as error:
            self._finish(work, error=error)
            return
        if not self._warmed:
            self._warmed = True
            self._model.warm_up()
        if is_paged(kind) and len(file.data) > _SENT_BYTES:
            work.on_disk = file.on_disk
        # With too few files left to fill the workers, they share the pages of one.
        whole = _WHOLE_FILE_PAGES if files_to_come >= self._readers.size else 1
        task = _on_source(reading_tasks.open_file, file.name, file.password, whole)
        self._to_read.append(_ReadingStep(work, task, whole, partial(self._opened, work)))

    def _opened(self, work: _Work, opened: Opened) -> None:
        work.original = opened.unlocked or work.original
        work.opened = opened
        work.readings = opened.readings
        self._to_suggest.extend((work, number) for number in range(len(work.readings)))
        if opened.page_count:
            for numbers in page_ranges(opened.page_count, work.source, self._readers.size):
                task = _on_source(reading_tasks.read_range, work.file.password, numbers)
                then = partial(self._range_read, work, numbers)
                self._to_read.append(_ReadingStep(work, task, len(numbers), then))

    def _range_read(self, work: _Work, numbers: range, pages: list[PageText]) -> None:
        work.pages.update(zip(numbers, pages))
        work.share_done = 0.9 * len(work.pages) / work.opened.page_count
        if len(work.pages) == work.opened.page_count:
            # The words' boxes stay here: they are most of a reading, and joining needs none.
            texts = [replace(work.pages[number], words=()) for number in sorted(work.pages)]
            task = partial(reading_tasks.join_ranges, texts, work.opened.warnings)
            then = partial(self._joined, work)
            self._to_read.appendleft(_ReadingStep(work, lambda _: task, 6, then))

    def _joined(self, work: _Work, reading: Reading) -> None:
        words = (work.pages.pop(number).words for number in sorted(work.pages))
        self._opened(work, Opened([with_words(reading, words)]))

    def _start_reading(self) -> None:
        while self._to_read and len(self._reading) < 2 * self._readers.size:
            step = self._to_read.popleft()
            if step.work in self._in_flight:
                timeout = seconds_for(step.pages, step.work.original)
                future = self._readers.submit(step.task(step.work.source), timeout)
                self._reading[self._watch(future)] = step

    def _start_suggesting(self) -> None:
        workers = self._model.pool.size
        while (self._suspects or self._to_suggest) and len(self._suggesting) <= workers:
            # A busy model gets one batch ahead, but only a full one.
            if len(self._suggesting) == workers and len(self._to_suggest) < _BATCH_REPORTS:
                return
            batch = self._suspects.popleft() if self._suspects else self._next_batch()
            batch = [(work, number) for work, number in batch if work in self._in_flight]
            if self._damage:
                for work, _ in batch:
                    self._finish(work, model_error=self._damage)
            elif batch:
                threads = max(1, self._cores - len(self._reading))
                future = self._model.suggest([work.readings[n] for work, n in batch], threads)
                self._suggesting[self._watch(future)] = batch

    def _next_batch(self) -> _Batch:
        batch: _Batch = []
        characters = 0
        while self._to_suggest and characters < BATCH_CHARACTERS and len(batch) < _BATCH_REPORTS:
            work, number = self._to_suggest.popleft()
            batch.append((work, number))
            characters += len(work.readings[number].text)
        return batch

    def _watch(self, future: Future[Any]) -> Future[Any]:
        future.add_done_callback(self._ended.put)
        return future

    def _collect(self, wait: bool) -> None:
        while True:
            try:
                future = self._ended.get(wait, _TICK_SECONDS)
            except Empty:
                return
            wait = False
            if future.cancelled():  # The workers were closed under this run.
                raise Cancelled
            if isinstance(error := future.exception(), PoolLost):
                raise error
            if future in self._reading:
                self._step_ended(self._reading.pop(future), future)
            else:
                self._batch_ended(self._suggesting.pop(future), future)

    def _step_ended(self, step: _ReadingStep, future: Future[Any]) -> None:
        error = future.exception()
        if step.work not in self._in_flight:
            return
        if error is None:
            step.then(future.result())
        elif isinstance(error, FileChanged):  # Or the worker is on another machine.
            step.work.on_disk = None
            self._to_read.appendleft(step)
        elif type(error) is WorkerLost and not step.retried:
            step.retried = True  # Something else may have killed the worker.
            self._to_read.appendleft(step)
        else:
            self._finish(step.work, error=_unreadable(error))

    def _batch_ended(self, batch: _Batch, future: Future[list[Suggestion]]) -> None:
        error = future.exception()
        if error is None:
            for (work, number), suggestion in zip(batch, future.result()):
                work.suggestions[number] = suggestion
                if len(work.suggestions) == len(work.readings):
                    self._finish(work)
        elif isinstance(error, DamagedModel):
            self._damage = error
            self._suspects.append(batch)
        elif len(batch) > 1:
            self._suspects.extend([item] for item in batch)
        elif type(error) is WorkerLost and not batch[0][0].model_retried:
            batch[0][0].model_retried = True
            self._suspects.append(batch)
        else:
            self._finish(batch[0][0], model_error=_model_failure(error))

    def _finish(
        self,
        work: _Work,
        error: UnreadableFile | None = None,
        model_error: AnnotatorError | None = None,
    ) -> None:
        if work not in self._in_flight:
            return
        self._in_flight.remove(work)
        ordered = () if model_error else tuple(s for _, s in sorted(work.suggestions.items()))
        self._results.append(
            FileResult(work.file, work.original, tuple(work.readings), ordered, error, model_error)
        )


def _on_source(task: Callable[..., Any], *rest: Any) -> Callable[[Source], Callable[[], Any]]:
    return lambda source: partial(task, source, *rest)


def _progress(done: float, total: int, elapsed: float) -> Progress:
    known = done > 0 and elapsed > 2
    return Progress("Reading", done, total, elapsed * (total - done) / done if known else None)


def _unreadable(error: BaseException) -> UnreadableFile:
    if isinstance(error, UnreadableFile):
        return error
    if isinstance(error, WorkerTimedOut):
        return UnreadableFile("reading it took too long and was stopped; it may be damaged")
    if isinstance(error, WorkerLost | MemoryError):
        return UnreadableFile("it crashed the reader or needs too much memory; it may be damaged")
    # Only the kind of error is named, since its message could quote the report.
    return UnreadableFile(f"it could not be read ({type(error).__name__}); it may be damaged")


def _model_failure(error: BaseException) -> AnnotatorError:
    if isinstance(error, AnnotatorError):
        return error
    failure = AnnotatorError(f"The model failed on this report ({type(error).__name__}).")
    failure.__cause__ = error
    return failure
