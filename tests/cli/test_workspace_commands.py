import pytest
from typer.testing import CliRunner

from annotator.cli import models as model_commands
from annotator.cli import workspace as workspace_commands
from annotator.domain.errors import AnnotatorError
from annotator.store import worklist
from annotator.workflows.workspace import Workspace, needs_passphrase
from tests.filling import add_report
from tests.store.test_models import add_model


def run(folder, *arguments, typed=None, commands=workspace_commands.commands):
    line = [*map(str, arguments), "--workspace", str(folder)]
    return CliRunner().invoke(commands, line, input=typed, catch_exceptions=False)


def test_backup_restore_check_and_passphrase(workspace, tmp_path, monkeypatch):
    add_report(workspace)
    assert "not encrypted" in run(workspace.folder, "backup", tmp_path / "copy").stdout
    run(new := tmp_path / "new", "restore", tmp_path / "copy")
    run(new, "passphrase", typed="open sesame\nopen sesame\n")
    assert needs_passphrase(new)
    with pytest.raises(AnnotatorError, match="ANNOTATOR_PASSPHRASE"):
        run(new, "check")
    monkeypatch.setenv("ANNOTATOR_PASSPHRASE", "open sesame")
    assert "sound" in run(new, "check").stdout
    with Workspace.open(new) as restored:
        assert restored.run(worklist.count) == 1


def test_purge_asks_first_and_names_what_remains(workspace, tmp_path):
    add_model(workspace, "taught", trained_on=[report_id := add_report(workspace)])
    run(workspace.folder, "backup", tmp_path / "copy")
    assert run(workspace.folder, "purge", report_id, typed="n\n").exit_code == 1
    assert workspace.run(worklist.count) == 1
    said = run(workspace.folder, "purge", report_id, "--yes").stdout
    assert workspace.run(worklist.count) == 0
    assert str(tmp_path / "copy") in said and "taught" in said


def test_models_are_listed_and_deleted(workspace):
    def model(*arguments):
        return run(workspace.folder, "model", *arguments, commands=model_commands.commands).stdout

    add_model(workspace, "house")
    own, bundled = model("list").splitlines()
    assert own.startswith("  house") and bundled.startswith("*")
    model("delete", "house")
    assert model("list").splitlines() == [bundled]
