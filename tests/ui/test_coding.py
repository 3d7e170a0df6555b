import pytest
from msgspec.structs import replace
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from annotator.domain.fields import Field
from annotator.domain.review import Part
from annotator.domain.suggestion import Suggested, TumourSuggestion
from annotator.domain.worklist import Query, State
from annotator.store import worklist
from annotator.ui.codes.slots import REPORTABILITY, Place
from annotator.ui.painting import whole_words
from annotator.workflows.workspace import Workspace
from tests.filling import span_of
from tests.ui.driving import (
    CASE,
    banners,
    click,
    command,
    drag_over,
    notices,
    press,
    saved,
    settle,
    suggestion_of_case,
    write,
)


def values(view, position=0):
    return view.shown.tumours[position].values


def test_a_correct_report_takes_one_key(desk):
    first = desk.review.view
    assert desk.viewer.is_in_view(span_of(CASE, "FINAL DIAGNOSIS"))
    spoken = QApplication.focusWidget().accessibleName()
    assert "Site: C50.4" in spoken and "outer quadrant" in spoken and "96%" in spoken

    press(desk, "Ctrl+Return")

    decided = saved(desk, first.id)
    assert decided.decisions[Part.CODES].coder == "first"
    assert values(decided)[Field.SITE] == "C50.4"
    assert Part.SIZES not in decided.decisions
    assert desk.review.view.file == "case-2.txt"


def test_the_last_confirmation_leaves_a_finished_desk_and_undo_reopens_it(desk):
    press(desk, "Ctrl+Return", "Ctrl+Return", "Ctrl+Return")
    assert desk.review.view is None
    assert desk.idle.title.text() == "All reviewed"

    press(desk, "Ctrl+Z")
    assert (desk.review.view.file, desk.review.view.state) == ("case-3.txt", State.TO_REVIEW)
    press(desk, "Ctrl+Y")
    assert desk.review.view.state is State.CONFIRMED


def test_a_held_or_bounced_key_confirms_one_report(desk, workspace):
    press(desk, "Ctrl+Return", "Ctrl+Return", wait=False)
    settle(desk.window())
    assert not desk.window().action["confirm"].autoRepeat()
    held = QKeyEvent(
        QEvent.Type.KeyPress, Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier, "", True
    )
    QApplication.sendEvent(QApplication.focusWidget(), held)
    settle(desk.window())
    assert workspace.run(worklist.count, Query((State.CONFIRMED,))) == 1


def test_number_keys_take_an_alternative_and_zero_goes_back(desk):
    assert desk.codes.slot.options[0].note.endswith("DIAGNOSIS: Left breast")
    press(desk, "1")
    assert saved(desk).shown.tumours[0].evidence[Field.SITE] == (span_of(CASE, "Left breast"),)
    press(desk, "2")
    assert values(saved(desk))[Field.SITE] == "C50.8"
    assert Field.SITE not in saved(desk).shown.tumours[0].evidence
    assert saved(desk).state is State.TO_REVIEW
    assert "Changed from the suggested C50.4" in desk.codes.details.reason.text()

    press(desk, "0")
    assert saved(desk).draft is None


def test_a_digit_is_the_grade_itself_and_the_registry_grade_follows(desk):
    press(desk, "Down", "Down", "Right", "3")
    assert values(saved(desk))[Field.GRADE] == "3"
    assert values(saved(desk))[Field.REGISTRY_GRADE] == "3"
    press(desk, "Delete")
    assert values(saved(desk))[Field.GRADE] is None


def test_the_picker_finds_a_code_by_a_typo_or_a_number(desk):
    press(desk, "Down")
    write("invasive lobluar")
    press(desk, "Return")
    assert values(saved(desk))[Field.HISTOLOGY] == "8520/3"
    write("8522/3")
    press(desk, "Return")
    assert values(saved(desk))[Field.HISTOLOGY] == "8522/3"


def test_confirming_in_the_picker_signs_nothing(desk):
    write("C50.1")
    press(desk, "Ctrl+Return")
    assert values(saved(desk))[Field.SITE] == "C50.1"
    assert (desk.review.view.file, saved(desk).decisions) == ("case-1.txt", {})


