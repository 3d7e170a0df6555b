"""Switching between models, and moving one to another workspace as a single file."""

import re
import zipfile
import zlib
from pathlib import Path

from annotator.domain.errors import AnnotatorError, DamagedModel
from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.domain.models import MANIFEST, Manifest, ModelFiles, Retrained
from annotator.domain.oversight import ModelVersion
from annotator.store import models, settings
from annotator.store.failures import plain_failures
from annotator.workflows.workspace import Workspace

SENSITIVE = (
    "This file holds no report text, but a model trained on patients' reports can reveal "
    "something of them. Protect it as you would the reports."
)
MAX_MODEL_BYTES = 2_000_000_000
MAX_FILE_BYTES = 990_000_000  # Neither database holds a larger value.
_MAX_FILES = 200
_SAFE_NAME = re.compile(r"(?:\w[\w-]*/)*\w[\w.-]*\.(?:json|safetensors)", re.ASCII)
_NOT_A_MODEL = "This is not an exported model, or it is damaged. Export it again."


def versions(workspace: Workspace) -> list[ModelVersion]:
    """Newest first, and the bundled one last, unless it is too damaged to describe."""
    own = workspace.run(models.versions)
    try:
        bundled = _bundled_manifest()
    except DamagedModel:
        return own
    return [*own, ModelVersion(bundled, not any(v.active for v in own), bundled=True)]


def active_version(workspace: Workspace) -> str:
    return workspace.run(models.active) or _bundled_manifest().version


def active_model(workspace: Workspace) -> tuple[ModelFiles | None, LocalVocabulary]:
    """No files means the bundled model."""
    version = workspace.run(models.active)
    files = workspace.run(models.files, version) if version else None
    return files, workspace.run(settings.vocabulary)


def files_of(workspace: Workspace, version: str) -> ModelFiles:
    from annotator.suggesting.model_files import bundled_files

    own = _own(workspace, version)
    return workspace.run(models.files, own) if own else bundled_files()


def activate(workspace: Workspace, version: str) -> None:
    """A damaged model is refused. See `refresh_suggestions` for the unreviewed reports."""
    from annotator.suggesting.model_files import checked_manifest

    checked_manifest(files_of(workspace, version))
    workspace.run(models.activate, _own(workspace, version))


def roll_back(workspace: Workspace) -> None:
    workspace.run(models.roll_back)


def export_model(workspace: Workspace, version: str, path: Path) -> None:
    """Tell the user `SENSITIVE`."""
    files = files_of(workspace, version)
    with plain_failures(), workspace.files.replacing(path) as new, zipfile.ZipFile(new, "w") as out:
        for name, data in sorted(files.items()):
            out.writestr(name, data)


def import_model(workspace: Workspace, path: Path) -> ModelVersion:
    """It is added but not activated. Nothing in it is written to a folder, or run."""
    from annotator.suggesting.model_files import checked_manifest

    with plain_failures():
        files = _unpacked(path)
    manifest = checked_manifest(files)
    if not re.fullmatch(r"\w[\w .:+-]{0,99}", manifest.version):
        raise DamagedModel(_NOT_A_MODEL)
    if manifest.version != _bundled_manifest().version:
        workspace.run(models.add, Retrained(files, manifest, (), (), ()))
    return described(workspace, manifest.version)


def described(workspace: Workspace, version: str) -> ModelVersion:
    return next(model for model in versions(workspace) if model.manifest.version == version)


def _unpacked(path: Path) -> ModelFiles:
    try:
        with zipfile.ZipFile(path) as archive:
            entries = archive.infolist()
            sizes = [entry.file_size for entry in entries]
            if (
                len(sizes) > _MAX_FILES
                or sum(sizes) > MAX_MODEL_BYTES
                or max(sizes, default=0) > MAX_FILE_BYTES
            ):
                raise AnnotatorError(
                    "This model is too large: the limit is 2 GB, and 990 MB a part."
                )
            if MANIFEST not in archive.namelist():
                raise DamagedModel(_NOT_A_MODEL)
            if not all(_SAFE_NAME.fullmatch(entry.filename) for entry in entries):
                raise DamagedModel(
                    "A model may hold only JSON and safetensors files. This one holds more."
                )
            if any(
                e.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for e in entries
            ):
                raise DamagedModel(_NOT_A_MODEL)
            # Reading by length holds an entry to the size that it declared.
            return {e.filename: archive.open(e).read(e.file_size + 1) for e in entries}
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError):
        raise DamagedModel(_NOT_A_MODEL) from None


def _own(workspace: Workspace, version: str) -> str | None:
    """The version, or None if it names the bundled model."""
    if any(model.manifest.version == version for model in workspace.run(models.versions)):
        return version
    return None if version in ("bundled", _bundled_manifest().version) else version


def _bundled_manifest() -> Manifest:
    from annotator.suggesting.model_files import bundled_manifest

    return bundled_manifest()
