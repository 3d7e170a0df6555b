"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Paths = Annotated[
    list[Path],
    # An unreadable path gets its own line later, and must not stop the other files.
    typer.Argument(metavar="PATH...", readable=False, help="Files, or folders to search."),
]
ByPatient = Annotated[
    bool, typer.Option("--by-patient", help="Each folder directly inside PATH is one patient.")
]
WorkspaceOption = Annotated[
    Path | None, typer.Option("--workspace", metavar="DIR", help="The workspace's folder.")
]
DatabaseOption = Annotated[
    str | None,
    typer.Option("--database", metavar="URL", help="Keep the records in this PostgreSQL database."),
]
ClusterOption = Annotated[
    str | None,
    typer.Option("--cluster", metavar="ADDRESS", help="Do the work on this Dask scheduler."),
]
PasswordOption = Annotated[
    str | None,
    typer.Option("--password", envvar="ANNOTATOR_PDF_PASSWORD", help="Opens locked PDFs."),
]
