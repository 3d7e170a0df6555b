"""Suggestions for files, with nothing stored."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from annotator.domain.colorectal_rules import group_episodes
from annotator.domain.errors import AnnotatorError, DamagedModel
from annotator.domain.progress import OnProgress, ignore_progress
from annotator.domain.reading import Reading
from annotator.domain.suggestion import StatusSuggestion, Suggestion
from annotator.jobs.inputs import find_files, load_file, patient_folder, shown_name
from annotator.jobs.workers import Workers

_PATIENTS_WAITING = 64


class SuggestedReport(Struct, frozen=True):
    file: str
    reading: Reading
    suggestion: Suggestion


class Problem(Struct, frozen=True):
    file: str
    cause: AnnotatorError


class SuggestedEpisode(Struct, frozen=True):
    reports: tuple[int, ...]  # Positions among the patient's reports.
    date: str
    status: StatusSuggestion


class SuggestedPatient(Struct, frozen=True):
    name: str
    reports: tuple[SuggestedReport, ...]
    episodes: tuple[SuggestedEpisode, ...]  # Colorectal ones, earliest first.
    unread_files: tuple[str, ...]


_Outcome = Sequence[SuggestedReport | Problem]


def suggest_reports(
    workers: Workers,
    paths: Sequence[Path],
    password: str | None = None,
    progress: OnProgress = ignore_progress,
) -> Iterator[SuggestedReport | Problem]:
    """In the order of the files, each as soon as it and those before it are done."""
    for outcome in _in_order(workers, find_files(paths), password, progress):
        yield from outcome


def suggest_patients(
    workers: Workers,
    paths: Sequence[Path],
    password: str | None = None,
    progress: OnProgress = ignore_progress,
) -> Iterator[SuggestedPatient | Problem]:
    """Each folder directly inside a path is one patient."""
    folders: dict[Path, list[Path]] = defaultdict(list)
    for path in find_files(paths):
        folders[patient_folder(path, paths)].append(path)
    files = [path for members in folders.values() for path in members]
    outcomes = _in_order(workers, files, password, progress)
    waiting: deque[_PendingPatient] = deque()
    for folder, members in folders.items():
        items = [item for _ in members for item in next(outcomes)]
        yield from (item for item in items if isinstance(item, Problem))
        if any(isinstance(item, SuggestedReport) for item in items):
            waiting.append(_PendingPatient(workers, shown_name(folder.name), items))
        while waiting and (waiting[0].is_ready() or len(waiting) > _PATIENTS_WAITING):
            yield waiting.popleft().result()
    for patient in waiting:
        yield patient.result()


def _in_order(
    workers: Workers, files: Sequence[Path], password: str | None, progress: OnProgress
) -> Iterator[_Outcome]:
    inputs = (load_file(path, password, position) for position, path in enumerate(files))
    early: dict[int, _Outcome] = {}
    position = 0
    for result in workers.process(inputs, len(files), progress, layout=False):
        if isinstance(result.model_error, DamagedModel):
            raise result.model_error
        name, error = result.file.name, result.error or result.model_error
        early[result.file.tag] = (
            [Problem(name, error)]
            if error
            else [
                SuggestedReport(name, replace(reading, words=()), suggestion)
                for reading, suggestion in zip(result.readings, result.suggestions)
            ]
        )
        while position in early:
            yield early.pop(position)
            position += 1


class _PendingPatient:
    """Waits for the status of each episode, while the next patients' files are read."""

    def __init__(self, workers: Workers, name: str, items: _Outcome) -> None:
        self._name = name
        self._reports = tuple(item for item in items if isinstance(item, SuggestedReport))
        self._unread = tuple(item.file for item in items if isinstance(item, Problem))
        self._dates = [report.reading.identity.date for report in self._reports]
        self._episodes = group_episodes(self._dates)
        texts = [(report.reading.text, report.suggestion) for report in self._reports]
        self._statuses = [
            workers.model.suggest_status([texts[at] for at in episode])
            for episode in self._episodes
        ]

    def is_ready(self) -> bool:
        return all(status.done() for status in self._statuses)

    def result(self) -> SuggestedPatient:
        episodes = tuple(
            SuggestedEpisode(tuple(members), self._first_date(members), status)
            for members, future in zip(self._episodes, self._statuses)
            if (status := future.result())
        )
        return SuggestedPatient(self._name, self._reports, episodes, self._unread)

    def _first_date(self, members: list[int]) -> str:
        return min(filter(None, (self._dates[at] for at in members)), default="")
