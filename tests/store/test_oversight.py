import pytest
from msgspec.structs import replace
from sklearn.metrics import cohen_kappa_score

from annotator.domain.labels import Labels
from annotator.domain.oversight import BulkOutcome, Correction, Share
from annotator.domain.review import Origin, Part
from annotator.domain.sizes import Size
from annotator.domain.text import Section, SectionKind
from annotator.domain.worklist import Query, State
from annotator.store import blind, bulk, dashboard, history, results, review, undo, views, worklist
from annotator.workflows.retraining import labelled_cases
from tests.filling import BREAST, VERSION, codes, suggestion_for

SURE = suggestion_for(BREAST, confidence=0.99)
BENIGN = suggestion_for(BREAST, confidence=0.99, reportable=False)


def code_twice(workspace, second, report_id, ours, theirs=None):
    workspace.run(review.confirm_codes, report_id, ours)
    second.run(review.confirm_codes, report_id, theirs or ours)


def test_blind_coding_hides_the_suggestion_and_the_other_coder(workspace, second, add_report):
    report_id = add_report()
    workspace.run(blind.start_sample, 1)
    workspace.run(review.confirm_codes, report_id, codes("C50.1"))
    view = second.run(views.report, report_id)
    assert (view.blind, view.suggestion, view.decisions) == (True, None, {})
    assert (view.shown.tumours, view.shown.sizes) == (None, None)
    patient = second.run(views.patient, view.patient_id)
    assert (patient.primaries, patient.reports[0].site, patient.reports[0].confidence) == (
        (),
        "",
        0,
    )
    elsewhere = (
        second.run(history.of_report, report_id),
        second.run(results.results_of, [report_id]),
    )
    assert "C50" not in repr(elsewhere)
    assert workspace.run(worklist.next_report) is None
    assert second.run(worklist.next_report) == report_id


def test_agreement_settles_a_report_and_disagreement_goes_to_adjudication(
    workspace, second, add_report
):
    agreed, disputed = add_report(), add_report()
    workspace.run(blind.start_sample, 2)
    code_twice(workspace, second, agreed, codes())
    code_twice(workspace, second, disputed, codes("C50.1"), codes("C50.2"))
    assert workspace.run(views.report, agreed).decisions[Part.CODES].origin is Origin.AGREED
    assert workspace.run(worklist.ids, Query(states=(State.ADJUDICATE,))) == [disputed]
    sides = workspace.run(blind.adjudication, disputed)
    assert ([d.coder for d in sides.codes], sides.differences) == (["first", "second"], ("site",))
    workspace.run(blind.adjudicate, disputed, sides.codes[1].labels)
    (row,) = workspace.run(worklist.rows, Query(report_ids=(disputed,)))
    assert (row.state, row.site) == (State.CONFIRMED, "C50.2")


def test_kappa_and_span_f1(workspace, second, add_report):
    ours, theirs = ["1", "1", "2", "2", "4", "1"], ["1", "2", "2", "2", "4", "4"]
    ids = [add_report() for _ in ours]
    workspace.run(blind.start_sample, 100)
    workspace.run(review.confirm_sizes, ids[0], [Size(0, 5, 1), Size(10, 15, 2)])
    for report_id, one, other in zip(ids, ours, theirs):
        code_twice(workspace, second, report_id, codes(f"C50.{one}"), codes(f"C50.{other}"))
    second.run(review.confirm_sizes, ids[0], [Size(1, 5, 1)])
    figures = workspace.run(blind.agreement)
    fields = {field.field: field for field in figures.fields}
    assert fields["site"].kappa == pytest.approx(cohen_kappa_score(ours, theirs))
    assert (fields["site"].agreed, fields["histology"].kappa) == (Share(4, 6), None)
    assert (figures.coded_twice, figures.span_f1) == (6, pytest.approx(2 / 3))


