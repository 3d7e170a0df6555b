import pytest
from msgspec.structs import replace

from annotator.domain.errors import AnnotatorError
from annotator.domain.fields import Field
from annotator.domain.labels import Labels
from annotator.domain.review import Conflict, Origin, Part
from annotator.domain.sizes import Size
from annotator.domain.text import Section, SectionKind
from annotator.domain.worklist import Query, State
from annotator.store import history, readings, refreshing, reports, review, views, worklist
from tests.filling import BREAST, VERSION, codes, suggestion_for


def site_of(labels):
    return labels.tumours[0].values[Field.SITE]


def test_a_suggestion_is_shown_but_is_no_decision(workspace, add_report):
    view = workspace.run(views.report, add_report())
    assert (view.state, view.decisions, site_of(view.shown)) == (State.TO_REVIEW, {}, "C50.4")
    assert view.reading.text == BREAST and view.reading.words


def test_confirming_codes_signs_only_the_codes(workspace, add_report):
    view = workspace.run(views.report, add_report())
    workspace.run(review.confirm_codes, view.id, view.shown, view.seen)
    view = workspace.run(views.report, view.id)
    (decision,) = view.decisions.values()
    assert (decision.part, decision.coder, decision.origin) == (Part.CODES, "first", Origin.PERSON)
    assert (decision.labels.sizes, decision.model_version) == (None, VERSION)
    assert view.state is State.CONFIRMED


def test_no_sizes_is_a_label_and_leaves_the_codes_to_review(workspace, add_report):
    workspace.run(review.confirm_sizes, report_id := add_report(), [])
    view = workspace.run(views.report, report_id)
    assert (view.shown.sizes, view.state) == ((), State.TO_REVIEW)
    assert workspace.run(worklist.count, Query(sizes_confirmed=True)) == 1


def test_a_draft_survives_a_restart_and_is_its_coders_alone(open_as, workspace, second, add_report):
    view = workspace.run(views.report, add_report())
    workspace.run(review.save_draft, view.id, replace(view.shown, tumours=codes("C50.9").tumours))
    workspace.close()
    view = open_as("first").run(views.report, view.id)
    assert (site_of(view.shown), view.state, view.draft.sizes) == ("C50.9", State.TO_REVIEW, None)
    assert site_of(second.run(views.report, view.id).shown) == "C50.4"


def test_confirming_one_part_keeps_the_draft_of_another(workspace, add_report):
    view = workspace.run(views.report, add_report())
    edited = replace(view.shown, tumours=codes("C50.9").tumours, sizes=())
    workspace.run(review.save_draft, view.id, edited)
    workspace.run(review.confirm_codes, view.id, edited)
    assert workspace.run(views.report, view.id).draft == Labels(sizes=())


def test_editing_back_to_the_suggestion_leaves_no_draft(workspace, add_report):
    view = workspace.run(views.report, add_report())
    workspace.run(review.save_draft, view.id, replace(view.shown, reportable=False))
    workspace.run(review.save_draft, view.id, view.shown)
    assert workspace.run(views.report, view.id).draft is None


def test_a_flag_keeps_its_note_until_the_codes_are_confirmed(workspace, add_report):
    workspace.run(review.flag, report_id := add_report(), "'); <b>ask</b> 100%\0")
    (row,) = workspace.run(worklist.rows, Query(states=(State.FLAGGED,)))
    assert row.note == "'); <b>ask</b> 100%\ufffd"
    workspace.run(review.confirm_codes, report_id, codes())
    assert workspace.run(views.report, report_id).flag is None


def test_another_coders_decision_is_replaced_only_once_seen(workspace, second, add_report):
    mine = workspace.run(views.report, add_report())
    second.run(review.confirm_codes, mine.id, codes("C50.1"))
    for seen in (mine.seen, None):
        with pytest.raises(Conflict, match="second"):
            workspace.run(review.confirm_codes, mine.id, codes("C50.2"), seen)
    workspace.run(review.confirm_sizes, mine.id, [], mine.seen)
    again = workspace.run(views.report, mine.id)
    assert site_of(again.shown) == "C50.1"
    workspace.run(review.confirm_codes, mine.id, codes("C50.2"), again.seen)
    assert workspace.run(views.report, mine.id).decisions[Part.CODES].coder == "first"


def test_history_names_what_was_on_the_screen(workspace, add_report):
    view = workspace.run(views.report, add_report())
    newer = suggestion_for(BREAST, "C50.8", model_version="newer")
    workspace.run(
        refreshing.save_suggestions, {workspace.run(readings.id_of_report, view.id): newer}
    )
    workspace.run(review.confirm_codes, view.id, codes("C50.9"), view.seen)
    imported, confirmed = workspace.run(history.of_report, view.id)
    site = next(change for change in confirmed.changes if change.field == "site")
    assert (imported.action, confirmed.coder, confirmed.model_version) == (
        "Import",
        "first",
        VERSION,
    )
    assert (site.suggested, site.after) == ("C50.4", "C50.9")


@pytest.mark.parametrize(
    "operation, value",
    [
        (review.confirm_sizes, [Size(5, 5000, 1)]),
        (review.confirm_sizes, [Size(1, 2, float("nan"))]),
        (review.confirm_codes, Labels()),
        (
            review.correct_sections,
            [Section(0, 9, SectionKind.GROSS), Section(5, 20, SectionKind.OTHER)],
        ),
    ],
)
def test_bad_labels_are_refused_and_change_nothing(workspace, add_report, operation, value):
    with pytest.raises(AnnotatorError):
        workspace.run(operation, report_id := add_report(), value)
    assert len(workspace.run(history.of_report, report_id)) == 1


def test_a_report_without_a_suggestion_can_be_coded(workspace, add_report):
    view = workspace.run(views.report, add_report(suggestion=False))
    assert view.shown == Labels()
    workspace.run(review.confirm_codes, view.id, codes(), view.seen)
    assert workspace.run(views.report, view.id).state is State.CONFIRMED


def test_a_deleted_report_leaves_the_list_and_cannot_be_confirmed(workspace, add_report):
    workspace.run(reports.delete, [report_id := add_report()])
    assert workspace.run(worklist.count) == 0
    with pytest.raises(Conflict, match="deleted"):
        workspace.run(review.confirm_codes, report_id, codes())
    workspace.run(reports.restore, [report_id])
    assert workspace.run(worklist.count) == 1


def test_listeners_hear_of_a_change_once_it_is_saved(workspace, second, add_report):
    report_id, heard = add_report(), []
    workspace.subscribe(lambda change: heard.append((change, second.run(worklist.counts))))
    after = second.run(history.last_event)
    workspace.run(review.confirm_codes, report_id, codes())
    ((change, counts),) = heard
    assert (change.action, change.reports, counts[State.CONFIRMED]) == (
        "Confirm codes",
        {report_id},
        1,
    )
    assert second.run(history.changes_elsewhere, after)[1].reports == {report_id}
    assert workspace.run(history.changes_elsewhere, after)[1] is None
