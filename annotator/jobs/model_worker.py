"""The process that holds the model. Nothing on this side imports torch."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any

from msgspec import json
from msgspec.structs import replace

from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.domain.models import ModelFiles
from annotator.domain.reading import Reading
from annotator.domain.suggestion import StatusSuggestion, Suggestion
from annotator.domain.text import Span
from annotator.jobs.lifetime import usable_cores
from annotator.jobs.pool import Pool, retrying

_Model = tuple[ModelFiles | None, LocalVocabulary | None]

_BASE_SECONDS = 600  # Covers loading a large encoder from a cold disk.
_CHARACTERS_A_SECOND = 500  # Far below what the slowest encoder reads.


class ModelWorker:
    """A model crosses to a worker only when the worker says that it lacks it."""

    def __init__(
        self,
        pool: Pool,
        files: ModelFiles | None = None,
        vocabulary: LocalVocabulary | None = None,
    ) -> None:
        self.pool = pool
        self.use(files, vocabulary)

    def use(self, files: ModelFiles | None, vocabulary: LocalVocabulary | None) -> None:
        """Later calls go to this model; None is the bundled one."""
        key = hashlib.sha256(json.encode(vocabulary or LocalVocabulary(), order="deterministic"))
        for name, content in sorted((files or {}).items()):
            key.update(name.encode() + hashlib.sha256(content).digest())
        self._current = (key.hexdigest(), (files, vocabulary))

    def warm_up(self) -> Future[list[Suggestion]]:
        return self.suggest([], threads=1)

    def suggest(
        self, readings: Sequence[Reading], threads: int | None = None
    ) -> Future[list[Suggestion]]:
        light = [replace(reading, words=()) for reading in readings]
        return self._call("suggest", (light,), sum(len(r.text) for r in light), threads)

    def suggest_status(
        self, reports: Sequence[tuple[str, Suggestion]]
    ) -> Future[StatusSuggestion | None]:
        characters = sum(len(text) for text, _ in reports)
        return self._call("suggest_status", (list(reports),), characters, 1)

    def attribute(self, text: str, target: str) -> Future[list[tuple[Span, float]]]:
        return self._call("attribute", (text, target), len(text), None)

    def _call(
        self, method: str, arguments: tuple[Any, ...], characters: int, threads: int | None
    ) -> Future[Any]:
        key, model = self._current
        task = partial(_call_model, key, method, arguments, threads)
        timeout = _BASE_SECONDS + characters / _CHARACTERS_A_SECOND
        resend = partial(self.pool.submit, partial(task, model), timeout)
        if model == (None, None):
            return resend()
        return retrying(self.pool.submit(task, timeout), _ModelNotHere, resend)


class _ModelNotHere(Exception):
    pass


_loaded: dict[str, Any] = {}


def _call_model(
    key: str,
    method: str,
    arguments: tuple[Any, ...],
    threads: int | None,
    model: _Model | None = None,
) -> Any:
    if key not in _loaded:
        if model is None:
            raise _ModelNotHere
        from annotator.suggesting.suggester import Suggester

        _loaded.clear()
        _loaded[key] = Suggester(*model)
    _loaded[key].use_threads(threads or usable_cores())
    return getattr(_loaded[key], method)(*arguments)
