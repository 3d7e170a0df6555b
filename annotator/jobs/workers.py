"""The reading workers and the model's, kept for the life of a window or a command."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from functools import partial
from typing import Self

from msgspec.structs import replace

from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.domain.models import ModelFiles
from annotator.domain.progress import OnProgress, ignore_progress
from annotator.domain.reading import Reading
from annotator.jobs import reading_tasks
from annotator.jobs.inputs import InputFile
from annotator.jobs.lifetime import usable_cores
from annotator.jobs.model_worker import ModelWorker
from annotator.jobs.pipeline import FileResult, Pipeline
from annotator.jobs.pool import LocalPool, Pool
from annotator.reading.scratch import sweep_scratch

MAX_READERS = 8  # With the model, these stay within 2.5 GB.


class Workers:
    """Safe to use from several threads. Processes start when first needed."""

    def __init__(
        self,
        model_files: ModelFiles | None = None,
        vocabulary: LocalVocabulary | None = None,
        cluster: str | None = None,
    ) -> None:
        sweep_scratch()
        self.readers: Pool
        if cluster:
            from annotator.jobs.cluster import ClusterPool

            self._cores = 1  # A cluster has a worker for each core.
            self.readers = model_pool = ClusterPool(cluster)
            self.model = ModelWorker(model_pool, model_files, vocabulary)
        else:
            self._cores = usable_cores()
            readers = min(self._cores, MAX_READERS)
            self.readers = LocalPool(readers, reading_tasks.become_reader, interrupt=True)
            self.model = ModelWorker(LocalPool(1), model_files, vocabulary)

    def warm_up(self) -> None:
        """Starts everything now, so that the first file dropped does not wait for it."""
        self.model.warm_up()
        for _ in range(min(self.readers.size, 4)):
            self.readers.submit(reading_tasks.warm_up, 120)

    def process(
        self,
        files: Iterable[InputFile],
        total: int,
        progress: OnProgress = ignore_progress,
        layout: bool = True,
    ) -> Iterator[FileResult]:
        """One result a file, as each finishes. To cancel, raise from `progress` or close this."""
        if not isinstance(self.readers, LocalPool):
            # A cluster has no use for this PC's paths, and Linux cannot even load a Windows one.
            files = (replace(file, on_disk=None) for file in files)
        return Pipeline(self.readers, self.model, self._cores, layout).run(files, total, progress)

    def reread_page(
        self, data: bytes, reading: Reading, page: int, rotation: int
    ) -> Future[Reading]:
        """A new reading with that page turned by `rotation`, clockwise from how the file has it."""
        task = partial(reading_tasks.reread, data, reading, page, rotation)
        return self.readers.submit(task, reading_tasks.seconds_for(3, data))

    def close(self) -> None:
        self.model.pool.close()
        self.readers.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
