"""Checks the installation by using each part of it.

The findings are meant to be shared, so they name no path, user, computer or patient, and the
user's workspace is looked at but never opened.
"""

import os
import platform
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from enum import StrEnum
from functools import partial
from importlib import metadata
from pathlib import Path

from msgspec import Struct

from annotator.bundled import sample_folder
from annotator.domain.errors import AnnotatorError
from annotator.workflows.logs import describe_fault

# The checks import what they use, so that a broken library fails only its own.

LIBRARIES = ("torch", "transformers", "pymupdf", "pyside6-essentials", "sqlalchemy", "sqlcipher3")
EXTRAS = {"team": "psycopg", "cluster": "distributed"}
ROOM_BYTES = 1_000_000_000
_SAMPLE, _SAMPLE_WORD = "sample-l/kidney-resection.pdf", "NEPHRECTOMY"


class Outcome(StrEnum):
    OK = "ok"
    NOTE = "note"  # Worth knowing, but the application works.
    FAILED = "FAILED"


class Finding(Struct, frozen=True):
    subject: str
    outcome: Outcome
    detail: str


class Note(AnnotatorError):
    """Raised by a check whose finding is not a failure."""


def diagnose(workspace: Path) -> Iterator[Finding]:
    checks: dict[str, Callable[[], str]] = {
        "Application": _application,
        "System": _system,
        "Libraries": _libraries,
        "Extras": _extras,
        "Tesseract": _tesseract,
        "Model": _model,
        "Sample scan": _sample_scan,
        "Database": _database,
        "Workspace": partial(_workspace, workspace),
    }
    return (examine(subject, check) for subject, check in checks.items())


def examine(subject: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(subject, Outcome.OK, check())
    except AnnotatorError as error:
        outcome = Outcome.NOTE if isinstance(error, Note) else Outcome.FAILED
        return Finding(subject, outcome, str(error))
    except ImportError as error:
        detail = f"{error.name or 'A library'} does not load. Install the application again."
        return Finding(subject, Outcome.FAILED, detail)
    except Exception as error:
        kind, *frames = describe_fault(error).split("\n")
        place = frames[-1].rpartition("/")[2]
        return Finding(subject, Outcome.FAILED, f"A fault in the program: {kind} at {place}")


def _application() -> str:
    kind = "packaged" if getattr(sys, "frozen", False) else "installed"
    return f"{metadata.version('pathology-annotator')}, {kind}, Python {platform.python_version()}"


def _system() -> str:
    from annotator.jobs.lifetime import usable_cores

    return f"{platform.system()} {platform.release()}, {platform.machine()}, {usable_cores()} cores"


def _libraries() -> str:
    return ", ".join(f"{name} {metadata.version(name)}" for name in LIBRARIES)


def _extras() -> str:
    present = [name for name, needs in EXTRAS.items() if any(metadata.distributions(name=needs))]
    return ", ".join(present) or "none"


def _tesseract() -> str:
    from annotator.reading.tesseract import describe_tesseract

    return f"{describe_tesseract()}, with English"


def _model() -> str:
    from annotator.suggesting.model_files import bundled_files, checked_manifest

    return f"{checked_manifest(bundled_files()).version}, checksums match"


def _sample_scan() -> str:
    from annotator.domain.fields import Field
    from annotator.jobs.workers import Workers
    from annotator.workflows.suggesting import Problem, suggest_reports

    with Workers() as workers:
        (report,) = suggest_reports(workers, [sample_folder() / _SAMPLE])
    if isinstance(report, Problem):
        raise AnnotatorError(f"It could not be read: {report.cause}")
    if _SAMPLE_WORD not in report.reading.text or not report.suggestion.tumours:
        raise AnnotatorError("It was read wrongly. Install Tesseract and the application again.")
    tumour = report.suggestion.tumours[0]
    return f"read and coded, {tumour.code(Field.SITE)} {tumour.code(Field.HISTOLOGY)}"


def _database() -> str:
    from annotator.workflows.safekeeping import check
    from annotator.workflows.workspace import Workspace, needs_passphrase

    with tempfile.TemporaryDirectory(prefix="annotator-doctor-") as folder:
        with Workspace.open(folder, passphrase="a trial", coder="doctor") as trial:
            check(trial)
        if not needs_passphrase(Path(folder)):
            raise AnnotatorError("Encryption has no effect. Install the application again.")
    return "an encrypted trial workspace was made, checked and removed"


def _workspace(folder: Path) -> str:
    from annotator.workflows.workspace import is_workspace, needs_passphrase

    folder = folder.expanduser().absolute()
    nearest = next((path for path in (folder, *folder.parents) if os.path.isdir(path)), None)  # noqa: PTH112
    if nearest is None:
        raise AnnotatorError("Its drive is not connected.")
    if nearest != folder and os.path.lexists(folder):
        raise AnnotatorError("A workspace is a folder, but this is a file.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise AnnotatorError("Its folder cannot be written to. Choose another, with --workspace.")
    free = shutil.disk_usage(nearest).free
    state = "none yet"
    if is_workspace(folder):
        state = "encrypted" if needs_passphrase(folder) else "not encrypted"
    detail = f"{state}, {free / 1e9:,.1f} GB free"
    if free < ROOM_BYTES:
        raise Note(f"{detail}. Free some space: imports and backups need it.")
    return detail
