"""What only a shared database does."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from annotator.cli import workspace as commands
from annotator.domain.errors import AnnotatorError
from annotator.domain.review import Conflict, ConnectionLost
from annotator.domain.worklist import Query, State
from annotator.store import claims, history, review, tally, undo, views, worklist
from annotator.store.transaction import read_only
from annotator.workflows import safekeeping
from annotator.workflows.listing import list_reports
from annotator.workflows.results import audit_trail, patient_results
from annotator.workflows.workspace import Workspace
from tests.filling import add_report, add_reports, codes
from tests.postgres import PASSWORD
from tests.store.test_models import add_model

CODERS = ("first", "second", "third")


def test_the_coder_is_the_login_and_the_server_refuses_another_name(server, database):
    with Workspace.open(database=server.url(database, "first"), coder="second") as workspace:
        report_id = add_report(workspace)
        assert workspace.run(history.of_report, report_id)[0].coder == "first"
        with pytest.raises(AnnotatorError):
            workspace.set_coder("second")
        workspace.store.coder = "second"
        with pytest.raises(AnnotatorError, match="not allowed"):
            workspace.run(review.confirm_codes, report_id, codes())
        with pytest.raises(AnnotatorError, match="owner"):
            safekeeping.purge_patient(workspace, workspace.run(views.report, report_id).patient_id)
    assert server.sql("DELETE FROM events", database=database, user="first") == 0


def test_a_failed_login_gives_the_cause_and_never_the_password(server, database):
    address = server.url(database, "first").replace(f":{PASSWORD}", "")
    with pytest.raises(AnnotatorError, match="password authentication failed") as refusal:
        Workspace.open(database=address, password="not-the-password")
    assert "not-the-password" not in str(refusal.value)
    Workspace.open(database=address, password=PASSWORD).close()
    with pytest.raises(AnnotatorError, match="postgresql://"):
        Workspace.open(database="registry on the server")


def test_a_lost_connection_says_so_and_the_same_call_then_works(server, database):
    with Workspace.open(database=server.url(database, "first")) as workspace:
        view = workspace.run(views.report, add_report(workspace))
        server.stop()
        try:
            with pytest.raises(ConnectionLost):
                workspace.run(review.confirm_codes, view.id, view.shown, view.seen)
        finally:
            server.start()
        workspace.run(review.confirm_codes, view.id, view.shown, view.seen)
        assert workspace.run(views.report, view.id).state is State.CONFIRMED


def test_coders_at_once_neither_lose_nor_double_a_decision(open_as):
    ids = add_reports(open_as("owner"), 45)

    def work(workspace):
        done = []
        while report_id := workspace.run(worklist.next_report):
            view = workspace.run(views.report, report_id)
            workspace.run(review.confirm_codes, report_id, view.shown, view.seen)
            done.append(report_id)
        return done

    with ThreadPoolExecutor() as pool:
        assert sorted(sum(pool.map(work, list(map(open_as, CODERS))), [])) == ids


def test_of_simultaneous_confirmations_exactly_one_stands(open_as):
    workspaces = list(map(open_as, CODERS))
    for report_id in add_reports(workspaces[0], 5):
        futures = [w.submit(review.confirm_codes, report_id, codes()) for w in workspaces]
        errors = [type(future.exception()) for future in futures]
        assert (errors.count(type(None)), errors.count(Conflict)) == (1, 2)


def test_the_tally_follows_every_change(open_as):
    workspace = open_as("owner")
    ids = add_reports(workspace, 5)
    workspace.run(review.confirm_codes, ids[0], codes())
    workspace.run(tally.fold)
    workspace.run(review.flag, ids[1])
    workspace.run(review.flag, ids[2])
    workspace.run(undo.undo)
    safekeeping.purge_patient(workspace, workspace.run(views.report, ids[3]).patient_id)
    counted = {state: n for state, n in workspace.run(worklist.counts).items() if n}
    assert counted == {State.TO_REVIEW: 2, State.FLAGGED: 1, State.CONFIRMED: 1}
    assert workspace.run(worklist.count, Query((State.FLAGGED, State.CONFIRMED))) == 2


def test_a_slow_search_does_not_hold_up_a_decision(server, database):
    with Workspace.open(database=server.url(database, "first")) as workspace:
        report_id, searching, signed = add_report(workspace), threading.Event(), threading.Event()
        slow = read_only(lambda _tx: (searching.set(), signed.wait(30))[1])
        with ThreadPoolExecutor() as pool:
            search = pool.submit(workspace.run, slow)
            searching.wait()
            workspace.run(review.confirm_codes, report_id, codes())
            signed.set()
        assert search.result()


def test_only_a_shared_list_rests_before_it_is_made_again(workspace):
    assert (list_reports(workspace, Query()).rest > 0) == workspace.shared


def test_one_pc_at_a_time_refreshes_the_suggestions(server, database):
    with (
        Workspace.open(database=server.url(database, "first")) as first,
        Workspace.open(database=server.url(database, "second")) as second,
    ):
        with (
            claims.turn_to_refresh(first.store.engine) as ours,
            claims.turn_to_refresh(second.store.engine) as theirs,
        ):
            assert (ours, theirs) == (True, False)
        with claims.turn_to_refresh(second.store.engine) as theirs:
            assert theirs


def everything(workspace):
    return list(patient_results(workspace, text=True)), list(audit_trail(workspace))


def test_a_workspace_moves_to_the_server_whole_and_back_by_backup(
    server, workspace_folder, tmp_path
):
    url = server.url(name := server.new_database())
    with Workspace.open(workspace_folder, coder="first") as local:
        ids = add_reports(local, 4)
        local.run(review.confirm_codes, ids[0], codes())
        add_model(local, "one", trained_on=ids[:1])
        safekeeping.move_to_database(local, url)
        expected = everything(local)
        with pytest.raises(AnnotatorError, match="already holds"):
            safekeeping.move_to_database(local, url)
    with Workspace.open(database=server.url(name, "first"), create=False) as shared:
        assert everything(shared) == expected
        safekeeping.backup(shared, tmp_path / "copy")
        assert shared.run(undo.undo).report_id == ids[0]
        assert add_report(shared) == ids[-1] + 1
        assert shared.run(worklist.count, Query(text="diagnosis")) == 5
        assert shared.run(worklist.count) == 5
    safekeeping.restore(tmp_path / "copy", tmp_path / "restored")
    with Workspace.open(tmp_path / "restored") as restored:
        assert everything(restored) == expected


def test_move_asks_for_the_password_at_a_terminal(server, workspace_folder, monkeypatch):
    address = server.url(name := server.new_database()).replace(f":{PASSWORD}", "")
    with pytest.raises(AnnotatorError, match="PGPASSWORD"):
        commands.move(address, workspace_folder)
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("typer.prompt", lambda *_, **__: PASSWORD)
    commands.move(address, workspace_folder)
    Workspace.open(database=server.url(name), create=False).close()
