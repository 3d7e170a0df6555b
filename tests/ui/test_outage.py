"""The window on a real server, which is stopped under it and started again."""

from contextlib import contextmanager

import pytest

from annotator.domain.fields import Field
from annotator.domain.review import Change, ConnectionLost, Part
from annotator.domain.worklist import State
from annotator.store import review, undo
from annotator.workflows import listing, upkeep
from annotator.workflows.workspace import Workspace
from tests.filling import add_report, codes
from tests.postgres import PASSWORD
from tests.ui.driving import (
    CASE,
    click,
    notices,
    press,
    saved,
    settle,
    suggestion_of_case,
    wait_until,
)
from tests.ui.forms import calm, fill_in, form_of, keys, words


@pytest.fixture
def open_desk(new_window, server, database, monkeypatch):
    monkeypatch.setattr(upkeep, "TICK_SECONDS", 0.05)
    monkeypatch.setattr(listing, "_LONGEST_REST", 0)
    with Workspace.open(database=server.url(database)) as owner:
        for _ in range(3):
            add_report(owner, CASE, suggestion_of_case())
    url = server.url(database, "first")
    return lambda **options: new_window(Workspace.open(database=url, **options)).desk


@contextmanager
def stopped(server):
    server.stop()
    try:
        yield
    finally:
        server.start()


def site_of(labels):
    return labels.tumours[0].values[Field.SITE]


def test_an_outage_is_told_once_and_the_edit_is_saved_after_it(open_desk, server, database):
    desk = open_desk(upkeep=True)
    assert desk.window().windowTitle().startswith(database)
    with stopped(server):
        wait_until(lambda: "not answering" in notices(desk))
        press(desk, "1", "Ctrl+Return")
        assert notices(desk).count("not answering") == 1
        assert (desk.review.view.id, desk.codes.slot.value) == (1, "C50.9")
    wait_until(lambda: not notices(desk) and not desk.review.in_hand.edits)
    assert (site_of(saved(desk).draft), saved(desk).state) == ("C50.9", State.TO_REVIEW)
    press(desk, "Ctrl+Return")
    assert site_of(saved(desk, 1).decisions[Part.CODES].labels) == "C50.9"
    assert desk.review.view.id == 2


def test_moving_on_after_an_outage_saves_the_edit_first(open_desk, server):
    desk = open_desk()
    with stopped(server):
        press(desk, "1")
    desk.review.open(3)
    settle(desk.window())
    assert (desk.review.view.id, site_of(saved(desk, 1).draft)) == (3, "C50.9")


def test_a_decision_made_elsewhere_during_an_outage_stands(open_desk, server, database):
    desk = open_desk()
    with stopped(server):
        press(desk, "1", "Ctrl+Return")
    with Workspace.open(database=server.url(database, "second")) as other:
        other.run(review.confirm_codes, 1, codes("C50.1"))
    click(desk.window().notices, "Try again")
    assert "second confirmed" in notices(desk)
    assert saved(desk).decisions[Part.CODES].coder == "second"


def test_closing_during_an_outage_asks_first(open_desk, server):
    window = open_desk().window()
    with stopped(server):
        press(window, "1")
        assert not window.close() and "not saved yet" in words(form_of(window))
        form_of(window).go.click()
        assert not window.isVisible()


def test_trying_again_does_not_repeat_what_was_saved(open_desk, monkeypatch):
    desk = open_desk()
    press(desk, "Ctrl+Return", "Ctrl+Return")
    workspace, real = desk.review.workspace, desk.review.workspace.run

    def cut_off(*_arguments, **_options):
        raise ConnectionLost("The server did not answer.")

    def until_undone(operation, *arguments, **options):
        if operation is undo.undo:
            monkeypatch.setattr(workspace, "run", cut_off)
        return real(operation, *arguments, **options)

    monkeypatch.setattr(workspace, "run", until_undone)
    press(desk, "Ctrl+Z")
    monkeypatch.setattr(workspace, "run", real)
    click(desk.window().notices, "Try again")
    assert [saved(desk, report).state for report in (1, 2)] == [State.CONFIRMED, State.TO_REVIEW]


def test_a_start_without_the_password_just_asks_for_it(new_window, server, database):
    address = server.url(database, "first").replace(f":{PASSWORD}", "") + "?sslcrldir=/none"
    window = new_window()
    window.open_workspace(None, database=address)
    calm(window)
    assert form_of(window).address.text() == address and not form_of(window).error.isVisible()
    fill_in(window, Password=PASSWORD)
    keys(window, "Return")
    assert window.workspace.coder == "first"


def test_a_slow_list_waits_only_for_the_changes_of_others(open_desk, monkeypatch):
    desk = open_desk()
    monkeypatch.setattr(listing, "_LONGEST_REST", 1000)
    monkeypatch.setattr(listing, "_RESTS_A_LISTING", 1e9)
    desk.worklist.reload()
    settle(desk.window())
    desk.review.workspace.store.announce(Change("Flag", elsewhere=True))
    wait_until(lambda: not desk.worklist.settled)
    press(desk, "Ctrl+Return")
    assert desk.worklist.counts[State.CONFIRMED] == 1
