import zipfile

import msgspec
import pytest
from msgspec.structs import replace
from sqlalchemy import select

from annotator.domain.errors import AnnotatorError, Cancelled, DamagedModel
from annotator.domain.models import MANIFEST
from annotator.domain.worklist import State
from annotator.store import models, review, tables, views
from annotator.suggesting.model_files import WEIGHTS, bundled_files, bundled_manifest
from annotator.workflows import model_versions, retraining
from annotator.workflows.importing import import_paths
from annotator.workflows.refreshing import refresh_suggestions
from tests.filling import BREAST, VERSION, add_reports, codes


def archive(path, changed=()):
    """The bundled model under the name "other"."""
    manifest = msgspec.json.encode(replace(bundled_manifest(), version="other"))
    with zipfile.ZipFile(path, "w") as out:
        for name, data in (bundled_files() | {MANIFEST: manifest} | dict(changed)).items():
            out.writestr(name, data)
    return path


def test_an_imported_model_is_used_once_activated_and_exports_unchanged(
    workspace, add_report, tmp_path
):
    waiting, decided = add_report(), add_report()
    workspace.run(review.confirm_codes, decided, codes())
    assert not model_versions.import_model(workspace, archive(tmp_path / "in.model")).active
    model_versions.activate(workspace, "other")
    refresh_suggestions(workspace)
    used = [workspace.run(views.report, i).suggestion.model_version for i in (waiting, decided)]
    assert used == ["other", VERSION]
    model_versions.export_model(workspace, "other", tmp_path / "out.model")
    assert model_versions.import_model(workspace, tmp_path / "out.model").active
    model_versions.roll_back(workspace)
    assert [(v.bundled, v.active) for v in model_versions.versions(workspace)] == [
        (False, False),
        (True, True),
    ]


@pytest.mark.parametrize("name", ["../outside.json", "weights.pkl", WEIGHTS, MANIFEST])
def test_a_model_with_a_foreign_or_altered_file_is_refused(workspace, tmp_path, name):
    with pytest.raises(DamagedModel):
        model_versions.import_model(workspace, archive(tmp_path / "in.model", {name: b"{}"}))
    assert workspace.run(models.versions) == []


def test_a_file_that_is_no_model_or_too_large_is_refused(workspace, tmp_path, monkeypatch):
    (tmp_path / "notes").write_text("not a model")
    with pytest.raises(DamagedModel):
        model_versions.import_model(workspace, tmp_path / "notes")
    monkeypatch.setattr(model_versions, "MAX_MODEL_BYTES", 1000)
    with pytest.raises(AnnotatorError, match="too large"):
        model_versions.import_model(workspace, archive(tmp_path / "in.model"))


def test_with_a_damaged_model_reports_still_come_in_and_can_be_coded(workspace, tmp_path):
    def damage(tx):
        largest = max(tx.all(select(tables.model_files)), key=lambda row: len(row.data)).sha256
        tx.execute(tables.model_files.update().filter_by(sha256=largest).values(data=b"rot"))

    model_versions.import_model(workspace, archive(tmp_path / "in.model"))
    model_versions.activate(workspace, "other")
    workspace.run(damage)
    (tmp_path / "a.txt").write_text(BREAST)
    summary = import_paths(workspace, [tmp_path / "a.txt"])
    assert "Switch to another model" in str(summary.problems[0][1])
    workspace.run(review.confirm_codes, *summary.report_ids, codes())
    assert workspace.run(views.report, *summary.report_ids).state is State.CONFIRMED
    model_versions.activate(workspace, "bundled")
    with pytest.raises(DamagedModel):
        model_versions.activate(workspace, "other")


def test_retraining_is_suggested_once_corrections_have_gathered(workspace):
    ids = add_reports(workspace, retraining.CORRECTIONS_FOR_A_REMINDER)
    assert retraining.news(workspace).more_needed > 0
    for report_id in ids:
        assert not retraining.news(workspace).due
        workspace.run(review.confirm_codes, report_id, codes("C61.9"))
    news = retraining.news(workspace)
    assert news.due and news.expected_seconds > 0 and news.new_corrections == len(ids)


def test_cancelling_a_retraining_leaves_the_models_as_they_were(workspace):
    def cancel(step):
        if step.stage != "Gathering labels":
            raise Cancelled

    with pytest.raises(Cancelled):
        retraining.retrain(workspace, progress=cancel)
    assert (workspace.run(models.versions), workspace.run(models.active)) == ([], None)