def test_the_picker_closes_when_its_field_goes(desk):
    write("lung")
    press(desk, "Ctrl+N")
    assert not desk.codes.picker.isVisible()
    assert QApplication.focusWidget() is desk.codes.cells[REPORTABILITY]


def test_a_typed_size_may_have_a_unit_and_nonsense_is_refused(desk):
    desk.codes.move_to(Place(0, Field.TUMOR_SIZE))
    write("2,5 cm")
    press(desk, "Return")
    assert values(saved(desk))[Field.TUMOR_SIZE] == "25"
    write("7 furlongs")
    press(desk, "Return")
    assert desk.codes.picker.isVisible()
    press(desk, "Esc", "B")
    assert values(saved(desk))[Field.TUMOR_SIZE] == "4"


def test_focus_and_evidence_lead_to_each_other(desk):
    far = span_of(CASE, "upper outer quadrant")
    assert not desk.viewer.is_in_view(far)
    press(desk, "Space")
    assert desk.viewer.is_in_view(far)

    press(desk, "Down")
    assert desk.viewer.is_in_view(span_of(CASE, "Invasive ductal"))
    press(desk, "Down")
    assert "carcinoma of the right breast" in desk.codes.details.against.accessibleName()

    point = desk.viewer.scan.rects_of(span_of(CASE, "grade 2"))[0].center().toPoint()
    QTest.mouseClick(desk.viewer.scan.viewport(), Qt.MouseButton.LeftButton, pos=point)
    assert QApplication.focusWidget() is desk.codes.cells[Place(0, Field.GRADE)]


def test_selected_words_become_evidence_and_offer_their_code(desk):
    press(desk, "Down")
    drag_over(desk, "lobular carcinoma.")
    press(desk, "Ctrl+U", "Return")
    tumour = saved(desk).shown.tumours[0]
    assert tumour.values[Field.HISTOLOGY] == "8520/3"
    assert tumour.evidence[Field.HISTOLOGY] == (span_of(CASE, "lobular carcinoma."),)


def test_a_doubtful_field_takes_the_keyboard(new_window, workspace, add_report):
    fields = dict(suggestion_of_case().tumours[0].fields)
    fields[Field.GRADE] = replace(fields[Field.GRADE], confidence=0.55)
    add_report(CASE, suggestion_of_case(tumours=(TumourSuggestion(fields),), assumed_year=2026))
    desk = new_window(workspace).desk
    assert "Grade: 2" in QApplication.focusWidget().accessibleName()
    assert "doubtful" in QApplication.focusWidget().accessibleName()
    assert "2026 is assumed" in desk.codes.summary.text()
    press(desk, "End", "Ctrl+Space")
    assert desk.codes.place == Place(0, Field.GRADE)


def test_checks_warn_and_do_not_block(desk):
    press(desk, "Down", "Down", "0")
    assert "paired" in desk.codes.details.warning.text()
    press(desk, "Ctrl+Shift+Return")
    assert saved(desk).state is State.CONFIRMED
    assert "Confirmed by first" in desk.codes.standing.text()


def test_tumours_are_added_and_removed(desk):
    press(desk, "Ctrl+T")
    write("C34.1")
    press(desk, "Return")
    assert values(saved(desk), 1)[Field.SITE] == "C34.1"

    click(desk.codes, "Remove tumour 1")
    assert [t.values[Field.SITE] for t in saved(desk).shown.tumours] == ["C34.1"]
    press(desk, "Ctrl+Z")
    assert len(desk.review.labels.tumours) == 2


def test_a_tumour_below_the_fold_is_shown_before_it_is_signed(new_window, workspace, add_report):
    report = add_report(CASE, suggestion_of_case(tumours=suggestion_of_case().tumours * 3))
    desk = new_window(workspace).desk
    press(desk, "Ctrl+Return")
    assert saved(desk, report).decisions == {}
    assert "more below" in notices(desk)
    press(desk, "Ctrl+Return")
    assert len(saved(desk, report).decisions[Part.CODES].labels.tumours) == 3


def test_two_tumours_fit_a_small_screen(new_window, workspace, add_report):
    report = add_report(CASE, suggestion_of_case(tumours=suggestion_of_case().tumours * 2))
    desk = new_window(workspace).desk
    assert not any(cell.visibleRegion().isEmpty() for cell in desk.codes.cells.values())
    press(desk, "Ctrl+Return")
    assert saved(desk, report).state is State.CONFIRMED


