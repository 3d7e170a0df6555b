from sqlalchemy import select

from annotator.domain.colorectal import Lesion, Status
from annotator.domain.reading import Identity
from annotator.domain.sizes import Size
from annotator.domain.worklist import Query, State
from annotator.store import bulk, intake, patients, results, review, tables, undo, views, worklist
from annotator.workflows import safekeeping
from tests.filling import BREAST, add_report, add_reports, codes, new_file, suggestion_for
from tests.store.test_models import add_model

MARKER = "zqxjvmarker"


def every_row(tx):
    return repr([tx.all(select(table)) for table in tables.metadata.sorted_tables])


def test_a_purge_leaves_no_trace_and_says_what_else_holds_the_patient(open_as, tmp_path):
    workspace = open_as("owner")
    others = add_reports(workspace, 30)
    safekeeping.backup(workspace, tmp_path / "before")
    text = f"{MARKER} {BREAST}" + f"and {MARKER} " * 2000
    suggestion = suggestion_for(text, reportable_reason=MARKER, lesions=[Lesion(MARKER)])
    file = new_file(text, suggestion, f"{MARKER}.txt", Identity(MARKER, accession=MARKER), MARKER)
    ((report_id,),) = workspace.run(
        intake.add_files, workspace.run(intake.start_batch, MARKER), [file]
    )
    patient_id = workspace.run(views.report, report_id).patient_id
    workspace.run(bulk.accept, 0.5, audit_share=0)
    workspace.run(review.confirm_sizes, report_id, [Size(0, len(MARKER), 1)])
    workspace.run(review.flag, report_id, MARKER)
    workspace.run(review.confirm_status, workspace.run(views.episode, report_id), Status.NEG)
    workspace.run(patients.rename, patient_id, MARKER + " again")
    patient_id = workspace.run(patients.move_reports, [report_id])
    workspace.run(patients.move_reports, others[:1], patient_id)
    workspace.run(undo.undo)
    workspace.run(review.confirm_codes, others[1], codes())
    workspace.run(results.record_export, "pdf", MARKER, {report_id: "1"})
    add_model(workspace, "taught", trained_on=[report_id])
    add_model(workspace, "heir", parent="taught")
    add_model(workspace, "apart", trained_on=others)
    safekeeping.backup(workspace, tmp_path / "after")
    add_reports(workspace, 5, seed=1)

    purged = safekeeping.purge_patient(workspace, patient_id)

    assert (purged.models, purged.backups) == (("heir", "taught"), (str(tmp_path / "after"),))
    assert MARKER not in workspace.run(every_row)
    assert workspace.run(worklist.count, Query(text=MARKER)) == 0
    # The index shares the first letters of neighbouring words, so look for the end.
    stored = [path.read_bytes() for path in workspace.folder.rglob("*") if path.is_file()]
    assert not any(MARKER[3:].encode() in data for data in stored)
    assert workspace.run(worklist.count) == 35
    assert workspace.run(undo.undo).report_id == others[1]
    assert workspace.run(undo.undo) is None
    assert workspace.run(worklist.counts)[State.MACHINE_ACCEPTED] == 30
    safekeeping.check(workspace)


def test_a_purge_reaches_what_was_suggested_under_an_earlier_patient(open_as):
    workspace = open_as("owner")
    stays, goes = (add_report(workspace, patient="p") for _ in range(2))
    row = {"patient_id": workspace.run(views.report, stays).patient_id, "inputs": "both"}
    workspace.run(lambda tx: tx.insert(tables.status_suggestions, [row | {"body": MARKER}]))
    safekeeping.purge_patient(workspace, workspace.run(patients.move_reports, [goes]))
    assert MARKER not in workspace.run(every_row)
