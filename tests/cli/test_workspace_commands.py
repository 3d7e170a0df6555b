import pymupdf
import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

from annotator.cli import models as model_commands
from annotator.cli import workspace as workspace_commands
from annotator.domain.errors import AnnotatorError
from annotator.domain.models import ChangedAnswer, Comparison, FieldComparison, Retrained, Verdict
from annotator.store import models, worklist
from annotator.suggesting.model_files import bundled_files, bundled_manifest
from annotator.workflows import retraining
from annotator.workflows.workspace import Workspace, needs_passphrase
from tests.filling import add_report
from tests.reading.forms import printed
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


def test_a_locked_pdf_names_the_option_that_opens_it(workspace, tmp_path):
    locked = tmp_path / "locked.pdf"
    printed().save(locked, encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="sesame", owner_pw="o")
    refused = run(workspace.folder, "import", locked)
    assert refused.exit_code == 1 and "--password" in refused.stderr
    assert run(workspace.folder, "import", locked, "--password", "sesame").exit_code == 0
    assert workspace.run(worklist.count) == 1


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


@pytest.mark.parametrize("verdict", Verdict)
def test_retrain_activates_only_a_model_shown_to_be_better(workspace, monkeypatch, verdict):
    site = FieldComparison("site", 40, 0.5, 0.75, 0.1, 0.4)
    manifest = replace(
        bundled_manifest(), version="new", comparison=Comparison(verdict, "", (site,), ())
    )
    change = ChangedAnswer("7", "site", "C18.2", "C18.0", "C18.2", True)
    trained = Retrained(bundled_files(), manifest, (), (change,), ())
    monkeypatch.setattr(retraining, "run_in_background", lambda *_, **__: trained)
    said = run(workspace.folder, "retrain", "--activate", commands=model_commands.commands).stdout
    assert "0.500   0.750" in said and verdict.value in said
    assert "Got better\n  report 7, site: C18.0 -> C18.2" in said and "Got worse" not in said
    assert workspace.run(models.active) == ("new" if verdict is Verdict.BETTER else None)
