import pytest
from msgspec.structs import replace

from annotator.domain.colorectal import Status
from annotator.domain.errors import AnnotatorError
from annotator.domain.fields import Field
from annotator.domain.labels import Labels
from annotator.domain.reading import Identity
from annotator.domain.results import ImportedLabels
from annotator.domain.review import Origin, Part
from annotator.domain.sizes import Size
from annotator.domain.worklist import Query, State
from annotator.store import patients, results, review, transfers, undo, worklist
from annotator.workflows.results import audit_trail, patient_results
from annotator.workflows.retraining import labelled_cases
from tests.filling import BREAST, add_reports, codes

CONFIRMED = Query(states=(State.CONFIRMED,))


def test_results_stream_by_patient_with_decisions_apart_from_suggestions(workspace, add_report):
    first, _, third = add_report(patient="a"), add_report(patient="b"), add_report(patient="a")
    workspace.run(review.confirm_codes, third, codes("C50.1"))
    one, other = patient_results(workspace, text=True)
    assert ([r.id for r in one.reports], other.label) == ([first, third], "b")
    assert [r.labels for r in one.reports] == [Labels(), codes("C50.1")]
    assert one.reports[0].suggestion and one.reports[0].text == BREAST
    (confirmed,) = patient_results(workspace, CONFIRMED)
    assert [report.id for report in confirmed.reports] == [third]


def test_only_what_changed_is_exported_again(workspace):
    def export(kind):
        _, changed = workspace.run(
            transfers.selected, transfers.Selection(Query(), changed_since=kind)
        )
        revisions = {r.id: r.revision for r in workspace.run(results.results_of, changed)}
        workspace.run(results.record_export, kind, "file", revisions)
        return sorted(revisions)

    ids = add_reports(workspace, 3)
    assert (export("csv"), export("csv")) == (ids, [])
    workspace.run(review.confirm_codes, ids[0], codes())
    workspace.run(patients.edit_identity, ids[2], Identity(accession="S1"))
    assert (export("csv"), export("xml")) == ([ids[0], ids[2]], ids)
    assert [record.reports for record in workspace.run(results.exports)] == [3, 2, 0, 3]


def test_imported_labels_are_one_step_and_all_or_nothing(workspace):
    ids = add_reports(workspace, 3)
    given = [ImportedLabels(report_id, codes(), Status.NEG) for report_id in ids]
    with pytest.raises(AnnotatorError):
        workspace.run(
            results.apply_labels,
            [*given[1:], ImportedLabels(ids[0], Labels(sizes=(Size(0, 9999, 1),)))],
        )
    assert workspace.run(worklist.count, CONFIRMED) == 0
    workspace.run(results.apply_labels, given)
    found = workspace.run(results.results_of, ids)
    assert {result.decisions[Part.CODES].origin for result in found} == {Origin.IMPORTED}
    assert workspace.run(worklist.count, Query(status="NEG")) == 3
    workspace.run(undo.undo)
    assert workspace.run(worklist.count, CONFIRMED) == 0


def test_training_gets_each_signed_part_and_nothing_else(workspace, add_report):
    coded, sized, drafted, flagged = (add_report() for _ in range(4))
    episode = [add_report(patient="p"), add_report(patient="p")]
    workspace.run(review.confirm_codes, coded, codes())
    workspace.run(review.confirm_sizes, sized, [])
    workspace.run(review.save_draft, drafted, codes("C50.1"))
    workspace.run(review.confirm_codes, flagged, codes())
    workspace.run(review.flag, flagged)
    workspace.run(results.apply_labels, [ImportedLabels(episode[0], status=Status.AA)])
    cases = [
        ([(int(r.id), r.labels) for r in c.reports], c.status) for c in labelled_cases(workspace)
    ]
    assert cases == [
        ([(coded, codes())], None),
        ([(sized, Labels(sizes=()))], None),
        ([(report_id, Labels()) for report_id in episode], Status.AA),
    ]


def test_the_audit_trail_has_every_action_in_order(workspace, second, add_report):
    second.run(review.confirm_codes, report_id := add_report(), codes())
    second.run(undo.undo)
    workspace.run(results.record_export, "csv", "out.csv", {})
    assert [(entry.coder, entry.action, entry.report_id) for entry in audit_trail(workspace)] == [
        ("first", "Import", report_id),
        ("second", "Confirm codes", report_id),
        ("second", "Undo: Confirm codes", report_id),
        ("first", "Export csv", None),
    ]


def test_a_value_from_another_source_is_exported_but_not_trained_on(workspace, add_report):
    tumour = replace(codes().tumours[0], from_other_source=frozenset({Field.SITE}))
    workspace.run(review.confirm_codes, report_id := add_report(), Labels(True, (tumour,)))
    assert workspace.run(results.results_of, [report_id])[0].labels.tumours == (tumour,)
    assert list(labelled_cases(workspace)[0].reports[0].labels.tumours[0].values) == [
        Field.HISTOLOGY
    ]
