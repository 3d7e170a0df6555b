import pytest

from annotator.domain.reading import Identity
from annotator.domain.worklist import Query
from annotator.store import worklist
from tests.filling import add_reports, suggestion_for
from tests.ui.driving import choose, click, listed, press, settle, wait_until, write

REPORTS = {
    "breast.txt": ("Ductal carcinoma", "C50.4", 0.95, "2024-01-10", 0.1),
    "lung.txt": ("Squamous carcinoma", "C34.1", 0.6, "2023-06-01", 0.2),
    "colon.txt": ("Mucinous adenocarcinoma", "C18.7", 0.8, "2024-07-01", 0.9),
}


@pytest.fixture
def desk(new_window, workspace, add_report):
    for file, (words, site, confidence, date, lesson) in REPORTS.items():
        suggestion = suggestion_for(words, site, confidence=confidence, learning_value=lesson)
        add_report(words, suggestion, file, Identity(date=date))
    return new_window(workspace).desk


def test_the_order_decides_what_comes_next(desk):
    choose(desk.worklist.order, "Least sure")
    assert listed(desk) == ["lung.txt", "colon.txt", "breast.txt"]
    press(desk, "Ctrl+Return")
    assert desk.review.view.file == "colon.txt"
    choose(desk.worklist.order, "Model learns most")
    assert listed(desk) == ["colon.txt", "breast.txt"]


def test_search_and_its_empty_state(desk):
    press(desk, "Ctrl+Return", "Ctrl+Shift+F")
    write("mucinous")
    press(desk, "Return")
    assert (listed(desk), desk.review.view.file) == (["colon.txt"], "colon.txt")
    assert desk.codes.isAncestorOf(desk.window().focusWidget())

    press(desk, "Ctrl+Shift+F")
    write("C50.4")
    settle(desk.window())
    assert desk.worklist.nothing.isVisible()
    click(desk.worklist, "Look in all reports")
    assert listed(desk) == ["breast.txt"]


def test_erasing_a_search_that_found_nothing_leaves_the_keyboard_in_the_box(desk):
    press(desk, "Ctrl+Shift+F", "Q", "Return")
    assert desk.review.view is None
    press(desk, "Ctrl+Shift+F", "Backspace")
    assert desk.review.view and desk.worklist.search.hasFocus()


def test_filters_combine_and_clear(desk):
    filters = desk.worklist.filters
    press(desk, "Shift+F6")
    choose(filters.choices["Sure"], "Up to 90%")
    assert listed(desk) == ["lung.txt", "colon.txt"]
    filters.boxes["date_from"].setFocus()
    write("2024-01-01")
    press(desk, "Return")
    assert listed(desk) == ["colon.txt"]
    click(desk.worklist.clear_button)
    filters.boxes["site"].setFocus()
    write("c34")
    press(desk, "Return")
    assert listed(desk) == ["lung.txt"]
    click(desk.worklist.clear_button)
    choose(filters.choices["Batch"], "1:")
    assert listed(desk) == ["breast.txt"]


def test_states_are_counted_and_coders_filtered(desk):
    press(desk, "Ctrl+Return")
    assert desk.worklist.views.currentText() == "To review  ·  2"
    assert desk.worklist.tally.text() == "1 of 3 confirmed"
    choose(desk.worklist.views, "All reports")
    press(desk, "Shift+F6")
    choose(desk.worklist.filters.choices["Coder"], "first")
    assert listed(desk) == ["breast.txt"]


def test_arrows_open_reports_and_several_can_be_deleted(desk):
    press(desk, "F6", "Down")
    assert desk.review.view.file == "lung.txt"
    press(desk, "Shift+Down", "Ctrl+Shift+Delete")
    assert listed(desk) == ["breast.txt"]
    press(desk, "Ctrl+Z")
    assert len(listed(desk)) == 3


def test_only_the_rows_in_view_are_fetched(new_window, workspace):
    ids = add_reports(workspace, 320)
    desk = new_window(workspace).desk
    model = desk.worklist.model
    assert (model.rowCount(), len(model.positions())) == (320, 100)
    desk.worklist.table.scrollToBottom()
    wait_until(lambda: model.row_at(319))
    assert model.row_at(319).report_id == ids[-1]
    press(desk, "F6", "PgUp")
    bar = desk.worklist.table.verticalScrollBar()
    assert bar.value() < bar.maximum()


def test_select_all_takes_rows_that_were_never_loaded(new_window, workspace, add_report):
    ids = add_reports(workspace, 230)
    desk = new_window(workspace).desk
    press(desk, "F6", "Ctrl+A")
    assert (desk.worklist.selected.text(), desk.worklist.selected_ids()) == ("230 selected", ids)
    late = add_report()
    settle(desk.window())
    shown = desk.worklist.table.selectionModel()
    assert shown.isRowSelected(229) and not shown.isRowSelected(230)
    press(desk, "Ctrl+Shift+Delete")
    assert workspace.run(worklist.ids, Query()) == [late] == desk.worklist.selected_ids()


def test_a_new_filter_drops_the_selection(desk):
    press(desk, "F6", "Ctrl+A", "Ctrl+Shift+F")
    write("ductal")
    press(desk, "Return", "Ctrl+Shift+Delete")
    assert desk.review.workspace.run(worklist.count) == 2


def test_sizes_to_confirm_include_reports_whose_codes_are_done(desk):
    press(desk, "Ctrl+Return", "Shift+F6")
    choose(desk.worklist.filters.choices["Show"], "Sizes to confirm")
    assert len(listed(desk)) == 3


def test_a_finished_list_leads_on_to_the_sizes(desk):
    press(desk, *["Ctrl+Return"] * 3)
    click(desk.idle, "Go through sizes")
    press(desk, "Ctrl+Return")
    assert (desk.panel, listed(desk)) == (desk.sizes, ["lung.txt", "colon.txt"])
    assert desk.worklist.clear_button.text() == "Sizes to confirm"
    assert desk.worklist.tally.text() == "2 with sizes to confirm"
    assert desk.header.state.text() == "Codes confirmed"
    press(desk, "Ctrl+Return", "Ctrl+Return")
    assert desk.idle.title.text() == "No sizes left to confirm"


def test_the_status_filter_and_closing_the_filters(desk, add_report):
    text = "FINDINGS:\nThe colon is normal.\n"
    add_report(text, suggestion_for(text, reportable=False, lesions=[]), "normal.txt")
    press(desk, "Shift+F6")
    choose(desk.worklist.filters.choices["Status"], "NEG")
    assert listed(desk) == ["normal.txt"]
    press(desk, "Shift+F6")
    assert desk.codes.isAncestorOf(desk.window().focusWidget())


def test_a_report_that_arrives_behind_the_last_is_made_ready(desk, add_report):
    press(desk, "Ctrl+Return", "Ctrl+Return")
    upcoming = []
    desk.review.upcoming.connect(upcoming.append)
    late = add_report()
    settle(desk.window())
    assert [view.id for view in upcoming] == [late]


def test_several_deleted_reports_are_restored_at_once(desk):
    press(desk, "F6", "Ctrl+A", "Ctrl+Shift+Delete")
    choose(desk.worklist.views, "Deleted")
    press(desk, "F6", "Ctrl+A", "Ctrl+.")
    assert desk.review.workspace.run(worklist.count) == 3
