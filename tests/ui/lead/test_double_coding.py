from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from annotator.domain.fields import Field
from annotator.domain.labels import Labels
from annotator.domain.review import Origin, Part
from annotator.domain.worklist import Query, State
from annotator.store import blind, worklist
from tests.filling import codes
from tests.ui.driving import notices, saved, write
from tests.ui.forms import calm, cells, confirm_as, fill_in, form_of, keys, push, run, words


def code_twice(window, report_id, one, other, sizes=(None, None)):
    window.workspace.run(blind.start_sample, 1, Query(report_ids=(report_id,)))
    for coder, labels, marked in zip(("ann", "bob"), (one, other), sizes):
        confirm_as(window.workspace, coder, report_id, labels, marked)
    calm(window)


def final(desk, report_id):
    return saved(desk, report_id).decisions[Part.CODES]


def test_two_people_code_a_sample_blind_at_one_desk_and_their_agreement_shows(desk):
    window = desk.window()
    assert "No sample yet" in words(run(window, "double_coding"))
    push(window, "Draw a sample…")
    fill_in(window, Size=2)
    keys(window, "Return")
    push(window, "Code them")
    assert window.review.view.blind and window.review.view.suggestion is None
    keys(window, "Ctrl+N", "Ctrl+Return", "Ctrl+N", "Ctrl+Return")

    run(window, "sign_as")
    fill_in(window, Name="second")
    keys(window, "Return")
    run(window, "double_coding")
    push(window, "Code them")
    assert window.review.labels.reportable is None
    keys(window, "Ctrl+N", "Ctrl+Return")
    page = run(window, "double_coding")
    assert (page.twice.figure.text(), page.waiting.figure.text()) == ("1", "1")
    assert cells(page.table)[0][:4] == ["Reportable", "1", "–", "100%"]

    push(window, "End the sample…")
    push(window, "End it")
    assert window.workspace.run(worklist.counts)[State.CONFIRMED] == 2


def test_kappa_and_span_f1_are_shown(desk):
    window, sizes = desk.window(), saved(desk, 1).shown.sizes
    code_twice(window, 1, codes("C50.4"), codes("C50.4"), (sizes, sizes[:1]))
    code_twice(window, 2, codes("C50.1"), codes("C50.1"))
    code_twice(window, 3, codes("C50.4"), codes("C50.1"))
    page = run(window, "double_coding")
    assert ["Site", "3", "0.40", "66.7%"] in [line[:4] for line in cells(page.table)]
    assert page.spans.figure.text() == "0.67"
    assert push(window, "Adjudicate").case is not None


def test_differences_are_settled_by_keyboard_and_signing_is_undone(desk):
    window, sizes = desk.window(), saved(desk, 1).shown.sizes
    one, other = codes("C50.4", grade="1"), codes("C50.9", "8520/3", grade="2")
    code_twice(window, 1, one, other, (sizes, sizes[:1]))
    code_twice(window, 2, codes(), Labels(False, ()))
    page = run(window, "adjudicate")
    assert cells(page.table)[1] == ["Site", "C50.4", "C50.9", "Choose"]
    keys(window, "Ctrl+Return")
    assert "Decide each point" in notices(window) and "4 differences left" in words(page)

    bar = page.viewer.face.verticalScrollBar()
    opened_at = bar.value()
    keys(window, "PgDown")
    assert bar.value() > opened_at > 0

    keys(window, "2", "Return")
    write("8522/3")
    keys(window, "Return", "1")
    assert {mark.label for mark in page.viewer.marks} == {"ann, bob", "ann"}
    keys(window, "2", "Ctrl+Return")
    decision = final(desk, 1)
    assert decision.labels == codes("C50.9", "8522/3", grade="1")
    assert (decision.origin, decision.coder) == (Origin.ADJUDICATED, "first")
    assert saved(desk, 1).decisions[Part.SIZES].labels.sizes == sizes[:1]

    assert page.case.report.id == 2
    keys(window, "2", "Ctrl+Return")
    assert final(desk, 2).labels == Labels(False, ()) and "Nothing to adjudicate" in words(page)
    keys(window, "Ctrl+Z")
    assert page.case.report.id == 2 and saved(desk, 2).state is State.ADJUDICATE
    keys(window, "1", "Ctrl+Return", "Esc")
    assert final(desk, 2).labels == codes() and window.at_desk


def test_a_click_takes_an_answer_and_a_second_tumour_comes_with_its_finding(desk):
    window, lung = desk.window(), codes("C34.1", "8070/3").tumours
    code_twice(window, 1, codes(), replace(codes(), tumours=codes().tumours + lung))
    table = run(window, "adjudicate").table
    place = table.visualRect(table.model().index(0, 2)).center()
    QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=place)
    keys(window, "Ctrl+Return")
    assert [t.values[Field.SITE] for t in final(desk, 1).labels.tumours] == ["C50.4", "C34.1"]


def test_a_sample_is_drawn_by_keyboard_and_enter_on_cancel_draws_none(desk):
    window = desk.window()
    run(window, "double_coding")
    keys(window, "Return").cancel.setFocus()
    keys(window, "Return")
    assert form_of(window) is None and not window.workspace.run(blind.agreement).sample

    run(window, "double_coding")
    keys(window, "Return", "1", "Return", "Ctrl+.")
    assert window.at_desk and desk.review.view.blind

    keys(window, "Ctrl+N", "Ctrl+Shift+Return")
    assert desk.review.view.decisions and desk.review.view.draft is None
