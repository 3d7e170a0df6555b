"""For analysts' scripts and notebooks. See docs/api.md.

Everything runs in the caller's process, so a script needs no `__main__` guard.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

from msgspec import Struct

from annotator.domain.colorectal import Lesion, Status
from annotator.domain.errors import AnnotatorError, UnreadableFile
from annotator.domain.exchange import Exported, ExportOptions, ImportOptions, LabelPreview, Rows
from annotator.domain.fields import Field
from annotator.domain.labels import Labels
from annotator.domain.reading import Identity, Reading
from annotator.domain.review import Part
from annotator.domain.suggestion import Suggestion
from annotator.domain.worklist import Query
from annotator.exchange.showing import Signature
from annotator.jobs.inputs import load_file
from annotator.reading.plain_text import reading_of
from annotator.workflows import exchanging
from annotator.workflows.model_versions import active_model
from annotator.workflows.workspace import Workspace

if TYPE_CHECKING:
    from annotator.suggesting.suggester import Suggester

__all__ = [
    "AnnotatorError",
    "ConfirmedReport",
    "Field",
    "OpenWorkspace",
    "Part",
    "Query",
    "open_workspace",
    "read",
    "suggest",
]

_EVERYTHING = Query()


class ConfirmedReport(Struct, frozen=True):
    """Holds only what a person has confirmed. A part that they have not is None."""

    id: int
    patient_id: int
    file: str
    identity: Identity
    text: str
    labels: Labels
    status: Status | None
    lesions: tuple[Lesion, ...] | None
    episode: tuple[int, ...]  # The reports that share the status. `Quote.report` counts in them.
    signatures: dict[Part, Signature]


def read(path: Path | str, password: str | None = None) -> list[Reading]:
    """The report in a file, or each report of an HL7 file. Scans are read by OCR."""
    from annotator.reading.files import read_file

    file = load_file(Path(path))
    try:
        if file.error:
            raise file.error
        return read_file(file.data, file.name, password)
    except UnreadableFile as error:
        raise type(error)(f"{file.name}: {error}") from None


def suggest(reports: Iterable[Reading | str] | Reading | str) -> list[Suggestion]:
    """One suggestion for each reading or text, from the bundled model."""
    return _suggested(_bundled_suggester(), reports)


def open_workspace(
    folder: Path | str | None = None,
    *,
    passphrase: str | None = None,
    database: str | None = None,
) -> "OpenWorkspace":
    """One that exists; with no folder, the user's own. The window may have it open too."""
    return OpenWorkspace(Workspace.open(folder, False, passphrase, database))


class OpenWorkspace:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._suggester: Suggester | None = None

    def decisions(self, query: Query = _EVERYTHING) -> Iterator[ConfirmedReport]:
        """By patient, a few at a time, however large the workspace."""
        for report in exchanging.confirmed_reports(self._workspace, query):
            result, episode = report.result, report.shown_episode
            yield ConfirmedReport(
                id=result.id,
                patient_id=report.patient_id,
                file=result.file,
                identity=result.identity,
                text=result.text,
                labels=report.labels,
                status=episode.status if episode else None,
                lesions=episode.lesions if episode else None,
                episode=episode.view.report_ids if episode else (),
                signatures={part: s for part, s in report.signatures.items() if s.confirmed},
            )

    def suggest(self, reports: Iterable[Reading | str] | Reading | str) -> list[Suggestion]:
        """From the workspace's active model and vocabulary. Stores nothing."""
        from annotator.suggesting.suggester import Suggester

        self._suggester = self._suggester or Suggester(*active_model(self._workspace))
        return _suggested(self._suggester, reports)

    def import_labels(self, path: Path | str, *, overwrite: bool = False) -> LabelPreview:
        options = ImportOptions(overwrite=overwrite)
        return exchanging.import_labels(self._workspace, Path(path), options)

    def export(
        self,
        path: Path | str,
        query: Query = _EVERYTHING,
        *,
        by: str = "tumour",
        unreviewed: bool = False,
        only_changed: bool = False,
        without_identifiers: bool = False,
    ) -> Exported:
        options = ExportOptions(Rows(by), query, unreviewed, only_changed, without_identifiers)
        return exchanging.export(self._workspace, Path(path), options)

    def close(self) -> None:
        self._workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@cache
def _bundled_suggester() -> "Suggester":
    from annotator.suggesting.suggester import Suggester

    return Suggester()


def _suggested(
    suggester: "Suggester", reports: Iterable[Reading | str] | Reading | str
) -> list[Suggestion]:
    given = [reports] if isinstance(reports, Reading | str) else reports
    return suggester.suggest([reading_of(r, False) if isinstance(r, str) else r for r in given])