def test_the_side_follows_the_site(desk):
    write("C54.1")
    press(desk, "Return")
    assert values(saved(desk))[Field.LATERALITY] == "0"
    press(desk, "0")
    assert saved(desk).draft is None


def test_not_reportable_clears_the_tumour_and_can_be_taken_back(desk):
    press(desk, "Ctrl+N")
    assert (saved(desk).shown.reportable, saved(desk).shown.tumours) == (False, ())
    assert desk.codes.place == REPORTABILITY
    press(desk, "1")
    assert saved(desk).draft is None


def test_a_value_can_be_from_another_source(desk):
    press(desk, "Ctrl+H", "Ctrl+Shift+Return")
    assert saved(desk).decisions[Part.CODES].labels.tumours[0].from_other_source == {Field.SITE}
    assert "another source" in QApplication.focusWidget().accessibleName()


def test_flag_skip_and_back(desk):
    press(desk, "Ctrl+G")
    write("<b>Ask</b> the lab")
    press(desk, "Return")
    assert desk.review.view.file == "case-2.txt"
    press(desk, "Ctrl+Down")
    assert desk.review.view.file == "case-3.txt"
    press(desk, "Ctrl+B", "Ctrl+B")
    assert desk.review.view.state is State.FLAGGED
    assert "<b>Ask</b> the lab" in banners(desk)
    press(desk, "Ctrl+Shift+G")
    assert saved(desk).state is State.TO_REVIEW


def test_a_draft_and_its_undo_survive_a_restart(desk, new_window, workspace_folder):
    press(desk, "1", wait=False)
    desk.window().close()

    desk = new_window(Workspace.open(workspace_folder, coder="first")).desk
    assert values(desk.review.view)[Field.SITE] == "C50.9"
    assert "not yet confirmed" in desk.codes.standing.text()
    press(desk, "Ctrl+Z")
    assert values(desk.review.view)[Field.SITE] == "C50.4"


def test_the_history_says_who_changed_what_from_which_suggestion(desk):
    press(desk, "1", "Ctrl+Shift+Return", "Ctrl+4")
    latest, edit, _ = (card.accessibleName() for card in desk.history.cards)
    assert edit.splitlines()[2:] == ["Site: C50.4 → C50.9"]
    assert "Confirm codes" in latest and "first" in latest
    assert "C50.9 (suggested: C50.4)" in latest
    press(desk, "Ctrl+1")
    command(desk, "withdraw")
    assert saved(desk).state is State.TO_REVIEW


def test_a_report_without_suggestions_is_coded_by_hand(new_window, workspace, add_report):
    report = add_report(CASE, suggestion=False)
    desk = new_window(workspace).desk
    press(desk, "Ctrl+Return")
    assert "Give the codes first" in notices(desk)
    write("c504")
    press(desk, "Return", "Down")
    write("8500")
    press(desk, "Return", "Ctrl+Return")
    labels = saved(desk, report).decisions[Part.CODES].labels
    assert labels.reportable is True
    assert labels.tumours[0].values[Field.HISTOLOGY] == "8500/3"


@pytest.mark.parametrize(
    "keys, expected",
    [
        ("Alt+T 1 M I Return", {Field.PT: "pT1mi"}),
        ("Alt+N 2 A Return", {Field.PN: "pN2a"}),
        ("Alt+M 1 Return", {Field.PM: "pM1"}),
        ("Alt+X 1 2 Return", {Field.NODES_EXAMINED: "12"}),
        ("Alt+P 3 / 9 Return", {Field.NODES_POSITIVE: "3", Field.NODES_EXAMINED: "9"}),
        ("Alt+Z 2 2 Return", {Field.TUMOR_SIZE: "22"}),
        ("Alt+A B", {Field.DIAGNOSIS_DATE: "2024-03-20"}),
    ],
)
def test_any_field_is_corrected_in_five_keys(new_window, workspace, add_report, keys, expected):
    add_report(f"{CASE}Collected 18 March 2024, reported 20 March 2024.", suggestion_of_case())
    desk = new_window(workspace).desk
    press(desk, *keys.split())
    assert values(saved(desk)).items() >= expected.items()


