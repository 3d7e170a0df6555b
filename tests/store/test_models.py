import pytest
from sqlalchemy import func, select

from annotator.domain.errors import AnnotatorError
from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.domain.models import DisputedLabel, Manifest, Retrained
from annotator.domain.review import Conflict
from annotator.domain.worklist import Query
from annotator.store import (
    models,
    readings,
    refreshing,
    review,
    settings,
    tables,
    undo,
    views,
    worklist,
)
from tests.filling import BREAST, VERSION, codes, suggestion_for


def add_model(workspace, version, parent=None, trained_on=(), disputed=()):
    files = {"embeddings.safetensors": b"frozen", "layers.safetensors": version.encode()}
    manifest = Manifest(version, "2024-01-01", "encoder", parent)
    model = Retrained(files, manifest, tuple(map(str, trained_on)), (), disputed)
    workspace.run(models.add, model, workspace.run(models.clock))
    return files


def stored_files(tx):
    return tx.scalar(select(func.count()).select_from(tables.model_files))


def test_versions_share_files_and_the_active_one_is_everyones(workspace, second):
    add_model(workspace, "one")
    files = add_model(workspace, "two")
    assert (workspace.run(stored_files), workspace.run(models.active)) == (3, None)
    for version in ("one", "two"):
        workspace.run(models.activate, version)
    assert second.run(models.files, second.run(models.active)) == files
    for expected in ("one", None):
        workspace.run(models.roll_back)
        assert workspace.run(models.active) == expected
    with pytest.raises(AnnotatorError):
        workspace.run(models.roll_back)


def test_deleting_a_version_keeps_shared_files_and_what_its_heirs_learned(workspace, add_report):
    add_model(workspace, "one", trained_on=[report_id := add_report()])
    files = add_model(workspace, "two", parent="one")
    workspace.run(models.activate, "two")
    with pytest.raises(AnnotatorError, match="in use"):
        workspace.run(models.remove, "two")
    workspace.run(models.remove, "one")
    assert (workspace.run(stored_files), workspace.run(models.files, "two")) == (2, files)
    assert workspace.run(models.taught_by, [report_id]) == ["two"]


def test_a_disputed_label_is_listed_until_confirmed_again(workspace, add_report):
    workspace.run(review.confirm_codes, report_id := add_report(), codes("C50.1"))
    dispute = DisputedLabel(str(report_id), "site", "C50.1", "C50.4", 0.98)
    add_model(workspace, "one", disputed=(dispute,))
    assert workspace.run(worklist.ids, Query(disputed=True)) == [report_id]
    assert workspace.run(views.report, report_id).disputed == (dispute,)
    workspace.run(review.confirm_codes, report_id, codes("C50.1"))
    assert workspace.run(worklist.ids, Query(disputed=True)) == []


def test_what_is_new_counts_from_the_last_retraining(workspace, add_report):
    workspace.run(review.confirm_codes, add_report(), codes("C50.1"))
    add_model(workspace, "one")
    workspace.run(review.confirm_codes, add_report(), codes())
    workspace.run(review.confirm_codes, add_report(), codes("C50.1", "8520/3"))
    workspace.run(review.confirm_sizes, add_report(), [])
    counts = workspace.run(models.labels_since_retraining)
    assert [counts[name] for name in ("labelled", "any", "corrected", "sizes")] == [4, 3, 2, 1]


def test_refreshing_never_touches_a_decision_or_an_edit(workspace, add_report):
    ids = untouched, decided, edited, begun_meanwhile = [add_report() for _ in range(4)]
    workspace.run(review.confirm_codes, decided, codes())
    workspace.run(review.save_draft, edited, codes("C50.1"))
    assert workspace.run(refreshing.stale_reports, "new")[0] == [untouched, begun_meanwhile]
    workspace.run(review.save_draft, begun_meanwhile, codes("C50.1"))
    new = suggestion_for(BREAST, model_version="new")
    workspace.run(
        refreshing.save_suggestions, {workspace.run(readings.id_of_report, i): new for i in ids}
    )
    versions = [workspace.run(views.report, i).suggestion.model_version for i in ids]
    assert versions == ["new", VERSION, VERSION, VERSION]


def test_a_changed_vocabulary_makes_suggestions_due_once(workspace, add_report):
    report_id = add_report()
    assert workspace.run(refreshing.stale_reports, VERSION)[0] == []
    vocabulary = LocalVocabulary(synonyms=(("8500/3", "house term"),))
    workspace.run(settings.set_vocabulary, vocabulary)
    stale, token = workspace.run(refreshing.stale_reports, VERSION)
    assert (stale, workspace.run(settings.vocabulary)) == ([report_id], vocabulary)
    workspace.run(refreshing.finish, token)
    assert workspace.run(refreshing.stale_reports, VERSION)[0] == []


def test_a_switch_is_undone_and_redone_but_never_to_a_deleted_model(workspace):
    add_model(workspace, "one")
    workspace.run(models.activate, "one")
    assert workspace.run(undo.undo).outcome == "Now using the bundled model."
    assert workspace.run(undo.redo).outcome == "Now using one."
    workspace.run(models.roll_back)
    workspace.run(models.remove, "one")
    with pytest.raises(Conflict):
        workspace.run(undo.undo)
    assert workspace.run(models.active) is None
