import pytest
from PySide6.QtWidgets import QApplication

from annotator.domain.colorectal import Lesion, LesionHistology, Quote, Status
from annotator.domain.reading import Identity
from annotator.domain.worklist import Query
from annotator.store import views
from annotator.workflows.workspace import Workspace
from tests.filling import BREAST, suggestion_for
from tests.ui.driving import choose, click, command, notices, press, saved, settle, write

POLYP = "FINDINGS:\nAscending colon:\nTubular adenoma, 6 mm.\n"


@pytest.fixture
def polyp(new_window, workspace, add_report):
    quote = Quote(POLYP.index("Tubular"), POLYP.index(", 6"), 0)
    lesion = Lesion("ascending colon", 6, LesionHistology.TUBULAR, evidence=(quote,))
    suggestion = suggestion_for(POLYP, reportable=False, lesions=[lesion])
    add_report(POLYP, suggestion, patient="A", identity=Identity(date="2024-03-01"))
    desk = new_window(workspace).desk
    press(desk, "Ctrl+3")
    return desk


@pytest.fixture
def breast(new_window, workspace, add_report):
    for file, date, site in (
        ("late.txt", "2024-05-02", "C50.4"),
        ("early.txt", "2024-03-01", "C34.1"),
    ):
        suggestion = suggestion_for(BREAST, site)
        add_report(BREAST, suggestion, file, Identity(date=date), patient="A")
    add_report(BREAST, file="other.txt", identity=Identity(name="Rowan Ash"))
    desk = new_window(workspace).desk
    press(desk, "Ctrl+3")
    return desk


def column(table, number):
    return [table.item(row, number).text() for row in range(table.rowCount())]


def test_editing_a_lesion_changes_the_status_which_is_signed_on_its_own(polyp):
    episode = polyp.patient.episode
    assert episode.chosen is Status.NAA
    press(polyp, "Tab", "Right")
    write("12")
    press(polyp, "Return")
    assert episode.reason.text() == "AA: tubular adenoma, 12 mm, ascending colon"
    assert "index" in episode.table.item(0, 6).text()

    press(polyp, "Ctrl+Return")
    decision = saved(polyp).episode.decision
    assert (decision.status, decision.lesions[0].mm) == (Status.AA, 12)
    assert saved(polyp).state == "to review"
    assert polyp.panel is polyp.codes
    assert "confirmed by first" in polyp.codes.status.standing.text()


def test_a_list_of_statuses_is_worked_through(polyp, add_report):
    other = add_report(POLYP, suggestion_for(POLYP, reportable=False, lesions=[]), patient="B")
    polyp.window().show_query(Query(status_confirmed=False))
    settle(polyp.window())
    press(polyp, "Ctrl+Return")
    assert (polyp.review.view.id, polyp.panel) == (other, polyp.patient)


def test_a_histology_is_chosen_by_keyboard_and_a_bad_size_is_refused(polyp):
    press(polyp, "Tab", "Right")
    write("big")
    press(polyp, "Return")
    assert notices(polyp) and column(polyp.patient.episode.table, 1) == ["6"]
    press(polyp, "Right", "Return")
    write("vil")
    press(polyp, "Return")
    assert saved(polyp).episode.lesions[0].histology is LesionHistology.VILLOUS


def test_rows_are_added_and_removed_and_the_status_overruled(polyp):
    click(polyp.patient, "Add a lesion")
    assert len(saved(polyp).episode.lesions) == 2
    click(polyp.patient, "Remove")
    choose(polyp.patient.episode.status, "CRC")
    press(polyp, "Ctrl+Return")
    assert saved(polyp).episode.decision.status is Status.CRC


def test_a_new_report_asks_for_a_recheck(polyp, add_report):
    press(polyp, "Ctrl+Shift+Return")
    suggestion = suggestion_for(POLYP, reportable=False, lesions=[])
    add_report(POLYP, suggestion, patient="A", identity=Identity(date="2024-03-05"))
    settle(polyp.window())
    assert "recheck" in polyp.patient.episode.standing.text()

    command(polyp, "move_episode")
    press(polyp, "Return")
    assert len(polyp.patient.patient.episodes) == 2


def test_reports_are_in_date_order_and_open_from_the_list(breast):
    assert column(breast.patient.reports, 1) == ["early.txt", "late.txt"]
    press(breast, "Up", "Return")
    assert breast.review.view.file == "early.txt"


def test_two_reports_tumours_are_linked_as_one(breast, workspace):
    breast.patient.tumours.selectAll()
    click(breast.patient, "Link as one tumour")
    assert len(workspace.run(views.patient, breast.review.view.patient_id).primaries) == 1
    assert breast.patient.tumour_count.text() == "1 tumour in 2 reports"
    breast.patient.tumours.selectRow(0)
    click(breast.patient, "Count apart")
    assert len(breast.patient.patient.primaries) == 2


def test_the_status_takes_the_keyboard_whatever_had_it_for_the_last_patient(breast, add_report):
    assert breast.patient.reports.hasFocus()
    press(breast, "Ctrl+1")
    suggestion = suggestion_for(POLYP, reportable=False, lesions=[])
    breast.review.open(add_report(POLYP, suggestion, patient="B"))
    settle(breast.window())
    press(breast, "Ctrl+3")
    assert breast.patient.episode.status.hasFocus()


def test_a_report_is_moved_to_another_patient(breast):
    click(breast.patient, "Move to another patient…")
    write("Rowan")
    settle(breast.window())
    press(breast, "Return")
    assert sorted(column(breast.patient.reports, 1)) == ["late.txt", "other.txt"]


def test_any_report_can_be_given_a_status(breast):
    click(breast.patient, "Give this report a colorectal status")
    press(breast, "Ctrl+Return")
    assert saved(breast).episode.decision.status is Status.NEG


def test_the_identity_is_edited_and_a_bad_date_refused(desk):
    press(desk, "Ctrl+I")
    write("<i>Rowan</i> & Ash\t31 Smarch")
    press(desk, "Return")
    assert desk.window().prompt.error.isVisible()
    QApplication.focusWidget().setText("1961-04-30")
    press(desk, "Return")
    assert saved(desk).identity == Identity("<i>Rowan</i> & Ash", "1961-04-30")
    assert desk.header.name.text() == "<i>Rowan</i> & Ash"


def test_a_chosen_status_and_a_half_typed_cell_wait_as_a_draft(polyp, add_report, new_window):
    first, folder = polyp.review.view.id, polyp.review.workspace.folder
    add_report(BREAST)
    press(polyp, "Down", "Tab")
    write("caecum")
    press(polyp, "Ctrl+Down")
    assert polyp.review.view.id != first
    polyp.window().close()

    desk = new_window(Workspace.open(folder, coder="first")).desk
    assert "edited, not yet confirmed" in desk.codes.status.standing.text()
    press(desk, "Ctrl+3")
    episode = desk.patient.episode
    assert (episode.chosen, column(episode.table, 0)) == (Status.AA, ["caecum"])
    assert saved(desk).episode.decision is None
    press(desk, "Ctrl+Z", "Ctrl+Z")
    assert (episode.chosen, column(episode.table, 0)) == (Status.NAA, ["ascending colon"])


def test_a_chosen_status_gives_way_when_the_table_says_something_new(polyp):
    choose(polyp.patient.episode.status, "NEG")
    press(polyp, "Tab", "Right")
    write("12")
    press(polyp, "Return")
    assert polyp.patient.episode.chosen is Status.AA