def test_the_next_doubt_includes_an_unsure_node_count(new_window, workspace, add_report):
    fields = suggestion_of_case().tumours[0].fields | {Field.NODES_POSITIVE: Suggested("6", 0.6)}
    add_report(CASE, suggestion_of_case(tumours=(TumourSuggestion(fields),)))
    desk = new_window(workspace).desk
    assert desk.codes.place.field is Field.SITE
    press(desk, "Ctrl+Space")
    assert desk.codes.place.field is Field.NODES_POSITIVE


def test_evidence_that_is_off_the_screen_is_quoted(desk):
    elsewhere = desk.codes.details.elsewhere
    assert not elsewhere.passages
    press(desk, "PgDown", "PgDown")
    assert "measuring 1.8 cm in all" in elsewhere.accessibleName()
    assert [aside.lead for aside in elsewhere.passages] == ["Side", "Grade", "Size", "Histology"]
    press(desk, "F4")
    assert not elsewhere.passages
    press(desk, "PgDown", "PgDown")
    assert elsewhere.passages


def test_a_stage_and_a_node_count_off_the_screen_and_a_contradiction_are_quoted(
    new_window, workspace, add_report
):
    text = f"{CASE}Axilla: 2 nodes, negative.\nStage pT1c, N0.\n"

    def at(*phrases):
        return tuple(span_of(text, phrase) for phrase in phrases)

    fields = suggestion_of_case().tumours[0].fields | {
        Field.HISTOLOGY: Suggested("8500/3", 0.95, at("ductal"), against=at("lobular carcinoma")),
        Field.PT: Suggested("pT1c", 0.9, at("pT1c")),
        Field.PN: Suggested("pN0", 0.9, at("N0")),
        Field.NODES_EXAMINED: Suggested("3", 0.9, at("lumpectomy", "2 nodes")),
    }
    add_report(text, suggestion_of_case(tumours=(TumourSuggestion(fields),)))
    asides = new_window(workspace).desk.codes.details.elsewhere.passages
    assert [(aside.lead, aside.span.quote(text), aside.note) for aside in asides] == [
        ("Histology", "lobular carcinoma", "against"),
        ("Nodes", "2 nodes", "2/2"),
        ("Stage", "pT1c, N0", ""),
    ]


def test_context_is_shortened_between_words(qapp):
    font, text = qapp.font(), "a mass of 12.5 cm in all"
    for room in range(0, 200, 5):
        for keep_end in (True, False):
            assert set(whole_words(text, font, room, keep_end).split()) <= {*text.split(), "…"}
    assert whole_words(text, font, 500) == text


def test_a_full_stop_and_a_digit_choose_another_part_of_the_organ(desk):
    assert "Left breast, 2 o'clock: upper outer" in desk.codes.details.reason.text()
    press(desk, ".", "2", "Return")
    assert values(saved(desk))[Field.SITE] == "C50.2"


def test_a_typed_size_that_the_report_gives_shows_where_it_came_from(desk):
    press(desk, "Alt+Z", "4", "Return")
    assert saved(desk).shown.tumours[0].evidence[Field.TUMOR_SIZE] == (span_of(CASE, "4 mm"),)


def test_the_history_quotes_a_size_and_tells_of_another_source(desk):
    press(desk, "Ctrl+H", "Ctrl+2", "Delete", "Ctrl+4")
    size, source, _ = (card.accessibleName().splitlines()[2:] for card in desk.history.cards)
    assert size == ["Lesion sizes: 18 mm (“1.8 cm”) → none"]
    assert source == ["Site source: not this report"]


def test_a_run_of_accepted_sizes_is_one_step_of_the_history(desk):
    press(desk, "Ctrl+2", "Return", "Return", "Ctrl+4")
    checked, _ = (card.accessibleName() for card in desk.history.cards)
    assert "No value changed" in checked


def test_undo_works_when_the_window_opens_on_a_finished_list(desk, new_window):
    folder = desk.review.workspace.folder
    press(desk, *["Ctrl+Return"] * 3)
    desk.window().close()
    desk = new_window(Workspace.open(folder, coder="first")).desk
    press(desk, "Ctrl+Z")
    assert desk.review.view.file == "case-3.txt"
