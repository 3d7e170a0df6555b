import threading
import zipfile

import pytest
from msgspec.structs import replace

from annotator.domain.colorectal import Status
from annotator.domain.errors import AnnotatorError
from annotator.domain.models import MIN_LABELLED_CASES, ChangedAnswer, DisputedLabel, Verdict
from annotator.domain.progress import Progress
from annotator.domain.reading import Identity
from annotator.domain.worklist import State
from annotator.store import models, review
from annotator.ui.manage.retraining import Retrainer
from annotator.workflows import model_versions, retraining
from tests.filling import BREAST, add_reports, codes, suggestion_for
from tests.ui.driving import listed, notices, saved, wait_until
from tests.ui.forms import (
    add_model,
    buttons,
    calm,
    cells,
    confirm_as,
    form_of,
    keys,
    pick,
    push,
    recorded_model,
    run,
    shown,
    words,
)


def confirm_some(window, number, labels=None):
    ids = add_reports(window.workspace, number + 2)
    for report_id in ids[:number]:
        confirm_as(window.workspace, "first", report_id, labels)
    window.open_report(ids[number])
    calm(window)
    return ids


@pytest.fixture
def training(monkeypatch):
    """Stands in for the training process, and lasts until `finish` is called."""

    class Training:
        done, result = threading.Event(), None

        def finish(self, result):
            self.result = result
            self.done.set()

        def __call__(self, *_, progress, seen):
            while not self.done.wait(0.01):
                progress(Progress("Fine-tuning", 0.25, 1, 120))
            if isinstance(self.result, Exception):
                raise self.result
            return self.result

    monkeypatch.setattr(retraining, "run_in_background", stand_in := Training())
    return stand_in


def active(window):
    return window.workspace.run(models.active)


def test_with_too_few_labels_it_says_how_many_more(window):
    confirm_some(window, 3)
    form = keys(window, "Ctrl+Shift+R")
    assert f"Confirm {MIN_LABELLED_CASES - 3} more reports" in words(form)
    assert not form.go.isEnabled()


def test_the_reports_of_one_episode_count_once_towards_the_minimum(window, add_report):
    confirm_some(window, MIN_LABELLED_CASES - 2)
    for _ in range(2):
        polyps = suggestion_for(BREAST, reportable=False, lesions=[])
        report_id = add_report(BREAST, polyps, patient="one", identity=Identity(date="2024-03-01"))
        confirm_as(window.workspace, "first", report_id)
    window.workspace.run(review.confirm_status, saved(window.desk, report_id).episode, Status.NEG)
    assert "Confirm 1 more report," in words(run(window, "retrain"))


def test_review_goes_on_while_it_trains_and_the_result_waits_to_be_chosen(window, training):
    ids = confirm_some(window, 12, codes("C50.9"))
    form = run(window, "retrain")
    assert (form.new.figure.text(), form.new.note.text()) == ("12", "12 with corrections")
    assert form.time.figure.text().endswith((" s", " min"))
    keys(window, "Return", jobs=False)
    wait_until(lambda: "About 2 min left" in words(form))
    push(window, "Go on reviewing", jobs=False)
    keys(window, "Ctrl+Return", jobs=False)
    assert saved(window.desk, ids[12]).state is State.CONFIRMED and window.jobs.running

    training.finish(recorded_model())
    calm(window)
    assert "The new model is better" in notices(window) and active(window) is None
    assert window.at_desk
    push(window, "Switch to it", window.notices)
    assert active(window) == "second"


def test_cancelling_or_a_crash_leaves_the_models_as_they_were(window, training):
    confirm_some(window, 12)
    run(window, "retrain")
    push(window, "Retrain", jobs=False)
    keys(window, "Esc", jobs=False)
    run(window, "retrain", jobs=False)
    push(window, "Cancel retraining")
    assert "cancelled" in notices(window)

    training.finish(AnnotatorError("The disk is full."))
    run(window, "retrain")
    push(window, "Retrain")
    assert "The disk is full." in notices(window) and not form_of(window)
    assert window.workspace.run(models.versions) == []


