import csv

import pytest

from annotator.domain.exchange import ExportOptions, ImportOptions
from annotator.store import results
from annotator.workflows import exchanging
from annotator.workflows.workspace import Workspace


@pytest.fixture
def export(workspace, tmp_path):
    """Returns the path. What the export said is in `export.done`."""

    def export(name="out.csv", **options):
        export.done = exchanging.export(workspace, tmp_path / name, ExportOptions(**options))
        return tmp_path / name

    return export


@pytest.fixture
def exported_rows(export):
    def rows(**options):
        with export(**options).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return rows


@pytest.fixture
def import_text(workspace, tmp_path):
    def imported(text, encoding="utf-8", **options):
        (tmp_path / "labels.csv").write_bytes(text.encode(encoding))
        return exchanging.import_labels(
            workspace, tmp_path / "labels.csv", ImportOptions(**options)
        )

    return imported


@pytest.fixture
def labels_of(workspace):
    return lambda report_id: workspace.run(results.results_of, [report_id])[0].labels


@pytest.fixture
def other_workspace(tmp_path):
    with Workspace.open(tmp_path / "other", coder="second") as opened:
        yield opened