def test_ending_a_sample_keeps_a_single_coding_and_returns_the_rest(workspace, add_report):
    coded, uncoded = add_report(), add_report()
    workspace.run(blind.start_sample, 2)
    workspace.run(review.confirm_codes, coded, codes("C50.1"))
    workspace.run(blind.end_sample)
    assert workspace.run(views.report, uncoded).suggestion
    assert workspace.run(views.report, coded).state is State.CONFIRMED
    assert workspace.run(bulk.preview, 0.5).accuracy == Share(0, 1)


def test_bulk_acceptance_leaves_out_what_needs_a_person(workspace, add_report):
    plain = [add_report(BREAST, SURE) for _ in range(10)]
    addendum = (Section(0, 5, SectionKind.COMMENT, addendum=True),)
    for change in ({"tumours": SURE.tumours * 2}, {"sections": addendum}, {"warnings": ("Look",)}):
        add_report(BREAST, replace(SURE, **change))
    workspace.run(review.save_draft, add_report(BREAST, SURE), codes("C50.1"))
    add_report(), add_report(BREAST, BENIGN)
    preview = workspace.run(bulk.preview, 0.95)
    assert (preview.eligible, preview.left_out, preview.accuracy.rate) == (10, 4, None)
    assert workspace.run(bulk.accept, 0.95, audit_share=0.2) == BulkOutcome(8, 2)
    accepted = workspace.run(worklist.ids, Query(states=(State.MACHINE_ACCEPTED,)))
    assert len(accepted) == 8 and set(accepted) < set(plain)
    assert labelled_cases(workspace) == []
    assert workspace.run(bulk.accept, 0.95, audit_share=0) == BulkOutcome(0, 0)
    workspace.run(undo.undo)
    assert workspace.run(bulk.preview, 0.95) == preview


def test_accuracy_and_miss_rate_come_from_the_blind_sample_alone(workspace, second, add_report):
    right, wrong, unsure = add_report(BREAST, SURE), add_report(BREAST, SURE), add_report()
    cleared, missed = add_report(BREAST, BENIGN), add_report(BREAST, BENIGN)
    workspace.run(blind.start_sample, 5)
    truth = {right: codes(), wrong: codes("C50.1"), unsure: codes(), missed: codes()}
    for report_id, labels in (truth | {cleared: Labels(False, ())}).items():
        code_twice(workspace, second, report_id, labels)
    workspace.run(review.confirm_codes, add_report(BREAST, SURE), codes())
    assert workspace.run(bulk.preview, 0.95).accuracy == Share(1, 2)
    assert workspace.run(bulk.preview, 0.5).accuracy == Share(2, 3)
    assert workspace.run(bulk.preview, 0.95, reportable=False).missed == Share(1, 4)
    add_report(BREAST, replace(SURE, model_version="unmeasured"))
    assert workspace.run(bulk.preview, 0.95).accuracy == Share(0, 0)


def test_the_dashboard_counts_reviews_times_and_corrections(workspace, add_report):
    for site, seconds in (("C50.4", 4), ("C50.9", 10), ("C50.9", 40), ("C50.4", 90_000)):
        workspace.run(review.confirm_codes, add_report(), codes(site), seconds=seconds)
    add_report(), add_report(BREAST, SURE)
    workspace.run(bulk.accept, 0.95, audit_share=0)
    figures = workspace.run(dashboard.figures, 7)
    today = figures.days[-1]
    assert (today.imported, today.confirmed, today.machine_accepted, today.backlog) == (6, 4, 1, 1)
    assert (figures.median_seconds, today.seconds_a_report, len(figures.days)) == (10, 18, 7)
    rates = {(rate.field, rate.model_version): rate.accepted for rate in figures.acceptance}
    assert (rates["site", VERSION], rates["histology", VERSION]) == (Share(2, 4), Share(4, 4))
    assert figures.corrections == (Correction("site", "C50.4", "C50.9", 2),)
