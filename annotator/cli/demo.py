"""`annotator demo`: the fictional samples, in a workspace of their own."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated

import typer

from annotator.cli.console import progress_bar, report
from annotator.cli.options import WorkspaceOption
from annotator.domain.fields import Field

if TYPE_CHECKING:
    from annotator.domain.results import PatientResult
    from annotator.domain.suggestion import Suggestion

commands = typer.Typer()

_FIELDS = {
    Field.SITE: "Site",
    Field.HISTOLOGY: "Histology",
    Field.LATERALITY: "Side",
    Field.GRADE: "Grade",
    Field.TUMOR_SIZE: "Size, mm",
}


@commands.command()
def demo(
    workspace: WorkspaceOption = None,
    window: Annotated[bool, typer.Option(help="Open the window afterwards.")] = True,
) -> None:
    """Read the fictional samples into a workspace of their own, print suggestions, open them."""
    from annotator.cli.app import window as open_window
    from annotator.cli.workspace import opened
    from annotator.ui.display import NoDisplay
    from annotator.workflows.preferences import demo_folder
    from annotator.workflows.samples import import_samples

    folder = workspace or demo_folder()
    report("Reading the fictional sample scans...")
    with opened(folder, create=True) as it, progress_bar() as progress:
        patients = import_samples(it, progress)
    for patient in patients:
        print("\n".join(_patient_lines(patient)), end="\n\n")
    print("These are suggestions, with their confidence. Each needs a person's review.")
    print(f"The demo's workspace is {folder}", flush=True)
    try:
        if window:
            open_window(workspace=folder)
    except NoDisplay as error:
        print(f"{error} On a desktop, it opens on these reports.")


def _patient_lines(patient: "PatientResult") -> Iterator[str]:
    yield patient.identity.name or patient.label
    for result in sorted(patient.reports, key=lambda result: (result.identity.date, result.file)):
        yield f"  {PurePath(result.file).name}"
        if result.suggestion:
            yield from (f"    {line}" for line in _report_lines(result.suggestion))
    for episode in patient.episodes:
        if status := episode.suggestion:
            yield f"  Colorectal status {status.reason or status.code} ({status.confidence:.0%})"


def _report_lines(suggestion: "Suggestion") -> Iterator[str]:
    from annotator.vocabulary.catalogue import default_catalogue

    if not suggestion.reportable:
        yield f"Not reportable ({suggestion.reportable_confidence:.0%})"
    for number, tumour in enumerate(suggestion.tumours, 1):
        if len(suggestion.tumours) > 1:
            yield f"Tumour {number}"
        for field, title in _FIELDS.items():
            code = tumour.code(field)
            if code is not None:
                name = "" if field is Field.GRADE else default_catalogue().name_of(field, code)
                value = f"{code} {name}".strip()
                yield f"{title:<10} {value} ({tumour.fields[field].confidence:.0%})"
