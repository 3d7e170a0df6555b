import pytest

from annotator.domain.local_vocabulary import LocalVocabulary
from annotator.domain.reading import Identity
from annotator.domain.text import Section, SectionKind
from annotator.domain.worklist import Query, State
from annotator.store import blind, settings, worklist
from tests.filling import BREAST, codes, suggestion_for
from tests.ui.driving import listed, notices
from tests.ui.forms import calm, confirm_as, fill_in, keys, push, run, words


@pytest.fixture
def add(window, add_report):
    def add(number, confidence, **options):
        suggestion = suggestion_for(BREAST, confidence=confidence, **options)
        return [add_report(BREAST, suggestion) for _ in range(number)]

    return add


def code_blind(window, truths):
    window.workspace.run(blind.start_sample, len(truths), Query(report_ids=tuple(truths)))
    for report_id, labels in truths.items():
        confirm_as(window.workspace, "second", report_id, labels)


def counts(window):
    found = window.workspace.run(worklist.counts)
    return found[State.MACHINE_ACCEPTED], found[State.TO_REVIEW]


def test_accepting_shows_the_measured_accuracy_leaves_a_share_and_is_undone(window, add):
    sample = add(32, 0.99)
    code_blind(window, {i: codes("C50.4" if i > 4 else "C50.9", laterality="2") for i in sample})
    add(10, 0.99), add(3, 0.9), add(1, 0.99, warnings=("A page could not be read.",))
    form = keys(window, "Ctrl+Shift+B")
    assert (form.eligible.figure.text(), form.risk.figure.text()) == ("10 reports", "87.5%")
    assert "Left out: 1 more" in words(form) and not form.unmeasured.isVisible()
    fill_in(window, At_least=85, Leave_for_review=20)
    keys(window, "Return")
    assert form.eligible.figure.text() == "13 reports" and counts(window) == (0, 14)

    push(window, "Accept")
    assert counts(window) == (10, 4) and "left 3 for review" in notices(window)
    keys(window, "Ctrl+.")
    assert len(listed(window.desk)) == 10
    keys(window, "Ctrl+Z")
    assert counts(window) == (0, 14)
    assert run(window, "bulk_accept").threshold.value() == 85


def test_clearing_has_its_own_threshold_and_shows_what_it_would_miss(window, add):
    [missed], found = add(1, 0.995, reportable=False), add(3, 0.99)
    code_blind(window, dict.fromkeys([missed, *found], codes()))
    add(4, 0.995, reportable=False), add(2, 0.98, reportable=False), add(2, 0.999)
    form = run(window, "bulk_clear")
    assert (form.eligible.figure.text(), form.risk.figure.text()) == ("4 reports", "1 of 4")
    assert "Too few" in words(form)
    fill_in(window, Leave_for_review=0)
    push(window, "Clear")
    assert counts(window) == (4, 4)


def test_with_no_blind_sample_it_claims_no_accuracy_and_offers_to_draw_one(window, add):
    add(5, 0.99)
    assert run(window, "bulk_accept").risk.figure.text() == "Unknown"
    push(window, "Draw a sample")
    fill_in(window, Size=2)
    keys(window, "Return")
    assert window.workspace.run(worklist.counts)[State.BLIND] == 2


def test_a_batch_is_assigned_and_given_back(window, add):
    ids = add(4, 0.9)
    calm(window)
    form = run(window, "assign")
    fill_in(window, How_many=3, To="second")
    assert "3 reports to assign" in words(form)
    push(window, "Assign")
    assert window.workspace.run(worklist.ids, Query(assigned_to="second")) == ids[:3]
    assert window.workspace.run(worklist.next_report) == ids[3]

    form = run(window, "assign")
    form.scope.setCurrentIndex(form.scope.count() - 1)  # The oldest batch.
    fill_in(window, To="Anyone")
    push(window, "Assign")
    assert window.workspace.run(worklist.ids, Query(assigned_to="second")) == ids[1:3]


def test_whatever_the_desk_would_warn_of_is_left_out(window, add, add_report):
    [plain] = add(1, 0.99)
    add(1, 0.99, tumours=suggestion_for(BREAST, confidence=0.99).tumours * 2)
    add(1, 0.99, sections=(Section(0, len(BREAST), SectionKind.DIAGNOSIS, addendum=True),))
    add(1, 0.99, laterality="0")
    add(1, 0.99, histology="9440/3")
    for name in ("Rowan Ash", "Marta Quill"):
        sure = suggestion_for(BREAST, confidence=0.99)
        add_report(BREAST, sure, identity=Identity(name), patient="A")
    assert "Left out: 6 more" in words(run(window, "bulk_accept"))
    fill_in(window, Leave_for_review=0)
    push(window, "Accept")
    keys(window, "Ctrl+.")
    assert counts(window) == (1, 6) and window.review.view.id == plain
    assert window.desk.header.state.text() == "Machine-accepted"
    assert "No person has reviewed it" in window.desk.codes.standing.text()


def test_a_pair_that_the_loaded_pathchart_rules_out_is_left_out(window, add):
    table = LocalVocabulary(site_histologies={"C50.4": {"8500/3": "impossible"}})
    window.workspace.run(settings.set_vocabulary, table)
    add(1, 0.99), add(1, 0.99, site="C50.1")
    assert run(window, "bulk_accept").eligible.figure.text() == "1 report"