def test_a_worse_model_is_shown_as_such_and_takes_two_deliberate_steps(window, training):
    ids = confirm_some(window, 12)
    changes = [
        ChangedAnswer(str(ids[3]), "site", "C50.4", "C50.4", "C50.9", False),
        ChangedAnswer("9999", "site", "C50.4", None, "C50.4", True),  # Purged since.
    ]
    training.finish(recorded_model(verdict=Verdict.WORSE, changes=changes))
    run(window, "retrain")
    page = push(window, "Retrain")
    assert "The new model is worse" in words(page) and active(window) is None
    assert cells(page.comparison.held_back) == [
        ["Site", "80%", "65%", "−15", "95% interval: −25 to −5 points"]
    ]
    assert cells(page.comparison.regression)[0][:3] == ["Histology", "95%", "95%"]
    assert cells(page.comparison.worse)[0][1:] == ["Site", "C50.4", "C50.4", "C50.9"]
    assert not page.comparison.better.rows

    form = push(window, "Switch to this model")
    form.go.setFocus()
    assert keys(window, "Return") is form
    form.cancel.setFocus()
    assert keys(window, "Return") is page and active(window) is None
    push(window, "Switch to this model")
    push(window, "Switch anyway")
    assert active(window) == "second" and "In use" in words(page)

    page.comparison.worse.setFocus()
    page.comparison.worse.selectRow(0)
    keys(window, "Return")
    assert window.at_desk and window.review.view.id == ids[3]


def test_with_too_few_held_back_patients_it_says_so_and_claims_no_interval(window):
    add_model(window.workspace, recorded_model(verdict=Verdict.TOO_FEW))
    page = run(window, "models")
    keys(window, "Up")
    assert "too few labels to tell" in words(page)
    assert cells(page.comparison.held_back) == [["Site", "80%", "95%", "+15", ""]]
    assert buttons(page, "Switch to this model")[0].property("kind") != "primary"


def test_it_suggests_retraining_once_when_corrections_have_gathered(window):
    reminder = window.findChild(Retrainer).reminder
    reminder.setInterval(0)

    def correct(number):
        confirm_some(window, number, codes("C50.9"))
        wait_until(lambda: not reminder.isActive())
        calm(window)
        return notices(window)

    assert not correct(retraining.CORRECTIONS_FOR_A_REMINDER - 1)
    assert "Enough corrections" in correct(1)
    assert "Retrain the model" in words(keys(window, "Ctrl+."))
    keys(window, "Esc")
    assert not correct(1)


def test_a_model_is_exported_with_a_reminder_deleted_imported_used_and_rolled_back(
    window, tmp_path
):
    add_model(window.workspace, recorded_model())
    page = run(window, "models")
    assert "The bundled model" in words(page) and not buttons(page, "Delete…")
    keys(window, "Up")
    assert model_versions.SENSITIVE in words(push(window, "Export…"))
    push(window, "Export…")
    pick(window, tmp_path / "ours")
    assert zipfile.is_zipfile(tmp_path / "ours.model")
    push(window, "Delete…")
    push(window, "Delete")
    assert len(page.list.rows) == 1

    push(window, "Import…")
    page = pick(window, tmp_path / "ours.model")
    assert "trained elsewhere" in words(page) and active(window) is None
    push(window, "Switch to this model")
    assert active(window) == "second"
    keys(window, "Ctrl+Z")
    assert active(window) is None and "Now using the bundled model" in notices(window)
    keys(window, "Ctrl+Y")
    push(window, "Roll back")
    assert active(window) is None
    push(window, "Roll back")
    assert "No other model" in notices(window)


def test_a_file_that_is_no_model_is_refused(window, tmp_path):
    (tmp_path / "notes.model").write_text("Not a model")
    run(window, "import_model")
    pick(window, tmp_path / "notes.model")
    assert "not an exported model" in notices(window)


def test_likely_label_mistakes_lead_to_the_worklist(window):
    ids = confirm_some(window, 2)
    dispute = DisputedLabel(str(ids[1]), "site", "C50.4", "C34.1", 0.99)
    add_model(window.workspace, replace(recorded_model(), disputed=(dispute,)))
    run(window, "models")
    push(window, "Review them")
    assert shown(window) is window.desk and listed(window.desk) == [saved(window.desk, ids[1]).file]
