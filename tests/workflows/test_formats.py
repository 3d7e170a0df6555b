import gzip

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from annotator.domain.errors import AnnotatorError
from annotator.domain.review import Part
from annotator.domain.worklist import Query, State
from annotator.store import (
    backups,
    history,
    models,
    schema,
    settings,
    tables,
    undo,
    views,
    worklist,
)
from annotator.workflows import safekeeping
from annotator.workflows.workspace import Workspace
from tests.filling import codes
from tests.workflows.make_format_fixture import FORMATS
from tests.workflows.upgrading import next_format

CURRENT = FORMATS / f"{schema.FORMAT}.db.gz"


def unpacked(fixture, tmp_path):
    (folder := tmp_path / "old").mkdir()
    (folder / "workspace.db").write_bytes(gzip.decompress(fixture.read_bytes()))
    return folder


def assert_whole(folder):
    with Workspace.open(folder, coder="first") as workspace:
        safekeeping.check(workspace)
        rows = workspace.run(worklist.rows, Query())
        blind, accepted, confirmed, drafted, polyp = (
            workspace.run(views.report, r.report_id) for r in rows
        )
        assert (blind.blind, accepted.state) == (True, State.MACHINE_ACCEPTED)
        assert confirmed.decisions[Part.CODES].labels == codes("C50.1")
        assert confirmed.shown.sizes[0].quote(confirmed.reading.text) == "1.8 cm"
        assert (drafted.draft, drafted.patient_id) == (codes("C50.2"), confirmed.patient_id)
        assert (polyp.flag, polyp.episode.decision.status) == ("Ask the laboratory", "AA")
        assert workspace.run(worklist.ids, Query(text="adenoma")) == [polyp.id]
        assert workspace.run(settings.vocabulary).synonyms and workspace.run(models.files, "house")
        assert workspace.run(history.of_report, confirmed.id)[-1].action == "Confirm codes"
        assert workspace.run(undo.undo).report_id == confirmed.id


@pytest.mark.parametrize(
    "fixture", sorted({CURRENT, *FORMATS.glob("*.gz")}), ids=lambda path: path.name
)
def test_a_workspace_of_every_released_format_opens(fixture, tmp_path):
    assert_whole(unpacked(fixture, tmp_path))


def test_the_migrations_make_the_tables_that_the_code_uses(workspace):
    assert ScriptDirectory(str(schema.MIGRATIONS)).get_current_head() == schema.FORMAT
    found = workspace.run(
        lambda tx: compare_metadata(MigrationContext.configure(tx.connection), tables.metadata)
    )
    assert [difference for difference in found if "reading_words" not in repr(difference)] == []


def test_an_upgrade_backs_up_first_and_loses_no_row(tmp_path, monkeypatch):
    folder = unpacked(CURRENT, tmp_path)
    with monkeypatch.context() as patch:
        for name, value in next_format(tmp_path).items():
            patch.setattr(schema, name, value)
        assert_whole(folder)
        with Workspace.open(folder) as workspace:
            (before,) = backups.kept_in(workspace.files)
        safekeeping.restore(before, tmp_path / "upgraded")
        assert_whole(tmp_path / "upgraded")
    newer = (folder / "workspace.db").read_bytes()
    with pytest.raises(AnnotatorError, match="newer version"):
        Workspace.open(folder)
    assert (folder / "workspace.db").read_bytes() == newer
    safekeeping.restore(before, tmp_path / "as it was")
    assert_whole(tmp_path / "as it was")


def test_an_upgrade_that_fails_midway_changes_nothing(tmp_path, monkeypatch):
    folder = unpacked(CURRENT, tmp_path)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        for name, value in next_format(tmp_path, "    1 / 0\n").items():
            patch.setattr(schema, name, value)
        Workspace.open(folder)
    assert_whole(folder)
