"""Other coders, blind coding and failures."""

import pytest
from PySide6.QtWidgets import QLabel, QWidget

from annotator.domain.errors import AnnotatorError
from annotator.domain.fields import Field
from annotator.domain.review import ConnectionLost, Part
from annotator.store import blind, history, review
from annotator.workflows.workspace import Workspace
from tests.filling import codes
from tests.ui.driving import banners, click, notices, press, saved, settle, write


@pytest.fixture
def other(workspace_folder, desk):
    with Workspace.open(workspace_folder, coder="second") as opened:
        yield opened


@pytest.mark.parametrize("edits", [(), ("1",)])
def test_another_coders_decision_is_never_overwritten_unseen(desk, other, edits):
    report = desk.review.view.id
    other.run(review.confirm_codes, report, codes("C50.1"))
    press(desk, *edits, "Ctrl+Return")
    assert "second confirmed" in notices(desk)
    assert (desk.review.view.id, saved(desk).decisions[Part.CODES].coder) == (report, "second")
    assert "second" in desk.codes.standing.text()

    press(desk, "Ctrl+Return")
    assert saved(desk, report).decisions[Part.CODES].coder == "first"


def test_a_change_elsewhere_is_offered_and_not_sprung(desk, other, workspace):
    before = workspace.run(history.last_event)
    other.run(review.confirm_codes, desk.review.view.id, codes("C50.1"))
    workspace.store.announce(workspace.run(history.changes_elsewhere, before)[1])
    settle(desk.window())
    assert desk.codes.slot.value == "C50.4"
    press(desk, "Ctrl+.")
    assert desk.codes.slot.value == "C50.1"


def fail_once(monkeypatch, workspace, error):
    real = workspace.run

    def run(operation, *arguments, **options):
        if operation is review.save_draft:
            monkeypatch.setattr(workspace, "run", real)
            raise error
        return real(operation, *arguments, **options)

    monkeypatch.setattr(workspace, "run", run)


def test_an_edit_outlasts_a_lost_connection(desk, workspace, monkeypatch):
    fail_once(monkeypatch, workspace, ConnectionLost("The server did not answer."))
    press(desk, "1")
    assert "did not answer" in notices(desk)
    assert (desk.codes.slot.value, saved(desk).draft) == ("C50.9", None)
    click(desk.window().notices, "Try again")
    assert saved(desk).draft.tumours[0].values[Field.SITE] == "C50.9"
    assert not notices(desk)


def test_an_edit_that_cannot_be_saved_leaves_the_screen(desk, workspace, monkeypatch):
    fail_once(monkeypatch, workspace, AnnotatorError("The disk is full."))
    press(desk, "1")
    assert "disk is full" in notices(desk)
    assert desk.codes.slot.value == "C50.4"


def test_a_fault_quotes_no_patient(desk, workspace, monkeypatch, caplog):
    secret = "-".join(["Rowan", "Ash"])
    fail_once(monkeypatch, workspace, ValueError(secret))
    press(desk, "1")
    assert "ValueError" in notices(desk)
    assert secret not in notices(desk) + caplog.text


def test_blind_coding_shows_nothing_suggested(desk, workspace):
    workspace.run(blind.start_sample, 3)
    settle(desk.window())
    assert "Blind coding" in banners(desk)
    for keys in ("Ctrl+2", "Ctrl+3", "Ctrl+4", "Ctrl+1"):
        press(desk, keys)
        shown = [label.text() for label in desk.findChildren(QLabel) if label.isVisible()]
        shown += [w.accessibleName() for w in desk.findChildren(QWidget) if w.isVisible()]
        assert "C50.4" not in " ".join(shown) and not desk.viewer.marks
    assert not desk.window().action["shade"].isEnabled()

    report = desk.review.view.id
    write("C50.1")
    press(desk, "Return", "Ctrl+Return")
    assert saved(desk, report).decisions[Part.CODES].labels.tumours[0].values[Field.SITE] == "C50.1"
