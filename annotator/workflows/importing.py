"""Reads files into the workspace. Each report can be reviewed as soon as it is in."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import filterfalse
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from annotator.domain.errors import AnnotatorError
from annotator.domain.progress import OnProgress, Progress, ignore_progress
from annotator.jobs.inputs import InputFile, find_files, load_file, patient_folder, shown_name
from annotator.jobs.pipeline import FileResult
from annotator.store import intake, purge
from annotator.store.codec import digest, sha256
from annotator.store.intake import NewFile
from annotator.store.patients import GivenPatient
from annotator.workflows.manifest import PatientManifest
from annotator.workflows.refreshing import suggest_statuses
from annotator.workflows.workspace import Workspace

OnProblem = Callable[[str, AnnotatorError], object]

# Files that finish together share a commit, but never so many that a coder waits behind them.
_FILES_A_COMMIT, _BYTES_A_COMMIT, _SECONDS_A_COMMIT = 12, 4_000_000, 0.1


class ImportSummary(Struct):
    report_ids: list[int] = []
    duplicates: list[str] = []
    problems: list[tuple[str, AnnotatorError]] = []


def import_paths(
    workspace: Workspace,
    paths: Sequence[Path],
    by_patient: bool = False,
    manifest: Path | None = None,
    password: str | None = None,
    progress: OnProgress = ignore_progress,
    on_report: Callable[[int], object] | None = None,
    on_problem: OnProblem | None = None,
    watched: Path | None = None,
) -> ImportSummary:
    """A file that is already in adds nothing, so running an interrupted import again resumes it.

    A deleted or purged report's file brings it back, unless it comes from a `watched` folder.
    """
    roots = [Path(path).absolute() for path in ([watched] if watched else paths)]
    run = _Import(workspace, roots, by_patient, manifest, by_a_person=not watched)
    run.on_report, run.on_problem = on_report, on_problem
    found = filterfalse(workspace.files.owns, find_files(Path(path).absolute() for path in paths))
    run.read(
        [path for path in found if not (manifest and path == manifest.absolute())],
        password,
        progress,
    )
    return run.summary


class _Import:
    def __init__(
        self,
        workspace: Workspace,
        roots: list[Path],
        by_patient: bool,
        manifest: Path | None,
        by_a_person: bool,
    ) -> None:
        self.summary = ImportSummary()
        self.on_report: Callable[[int], object] | None = None
        self.on_problem: OnProblem | None = None
        self._workspace, self._roots, self._by_patient = workspace, roots, by_patient
        self._root_set = set(roots)
        self._manifest = manifest and PatientManifest(manifest)
        self._by_a_person = by_a_person
        self._batch_id: int | None = None
        self._taken: set[str] = set()
        self._unsaved: list[NewFile] = []
        self._saved_at = 0.0
        self._model_problems: set[str] = set()

    def read(self, paths: list[Path], password: str | None, progress: OnProgress) -> None:
        def tick(step: Progress) -> None:
            if time.monotonic() - self._saved_at > _SECONDS_A_COMMIT:
                self._save()
            left = max(len(paths) - len(self.summary.duplicates) - step.done, 0)
            seconds = step.seconds_left and step.seconds_left * left / max(
                step.total - step.done, 1
            )
            progress(replace(step, done=len(paths) - left, seconds_left=seconds))

        if self._manifest:
            self._manifest.check_names_one_of(paths)
        files = self._new_files(paths, password, progress)
        with closing(self._workspace.workers.process(files, len(paths), tick)) as results:  # type: ignore[type-var]
            try:
                for result in results:
                    self._take(result)
            finally:
                self._save()
        try:
            suggest_statuses(self._workspace, progress)
        except AnnotatorError as error:
            self._model_problem(error)

    def _new_files(
        self, paths: list[Path], password: str | None, progress: OnProgress
    ) -> Iterator[InputFile]:
        for number, path in enumerate(paths):
            file = load_file(path, password)
            key = sha256(file.data)
            if file.error or self._is_new(key):
                self._taken.add(key)
                yield replace(file, tag=(path, key))
            elif self._by_a_person and (deleted := self._workspace.run(intake.wholly_deleted, key)):
                self._workspace.run(intake.add_again, self._batch(), deleted)
                self._arrived(deleted)
            else:
                self.summary.duplicates.append(file.name)
                progress(Progress("Reading", number, len(paths)))

    def _is_new(self, key: str) -> bool:
        if key in self._taken or self._workspace.run(intake.has_file, key):
            return False
        return self._by_a_person or not self._workspace.run(purge.was_purged, key)

    def _take(self, result: FileResult) -> None:
        path, key = result.file.tag
        if result.error:
            self._taken.discard(key)
            self._problem(result.file.name, result.error)
            return
        if result.model_error:
            self._model_problem(result.model_error)
        root = next((parent for parent in path.parents if parent in self._root_set), path.parent)
        name = shown_name(path.relative_to(root).as_posix())
        patient = self._patient_of(path, root)
        self._unsaved.append(
            NewFile(name, key, result.original, result.readings, result.suggestions, patient)
        )
        size = sum(len(file.data) for file in self._unsaved)
        if len(self._unsaved) >= _FILES_A_COMMIT or size >= _BYTES_A_COMMIT:
            self._save()

    def _patient_of(self, path: Path, root: Path) -> GivenPatient | None:
        if self._manifest and (listed := self._manifest.patient_of(path)):
            return listed
        folder = patient_folder(path, [root] if root in self._root_set else [])
        if self._by_patient and folder != path:
            return GivenPatient(shown_name(folder.name), digest(shown_name(folder)))
        return None

    def _save(self) -> None:
        files, self._unsaved = self._unsaved, []
        if not files:
            return
        made = self._workspace.run(intake.add_files, self._batch(), files)
        self._saved_at = time.monotonic()
        self.summary.duplicates += [file.name for file, ids in zip(files, made) if not ids]
        self._arrived([report_id for ids in made for report_id in ids])

    def _batch(self) -> int:
        if self._batch_id is None:
            more = f" and {len(self._roots) - 1} more" * (len(self._roots) > 1)
            name = shown_name(self._roots[0].name) + more
            # What a watched folder brings in is nobody's action, so Ctrl+Z passes it by.
            self._batch_id = self._workspace.run(
                intake.start_batch, name, undoable=self._by_a_person
            )
        return self._batch_id

    def _arrived(self, report_ids: list[int]) -> None:
        self.summary.report_ids += report_ids
        for report_id in report_ids:
            if self.on_report:
                self.on_report(report_id)

    def _model_problem(self, error: AnnotatorError) -> None:
        """Said once: the reports are in all the same, and can be coded by hand."""
        if str(error) not in self._model_problems:
            self._model_problems.add(str(error))
            self._problem("Imported without suggestions", error)

    def _problem(self, name: str, error: AnnotatorError) -> None:
        self.summary.problems.append((name, error))
        if self.on_problem:
            self.on_problem(name, error)
